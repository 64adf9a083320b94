//! How the edge speaks to the origin. It sends `Authorization: Bearer` with the edge's secret.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};

use crate::{input::to_json, jwt::Buyer, shopper::Look};

/// The buyer whose token the edge has checked, as base64url JSON so that any text survives.
pub const BUYER_HEADER: &str = "doorbuster-buyer";

/// The origin marks its answers with this, so the edge can tell them from a proxy's error page.
pub const ORIGIN_HEADER: &str = "doorbuster-origin";

/// On every answer of an origin that has no writable ledger: how many milliseconds old its copies
/// of the sales are.
pub const STALE_HEADER: &str = "doorbuster-stale";

/// The edge makes one up for each shopper's call that it passes on. The shopper and the origin's
/// log both get it.
pub const REQUEST_ID_HEADER: &str = "x-request-id";

/// What an isolate has refused since its last call, as `code=count` with commas between.
pub const REFUSALS_HEADER: &str = "doorbuster-refusals";

/// On a request for a sale's snapshot: who waits for it to open, as
/// [`crate::audience::Audience::report`] writes it.
pub const AUDIENCE_HEADER: &str = "doorbuster-audience";

/// On a request for a waiting room's snapshot: when the sale was created, in milliseconds, then
/// `=` and its [`crate::room::census::Census`].
pub const CENSUS_HEADER: &str = "doorbuster-census";

/// On a request for a sale's snapshot: [`crate::interest::News`] of who has asked for it. On the
/// answer, once the ledger has that: a [`crate::interest::Receipt`].
pub const INTEREST_HEADER: &str = "doorbuster-interest";

/// On a request for the index or for a code: the shop's [`Look`], as base64url JSON.
pub const LOOK_HEADER: &str = "doorbuster-look";

/// Followed by the token from a reminder's mail, on the edge and at the origin alike.
pub const UNSUBSCRIBE_PREFIX: &str = "/unsubscribe/";

/// Followed by a link's path. The link is the edge's word for what a buyer wants to wait for.
/// In a waiting room, `?key=` and their key follow.
pub const JOIN_PREFIX: &str = "/waitlist";

pub const INDEX_PATH: &str = "/snapshot/index";
pub const LISTING_PATH: &str = "/snapshot/listing";
/// The listing without items. An origin that is older than this form ignores the query, and sends
/// the whole listing.
pub const LIGHT_LISTING_PATH: &str = "/snapshot/listing?items=none";
/// Followed by a sale's id.
pub const SNAPSHOT_PREFIX: &str = "/snapshot/sales/";
/// Followed by a sale's id.
pub const WINNERS_PREFIX: &str = "/snapshot/winners/";
/// Followed by a sale's id.
pub const BLOCKED_PREFIX: &str = "/snapshot/blocked/";
/// Followed by a sale's id, and for a full part by `/part?` and its name.
pub const ROSTER_PREFIX: &str = "/snapshot/roster/";

pub fn encode_buyer(buyer: &Buyer) -> String {
    BASE64.encode(to_json(buyer))
}

pub fn decode_buyer(header: &[u8]) -> Option<Buyer> {
    serde_json::from_slice(&BASE64.decode(header).ok()?).ok()
}

pub fn encode_look(look: &Look) -> String {
    BASE64.encode(to_json(look))
}

pub fn decode_look(header: &[u8]) -> Option<Look> {
    serde_json::from_slice(&BASE64.decode(header).ok()?).ok()
}
