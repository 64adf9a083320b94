//! The search, and buyers' pages.
