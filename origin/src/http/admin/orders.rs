//! The admin routes for orders, their buyers and their events.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode, response::Response};
use doorbuster_shared::event::{DeliveryState, Redelivered};
use doorbuster_shared::ids::{BuyerId, OrderId, PaymentId, SaleId};
use doorbuster_shared::order::{EraseRequest, ExtendRequest, PayRequest, RefundRequest};
use doorbuster_shared::order_state::{Action, OrderState};
use doorbuster_shared::{input::NoFields, page::PageQuery, values::PageSize};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::http::answer::ok;
use crate::http::app::App;
use crate::http::extract::{Json, Path, Query};
use crate::model::{OrderChange, OrderFilter};

type Shared = State<Arc<App>>;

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
    payment_id: PaymentId
});
list_query!(EntryQuery { buyer: BuyerId });
list_query!(EventQuery { order: OrderId });
list_query!(WebhookQuery {
    state: DeliveryState
});

async fn find(app: &App, sale: Option<SaleId>, query: OrderQuery) -> Result<Response> {
    let page = query.page();
    let OrderQuery {
        state,
        buyer,
        payment_id,
        ..
    } = query;
    ok(&app
        .orders
        .list(
            &OrderFilter {
                sale,
                state,
                buyer,
                payment_id,
            },
            &page,
        )
        .await?)
}

pub async fn list(State(app): Shared, Query(query): Query<OrderQuery>) -> Result<Response> {
    find(&app, None, query).await
}

pub async fn list_in_sale(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<OrderQuery>,
) -> Result<Response> {
    find(&app, Some(id), query).await
}

pub async fn show(State(app): Shared, Path(id): Path<OrderId>) -> Result<Response> {
    ok(&app.orders.show(id, None).await?)
}

async fn change(app: &App, id: OrderId, change: OrderChange) -> Result<Response> {
    ok(&app.orders.change(id, None, &change).await?)
}

pub async fn pay(
    State(app): Shared,
    Path(id): Path<OrderId>,
    Json(payment): Json<PayRequest>,
) -> Result<Response> {
    change(&app, id, OrderChange::Pay(payment)).await
}

pub async fn cancel(
    State(app): Shared,
    Path(id): Path<OrderId>,
    _: Json<NoFields>,
) -> Result<Response> {
    change(&app, id, OrderChange::Act(Action::CancelByOperator)).await
}

pub async fn ship(
    State(app): Shared,
    Path(id): Path<OrderId>,
    _: Json<NoFields>,
) -> Result<Response> {
    change(&app, id, OrderChange::Act(Action::Ship)).await
}

pub async fn extend(
    State(app): Shared,
    Path(id): Path<OrderId>,
    Json(request): Json<ExtendRequest>,
) -> Result<Response> {
    change(&app, id, OrderChange::Extend(request.pay_by)).await
}

pub async fn refund(
    State(app): Shared,
    Path(id): Path<OrderId>,
    Json(request): Json<RefundRequest>,
) -> Result<Response> {
    change(
        &app,
        id,
        OrderChange::Act(Action::Refund {
            restock: request.restock,
        }),
    )
    .await
}

pub async fn erase_buyer(
    State(app): Shared,
    Json(request): Json<EraseRequest>,
) -> Result<StatusCode> {
    app.orders
        .erase_buyer(&request.buyer)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

pub async fn events(State(app): Shared, Query(query): Query<EventQuery>) -> Result<Response> {
    ok(&app.events.feed(query.order, &query.page()).await?)
}

pub async fn webhooks(State(app): Shared, Query(query): Query<WebhookQuery>) -> Result<Response> {
    ok(&app.webhooks.list(query.state, &query.page()).await?)
}

pub async fn redeliver(
    State(app): Shared,
    Path(id): Path<String>,
    _: Json<NoFields>,
) -> Result<Response> {
    ok(&Redelivered {
        count: app.webhooks.redeliver(&id).await?,
    })
}

pub async fn redeliver_dead(State(app): Shared, _: Json<NoFields>) -> Result<Response> {
    ok(&Redelivered {
        count: app.webhooks.redeliver_dead().await?,
    })
}
