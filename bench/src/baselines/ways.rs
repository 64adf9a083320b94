//! How each baseline takes a unit, and a payment.

use std::time::Duration;

use anyhow::{Context, Result};
use doorbuster_shared::{ids::OrderId, order::PayRequest};
use redis::{AsyncConnectionConfig, Script, aio::MultiplexedConnection, cmd};
use sqlx::MySqlPool;
use tokio::sync::{Mutex, Semaphore};
use xtask::env::Env;

use super::ledger::{self, Purchase, store_order, write_order};
use super::{Kind, STOCK, batches, keep_running};

/// How many may compete for the one counter at a time. With more, the ways that retry on a conflict
/// spend the machine on retries, which would flatter the product.
const RIVALS: usize = 4;
/// Where no row is shared, many transactions at once share MySQL's flushes.
pub const WRITERS: u32 = 64;
const UNLOCK: &str =
    "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

pub struct Seller {
    kind: Kind,
    pool: MySqlPool,
    redis: MultiplexedConnection,
    take: Script,
    rivals: Semaphore,
    /// `WATCH` needs a connection to itself.
    watchers: Mutex<Vec<MultiplexedConnection>>,
}

impl Seller {
    pub async fn open(kind: Kind, env: &Env) -> Result<Self> {
        let size = match kind {
            Kind::RowLock | Kind::Optimistic => RIVALS as u32,
            Kind::Watch | Kind::RedisLock | Kind::Lua => WRITERS,
            Kind::Tokens => 1,
            Kind::BatchedQueue => batches::CONSUMERS,
        };
        let pool = ledger::connect(env, size).await?;
        let client = redis::Client::open(env.get("REDIS_URL"))?;
        let config = AsyncConnectionConfig::new().set_response_timeout(None);
        let connect = || client.get_multiplexed_async_connection_with_config(&config);
        let mut redis = connect().await?;
        let mut watchers = Vec::new();
        for _ in 0..RIVALS {
            watchers.push(connect().await?);
        }
        cmd("SET")
            .arg("stock")
            .arg(STOCK)
            .exec_async(&mut redis)
            .await?;
        if kind == Kind::Tokens {
            for first in (0..STOCK).step_by(10_000) {
                cmd("RPUSH")
                    .arg("tokens")
                    .arg((first..first + 10_000).collect::<Vec<_>>())
                    .exec_async(&mut redis)
                    .await?;
            }
            keep_running(consume(pool.clone(), connect().await?));
        }
        if kind == Kind::BatchedQueue {
            batches::create_stream(&mut redis).await?;
            for number in 0..batches::CONSUMERS {
                keep_running(batches::consume(number, pool.clone(), connect().await?));
            }
        }
        let take = Script::new(include_str!("../../baselines/take.lua"));
        take.load_async(&mut redis).await?;
        Ok(Self {
            kind,
            pool,
            redis,
            take,
            rivals: Semaphore::new(RIVALS),
            watchers: watchers.into(),
        })
    }

    /// False if no unit is left, or the buyer already has one.
    pub async fn buy(&self, purchase: Purchase) -> Result<bool> {
        match self.kind {
            Kind::RowLock => self.with_row_lock(&purchase).await,
            Kind::Optimistic => self.with_version(&purchase).await,
            Kind::Watch => {
                let is_taken = self.take_watching().await?;
                self.store_if(is_taken, &purchase).await
            }
            Kind::RedisLock => {
                let is_taken = self.take_locking(&purchase.order_id.to_string()).await?;
                self.store_if(is_taken, &purchase).await
            }
            Kind::Lua => self.with_script(&purchase).await,
            Kind::Tokens => self.with_token(&purchase).await,
            Kind::BatchedQueue => self.with_stream(&purchase).await,
        }
    }

    /// False unless the order was held. Where Redis has the stock, no shared row is touched.
    pub async fn pay(&self, order: OrderId, payment: PayRequest) -> Result<bool> {
        let Some(mut transaction) = ledger::write_payment(&self.pool, order, payment).await? else {
            return Ok(false);
        };
        if self.kind.counts_stock_in_mysql() {
            sqlx::query(
                "UPDATE items SET held = held - 1, sold = sold + 1 WHERE sale_no = 1 AND sku = 'a'",
            )
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// The script has checked the buyer, so the transaction only writes.
    async fn with_script(&self, purchase: &Purchase) -> Result<bool> {
        let mut take = self.take.key("stock");
        take.key("buyers").arg(purchase.buyer.id.as_str());
        if !take.invoke_async::<bool>(&mut self.redis.clone()).await? {
            return Ok(false);
        }
        ledger::store_checked_order(&self.pool, purchase).await?;
        Ok(true)
    }

    async fn with_stream(&self, purchase: &Purchase) -> Result<bool> {
        let mut take = self.take.key("stock");
        take.key("buyers").arg(purchase.buyer.id.as_str());
        take.key(batches::STREAM).arg(serde_json::to_vec(purchase)?);
        Ok(take.invoke_async(&mut self.redis.clone()).await?)
    }

    async fn store_if(&self, is_taken: bool, purchase: &Purchase) -> Result<bool> {
        if !is_taken {
            return Ok(false);
        }
        store_order(&self.pool, purchase).await
    }

    async fn with_row_lock(&self, purchase: &Purchase) -> Result<bool> {
        let Some(mut transaction) = write_order(&self.pool, purchase).await? else {
            return Ok(false);
        };
        let take = sqlx::query(
            "UPDATE items SET held = held + 1 \
             WHERE sale_no = 1 AND sku = 'a' AND held + sold < total",
        );
        if take.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// `held` only ever rises here, so it serves as the version.
    async fn with_version(&self, purchase: &Purchase) -> Result<bool> {
        let Some(mut transaction) = write_order(&self.pool, purchase).await? else {
            return Ok(false);
        };
        loop {
            let read = sqlx::query_scalar(
                "SELECT held FROM items WHERE sale_no = 1 AND sku = 'a' AND held + sold < total",
            );
            let Some(version): Option<u64> = read.fetch_optional(&mut *transaction).await? else {
                return Ok(false);
            };
            let take = sqlx::query(
                "UPDATE items SET held = held + 1 WHERE sale_no = 1 AND sku = 'a' AND held = ?",
            )
            .bind(version);
            if take.execute(&mut *transaction).await?.rows_affected() == 1 {
                transaction.commit().await?;
                return Ok(true);
            }
        }
    }

    async fn take_watching(&self) -> Result<bool> {
        let _turn = self.rivals.acquire().await?;
        let mut redis = self
            .watchers
            .lock()
            .await
            .pop()
            .context("there is a connection for each rival")?;
        let is_taken = loop {
            let (stock,): (u32,) = redis::pipe()
                .cmd("WATCH")
                .arg("stock")
                .ignore()
                .get("stock")
                .query_async(&mut redis)
                .await?;
            if stock == 0 {
                break false;
            }
            let done: Option<((),)> = redis::pipe()
                .atomic()
                .set("stock", stock - 1)
                .query_async(&mut redis)
                .await?;
            if done.is_some() {
                break true;
            }
        };
        self.watchers.lock().await.push(redis);
        Ok(is_taken)
    }

    async fn take_locking(&self, owner: &str) -> Result<bool> {
        let _turn = self.rivals.acquire().await?;
        let mut redis = self.redis.clone();
        let mut lock = cmd("SET");
        lock.arg("lock").arg(owner).arg("NX").arg("PX").arg(5_000);
        while !lock.query_async::<bool>(&mut redis).await? {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        let stock: u32 = cmd("GET").arg("stock").query_async(&mut redis).await?;
        let mut write_and_unlock = redis::pipe();
        write_and_unlock
            .set("stock", stock.saturating_sub(1))
            .cmd("EVAL")
            .arg(UNLOCK)
            .arg(1)
            .arg("lock")
            .arg(owner);
        write_and_unlock.exec_async(&mut redis).await?;
        Ok(stock > 0)
    }

    async fn with_token(&self, purchase: &Purchase) -> Result<bool> {
        let mut redis = self.redis.clone();
        let token: Option<u32> = cmd("LPOP").arg("tokens").query_async(&mut redis).await?;
        if token.is_none() {
            return Ok(false);
        }
        cmd("RPUSH")
            .arg("backlog")
            .arg(serde_json::to_string(purchase)?)
            .exec_async(&mut redis)
            .await?;
        Ok(true)
    }
}

async fn consume(pool: MySqlPool, mut redis: MultiplexedConnection) -> Result<()> {
    loop {
        let (_, purchase): (String, String) = cmd("BLPOP")
            .arg("backlog")
            .arg(0)
            .query_async(&mut redis)
            .await?;
        store_order(&pool, &serde_json::from_str(&purchase)?).await?;
    }
}
