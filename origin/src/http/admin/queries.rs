//! The queries of the lists that have filters.

use doorbuster_shared::ids::{BuyerId, OrderId, PaymentId, SaleId};
use doorbuster_shared::values::{Name, PageSize};
use doorbuster_shared::{event::DeliveryState, order_state::OrderState};
use doorbuster_shared::{order::Reference, page::PageQuery};
use schemars::JsonSchema;
use serde::Deserialize;

/// A list's query: its filters, and the fields of [`PageQuery`]. serde cannot both flatten and
/// refuse unknown fields.
macro_rules! list_query {
    ($name:ident { $($filter:ident: $type:ty),* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $(pub $filter: Option<$type>,)*
            /// The `next_cursor` of the page before.
            cursor: Option<String>,
            #[serde(default)]
            limit: PageSize,
        }

        impl $name {
            pub fn page(&self) -> PageQuery {
                PageQuery { cursor: self.cursor.clone(), limit: self.limit }
            }
        }
    };
}

list_query!(OrderQuery {
    state: OrderState,
    buyer: BuyerId,
    payment_id: PaymentId,
    reference: Reference,
    test: bool,
    newest_first: bool
});
list_query!(ActivityQuery {
    who: Name,
    sale: SaleId,
    order: OrderId
});
list_query!(EntryQuery { buyer: BuyerId });
list_query!(EventQuery { order: OrderId });
list_query!(WebhookQuery {
    state: DeliveryState
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RedeliveryQuery {
    /// Also tries at once those that are waiting for a retry.
    #[serde(default)]
    pub pending: bool,
}
