//! The admin routes for a sale's preview.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
