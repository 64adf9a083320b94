//! What an operator does with a sale. Each change is committed, and then published.

use std::sync::Arc;

use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::{BuyerId, IdempotencyKey, SaleId};
use doorbuster_shared::page::{BuyerPage, PageQuery, SalePage};
use doorbuster_shared::reference::Mark;
use doorbuster_shared::room::ticket::RoomSecret;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::sale_input::{NewSale, SaleCopy, StockChange};
use doorbuster_shared::timestamp::Timestamp;

use super::payments;
use super::stores::Stores;
use crate::error::Result;
use crate::ledger::sale_changes::Draft;
use crate::ledger::{self, Ledger};
use crate::model::{Changed, DrawSecret, currency, random_secret};
use crate::providers::stripe::StripeSettings;
use crate::rules;
use crate::rules::blocking::Blocking;
use crate::rules::items::ItemChange;
use crate::rules::sale::SaleChange;

/// A reference's time is in whole seconds, and by the edge's clock.
const CLOCK_SLACK_SECONDS: u32 = 60;

pub struct Sales {
    pub stores: Stores,
    /// How long after a new draw's close its drand round lies. With none, draws go by a seed.
    pub drand_delay_seconds: Option<u32>,
    pub stripe: Option<StripeSettings>,
}

impl Sales {
    pub async fn create(&self, request: NewSale) -> Result<Sale> {
        let exponent = currency::exponent(&request.currency)?;
        let (id, terms, items) = request.into_parts(exponent)?;
        payments::check_sale(self.stripe.as_ref(), &terms)?;
        let draw = (terms.mode == Mode::Draw).then(|| {
            let secret = DrawSecret::generate();
            let draw = rules::draw::plan(terms.ends_at, &secret, self.drand_delay_seconds);
            (draw, secret)
        });
        let room = (terms.mode == Mode::WaitingRoom).then(|| RoomSecret(random_secret()));
        let draft = Draft {
            id,
            terms,
            items,
            draw,
            room,
        };
        let stored = Arc::new(ledger::sale_changes::create(self.ledger(), &draft).await?);
        Ok(self.publish(Changed { value: (), stored }).await)
    }

    /// The copy is a new sale in every way, so a draw gets a secret of its own.
    pub async fn copy(&self, original: &SaleId, request: SaleCopy) -> Result<Sale> {
        let original = self.show(original).await?;
        self.create(request.of(original)?).await
    }

    /// As the ledger has it, and not the catalog.
    pub async fn show(&self, id: &SaleId) -> Result<Sale> {
        Ok(ledger::sales::by_id(self.ledger(), id).await?.sale)
    }

    pub async fn list(&self, page: &PageQuery) -> Result<SalePage> {
        ledger::sales::list(self.ledger(), page).await
    }

    /// The sale that a reference from that time means. Of two with one mark it is the newer.
    pub async fn with_mark(&self, mark: Mark, at: Timestamp) -> Result<Option<SaleId>> {
        let at = at.plus_seconds(CLOCK_SLACK_SECONDS);
        let ids = ledger::sales::ids_as_of(self.ledger(), at).await?;
        Ok(ids.into_iter().find(|id| Mark::of_sale(id) == mark))
    }

    pub async fn change(&self, id: &SaleId, request: SaleChange<'_>) -> Result<Sale> {
        // What this refuses is in the patch, or fixed at creation, so it needs no lock.
        if let SaleChange::Patch(patch) = request
            && (patch.checkout.is_some() || patch.shipping.is_some())
        {
            let mut terms = self.show(id).await?.terms;
            patch.write_to(&mut terms);
            payments::check_sale(self.stripe.as_ref(), &terms)?;
        }
        let changed = ledger::sale_changes::change(self.ledger(), id, request).await?;
        Ok(self.publish(changed).await)
    }

    pub async fn change_items(&self, id: &SaleId, request: ItemChange<'_>) -> Result<Sale> {
        let changed = ledger::sale_changes::change_items(self.ledger(), id, request).await?;
        Ok(self.publish(changed).await)
    }

    pub async fn restock(
        &self,
        id: &SaleId,
        key: &IdempotencyKey,
        request: &StockChange,
    ) -> Result<Sale> {
        let changed = ledger::sale_changes::restock(self.ledger(), id, key, request).await?;
        Ok(self.publish(changed).await)
    }

    pub async fn change_blocked(
        &self,
        id: &SaleId,
        buyers: &[BuyerId],
        request: Blocking,
    ) -> Result<Sale> {
        let changed = ledger::blocked::change(self.ledger(), id, buyers, request).await?;
        let sale_no = changed.stored.sale_no;
        let sale = self.publish(changed).await;
        if request == Blocking::Unblock {
            self.forget_buyers(sale_no).await;
        }
        Ok(sale)
    }

    pub async fn blocked(&self, id: &SaleId, page: &PageQuery) -> Result<BuyerPage> {
        ledger::blocked::list(self.ledger(), id, page).await
    }

    pub async fn delete(&self, id: &SaleId) -> Result<()> {
        let deleted = ledger::deletion::delete_sale(self.ledger(), id).await?;
        self.stores.catalog.remove(id);
        self.stores.gate.remove_all(&deleted.stored).await;
        self.forget_buyers(deleted.stored.sale_no).await;
        Ok(())
    }

    /// Finishes the forgetting that a failure or a crash has left.
    pub async fn forget_leftover_buyers(&self) -> Result<()> {
        ledger::forgetting::forget_leftovers(self.ledger()).await
    }

    /// The change that listed the buyers stands whatever happens here, so a failure is only logged.
    async fn forget_buyers(&self, sale_no: u32) {
        if let Err(error) = ledger::forgetting::forget_listed(self.ledger(), sale_no).await {
            tracing::warn!(sale_no, %error, "some buyers will be forgotten later");
        }
    }

    async fn publish(&self, changed: Changed<()>) -> Sale {
        self.stores.publish(&changed).await;
        changed.stored.sale.clone()
    }

    fn ledger(&self) -> &Ledger {
        &self.stores.ledger
    }
}
