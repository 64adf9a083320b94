//! Deciding purchases, a batch at a time: under the sale's lock, or for a refusal, without it.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::{order::Order, problem::Problem, timestamp::Timestamp};

use super::buyers::NewBuyers;
use super::history::History;
use super::lock::{self, Changed, Locked};
use super::orders::OrderRow;
use super::sales::{self, Locking};
use super::sql::Sql;
use super::transaction::Transaction;
use super::{Ledger, StoredSale, TIMEOUT, new_orders, retrying, run_on, within};
use crate::error::Result;
use crate::purchase::Purchase;

/// How a purchase came to the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Through the gate's queue. It may be delivered again, so a refusal is stored, as a `rejected` order.
    Queued,
    /// Round the gate. A refusal leaves no trace.
    Direct,
}

#[derive(Clone, Debug)]
pub enum Decision {
    Won(Box<Order>),
    /// The link had already bought this.
    Again(Box<Order>),
    Refused(Problem),
}

/// Purchases of one sale, in the order that they are to be decided.
pub struct SaleBatch {
    pub sale_no: u32,
    pub purchases: Vec<(Arc<Purchase>, Route)>,
}

/// What the ledger makes of a purchase, without the lock.
pub enum Review {
    /// The link has been used, and this is its outcome.
    Known(Decision),
    WouldRefuse(Problem),
    WouldAccept,
}

impl Ledger {
    fn judge(&self, purchase: &Purchase, stored: &StoredSale, history: &History, now: Timestamp) -> Review {
        let (link, sale, orders) = (&purchase.link, &stored.sale, history.orders(stored.sale_no, purchase.buyer_key));
        if let Some(row) = orders.iter().find(|row| row.id == link.order_id) {
            return Review::Known(match &row.refusal {
                Some(refusal) => Decision::Refused(refusal.clone()),
                None => Decision::Again(self.present(row.clone(), &sale.id, &sale.terms).into()),
            });
        }
        if link.is_expired(now) {
            return Review::WouldRefuse(Problem::link_expired());
        }
        let may_buy =
            sale.window().check(now).and_then(|()| history.check_not_blocked(stored.sale_no, purchase.buyer_key));
        match may_buy.and_then(|()| sale.check_units(&link.lines, &OrderRow::live_lines(orders))) {
            Ok(()) => Review::WouldAccept,
            Err(refusal) => Review::WouldRefuse(refusal),
        }
    }

    /// Looks at purchases that the gate did not pass. A gate that failed over may have forgotten a winner.
    pub async fn review(&self, sale_no: u32, purchases: &[&Purchase]) -> Result<Changed<Vec<Review>>> {
        // Stock first: whoever took the last unit is then sure to be in the history.
        let buyers = Sql::list(purchases.iter().map(|purchase| purchase.buyer_key));
        let query = sales::select(&[sale_no], Locking::None).then(History::select(&[sale_no], &buyers));
        let mut results = run_on(&self.writes, query).await?;
        let (stored, now) = sales::take_one(&mut results)?;
        let mut history = History::take(&mut results)?;
        if stored.blocked_at.is_some() {
            history.take_blocked(&mut run_on(&self.writes, History::select_blocked(&[sale_no], &buyers)).await?)?;
        }
        let value = purchases.iter().map(|purchase| self.judge(purchase, &stored, &history, now)).collect();
        Ok(Changed { value, stored: stored.into() })
    }

    /// Commits one sale's batch, waiting for the sale's lock if need be.
    pub async fn commit(&self, batch: &SaleBatch) -> Result<Changed<Vec<Decision>>> {
        let attempt = || self.commit_batches(std::slice::from_ref(batch), Locking::Wait);
        let committed = self.in_turn(batch.sale_no, TIMEOUT, retrying(attempt)).await?.pop().flatten();
        Ok(committed.ok_or_else(|| Problem::not_found("sale"))?)
    }

    /// Commits the batches of different sales together. One whose sale is locked, or gone, gives `None`.
    pub async fn commit_unlocked(&self, batches: &[SaleBatch]) -> Result<Vec<Option<Changed<Vec<Decision>>>>> {
        within(TIMEOUT, retrying(|| self.commit_batches(batches, Locking::Skip))).await
    }

    /// One transaction. This is the only way that a purchase becomes an order.
    async fn commit_batches(
        &self,
        batches: &[SaleBatch],
        locking: Locking,
    ) -> Result<Vec<Option<Changed<Vec<Decision>>>>> {
        let sale_nos: Vec<u32> = batches.iter().map(|batch| batch.sale_no).collect();
        let buyers =
            Sql::list(batches.iter().flat_map(|batch| &batch.purchases).map(|(purchase, _)| purchase.buyer_key));
        let early = early_inserts(batches, locking);
        let (early_count, first) = (early.len(), early.into_iter().fold(Sql::default(), Sql::then));
        let first = first.then(sales::select(&sale_nos, locking)).then(History::select(&sale_nos, &buyers));
        let (mut transaction, mut results) = Transaction::begin(&self.writes, first).await?;
        (0..early_count).try_for_each(|_| results.skip())?;
        let (sales, now) = sales::take(&mut results)?;
        let buyers_to_write = (early_count == 0).then(NewBuyers::default);
        let mut draft = Draft { history: History::take(&mut results)?, buyers: buyers_to_write, orders: Vec::new() };
        if sales.iter().any(|stored| stored.blocked_at.is_some()) {
            draft.history.take_blocked(&mut transaction.run(History::select_blocked(&sale_nos, &buyers)).await?)?;
        }

        let mut sales: HashMap<u32, StoredSale> = sales.into_iter().map(|stored| (stored.sale_no, stored)).collect();
        let (mut locks, mut decided) = (Vec::new(), Vec::new());
        for (index, batch) in batches.iter().enumerate() {
            let Some(mut locked) = sales.remove(&batch.sale_no).map(|stored| Locked::new(stored, now)) else {
                continue;
            };
            let decisions =
                batch.purchases.iter().map(|(purchase, route)| self.decide(&mut locked, &mut draft, purchase, *route));
            decided.push((index, decisions.collect::<Result<Vec<_>>>()?));
            locks.push(locked);
        }
        if draft.orders.is_empty() {
            transaction.roll_back().await;
        } else {
            let mut writes = draft.buyers.map(NewBuyers::inserts).unwrap_or_default();
            writes.extend(new_orders::inserts(&draft.orders));
            writes.extend(lock::take_writes(&mut locks));
            transaction.commit(writes).await?;
        }

        let mut outcomes: Vec<_> = batches.iter().map(|_| None).collect();
        for ((index, value), locked) in decided.into_iter().zip(locks) {
            outcomes[index] = Some(Changed { value, stored: Arc::new(locked.stored) });
        }
        Ok(outcomes)
    }

    fn decide(&self, locked: &mut Locked, draft: &mut Draft, purchase: &Purchase, route: Route) -> Result<Decision> {
        let is_stored = route == Route::Queued && locked.stored.sale.settled_at.is_none();
        let refusal = match self.judge(purchase, &locked.stored, &draft.history, locked.now) {
            Review::WouldAccept => None,
            Review::WouldRefuse(refusal) if is_stored => Some(refusal),
            Review::WouldRefuse(refusal) => return Ok(Decision::Refused(refusal)),
            Review::Known(decision) => return Ok(decision),
        };
        let row = new_orders::new_order(locked, purchase, refusal)?;
        let decision = match &row.refusal {
            Some(refusal) => Decision::Refused(refusal.clone()),
            None => Decision::Won(self.present(row.clone(), &locked.stored.sale.id, &locked.stored.sale.terms).into()),
        };
        if let Some(buyers) = &mut draft.buyers {
            buyers.add_one_of(purchase);
        }
        draft.orders.push(new_orders::values(&row));
        draft.history.add(row);
        Ok(decision)
    }
}

/// A queued purchase is stored whatever is decided, so its buyer's row can be written while the batch
/// before still has the lock.
fn early_inserts(batches: &[SaleBatch], locking: Locking) -> Vec<Sql> {
    let (purchases, mut buyers) = (batches.iter().flat_map(|batch| &batch.purchases), NewBuyers::default());
    if matches!(locking, Locking::Wait) && purchases.clone().all(|(_, route)| *route == Route::Queued) {
        purchases.for_each(|(purchase, _)| buyers.add_one_of(purchase));
    }
    buyers.inserts()
}

/// What a transaction has decided so far.
struct Draft {
    history: History,
    /// `None` if they have been written already.
    buyers: Option<NewBuyers>,
    orders: Vec<Sql>,
}
