//! The gate: Redis, fast and rebuildable. It keeps losers away from the ledger's lock, and holds
//! purchases until the ledger has them. Nothing it says is final.

mod breaker;
mod checkup;
mod decided;
mod masters;
mod node;
mod shard;
mod topology;

use std::sync::LazyLock;

use doorbuster_shared::{input::to_json, order::Line};
use serde::{Deserialize, Serialize};

use crate::clock;
use crate::ledger::StoredSale;
use crate::purchase::Purchase;
use breaker::{Breaker, Lua};
pub use checkup::Checkup;
use decided::Decided;
pub use node::GateDown;
use shard::GateSale;
pub use shard::Shard;
pub use topology::Topology;

static TAKE: LazyLock<Lua> = LazyLock::new(|| Lua::new(include_str!("take.lua")));
static SYNC: LazyLock<Lua> = LazyLock::new(|| Lua::new(include_str!("sync.lua")));

/// The scripts' keys expire unless a sync renews them, which covers a deletion that Redis missed.
const KEY_TTL_MS: u32 = 3_600_000;
/// The set-aside list holds buyers' ids, so it too must go if Redis misses its deletion.
const SET_ASIDE_SECONDS: u32 = 7 * 86_400;
const MAX_SET_ASIDE: usize = 1_000;

pub struct Gate {
    pub redis: Breaker,
    max_queued: u32,
    decided: Decided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is in the queue, and its units are spoken for.
    Passed,
    /// The same link passed earlier.
    Seen,
    /// Outside the window, or short of stock.
    Refused,
    AtLimit,
    /// The queue is at its bound.
    Full,
    Cooldown {
        wait_ms: u32,
    },
}

pub struct Taken {
    /// The queue entry that holds those that passed.
    pub entry: Option<String>,
    pub verdicts: Vec<Verdict>,
}

#[derive(Clone, Copy)]
pub struct Backlog {
    pub purchases: u32,
    pub oldest_ms: u64,
}

pub struct QueueEntry {
    pub id: String,
    /// The JSON of a list of [`Purchase`]s, unless the entry is damaged.
    pub purchases: Vec<u8>,
}

#[derive(Serialize)]
struct TakeCall<P> {
    now: i64,
    max_queued: u32,
    ttl_ms: u32,
    purchases: P,
}

impl Gate {
    pub fn new(topology: Topology, max_queued: u32) -> Self {
        Self {
            redis: Breaker::new(topology),
            max_queued,
            decided: Decided::default(),
        }
    }

    /// `None` if the shard is not loaded, as after a wipe.
    pub async fn take(
        &self,
        shard: Shard<'_>,
        purchases: &[&Purchase],
    ) -> Result<Option<Taken>, GateDown> {
        let summaries: Vec<_> = purchases
            .iter()
            .map(
                |Purchase {
                     link, buyer_key, ..
                 }| {
                    let lines: Vec<_> = link
                        .lines
                        .iter()
                        .map(|line| (&line.sku, line.quantity))
                        .collect();
                    (
                        link.order_id,
                        const_hex::encode(buyer_key.0),
                        link.expires_at.ms().to_string(),
                        lines,
                    )
                },
            )
            .collect();
        let max_queued = self
            .max_queued
            .div_ceil(shard.stored.sale.terms.shards.get());
        let call = TakeCall {
            now: clock::now().ms(),
            max_queued,
            ttl_ms: KEY_TTL_MS,
            purchases: summaries,
        };
        let arguments: Vec<_> = std::iter::once(to_json(&call))
            .chain(purchases.iter().map(|p| p.to_json()))
            .collect();
        let reply: Option<(String, Vec<i64>)> = self
            .redis
            .run(&TAKE, &shard.script_keys(), &arguments)
            .await?;
        let verdict = |code: i64| match code {
            0 => Verdict::Passed,
            1 => Verdict::Seen,
            3 => Verdict::AtLimit,
            4 => Verdict::Full,
            ..0 => Verdict::Cooldown {
                wait_ms: code.unsigned_abs() as u32,
            },
            _ => Verdict::Refused,
        };
        Ok(reply.map(|(entry, codes)| Taken {
            entry: Some(entry).filter(|entry| !entry.is_empty()),
            verdicts: codes.into_iter().map(verdict).collect(),
        }))
    }

    /// Copies the sale to the shard, and removes the `decided` entries from its queue.
    pub async fn sync(&self, shard: Shard<'_>, decided: &[String]) -> Result<Backlog, GateDown> {
        if shard.stored.sale.settled_at.is_some() {
            return self.remove(shard).await.map(|()| Backlog {
                purchases: 0,
                oldest_ms: 0,
            });
        }
        let mut arguments = vec![
            to_json(&shard.sale()),
            clock::now().ms().to_string(),
            KEY_TTL_MS.to_string(),
        ];
        arguments.extend_from_slice(decided);
        arguments.extend(self.decided.take(shard.id()));
        let (purchases, oldest_ms) = self
            .redis
            .run(&SYNC, &shard.script_keys(), &arguments)
            .await?;
        Ok(Backlog {
            purchases,
            oldest_ms,
        })
    }

    /// Call after a commit of the shard's purchases. It syncs now if stock is short or one was
    /// refused, and else leaves that to the sync job: a script call for each small batch would cost
    /// nearly as much as taking it did.
    pub async fn committed(
        &self,
        shard: Shard<'_>,
        entries: Vec<String>,
        won: &[&Line],
        has_refusals: bool,
    ) {
        let sale = &shard.stored.sale;
        let free = won
            .iter()
            .filter_map(|line| sale.item(&line.sku)?.offer().available);
        let room = free.fold(self.max_queued.into(), u64::min) / u64::from(sale.terms.shards.get());
        let units = won.iter().map(|line| u64::from(line.quantity.get())).sum();
        if !self.decided.add(shard.id(), entries, units, room) || has_refusals {
            let _ = self.sync(shard, &[]).await;
        }
    }

    /// A failure needs no handling: the sync job comes round again within half a second.
    pub async fn sync_all(&self, stored: &StoredSale) {
        futures_util::future::join_all(Shard::all(stored).map(|shard| self.sync(shard, &[]))).await;
    }

    pub async fn remove(&self, shard: Shard<'_>) -> Result<(), GateDown> {
        self.decided.take(shard.id());
        let set_aside = shard.key("set-aside");
        self.redis
            .query(
                &set_aside,
                redis::cmd("UNLINK")
                    .arg(&shard.script_keys())
                    .arg(&set_aside),
            )
            .await
    }

    pub async fn remove_all(&self, stored: &StoredSale) -> Result<(), GateDown> {
        futures_util::future::join_all(Shard::all(stored).map(|shard| self.remove(shard)))
            .await
            .into_iter()
            .collect()
    }

    /// The oldest entries.
    pub async fn queue(&self, shard: Shard<'_>, count: usize) -> Result<Vec<QueueEntry>, GateDown> {
        let key = shard.key("queue");
        let mut command = redis::cmd("XRANGE");
        command.arg(&key).arg("-").arg("+").arg("COUNT").arg(count);
        let entries: Vec<Vec<(String, Vec<Vec<u8>>)>> = self.redis.query(&key, &command).await?;
        let entry = |(id, mut fields): (String, Vec<Vec<u8>>)| QueueEntry {
            id,
            purchases: fields.pop().unwrap_or_default(),
        };
        Ok(entries.into_iter().flatten().map(entry).collect())
    }

    /// Keeps what could not be committed where an operator can read it, for a week or until the
    /// sale settles.
    pub async fn set_aside(&self, shard: Shard<'_>, what: &[u8]) -> Result<(), GateDown> {
        let key = shard.key("set-aside");
        self.redis
            .query::<()>(&key, redis::cmd("LPUSH").arg(&key).arg(what))
            .await?;
        self.redis
            .query::<()>(&key, redis::cmd("EXPIRE").arg(&key).arg(SET_ASIDE_SECONDS))
            .await?;
        self.redis
            .query(
                &key,
                redis::cmd("LTRIM").arg(&key).arg(0).arg(MAX_SET_ASIDE - 1),
            )
            .await
    }

    pub async fn set_aside_count(&self, shard: Shard<'_>) -> Result<u32, GateDown> {
        let key = shard.key("set-aside");
        self.redis.query(&key, redis::cmd("LLEN").arg(&key)).await
    }

    /// How the shard differs from the ledger's sale, if it does. A newer version than the ledger's
    /// is no difference: it comes from a commit since the ledger was read.
    pub async fn difference(&self, shard: Shard<'_>) -> Result<Option<String>, GateDown> {
        #[derive(Deserialize)]
        struct State {
            sale: Copy,
        }
        #[derive(Deserialize)]
        struct Copy {
            version: u64,
            items: serde_json::Value,
        }
        let key = shard.key("state");
        let state: Option<Vec<u8>> = self.redis.query(&key, redis::cmd("GET").arg(&key)).await?;
        let GateSale { version, items, .. } = shard.sale();
        Ok(
            match state.and_then(|state| serde_json::from_slice::<State>(&state).ok()) {
                None => Some("is not loaded".into()),
                Some(State { sale }) if sale.version < version => {
                    Some(format!("is at version {}, not {version}", sale.version))
                }
                Some(State { sale })
                    if sale.version == version && sale.items != serde_json::json!(items) =>
                {
                    Some("has other stock than the ledger".into())
                }
                Some(_) => None,
            },
        )
    }
}
