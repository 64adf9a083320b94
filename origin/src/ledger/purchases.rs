//! Deciding purchases, a batch at a time: under the sale's lock, or for a refusal, without it.

use std::collections::{BTreeMap, HashMap};

use doorbuster_shared::event::EventType;
use doorbuster_shared::order::Order;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::{problem::Problem, sale::Sale, timestamp::Timestamp};

use super::lock::{Changed, Locked};
use super::orders::OrderRow;
use super::outbox::Note;
use super::sql::{Json, Results, Sql, sql};
use super::{BuyerKey, Ledger, run_on, sales};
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

/// What the ledger makes of a purchase, without the lock.
pub enum Review {
    /// The link has been used, and this is its outcome.
    Known(Decision),
    WouldRefuse(Problem),
    WouldAccept,
}

/// The batch's buyers' orders in the sale. A link is tied to its buyer, so this one read finds both
/// the links that were used before and what counts toward each limit.
struct History(HashMap<BuyerKey, Vec<OrderRow>>);

impl History {
    fn select<'a>(sale_no: u32, purchases: impl Iterator<Item = &'a Purchase>) -> Sql {
        // The `+ 0` keeps MySQL from scanning the sale by its primary key.
        OrderRow::select(sql!(
            "o.buyer_key IN ({}) AND o.sale_no + 0 = {}",
            Sql::list(purchases.map(|p| p.buyer_key)),
            sale_no
        ))
    }

    fn take(results: &mut Results) -> Result<Self> {
        let mut history = Self(HashMap::new());
        results.all(OrderRow::read)?.into_iter().for_each(|row| history.add(row));
        Ok(history)
    }

    fn add(&mut self, row: OrderRow) {
        if let Some(key) = row.buyer_key {
            self.0.entry(key).or_default().push(row);
        }
    }

    fn of(&self, purchase: &Purchase) -> &[OrderRow] {
        self.0.get(&purchase.buyer_key).map_or(&[], Vec::as_slice)
    }
}

impl Ledger {
    fn judge(&self, purchase: &Purchase, sale: &Sale, history: &History, now: Timestamp) -> Review {
        let (link, orders) = (&purchase.link, history.of(purchase));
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
        let query = sales::select(&[sale_no], false).then(History::select(sale_no, purchases.iter().copied()));
        let mut results = run_on(&self.writes, query).await?;
        let (stored, now) = sales::take_one(&mut results)?;
        let history = History::take(&mut results)?;
        let value = purchases.iter().map(|purchase| self.judge(purchase, &stored.sale, &history, now)).collect();
        Ok(Changed { value, stored: stored.into() })
    }

    /// Decides the purchases in order, in one transaction. This is the only way that an order is made.
    pub async fn commit(&self, sale_no: u32, purchases: &[(&Purchase, Route)]) -> Result<Changed<Vec<Decision>>> {
        let reads = History::select(sale_no, purchases.iter().map(|(purchase, _)| *purchase));
        self.change(sale_no, reads, |locked, results| {
            let mut history = History::take(results)?;
            // Sorted, so that two sales' commits lock the buyers they share in the same order.
            let mut buyers = BTreeMap::new();
            let (mut rows, mut decisions) = (Vec::new(), Vec::with_capacity(purchases.len()));
            for &(purchase, route) in purchases {
                let sale = &locked.stored.sale;
                let is_stored = route == Route::Queued && sale.settled_at.is_none();
                let refusal = match self.judge(purchase, sale, &history, locked.now) {
                    Review::WouldAccept => None,
                    Review::WouldRefuse(refusal) if is_stored => Some(refusal),
                    Review::WouldRefuse(refusal) => {
                        decisions.push(Decision::Refused(refusal));
                        continue;
                    }
                    Review::Known(decision) => {
                        decisions.push(decision);
                        continue;
                    }
                };
                let row = new_order(locked, purchase, refusal)?;
                let sale = &locked.stored.sale;
                decisions.push(match &row.refusal {
                    Some(refusal) => Decision::Refused(refusal.clone()),
                    None => Decision::Won(self.present(row.clone(), &sale.id, &sale.terms).into()),
                });
                buyers.insert(purchase.buyer_key, &purchase.buyer);
                rows.push(values(&row));
                history.add(row);
            }
            let buyers: Vec<_> =
                buyers.iter().map(|(key, buyer)| sql!("({},{},{})", key, buyer.id, buyer.name)).collect();
            let keep_name = sql!("ON DUPLICATE KEY UPDATE name = COALESCE(VALUES(name), name)");
            locked.insert(sql!("INSERT INTO buyers (buyer_key, id, name)"), &buyers, keep_name);
            let into_orders = sql!(
                "INSERT INTO orders (sale_no, order_no, id, buyer_key, state, reason, version, created_at_ms, \
                                     pay_by_ms, order_lines, metadata, refusal)"
            );
            locked.insert(into_orders, &rows, Sql::default());
            Ok(decisions)
        })
        .await
    }
}

/// Numbers the order and, unless it is refused, holds its units.
fn new_order(locked: &mut Locked, purchase: &Purchase, refusal: Option<Problem>) -> Result<OrderRow> {
    locked.stored.order_count += 1;
    let sale = &locked.stored.sale;
    let row = OrderRow {
        sale_no: locked.stored.sale_no,
        order_no: locked.stored.order_count,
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
