//! Calls to the OpenID Connect provider. An error's words follow "the provider fails:".

use std::{rc::Rc, time::Duration};

use doorbuster_shared::input::to_json;
use worker::{Delay, console_warn, wasm_bindgen::JsValue, web_sys::Headers};

use super::{call::Call, host};
use crate::rules::oidc::discovery::{self, Metadata};
use crate::rules::oidc::grant::{self, Question, Tokens};
use crate::rules::oidc::kept::{FETCH_TIMEOUT_MS, Need, Provider};
use crate::rules::oidc::{Client, Failure, id_token::IdToken, keys::KeySet, profile::Profile};
use crate::rules::slot::Next;

const CALL_TIMEOUT_MS: u32 = 4_000;
const ANSWER_BYTES: usize = 256 * 1024;
/// How often a request looks whether another request's fetch has ended.
const POLL: Duration = Duration::from_millis(25);
const MAX_POLLS: u128 = FETCH_TIMEOUT_MS as u128 / POLL.as_millis();

struct Answer {
    status: u16,
    body: String,
}

/// The isolate's copy of the provider's endpoints and keys, fetched first if that is due. A fetch
/// that fails is logged, and leaves the old copy if there is one.
pub async fn load(call: &Call<'_>, client: &Client, need: Need) -> Result<Rc<Provider>, String> {
    let kept = &call.isolate.provider;
    for _ in 0..MAX_POLLS {
        let next = kept.borrow_mut().next(need, host::now());
        match next {
            Next::Serve => break,
            Next::Wait => Delay::from(POLL).await,
            Next::Refresh => {
                let fetched = discover(client).await.inspect_err(|fault| log(fault));
                kept.borrow_mut().end_fetch(fetched.ok(), host::now());
                break;
            }
        }
    }
    let provider = kept.borrow().provider(host::now());
    provider.ok_or_else(|| "its endpoints and keys cannot be had".into())
}

pub fn log(fault: &str) {
    console_warn!("the OpenID Connect provider fails: {fault}");
}

async fn discover(client: &Client) -> Result<Provider, String> {
    let both = async {
        let metadata = Metadata::parse(&published(&discovery::url(client)).await?, client)?;
        let keys = KeySet::parse(&published(&metadata.jwks_uri).await?)?;
        Ok(Provider { metadata, keys })
    };
    let outcome = host::within(FETCH_TIMEOUT_MS, async { Ok(both.await) }).await;
    outcome.map_err(|timeout| format!("for its endpoints and keys, {timeout}"))?
}

async fn published(url: &str) -> Result<String, String> {
    match ask(url, None, None).await? {
        Answer { status: 200, body } => Ok(body),
        Answer { status, .. } => Err(format!("{url} answered {status}")),
    }
}

/// Trades a code for tokens, which spends it.
pub async fn redeem(metadata: &Metadata, question: &Question) -> Result<Tokens, Failure> {
    let authorization = question.authorization.as_deref();
    let answer = ask(
        &metadata.token_endpoint,
        authorization,
        Some(&question.form),
    )
    .await?;
    grant::read_answer(answer.status, &answer.body)
}

/// Whether one of the provider's keys signed the token. If none that is known did, the keys are
/// fetched again, unless they just were.
pub async fn check_signature(
    call: &Call<'_>,
    client: &Client,
    token: &IdToken<'_>,
) -> Result<(), String> {
    let algorithm = to_json(&token.algorithm);
    for need in [Need::Any, Need::Newer] {
        let provider = load(call, client, need).await?;
        let header = &token.header;
        for key in provider.keys.candidates(&header.alg, header.kid.as_deref()) {
            if host::verifies(&algorithm, &to_json(key), &token.signature, token.signed).await {
                return Ok(());
            }
        }
    }
    Err("its ID token is not signed by a key that it publishes".into())
}

/// Asks the userinfo endpoint for what an ID token left out.
///
/// An outage there fails the sign-in only if the e-mail address is at stake, since the shopper
/// would go without mail for a whole session. A refusal does not: some providers always give one.
pub async fn complete(
    profile: &mut Profile,
    metadata: &Metadata,
    tokens: &Tokens,
) -> Result<(), String> {
    let (Some(url), Some(access_token)) = (&metadata.userinfo_endpoint, &tokens.access_token)
    else {
        return Ok(());
    };
    if profile.is_whole() {
        return Ok(());
    }
    let outage = match ask(url, Some(&format!("Bearer {access_token}")), None).await {
        Ok(Answer { status: 200, body }) => return profile.fill_from(&body),
        Ok(Answer { status, .. }) if status < 500 && status != 429 => {
            log(&format!("{url} answered {status}"));
            return Ok(());
        }
        Ok(Answer { status, .. }) => format!("{url} answered {status}"),
        Err(fault) => fault,
    };
    if profile.lacks_email() {
        return Err(outage);
    }
    Ok(())
}

/// Why nobody could sign in, if that is so. It fetches everything afresh, and offers a made-up code:
/// a provider that refuses only the code has accepted the client.
pub async fn probe(client: &Client, site: &str) -> Result<(), String> {
    let Provider { metadata, .. } = discover(client).await?;
    let made_up = "doorbuster-doctor-".repeat(3);
    let question = grant::question(client, &metadata, site, &made_up, &made_up);
    match redeem(&metadata, &question).await {
        Err(Failure::Unavailable(fault)) => Err(fault),
        Err(_) => Ok(()),
        Ok(_) => Err("it gave tokens for a made-up code".into()),
    }
}

/// A POST if there is a form, and otherwise a GET. Any status is an `Ok`.
async fn ask(url: &str, authorization: Option<&str>, form: Option<&str>) -> Result<Answer, String> {
    let exchange = async {
        let headers = Headers::new()?;
        headers.set("accept", "application/json")?;
        // Some firewalls turn away a request with none.
        headers.set("user-agent", "doorbuster")?;
        if let Some(authorization) = authorization {
            headers.set("authorization", authorization)?;
        }
        if form.is_some() {
            headers.set("content-type", "application/x-www-form-urlencoded")?;
        }
        let method = if form.is_some() { "POST" } else { "GET" };
        host::fetch(method, url, &headers, form, CALL_TIMEOUT_MS).await
    };
    let unreached = |error: JsValue| format!("{url} cannot be reached: {}", host::message(&error));
    let received = exchange.await.map_err(unreached)?;
    if received.body.len() > ANSWER_BYTES {
        return Err(format!("{url} answered with over {ANSWER_BYTES} bytes"));
    }
    Ok(Answer {
        status: received.response.status(),
        body: received.body,
    })
}
