//! The gate: Redis, fast and rebuildable. It keeps losers away from the ledger's lock, and holds
//! purchases in a stream until the ledger has them. Nothing it says is final.

mod breaker;
mod checkup;
mod masters;
mod node;
mod removals;
mod shard;
mod take;
mod topology;

use std::sync::LazyLock;

use doorbuster_shared::input::to_json;
use doorbuster_shared::order::Line;
use futures_util::future::join_all;

use crate::clock;
use crate::model::{Purchase, StoredSale, Verdict};
use breaker::{Breaker, Lua};
pub use checkup::{Checkup, prepare};
pub use node::GateDown;
use removals::Removals;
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
    /// How many purchases one sale's streams may hold.
    max_pending: u32,
    removals: Removals,
}

/// What the gate has made of a batch.
pub struct Taken {
    /// The record that holds those that passed, if any did.
    pub record_id: Option<String>,
    pub verdicts: Vec<Verdict>,
}

/// What a shard's stream holds.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    pub purchases: u32,
    /// The age of its oldest record.
    pub oldest_ms: u64,
}

/// The purchases that passed in one call of the script.
pub struct Record {
    pub id: String,
    /// The JSON of a list of [`Purchase`]s, unless the record is damaged.
    pub purchases: Vec<u8>,
}

/// What a commit has done with some of a shard's purchases.
#[derive(Default)]
pub struct Committed {
    pub record_ids: Vec<String>,
    pub won: Vec<Line>,
    /// Or repeats: either way, the gate took units that the ledger did not.
    pub has_refusals: bool,
}

impl Gate {
    /// It connects when it is told to.
    pub fn new(topology: Topology, max_pending: u32) -> Self {
        Self {
            redis: Breaker::new(topology),
            max_pending,
            removals: Removals::default(),
        }
    }

    /// Gives each purchase a verdict, and puts those that pass in the stream. A shard that is not
    /// loaded, as after a wipe, is loaded first.
    ///
    /// After an error, they may be in the stream all the same. Recovery then commits them.
    pub async fn take(&self, shard: Shard<'_>, purchases: &[&Purchase]) -> Result<Taken, GateDown> {
        if let Some(taken) = self.take_if_loaded(shard, purchases).await? {
            return Ok(taken);
        }
        self.sync(shard).await?;
        self.take_if_loaded(shard, purchases).await?.ok_or(GateDown)
    }

    async fn take_if_loaded(
        &self,
        shard: Shard<'_>,
        purchases: &[&Purchase],
    ) -> Result<Option<Taken>, GateDown> {
        let shards = shard.stored.sale.terms.shards.get();
        let arguments = take::arguments(purchases, self.max_pending.div_ceil(shards));
        let keys = shard.script_keys();
        let reply: Option<(String, Vec<i64>)> = self.redis.run(&TAKE, &keys, &arguments).await?;
        Ok(reply.map(|(record_id, codes)| Taken {
            record_id: Some(record_id).filter(|id| !id.is_empty()),
            verdicts: codes.into_iter().map(take::verdict).collect(),
        }))
    }

    /// Call after a commit of the shard's purchases.
    ///
    /// It syncs now if stock is short or one was refused, and else leaves that to the sync job: a
    /// script call for each small batch would cost nearly as much as taking it did.
    pub async fn note_commit(&self, shard: Shard<'_>, committed: Committed) {
        let sale = &shard.stored.sale;
        let mut units = 0;
        let mut room = u64::from(self.max_pending);
        for line in &committed.won {
            units += u64::from(line.quantity.get());
            if let Some(free) = sale.item(&line.sku).and_then(|item| item.offer().available) {
                room = room.min(free);
            }
        }
        room /= u64::from(sale.terms.shards.get());

        self.removals.add(shard.id(), committed.record_ids, units);
        if committed.has_refusals || !self.removals.can_wait(shard.id(), room) {
            // If this fails, the sync job comes round within half a second.
            let _ = self.sync(shard).await;
        }
    }

    /// Call once recovery has dealt with these records. The shard's next sync removes them.
    pub fn note_recovery(&self, shard: Shard<'_>, record_ids: Vec<String>) {
        self.removals.add(shard.id(), record_ids, 0);
    }

    /// Copies the sale to the shard, and removes from its stream the records that the ledger has
    /// decided. The shard of a sale that has settled is removed instead.
    pub async fn sync(&self, shard: Shard<'_>) -> Result<Backlog, GateDown> {
        if shard.stored.sale.settled_at.is_some() {
            self.remove(shard).await?;
            return Ok(Backlog::default());
        }
        let mut arguments = vec![
            to_json(&shard.sale()),
            clock::now().ms().to_string(),
            KEY_TTL_MS.to_string(),
        ];
        arguments.extend(self.removals.take(shard.id()));
        let keys = shard.script_keys();
        let (purchases, oldest_ms) = self.redis.run(&SYNC, &keys, &arguments).await?;
        Ok(Backlog {
            purchases,
            oldest_ms,
        })
    }

    /// A failure needs no handling: the sync job comes round again within half a second.
    pub async fn sync_all(&self, stored: &StoredSale) {
        join_all(Shard::all(stored).map(|shard| self.sync(shard))).await;
    }

    /// A failure needs no handling: the keys expire by themselves.
    pub async fn remove_all(&self, stored: &StoredSale) {
        join_all(Shard::all(stored).map(|shard| self.remove(shard))).await;
    }

    async fn remove(&self, shard: Shard<'_>) -> Result<(), GateDown> {
        self.removals.take(shard.id());
        let set_aside = shard.key("set-aside");
        let mut unlink = redis::cmd("UNLINK");
        unlink.arg(&shard.script_keys()).arg(&set_aside);
        self.redis.query(&set_aside, &unlink).await
    }

    pub async fn oldest_records(
        &self,
        shard: Shard<'_>,
        count: usize,
    ) -> Result<Vec<Record>, GateDown> {
        let key = shard.stream_key();
        let mut range = redis::cmd("XRANGE");
        range.arg(&key).arg("-").arg("+").arg("COUNT").arg(count);
        let records: Vec<Vec<(String, Vec<Vec<u8>>)>> = self.redis.query(&key, &range).await?;
        let record = |(id, mut fields): (String, Vec<Vec<u8>>)| Record {
            id,
            purchases: fields.pop().unwrap_or_default(),
        };
        Ok(records.into_iter().flatten().map(record).collect())
    }

    /// Keeps what could not be committed where an operator can read it, for a week or until the
    /// sale settles.
    pub async fn set_aside(&self, shard: Shard<'_>, what: &[u8]) -> Result<(), GateDown> {
        let key = shard.key("set-aside");
        for command in [
            redis::cmd("LPUSH").arg(&key).arg(what),
            redis::cmd("EXPIRE").arg(&key).arg(SET_ASIDE_SECONDS),
            redis::cmd("LTRIM").arg(&key).arg(0).arg(MAX_SET_ASIDE - 1),
        ] {
            self.redis.query::<()>(&key, command).await?;
        }
        Ok(())
    }

    pub async fn set_aside_count(&self, shard: Shard<'_>) -> Result<u32, GateDown> {
        let key = shard.key("set-aside");
        self.redis.query(&key, redis::cmd("LLEN").arg(&key)).await
    }

    /// How the shard differs from the ledger's sale, in words, if it does.
    pub async fn difference(&self, shard: Shard<'_>) -> Result<Option<String>, GateDown> {
        let key = shard.key("state");
        let state: Option<Vec<u8>> = self.redis.query(&key, redis::cmd("GET").arg(&key)).await?;
        Ok(shard.difference_from(&state.unwrap_or_default()))
    }
}
