//! A sale's report.
