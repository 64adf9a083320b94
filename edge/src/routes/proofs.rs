//! A draw's proof. A page of it changes only with the draw's phase, so the data centre's cache
//! keeps it.

use doorbuster_shared::draw::{Phase, ProofQuery};
use doorbuster_shared::snapshot::PublicSale;
use doorbuster_shared::{ids::SaleId, input::from_query, page, problem::Problem};

use crate::platform::{cache, call::Call, host, snapshots, throttling, upstream};
use crate::rules::{copies::Fetched, reply::Reply};

const CACHE_SECONDS: u32 = 600;

/// `GET /api/sales/{id}/proof`. It needs no login. If the page is not in the cache and no origin
/// answers, the refusal is `busy`.
pub async fn page(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    throttling::pass_anyone(call).await?;
    let ProofQuery { cursor, limit } = from_query(call.target.query.as_bytes())?;
    let after = page::parse_cursor::<u64>(cursor.as_deref())?.unwrap_or(0);
    let view = snapshots::sale(call, id).await?;
    let edition = edition(&view.snapshot.sale)?;

    let path = format!("/sales/{id}/proof?cursor={after}&limit={limit}");
    let key = call.cache_key(&format!("/{edition}{path}"));
    if let Some(json) = cache::get(&key).await.and_then(|copy| copy.json) {
        return Ok(Reply::from_json_text(200, json));
    }

    let answer = upstream::get(call, &path, None, upstream::FORWARD_TIMEOUT_MS).await?;
    // A stale origin may read from a server that has only a part of the ranking.
    if answer.reply.status == 200 && answer.stale_ms.is_none() {
        let copy = Fetched {
            json: Some(answer.reply.text().into()),
            asked_at: host::now(),
            stale_ms: 0,
        };
        call.context
            .wait_until(cache::put(key, copy, CACHE_SECONDS));
    }
    Ok(answer.reply)
}

/// Names the proof as it stands now, or says why there is none.
fn edition(sale: &PublicSale) -> Result<String, Problem> {
    let Some(draw) = &sale.draw else {
        return Err(Problem::not_found("draw"));
    };
    if matches!(draw.phase, Phase::Open | Phase::Closed) {
        return Err(Problem::no_proof_yet());
    }
    // The key is new for each draw, even under an id that was used before.
    Ok(format!("{}-{}", draw.public_key, draw.phase))
}
