//! Counts the deliveries and refunds that are failing.
