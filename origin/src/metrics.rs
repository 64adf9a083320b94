//! Prometheus metrics. Every label has a small, fixed set of values, but for `sale`, which covers
//! the unsettled sales: there is a limit to those.

use std::collections::BTreeMap;

use doorbuster_shared::sale::{Item, Sale};
use doorbuster_shared::{ids::SaleId, room::wire::RoomStatus};
use doorbuster_shared::{problem::Code, timestamp::Timestamp};
use prometheus_client::encoding::text::encode_registry;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::registry::{Metric, Registry};
use schemars::JsonSchema;
use serde::Serialize;

type ByOutcome = Family<[(&'static str, &'static str); 1], Counter>;
type BySale = Family<Vec<(&'static str, String)>, Gauge>;

pub struct Metrics {
    registry: Registry,
    pub edge_requests: Counter,
    purchases: ByOutcome,
    pub purchase_seconds: Latency,
    pub purchases_in_flight: Gauge,
    pub commit_size: Histogram,
    pub order_commit_size: Histogram,
    pub overlapped_commits: Counter,
    pub degraded_purchases: Counter,
    pub queue_depth: Gauge,
    pub recovered: Counter,
    pub set_aside: Counter,
    pub expired: Counter,
    pub shed_reads: Counter,
    pub gate_up: Gauge,
    pub ledger_up: Gauge,
    pub unreadable_sales: Gauge,
    pub dead_webhooks: Gauge,
    pub failed_refunds: Gauge,
    pub overdue_stripe_calls: Gauge,
    /// Mails that are due and not yet sent.
    pub mail_backlog: Gauge,
    pub dead_mails: Gauge,
    mails: ByOutcome,
    login_codes: ByOutcome,
    stripe_calls: ByOutcome,
    stripe_reports: ByOutcome,
    webhooks: ByOutcome,
    entries: ByOutcome,
    edge_refusals: ByOutcome,
}

/// A histogram of seconds. Prometheus's own cannot be read back, so its buckets are counted beside
/// it.
pub struct Latency {
    histogram: Histogram,
    /// Each rising bound, with the count of what fell between it and the one before.
    buckets: Vec<(f64, Counter)>,
}

impl Latency {
    fn new(histogram: Histogram, bounds: impl Iterator<Item = f64>) -> Self {
        let bounds = bounds.chain([f64::INFINITY]);
        let buckets = bounds.map(|bound| (bound, Counter::default())).collect();
        Self { histogram, buckets }
    }

    pub fn observe(&self, seconds: f64) {
        self.histogram.observe(seconds);
        if let Some((_, count)) = self.buckets.iter().find(|(bound, _)| seconds <= *bound) {
            count.inc();
        }
    }

    fn cumulative(&self) -> Vec<LatencyBucket> {
        let mut buckets = Vec::new();
        let mut count = 0;
        for (bound, in_bucket) in &self.buckets {
            count += in_bucket.get();
            let within_seconds = bound.is_finite().then_some(*bound);
            buckets.push(LatencyBucket {
                within_seconds,
                count,
            });
        }
        buckets
    }
}

/// The metrics that the console charts. Counts are of all sales, since this origin started.
#[derive(Serialize, JsonSchema)]
pub struct LiveFigures {
    /// By code: this origin's refusals of purchases and entries, and those that the edge has
    /// reported to it.
    refusals: BTreeMap<&'static str, u64>,
    /// How long this origin took to answer purchases, by rising bound.
    latency: Vec<LatencyBucket>,
    /// Purchases that are past the gate and not yet in the ledger, from all origins.
    stream_depth: i64,
    /// Purchases in this origin's memory.
    purchases_in_flight: i64,
    /// Webhooks that ran out of retries, up to 100,000.
    dead_webhooks: i64,
    /// Whether every Redis master takes purchases.
    gate_up: bool,
}

#[derive(Serialize, JsonSchema)]
struct LatencyBucket {
    /// Null in the last bucket, which has no bound.
    within_seconds: Option<f64>,
    /// Those of the buckets before it are included.
    count: u64,
}

/// Registers each metric as it is made.
struct Registrar(Registry);

impl Registrar {
    fn new() -> Self {
        Self(Registry::with_prefix("doorbuster"))
    }

    fn add<M: Metric + Clone + Default>(&mut self, name: &str, help: &str) -> M {
        let metric = M::default();
        self.0.register(name, help, metric.clone());
        metric
    }

    fn histogram(
        &mut self,
        name: &str,
        help: &str,
        bounds: impl Iterator<Item = f64>,
    ) -> Histogram {
        let histogram = Histogram::new(bounds);
        self.0.register(name, help, histogram.clone());
        histogram
    }

    /// Its bounds go from 1 ms to 2,048 ms.
    fn latency(&mut self, name: &str, help: &str) -> Latency {
        let bounds = || exponential_buckets(0.001, 2.0, 12);
        Latency::new(self.histogram(name, help, bounds()), bounds())
    }
}

/// The ledger's own figures, which every origin reports alike. They are made anew for each scrape,
/// so a sale that has settled leaves none behind.
fn of_sales<'a>(sales: impl Iterator<Item = &'a Sale>, now: Timestamp) -> Registry {
    let mut registrar = Registrar::new();
    let units: BySale = registrar.add(
        "sale_units",
        "Units by state. An unlimited item counts in held and sold only",
    );
    let orders: BySale = registrar.add(
        "sale_orders",
        "Orders made so far, whatever has become of them",
    );
    let entries: BySale = registrar.add(
        "sale_entries",
        "Entries made so far, in the draw or on the waitlist",
    );
    let waiting: BySale = registrar.add("sale_waiting", "Entries in the queue for freed units");
    let overdue: Gauge = registrar.add("draw_overdue_seconds", "How late the latest draw is");

    for sale in sales {
        let of_sale = vec![("sale", sale.id.to_string())];
        orders.get_or_create(&of_sale).set(sale.order_count as i64);
        entries.get_or_create(&of_sale).set(sale.entries as i64);
        waiting.get_or_create(&of_sale).set(sale.waiting as i64);

        let sum = |count: fn(&Item) -> u64| sale.items.iter().map(count).sum::<u64>();
        for (state, count) in [
            ("total", sum(|item| item.total.unwrap_or(0))),
            ("held", sum(|item| item.held)),
            ("sold", sum(|item| item.sold)),
            ("available", sum(|item| item.available.unwrap_or(0))),
        ] {
            let labels = vec![("sale", sale.id.to_string()), ("state", state.into())];
            units.get_or_create(&labels).set(count as i64);
        }

        if let Some(due_at) = sale.draw_due_at() {
            let late_seconds = now.ms_since(due_at) / 1_000;
            overdue.set(overdue.get().max(late_seconds));
        }
    }
    registrar.0
}

/// Estimates, by the census that this origin has heard.
fn of_rooms(rooms: &[(SaleId, RoomStatus)]) -> Registry {
    let mut registrar = Registrar::new();
    let tickets: BySale = registrar.add("room_tickets", "Tickets in a waiting room, estimated");
    let called: BySale = registrar.add("room_called", "Those that are called for any item");
    let waiting: BySale = registrar.add(
        "room_waiting",
        "Those that are yet to be called for an item that has units",
    );
    for (id, status) in rooms {
        let of_sale = vec![("sale", id.to_string())];
        let most_called = status.items.iter().map(|item| item.called).max();
        let on_offer = status.items.iter().filter(|item| item.available != Some(0));
        let most_waiting = on_offer.map(|item| item.waiting).max();
        for (family, count) in [
            (&tickets, status.people),
            (&called, most_called.unwrap_or(0)),
            (&waiting, most_waiting.unwrap_or(0)),
        ] {
            family.get_or_create(&of_sale).set(count as i64);
        }
    }
    registrar.0
}

impl Metrics {
    pub fn new() -> Self {
        let mut new = Registrar::new();
        let commit_sizes = || exponential_buckets(1.0, 4.0, 6);
        Self {
            edge_requests: new.add("edge_requests", "Requests that the edge sent this origin"),
            purchases: new.add("purchases", "Answers to purchases, by outcome"),
            purchase_seconds: new.latency("purchase_seconds", "Time to answer a purchase"),
            purchases_in_flight: new
                .add("purchases_in_flight", "Purchases in this origin's memory"),
            commit_size: new.histogram(
                "commit_size",
                "Purchases in one ledger commit",
                commit_sizes(),
            ),
            order_commit_size: new.histogram(
                "order_commit_size",
                "Payments and other changes to orders in one ledger commit",
                commit_sizes(),
            ),
            overlapped_commits: new.add("overlapped_commits", "Batches begun beside another"),
            degraded_purchases: new.add("degraded_purchases", "Purchases that went round the gate"),
            queue_depth: new.add(
                "queue_depth",
                "Purchases past the gate and not yet in the ledger",
            ),
            recovered: new.add("recovered_purchases", "Purchases picked up from the stream"),
            set_aside: new.add(
                "set_aside_entries",
                "Records of the stream that could not be committed",
            ),
            expired: new.add("expired_orders", "Holds that this origin expired"),
            shed_reads: new.add(
                "shed_reads",
                "Shoppers' order calls answered busy under load",
            ),
            gate_up: new.add("gate_up", "1 while every Redis master takes purchases"),
            ledger_up: new.add("ledger_up", "1 while MySQL answers and commits"),
            unreadable_sales: new.add("unreadable_sales", "Sales that this origin cannot read"),
            webhooks: new.add(
                "webhook_attempts",
                "Webhook attempts, by the state they left",
            ),
            dead_webhooks: new.add(
                "dead_webhooks",
                "Webhooks that were given up on, up to 100,000",
            ),
            entries: new.add(
                "entries",
                "Answers to entries in draws and waitlists, by outcome",
            ),
            edge_refusals: new.add(
                "edge_refusals",
                "Refusals at the edge that it has reported here",
            ),
            failed_refunds: new.add(
                "failed_refunds",
                "Refunds through Stripe that need the staff",
            ),
            overdue_stripe_calls: new.add(
                "overdue_stripe_calls",
                "Calls owed to Stripe for over a minute",
            ),
            stripe_calls: new.add("stripe_calls", "Calls to Stripe, by outcome"),
            stripe_reports: new.add("stripe_reports", "Stripe's webhooks, by outcome"),
            mail_backlog: new.add("mail_backlog", "Mails that are due, up to 100,000"),
            dead_mails: new.add("dead_mails", "Mails that were given up on, up to 100,000"),
            mails: new.add(
                "mail_attempts",
                "Attempts to send a mail, by the state they left",
            ),
            login_codes: new.add(
                "login_codes",
                "Requests for codes and tries at them, by outcome",
            ),
            registry: new.0,
        }
    }

    pub fn count_purchase(&self, outcome: &'static str) {
        self.purchases.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_webhook(&self, outcome: &'static str) {
        self.webhooks.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_mail(&self, outcome: &'static str) {
        self.mails.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_login_code(&self, outcome: &'static str) {
        self.login_codes
            .get_or_create(&[("outcome", outcome)])
            .inc();
    }

    pub fn count_stripe_call(&self, outcome: &'static str) {
        self.stripe_calls
            .get_or_create(&[("outcome", outcome)])
            .inc();
    }

    pub fn count_stripe_report(&self, outcome: &'static str) {
        self.stripe_reports
            .get_or_create(&[("outcome", outcome)])
            .inc();
    }

    pub fn count_entry(&self, outcome: &'static str) {
        self.entries.get_or_create(&[("outcome", outcome)]).inc();
    }

    /// Takes the edge's header. A code that this origin does not know is left out.
    pub fn count_edge_refusals(&self, counts: &str) {
        for (name, count) in counts.split(',').filter_map(|pair| pair.split_once('=')) {
            if let Some(code) = Code::ALL.iter().find(|code| code.as_str() == name)
                && let Ok(count) = count.parse::<u32>()
            {
                self.edge_refusals
                    .get_or_create(&[("code", code.as_str())])
                    .inc_by(count.into());
            }
        }
    }

    pub fn live_figures(&self) -> LiveFigures {
        let mut refusals = BTreeMap::new();
        for (family, label) in [
            (&self.purchases, "outcome"),
            (&self.entries, "outcome"),
            (&self.edge_refusals, "code"),
        ] {
            for code in Code::ALL {
                if let Some(counter) = family.get(&[(label, code.as_str())]) {
                    *refusals.entry(code.as_str()).or_default() += counter.get();
                }
            }
        }
        LiveFigures {
            refusals,
            latency: self.purchase_seconds.cumulative(),
            stream_depth: self.queue_depth.get(),
            purchases_in_flight: self.purchases_in_flight.get(),
            dead_webhooks: self.dead_webhooks.get(),
            gate_up: self.gate_up.get() == 1,
        }
    }

    /// Prometheus's text format, with the figures of `sales` as they stand at `now`.
    pub fn text<'a>(
        &self,
        sales: impl Iterator<Item = &'a Sale>,
        rooms: &[(SaleId, RoomStatus)],
        now: Timestamp,
    ) -> String {
        let mut text = String::new();
        for registry in [&self.registry, &of_sales(sales, now), &of_rooms(rooms)] {
            encode_registry(&mut text, registry).expect("a String takes any text");
        }
        // The encoder writes OpenMetrics. In Prometheus's text format a counter's `_total` is part
        // of its declared name.
        let counters = text
            .lines()
            .filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" counter"));
        let mut renamed = text.clone();
        for name in counters {
            renamed = renamed.replace(&format!(" {name} "), &format!(" {name}_total "));
        }
        renamed
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn refusals_are_added_up_by_code_and_successes_left_out() {
        let metrics = Metrics::new();
        for outcome in ["held", "again", "pending", "sold_out", "busy"] {
            metrics.count_purchase(outcome);
        }
        for outcome in ["entered", "waiting", "busy"] {
            metrics.count_entry(outcome);
        }
        metrics.count_edge_refusals("sold_out=50,unheard_of=1");
        let refusals = metrics.live_figures().refusals;
        assert_eq!(refusals, [("busy", 2), ("sold_out", 51)].into());
    }

    #[test]
    fn a_latency_bucket_counts_all_that_were_as_quick() {
        let metrics = Metrics::new();
        for seconds in [0.001, 0.003, 60.0] {
            metrics.purchase_seconds.observe(seconds);
        }
        let latency = json!(metrics.live_figures().latency);
        assert_eq!(latency[0], json!({"within_seconds": 0.001, "count": 1}));
        assert_eq!(latency[2], json!({"within_seconds": 0.004, "count": 2}));
        assert_eq!(latency[12], json!({"within_seconds": null, "count": 3}));
    }
}
