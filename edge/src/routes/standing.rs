//! What a buyer has in a sale.

use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::standing::{Standing, StandingQuery};
use doorbuster_shared::{
    ids::SaleId, input::from_query, limits, page::OrderPage, problem::Problem,
};
use serde::de::DeserializeOwned;

use crate::platform::rosters::{self, Finding};
use crate::platform::{call::Call, host, snapshots, throttling, upstream};
use crate::rules::{reply::Reply, standing};

/// `GET /api/sales/{id}/mine`. A buyer who is not in the sale's roster neither reaches the origin
/// nor counts against a throttle. If the edge cannot know whether they are, the refusal is `busy`.
pub async fn show(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let Session { buyer, .. } = call.session(host::now())?;
    let StandingQuery { fresh } = from_query(call.target.query.as_bytes())?;
    let view = snapshots::sale(call, id).await?;
    if !fresh {
        match rosters::look_up(call, id, &view, &buyer.id).await? {
            Finding::Nothing => return Ok(Reply::json(200, &Standing::default())),
            Finding::Something => {}
            Finding::NoRoster if call.isolate.store.may_ask_without_roster(host::now()) => {}
            Finding::NoRoster => return Err(standing::unknown()),
        }
    }

    throttling::pass_buyer(call).await?;
    let reply = upstream::forward(call, "GET", &format!("/sales/{id}/mine"), &buyer).await;
    if reply.status == 404 {
        return ask_as_released(call, id, &buyer).await;
    }
    Ok(reply)
}

/// For an origin that lacks the route. The refusal is `busy`, also for a buyer with more orders
/// than a page holds.
async fn ask_as_released(call: &Call<'_>, id: &SaleId, buyer: &Buyer) -> Result<Reply, Problem> {
    // The entry first, so that one which has won comes with its order.
    let entry = upstream::forward(call, "GET", &format!("/sales/{id}/entry"), buyer).await;
    let entry = match entry.status {
        404 => None,
        _ => Some(read(&entry)?),
    };
    let path = format!("/orders?limit={}", limits::PAGE);
    let page: OrderPage = read(&upstream::forward(call, "GET", &path, buyer).await)?;
    if page.next_cursor.is_some() {
        return Err(standing::unknown());
    }
    Ok(Reply::json(200, &standing::compose(id, page.orders, entry)))
}

fn read<T: DeserializeOwned>(reply: &Reply) -> Result<T, Problem> {
    if reply.status != 200 {
        return Err(standing::unknown());
    }
    serde_json::from_str(reply.text()).map_err(|_| standing::unknown())
}
