//! Compares a sale's journal with the ledger's tables. It shares no logic with the product, and
//! reads neither its counters of held and sold units nor its audit.

use std::collections::{BTreeMap, HashMap, HashSet};

use harness::world::run_sql;
use sqlx::MySqlConnection;

use crate::findings::{Finding::*, Findings};
use crate::journal::{Journal, Units, units_of};

/// The sale's rows, all as of one moment.
pub struct Tables {
    /// By `order_no`.
    orders: BTreeMap<i64, Order>,
    /// Those that say an order changed, in the feed's order.
    events: Vec<Event>,
    totals: Units,
    restocks: Vec<Restock>,
    /// In the order of a draw's ranking, or else of their coming.
    entries: Vec<Entry>,
    /// Whether some events have yet to reach the feed.
    pub is_relaying: bool,
}

struct Order {
    id: String,
    buyer: String,
    state: String,
    version: i64,
    units: Units,
    payments: String,
}

struct Entry {
    order_no: Option<i64>,
    lines: String,
    /// In a waiting room, where the waitlist goes by the tickets' keys.
    rank: Option<i64>,
}

struct Event {
    order_no: i64,
    version: i64,
    state: String,
    at_ms: i64,
}

struct Restock {
    sku: String,
    units: i64,
    at_ms: i64,
}

fn has_units(state: &str) -> bool {
    ["held", "paid", "shipped"].contains(&state)
}

fn number(text: &str) -> i64 {
    text.parse().unwrap()
}

/// A condition on `sale_no`.
pub fn of_sale(id: &str) -> String {
    format!("sale_no = (SELECT sale_no FROM sales WHERE id = '{id}')")
}

async fn select<const N: usize>(
    mysql: &mut MySqlConnection,
    columns: [&str; N],
    rest: String,
) -> Vec<[String; N]> {
    let rows = run_sql(mysql, &format!("SELECT {} FROM {rest}", columns.join(", "))).await;
    rows.into_iter()
        .map(|row| row.try_into().unwrap())
        .collect()
}

impl Tables {
    /// `mysql` must be in a transaction, so that every statement sees the same moment.
    pub async fn read(mysql: &mut MySqlConnection, sale: &str) -> Self {
        let of_sale = of_sale(sale);

        let columns = [
            "order_no",
            "BIN_TO_UUID(o.id)",
            "b.id",
            "state",
            "version",
            "order_lines",
            "payments",
        ];
        let rows = select(
            mysql,
            columns,
            format!("orders o LEFT JOIN buyers b USING (buyer_key) WHERE {of_sale}"),
        )
        .await;
        let orders =
            rows.into_iter()
                .map(|[order_no, id, buyer, state, version, lines, payments]| {
                    let units = units_of(&lines.parse().unwrap());
                    (
                        number(&order_no),
                        Order {
                            id,
                            buyer,
                            state,
                            version: number(&version),
                            units,
                            payments,
                        },
                    )
                });

        let columns = [
            "order_no",
            "note ->> '$.order.version'",
            "note ->> '$.order.state'",
            "at_ms",
        ];
        let rest = format!(
            "events WHERE {of_sale} AND note ->> '$.type' LIKE 'order.%' ORDER BY position"
        );
        let events = select(mysql, columns, rest).await.into_iter().map(
            |[order_no, version, state, at_ms]| Event {
                order_no: number(&order_no),
                version: number(&version),
                state,
                at_ms: number(&at_ms),
            },
        );

        let totals = select(mysql, ["sku", "total"], format!("items WHERE {of_sale}")).await;
        let restocks = select(
            mysql,
            ["sku", "delta", "at_ms"],
            format!("stock_changes WHERE {of_sale}"),
        )
        .await;
        let restock = |[sku, units, at_ms]: [String; 3]| Restock {
            sku,
            units: number(&units),
            at_ms: number(&at_ms),
        };

        // MySQL works out a draw's ranking here, from the published rule. A waitlist has no seed,
        // and goes by entry.
        let pseudonym = "LEFT(UNHEX(SHA2(CONCAT('doorbuster pseudonym', x'00', e.id), 256)), 16)";
        let turn =
            format!("SHA2(CONCAT(UNHEX(s.draw ->> '$.reveal'), {pseudonym}), 256), e.entry_no");
        let tables = "sales s JOIN entries e USING (sale_no) LEFT JOIN orders o ON o.id = e.id";
        let rank = "(SELECT rank_no FROM rooms r JOIN places p USING (sale_no) \
                      WHERE r.sale_no = s.sale_no AND p.entry_no = e.entry_no)";
        let entries = select(
            mysql,
            ["o.order_no", "e.entry_lines", rank],
            format!("{tables} WHERE s.id = '{sale}' ORDER BY {turn}"),
        )
        .await;

        Self {
            orders: orders.collect(),
            events: events.collect(),
            totals: totals
                .into_iter()
                .map(|[sku, total]| (sku, number(&total)))
                .collect(),
            restocks: restocks.into_iter().map(restock).collect(),
            entries: entries
                .into_iter()
                .map(|[order_no, lines, rank]| Entry {
                    order_no: order_no.parse().ok(),
                    lines,
                    rank: rank.parse().ok(),
                })
                .collect(),
            is_relaying: !select(mysql, ["id"], format!("outbox WHERE {of_sale}"))
                .await
                .is_empty(),
        }
    }

    pub fn unserved_entries(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.order_no.is_none())
            .count()
    }

    /// The units of each item that no order has. Negative if it is oversold.
    pub fn free(&self, journal: &Journal) -> Units {
        let mut free = journal.stock.clone();
        for (sku, units) in self
            .orders
            .values()
            .filter(|order| has_units(&order.state))
            .flat_map(|order| &order.units)
        {
            *free.entry(sku.clone()).or_default() -= units;
        }
        free
    }

    pub fn check(&self, journal: &Journal, limit_per_buyer: i64) -> Findings {
        let mut found = Findings::default();
        self.check_orders(journal, &mut found);
        self.check_answers(journal, &mut found);
        self.check_stock(journal, &mut found);
        self.check_events(&mut found);
        self.replay(journal, limit_per_buyer, &mut found);
        self.check_entries(&mut found);
        found
    }

    /// Every order is one that its buyer asked for.
    fn check_orders(&self, journal: &Journal, found: &mut Findings) {
        for Order {
            id,
            buyer,
            units,
            state,
            ..
        } in self.orders.values()
        {
            if state == "rejected" {
                found.rejected += 1;
            } else {
                found.wins += 1;
            }
            let Some(told) = journal.links.get(id) else {
                found.add(OrderNotAskedFor, id);
                continue;
            };
            if *buyer != told.buyer {
                found.add(
                    OtherBuyerStored,
                    format!("{id} is for {buyer:?}, not {}", told.buyer),
                );
            }
            if *units != told.units {
                found.add(
                    OtherLinesStored,
                    format!("{id} has {units:?}, not {:?}", told.units),
                );
            }
        }
    }

    /// All that the clients heard is so.
    fn check_answers(&self, journal: &Journal, found: &mut Findings) {
        let wins = self
            .orders
            .values()
            .filter(|order| order.state != "rejected");
        let wins: HashMap<&String, &Order> = wins.map(|order| (&order.id, order)).collect();
        for (id, told) in &journal.links {
            if !told.shown.is_empty() && !wins.contains_key(id) {
                found.add(WinNotStored, id);
            }
            if told.first_times > 1
                || told
                    .shown
                    .iter()
                    .any(|shown| shown.created_at != told.shown[0].created_at)
            {
                found.add(WonTwice, id);
            }
            if told.was_final_refusal && wins.contains_key(id) {
                found.add(WonAfterFinalRefusal, id);
            }
            if told.shown.iter().any(|shown| {
                shown.id != *id || shown.buyer != told.buyer || shown.units != told.units
            }) {
                found.add(OtherOrderShown, id);
            }
        }
        for (id, payment_id) in &journal.payments {
            let paid = wins
                .get(id)
                .filter(|order| ["paid", "refund_due"].contains(&&*order.state));
            match paid.map_or(0, |order| {
                order.payments.matches(&format!("\"{payment_id}\"")).count()
            }) {
                0 => found.add(PaymentNotStored, id),
                1 => found.payments += 1,
                _ => found.add(PaymentStoredTwice, id),
            }
        }
    }

    fn check_stock(&self, journal: &Journal, found: &mut Findings) {
        for (sku, free) in self.free(journal) {
            found.add_many(PastStock, -free, sku);
        }
        for (sku, given) in &journal.stock {
            let total = self.totals.get(sku).unwrap_or(&0);
            found.add_many(RestockNotStored, given - total, sku);
            found.add_many(RestockAppliedTwice, total - given, sku);
        }
    }

    /// Each version of an order was announced once, and the last announcement is true.
    fn check_events(&self, found: &mut Findings) {
        let mut announced = HashMap::new();
        for event in &self.events {
            if announced
                .insert((event.order_no, event.version), &event.state)
                .is_some()
            {
                found.add(
                    EventTwice,
                    format!(
                        "version {} of order number {}",
                        event.version, event.order_no
                    ),
                );
            }
        }
        for (&order_no, order) in self
            .orders
            .iter()
            .filter(|(_, order)| order.state != "rejected")
        {
            for version in
                (1..=order.version).filter(|&version| !announced.contains_key(&(order_no, version)))
            {
                found.add(EventMissing, format!("version {version} of {}", order.id));
            }
            if announced
                .get(&(order_no, order.version))
                .is_some_and(|&state| *state != order.state)
            {
                found.add(EventOutOfDate, &order.id);
            }
        }
    }

    /// Goes through every change of state, since a hold that was one too many may have lapsed by
    /// now.
    fn replay(&self, journal: &Journal, limit_per_buyer: i64, found: &mut Findings) {
        let stock_at = |sku: &String, at_ms: i64| {
            let later = self
                .restocks
                .iter()
                .filter(|restock| restock.sku == *sku && restock.at_ms > at_ms);
            journal.stock.get(sku).unwrap_or(&0) - later.map(|restock| restock.units).sum::<i64>()
        };
        let mut live = HashSet::new();
        let mut by_item = HashMap::<&String, i64>::new();
        let mut by_buyer = HashMap::<&String, i64>::new();
        let mut past_stock = (0, "");
        let mut past_limit = (0, "");
        for event in &self.events {
            let Some(order) = self.orders.get(&event.order_no) else {
                continue;
            };
            let sign = match has_units(&event.state) {
                true if live.insert(event.order_no) => 1,
                false if live.remove(&event.order_no) => -1,
                _ => continue,
            };
            for (sku, units) in &order.units {
                *by_item.entry(sku).or_default() += sign * units;
                *by_buyer.entry(&order.buyer).or_default() += sign * units;
                past_stock = past_stock.max((by_item[sku] - stock_at(sku, event.at_ms), &order.id));
                past_limit = past_limit.max((by_buyer[&order.buyer] - limit_per_buyer, &order.id));
            }
        }
        found.add_many(PastStockEarlier, past_stock.0, past_stock.1);
        found.add_many(PastBuyersLimit, past_limit.0, past_limit.1);
    }

    /// Nobody pays in a drill's draw or waitlist. So each hold lapses, and every entry must come to
    /// an order in its turn.
    ///
    /// A waiting room's entry may come to the front just after a round of offers has looked at the
    /// queue. So it is sure to be served first only if it was there first, and is ahead by its key.
    fn check_entries(&self, found: &mut Findings) {
        found.add_many(
            EntryNotServed,
            self.unserved_entries() as i64,
            "an entry has no order",
        );
        let with_order = self
            .entries
            .iter()
            .filter_map(|it| Some((it, it.order_no?)));
        let served: Vec<(&Entry, i64)> = with_order.collect();
        for (index, &(entry, order_no)) in served.iter().enumerate() {
            let mut passed_over = served[..index].iter().filter(|(earlier, its_order_no)| {
                earlier.lines == entry.lines
                    && earlier.rank <= entry.rank
                    && *its_order_no > order_no
            });
            if let Some((_, its_order_no)) = passed_over.next() {
                let example = format!("order number {order_no} came before {its_order_no}");
                found.add(EntryOutOfTurn, example);
            }
        }
        found.from_entries = served.len();
    }
}
