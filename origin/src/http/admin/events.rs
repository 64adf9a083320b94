//! The admin routes for events, and for the webhooks that deliver them.

use std::marker::PhantomData;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use doorbuster_shared::event::Redelivered;
use doorbuster_shared::page::{self, EventPage};
use doorbuster_shared::problem::Code;
use schemars::JsonSchema;
use serde::Serialize;

use super::queries::{EventQuery, RedeliveryQuery, WebhookQuery};
use super::route::{Route, Shared};
use super::signature::Described;
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::extract::{NoBody, Path, Query};
use crate::http::openapi::{Access, Operation};
use crate::model::staff::Role;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/events", events)
            .named("list_events", "The event feed, oldest first")
            .open_to(Access::Shop)
            .also_for(&[Role::Support, Role::Warehouse]),
        Route::get("/admin/webhooks", webhooks)
            .named("list_webhooks", "How each event's delivery stands"),
        Route::post("/admin/webhooks/redeliver", redeliver_dead)
            .named("redeliver_dead_webhooks", "Sends every dead webhook again")
            .refuses(&[Code::WrongState]),
        Route::post("/admin/webhooks/{event}/redeliver", redeliver)
            .named("redeliver_webhook", "Sends one webhook again"),
    ]
}

/// Only for the OpenAPI document. The shared type is as released, and cannot gain a field.
#[derive(JsonSchema)]
#[schemars(description = "")]
#[expect(dead_code, reason = "only its schema is used")]
struct WebhookPage {
    #[serde(flatten)]
    page: page::WebhookPage,
    /// False if no webhook address is set. Those that are `pending` are then not being tried.
    is_sending: bool,
}

/// A page with the fields of `T`. It is of another type, which also has room for events that a
/// newer origin wrote.
struct Widened<T>(Response, PhantomData<T>);

impl<T> Widened<T> {
    fn of(page: impl Serialize) -> Self {
        Self(Reply(page).into_response(), PhantomData)
    }
}

impl<T> IntoResponse for Widened<T> {
    fn into_response(self) -> Response {
        self.0
    }
}

impl<T: JsonSchema> Described for Widened<T> {
    fn describe(operation: Operation) -> Operation {
        operation.answers::<T>(200)
    }
}

async fn events(State(app): Shared, Query(query): Query<EventQuery>) -> Result<Widened<EventPage>> {
    let page = query.page();
    app.events.feed(query.order, &page).await.map(Widened::of)
}

async fn webhooks(
    State(app): Shared,
    Query(query): Query<WebhookQuery>,
) -> Result<Widened<WebhookPage>> {
    let page = query.page();
    app.webhooks.list(query.state, &page).await.map(Widened::of)
}

async fn redeliver(
    State(app): Shared,
    Path(id): Path<String>,
    _: NoBody,
) -> Result<Reply<Redelivered>> {
    let count = app.webhooks.redeliver(&id).await?;
    Ok(Reply(Redelivered { count }))
}

async fn redeliver_dead(
    State(app): Shared,
    Query(query): Query<RedeliveryQuery>,
    _: NoBody,
) -> Result<Reply<Redelivered>> {
    let count = if query.pending {
        app.webhooks.redeliver_all().await?
    } else {
        app.webhooks.redeliver_dead().await?
    };
    Ok(Reply(Redelivered { count }))
}
