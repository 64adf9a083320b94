//! Each sale's roster, for the edges. The ledger is read once for what is new in it, however many
//! of them ask, and not at all until one does.

use std::sync::{Arc, Weak};

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::standing::roster::{
    List, MAX_PARTS, MAX_ROWS, Marks, PART_ROWS, PartName, Roster, Salt, Seal,
};
use doorbuster_shared::standing::shelf::Shelf;
use tokio::sync::{Mutex, OnceCell};

use crate::clock;
use crate::error::Result;
use crate::ledger::Ledger;
use crate::ledger::standing::roster::Rows;
use crate::model::StoredSale;
use crate::services::per_sale::PerSale;
use crate::services::stores::Stores;

pub struct Rosters {
    stores: Stores,
    latest: PerSale<Mutex<Latest>>,
    /// Of all sales together, 24 MiB at most.
    parts: parking_lot::Mutex<Shelf<PartName, Arc<OnceCell<Marks>>, MAX_PARTS>>,
}

/// What has been read of one sale.
#[derive(Default)]
struct Latest {
    /// The catalog's copy that it was read for. The catalog has a new one after any change, a
    /// restore included.
    read_for: Weak<StoredSale>,
    orders: Progress,
    entries: Progress,
}

/// How far one list has been read.
#[derive(Default)]
struct Progress {
    full_parts: Vec<PartName>,
    rest: Marks,
    rows: u64,
    last_seal: Option<Seal>,
}

impl Rosters {
    pub fn new(stores: Stores) -> Self {
        Self {
            stores,
            latest: PerSale::default(),
            parts: parking_lot::Mutex::default(),
        }
    }

    /// It is true of the catalog's copy of the sale, and as old.
    pub async fn roster(&self, id: &SaleId) -> Result<Roster> {
        let Stores {
            ledger, catalog, ..
        } = &self.stores;
        // Taken before the sale, so that it is never younger than the copy.
        let age = catalog.age();
        let cached = catalog.find(id).await?;
        let latest = self.latest.get_or_make(&cached, Mutex::default);
        let mut latest = latest.lock().await;
        let stored = cached.stored();
        if latest.read_for.as_ptr() != Arc::as_ptr(&stored) {
            latest.catch_up(ledger, &stored).await?;
        }

        let Latest {
            orders, entries, ..
        } = &*latest;
        let mut rest = orders.rest.clone();
        rest.add(&entries.rest);
        Ok(Roster {
            created_at: stored.sale.created_at,
            version: stored.sale.version,
            age_ms: age.as_millis() as u64,
            salt: Salt::new(stored.gate_id),
            full_parts: [&orders.full_parts[..], &entries.full_parts].concat(),
            rest,
        })
    }

    /// The refusal is `not_found` if this ledger has no part of that name.
    pub async fn part(&self, id: &SaleId, name: PartName) -> Result<Marks> {
        let ledger = &self.stores.ledger;
        let rows = rows_of(&self.stores.catalog.find(id).await?.stored(), name.list);
        let read = async || -> Result<Marks> {
            let last = name.after() + PART_ROWS;
            if rows.seals(ledger, &[last]).await?.get(last) != Some(name.seal) {
                return Err(Problem::not_found("part of the roster").into());
            }
            rows.marks(ledger, name.after() + 1..=last).await
        };
        let kept = self.parts.lock().get(name, clock::now());
        Ok(kept.get_or_try_init(read).await?.clone())
    }
}

impl Latest {
    /// If it fails or is dropped midway, the next call goes on from what it had read.
    async fn catch_up(&mut self, ledger: &Ledger, stored: &Arc<StoredSale>) -> Result<()> {
        let sale = &stored.sale;
        if sale.order_count + sale.entries > MAX_ROWS {
            return Err(Problem::wrong_state("the sale is too large to have a roster").into());
        }
        // In a draw, whoever has an order has an entry too.
        if sale.draw.is_none() {
            let orders = rows_of(stored, List::Orders);
            self.orders
                .advance(ledger, orders, sale.order_count)
                .await?;
        }
        let entries = rows_of(stored, List::Entries);
        self.entries.advance(ledger, entries, sale.entries).await?;
        self.read_for = Arc::downgrade(stored);
        Ok(())
    }
}

impl Progress {
    /// Makes this true of the list's first `count` rows. It reads no more than a part's worth.
    async fn advance(&mut self, ledger: &Ledger, rows: Rows, count: u64) -> Result<()> {
        if count == 0 {
            *self = Self::default();
            return Ok(());
        }
        let part_ends: Vec<u64> = (1..=count / PART_ROWS).map(|it| it * PART_ROWS).collect();
        let numbers = [&part_ends[..], &[self.rows, count]].concat();
        let seals = rows.seals(ledger, &numbers).await?;
        let last_seal = seals.require(count)?;
        let mut full_parts = Vec::new();
        for (number, &end) in (0..).zip(&part_ends) {
            full_parts.push(PartName {
                list: rows.list,
                number,
                seal: seals.require(end)?,
            });
        }

        // The rest is kept unless it has become a full part, or the ledger has been restored.
        let in_full_parts = count - count % PART_ROWS;
        let can_go_on = (in_full_parts + 1..=count).contains(&self.rows)
            && seals.get(self.rows) == self.last_seal;
        if can_go_on {
            let new = rows.marks(ledger, self.rows + 1..=count).await?;
            self.rest.add(&new);
        } else {
            self.rest = rows.marks(ledger, in_full_parts + 1..=count).await?;
        }
        self.full_parts = full_parts;
        self.rows = count;
        self.last_seal = Some(last_seal);
        Ok(())
    }
}

fn rows_of(stored: &StoredSale, list: List) -> Rows {
    Rows {
        sale_no: stored.sale_no,
        list,
        salt: Salt::new(stored.gate_id),
    }
}
