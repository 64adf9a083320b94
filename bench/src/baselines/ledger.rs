//! What a baseline writes for one order: the same rows as the product, with prepared statements.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use doorbuster_shared::{ids::OrderId, jwt::Buyer};
use sha2::{Digest, Sha256};
use sqlx::{MySql, MySqlPool, Transaction};

pub type Wish = (OrderId, Buyer);

/// An open transaction with the order in it, or `None` if the buyer already has one. The caller
/// takes the stock last, so that a hot row is locked for as short a time as can be.
pub async fn write_order(
    pool: &MySqlPool,
    (id, buyer): &Wish,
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
    if sqlx::query("SELECT 1 FROM orders WHERE buyer_key = ?")
        .bind(&digest[..16])
        .fetch_optional(&mut *transaction)
        .await?
        .is_some()
    {
        return Ok(None);
    }
    sqlx::query(
        r#"INSERT INTO orders (sale_no, order_no, id, buyer_key, state, version, created_at_ms, pay_by_ms, order_lines)
           VALUES (1, ?, ?, ?, 'held', 1, ?, ?, '[{"sku":"a","quantity":1,"price":1000}]')"#,
    )
    .bind(number)
    .bind(&id.as_bytes()[..])
    .bind(&digest[..16])
    .bind(now)
    .bind(now + 900_000)
    .execute(&mut *transaction)
    .await?;
    let note = format!(
        r#"[{{"type":"order.held","order":{{"no":{number},"version":1,"state":"held","payments":0}}}}]"#
    );
    sqlx::query("INSERT INTO outbox (sale_no, at_ms, notes) VALUES (1, ?, ?)")
        .bind(now)
        .bind(note)
        .execute(&mut *transaction)
        .await?;
    Ok(Some(transaction))
}

/// For the ways that keep their stock in Redis.
pub async fn store_order(pool: &MySqlPool, wish: &Wish) -> Result<bool> {
    let Some(transaction) = write_order(pool, wish).await? else {
        return Ok(false);
    };
    transaction.commit().await?;
    Ok(true)
}
