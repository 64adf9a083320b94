//! `GET /api/check`: how this edge is set up, for whoever has its secret.

use doorbuster_shared::check::{EdgeCheck, OriginCheck, SiteverifyCheck};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::secret::Keyring;
use futures_util::future::{OptionFuture, join, join_all};
use serde::Deserialize;
use worker::{wasm_bindgen::JsValue, web_sys::Headers};

use super::{handlers::Call, host, upstream};
use crate::{reply::Reply, session, turnstile::Turnstile};

/// What Cloudflare's test widgets give. Only a test secret accepts it.
const DUMMY_TOKEN: &str = "XXXX.DUMMY.TOKEN.XXXX";
const SITEVERIFY_TIMEOUT_MS: u32 = 5_000;

pub async fn report(call: &Call<'_>) -> Result<Reply, Problem> {
    let isolate = call.isolate;
    let settings = &call.isolate.settings;
    let authorization = host::header(call.headers, "authorization");
    let presented = session::bearer(authorization.as_deref()).unwrap_or_default();
    if !Keyring::new(&settings.edge_secret, None).is_secret(presented.as_bytes()) {
        return Err(Problem::new(
            Code::Unauthorized,
            "send DOORBUSTER_EDGE_SECRET as Authorization: Bearer",
        ));
    }
    let now_ms = host::now().ms();
    let look = async |url: &String| OriginCheck {
        url: url.clone(),
        error: upstream::probe(isolate, url).await.err(),
    };
    let origins = join_all(settings.origin_urls.iter().map(look));
    let siteverify = OptionFuture::from(settings.turnstile.as_ref().map(try_turnstile));
    let (origins, siteverify) = join(origins, siteverify).await;
    let check = EdgeCheck {
        now_ms,
        link_key_ids: settings.link_keys.ids(),
        buyer_key_ids: settings.buyer_keys.ids(),
        origins,
        turnstile: settings.turnstile.is_some(),
        siteverify,
        rate_limit_bindings: isolate
            .addresses
            .binding
            .and(isolate.buyers.binding)
            .is_some(),
        sees_address: host::header(call.headers, "cf-connecting-ip").is_some(),
    };
    Ok(Reply::json(200, &check))
}

async fn try_turnstile(turnstile: &Turnstile) -> SiteverifyCheck {
    #[derive(Deserialize)]
    struct Verdict {
        success: bool,
        #[serde(default, rename = "error-codes")]
        error_codes: Vec<String>,
    }
    let fault = match ask_siteverify(turnstile).await {
        // A wrong secret is answered with a 400, so the body counts whatever the status.
        Ok((status, body)) => match serde_json::from_str(&body) {
            Ok(Verdict {
                success,
                error_codes,
            }) => {
                return SiteverifyCheck {
                    error: None,
                    success,
                    error_codes,
                };
            }
            Err(_) => format!("it answered {status}, with no verdict"),
        },
        Err(error) => host::message(&error),
    };
    SiteverifyCheck {
        error: Some(format!("{}: {fault}", turnstile.url)),
        ..SiteverifyCheck::default()
    }
}

async fn ask_siteverify(turnstile: &Turnstile) -> Result<(u16, String), JsValue> {
    let url = format!("{}/turnstile/v0/siteverify", turnstile.url);
    let fields = [
        ("secret", turnstile.secret.as_str()),
        ("response", DUMMY_TOKEN),
    ];
    let form = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(fields)
        .finish();
    let headers = Headers::new()?;
    headers.set("content-type", "application/x-www-form-urlencoded")?;
    let (response, body) =
        host::fetch("POST", &url, &headers, Some(&form), SITEVERIFY_TIMEOUT_MS).await?;
    Ok((response.status(), body))
}
