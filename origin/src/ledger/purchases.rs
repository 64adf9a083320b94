//! Deciding purchases, a batch at a time: under the sale's lock, or for a refusal, without it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use doorbuster_shared::event::EventType;
use doorbuster_shared::order::Order;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::{problem::Problem, timestamp::Timestamp};

use super::lock::{self, Changed, Locked};
use super::orders::{By, OrderRow};
use super::outbox::Note;
use super::sales::{self, Locking};
use super::sql::{Json, Results, Sql, sql};
use super::transaction::Transaction;
use super::{BuyerKey, Ledger, StoredSale, TIMEOUT, retrying, run_on, within};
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

/// The batch's buyers' orders in the sale. A link is tied to its buyer, so this one read finds both
/// the links that were used before and what counts toward each limit.
struct History(HashMap<(u32, BuyerKey), Vec<OrderRow>>);

impl History {
    fn select<'a>(sale_nos: &[u32], purchases: impl Iterator<Item = &'a Purchase>) -> Sql {
        let buyers = Sql::list(purchases.map(|purchase| purchase.buyer_key));
        // Without the `+ 0`, MySQL would look up every pair of buyer and sale.
        OrderRow::select(By::Buyer, sql!("o.buyer_key IN ({}) AND o.sale_no + 0 IN ({})", buyers, Sql::list(sale_nos)))
    }

    fn take(results: &mut Results) -> Result<Self> {
        let mut history = Self(HashMap::new());
        results.all(OrderRow::read)?.into_iter().for_each(|row| history.add(row));
        Ok(history)
    }

    fn add(&mut self, row: OrderRow) {
        if let Some(key) = row.buyer_key {
            self.0.entry((row.sale_no, key)).or_default().push(row);
        }
    }

    fn of(&self, sale_no: u32, purchase: &Purchase) -> &[OrderRow] {
        self.0.get(&(sale_no, purchase.buyer_key)).map_or(&[], Vec::as_slice)
    }
}

impl Ledger {
    fn judge(&self, purchase: &Purchase, stored: &StoredSale, history: &History, now: Timestamp) -> Review {
        let (link, sale, orders) = (&purchase.link, &stored.sale, history.of(stored.sale_no, purchase));
        if let Some(row) = orders.iter().find(|row| row.id == link.order_id) {
            return Review::Known(match &row.refusal {
                Some(refusal) => Decision::Refused(refusal.clone()),
                None => Decision::Again(self.present(row.clone(), &sale.id, &sale.terms).into()),
            });
        }
        if link.is_expired(now) {
            return Review::WouldRefuse(Problem::link_expired());
        }
        match sale.window().check(now).and_then(|()| sale.check_units(&link.lines, &OrderRow::live_lines(orders))) {
            Ok(()) => Review::WouldAccept,
            Err(refusal) => Review::WouldRefuse(refusal),
        }
    }

    /// Looks at purchases that the gate did not pass. A gate that failed over may have forgotten a winner.
    pub async fn review(&self, sale_no: u32, purchases: &[&Purchase]) -> Result<Changed<Vec<Review>>> {
        // Stock first: whoever took the last unit is then sure to be in the history.
        let query =
            sales::select(&[sale_no], Locking::None).then(History::select(&[sale_no], purchases.iter().copied()));
        let mut results = run_on(&self.writes, query).await?;
        let (stored, now) = sales::take_one(&mut results)?;
        let history = History::take(&mut results)?;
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

    /// One transaction. This is the only way that an order is made.
    async fn commit_batches(
        &self,
        batches: &[SaleBatch],
        locking: Locking,
    ) -> Result<Vec<Option<Changed<Vec<Decision>>>>> {
        let sale_nos: Vec<u32> = batches.iter().map(|batch| batch.sale_no).collect();
        let purchases = batches.iter().flat_map(|batch| &batch.purchases).map(|(purchase, _)| &**purchase);
        let reads = sales::select(&sale_nos, locking).then(History::select(&sale_nos, purchases));
        let (transaction, mut results) = Transaction::begin(&self.writes, reads).await?;
        let (sales, now) = sales::take(&mut results)?;
        let mut draft = Draft { history: History::take(&mut results)?, buyers: BTreeMap::new(), orders: Vec::new() };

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
        let mut writes = draft.inserts();
        writes.extend(lock::take_writes(&mut locks));
        transaction.commit(writes).await?;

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
        let row = new_order(locked, purchase, refusal)?;
        let decision = match &row.refusal {
            Some(refusal) => Decision::Refused(refusal.clone()),
            None => Decision::Won(self.present(row.clone(), &locked.stored.sale.id, &locked.stored.sale.terms).into()),
        };
        let Purchase { buyer_key, buyer, .. } = purchase;
        draft.buyers.insert(*buyer_key, sql!("({},{},{})", buyer_key, buyer.id, buyer.name));
        draft.orders.push(values(&row));
        draft.history.add(row);
        Ok(decision)
    }
}

/// What a transaction has decided so far.
struct Draft {
    history: History,
    /// Sorted, so that two commits lock the buyers they share in the same order.
    buyers: BTreeMap<BuyerKey, Sql>,
    orders: Vec<Sql>,
}

impl Draft {
    fn inserts(self) -> Vec<Sql> {
        let buyers: Vec<_> = self.buyers.into_values().collect();
        let keep_name = sql!("ON DUPLICATE KEY UPDATE name = COALESCE(VALUES(name), name)");
        let into_orders = sql!(
            "INSERT INTO orders (sale_no, order_no, id, buyer_key, state, reason, version, created_at_ms, \
                                 pay_by_ms, order_lines, metadata, refusal)"
        );
        lock::inserts(sql!("INSERT INTO buyers (buyer_key, id, name)"), &buyers, keep_name)
            .chain(lock::inserts(into_orders, &self.orders, Sql::default()))
            .collect()
    }
}

/// Numbers the order and, unless it is refused, holds its units.
fn new_order(locked: &mut Locked, purchase: &Purchase, refusal: Option<Problem>) -> Result<OrderRow> {
    let order_no = locked.next_order_no();
    let sale = &locked.stored.sale;
    let row = OrderRow {
        sale_no: locked.stored.sale_no,
        order_no,
        id: purchase.link.order_id,
        buyer_key: Some(purchase.buyer_key),
        buyer: Some(purchase.buyer.id.clone()),
        state: if refusal.is_some() { OrderState::Rejected } else { OrderState::Held },
        reason: refusal.as_ref().and_then(|refusal| refusal.code.as_str().parse::<Reason>().ok()),
        version: 1,
        created_at: locked.now,
        pay_by: refusal.is_none().then(|| locked.now.plus_seconds(sale.terms.pay_within_seconds.get())),
        lines: purchase.priced_lines(sale),
        metadata: purchase.link.metadata.clone(),
        payments: Vec::new(),
        refusal,
    };
    if row.state == OrderState::Held {
        for line in &row.lines {
            locked.count(&line.sku, |item| item.held += u64::from(line.quantity.get()))?;
        }
        locked.announce(Note::of_order(EventType::OrderHeld, &row));
    }
    Ok(row)
}

fn values(row: &OrderRow) -> Sql {
    sql!(
        "({},{},{},{},{},{},{},{},{},{},{},{})",
        row.sale_no,
        row.order_no,
        row.id,
        row.buyer_key,
        row.state,
        row.reason,
        row.version,
        row.created_at,
        row.pay_by,
        Json(&row.lines),
        row.metadata,
        row.refusal.as_ref().map(Json)
    )
}
