//! The admin routes for a sale's report.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
