//! Recounts a sale's orders and entries against its counters and limits.

use std::collections::HashMap;

use doorbuster_shared::ids::{OrderId, ProductId, Sku};
use doorbuster_shared::order::OrderLine;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::{BuyerKey, StoredSale};

const MAX_PROBLEMS: usize = 100;
/// A hold this far past its time means that expiry is not running.
const OVERDUE_MS: i64 = 60_000;

/// What a recount needs of an order.
pub struct CountedOrder {
    pub id: OrderId,
    pub buyer_key: Option<BuyerKey>,
    pub state: OrderState,
    /// A hold's `pay_by`, unless Stripe keeps it from lapsing.
    pub lapses_at: Option<Timestamp>,
    /// Only those of an order that has its units are looked at.
    pub lines: Vec<OrderLine>,
}

pub struct CountedEntries {
    pub stored: u64,
    pub waiting: u64,
    pub won_without_order: u64,
}

pub struct Recount<'a> {
    stored: &'a StoredSale,
    now: Timestamp,
    problems: Vec<String>,
    orders: u64,
    overdue: u64,
    held: HashMap<Sku, u64>,
    sold: HashMap<Sku, u64>,
    /// Only one buyer's units are in memory.
    buyer: Option<BuyerKey>,
    buyers_units: HashMap<Sku, u64>,
    buyers_products: HashMap<&'a ProductId, u64>,
}

impl<'a> Recount<'a> {
    pub fn new(stored: &'a StoredSale, now: Timestamp) -> Self {
        Self {
            stored,
            now,
            problems: Vec::new(),
            orders: 0,
            overdue: 0,
            held: HashMap::new(),
            sold: HashMap::new(),
            buyer: None,
            buyers_units: HashMap::new(),
            buyers_products: HashMap::new(),
        }
    }

    /// Each buyer's orders must come one after the other.
    pub fn add_order(&mut self, order: CountedOrder) {
        self.orders += 1;
        let overdue_from = self.now.plus_ms(-OVERDUE_MS);
        if order.lapses_at.is_some_and(|at| at < overdue_from) {
            self.overdue += 1;
        }
        if !order.state.is_live() {
            return;
        }

        // Nothing says which erased buyers were the same one.
        if order.buyer_key != self.buyer || order.buyer_key.is_none() {
            self.buyer = order.buyer_key;
            self.buyers_units.clear();
            self.buyers_products.clear();
        }
        for line in &order.lines {
            self.add_line(&order, line);
        }
        let limit = self.stored.highest_limit;
        if self.buyers_units.values().sum::<u64>() > limit.into() {
            let id = order.id;
            self.report(format!(
                "the buyer of order {id} is past the sale's limit of {limit}"
            ));
        }
    }

    fn add_line(&mut self, order: &CountedOrder, OrderLine { sku, quantity, .. }: &OrderLine) {
        let counter = if order.state.is_sold() {
            &mut self.sold
        } else {
            &mut self.held
        };
        *counter.entry(sku.clone()).or_default() += u64::from(quantity.get());
        let owned = self.buyers_units.entry(sku.clone()).or_default();
        *owned += u64::from(quantity.get());

        let id = order.id;
        let Some(item) = self.stored.sale.item(sku) else {
            return self.report(format!("order {id} has {sku}, which is not in the sale"));
        };
        if let Some(limit) = item.limit_per_buyer
            && *owned > limit.get().into()
        {
            self.report(format!(
                "the buyer of order {id} is past the limit of {limit} for {sku}"
            ));
        }

        if let Some(product) = &item.product
            && let Some(limit) = self.stored.highest_product_limits.get(product)
        {
            let owned = self.buyers_products.entry(product).or_default();
            *owned += u64::from(quantity.get());
            if *owned > limit.get().into() {
                self.report(format!(
                    "the buyer of order {id} is past the limit of {limit} for the product {product}"
                ));
            }
        }
    }

    pub fn add_entries(&mut self, counted: CountedEntries) {
        let sale = &self.stored.sale;
        if counted.stored != sale.entries {
            self.report(format!(
                "the sale took {} entries, but {} are stored",
                sale.entries, counted.stored
            ));
        }
        if counted.waiting != sale.waiting && !sale.is_queue_closed() {
            self.report(format!(
                "the counter says {} are waiting, but the queue has {}",
                sale.waiting, counted.waiting
            ));
        }
        if let count @ 1.. = counted.won_without_order {
            self.report(format!("{count} entries have won and have no order"));
        }
    }

    /// What does not add up, in words.
    pub fn problems(mut self) -> Vec<String> {
        let sale = &self.stored.sale;
        for item in &sale.items {
            let sku = &item.sku;
            let held = self.held.remove(sku).unwrap_or(0);
            let sold = self.sold.remove(sku).unwrap_or(0);
            if held != item.held || sold != item.sold {
                let counters = format!("{} held and {} sold", item.held, item.sold);
                self.report(format!(
                    "{sku}: the counters say {counters}, but the orders have {held} and {sold}"
                ));
            }
            let taken = held + sold;
            if let Some(total) = item.total.filter(|&total| taken > total) {
                self.report(format!("{sku} is oversold: orders have {taken} of {total}"));
            }
        }
        if self.orders != sale.order_count {
            self.report(format!(
                "the sale made {} orders, but {} are stored",
                sale.order_count, self.orders
            ));
        }
        if let count @ 1.. = self.overdue {
            self.report(format!(
                "{count} holds should have expired over a minute ago"
            ));
        }
        self.problems
    }

    fn report(&mut self, problem: String) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        }
    }
}
