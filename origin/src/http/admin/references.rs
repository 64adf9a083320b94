//! The admin routes for a refused shopper's reference.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
