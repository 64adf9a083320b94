//! The secret ids of the drafts. Every origin works out the same from the ledger's salt.

use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::sale::preview;
use doorbuster_shared::secret::Key;

use super::{CachedSale, Catalog};
use crate::error::Result;
use crate::ledger;
use crate::model::StoredSale;

/// The longest that previews hold up the catalog's next refresh.
const PATIENCE: Duration = Duration::from_millis(500);

impl Catalog {
    /// The id of a draft's preview, which this origin serves from now on.
    pub(in crate::services) async fn offer_preview(
        &self,
        draft: &Arc<StoredSale>,
    ) -> Result<SaleId> {
        let key = self.load_preview_key().await?;
        self.put(draft);
        Ok(id_of(key, draft))
    }

    pub(in crate::services) fn find_preview(&self, id: &SaleId) -> Option<Arc<CachedSale>> {
        let is_it = |sale: &&Arc<CachedSale>| {
            sale.is_draft() && self.preview_id(&sale.stored()).as_ref() == Some(id)
        };
        self.sales.read().values().find(is_it).cloned()
    }

    /// `None` until the salt has been read.
    pub(super) fn preview_id(&self, draft: &StoredSale) -> Option<SaleId> {
        Some(id_of(self.preview_key.get()?, draft))
    }

    /// A failure costs only the previews, and a later refresh tries again.
    pub(super) async fn prepare_previews(&self) {
        let has_draft = || self.sales.read().values().any(|sale| sale.is_draft());
        if self.preview_key.get().is_none() && has_draft() {
            let _ = tokio::time::timeout(PATIENCE, self.load_preview_key()).await;
        }
    }

    async fn load_preview_key(&self) -> Result<&Key> {
        let salt = ledger::salt::get(&self.ledger).await?;
        let make = || Key::new(&salt.hash("previews", &[]));
        Ok(self.preview_key.get_or_init(make))
    }
}

/// It does not lead to a later sale that has the draft's id.
fn id_of(key: &Key, draft: &StoredSale) -> SaleId {
    let hash = key.sign(&[&draft.sale_no.to_be_bytes(), &draft.gate_id.to_be_bytes()]);
    preview::id(std::array::from_fn(|index| hash[index]))
}
