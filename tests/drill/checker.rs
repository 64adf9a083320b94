//! Compares the journal with the ledger's tables. It shares no logic with the product, and reads
//! neither its counters of held and sold units nor its audit.

use std::collections::{BTreeMap, HashMap, HashSet};

use harness::World;
use serde_json::Value;

use crate::journal::Journal;

#[derive(Default)]
pub struct Findings {
    /// Units past an item's stock or a buyer's limit, at the worst moment.
    pub oversold: i64,
    /// Wins, payments and restocks that were acknowledged and are not in the ledger, and entries served out of turn.
    pub lost: i64,
    /// Links that won twice or after a final refusal, orders that nobody asked for, and restocks applied twice.
    pub doubled: i64,
    /// Free units that new buyers could not get once all was quiet, and entries never served.
    pub stranded: i64,
    pub wins: usize,
    pub rejected: usize,
    /// The wins that came from a draw or a waitlist.
    pub from_entries: usize,
}

impl<'a> std::iter::Sum<&'a Self> for Findings {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            oversold: sum.oversold + part.oversold,
            lost: sum.lost + part.lost,
            doubled: sum.doubled + part.doubled,
            stranded: sum.stranded + part.stranded,
            wins: sum.wins + part.wins,
            rejected: sum.rejected + part.rejected,
            from_entries: sum.from_entries + part.from_entries,
        })
    }
}

impl Findings {
    pub fn is_clean(&self) -> bool {
        [self.oversold, self.lost, self.doubled, self.stranded] == [0; 4] && self.wins > 0
    }
}

struct Row {
    buyer: String,
    state: String,
    units: Vec<(String, i64)>,
    payments: String,
    id: String,
}

fn has_units(state: &str) -> bool {
    ["held", "paid", "shipped"].contains(&state)
}

pub struct Checker<'a> {
    pub world: &'a World,
    pub sale: &'a str,
    pub limit_per_buyer: i64,
}

impl Checker<'_> {
    async fn select(&self, columns: &str, table: &str, order: &str) -> Vec<Vec<String>> {
        let of_sale = format!("sale_no = (SELECT sale_no FROM sales WHERE id = '{}')", self.sale);
        self.world.sql(&format!("SELECT {columns} FROM {table} WHERE {of_sale} ORDER BY {order}")).await
    }

    async fn rows(&self) -> BTreeMap<String, Row> {
        let row = |columns: Vec<String>| {
            let [number, id, buyer, state, lines, payments] = <[String; 6]>::try_from(columns).unwrap();
            let lines: Vec<Value> = serde_json::from_str(&lines).unwrap();
            let units =
                lines.iter().map(|line| (line["sku"].as_str().unwrap().into(), line["quantity"].as_i64().unwrap()));
            (number, Row { buyer, state, units: units.collect(), payments, id })
        };
        let columns = "order_no, BIN_TO_UUID(id), HEX(buyer_key), state, order_lines, payments";
        self.select(columns, "orders", "order_no").await.into_iter().map(row).collect()
    }

    /// The units of each item that no order has. Negative if it is oversold.
    pub async fn free(&self, journal: &Journal) -> BTreeMap<String, i64> {
        let (rows, mut free) = (self.rows().await, journal.stock.borrow().clone());
        for (sku, units) in rows.values().filter(|row| has_units(&row.state)).flat_map(|row| &row.units) {
            *free.entry(sku.clone()).or_default() -= units;
        }
        free
    }

    pub async fn check(&self, journal: &Journal) -> Findings {
        harness::until("the outbox is empty", async || self.select("id", "outbox", "id").await.is_empty()).await;
        let (rows, totals) = (self.rows().await, self.select("sku, total", "items", "sku").await);
        let oversold_now: i64 = self.free(journal).await.values().map(|free| (-free).max(0)).sum();
        let mut found =
            Findings { oversold: self.worst_excess(&rows, journal).await.max(oversold_now), ..Findings::default() };

        let won: HashMap<&str, &Row> =
            rows.values().filter(|row| row.state != "rejected").map(|row| (row.id.as_str(), row)).collect();
        (found.wins, found.rejected) = (won.len(), rows.len() - won.len());
        let links = journal.links.borrow();
        for told in links.values() {
            let is_in_ledger = won.contains_key(told.order_id.as_str());
            let won_twice = told.first_times > 1 || told.won_at.iter().collect::<HashSet<_>>().len() > 1;
            found.lost += i64::from(!told.won_at.is_empty() && !is_in_ledger);
            found.doubled += i64::from(won_twice || (told.was_final_refusal && is_in_ledger));
        }
        let asked_for: HashSet<&str> = links.values().map(|told| told.order_id.as_str()).collect();
        found.doubled += (rows.len()
            - rows.values().map(|row| &*row.id).collect::<HashSet<_>>().intersection(&asked_for).count())
            as i64;
        for (order, payment) in journal.payments.borrow().iter() {
            let stored = won.get(order.as_str()).filter(|row| ["paid", "refund_due"].contains(&&*row.state));
            let times = stored.map_or(0, |row| row.payments.matches(payment.as_str()).count());
            found.lost += i64::from(times == 0);
            found.doubled += i64::from(times > 1);
        }
        for item in totals {
            let surplus = item[1].parse::<i64>().unwrap() - journal.stock.borrow()[&item[0]];
            found.lost += (-surplus).max(0);
            found.doubled += surplus.max(0);
        }
        found
    }

    /// Replays every change of state, since a hold that was one too many may have lapsed by now.
    async fn worst_excess(&self, rows: &BTreeMap<String, Row>, journal: &Journal) -> i64 {
        let restocks = self.select("sku, delta, at_ms", "stock_changes", "at_ms").await;
        let events = self.select("order_no, note ->> '$.order.state', at_ms", "events", "position").await;
        let number = |text: &String| text.parse::<i64>().unwrap();
        let stock_at = |sku: &String, at_ms: i64| {
            let later = restocks.iter().filter(|restock| restock[0] == *sku && number(&restock[2]) > at_ms);
            journal.stock.borrow()[sku] - later.map(|restock| number(&restock[1])).sum::<i64>()
        };
        let (mut live, mut by_item, mut by_buyer) =
            (HashSet::new(), HashMap::<_, i64>::new(), HashMap::<_, i64>::new());
        let mut worst = 0;
        for event in &events {
            let Some(row) = rows.get(&event[0]) else { continue };
            let change = if has_units(&event[1]) {
                i64::from(live.insert(&event[0]))
            } else {
                -i64::from(live.remove(&event[0]))
            };
            for (sku, units) in &row.units {
                *by_item.entry(sku).or_default() += change * units;
                *by_buyer.entry(&row.buyer).or_default() += change * units;
                worst = worst
                    .max(by_item[sku] - stock_at(sku, number(&event[2])))
                    .max(by_buyer[&row.buyer] - self.limit_per_buyer);
            }
        }
        worst
    }
}
