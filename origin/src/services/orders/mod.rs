//! Orders after their purchase: finding them, and paying, cancelling, shipping and refunding.

mod changes;

use std::sync::Arc;

use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::order::{Order, ShipRequest};
use doorbuster_shared::page::{OrderPage, PageQuery};
use doorbuster_shared::{limits, problem::Problem};

use super::checkout::Checkout;
use super::stores::Stores;
use crate::error::Result;
use crate::ledger::{self, Page};
use crate::metrics::Metrics;
use crate::model::staff::Actor;
use crate::model::{
    Billing, ChargeNews, Commit, OrderChange, OrderFilter, OrderRequest, OrderRow, Shipped,
};
use changes::Changes;

pub struct Orders {
    stores: Stores,
    checkout: Arc<Checkout>,
    changes: Changes,
}

/// Whom an order is shown to.
#[derive(Clone, Copy)]
enum Reader {
    Buyer,
    Shop,
}

impl Reader {
    /// A shopper's call always names the owner, and the admin listener's never.
    fn of(owner: Option<&BuyerId>) -> Self {
        match owner {
            Some(_) => Self::Buyer,
            None => Self::Shop,
        }
    }
}

impl Orders {
    /// Call on the runtime that is for work on the stores.
    pub fn new(stores: Stores, checkout: Arc<Checkout>, metrics: Arc<Metrics>) -> Self {
        Self {
            changes: Changes::start(stores.clone(), metrics),
            stores,
            checkout,
        }
    }

    /// With an `owner`, another buyer's order is not found.
    pub async fn show(&self, id: OrderId, owner: Option<&BuyerId>) -> Result<Order> {
        let (row, billing) = ledger::orders::by_id(&self.stores.ledger, id, owner).await?;
        Ok(self.present(row, billing, Reader::of(owner)))
    }

    /// As the shop sees them, newest first, without those that are gone.
    pub async fn show_all(&self, ids: &[OrderId]) -> Result<Vec<Order>> {
        let found = ledger::orders::by_ids(&self.stores.ledger, ids).await?;
        let present = |(row, billing)| self.present(row, billing, Reader::Shop);
        Ok(found.into_iter().map(present).collect())
    }

    /// Gives the order as the request has left it. After an error that is no refusal, the change
    /// may have been made, and it is safe to ask again, but for a part refund with no key.
    pub async fn change(&self, request: OrderRequest) -> Result<Order> {
        let reader = Reader::of(request.owner.as_ref());
        let changed = self.changes.ask(request).await?;
        let billing = Billing::of(&changed.stored.sale);
        Ok(self.present(changed.value, billing, reader))
    }

    /// Ships the orders, of any sales, all or none, with an answer for each. It is safe to repeat.
    pub async fn ship_all(
        &self,
        requests: Vec<(OrderId, ShipRequest)>,
        actor: Actor,
        commit: Commit,
    ) -> Result<Vec<Result<Shipped, Problem>>> {
        if requests.len() > limits::SHIPMENTS {
            let detail = format!(
                "at most {} orders can be shipped at once",
                limits::SHIPMENTS
            );
            return Err(Problem::invalid(detail).into());
        }
        let by_actor = |(id, request)| OrderRequest {
            id,
            owner: None,
            actor: Some(actor.clone()),
            change: OrderChange::Ship(request),
        };
        let requests: Vec<_> = requests.into_iter().map(by_actor).collect();
        let outcome = ledger::shipments::ship_all(&self.stores.ledger, &requests, commit).await?;
        for stored in &outcome.sales {
            self.stores.catalog.put(stored);
        }
        Ok(outcome.answers)
    }

    /// Gives the order as the news has left it. It is safe to tell the same again.
    pub(super) async fn tell(&self, id: OrderId, news: ChargeNews) -> Result<OrderRow> {
        let request = OrderRequest {
            id,
            owner: None,
            actor: None,
            change: OrderChange::Charge(news),
        };
        Ok(self.changes.ask(request).await?.value)
    }

    /// Newest first.
    pub async fn of_buyer(&self, buyer: &BuyerId, page: &PageQuery) -> Result<OrderPage> {
        let found = ledger::orders::of_buyer(&self.stores.ledger, buyer, page).await?;
        Ok(self.present_page(found, Reader::Buyer))
    }

    /// By sale, and in each in commit order, or all the other way round.
    pub async fn list(&self, filter: &OrderFilter, page: &PageQuery) -> Result<OrderPage> {
        let found = ledger::orders::list(&self.stores.ledger, filter, page).await?;
        Ok(self.present_page(found, Reader::Shop))
    }

    fn present(&self, row: OrderRow, billing: Billing<'_>, reader: Reader) -> Order {
        match reader {
            Reader::Buyer => self.checkout.present(row, billing),
            Reader::Shop => self.checkout.present_to_shop(row, billing),
        }
    }

    fn present_page(&self, page: Page<(OrderRow, Billing<'_>)>, reader: Reader) -> OrderPage {
        let present = |(row, billing)| self.present(row, billing, reader);
        OrderPage {
            orders: page.rows.into_iter().map(present).collect(),
            next_cursor: page.next_cursor,
        }
    }
}
