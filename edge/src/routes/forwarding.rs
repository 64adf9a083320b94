//! The two kinds of request about a buyer's orders and entries that only the origin can answer.

use doorbuster_shared::input::{NoFields, from_json, from_query};
use doorbuster_shared::{jwt::Session, page::PageQuery, problem::Problem};

use crate::platform::{call::Call, throttling, upstream};
use crate::rules::reply::Reply;

/// Far longer than any cursor that the origin gives out.
const MAX_CURSOR_BYTES: usize = 256;

/// Passes on a request about one order, entry or reminder, once the buyer is known and within the
/// throttles. A body with any field is refused.
pub async fn one(call: &Call<'_>, path: &str, body: &[u8]) -> Result<Reply, Problem> {
    let Session { buyer, .. } = throttling::pass_buyer(call).await?;
    from_json::<NoFields>(body)?;
    let method = match call.method {
        "HEAD" => "GET",
        method => method,
    };
    Ok(upstream::forward(call, method, path, &buyer).await)
}

/// The same for a page of a list. The query is written anew, so that the origin gets nothing that
/// its HTTP server would refuse unread.
pub async fn list(call: &Call<'_>, path: &str) -> Result<Reply, Problem> {
    let Session { buyer, .. } = throttling::pass_buyer(call).await?;
    let PageQuery { cursor, limit } = from_query(call.target.query.as_bytes())?;
    let cursor = cursor.unwrap_or_default();
    if cursor.len() > MAX_CURSOR_BYTES {
        return Err(Problem::invalid(
            "cursor: must be a next_cursor that this list returned",
        ));
    }
    let cursor: String = form_urlencoded::byte_serialize(cursor.as_bytes()).collect();
    let path = format!("{path}?cursor={cursor}&limit={limit}");
    Ok(upstream::forward(call, "GET", &path, &buyer).await)
}
