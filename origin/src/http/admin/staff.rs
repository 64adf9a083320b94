//! The admin routes for the staff and their activity.

use super::route::Route;

pub fn routes() -> Vec<Route> {
    vec![]
}
