//! How much shoppers' work the origin takes at once. The excess hears `busy` straight away.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use doorbuster_shared::problem::Problem;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::settings::Settings;

const MAX_READS: usize = 256;
const MAX_ORDER_CALLS: usize = 256;
/// A small part of the places for purchases is one in this many.
const PARTS: usize = 8;

/// How many places one sale's purchases and entries have.
#[derive(Default)]
pub struct SaleLoad(Arc<AtomicUsize>);

/// A purchase's place in the origin's memory, until it is dropped.
pub struct Place {
    _permit: OwnedSemaphorePermit,
    load: Arc<AtomicUsize>,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.load.fetch_sub(1, Ordering::Relaxed);
    }
}

pub struct Bounds {
    max_purchases: usize,
    purchases: Arc<Semaphore>,
    /// A small part more, for the sales that have few places while one that is stuck or swamped has
    /// the rest.
    spare: Arc<Semaphore>,
    reads: Semaphore,
    order_calls: Semaphore,
    degraded_rate: f64,
    /// A token bucket that holds one second's worth, and when it was last filled.
    degraded: Mutex<(f64, Instant)>,
}

impl Bounds {
    pub fn new(settings: &Settings) -> Self {
        let max_purchases = settings.max_purchases as usize;
        let degraded_rate = settings.degraded_rate.into();
        Self {
            max_purchases,
            purchases: Semaphore::new(max_purchases).into(),
            spare: Semaphore::new(max_purchases / PARTS).into(),
            reads: Semaphore::new(MAX_READS),
            order_calls: Semaphore::new(MAX_ORDER_CALLS),
            degraded_rate,
            degraded: Mutex::new((degraded_rate, Instant::now())),
        }
    }

    pub fn purchases_in_flight(&self) -> usize {
        self.max_purchases - self.purchases.available_permits()
    }

    pub fn purchase(&self, SaleLoad(load): &SaleLoad) -> Result<Place, Problem> {
        let mut permit = self.purchases.clone().try_acquire_owned();
        if permit.is_err() && load.load(Ordering::Relaxed) < self.max_purchases / PARTS {
            permit = self.spare.clone().try_acquire_owned();
        }
        let permit =
            permit.map_err(|_| Problem::busy("the origin has all the purchases it can take"))?;
        load.fetch_add(1, Ordering::Relaxed);
        Ok(Place {
            _permit: permit,
            load: load.clone(),
        })
    }

    /// For a call about one order. A winner needs it to pay, so no crowd of buyers sheds it.
    pub fn order_call(&self) -> Result<SemaphorePermit<'_>, Problem> {
        self.order_calls
            .try_acquire()
            .map_err(|_| Problem::busy("the origin has all the order calls it can take"))
    }

    /// Other reads are shed first: as soon as purchases use half of their places.
    pub fn read(&self) -> Result<SemaphorePermit<'_>, Problem> {
        let permit = self
            .reads
            .try_acquire()
            .ok()
            .filter(|_| self.purchases_in_flight() * 2 < self.max_purchases);
        permit.ok_or_else(|| Problem::busy("the origin is serving purchases first").retry_after(2))
    }

    /// Whether one more purchase may go to the ledger while the gate is down.
    pub fn allows_degraded(&self) -> bool {
        let (tokens, filled_at) = &mut *self.degraded.lock();
        let now = Instant::now();
        *tokens = (*tokens + (now - *filled_at).as_secs_f64() * self.degraded_rate)
            .min(self.degraded_rate);
        *filled_at = now;
        let is_allowed = *tokens >= 1.0;
        *tokens -= f64::from(u8::from(is_allowed));
        is_allowed
    }
}
