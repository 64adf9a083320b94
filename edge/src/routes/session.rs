//! Logging in and out, and who is logged in.

use doorbuster_shared::{problem::Problem, shopper::Me};

use crate::platform::{call::Call, host};
use crate::rules::{reply::Reply, session};

/// `POST /session`
pub fn log_in(call: &Call<'_>, form: &[u8]) -> Result<Reply, Problem> {
    let keys = &call.settings().buyer_keys;
    session::log_in(form, call.target.site, keys, host::now())
}

/// `DELETE /session`
pub fn log_out(call: &Call<'_>) -> Reply {
    session::log_out(call.target.site)
}

/// `GET /api/me`
pub fn me(call: &Call<'_>) -> Result<Reply, Problem> {
    let session = call.session(host::now())?;
    let me = Me {
        buyer: session.buyer.id,
        name: session.buyer.name,
        email: session.buyer.email,
        expires_at: session.expires_at,
        groups: session.groups,
        login_url: call.settings().login_url.clone(),
        logout_url: call.settings().logout_url.clone(),
    };
    Ok(Reply::json(200, &me))
}
