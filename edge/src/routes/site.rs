//! What every page needs before it knows of any sale: the clock and the shop's look.

use doorbuster_shared::shopper::Clock;

use crate::platform::{call::Call, host, snapshots};
use crate::rules::reply::Reply;

/// `GET /api/time`
pub fn time() -> Reply {
    let now_ms = host::now().ms();
    Reply::json(200, &Clock { now_ms })
}

/// `GET /api/shop`. While no origin answers, it offers codes by e-mail if the last one did.
pub async fn shop(call: &Call<'_>) -> Reply {
    let mut shop = call.settings().shop.clone();
    shop.sign_in.email = snapshots::has_mail(call).await.unwrap_or(false);
    Reply::json(200, &shop)
}
