//! Roles, keys and the activity list.
