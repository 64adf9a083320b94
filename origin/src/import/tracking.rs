//! A file of tracking numbers.
