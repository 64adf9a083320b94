//! Prometheus metrics. Every label has a small, fixed set of values, but for `sale`, which covers
//! the unsettled sales: there is a limit to those.

use doorbuster_shared::{problem::Code, sale::Sale, timestamp::Timestamp};
use prometheus_client::encoding::text::encode_registry;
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
    webhooks: ByOutcome,
    entries: ByOutcome,
    edge_refusals: ByOutcome,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

/// The ledger's own figures, which every origin reports alike. They are made anew for each scrape,
/// so a sale that has settled leaves none behind.
fn of_sales<'a>(sales: impl Iterator<Item = &'a Sale>, now: Timestamp) -> Registry {
    let mut registry = Registry::with_prefix("doorbuster");
    let mut by_sale = |name, help| {
        add(
            &mut registry,
            name,
            help,
            Family::<Vec<(&str, String)>, Gauge>::default(),
        )
    };
    let units = by_sale(
        "sale_units",
        "Units by state. An unlimited item counts in held and sold only",
    );
    let orders = by_sale(
        "sale_orders",
        "Orders made so far, whatever has become of them",
    );
    let entries = by_sale(
        "sale_entries",
        "Entries made so far, in the draw or on the waitlist",
    );
    let waiting = by_sale("sale_waiting", "Entries in the queue for freed units");
    let overdue = add(
        &mut registry,
        "draw_overdue_seconds",
        "How late the latest draw is",
        Gauge::<i64>::default(),
    );
    for sale in sales {
        let label = || ("sale", sale.id.to_string());
        for (family, value) in [
            (&orders, sale.order_count),
            (&entries, sale.entries),
            (&waiting, sale.waiting),
        ] {
            family.get_or_create(&vec![label()]).set(value as i64);
        }
        let counts = sale.items.iter().map(|it| {
            [
                it.total.unwrap_or(0),
                it.held,
                it.sold,
                it.available.unwrap_or(0),
            ]
        });
        for (index, state) in ["total", "held", "sold", "available"]
            .into_iter()
            .enumerate()
        {
            let sum: u64 = counts.clone().map(|counts| counts[index]).sum();
            units
                .get_or_create(&vec![label(), ("state", state.into())])
                .set(sum as i64);
        }
        overdue.set(
            overdue.get().max(
                sale.draw_due_at()
                    .map_or(0, |due_at| now.ms_since(due_at) / 1_000),
            ),
        );
    }
    registry
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("doorbuster");
        let r = &mut registry;
        let seconds = Histogram::new(exponential_buckets(0.001, 2.0, 12));
        let sizes = Histogram::new(exponential_buckets(1.0, 4.0, 6));
        Self {
            edge_requests: add(
                r,
                "edge_requests",
                "Requests that the edge sent this origin",
                Counter::default(),
            ),
            purchases: add(
                r,
                "purchases",
                "Answers to purchases, by outcome",
                Family::default(),
            ),
            purchase_seconds: add(r, "purchase_seconds", "Time to answer a purchase", seconds),
            purchases_in_flight: add(
                r,
                "purchases_in_flight",
                "Purchases in this origin's memory",
                Gauge::default(),
            ),
            commit_size: add(r, "commit_size", "Purchases in one ledger commit", sizes),
            overlapped_commits: add(
                r,
                "overlapped_commits",
                "Batches begun beside another",
                Counter::default(),
            ),
            degraded_purchases: add(
                r,
                "degraded_purchases",
                "Purchases that went round the gate",
                Counter::default(),
            ),
            queue_depth: add(
                r,
                "queue_depth",
                "Purchases past the gate and not yet in the ledger",
                Gauge::default(),
            ),
            recovered: add(
                r,
                "recovered_purchases",
                "Purchases picked up from the queue",
                Counter::default(),
            ),
            set_aside: add(
                r,
                "set_aside_entries",
                "Queue entries that could not be committed",
                Counter::default(),
            ),
            expired: add(
                r,
                "expired_orders",
                "Holds that this origin expired",
                Counter::default(),
            ),
            shed_reads: add(
                r,
                "shed_reads",
                "Shoppers' order calls answered busy under load",
                Counter::default(),
            ),
            gate_up: add(
                r,
                "gate_up",
                "1 while every Redis master takes purchases",
                Gauge::default(),
            ),
            ledger_up: add(
                r,
                "ledger_up",
                "1 while MySQL answers and commits",
                Gauge::default(),
            ),
            unreadable_sales: add(
                r,
                "unreadable_sales",
                "Sales that this origin cannot read",
                Gauge::default(),
            ),
            webhooks: add(
                r,
                "webhook_attempts",
                "Webhook attempts, by the state they left",
                Family::default(),
            ),
            dead_webhooks: add(
                r,
                "dead_webhooks",
                "Webhooks that were given up on, up to 100,000",
                Gauge::default(),
            ),
            entries: add(
                r,
                "entries",
                "Answers to entries in draws and waitlists, by outcome",
                Family::default(),
            ),
            edge_refusals: add(
                r,
                "edge_refusals",
                "Refusals at the edge that it has reported here",
                Family::default(),
            ),
            registry,
        }
    }

    pub fn count_purchase(&self, outcome: &'static str) {
        self.purchases.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_webhook(&self, outcome: &'static str) {
        self.webhooks.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_entry(&self, outcome: &'static str) {
        self.entries.get_or_create(&[("outcome", outcome)]).inc();
    }

    /// Takes the edge's header. A code that this origin does not know is left out.
    pub fn count_edge_refusals(&self, counts: &str) {
        for (name, count) in counts.split(',').filter_map(|pair| pair.split_once('=')) {
            if let (Some(code), Ok(count)) = (
                Code::ALL.iter().find(|code| code.as_str() == name),
                count.parse::<u32>(),
            ) {
                self.edge_refusals
                    .get_or_create(&[("code", code.as_str())])
                    .inc_by(count.into());
            }
        }
    }

    pub fn text<'a>(&self, sales: impl Iterator<Item = &'a Sale>, now: Timestamp) -> String {
        let mut text = String::new();
        for registry in [&self.registry, &of_sales(sales, now)] {
            encode_registry(&mut text, registry).expect("a String takes any text");
        }
        // The encoder writes OpenMetrics. In Prometheus's text format a counter's `_total` is part
        // of its declared name.
        let counters = text
            .lines()
            .filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" counter"));
        counters.fold(text.clone(), |text, name| {
            text.replace(&format!(" {name} "), &format!(" {name}_total "))
        })
    }
}
