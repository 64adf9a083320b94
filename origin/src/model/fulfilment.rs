//! Pick lists and uploads of tracking numbers.
