//! One person, one share.
