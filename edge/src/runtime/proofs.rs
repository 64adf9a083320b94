//! A draw's proof. A page of it changes only with the draw's phase, so the data centre's cache
//! keeps it.

use doorbuster_shared::draw::{Phase, ProofQuery};
use doorbuster_shared::{ids::SaleId, input::from_query, page, problem::Problem};

use super::{handlers::Call, host, shared_cache, snapshots, upstream};
use crate::{copies::Fetched, reply::Reply};

const KEPT_SECONDS: u32 = 600;

pub async fn page(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let ProofQuery { cursor, limit } = from_query(call.target.query.as_bytes())?;
    let after = page::parse_cursor::<u64>(cursor.as_deref())?.unwrap_or(0);
    let edition = snapshots::with_sale(call, id, |snapshot, _| match &snapshot.sale.draw {
        None => Err(Problem::not_found("draw")),
        Some(draw) if matches!(draw.phase, Phase::Open | Phase::Closed) => {
            Err(Problem::no_proof_yet())
        }
        // The key is new for each draw, even under an id that was used before.
        Some(draw) => Ok(format!("{}-{}", draw.public_key, draw.phase)),
    })
    .await?;
    let path = format!("/sales/{id}/proof?cursor={after}&limit={limit}");
    let key = call
        .isolate
        .snapshots
        .shared
        .key(call.target.site, &format!("/{edition}{path}"));
    if let Some(json) = shared_cache::get(&key).await.and_then(|copy| copy.json) {
        return Ok(Reply::from_json_text(200, json));
    }
    let answer = upstream::call(call, "GET", &path, None, upstream::FORWARD_TIMEOUT_MS).await?;
    // A stale origin may read from a server that has only a part of the ranking.
    if answer.reply.status == 200 && answer.stale_ms.is_none() {
        let copy = Fetched {
            json: Some(answer.reply.text().into()),
            asked_at: host::now(),
            stale_ms: 0,
        };
        call.context
            .wait_until(shared_cache::put(key, copy, KEPT_SECONDS));
    }
    Ok(answer.reply)
}
