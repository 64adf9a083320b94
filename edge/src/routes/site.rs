//! What every page needs before it knows of any sale: the clock and the shop's look.

use doorbuster_shared::shopper::Clock;

use crate::platform::{call::Call, host};
use crate::rules::reply::Reply;

/// `GET /api/time`
pub fn time() -> Reply {
    let now_ms = host::now().ms();
    Reply::json(200, &Clock { now_ms })
}

/// `GET /api/shop`
pub fn shop(call: &Call<'_>) -> Reply {
    Reply::json(200, &call.settings().shop)
}
