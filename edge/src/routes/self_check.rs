//! How this edge is set up, for whoever has its secret.

use doorbuster_shared::check::{EdgeCheck, OidcCheck, OriginCheck};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::secret::Keyring;
use futures_util::future::{OptionFuture, join_all, join3};

use crate::platform::host::RequestHeader;
use crate::platform::{call::Call, challenge, host, provider, upstream};
use crate::rules::{oidc, reply::Reply, session};

/// `GET /api/check`. It tries every origin, Turnstile and the provider at once. One that fails is
/// reported in the answer, which is still a 200.
pub async fn report(call: &Call<'_>) -> Result<Reply, Problem> {
    check_secret(call)?;
    let isolate = call.isolate;
    let settings = call.settings();
    let now_ms = host::now().ms();

    let try_origin = async |url: &String| OriginCheck {
        url: url.clone(),
        error: upstream::probe(isolate, url).await.err(),
    };
    let origins = join_all(settings.origin_urls.iter().map(try_origin));
    let siteverify = OptionFuture::from(settings.turnstile.as_ref().map(challenge::probe));
    let try_provider = async |client: &oidc::Client| OidcCheck {
        issuer: client.issuer.clone(),
        redirect_uri: oidc::redirect_uri(call.target.site),
        error: provider::probe(client, call.target.site).await.err(),
        has_salt: client.salt.is_some(),
    };
    let oidc = OptionFuture::from(settings.oidc.as_ref().map(try_provider));
    let (origins, siteverify, oidc) = join3(origins, siteverify, oidc).await;

    let check = EdgeCheck {
        now_ms,
        link_key_ids: settings.link_keys.ids(),
        buyer_key_ids: settings.buyer_keys.ids(),
        origins,
        turnstile: settings.turnstile.is_some(),
        siteverify,
        rate_limit_bindings: isolate.addresses.binding.is_some()
            && isolate.buyers.binding.is_some(),
        sees_address: call.address().is_some(),
        oidc,
        needs_edge_url: super::codes::can_caller_name_site(call),
    };
    Ok(Reply::json(200, &check))
}

fn check_secret(call: &Call<'_>) -> Result<(), Problem> {
    let authorization = call.header(RequestHeader::Authorization);
    let presented = session::bearer(authorization.as_deref()).unwrap_or_default();
    let keys = Keyring::new(&call.settings().edge_secret, None);
    if keys.is_secret(presented.as_bytes()) {
        return Ok(());
    }
    Err(Problem::new(
        Code::Unauthorized,
        "send DOORBUSTER_EDGE_SECRET as Authorization: Bearer",
    ))
}
