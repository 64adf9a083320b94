//! The two sides that must agree, for one sale: the ledger's and the stand-in's. The types are the
//! drill's own, so that it shares nothing with the product.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::run::Run;
use crate::checker::of_sale;

#[derive(Clone)]
pub struct Evidence {
    pub stock: usize,
    pub orders: Vec<Order>,
    /// In the feed's order.
    pub events: Vec<Event>,
    pub audit: Audit,
    pub pages: Vec<Page>,
    pub payments: Vec<Payment>,
    /// What is still under way, in words.
    pub unrest: Vec<&'static str>,
}

/// As the admin API shows it.
#[derive(Clone, Deserialize)]
pub struct Order {
    pub id: String,
    pub state: String,
    pub version: u64,
    pub charged: Option<u64>,
    pub charge: Option<Charge>,
    pub payments: Vec<Receipt>,
}

#[derive(Clone, Deserialize)]
pub struct Charge {
    pub state: String,
    pub refunded: u64,
}

#[derive(Clone, Deserialize)]
pub struct Receipt {
    pub payment_id: String,
}

/// With the order as it was then.
#[derive(Clone)]
pub struct Event {
    pub order: String,
    pub at_ms: i64,
    pub kind: String,
    pub state: String,
    pub reason: String,
    /// As the ledger stores it. Only the tallies read it.
    pub charge: Value,
}

#[derive(Clone, Deserialize)]
pub struct Audit {
    pub ok: bool,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Page {
    pub id: String,
    #[serde(rename = "client_reference_id")]
    pub order: String,
    pub status: String,
}

#[derive(Clone, Deserialize)]
pub struct Payment {
    pub id: String,
    pub session: String,
    pub order: String,
    pub status: String,
    pub captured: u64,
    pub captured_at_ms: Option<i64>,
    pub refunded: u64,
    pub refunds: Vec<Refund>,
}

#[derive(Clone, Deserialize)]
pub struct Refund {
    pub status: String,
}

impl Order {
    pub fn is_sold(&self) -> bool {
        ["paid", "shipped"].contains(&&*self.state)
    }

    pub fn has_failed_refund(&self) -> bool {
        matches!(&self.charge, Some(charge) if charge.state == "refund_failed")
    }
}

fn parse<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap_or_else(|error| panic!("{error}: {value}"))
}

impl Evidence {
    /// The books are read after the ledger, so they have every capture that it can know of.
    pub async fn gather(run: &Run<'_>) -> Self {
        let sale = &run.sale.id;
        let world = &run.rig.world;
        let read = async |what: &str| {
            let line = format!("GET /admin/sales/{sale}/{what}");
            run.rig.admin(&line, Value::Null).await.is(200)
        };
        let mut orders: Vec<Order> = parse(&read("orders?limit=1000").await["orders"]);
        orders.retain(|order| order.state != "rejected");
        let audit = parse(&read("audit").await);
        let events = events(run).await;
        let mut unrest = unrest_in_ledger(run).await;
        if orders.iter().any(|order| order.state == "held") {
            unrest.push("an order is held");
        }
        if orders.iter().map(|it| it.version).sum::<u64>() != events.len() as u64 {
            unrest.push("the orders' versions and their events differ in number");
        }

        let books = world.stripe().books().await;
        if books["reports"]["pending"] != 0 {
            unrest.push("a report is on its way");
        }
        let is_ours = |it: &&Value| it["parameters"]["metadata"]["doorbuster_sale"] == **sale;
        let sessions = books["sessions"].as_array().unwrap().iter();
        let pages: Vec<Page> = sessions.filter(is_ours).map(parse).collect();
        let mut payments: Vec<Payment> = parse(&books["payments"]);
        payments.retain(|payment| pages.iter().any(|page| page.id == payment.session));
        Self {
            stock: run.stock,
            orders,
            events,
            audit,
            pages,
            payments,
            unrest,
        }
    }

    pub fn order(&self, id: &str) -> Option<&Order> {
        self.orders.iter().find(|order| order.id == id)
    }

    pub fn captures_of(&self, order: &str) -> Vec<&Payment> {
        let is_its_capture = |it: &&Payment| it.order == order && it.captured > 0;
        self.payments.iter().filter(is_its_capture).collect()
    }
}

async fn events(run: &Run<'_>) -> Vec<Event> {
    let query = format!(
        "SELECT BIN_TO_UUID(id), at_ms, note FROM events JOIN orders USING (sale_no, order_no) \
          WHERE {} AND note ->> '$.type' LIKE 'order.%' ORDER BY position",
        of_sale(&run.sale.id)
    );
    let event = |row: Vec<String>| {
        let [order, at_ms, note] = row.try_into().unwrap();
        let note: Value = note.parse().unwrap();
        let then = &note["order"];
        Event {
            order,
            at_ms: at_ms.parse().unwrap(),
            kind: parse(&note["type"]),
            state: parse(&then["state"]),
            reason: then["reason"].as_str().unwrap_or_default().into(),
            charge: then["charge"].clone(),
        }
    };
    let rows = run.rig.world.sql(&query).await;
    rows.into_iter().map(event).collect()
}

async fn unrest_in_ledger(run: &Run<'_>) -> Vec<&'static str> {
    let of_sale = of_sale(&run.sale.id);
    let query = format!(
        "SELECT (SELECT COUNT(*) FROM charges WHERE {of_sale} AND owed_at_ms IS NOT NULL), \
                (SELECT COUNT(*) FROM charges WHERE {of_sale} AND woken_at_ms IS NOT NULL), \
                (SELECT COUNT(*) FROM outbox WHERE {of_sale})"
    );
    let meanings = [
        "Stripe is owed a call",
        "a report has not been looked into",
        "an event has yet to reach the feed",
    ];
    let counts = run.rig.world.sql(&query).await.remove(0);
    let found = meanings.into_iter().zip(counts);
    let found = found.filter(|(_, count)| count != "0");
    found.map(|(meaning, _)| meaning).collect()
}
