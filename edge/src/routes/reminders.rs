//! A mail to a buyer before a sale starts, and the way to have no more.

use doorbuster_shared::{ids::SaleId, problem::Problem};

use super::forwarding;
use crate::platform::exchange::Request;
use crate::platform::{call::Call, host, snapshots, throttling, upstream};
use crate::rules::{reminders, reply::Reply};

/// `GET`, `POST` and `DELETE /api/sales/{id}/reminder`. Only a buyer who can still be reminded
/// reaches the origin, so the crowd of a sale that is on does not.
pub async fn pass_on(call: &Call<'_>, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
    let session = call.session(host::now())?;
    snapshots::require_mail(call).await?;
    let view = snapshots::sale(call, id).await?;
    if session.buyer.email.is_none() {
        return Err(Problem::invalid(
            "a reminder needs an e-mail address, and the buyer token has no `email`",
        ));
    }
    reminders::check_upcoming(&view.snapshot, &session.groups, host::now())?;
    forwarding::one(call, &format!("/sales/{id}/reminder"), body).await
}

/// `POST /unsubscribe/{token}`. A mail's provider may send it, as in RFC 8058, so it needs no
/// session and its body is ignored.
pub async fn unsubscribe(call: &Call<'_>) -> Result<Reply, Problem> {
    let path = call.target.path;
    reminders::check_unsubscribe_path(path)?;
    throttling::pass_anyone(call).await?;
    Ok(upstream::pass_on(call, Request::new("POST", path)).await)
}
