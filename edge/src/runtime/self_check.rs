//! `GET /api/check`: how this edge is set up, for whoever has its secret.

use doorbuster_shared::check::{EdgeCheck, OriginCheck};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::secret::Keyring;
use futures_util::future::join_all;

use super::{handlers::Call, host, upstream};
use crate::{reply::Reply, session};

pub async fn report(call: &Call<'_>) -> Result<Reply, Problem> {
    let (isolate, settings) = (call.isolate, &call.isolate.settings);
    let authorization = host::header(call.headers, "authorization");
    let presented = session::bearer(authorization.as_deref()).unwrap_or_default();
    if !Keyring::new(&settings.edge_secret, None).is_secret(presented.as_bytes()) {
        return Err(Problem::new(Code::Unauthorized, "send DOORBUSTER_EDGE_SECRET as Authorization: Bearer"));
    }
    let now_ms = host::now().ms();
    let look = async |url: &String| OriginCheck { url: url.clone(), error: upstream::probe(isolate, url).await.err() };
    let check = EdgeCheck {
        now_ms,
        link_key_ids: settings.link_keys.ids(),
        buyer_key_ids: settings.buyer_keys.ids(),
        origins: join_all(settings.origin_urls.iter().map(look)).await,
        turnstile: settings.turnstile.is_some(),
        rate_limit_bindings: isolate.addresses.binding.and(isolate.buyers.binding).is_some(),
        sees_address: host::header(call.headers, "cf-connecting-ip").is_some(),
    };
    Ok(Reply::json(200, &check))
}
