//! The admin routes for a sale's checklist, and the alerts.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
