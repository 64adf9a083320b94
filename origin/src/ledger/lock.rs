//! How a sale is changed: lock its row, read, ask a rule, write, commit. `purchases` takes the same
//! steps for several sales at once.
//!
//! Locks are taken in one order: sales' rows by number, then buyers' rows by key. Buyers are all
//! that sales share, so a transaction that waits for a sale holds nothing that another sale could
//! need.

use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::timestamp::Timestamp;

use super::failures::{TIMEOUT, is_lock_refused, retrying, within};
use super::rows::Results;
use super::sales::{self, Locking};
use super::sql::Sql;
use super::transaction::Transaction;
use super::turns::Side;
use super::{Ledger, apply};
use crate::error::Result;
use crate::model::{Changed, Ruling, StoredSale};

/// Between tries for a lock, when no connection may wait for it. The pause doubles.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// The plan for one change to a sale.
pub struct Lock<'a> {
    side: Side,
    sale_no: u32,
    reads: Sql,
    later_read: Option<LaterRead<'a>>,
    timeout: Duration,
}

/// Gives a query that depends on the sale, if this one needs it.
type LaterRead<'a> = Box<dyn Fn(&StoredSale) -> Option<Sql> + Send + Sync + 'a>;

impl<'a> Lock<'a> {
    pub fn new(side: Side, sale_no: u32) -> Self {
        Self {
            side,
            sale_no,
            reads: Sql::default(),
            later_read: None,
            timeout: TIMEOUT,
        }
    }

    /// Adds a query, which runs once the lock is held.
    pub fn reading(mut self, query: Sql) -> Self {
        self.reads = self.reads.then(query);
        self
    }

    /// Adds a query that takes a round trip of its own. Its results, if it runs, follow the others'.
    pub fn reading_later(
        mut self,
        query: impl Fn(&StoredSale) -> Option<Sql> + Send + Sync + 'a,
    ) -> Self {
        self.later_read = Some(Box::new(query));
        self
    }

    pub fn within(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Waits for its side's turn, locks the sale, and commits the change that `rule` gives. `rule`
    /// gets the sale, the results of the reads and the ledger's time, and may be called again after
    /// a deadlock.
    ///
    /// An error from `rule` changes nothing. After any other, the commit may have happened or not.
    pub async fn change<T>(
        self,
        ledger: &Ledger,
        rule: impl Fn(StoredSale, &mut Results, Timestamp) -> Result<Ruling<T>>,
    ) -> Result<Changed<T>> {
        let attempt = || async {
            let mut locked = begin(ledger, self.sale_no, &self.reads).await?;
            let mut transaction = locked.transaction;
            if let Some(query) = self.later_read.as_ref().and_then(|it| it(&locked.stored)) {
                locked.results.append(transaction.run(query).await?);
            }
            let Ruling { change, value } =
                match rule(locked.stored, &mut locked.results, locked.now) {
                    Ok(ruling) => ruling,
                    Err(refusal) => {
                        transaction.roll_back().await;
                        return Err(refusal);
                    }
                };
            transaction.commit(apply::statements(&[&change])).await?;
            let stored = Arc::new(change.stored);
            Ok(Changed { value, stored })
        };
        let in_turn = ledger.turns.run(self.sale_no, self.side, retrying(attempt));
        // Boxed, since it is large, and each layer of a handler has a copy of it on the stack.
        Box::pin(within(self.timeout, in_turn)).await
    }
}

/// A transaction that has a sale's lock.
pub struct Locked<'a> {
    pub transaction: Transaction<'a>,
    pub stored: StoredSale,
    /// The ledger's clock, read once the lock was held.
    pub now: Timestamp,
    /// Those of the caller's reads.
    pub results: Results,
}

/// Locks the sale and reads it, and then runs `reads`. It fails if the sale is not there, or cannot
/// be read. The caller sets the time-out.
pub async fn begin<'a>(ledger: &'a Ledger, sale_no: u32, reads: &Sql) -> Result<Locked<'a>> {
    let (mut transaction, mut results) = wait_for_lock(ledger, sale_no, reads).await?;
    let found = sales::take(ledger, &mut results, |query| transaction.run(query)).await?;
    match found.only() {
        Ok((stored, now)) => Ok(Locked {
            transaction,
            stored,
            now,
            results,
        }),
        Err(error) => {
            transaction.roll_back().await;
            Err(error)
        }
    }
}

/// It waits inside MySQL, unless too many connections do so already. Then it tries again and again,
/// and keeps no connection in between.
async fn wait_for_lock<'a>(
    ledger: &'a Ledger,
    sale_no: u32,
    reads: &Sql,
) -> Result<(Transaction<'a>, Results)> {
    let first = |locking| sales::select(&[sale_no], locking).then(reads.clone());
    let mut pause = FIRST_PAUSE;
    loop {
        if let Ok(_may_wait) = ledger.lock_waits.try_acquire() {
            return ledger.begin(first(Locking::Wait)).await;
        }
        match ledger.begin(first(Locking::Refuse)).await {
            Err(error) if is_lock_refused(&error) => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
