//! Asks Turnstile whether a shopper passed its challenge.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::values::TurnstileToken;
use worker::console_warn;
use worker::web_sys::Headers;

use super::{handlers::Call, host};
use crate::turnstile;

const TURNSTILE_TIMEOUT_MS: u32 = 2_500;

pub async fn check(call: &Call<'_>, token: Option<&TurnstileToken>) -> Result<(), Problem> {
    let Some(settings) = &call.isolate.settings.turnstile else {
        return Err(turnstile::failed(
            "the sale needs Turnstile, and the edge has no DOORBUSTER_TURNSTILE_SECRET",
        ));
    };
    let token = token.ok_or_else(|| turnstile::failed("turnstile_token: this sale needs one"))?;
    let (url, form) = settings.question(
        token,
        host::header(call.headers, "cf-connecting-ip").as_deref(),
    );
    let ask = async {
        let headers = Headers::new()?;
        headers.set("content-type", "application/x-www-form-urlencoded")?;
        host::fetch("POST", &url, &headers, Some(&form), TURNSTILE_TIMEOUT_MS).await
    };
    let answer = ask
        .await
        .inspect_err(|error| console_warn!("{url} failed: {}", host::message(error)));
    let sites = call
        .isolate
        .settings
        .allowed_origins
        .iter()
        .map(String::as_str)
        .chain([call.target.site]);
    let verdict = settings.judge(answer.as_ref().ok().map(|(_, body)| body.as_str()), sites);
    if let (
        Ok(_),
        Err(Problem {
            code: Code::Busy,
            detail,
            ..
        }),
    ) = (&answer, &verdict)
    {
        console_warn!("{detail}");
    }
    verdict
}
