//! How much shoppers' work the origin takes at once. The excess hears `busy` straight away.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use doorbuster_shared::problem::Problem;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use super::catalog::CachedSale;
use super::per_sale::PerSale;

/// After this long a buyer hears `pending` or `busy`, and their purchase or entry goes on without
/// them.
pub const ANSWER_WITHIN: Duration = Duration::from_secs(1);
const MAX_READS: usize = 256;
const MAX_ORDER_CALLS: usize = 256;
/// A small part of the permits for purchases is one in this many.
const PARTS: usize = 8;

pub struct Limits {
    /// Purchases and entries in the origin's memory.
    pub max_purchases: usize,
    /// Purchases a second that may go to the ledger while the gate is down.
    pub degraded_rate: f64,
}

pub struct Bounds {
    limits: Limits,
    purchases: Arc<Semaphore>,
    /// A small part more, for the sales that have few permits while one that is stuck or swamped
    /// has the rest.
    spare: Arc<Semaphore>,
    permits_of: PerSale<AtomicUsize>,
    reads: Semaphore,
    order_calls: Semaphore,
    degraded: Mutex<TokenBucket>,
}

/// It holds one second's worth.
struct TokenBucket {
    tokens: f64,
    filled_at: Instant,
}

/// Room for one purchase or entry in the origin's memory, until it is dropped.
pub struct Permit {
    _permit: OwnedSemaphorePermit,
    permits_of_sale: Arc<AtomicUsize>,
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.permits_of_sale.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Bounds {
    pub fn new(limits: Limits) -> Self {
        Self {
            purchases: Semaphore::new(limits.max_purchases).into(),
            spare: Semaphore::new(limits.max_purchases / PARTS).into(),
            permits_of: PerSale::default(),
            reads: Semaphore::new(MAX_READS),
            order_calls: Semaphore::new(MAX_ORDER_CALLS),
            degraded: Mutex::new(TokenBucket {
                tokens: limits.degraded_rate,
                filled_at: Instant::now(),
            }),
            limits,
        }
    }

    pub(super) fn purchases_in_flight(&self) -> usize {
        self.limits.max_purchases - self.purchases.available_permits()
    }

    /// For a purchase or an entry.
    pub(super) fn purchase(&self, sale: &Arc<CachedSale>) -> Result<Permit, Problem> {
        let permits_of_sale = self.permits_of.get_or_make(sale, AtomicUsize::default);
        let has_few = permits_of_sale.load(Ordering::Relaxed) < self.limits.max_purchases / PARTS;
        let mut permit = self.purchases.clone().try_acquire_owned();
        if permit.is_err() && has_few {
            permit = self.spare.clone().try_acquire_owned();
        }
        let Ok(permit) = permit else {
            return Err(Problem::busy(
                "the origin has all the purchases it can take",
            ));
        };
        permits_of_sale.fetch_add(1, Ordering::Relaxed);
        Ok(Permit {
            _permit: permit,
            permits_of_sale,
        })
    }

    /// For a call about one order. A winner needs it to pay, so no crowd of buyers sheds it.
    pub fn order_call(&self) -> Result<SemaphorePermit<'_>, Problem> {
        let permit = self.order_calls.try_acquire();
        permit.map_err(|_| Problem::busy("the origin has all the order calls it can take"))
    }

    /// Other reads are shed first: as soon as purchases have half of their permits.
    pub fn read(&self) -> Result<SemaphorePermit<'_>, Problem> {
        if self.purchases_in_flight() * 2 < self.limits.max_purchases
            && let Ok(permit) = self.reads.try_acquire()
        {
            return Ok(permit);
        }
        Err(Problem::busy("the origin is serving purchases first").retry_after(2))
    }

    /// Counts one more purchase that goes to the ledger while the gate is down, if it may.
    pub(super) fn degraded_purchase(&self) -> Result<(), Problem> {
        let rate = self.limits.degraded_rate;
        let mut bucket = self.degraded.lock();
        let now = Instant::now();
        let earned = (now - bucket.filled_at).as_secs_f64() * rate;
        bucket.tokens = rate.min(bucket.tokens + earned);
        bucket.filled_at = now;
        if bucket.tokens < 1.0 {
            return Err(Problem::busy("purchases are slowed while the gate is down"));
        }
        bucket.tokens -= 1.0;
        Ok(())
    }
}
