//! What every page needs before it knows of any sale: its document, the clock and the shop's look.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::shopper::Clock;

use crate::platform::{call::Call, host};
use crate::rules::reply::Reply;

/// The same document serves every page, and its script reads the address. The answer is `internal`
/// if the document cannot be had.
pub async fn page(call: &Call<'_>) -> Result<Reply, Problem> {
    let html = host::index_html(call.env, call.target.site)
        .await
        .map_err(|error| {
            let detail = format!("the ASSETS binding failed: {error}");
            Problem::new(Code::Internal, detail)
        })?;
    let turnstile = call.settings().turnstile.as_ref();
    let widget_site = turnstile.map(|turnstile| turnstile.url.as_str());
    Ok(Reply::page(html, widget_site))
}

/// `GET /api/time`
pub fn time() -> Reply {
    let now_ms = host::now().ms();
    Reply::json(200, &Clock { now_ms })
}

/// `GET /api/shop`
pub fn shop(call: &Call<'_>) -> Reply {
    Reply::json(200, &call.settings().shop)
}
