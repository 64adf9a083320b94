//! Products, their items and their limits.
