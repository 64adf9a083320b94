//! Counts a request against its buyer and its address, and refuses whoever has asked too often.

use doorbuster_shared::{jwt::Session, problem::Problem, timestamp::Timestamp};
use worker::console_warn;

use super::{call::Call, host, isolate::Limiter};
use crate::rules::throttle;

const BINDING_TIMEOUT_MS: u32 = 1_000;

/// The session of a buyer who is within both throttles. Anyone past one hears `rate_limited`, and
/// anyone else with no valid token hears `unauthorized`.
pub async fn pass_buyer(call: &Call<'_>) -> Result<Session, Problem> {
    let now = host::now();
    match call.session(now) {
        Ok(session) => {
            count_buyer(call, &session, now).await?;
            Ok(session)
        }
        Err(unauthorized) => {
            count_stranger(call, now).await?;
            Err(unauthorized)
        }
    }
}

/// For a route that needs no login, and can reach the origin. The only refusal is `rate_limited`.
/// A login gets past a stranger's flood.
pub async fn pass_anyone(call: &Call<'_>) -> Result<(), Problem> {
    let now = host::now();
    let Err(rate_limited) = count_stranger(call, now).await else {
        return Ok(());
    };
    let Ok(session) = call.session(now) else {
        return Err(rate_limited);
    };
    count_buyer(call, &session, now).await
}

/// As [`pass_anyone`], for a route that sends or tries a code. Each has a far tighter limit of its
/// own. That comes first, so what a script sends past it does not shut its address.
pub async fn pass_login(call: &Call<'_>) -> Result<(), Problem> {
    let address = throttle::address_key(call.address().as_deref());
    let key = format!("{} {address}", call.target.path);
    count(call, &call.isolate.logins, &key, host::now()).await?;
    pass_anyone(call).await
}

/// The buyer's own limit comes first, also while their address is shut. What they send past it is
/// charged to them alone, so one person's flood neither shuts out an office or a mobile network,
/// nor keeps it shut.
async fn count_buyer(call: &Call<'_>, session: &Session, now: Timestamp) -> Result<(), Problem> {
    let buyer = format!("buyer {}", session.buyer.id);
    count(call, &call.isolate.buyers, &buyer, now).await?;
    let address = throttle::address_key(call.address().as_deref());
    count(call, &call.isolate.addresses, &address, now).await
}

/// Those at an address who have no login cannot be told apart. Together they have an address's
/// limit of their own, and use up no more of the address's than one buyer could.
async fn count_stranger(call: &Call<'_>, now: Timestamp) -> Result<(), Problem> {
    let address = throttle::address_key(call.address().as_deref());
    let strangers = format!("strangers {address}");
    count(call, &call.isolate.addresses, &strangers, now).await?;
    let as_one_buyer = count(call, &call.isolate.buyers, &strangers, now).await;
    if as_one_buyer.is_ok() {
        count(call, &call.isolate.addresses, &address, now).await?;
    }
    Ok(())
}

/// Counts in the isolate, and if that passes, in the binding. A binding that fails or is slow lets
/// the request pass: the isolate's own count still stands, so the sale need not stop.
async fn count(
    call: &Call<'_>,
    limiter: &Limiter,
    key: &str,
    now: Timestamp,
) -> Result<(), Problem> {
    let refuse = |wait_ms| {
        let detail = format!("too many requests from this {}", limiter.subject);
        Problem::rate_limited(detail, wait_ms)
    };
    limiter.local.borrow_mut().count(key, now).map_err(refuse)?;

    let Some(binding) = limiter.binding else {
        return Ok(());
    };
    let limit = async { call.env.rate_limiter(binding)?.limit(key.into()).await };
    match host::within(BINDING_TIMEOUT_MS, limit).await {
        Ok(outcome) if outcome.success => Ok(()),
        Ok(_) => Err(refuse(throttle::WINDOW_MS)),
        Err(error) => {
            console_warn!("the {binding} binding failed: {error}");
            Ok(())
        }
    }
}
