//! How many calls the admin listener works on at once. The excess hears `busy` straight away.
//!
//! Each kind of call has a bound of its own, so that no crowd of payments, lists or exports shuts
//! out another kind.

use std::sync::Arc;

use doorbuster_shared::problem::Problem;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::services::MAX_WAITERS;

const MAX_BRAKES: usize = 32;
/// More than can wait for one sale, so that a sale that is stuck leaves room for the others'
/// payments.
const MAX_ORDER_CHANGES: usize = MAX_WAITERS + 128;
const MAX_EXPORTS: usize = 16;
/// Each holds a file of several megabytes.
const MAX_IMPORTS: usize = 4;
const MAX_OTHERS: usize = 512;
pub const MAX_CALLS: usize =
    MAX_BRAKES + MAX_ORDER_CHANGES + MAX_EXPORTS + MAX_IMPORTS + MAX_OTHERS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    /// What an operator needs most when the origin is overloaded.
    Brakes,
    OrderChanges,
    /// These are under way until their last byte is sent, or their reader hangs up.
    Exports,
    Imports,
    Others,
}

pub struct AdminBounds {
    brakes: Arc<Semaphore>,
    order_changes: Arc<Semaphore>,
    exports: Arc<Semaphore>,
    imports: Arc<Semaphore>,
    others: Arc<Semaphore>,
}

impl AdminBounds {
    pub fn new() -> Self {
        Self {
            brakes: Semaphore::new(MAX_BRAKES).into(),
            order_changes: Semaphore::new(MAX_ORDER_CHANGES).into(),
            exports: Semaphore::new(MAX_EXPORTS).into(),
            imports: Semaphore::new(MAX_IMPORTS).into(),
            others: Semaphore::new(MAX_OTHERS).into(),
        }
    }

    /// Never waits. The permit is free again once it is dropped.
    pub fn permit(&self, bound: Bound) -> Result<OwnedSemaphorePermit, Problem> {
        let permits = match bound {
            Bound::Brakes => &self.brakes,
            Bound::OrderChanges => &self.order_changes,
            Bound::Exports => &self.exports,
            Bound::Imports => &self.imports,
            Bound::Others => &self.others,
        };
        permits.clone().try_acquire_owned().map_err(|_| {
            Problem::busy("the origin has all the calls of this kind that it can take")
        })
    }
}
