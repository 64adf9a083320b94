//! The admin routes for picking, packing and shipping.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
