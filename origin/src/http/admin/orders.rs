//! The admin routes for orders. The shop's key opens all of them.

use axum::extract::State;
use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::order::{ExtendRequest, Order, PayRequest, RefundRequest, ShipRequest};
use doorbuster_shared::problem::Code::{AmountMismatch, IdempotencyMismatch, WrongState};
use doorbuster_shared::{order_state::Action, page::OrderPage};

use super::bounds::Bound;
use super::caller::Caller;
use super::queries::OrderQuery;
use super::route::{Route, Shared};
use crate::http::answer::Reply;
use crate::http::extract::{Json, MayBeIdempotent, NoBody, Path, Query};
use crate::http::openapi::Access;
use crate::model::staff::Role;
use crate::model::{LinesRefund, OrderChange, OrderFilter, OrderRequest};
use crate::{error::Result, http::app::App};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/orders", list_in_sale)
            .named("list_sale_orders", "A sale's orders, in commit order")
            .also_for(&[Role::Support, Role::Warehouse])
            .open_to(Access::Shop),
        Route::get("/admin/orders", list)
            .named("list_orders", "Orders of all sales")
            .also_for(&[Role::Support, Role::Warehouse])
            .open_to(Access::Shop),
        Route::get("/admin/orders/{order}", show)
            .named("get_order", "An order")
            .also_for(&[Role::Support, Role::Warehouse])
            .open_to(Access::Shop),
        Route::post("/admin/orders/{order}/pay", pay)
            .named("pay_order", "Records a payment")
            .also_for(&[Role::Support])
            .open_to(Access::Shop)
            .within(Bound::OrderChanges)
            .unrecorded()
            .refuses(&[WrongState, AmountMismatch]),
        Route::post("/admin/orders/{order}/cancel", cancel)
            .named("cancel_order", "Cancels a hold for good")
            .also_for(&[Role::Support])
            .open_to(Access::Shop)
            .within(Bound::OrderChanges)
            .unrecorded()
            .refuses(&[WrongState]),
        Route::post("/admin/orders/{order}/ship", ship)
            .named(
                "ship_order",
                "Marks a paid order as shipped, or corrects its tracking",
            )
            .also_for(&[Role::Warehouse])
            .open_to(Access::Shop)
            .within(Bound::OrderChanges)
            .unrecorded()
            .refuses(&[WrongState]),
        Route::post("/admin/orders/{order}/extend", extend)
            .named("extend_order", "Lengthens a hold")
            .also_for(&[Role::Support])
            .open_to(Access::Shop)
            .within(Bound::OrderChanges)
            .unrecorded()
            .refuses(&[WrongState]),
        Route::post("/admin/orders/{order}/refund", refund)
            .named(
                "refund_order",
                "Refunds an order or some of its units, through Stripe if that took the money",
            )
            .also_for(&[Role::Support])
            .open_to(Access::Shop)
            .within(Bound::OrderChanges)
            .unrecorded()
            .refuses(&[WrongState, IdempotencyMismatch]),
        Route::post("/admin/orders/{order}/refund/retry", retry_refund)
            .named("retry_refund", "Asks Stripe again for a refund that failed")
            .also_for(&[Role::Support])
            .open_to(Access::Shop)
            .within(Bound::OrderChanges)
            .unrecorded()
            .refuses(&[WrongState]),
    ]
}

async fn find(app: &App, sale: Option<SaleId>, query: OrderQuery) -> Result<Reply<OrderPage>> {
    let page = query.page();
    let filter = OrderFilter {
        sale,
        state: query.state,
        buyers: app.buyers.matching(query.buyer).await?,
        payment_id: query.payment_id,
        reference: query.reference,
        test: query.test,
        newest_first: query.newest_first.unwrap_or(false),
    };
    app.orders.list(&filter, &page).await.map(Reply)
}

async fn list(State(app): Shared, Query(query): Query<OrderQuery>) -> Result<Reply<OrderPage>> {
    find(&app, None, query).await
}

async fn list_in_sale(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<OrderQuery>,
) -> Result<Reply<OrderPage>> {
    find(&app, Some(id), query).await
}

async fn show(State(app): Shared, Path(id): Path<OrderId>) -> Result<Reply<Order>> {
    app.orders.show(id, None).await.map(Reply)
}

async fn change(app: &App, id: OrderId, by: Caller, change: OrderChange) -> Result<Reply<Order>> {
    let request = OrderRequest {
        id,
        owner: None,
        actor: Some(by.0),
        change,
    };
    app.orders.change(request).await.map(Reply)
}

async fn pay(
    State(app): Shared,
    Path(id): Path<OrderId>,
    caller: Caller,
    Json(payment): Json<PayRequest>,
) -> Result<Reply<Order>> {
    change(&app, id, caller, OrderChange::Pay(payment)).await
}

async fn cancel(
    State(app): Shared,
    Path(id): Path<OrderId>,
    caller: Caller,
    _: NoBody,
) -> Result<Reply<Order>> {
    change(&app, id, caller, OrderChange::Act(Action::CancelByOperator)).await
}

async fn ship(
    State(app): Shared,
    Path(id): Path<OrderId>,
    caller: Caller,
    Json(request): Json<ShipRequest>,
) -> Result<Reply<Order>> {
    change(&app, id, caller, OrderChange::Ship(request)).await
}

async fn extend(
    State(app): Shared,
    Path(id): Path<OrderId>,
    caller: Caller,
    Json(request): Json<ExtendRequest>,
) -> Result<Reply<Order>> {
    change(&app, id, caller, OrderChange::Extend(request.pay_by)).await
}

async fn refund(
    State(app): Shared,
    Path(id): Path<OrderId>,
    caller: Caller,
    MayBeIdempotent { key, body }: MayBeIdempotent<RefundRequest>,
) -> Result<Reply<Order>> {
    let RefundRequest { restock, lines } = body;
    let refund = match lines {
        Some(lines) => OrderChange::RefundLines(LinesRefund {
            lines,
            restock,
            key: key?,
        }),
        None => OrderChange::Act(Action::Refund { restock }),
    };
    change(&app, id, caller, refund).await
}

async fn retry_refund(
    State(app): Shared,
    Path(id): Path<OrderId>,
    caller: Caller,
    _: NoBody,
) -> Result<Reply<Order>> {
    change(&app, id, caller, OrderChange::RetryRefund).await
}
