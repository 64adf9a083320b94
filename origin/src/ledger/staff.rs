//! The staff's keys.
