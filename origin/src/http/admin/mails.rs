//! The admin routes for mail. Where it is not set up, they answer `not_found`.

use axum::extract::State;
use doorbuster_shared::email::Email;
use doorbuster_shared::event::Redelivered;
use doorbuster_shared::page::PageQuery;
use doorbuster_shared::problem::Code;
use doorbuster_shared::values::PageSize;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::queries::RedeliveryQuery;
use super::route::{Route, Shared};
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::extract::{Json, NoBody, Path, Query};
use crate::model::mail::{MailPage, MailState};
use crate::model::staff::Role;

pub fn routes() -> Vec<Route> {
    let routes = [
        Route::get("/admin/mails", list)
            .named("list_mails", "How each mail's delivery stands")
            .also_for(&[Role::Support]),
        Route::post("/admin/mails/redeliver", redeliver_dead)
            .named("redeliver_dead_mails", "Tries every dead mail again"),
        Route::post("/admin/mails/{mail}/redeliver", redeliver)
            .named("redeliver_mail", "Tries one dead mail again")
            .also_for(&[Role::Support]),
        Route::post("/admin/mails/test", test)
            .named("send_test_mail", "Sends a sample at once, past the queue"),
    ];
    routes.map(|route| route.refuses(&[Code::NotFound])).into()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MailQuery {
    state: Option<MailState>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    #[serde(default)]
    limit: PageSize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TestMail {
    to: Email,
}

#[derive(Serialize, JsonSchema)]
struct TestMailResult {
    /// Why the SMTP server did not take it. Null if it did.
    error: Option<String>,
}

async fn list(State(app): Shared, Query(query): Query<MailQuery>) -> Result<Reply<MailPage>> {
    let MailQuery {
        state,
        cursor,
        limit,
    } = query;
    let page = PageQuery { cursor, limit };
    app.mailer()?.post.list(state, &page).await.map(Reply)
}

async fn redeliver(
    State(app): Shared,
    Path(id): Path<String>,
    _: NoBody,
) -> Result<Reply<Redelivered>> {
    let count = app.mailer()?.post.redeliver(Some(&id)).await?;
    Ok(Reply(Redelivered { count }))
}

async fn redeliver_dead(
    State(app): Shared,
    Query(query): Query<RedeliveryQuery>,
    _: NoBody,
) -> Result<Reply<Redelivered>> {
    let post = &app.mailer()?.post;
    let count = if query.pending {
        post.redeliver_all().await?
    } else {
        post.redeliver(None).await?
    };
    Ok(Reply(Redelivered { count }))
}

async fn test(State(app): Shared, Json(mail): Json<TestMail>) -> Result<Reply<TestMailResult>> {
    let error = app.mailer()?.post.send_sample(&mail.to).await?;
    Ok(Reply(TestMailResult { error }))
}
