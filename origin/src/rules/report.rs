//! Works out a sale's report, from its orders one at a time.
//!
//! What it keeps grows with the sale's items, and not with its orders.

mod interest;
mod stock;
mod timeline;

use std::collections::HashMap;

use doorbuster_shared::ids::Sku;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::sale::Item;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::report::{
    ESTIMATES, ItemReport, ReportedLine, ReportedOrder, SaleReport, Sketches, mark_key, units_in,
};
use crate::model::{BuyerKey, ChargeRow, Stage, StoredSale};
use interest::Interest;
use stock::Stock;
use timeline::Timeline;

/// What is read of a sale before its orders.
pub struct Outline {
    /// `None` unless it has been a draft.
    pub published_at: Option<Timestamp>,
    /// When its first and its last order were placed.
    pub span: Option<(Timestamp, Timestamp)>,
    /// The distinct buyers of its orders, without the erased.
    pub known_buyers: u64,
    /// Each item's units that refunds have written off, from [`written_off`].
    pub written_off: HashMap<Sku, u64>,
    pub sketches: Sketches,
    pub blocked: Vec<BuyerKey>,
}

pub struct Tally<'a> {
    stored: &'a StoredSale,
    now: Timestamp,
    /// Its start, unless it was made or published only after that.
    opened_at: Timestamp,
    positions: HashMap<&'a Sku, usize>,
    items: Vec<ItemTally>,
    sums: Sums,
    timeline: Timeline,
    interest: Interest,
}

struct ItemTally {
    stock: Stock,
    sold: u64,
    refunded: u64,
    revenue: u64,
}

/// Named as in [`SaleReport`]. Amounts saturate, since the limits allow a sum that no `u64` holds.
#[derive(Default)]
struct Sums {
    revenue: u64,
    gross: u64,
    refunded_without_item: u64,
    refund_due: u64,
    orders: u64,
    holds: u64,
    holds_paid: u64,
    holds_open: u64,
}

impl<'a> Tally<'a> {
    pub fn new(stored: &'a StoredSale, outline: Outline, now: Timestamp) -> Self {
        let sale = &stored.sale;
        let begin = |item: &Item| {
            let written_off = outline.written_off.get(&item.sku).unwrap_or(&0);
            let made = item.total.map(|total| total + written_off);
            ItemTally {
                stock: Stock::new(made, sale.terms.pay_within_seconds.get()),
                sold: 0,
                refunded: 0,
                revenue: 0,
            }
        };
        let public_since = outline.published_at.unwrap_or(sale.created_at);
        Self {
            stored,
            now,
            opened_at: sale.terms.starts_at.max(public_since),
            positions: sale.items.iter().map(|item| &item.sku).zip(0..).collect(),
            items: sale.items.iter().map(begin).collect(),
            sums: Sums::default(),
            timeline: Timeline::new(outline.span),
            interest: Interest::new(mark_key(stored), &sale.items, outline),
        }
    }

    /// Orders must come in the order of their commits.
    pub fn add(&mut self, order: &ReportedOrder) {
        let ordered = order.lines.iter().chain(refunded_lines(order));
        let was_sold = was_sold(order);
        let mut positions = Vec::new();
        for line in ordered.clone() {
            if let Some(&position) = self.positions.get(&line.sku) {
                positions.push(position);
                self.items[position].stock.add(order, was_sold, line);
            }
        }
        self.interest.add_order(order.buyer_key, &positions);

        self.sums.holds += 1;
        self.timeline.point(order.created_at).holds += 1;
        match order.state {
            OrderState::Held => self.sums.holds_open += 1,
            OrderState::RefundDue => raise(&mut self.sums.refund_due, value(&order.lines)),
            _ => {}
        }
        if !was_sold {
            return;
        }
        self.sums.holds_paid += 1;
        raise(&mut self.sums.gross, value(ordered));
        self.add_refunded(refunded_lines(order));
        if order.state.is_sold() {
            self.add_sold(order);
        } else {
            self.add_refunded(&order.lines);
        }
    }

    fn item(&mut self, sku: &Sku) -> Option<&mut ItemTally> {
        self.items.get_mut(*self.positions.get(sku)?)
    }

    fn add_refunded<'b>(&mut self, lines: impl IntoIterator<Item = &'b ReportedLine>) {
        for line in lines {
            if let Some(item) = self.item(&line.sku) {
                item.refunded += line.quantity;
            }
        }
    }

    fn add_sold(&mut self, order: &ReportedOrder) {
        for line in &order.lines {
            if let Some(item) = self.item(&line.sku) {
                item.sold += line.quantity;
                raise(&mut item.revenue, value([line]));
            }
        }
        let kept = value(&order.lines);
        // The rest of such a refund was of shipping or tax.
        let without_item = refunded_in_dashboard(order).min(kept);
        let revenue = kept - without_item;
        self.sums.orders += 1;
        raise(&mut self.sums.refunded_without_item, without_item);
        raise(&mut self.sums.revenue, revenue);

        let point = self.timeline.point(order.created_at);
        point.orders += 1;
        point.units += units_in(&order.lines);
        raise(&mut point.revenue, revenue);
    }

    pub fn finish(self) -> SaleReport {
        let sale = &self.stored.sale;
        let sums = &self.sums;
        let items = self.item_reports();
        let limited = || items.iter().filter(|item| item.made.is_some());
        let sold_out_at = sold_out_at(&items);
        let buyers = self.interest.buyers();
        let missed_out = self.interest.missed_out();
        SaleReport {
            sale: sale.id.clone(),
            currency: sale.terms.currency.clone(),
            currency_exponent: sale.terms.currency_exponent,
            as_of: self.now,
            revenue: sums.revenue,
            gross: sums.gross,
            refunded: sums.gross - sums.revenue,
            refunded_without_item: sums.refunded_without_item,
            refund_due: sums.refund_due,
            orders: sums.orders,
            holds: sums.holds,
            holds_paid: sums.holds_paid,
            holds_open: sums.holds_open,
            paid_share: share(sums.holds_paid, sums.holds),
            units_made: items.iter().map(|item| item.made).sum(),
            units_sold: items.iter().map(|item| item.sold).sum(),
            sell_through: share(
                limited().map(|item| item.sold).sum(),
                limited().flat_map(|item| item.made).sum(),
            ),
            sold_out_at,
            seconds_to_sell_out: self.seconds_until(sold_out_at),
            buyers,
            asked: buyers + missed_out,
            missed_out,
            estimates: ESTIMATES.map(String::from).into(),
            items,
            timeline_step_seconds: self.timeline.step_seconds(),
            timeline: self.timeline.into_points(),
        }
    }

    fn item_reports(&self) -> Vec<ItemReport> {
        let items = self.stored.sale.items.iter().zip(&self.items).enumerate();
        let reports = items.map(|(position, (item, tally))| ItemReport {
            sku: item.sku.clone(),
            name: item.name.clone(),
            product: item.product.clone(),
            options: item.options.clone(),
            made: tally.stock.made,
            sold: tally.sold,
            refunded: tally.refunded,
            revenue: tally.revenue,
            sell_through: tally.stock.made.and_then(|made| share(tally.sold, made)),
            sold_out_at: tally.stock.sold_out_at,
            seconds_to_sell_out: self.seconds_until(tally.stock.sold_out_at),
            wanted_by: self.interest.wanted_by(position),
        });
        reports.collect()
    }

    /// A draw hands out its units all at once, so it takes no time to sell out.
    fn seconds_until(&self, sold_out_at: Option<Timestamp>) -> Option<f64> {
        let at = sold_out_at.filter(|_| self.stored.sale.draw.is_none())?;
        Some(at.ms_since(self.opened_at).max(0) as f64 / 1_000.0)
    }
}

/// The units that the order's refunds have taken out of their items' `total`.
pub fn written_off(order: &ReportedOrder) -> impl Iterator<Item = &ReportedLine> {
    let by_line = order.refunds.iter().filter(|refund| !refund.restock);
    let is_written_off = order.reason == Some(Reason::WrittenOff);
    let rest = order.lines.iter().filter(move |_| is_written_off);
    by_line.flat_map(|refund| &refund.lines).chain(rest)
}

/// Whether the order was ever paid for with its units. A payment that came too late to get them is
/// `refund_due` and then `refunded` too, but was never a sale.
fn was_sold(order: &ReportedOrder) -> bool {
    order.state.is_sold() || matches!(order.reason, Some(Reason::Restocked | Reason::WrittenOff))
}

/// The charge that paid for the order, if Stripe took the money.
fn own_charge(order: &ReportedOrder) -> Option<&ChargeRow> {
    let charge = order.charge.as_ref();
    charge.filter(|charge| charge.stage == Stage::Captured && !charge.is_surplus)
}

/// What Stripe has sent back beyond the order's refunds by line. Those take their tax with them, and
/// one that failed may have been made good in the dashboard.
fn refunded_in_dashboard(order: &ReportedOrder) -> u64 {
    let Some(refunds) = own_charge(order).map(|charge| charge.refunds) else {
        return 0;
    };
    let for_lines = refunds.by_line.max(value(refunded_lines(order)));
    refunds.amount.saturating_sub(for_lines)
}

fn refunded_lines(order: &ReportedOrder) -> impl Iterator<Item = &ReportedLine> + Clone {
    order.refunds.iter().flat_map(|refund| &refund.lines)
}

/// An item of which none was made has nothing to sell out.
fn sold_out_at(items: &[ItemReport]) -> Option<Timestamp> {
    let made = items.iter().filter(|item| item.made != Some(0));
    let times: Option<Vec<_>> = made.map(|item| item.sold_out_at).collect();
    times?.into_iter().max()
}

fn value<'a>(lines: impl IntoIterator<Item = &'a ReportedLine>) -> u64 {
    let values = lines.into_iter().map(|line| line.price * line.quantity);
    values.sum()
}

fn raise(sum: &mut u64, amount: u64) {
    *sum = sum.saturating_add(amount);
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests;
