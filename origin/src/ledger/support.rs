//! Support's searches.
