//! The escaping of an export's cells. It lives with its inverse, which imports use.

pub use crate::spreadsheet::text_cell;
