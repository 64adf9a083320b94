//! Deciding purchases, a batch at a time: under the sale's lock, or for a refusal, without it.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::{order::Order, problem::Problem, timestamp::Timestamp};

use super::buyers::NewBuyers;
use super::history::History;
use super::lock::{self, Changed, Locked};
use super::orders::{Billing, OrderRow};
use super::sales::{self, Locking};
use super::sql::{Results, Sql, sql};
use super::transaction::Transaction;
use super::turns::Side;
use super::{Ledger, StoredSale, TIMEOUT, is_lock_refused, new_orders, retrying, within};
use crate::error::Result;
use crate::purchase::Purchase;

/// How a purchase came to the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Through the gate's queue. It may be delivered again, so a refusal is stored, as a `rejected`
    /// order.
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

/// What became of one batch in a transaction that it shared with other sales'.
pub enum SharedCommit {
    Committed(Changed<Vec<Decision>>),
    /// Nothing of it was written: a row that it needs is locked, or its sale cannot be read.
    LeftOut,
}

/// What the ledger makes of a purchase, without the lock.
pub enum Review {
    /// The link has been used, and this is its outcome.
    Known(Decision),
    WouldRefuse(Problem),
    WouldAccept,
}

impl Ledger {
    fn judge(
        &self,
        purchase: &Purchase,
        stored: &StoredSale,
        history: &History,
        now: Timestamp,
    ) -> Review {
        let link = &purchase.link;
        let sale = &stored.sale;
        let orders = history.orders(stored.sale_no, purchase.buyer_key);
        if let Some(row) = orders.iter().find(|row| row.id == link.order_id) {
            return Review::Known(match &row.refusal {
                Some(refusal) => Decision::Refused(refusal.clone()),
                None => Decision::Again(self.present(row.clone(), &Billing::of(sale)).into()),
            });
        }
        if link.is_expired(now) {
            return Review::WouldRefuse(Problem::link_expired());
        }
        let may_buy = sale
            .window()
            .check(now)
            .and_then(|()| history.check_not_blocked(stored.sale_no, purchase.buyer_key));
        match may_buy.and_then(|()| sale.check_units(&link.lines, &OrderRow::live_lines(orders))) {
            Ok(()) => Review::WouldAccept,
            Err(refusal) => Review::WouldRefuse(refusal),
        }
    }

    /// Looks at purchases that the gate did not pass. A gate that failed over may have forgotten a
    /// winner.
    pub async fn review(
        &self,
        sale_no: u32,
        purchases: &[&Purchase],
    ) -> Result<Changed<Vec<Review>>> {
        // Stock first: whoever took the last unit is then sure to be in the history.
        let buyers = Sql::list(purchases.iter().map(|purchase| purchase.buyer_key));
        let query =
            sales::select(&[sale_no], Locking::None).then(History::select(&[sale_no], &buyers));
        let mut results = self.writes.run(query).await?;
        let (stored, now) = sales::take_one(&mut results)?;
        let mut history = History::take(&mut results)?;
        if stored.blocked_at.is_some() {
            history.take_blocked(
                &mut self
                    .writes
                    .run(History::select_blocked(&[sale_no], &buyers))
                    .await?,
            )?;
        }
        let value = purchases
            .iter()
            .map(|purchase| self.judge(purchase, &stored, &history, now))
            .collect();
        Ok(Changed {
            value,
            stored: stored.into(),
        })
    }

    /// Commits one sale's batch, waiting for the sale's lock if need be.
    pub async fn commit(&self, batch: &SaleBatch) -> Result<Changed<Vec<Decision>>> {
        let batches = std::slice::from_ref(batch);
        let attempt = || async {
            let history = History::select(&[batch.sale_no], &buyer_keys(batches));
            let (transaction, mut results) = self.lock(batch.sale_no, &history).await?;
            let (stored, now) = sales::take_one(&mut results)?;
            self.commit_batches(transaction, batches, vec![stored], now, results)
                .await
        };
        let in_turn = async {
            self.turns
                .give_way(batch.sale_no, batch.purchases.len())
                .await;
            retrying(attempt).await
        };
        match within(
            TIMEOUT,
            self.turns.run(batch.sale_no, Side::Buyers, in_turn),
        )
        .await?
        .pop()
        {
            Some(SharedCommit::Committed(committed)) => Ok(committed),
            _ => Err(Problem::not_found("sale").into()),
        }
    }

    /// Commits the batches of different sales together, with an outcome for each. It waits for no
    /// sale and no buyer.
    pub async fn commit_unlocked(&self, batches: &[SaleBatch]) -> Result<Vec<SharedCommit>> {
        let sale_nos: Vec<u32> = batches.iter().map(|batch| batch.sale_no).collect();
        let buyers = buyer_keys(batches);
        let attempt = || async {
            let first = sales::select(&sale_nos, Locking::Skip).then(History::select(&sale_nos, &buyers)).then(sql!(
                "SELECT 1 FROM buyers FORCE INDEX (PRIMARY) WHERE buyer_key IN ({}) FOR UPDATE NOWAIT",
                buyers
            ));
            let (transaction, mut results) = match self.begin(first).await {
                Err(error) if is_lock_refused(&error) => {
                    return Ok(batches.iter().map(|_| SharedCommit::LeftOut).collect());
                }
                begun => begun?,
            };
            let found = sales::take(&mut results)?;
            self.commit_batches(transaction, batches, found.sales, found.now, results)
                .await
        };
        within(TIMEOUT, retrying(attempt)).await
    }

    /// Decides the batches of the `sales` that the transaction has locked, and commits their
    /// buyers, orders, counters and events. This is the only way that a purchase becomes an order.
    /// `results` begins with the buyers' history.
    ///
    /// After an error the commit may have happened or not. Deciding the same purchases again is
    /// harmless.
    async fn commit_batches(
        &self,
        mut transaction: Transaction<'_>,
        batches: &[SaleBatch],
        sales: Vec<StoredSale>,
        now: Timestamp,
        mut results: Results,
    ) -> Result<Vec<SharedCommit>> {
        let mut draft = Draft {
            history: History::take(&mut results)?,
            buyers: NewBuyers::default(),
            orders: Vec::new(),
        };
        let blocking: Vec<u32> = sales
            .iter()
            .filter(|it| it.blocked_at.is_some())
            .map(|it| it.sale_no)
            .collect();
        if !blocking.is_empty() {
            let select = History::select_blocked(&blocking, &buyer_keys(batches));
            draft
                .history
                .take_blocked(&mut transaction.run(select).await?)?;
        }

        let mut sales: HashMap<u32, StoredSale> = sales
            .into_iter()
            .map(|stored| (stored.sale_no, stored))
            .collect();
        let mut locks = Vec::new();
        let mut decided = Vec::new();
        for (index, batch) in batches.iter().enumerate() {
            let Some(mut locked) = sales
                .remove(&batch.sale_no)
                .map(|stored| Locked::new(stored, now))
            else {
                continue;
            };
            let decisions = batch
                .purchases
                .iter()
                .map(|(purchase, route)| self.decide(&mut locked, &mut draft, purchase, *route));
            decided.push((index, decisions.collect::<Result<Vec<_>>>()?));
            locks.push(locked);
        }
        if draft.orders.is_empty() {
            transaction.roll_back().await;
        } else {
            let mut writes = draft.buyers.inserts();
            writes.extend(new_orders::inserts(&draft.orders));
            writes.extend(lock::take_writes(&mut locks));
            transaction.commit(writes).await?;
        }

        let mut outcomes: Vec<_> = batches.iter().map(|_| SharedCommit::LeftOut).collect();
        for ((index, value), locked) in decided.into_iter().zip(locks) {
            outcomes[index] = SharedCommit::Committed(Changed {
                value,
                stored: Arc::new(locked.stored),
            });
        }
        Ok(outcomes)
    }

    fn decide(
        &self,
        locked: &mut Locked,
        draft: &mut Draft,
        purchase: &Purchase,
        route: Route,
    ) -> Result<Decision> {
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
            None => Decision::Won(
                self.present(row.clone(), &Billing::of(&locked.stored.sale))
                    .into(),
            ),
        };
        draft.buyers.add_one_of(purchase);
        draft.orders.push(new_orders::values(&row));
        draft.history.add(row);
        Ok(decision)
    }
}

fn buyer_keys(batches: &[SaleBatch]) -> Sql {
    Sql::list(
        batches
            .iter()
            .flat_map(|batch| &batch.purchases)
            .map(|(purchase, _)| purchase.buyer_key),
    )
}

/// What a transaction has decided so far.
struct Draft {
    history: History,
    buyers: NewBuyers,
    orders: Vec<Sql>,
}
