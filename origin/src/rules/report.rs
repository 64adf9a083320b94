//! Works out a sale's report.
