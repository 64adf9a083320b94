//! Runs the real servers and talks to them from outside, for the system tests, the drill and the
//! benchmark.
//!
//! A [`World`] is a system of its own. Anything that goes wrong here panics, which fails the test.

pub mod api;
pub mod clock;
pub mod entries;
mod locks;
pub mod mailbox;
pub mod mock;
pub mod proxy;
pub mod replication;
pub mod room;
mod services;
pub mod shopper;
pub mod stripe;
pub mod topologies;
pub mod world;

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use doorbuster_shared::timestamp::Timestamp;
use serde_json::{Value, json};

pub use api::{Answer, Api};
pub use mailbox::{Mail, Mailbox};
pub use room::Waiter;
pub use shopper::Shopper;
pub use stripe::StripeStandIn;
pub use world::World;

/// How long anything may take before a test gives up. It guards against hangs, and measures
/// nothing.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn now() -> Timestamp {
    Timestamp::from_ms(
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap()
            .as_millis() as i64,
    )
}

/// A time this many seconds from now, as JSON.
pub fn in_seconds(seconds: i64) -> Value {
    json!(now().plus_ms(seconds * 1_000))
}

pub fn time(value: &Value) -> Timestamp {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a time"))
        .parse()
        .unwrap()
}

pub async fn sleep_ms(ms: u64) {
    tokio::time::sleep(Duration::from_millis(ms)).await;
}

/// Polls until `look` finds something.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep_ms(100).await;
    }
}

pub async fn until(what: &str, mut is_so: impl AsyncFnMut() -> bool) {
    eventually(what, async || is_so().await.then_some(())).await;
}

/// Runs blocking work, such as starting a server, without stalling the test's own proxies and
/// mocks.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap()
        .unwrap_or_else(|error| panic!("{error:#}"))
}

/// `base` with the fields of `changes` put over it.
pub fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    base
}

pub fn item(sku: &str, stock: impl Into<Value>) -> Value {
    json!({"sku": sku, "name": format!("Item {sku}"), "price": 1_000, "stock": stock.into()})
}

/// An open sale with an id of its own and one item, `a`, with `changes` put over it.
pub fn sale(stock: impl Into<Value>, changes: Value) -> Value {
    let sale = json!({
        "id": format!("sale-{:x}", fastrand::u64(..)), "title": "A sale", "currency": "EUR",
        "listed": false,
        "starts_at": in_seconds(-60), "ends_at": in_seconds(3_600), "items": [item("a", stock)],
    });
    merged(sale, changes)
}
