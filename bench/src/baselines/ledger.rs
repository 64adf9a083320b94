//! What a baseline writes for one order or payment: the same rows as the product, with prepared
//! statements.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use doorbuster_shared::order::{PayRequest, Payment};
use doorbuster_shared::{ids::OrderId, jwt::Buyer};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::{MySql, MySqlConnection, MySqlPool, Transaction, mysql::MySqlPoolOptions};
use xtask::env::Env;

pub const LINES: &str = r#"[{"sku":"a","quantity":1,"price":1000}]"#;
pub const HOLD_MS: i64 = 900_000;

#[derive(Serialize, Deserialize)]
pub struct Purchase {
    pub order_id: OrderId,
    pub buyer: Buyer,
}

impl Purchase {
    pub fn buyer_key(&self) -> [u8; 16] {
        let digest = Sha256::digest(self.buyer.id.as_str());
        std::array::from_fn(|index| digest[index])
    }
}

/// A pool whose connections are all open before the first request.
pub async fn connect(env: &Env, size: u32) -> Result<MySqlPool> {
    let options = MySqlPoolOptions::new()
        .max_connections(size)
        .min_connections(size)
        .test_before_acquire(false);
    Ok(options.connect(env.get("DATABASE_URL")).await?)
}

pub fn next_order_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A new order's event, as the outbox holds it.
pub fn held_note(number: u64) -> String {
    let order = format!(r#"{{"no":{number},"version":1,"state":"held","payments":0}}"#);
    format!(r#"{{"type":"order.held","order":{order}}}"#)
}

fn paid_note(number: u64) -> String {
    let order = format!(r#"{{"no":{number},"version":2,"state":"paid","payments":1}}"#);
    format!(r#"{{"type":"order.paid","order":{order}}}"#)
}

/// An open transaction with the order in it, or `None` if the buyer already has one. The caller
/// takes the stock last, so that a hot row is locked for as short a time as can be.
pub async fn write_order(
    pool: &MySqlPool,
    purchase: &Purchase,
) -> Result<Option<Transaction<'static, MySql>>> {
    let mut transaction = pool.begin().await?;
    insert_buyer(&mut transaction, purchase).await?;
    let earlier_order = sqlx::query("SELECT 1 FROM orders WHERE buyer_key = ?")
        .bind(&purchase.buyer_key()[..])
        .fetch_optional(&mut *transaction)
        .await?;
    if earlier_order.is_some() {
        return Ok(None);
    }
    insert_order(&mut transaction, purchase).await?;
    Ok(Some(transaction))
}

/// For the ways that keep their stock in Redis. False if the buyer already has an order.
pub async fn store_order(pool: &MySqlPool, purchase: &Purchase) -> Result<bool> {
    let Some(transaction) = write_order(pool, purchase).await? else {
        return Ok(false);
    };
    transaction.commit().await?;
    Ok(true)
}

/// For a buyer who is known to have no order.
pub async fn store_checked_order(pool: &MySqlPool, purchase: &Purchase) -> Result<()> {
    let mut transaction = pool.begin().await?;
    insert_buyer(&mut transaction, purchase).await?;
    insert_order(&mut transaction, purchase).await?;
    Ok(transaction.commit().await?)
}

/// An open transaction in which the order is paid, or `None` unless it was held.
pub async fn write_payment(
    pool: &MySqlPool,
    order_id: OrderId,
    request: PayRequest,
) -> Result<Option<Transaction<'static, MySql>>> {
    let payment = Payment {
        payment_id: request.payment_id,
        amount: request.amount,
        received_at: harness::now(),
    };
    let mut transaction = pool.begin().await?;
    // LAST_INSERT_ID hands back the order's number, which saves a read.
    let update = sqlx::query(
        "UPDATE orders SET state = 'paid', version = 2, payments = ? \
         WHERE id = ? AND state = 'held' AND LAST_INSERT_ID(order_no)",
    )
    .bind(serde_json::to_string(&[&payment])?)
    .bind(&order_id.as_bytes()[..])
    .execute(&mut *transaction)
    .await?;
    if update.rows_affected() == 0 {
        return Ok(None);
    }
    let number = update.last_insert_id();
    sqlx::query("INSERT INTO payment_ids (sale_no, order_no, payment_id) VALUES (1, ?, ?)")
        .bind(number)
        .bind(payment.payment_id.as_str())
        .execute(&mut *transaction)
        .await?;
    insert_notes(&mut transaction, &paid_note(number)).await?;
    Ok(Some(transaction))
}

async fn insert_buyer(connection: &mut MySqlConnection, purchase: &Purchase) -> Result<()> {
    sqlx::query(
        "INSERT INTO buyers (buyer_key, id, name) VALUES (?, ?, ?) \
         ON DUPLICATE KEY UPDATE name = VALUES(name)",
    )
    .bind(&purchase.buyer_key()[..])
    .bind(purchase.buyer.id.as_str())
    .bind(purchase.buyer.name.as_ref().map(|name| name.as_str()))
    .execute(connection)
    .await?;
    Ok(())
}

/// With its event.
async fn insert_order(connection: &mut MySqlConnection, purchase: &Purchase) -> Result<()> {
    let number = next_order_number();
    let now = harness::now().ms();
    sqlx::query(
        "INSERT INTO orders (sale_no, order_no, id, buyer_key, state, version, \
                             created_at_ms, pay_by_ms, order_lines) \
         VALUES (1, ?, ?, ?, 'held', 1, ?, ?, ?)",
    )
    .bind(number)
    .bind(&purchase.order_id.as_bytes()[..])
    .bind(&purchase.buyer_key()[..])
    .bind(now)
    .bind(now + HOLD_MS)
    .bind(LINES)
    .execute(&mut *connection)
    .await?;
    insert_notes(connection, &held_note(number)).await
}

/// One outbox row. `notes` has commas between them.
pub async fn insert_notes(connection: &mut MySqlConnection, notes: &str) -> Result<()> {
    sqlx::query("INSERT INTO outbox (sale_no, at_ms, notes) VALUES (1, ?, ?)")
        .bind(harness::now().ms())
        .bind(format!("[{notes}]"))
        .execute(connection)
        .await?;
    Ok(())
}
