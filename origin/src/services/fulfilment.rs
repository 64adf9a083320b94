//! From a paid order to a parcel.

use std::sync::Arc;

use doorbuster_shared::order::Order;
use doorbuster_shared::{ids::SaleId, order_state::OrderState, page::PageQuery};

use super::{Orders, Stores};
use crate::error::Result;
use crate::ledger;
use crate::model::fulfilment::{
    PackingPage, PickList, RefusedRow, TrackingFile, UploadedShipments,
};
use crate::model::{Commit, OrderFilter, Shipped, staff::Actor};

pub struct Fulfilment {
    stores: Stores,
    orders: Arc<Orders>,
}

impl Fulfilment {
    pub fn new(stores: Stores, orders: Arc<Orders>) -> Self {
        Self { stores, orders }
    }

    pub async fn pick_list(&self, sale: &SaleId) -> Result<PickList> {
        let ledger = &self.stores.ledger;
        let stored = ledger::sales::by_id(ledger, sale).await?;
        let picks = ledger::fulfilment::picks(ledger, stored.sale_no).await?;
        Ok(picks.into_list(&stored.sale.items))
    }

    /// The orders that the pick list counts, in commit order.
    pub async fn to_pack(&self, sale: SaleId, page: &PageQuery) -> Result<PackingPage> {
        let filter = OrderFilter {
            sale: Some(sale),
            state: Some(OrderState::Paid),
            ..OrderFilter::default()
        };
        let page = self.orders.list(&filter, page).await?;
        let buyers: Vec<_> = page.orders.iter().flat_map(|order| &order.buyer).collect();
        let names = ledger::fulfilment::names(&self.stores.ledger, &buyers).await?;
        let with_name = |order: Order| {
            let name = order.buyer.as_ref().and_then(|id| names.get(id)).cloned();
            (order, name)
        };
        Ok(PackingPage {
            orders: page.orders.into_iter().map(with_name).collect(),
            next_cursor: page.next_cursor,
        })
    }

    /// Ships all of the file's orders, or none. The ledger judges the readable rows even when
    /// others are refused already, so that one answer names every fault.
    ///
    /// After an error the file may have been applied, and it is safe to send it again.
    pub async fn ship(
        &self,
        file: TrackingFile,
        actor: Actor,
        is_dry_run: bool,
    ) -> Result<UploadedShipments> {
        let commit = if is_dry_run || !file.refused.is_empty() {
            Commit::Never
        } else {
            Commit::IfAllGranted
        };
        let parcels = file.parcels.iter();
        let requests = parcels.map(|parcel| (parcel.order, parcel.request.clone()));
        let requests = requests.collect();
        let answers = self.orders.ship_all(requests, actor, commit).await?;

        let mut outcome = UploadedShipments {
            refused: file.refused,
            warnings: file.warnings,
            ..UploadedShipments::default()
        };
        for (parcel, answer) in file.parcels.iter().zip(answers) {
            match answer {
                Ok(Shipped::Newly) => outcome.shipped += 1,
                Ok(Shipped::Corrected) => outcome.corrected += 1,
                Ok(Shipped::Unchanged) => outcome.unchanged += 1,
                Err(problem) => {
                    let refusal = |&row| RefusedRow {
                        row,
                        order: Some(parcel.order),
                        why: problem.detail.clone(),
                    };
                    outcome.refused.extend(parcel.rows.iter().map(refusal));
                }
            }
        }
        outcome.refused.sort_by_key(|refused| refused.row);
        outcome.applied = !is_dry_run && outcome.refused.is_empty();
        Ok(outcome)
    }
}
