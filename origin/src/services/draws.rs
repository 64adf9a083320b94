//! Takes each draw from its close to its result. It works from the ledger alone, so a restart loses
//! nothing.

use anyhow::{Context, anyhow};
use doorbuster_shared::draw::{Beacon, Draw, Phase, Proof, ProofQuery};
use doorbuster_shared::ids::SaleId;
use reqwest::Client;
use tokio::sync::Semaphore;

use super::catalog::CachedSale;
use super::stores::Stores;
use crate::error::Result;
use crate::ledger;
use crate::model::StoredSale;
use crate::providers::drand;
use crate::rules::draw::{Progress, Ranking};

/// Bounds the memory that lists of entries take.
const LISTS_AT_ONCE: usize = 2;

pub struct Draws {
    stores: Stores,
    client: Client,
    drand_relays: Vec<String>,
    lists: Semaphore,
}

impl Draws {
    pub fn new(stores: Stores, client: Client, drand_relays: Vec<String>) -> Self {
        Self {
            stores,
            client,
            drand_relays,
            lists: Semaphore::new(LISTS_AT_ONCE),
        }
    }

    /// Takes the draw's next step. After an error the draw stands where it did, or further on, and
    /// the step can be taken again. It never re-rolls.
    pub async fn advance(&self, sale: &CachedSale) -> anyhow::Result<()> {
        let stored = sale.stored();
        let draw = stored.sale.draw.as_ref().context("the sale is no draw")?;
        match draw.phase {
            Phase::Open => self.close(&stored).await,
            Phase::Closed => self.freeze(&stored, draw).await,
            Phase::Frozen | Phase::Drawing => self.rank(&stored, draw).await,
            _ => Ok(()),
        }
    }

    async fn close(&self, stored: &StoredSale) -> anyhow::Result<()> {
        let closed = ledger::draws::close(&self.stores.ledger, stored.sale_no).await?;
        self.stores.publish(&closed).await;
        Ok(())
    }

    async fn freeze(&self, stored: &StoredSale, draw: &Draw) -> anyhow::Result<()> {
        let ledger = &self.stores.ledger;
        let _permit = self.lists.acquire().await?;
        let hash = ledger::draws::entry_list(ledger, stored, draw)
            .await?
            .hash();
        let frozen = ledger::draws::freeze(ledger, stored.sale_no, &hash).await?;
        self.stores.publish(&frozen).await;
        Ok(())
    }

    async fn rank(&self, stored: &StoredSale, draw: &Draw) -> anyhow::Result<()> {
        let ledger = &self.stores.ledger;
        let reveal = self.reveal(stored, draw).await?;
        let _permit = self.lists.acquire().await?;
        let list = ledger::draws::entry_list(ledger, stored, draw).await?;
        let frozen = draw.clone();
        let ranking = tokio::task::spawn_blocking(move || Ranking::new(&frozen, reveal, list));
        let ranking = ranking.await?.map_err(anyhow::Error::msg)?;

        let mut progress = Progress::Ranked(draw.ranked);
        while let Progress::Ranked(count) = progress {
            let ranks = ranking.ranks_after(count);
            let written = ledger::draws::rank(ledger, stored.sale_no, &ranks).await?;
            self.stores.publish(&written).await;
            progress = written.value;
        }
        Ok(())
    }

    /// The beacon's value, in hex.
    async fn reveal(&self, stored: &StoredSale, draw: &Draw) -> anyhow::Result<String> {
        if let Some(reveal) = &draw.reveal {
            return Ok(reveal.clone());
        }
        match draw.beacon {
            Beacon::Seed { .. } => {
                let secret = stored.draw_secret.as_ref().context("no secret")?;
                Ok(const_hex::encode(secret.seed()))
            }
            Beacon::Drand { round, .. } => drand::fetch(&self.client, &self.drand_relays, round)
                .await
                .map_err(|fault| anyhow!("no drand round {round}: {fault}")),
        }
    }

    pub async fn proof(&self, sale: &CachedSale, page: &ProofQuery) -> Result<Proof> {
        ledger::draws::proof(&self.stores.ledger, sale.sale_no, page).await
    }

    /// For an operator, to whom the ledger and not the catalog says which sale has this id.
    pub async fn proof_by_id(&self, id: &SaleId, page: &ProofQuery) -> Result<Proof> {
        let sale_no = ledger::sales::number_of(&self.stores.ledger, id).await?;
        ledger::draws::proof(&self.stores.ledger, sale_no, page).await
    }
}
