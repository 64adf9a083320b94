//! What a baseline writes for one order: the same rows as the product, with prepared statements.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use doorbuster_shared::{ids::OrderId, jwt::Buyer};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::{MySql, MySqlPool, Transaction};

#[derive(Serialize, Deserialize)]
pub struct Purchase {
    pub order_id: OrderId,
    pub buyer: Buyer,
}

/// An open transaction with the order in it, or `None` if the buyer already has one. The caller
/// takes the stock last, so that a hot row is locked for as short a time as can be.
pub async fn write_order(
    pool: &MySqlPool,
    Purchase { order_id, buyer }: &Purchase,
) -> Result<Option<Transaction<'static, MySql>>> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    let now = harness::now().ms();
    let digest = Sha256::digest(buyer.id.as_str());
    let mut transaction = pool.begin().await?;
    sqlx::query("INSERT INTO buyers VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE name = VALUES(name)")
        .bind(&digest[..16])
        .bind(buyer.id.as_str())
        .bind(buyer.name.as_ref().map(|name| name.as_str()))
        .execute(&mut *transaction)
        .await?;
    let earlier_order = sqlx::query("SELECT 1 FROM orders WHERE buyer_key = ?")
        .bind(&digest[..16])
        .fetch_optional(&mut *transaction)
        .await?;
    if earlier_order.is_some() {
        return Ok(None);
    }
    sqlx::query(
        r#"INSERT INTO orders (sale_no, order_no, id, buyer_key, state, version,
                               created_at_ms, pay_by_ms, order_lines)
           VALUES (1, ?, ?, ?, 'held', 1, ?, ?, '[{"sku":"a","quantity":1,"price":1000}]')"#,
    )
    .bind(number)
    .bind(&order_id.as_bytes()[..])
    .bind(&digest[..16])
    .bind(now)
    .bind(now + 900_000)
    .execute(&mut *transaction)
    .await?;
    let order = format!(r#"{{"no":{number},"version":1,"state":"held","payments":0}}"#);
    let note = format!(r#"[{{"type":"order.held","order":{order}}}]"#);
    sqlx::query("INSERT INTO outbox (sale_no, at_ms, notes) VALUES (1, ?, ?)")
        .bind(now)
        .bind(note)
        .execute(&mut *transaction)
        .await?;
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
