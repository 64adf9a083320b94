//! Calls to Turnstile's `siteverify`.

use doorbuster_shared::check::SiteverifyCheck;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::values::TurnstileToken;
use serde::Deserialize;
use worker::{console_warn, wasm_bindgen::JsValue, web_sys::Headers};

use super::call::Call;
use super::host::{self, Received};
use crate::rules::turnstile::{self, Question, Turnstile};

const CHECK_TIMEOUT_MS: u32 = 2_500;
const PROBE_TIMEOUT_MS: u32 = 5_000;
/// What Cloudflare's test widgets give. Only a test secret accepts it.
const DUMMY_TOKEN: &str = "XXXX.DUMMY.TOKEN.XXXX";

/// Whether a shopper passed the challenge. Asking uses their token up.
///
/// The refusal is `challenge_failed` if the token is missing or bad, or the edge has no keys. It is
/// `busy`, and logged, if Turnstile does not answer or refuses the edge itself.
pub async fn check(call: &Call<'_>, token: Option<&TurnstileToken>) -> Result<(), Problem> {
    let Some(turnstile) = &call.settings().turnstile else {
        return Err(turnstile::failed(
            "the sale needs Turnstile, and the edge has no DOORBUSTER_TURNSTILE_SECRET",
        ));
    };
    let Some(token) = token else {
        return Err(turnstile::failed("turnstile_token: this sale needs one"));
    };

    let question = turnstile.siteverify(token.as_str(), call.address().as_deref());
    let body = match ask(&question, CHECK_TIMEOUT_MS).await {
        Ok(received) => Some(received.body),
        Err(error) => {
            console_warn!("{} failed: {}", question.url, host::message(&error));
            None
        }
    };

    let other_sites = call.settings().allowed_origins.iter().map(String::as_str);
    let verdict = turnstile.judge(body.as_deref(), other_sites.chain([call.target.site]));
    if let Err(refusal) = &verdict
        && refusal.code == Code::Busy
        && body.is_some()
    {
        console_warn!("{}", refusal.detail);
    }
    verdict
}

/// Tries the edge's secret with a token that no shopper earned, and reports what came of it.
pub async fn probe(turnstile: &Turnstile) -> SiteverifyCheck {
    #[derive(Deserialize)]
    struct Verdict {
        success: bool,
        #[serde(default, rename = "error-codes")]
        error_codes: Vec<String>,
    }
    let no_verdict = |fault: String| SiteverifyCheck {
        error: Some(format!("{}: {fault}", turnstile.url)),
        ..SiteverifyCheck::default()
    };

    let question = turnstile.siteverify(DUMMY_TOKEN, None);
    let Received { response, body } = match ask(&question, PROBE_TIMEOUT_MS).await {
        Ok(received) => received,
        Err(error) => return no_verdict(host::message(&error)),
    };
    // A wrong secret is answered with a 400, so the body counts whatever the status.
    let Ok(verdict) = serde_json::from_str::<Verdict>(&body) else {
        let status = response.status();
        return no_verdict(format!("it answered {status}, with no verdict"));
    };
    SiteverifyCheck {
        error: None,
        success: verdict.success,
        error_codes: verdict.error_codes,
    }
}

async fn ask(question: &Question, timeout_ms: u32) -> Result<Received, JsValue> {
    let Question { url, form } = question;
    let headers = Headers::new()?;
    headers.set("content-type", "application/x-www-form-urlencoded")?;
    host::fetch("POST", url, &headers, Some(form), timeout_ms).await
}
