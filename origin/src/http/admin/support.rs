//! The admin routes for the search and a buyer's page.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
