//! Judges whether a sale is ready.
