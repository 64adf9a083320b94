//! A buyer's own entries, in draws and on waitlists. A draw is entered as a purchase is made, by a
//! link.

use doorbuster_shared::{forward, ids::SaleId, problem::Problem};

use super::{forwarding, purchase};
use crate::platform::{call::Call, host, snapshots, throttling, upstream};
use crate::rules::{links::Purpose, reply::Reply};

/// `GET /api/entries`
pub async fn list(call: &Call<'_>) -> Result<Reply, Problem> {
    forwarding::list(call, "/entries").await
}

/// `GET /api/sales/{id}/entry`
pub async fn show(call: &Call<'_>, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
    check_may_have_entry(call, id).await?;
    forwarding::one(call, &format!("/sales/{id}/entry"), body).await
}

/// `POST /api/sales/{id}/waitlist`. The buyer passes the checks for a link, and the edge sends that
/// link to the origin itself.
pub async fn join(call: &Call<'_>, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
    let session = throttling::pass_buyer(call).await?;
    let (link, key) = purchase::issue_link(call, id, &session, Purpose::JoinWaitlist, body).await?;

    let query = key.map(|key| format!("?key={}", key.0)).unwrap_or_default();
    let path = format!("{}{}{query}", forward::JOIN_PREFIX, link.url);
    let reply = upstream::forward(call, "POST", &path, &session.buyer).await;
    // The ledger refused what the snapshot allowed, so the snapshot may be behind.
    if reply.status == 409 {
        let cause = format!("join {id} {}", session.buyer.id);
        call.isolate.store.hasten_refresh(id, &cause, host::now());
    }
    Ok(reply)
}

/// `POST /api/sales/{id}/waitlist/leave`
pub async fn leave(call: &Call<'_>, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
    check_may_have_entry(call, id).await?;
    forwarding::one(call, &format!("/sales/{id}/leave"), body).await
}

/// Refuses a caller with no login, and says `not_found` if the sale can have no entries. Neither
/// reaches the origin or counts against a throttle.
async fn check_may_have_entry(call: &Call<'_>, id: &SaleId) -> Result<(), Problem> {
    call.session(host::now())?;
    let view = snapshots::sale(call, id).await?;
    let sale = &view.snapshot.sale;
    if sale.draw.is_some() || sale.waitlist || sale.entries > 0 {
        Ok(())
    } else {
        Err(Problem::not_found("entry"))
    }
}
