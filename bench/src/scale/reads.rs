//! How long the back office's reads take in a large ledger, against a small one.

use std::time::Instant;

use harness::Api;
use serde_json::{Value, json};

use super::ledger::{AT_STRIPE_EVERY, CANCELLED, Ledger, PRICE, REHEARSED, SALE};
use crate::report::{Report, median};
use crate::stand::Stand;

/// In each round. Each is for another order, so that few find their rows in MySQL's memory.
const LOOKS: u32 = 9;
/// As the console's.
const PAGE: usize = 50;

/// A request, and what its answer must have.
struct Read {
    /// Its name among the figures.
    key: &'static str,
    path: String,
    /// By JSON pointer. Null stands for what must not be there.
    expected: Vec<(String, Value)>,
}

impl Read {
    fn new(key: &'static str, path: impl Into<String>) -> Self {
        Self {
            key,
            path: path.into(),
            expected: Vec::new(),
        }
    }

    fn with(mut self, pointer: impl Into<String>, value: impl Into<Value>) -> Self {
        self.expected.push((pointer.into(), value.into()));
        self
    }

    /// The answer's orders must be these, and no more.
    fn of_orders(mut self, ledger: Ledger, numbers: impl IntoIterator<Item = u32>) -> Self {
        let mut count = 0;
        for i in numbers {
            self = self.with(format!("/orders/{count}/id"), ledger.order_id(i));
            count += 1;
        }
        self.with(format!("/orders/{count}"), Value::Null)
    }

    async fn time_ms(&self, origin: &Api) -> f64 {
        let began = Instant::now();
        let answer = origin.admin(&format!("GET /admin{}", self.path)).await;
        let ms = began.elapsed().as_secs_f64() * 1e3;
        assert_eq!(answer.status, 200, "{}: {}", self.path, answer.body);
        for (pointer, value) in &self.expected {
            let found = answer.body.pointer(pointer).unwrap_or(&Value::Null);
            assert_eq!(found, value, "{pointer} of {}", self.path);
        }
        ms
    }
}

/// Gives each read two figures: its median time in the large ledger, and that against the small.
pub async fn run(stand: &mut Stand, report: &mut Report, small: Ledger, large: Ledger) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut times: Vec<(&str, &str, f64)> = Vec::new();
    for _ in 0..stand.rounds {
        for ledger in [small, large] {
            let origin = stand.origin(ledger.database, &[]).await;
            let looks = (0..LOOKS).map(|_| paid_at_stripe(ledger, &mut random));
            let reads = looks.flat_map(|i| searches(ledger, i).into_iter().chain(lists(ledger, i)));
            for read in reads.chain(sums(ledger)) {
                times.push((read.key, ledger.database, read.time_ms(&origin).await));
            }
        }
    }
    let all = [searches(small, 1), lists(small, 1), sums(small)];
    for Read { key, .. } in all.into_iter().flatten() {
        let [small_ms, large_ms] = [small, large].map(|ledger| {
            let own = times
                .iter()
                .filter(|it| (it.0, it.1) == (key, ledger.database));
            median(own.map(|it| it.2).collect())
        });
        xtask::step(&format!("{key}: {large_ms:.1} ms, against {small_ms:.1}"));
        report.figure(format!("stored_{key}_ms"), large_ms);
        report.figure(format!("stored_{key}"), large_ms / small_ms);
    }
}

/// The number of an order that has every kind of name.
fn paid_at_stripe(ledger: Ledger, random: &mut fastrand::Rng) -> u32 {
    let cancelled = ledger.first_cancelled()..ledger.first_cancelled() + CANCELLED;
    loop {
        let i = random.u32(1..=ledger.orders / AT_STRIPE_EVERY) * AT_STRIPE_EVERY;
        if !cancelled.contains(&i) {
            return i;
        }
    }
}

fn searches(ledger: Ledger, i: u32) -> Vec<Read> {
    let id = ledger.order_id(i);
    let buyer = format!("earlier-{i}");
    let search = |key, text: &str| Read::new(key, format!("/search?q={text}"));
    let for_order = |key, text: &str| search(key, text).of_orders(ledger, [i]);
    let for_buyer = |key, text: &str| for_order(key, text).with("/buyers/0/id", buyer.as_str());
    vec![
        for_order("search_id", &id),
        for_order("search_short_id", &id[24..]),
        for_buyer("search_buyer", &buyer),
        for_buyer("search_email", &format!("Shopper-{i}@example.com")),
        for_buyer("search_typed_email", &format!("payer-{i}@example.com")),
        for_order("search_payment", &format!("pay-{i}")),
        for_order("search_reference", &format!("ref-{i}")),
        search("search_nothing", &format!("nobody-{i}@example.com")).of_orders(ledger, []),
        Read::new("buyer_page", format!("/buyer?id={buyer}"))
            .with("/email", format!("shopper-{i}@example.com"))
            .with("/orders/0/order/id", id.as_str())
            .with("/orders/1", Value::Null),
    ]
}

fn lists(ledger: Ledger, i: u32) -> Vec<Read> {
    let list = |key, path: &str| Read::new(key, format!("{path}&limit={PAGE}"));
    let of_sale = |key, filter| {
        list(
            key,
            &format!("/sales/{SALE}/orders?newest_first=true{filter}"),
        )
    };
    let newest = || (1..=ledger.orders).rev().take(PAGE);
    let cancelled = ledger.first_cancelled()..ledger.first_cancelled() + CANCELLED;
    vec![
        of_sale("list_newest", "").of_orders(ledger, newest()),
        of_sale("list_common_state", "&state=paid").of_orders(ledger, newest()),
        of_sale("list_rare_state", "&state=cancelled").of_orders(ledger, cancelled.clone().rev()),
        list("list_rare_state_in_all", "/orders?state=cancelled").of_orders(ledger, cancelled),
        list("list_reference", &format!("/orders?reference=ref-{i}")).of_orders(ledger, [i]),
        list("list_payment", &format!("/orders?payment_id=pay-{i}")).of_orders(ledger, [i]),
        list("list_real", "/orders?test=false&newest_first=true").of_orders(ledger, newest()),
        list("list_rehearsed", "/orders?test=true")
            .with(format!("/orders/{}/test", REHEARSED - 1), true)
            .with(format!("/orders/{REHEARSED}"), Value::Null),
        // The latest change is the making of the rehearsal.
        list("activity", "/activity?")
            .with("/activity/1/order", ledger.order_id(ledger.orders))
            .with(format!("/activity/{}/who", PAGE - 1), "shop"),
        list(
            "activity_of_order",
            &format!("/activity?order={}", ledger.order_id(i)),
        )
        .with("/activity/0/order", ledger.order_id(i))
        .with("/activity/1", Value::Null),
    ]
}

/// These add up every order, so each is asked for once in a round, of an origin that has kept
/// nothing.
fn sums(ledger: Ledger) -> Vec<Read> {
    let paid = ledger.paid();
    vec![
        Read::new("pick_list", format!("/sales/{SALE}/pick-list"))
            .with("/orders", paid)
            .with("/items/0/units", paid),
        Read::new("report", format!("/sales/{SALE}/report"))
            .with("/revenue", json!(u64::from(paid) * PRICE))
            .with("/items/0/sold", paid),
    ]
}
