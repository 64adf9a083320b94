//! How many calls the admin listener works on at once. The excess hears `busy` straight away.
//!
//! Each kind of call has a bound of its own, so that no crowd of payments, lists or exports shuts
//! out another kind.

use axum::http::Method;
use doorbuster_shared::problem::Problem;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::services::MAX_WAITERS;

const BRAKES: usize = 32;
/// More than can wait for one sale, so that a sale that is stuck leaves room for the others'
/// payments.
const ORDER_CHANGES: usize = MAX_WAITERS + 128;
const OTHERS: usize = 512;
pub const MAX_CALLS: usize = BRAKES + ORDER_CHANGES + OTHERS;

pub struct AdminBounds {
    /// What an operator needs most when the origin is overloaded.
    brakes: Semaphore,
    order_changes: Semaphore,
    others: Semaphore,
}

impl AdminBounds {
    pub fn new() -> Self {
        Self {
            brakes: Semaphore::new(BRAKES),
            order_changes: Semaphore::new(ORDER_CHANGES),
            others: Semaphore::new(OTHERS),
        }
    }

    /// `route` is the router's pattern.
    pub fn place(&self, method: &Method, route: &str) -> Result<SemaphorePermit<'_>, Problem> {
        let places = match route {
            "/admin/sales/{id}/pause" | "/admin/sales/{id}/close" | "/metrics" => &self.brakes,
            _ if method == Method::POST && route.starts_with("/admin/orders/") => {
                &self.order_changes
            }
            _ => &self.others,
        };
        places.try_acquire().map_err(|_| {
            Problem::busy("the origin has all the calls of this kind that it can take")
        })
    }
}
