//! A waiting room's routes. Both are answered from the isolate's copies.

use std::time::Duration;

use doorbuster_shared::link::LinkRequest;
use doorbuster_shared::room::{LONGEST_SWEEP_WAIT_MS, key::LineKey, wire::RoomRequest};
use doorbuster_shared::{blocked, ids::SaleId, input::from_json, jwt::Session, problem::Problem};
use worker::Delay;

use crate::platform::snapshots::{self, SaleView};
use crate::platform::{call::Call, census, challenge, host, throttling};
use crate::rules::room::{self, Visit};
use crate::rules::{links::Purpose, reply::Reply, turnstile};

/// `GET /api/sales/{id}/room`
pub async fn status(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let view = snapshots::sale(call, id).await?;
    let crowd = &mut view.memory.crowd.borrow_mut();
    let status = room::status(&view.snapshot, crowd, host::now())?;
    Ok(Reply::json(200, &status).with("cache-control", "public, max-age=1"))
}

/// `POST /api/sales/{id}/room`. It stores nothing: the ticket is all there is of a place.
///
/// Only joining counts against the throttles, so that waiting never shuts a shopper, or their
/// address, out of their turn.
pub async fn ask(call: &Call<'_>, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
    // A slow check below must not make anyone late.
    let arrived_at = host::now();
    let request = from_json::<RoomRequest>(body);
    let is_waiting = request
        .as_ref()
        .is_ok_and(|it| it.ticket.is_some() && it.turnstile_token.is_none());
    let session = match call.session(arrived_at) {
        Ok(session) if is_waiting => session,
        _ => throttling::pass_buyer(call).await?,
    };
    let request = request?;

    let view = snapshots::sale(call, id).await?;
    let visit = Visit::new(&view.snapshot, &session, arrived_at)?;
    let mut ticket = visit.ticket(request.ticket.as_ref())?;
    let skus = request.skus.unwrap_or_default();
    let chosen = visit.positions(&skus)?;
    if snapshots::is_blocked(call, id, &view, &session.buyer.id).await {
        return Err(blocked::refusal());
    }
    if view.snapshot.sale.turnstile && !ticket.has_passed_challenge {
        challenge::check(call, request.turnstile_token.as_ref()).await?;
        ticket.has_passed_challenge = true;
    }

    let (turn, seconds) = visit.turn(ticket, &chosen, &mut view.memory.crowd.borrow_mut())?;
    census::pass_on_soon(call, id, &view.memory);
    snapshots::count_asker(call, &view, &session, &skus);
    Ok(Reply::json(200, &turn).with("retry-after", seconds.to_string()))
}

/// Gives the key of a ticket whose turn it is, with the sale as it is by then.
///
/// In a sweep the request is held until the ticket's moment. So the order is kept to the
/// millisecond, and asking again gains nothing.
pub(super) async fn wait_for_turn(
    call: &Call<'_>,
    id: &SaleId,
    session: &Session,
    request: &LinkRequest,
    purpose: Purpose,
    view: SaleView,
) -> Result<(LineKey, SaleView), Problem> {
    let now = host::now();
    let (ticket, passage) = Visit::new(&view.snapshot, session, now)?.pass(
        request.ticket.as_ref(),
        &request.lines,
        purpose,
        &mut view.memory.crowd.borrow_mut(),
    )?;
    if view.snapshot.sale.turnstile && !ticket.has_passed_challenge {
        let detail = "ticket: send it to the waiting room with a turnstile_token first";
        return Err(turnstile::failed(detail));
    }

    let wait_ms = passage.not_before.ms_since(now);
    if wait_ms == 0 || view.snapshot.check_units(&request.lines).is_err() {
        return Ok((passage.key, view));
    }
    // An edge whose clock is behind the origin's would hold it for longer than a page waits.
    if wait_ms > LONGEST_SWEEP_WAIT_MS {
        return Err(Problem::busy(
            "those ahead are being offered the units first",
        ));
    }
    Delay::from(Duration::from_millis(wait_ms.unsigned_abs())).await;
    Ok((passage.key, snapshots::sale(call, id).await?))
}
