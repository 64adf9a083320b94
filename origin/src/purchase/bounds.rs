//! How much shoppers' work the origin takes at once. The excess hears `busy` straight away.

use std::sync::Arc;
use std::time::Instant;

use doorbuster_shared::problem::Problem;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::settings::Settings;

const MAX_READS: usize = 256;

pub struct Bounds {
    max_purchases: usize,
    purchases: Arc<Semaphore>,
    reads: Semaphore,
    degraded_rate: f64,
    /// A token bucket that holds one second's worth, and when it was last filled.
    degraded: Mutex<(f64, Instant)>,
}

impl Bounds {
    pub fn new(settings: &Settings) -> Self {
        let (max_purchases, degraded_rate) = (settings.max_purchases as usize, settings.degraded_rate.into());
        Self {
            max_purchases,
            purchases: Semaphore::new(max_purchases).into(),
            reads: Semaphore::new(MAX_READS),
            degraded_rate,
            degraded: Mutex::new((degraded_rate, Instant::now())),
        }
    }

    pub fn purchases_in_flight(&self) -> usize {
        self.max_purchases - self.purchases.available_permits()
    }

    pub fn purchase(&self) -> Result<OwnedSemaphorePermit, Problem> {
        self.purchases
            .clone()
            .try_acquire_owned()
            .map_err(|_| Problem::busy("the origin has all the purchases it can take"))
    }

    /// Reads are shed first: as soon as purchases use half of their places.
    pub fn read(&self) -> Result<SemaphorePermit<'_>, Problem> {
        let permit = self.reads.try_acquire().ok().filter(|_| self.purchases_in_flight() * 2 < self.max_purchases);
        permit.ok_or_else(|| Problem::busy("the origin is serving purchases first").retry_after(2))
    }

    /// Whether one more purchase may go to the ledger while the gate is down.
    pub fn allows_degraded(&self) -> bool {
        let (tokens, filled_at) = &mut *self.degraded.lock();
        let now = Instant::now();
        *tokens = (*tokens + (now - *filled_at).as_secs_f64() * self.degraded_rate).min(self.degraded_rate);
        *filled_at = now;
        let is_allowed = *tokens >= 1.0;
        *tokens -= f64::from(u8::from(is_allowed));
        is_allowed
    }
}
