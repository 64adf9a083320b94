//! Prometheus metrics. Every label has a small, fixed set of values.

use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::registry::{Metric, Registry};

type ByOutcome = Family<[(&'static str, &'static str); 1], Counter>;

pub struct Metrics {
    registry: Registry,
    pub edge_requests: Counter,
    purchases: ByOutcome,
    pub purchase_seconds: Histogram,
    pub purchases_in_flight: Gauge,
    pub commit_size: Histogram,
    pub queue_depth: Gauge,
    pub recovered: Counter,
    pub set_aside: Counter,
    pub expired: Counter,
    pub shed_reads: Counter,
    pub gate_up: Gauge,
    pub ledger_up: Gauge,
    webhooks: ByOutcome,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("doorbuster");
        let r = &mut registry;
        let seconds = Histogram::new(exponential_buckets(0.001, 2.0, 12));
        let sizes = Histogram::new(exponential_buckets(1.0, 4.0, 6));
        Self {
            edge_requests: add(r, "edge_requests", "Requests that the edge sent this origin", Counter::default()),
            purchases: add(r, "purchases", "Answers to purchases, by outcome", Family::default()),
            purchase_seconds: add(r, "purchase_seconds", "Time to answer a purchase", seconds),
            purchases_in_flight: add(r, "purchases_in_flight", "Purchases in this origin's memory", Gauge::default()),
            commit_size: add(r, "commit_size", "Purchases in one ledger commit", sizes),
            queue_depth: add(r, "queue_depth", "Purchases past the gate and not yet in the ledger", Gauge::default()),
            recovered: add(r, "recovered_purchases", "Purchases picked up from the queue", Counter::default()),
            set_aside: add(r, "set_aside_entries", "Queue entries that could not be committed", Counter::default()),
            expired: add(r, "expired_orders", "Holds that this origin expired", Counter::default()),
            shed_reads: add(r, "shed_reads", "Shoppers' order calls answered busy under load", Counter::default()),
            gate_up: add(r, "gate_up", "1 while Redis answers", Gauge::default()),
            ledger_up: add(r, "ledger_up", "1 while MySQL answers", Gauge::default()),
            webhooks: add(r, "webhook_attempts", "Webhook attempts, by the state they left", Family::default()),
            registry,
        }
    }

    pub fn count_purchase(&self, outcome: &'static str) {
        self.purchases.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_webhook(&self, outcome: &'static str) {
        self.webhooks.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a String takes any text");
        // The encoder writes OpenMetrics. In Prometheus's text format a counter's `_total` is part of its declared name.
        let counters = text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" counter"));
        counters.fold(text.replace("# EOF\n", ""), |text, name| {
            text.replace(&format!(" {name} "), &format!(" {name}_total "))
        })
    }
}
