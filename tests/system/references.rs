//! Refusals' references.
