//! A baseline's webhooks: each outbox row is signed, sent, and deleted in a transaction of its own.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use doorbuster_shared::event::{Event, EventData, EventType};
use doorbuster_shared::order::Order;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::{ids::OrderId, secret::Key, timestamp::Timestamp};
use harness::Api;
use serde::Deserialize;
use sqlx::{MySqlPool, Row, mysql::MySqlRow};
use tokio::task::JoinSet;
use xtask::env::Env;

use super::ledger;
use super::ways::WRITERS;
use crate::shop;

/// Twice the connections, so that each has a row to delete while other webhooks are on their way.
const AT_ONCE: usize = 2 * WRITERS as usize;
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// The next rows, each with all that its event tells of the order.
const READ_PAGE: &str = "\
    SELECT outbox.id, at_ms, notes, sales.id AS sale, orders.id AS order_id, buyers.id AS buyer, \
           orders.created_at_ms, pay_by_ms, order_lines, payments \
    FROM outbox \
    STRAIGHT_JOIN sales ON sales.sale_no = outbox.sale_no \
    STRAIGHT_JOIN orders FORCE INDEX (PRIMARY) ON orders.sale_no = outbox.sale_no \
      AND order_no = CAST(JSON_EXTRACT(notes, '$[0].order.no') AS UNSIGNED) \
    STRAIGHT_JOIN buyers ON buyers.buyer_key = orders.buyer_key \
    WHERE outbox.id > ? ORDER BY outbox.id LIMIT 500";

pub struct Sender {
    pool: MySqlPool,
    http: Api,
    key: Key,
}

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "type")]
    kind: EventType,
    order: OrderThen,
}

#[derive(Deserialize)]
struct OrderThen {
    version: u32,
    state: OrderState,
}

impl Sender {
    pub async fn open(env: &Env) -> Result<Self> {
        Ok(Self {
            pool: ledger::connect(env, WRITERS).await?,
            http: Api::new(env.clone()),
            key: shop::webhook_key(env),
        })
    }

    /// Passes over the outbox again and again. A row that committed late, or that the shop did not
    /// take, is met by the next pass.
    pub async fn send_all(self) -> Result<()> {
        let sender = Arc::new(self);
        loop {
            sender.pass().await?;
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    async fn pass(self: &Arc<Self>) -> Result<()> {
        let mut sending = JoinSet::new();
        let mut after: u64 = 0;
        loop {
            let read = sqlx::query(READ_PAGE).bind(after);
            let rows = read.fetch_all(&self.pool).await?;
            if rows.is_empty() {
                return sending.join_all().await.into_iter().collect();
            }
            for row in rows {
                if sending.len() == AT_ONCE {
                    sending
                        .join_next()
                        .await
                        .context("some are being sent")???;
                }
                after = row.try_get("id")?;
                sending.spawn(self.clone().send(after, event(after, &row)?));
            }
        }
    }

    async fn send(self: Arc<Self>, row_id: u64, event: Event) -> Result<()> {
        let body = serde_json::to_vec(&event)?;
        let timestamp = harness::now().seconds().to_string();
        let signed = [event.id.as_bytes(), b".", timestamp.as_bytes(), b".", &body];
        let signature = BASE64_STANDARD.encode(self.key.sign(&signed));
        let request = self
            .http
            .client
            .post(self.http.env.get("WEBHOOK_URL"))
            .header("content-type", "application/json")
            .header("webhook-id", &event.id)
            .header("webhook-timestamp", &timestamp)
            .header("webhook-signature", format!("v1,{signature}"))
            .body(body);
        let answer = request.send().await;
        if answer.is_ok_and(|answer| answer.status().is_success()) {
            let delete = sqlx::query("DELETE FROM outbox WHERE id = ?").bind(row_id);
            delete.execute(&self.pool).await?;
        }
        Ok(())
    }
}

/// The same body as the product sends.
fn event(row_id: u64, row: &MySqlRow) -> Result<Event> {
    let text = |column| row.try_get_unchecked::<&str, _>(column);
    let time = |column| row.try_get(column).map(Timestamp::from_ms);
    let [note]: [Note; 1] = serde_json::from_str(text("notes")?)?;
    let lines: Vec<_> = serde_json::from_str(text("order_lines")?)?;
    let payments = match note.order.state {
        OrderState::Held => Vec::new(),
        _ => serde_json::from_str(text("payments")?)?,
    };
    let order = Order {
        id: OrderId::from_bytes(row.try_get::<&[u8], _>("order_id")?.try_into()?),
        version: note.order.version,
        sale: text("sale")?.parse()?,
        buyer: Some(text("buyer")?.parse()?),
        state: note.order.state,
        reason: None,
        total: doorbuster_shared::order::total(&lines),
        lines,
        currency: "EUR".parse()?,
        currency_exponent: 2,
        created_at: time("created_at_ms")?,
        pay_by: Some(time("pay_by_ms")?),
        checkout_url: None,
        payments,
        metadata: None,
        test: false,
        checkout: Default::default(),
        charged: None,
        charge: None,
        ship_to: None,
        email: None,
        unchecked: Vec::new(),
        reference: None,
        shipment: None,
        refunds: Vec::new(),
    };
    Ok(Event {
        id: format!("evt_{row_id}"),
        kind: note.kind,
        timestamp: time("at_ms")?,
        data: EventData::Order(order.into()),
        who: None,
    })
}
