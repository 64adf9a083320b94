//! Signing in at an OpenID Connect provider: the way there, and the way back. Neither asks anything
//! of the origin.
//!
//! Both are a browser's navigations, so a failure leads to the sign-in page, which words it.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::reference::Cause;

use super::references;
use crate::platform::host::{self, RequestHeader};
use crate::platform::{call::Call, provider, throttling};
use crate::rules::oidc::flow::{self, Flow};
use crate::rules::oidc::id_token::{Expected, IdToken};
use crate::rules::oidc::{Client, Failure, grant, kept::Need};
use crate::rules::{reply::Reply, session, sign_in};

/// For all of one callback's calls to the provider. nginx waits ten seconds for the edge.
const PATIENCE_MS: u32 = 8_000;

/// `GET /login/oidc`. It stores nothing and nearly always calls nobody, so it has no throttle.
pub async fn leave(call: &Call<'_>) -> Result<Reply, Problem> {
    let client = client(call)?;
    let next = call.target.parameter("next");
    let next = session::local_path(next.as_deref().unwrap_or("/"))?;
    let provider = match provider::load(call, client, Need::Any).await {
        Ok(provider) => provider,
        Err(fault) => return Ok(to_login_page(call, &Failure::Unavailable(fault), &next)),
    };

    let site = call.target.site;
    let cookies = call.header(RequestHeader::Cookie).unwrap_or_default();
    let flow = Flow::begin(&next, &cookies, host::random(), host::now());
    let mut reply = Reply::empty(302)
        .with(
            "location",
            flow.authorization_url(client, &provider.metadata, site),
        )
        .with(
            "set-cookie",
            flow.keeping(&call.settings().buyer_keys, site),
        );
    for ending in flow::making_room(&cookies, site) {
        reply = reply.with("set-cookie", ending);
    }
    Ok(reply)
}

/// `GET /login/oidc/callback`. It ends the flow, whatever comes of it. A failure leaves any session
/// as it was.
pub async fn come_back(call: &Call<'_>) -> Result<Reply, Problem> {
    let client = client(call)?;
    let site = call.target.site;
    let state = call.target.parameter("state").unwrap_or_default();
    let next = flow::next_of(&state);
    let cookies = call.header(RequestHeader::Cookie).unwrap_or_default();
    let keys = &call.settings().buyer_keys;
    let Some(flow) = Flow::resume(&state, &cookies, keys, host::now()) else {
        return Ok(after_failure(call, &Failure::Expired, next));
    };

    let outcome = host::within(PATIENCE_MS, async { Ok(finish(call, client, &flow).await) }).await;
    let reply = match outcome.unwrap_or_else(|timeout| Err(timeout.to_string().into())) {
        Ok(begun) => see_other(next)
            .with("set-cookie", begun.cookie)
            .with("set-cookie", flow::forgetting_log_out(site)),
        Err(failure) => after_failure(call, &failure, next),
    };
    Ok(reply.with("set-cookie", flow.ending(site)))
}

/// From the code that the shopper brought back to their session.
async fn finish(call: &Call<'_>, client: &Client, flow: &Flow) -> Result<sign_in::Begun, Failure> {
    // Anyone can begin a flow, and must not flood the provider or the log by it.
    let throttled = throttling::pass_anyone(call).await;
    throttled.map_err(|_| Failure::Throttled)?;

    // What the shopper brought.
    if let Some(error) = call.target.parameter("error") {
        return Err(Failure::of_callback(&error));
    }
    let code = call.target.parameter("code");
    let code = code.filter(|code| (1..=grant::CODE_BYTES).contains(&code.len()));
    let code = code.ok_or(Failure::Expired)?;
    let provider = provider::load(call, client, Need::Any).await?;
    let metadata = &provider.metadata;
    metadata.check_sender(call.target.parameter("iss").as_deref())?;

    // What the provider gives for it.
    let site = call.target.site;
    let question = grant::question(client, metadata, site, &code, &flow.verifier);
    let tokens = provider::redeem(metadata, &question).await?;
    let id_token = IdToken::split(&tokens.id_token)?;
    provider::check_signature(call, client, &id_token).await?;
    let expected = Expected {
        issuer: &metadata.issuer,
        client_id: &client.id,
        nonce: &flow.nonce,
    };
    let mut profile = id_token.check(&expected, host::now())?;
    provider::complete(&mut profile, metadata, &tokens).await?;

    let buyer = profile.buyer(client)?;
    Ok(sign_in::begin(
        buyer,
        profile.groups(),
        call.settings(),
        site,
        host::now(),
    ))
}

fn after_failure(call: &Call<'_>, failure: &Failure, next: String) -> Reply {
    match failure {
        // Back or a reload, after a sign-in that worked.
        Failure::Expired if call.session(host::now()).is_ok() => return see_other(next),
        Failure::Unavailable(fault) => provider::log(fault),
        _ => {}
    }
    to_login_page(call, failure, &next)
}

fn to_login_page(call: &Call<'_>, failure: &Failure, next: &str) -> Reply {
    let cause = match failure {
        Failure::Denied => Cause::ProviderDenied,
        Failure::Expired => Cause::ProviderExpired,
        Failure::Throttled => Cause::AddressThrottled,
        Failure::Unavailable(_) => Cause::ProviderUnavailable,
    };
    let reference = references::issue(call, cause).unwrap_or_default();
    see_other(format!("{}&reference={reference}", failure.page(next)))
}

fn see_other(location: String) -> Reply {
    Reply::empty(303).with("location", location)
}

fn client<'a>(call: &'a Call<'_>) -> Result<&'a Client, Problem> {
    let detail = "this shop has no provider: the edge has no DOORBUSTER_OIDC_ISSUER";
    let client = call.settings().oidc.as_ref();
    client.ok_or_else(|| Problem::new(Code::NotFound, detail))
}
