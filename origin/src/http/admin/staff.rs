//! The admin routes for the staff and their activity.

use axum::{extract::State, response::NoContent};
use doorbuster_shared::problem::Code::WrongState;
use doorbuster_shared::values::Name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activity::{About, Recorded};
use super::caller::Caller;
use super::queries::ActivityQuery;
use super::route::{EVERY_ROLE, Route, Shared};
use crate::error::Result;
use crate::http::answer::{Created, Reply};
use crate::http::extract::{Json, Path, Query};
use crate::model::staff::{ActivityFilter, ActivityPage, Member, Role};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/me", me)
            .named("get_me", "Whose key this is, and what it may do")
            .also_for(EVERY_ROLE),
        Route::post("/admin/staff", add)
            .named(
                "add_staff",
                "Makes a named key with a role, and shows it once",
            )
            .only_for_the_owner()
            .refuses(&[WrongState]),
        Route::get("/admin/staff", list)
            .named("list_staff", "Who has a key, oldest first")
            .only_for_the_owner(),
        Route::delete("/admin/staff/{staff}", revoke)
            .named("revoke_staff", "Revokes a key, on every origin within 5 s")
            .only_for_the_owner(),
        Route::get("/admin/activity", activity)
            .named("list_activity", "Who changed what, newest first"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Me {
    name: String,
    role: Role,
    /// The ids of the operations that the key opens.
    may: Vec<&'static str>,
    /// Where shoppers reach the edge, if the origin has been told.
    edge_url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewMember {
    name: Name,
    #[schemars(with = "String", extend("enum" = Role::OF_STAFF))]
    role: Role,
}

#[derive(Serialize, JsonSchema)]
struct MemberWithKey {
    #[serde(flatten)]
    member: Member,
    /// Only its hash is stored.
    key: String,
}

#[derive(Serialize, JsonSchema)]
struct StaffList {
    staff: Vec<Member>,
}

async fn me(State(app): Shared, Caller(actor): Caller) -> Reply<Me> {
    Reply(Me {
        may: super::operations_open_to(actor.role),
        name: actor.name,
        role: actor.role,
        edge_url: app.edge_url.clone(),
    })
}

async fn add(
    State(app): Shared,
    Json(request): Json<NewMember>,
) -> Result<Recorded<Created<MemberWithKey>>> {
    let (member, key) = app.staff.add(&request.name, request.role).await?;
    let about = About::subject(&member.name);
    Ok(Recorded(about, Created(MemberWithKey { member, key })))
}

async fn list(State(app): Shared) -> Result<Reply<StaffList>> {
    let staff = app.staff.list().await?;
    Ok(Reply(StaffList { staff }))
}

async fn revoke(State(app): Shared, Path(id): Path<u32>) -> Result<Recorded<NoContent>> {
    let name = app.staff.revoke(id).await?;
    Ok(Recorded(About::subject(&name), NoContent))
}

async fn activity(
    State(app): Shared,
    Query(query): Query<ActivityQuery>,
) -> Result<Reply<ActivityPage>> {
    let page = query.page();
    let filter = ActivityFilter {
        who: query.who,
        sale: query.sale,
        order: query.order,
    };
    app.staff.activity(&filter, &page).await.map(Reply)
}
