//! A shopper's calls that lead to mail: login codes and reminders.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, NoContent, Response};
use doorbuster_shared::forward::{self, LOOK_HEADER};
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::sign_in::{CodeAttempt, CodeOrder};
use serde_json::json;

use super::shopper::{Vouched, if_room, in_time};
use crate::error::Result;
use crate::http::app::App;
use crate::http::extract::{Json, Path};

pub fn hear_look(app: &App, headers: &HeaderMap) {
    if let Some(mailer) = &app.mailer
        && let Some(header) = headers.get(LOOK_HEADER)
        && let Some(look) = forward::decode_look(header.as_bytes())
    {
        mailer.looks.hear(look);
    }
}

pub async fn send_code(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    Json(order): Json<CodeOrder>,
) -> Result<Response> {
    hear_look(&app, &headers);
    let codes = &app.mailer()?.codes;
    let sending = async { codes.send(order).await.map(|()| json!({})) };
    Ok((StatusCode::ACCEPTED, if_room(&app, sending).await?).into_response())
}

/// Purchases do not shed it: a winner may be signing in to pay, and the code will not keep.
pub async fn check_code(
    State(app): State<Arc<App>>,
    Json(attempt): Json<CodeAttempt>,
) -> Result<Response> {
    in_time(app.mailer()?.codes.check(attempt)).await
}

pub async fn show_reminder(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let reminders = &app.mailer()?.reminders;
    let sale = app.catalog.find(&id).await?;
    if_room(&app, reminders.show(&sale, &buyer)).await
}

pub async fn set_reminder(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let reminders = &app.mailer()?.reminders;
    let sale = app.catalog.find(&id).await?;
    let answer = if_room(&app, reminders.set(&sale, buyer)).await?;
    Ok((StatusCode::CREATED, answer).into_response())
}

pub async fn end_reminder(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<NoContent> {
    let reminders = &app.mailer()?.reminders;
    let sale = app.catalog.find(&id).await?;
    if_room(&app, reminders.end(&sale, &buyer)).await?;
    Ok(NoContent)
}

/// Purchases do not shed it, since a mail's provider may not try again.
pub async fn unsubscribe(
    State(app): State<Arc<App>>,
    Path(token): Path<String>,
) -> Result<Response> {
    let reminders = &app.mailer()?.reminders;
    in_time(async { reminders.unsubscribe(&token).await.map(|()| json!({})) }).await
}
