//! An order's life after the purchase. Each change holds the sale's lock, so each unit moves once.

use doorbuster_shared::event::EventType;
use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::order::{self, Order, OrderLine, PayRequest, Payment};
use doorbuster_shared::order_state::{Action, OrderState, Reason, Step};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::{draw::Draw, limits, sale::Sale, timestamp::Timestamp};

use super::history::History;
use super::lock::{Changed, Locked};
use super::orders::{Billing, By, OrderRow};
use super::outbox::Note;
use super::sql::{Sql, appended_to, sql};
use super::turns::Side;
use super::{Ledger, now_ms};
use crate::error::Result;

/// Holds expired in one transaction. Purchases get their turn at the lock between two.
const EXPIRY_BATCH: usize = 2_000;

pub enum OrderChange {
    Pay(PayRequest),
    Extend(Timestamp),
    Act(Action),
}

impl Ledger {
    /// With an `owner`, another buyer's order is not found.
    pub async fn change_order(
        &self,
        id: OrderId,
        owner: Option<&BuyerId>,
        change: &OrderChange,
    ) -> Result<Changed<Order>> {
        let OrderRow {
            sale_no, buyer_key, ..
        } = self.order_row(id, owner).await?;
        let reads = OrderRow::select(By::Id, sql!("o.id = {}", id))
            .then(History::select_whole(sale_no, &sql!("{}", buyer_key)));
        self.change(Side::Orders, sale_no, reads, |locked, results| {
            let mut row = results.first(OrderRow::read)?.ok_or_else(|| Problem::not_found("order"))?;
            let earlier_payments = row.payments.len();
            let step = match change {
                OrderChange::Pay(payment) => pay(locked, &mut row, payment, &History::take_whole(results)?)?,
                OrderChange::Extend(pay_by) => extend(&mut row, *pay_by, locked.now)?,
                OrderChange::Act(action) => row.state.after(row.reason, *action)?,
            };
            if let Some(step) = step {
                take_step(locked, &mut row, step)?;
                locked.write(sql!(
                    "UPDATE orders SET state = {}, reason = {}, version = {}, pay_by_ms = {}, payments = {} \
                      WHERE sale_no = {} AND order_no = {}",
                    row.state,
                    row.reason,
                    row.version,
                    row.pay_by,
                    appended_to(sql!("payments"), &row.payments[earlier_payments..]),
                    sale_no,
                    row.order_no
                ));
            }
            Ok(self.present(row, &Billing::of(&locked.stored.sale)))
        })
        .await
    }

    /// Those of the sales that have a hold whose time has run out.
    pub async fn sales_with_lapsed_holds(&self, sale_nos: &[u32]) -> Result<Vec<u32>> {
        let query = sql!(
            "SELECT sale_no FROM sales s WHERE sale_no IN ({}) AND {} >= \
               (SELECT pay_by_ms FROM orders o FORCE INDEX (by_deadline) \
                 WHERE o.sale_no = s.sale_no AND o.state = 'held' ORDER BY o.sale_no, o.state, o.pay_by_ms LIMIT 1)",
            Sql::list(sale_nos),
            now_ms()
        );
        self.look_up(query).await?.all(|row| row.get())
    }

    /// Expires a batch of the sale's lapsed holds, and says how many.
    pub async fn expire(&self, sale_no: u32) -> Result<Changed<usize>> {
        let lapsed = sql!(
            "o.sale_no = {} AND o.state = 'held' AND o.pay_by_ms <= {}",
            sale_no,
            now_ms()
        );
        let reads = OrderRow::select(
            By::Deadline,
            sql!("{} ORDER BY o.pay_by_ms LIMIT {}", lapsed, EXPIRY_BATCH),
        );
        self.change(Side::Upkeep, sale_no, reads, |locked, results| {
            let mut rows = results.all(OrderRow::read)?;
            for row in &mut rows {
                if let Some(step) = row.state.after(row.reason, Action::Expire)? {
                    take_step(locked, row, step)?;
                }
            }
            if !rows.is_empty() {
                locked.write(sql!(
                    "UPDATE orders FORCE INDEX (PRIMARY) SET state = 'expired', version = version + 1 WHERE sale_no = {} AND order_no IN ({})",
                    sale_no,
                    Sql::list(rows.iter().map(|row| row.order_no))
                ));
            }
            Ok(rows.len())
        })
        .await
    }
}

/// Moves the order's units from the counter of its old state to that of its new one, and tells the
/// shop.
fn take_step(locked: &mut Locked, row: &mut OrderRow, step: Step) -> Result<()> {
    let is_written_off = row.state.is_sold() && step.reason == Some(Reason::WrittenOff);
    if row.state != step.state {
        for line in &row.lines {
            let units = |applies: bool| {
                if applies {
                    u64::from(line.quantity.get())
                } else {
                    0
                }
            };
            locked.count(&line.sku, |item| {
                item.held = item
                    .held
                    .saturating_sub(units(row.state == OrderState::Held));
                item.sold = (item.sold + units(step.state.is_sold()))
                    .saturating_sub(units(row.state.is_sold()));
                item.total = item
                    .total
                    .map(|total| total.saturating_sub(units(is_written_off)));
            })?;
        }
    }
    (row.state, row.reason) = (step.state, step.reason);
    row.version += 1;
    locked.announce(Note::of_order(step.event, row));
    Ok(())
}

fn pay(
    locked: &mut Locked,
    row: &mut OrderRow,
    request: &PayRequest,
    history: &History,
) -> Result<Option<Step>> {
    let PayRequest { payment_id, amount } = request.clone();
    if row
        .payments
        .iter()
        .any(|known| known.payment_id == payment_id)
    {
        return Ok(None);
    }
    let obstacle = obstacle(&locked.stored.sale, row, history);
    let step = row.state.after(row.reason, Action::Pay { obstacle })?;
    let total = order::total(&row.lines);
    if let Some(amount) = amount.filter(|amount| amount.get() != total) {
        return Err(Problem::new(
            Code::AmountMismatch,
            format!("amount: the order's total is {total}, not {amount}"),
        )
        .into());
    }
    if row.payments.len() >= limits::PAYMENTS {
        return Err(Problem::wrong_state(format!(
            "the order already has {} payments",
            limits::PAYMENTS
        ))
        .into());
    }
    locked.write(sql!(
        "INSERT INTO payment_ids (sale_no, order_no, payment_id) VALUES ({}, {}, {})",
        row.sale_no,
        row.order_no,
        payment_id
    ));
    row.payments.push(Payment {
        payment_id,
        amount,
        received_at: locked.now,
    });
    Ok(step)
}

/// What would stop a lapsed order from taking its units again: all that stops a purchase, but for
/// the window and a pause. The buyer did buy within the window, and their money has been taken.
fn obstacle(sale: &Sale, row: &OrderRow, history: &History) -> Option<Reason> {
    // A buyer is erased only once their sales have settled.
    let Some(buyer) = row.buyer_key.filter(|_| sale.settled_at.is_none()) else {
        return Some(Reason::Settled);
    };
    if history.check_not_blocked(row.sale_no, buyer).is_err() {
        return Some(Reason::Forbidden);
    }
    let lines: Vec<_> = row.lines.iter().map(OrderLine::unpriced).collect();
    match sale.check_units(
        &lines,
        &OrderRow::live_lines(history.orders(row.sale_no, buyer)),
    ) {
        Err(refusal) if refusal.code == Code::LimitReached => Some(Reason::LimitReached),
        Err(_) => Some(Reason::SoldOut),
        // The units that look free are for the winners who have yet to be written.
        Ok(()) if sale.draw.as_ref().is_some_and(Draw::is_under_way) => Some(Reason::SoldOut),
        Ok(()) => None,
    }
}

fn extend(row: &mut OrderRow, pay_by: Timestamp, now: Timestamp) -> Result<Option<Step>> {
    // Only an extension raises a held order's version, so an earlier time is then an earlier
    // call's, sent again.
    let was_extended = row.version > 1;
    match row.pay_by.filter(|_| row.state == OrderState::Held) {
        _ if row.pay_by == Some(pay_by) && was_extended => Ok(None),
        None => Err(Problem::wrong_state(format!(
            "an order that is {} cannot be extended",
            row.state
        ))
        .into()),
        Some(_) if pay_by <= now || pay_by > now.plus_seconds(limits::HOLD_SECONDS) => {
            Err(Problem::invalid("pay_by: must lie in the next 30 days").into())
        }
        Some(current) if pay_by == current || (pay_by < current && was_extended) => Ok(None),
        Some(current) if pay_by < current => {
            Err(Problem::invalid(format!("pay_by: must be later than {current}")).into())
        }
        Some(_) => {
            row.pay_by = Some(pay_by);
            Ok(Some(Step {
                state: row.state,
                reason: None,
                event: EventType::OrderExtended,
            }))
        }
    }
}
