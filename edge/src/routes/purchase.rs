//! A purchase, in its two requests: the buyer asks for a link, and then posts to it.

use doorbuster_shared::blocked;
use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::input::{NoFields, from_json};
use doorbuster_shared::jwt::Session;
use doorbuster_shared::link::{IssuedLink, Link, LinkRequest};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::room::key::LineKey;

use super::room;
use crate::platform::{call::Call, challenge, host, snapshots, throttling, upstream};
use crate::rules::links::{self, Ask, Purpose};
use crate::rules::reply::Reply;

/// `POST /api/sales/{id}/links`. It takes no unit and stores nothing, so a link that is lost or
/// never used costs nobody anything.
pub async fn ask_for_link(call: &Call<'_>, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
    let session = throttling::pass_buyer(call).await?;
    let (link, _) = issue_link(call, id, &session, Purpose::Buy, body).await?;
    Ok(Reply::json(201, &link))
}

/// Signs a link, or gives the first refusal of these: the body, the sale's existence, a waiting
/// room's turn, the rules in [`links::issue`], the sale's blocked buyers, and Turnstile.
///
/// Whatever the rules then say, the buyer counts as having asked. In a waiting room it gives the
/// ticket's key too.
pub async fn issue_link(
    call: &Call<'_>,
    id: &SaleId,
    session: &Session,
    purpose: Purpose,
    body: &[u8],
) -> Result<(IssuedLink, Option<LineKey>), Problem> {
    let mut request: LinkRequest = from_json(body)?;
    let turnstile_token = request.turnstile_token.take();
    let buyer = &session.buyer.id;
    let mut view = snapshots::sale(call, id).await?;
    let skus = request.lines.iter().map(|line| &line.sku);
    snapshots::count_asker(call, &view, session, skus);
    let mut line_key = None;
    if view.snapshot.sale.mode == Mode::WaitingRoom {
        let key;
        (key, view) = room::wait_for_turn(call, id, session, &request, purpose, view).await?;
        line_key = Some(key);
    }

    let ask = Ask {
        buyer,
        groups: &session.groups,
        purpose,
        request,
        now: host::now(),
        random: host::random(),
    };
    let link = links::issue(
        ask,
        &view.snapshot,
        view.age,
        &mut view.memory.arrivals.borrow_mut(),
        &call.settings().link_keys,
    )?;

    // The checks that can cost a request come last, so that only the admitted meet them.
    if snapshots::is_blocked(call, id, &view, buyer).await {
        return Err(blocked::refusal());
    }
    if view.snapshot.sale.turnstile && line_key.is_none() {
        challenge::check(call, turnstile_token.as_ref()).await?;
    }
    Ok((link, line_key))
}

/// `POST /buy/{link}`. An authentic link goes to the origin whatever its age or the stock, because
/// it may be a winner's retry.
///
/// If no origin answers in time, the buyer hears `busy`. The order may have been made all the same,
/// and the same link leads back to it.
pub async fn buy(call: &Call<'_>, body: &[u8]) -> Result<Reply, Problem> {
    let Session { buyer, .. } = throttling::pass_buyer(call).await?;
    from_json::<NoFields>(body)?;
    let path = call.target.path;
    let link = Link::verify(path, &buyer.id, &call.settings().link_keys)?;

    let reply = upstream::forward(call, "POST", path, &buyer).await;
    if is_sold_out(&reply) {
        let cause = format!("buy {}", link.order_id);
        let store = &call.isolate.store;
        store.hasten_refresh(&link.sale, &cause, host::now());
    }
    Ok(reply)
}

fn is_sold_out(reply: &Reply) -> bool {
    reply.status == 409
        && serde_json::from_str::<Problem>(reply.text())
            .is_ok_and(|problem| problem.code == Code::SoldOut)
}
