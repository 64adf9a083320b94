//! Logging in and out, and who is logged in.

use doorbuster_shared::{jwt::Session, problem::Problem, shopper::Me};

use crate::platform::{call::Call, host};
use crate::rules::{oidc::flow, reply::Reply, session, sign_in};

/// `POST /session`
pub fn log_in(call: &Call<'_>, form: &[u8]) -> Result<Reply, Problem> {
    let keys = &call.settings().buyer_keys;
    session::log_in(form, call.target.site, keys, host::now())
}

/// `DELETE /session`
pub fn log_out(call: &Call<'_>) -> Reply {
    let site = call.target.site;
    let reply = session::log_out(site);
    match call.settings().oidc {
        Some(_) => reply.with("set-cookie", flow::noting_log_out(site)),
        None => reply,
    }
}

/// `GET /api/me`
pub fn me(call: &Call<'_>) -> Result<Reply, Problem> {
    let session = call.session(host::now())?;
    Ok(Reply::json(200, &describe(call, session)))
}

/// Only a buyer who came with the shop's token has a login there to end.
pub fn describe(call: &Call<'_>, session: Session) -> Me {
    let settings = call.settings();
    let is_shops = !sign_in::is_own_id(&session.buyer.id);
    Me {
        buyer: session.buyer.id,
        name: session.buyer.name,
        email: session.buyer.email,
        expires_at: session.expires_at,
        groups: session.groups,
        login_url: settings.login_url.clone(),
        logout_url: settings.logout_url.clone().filter(|_| is_shops),
    }
}
