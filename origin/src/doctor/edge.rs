//! The edge: its clock, its secrets, and what it says of its way to the origins and to its
//! OpenID Connect provider.

use std::time::Duration;

use doorbuster_shared::check::{EdgeCheck, OidcCheck};
use doorbuster_shared::secret::{Key, Keyring};
use doorbuster_shared::sign_in::SignInWays;
use doorbuster_shared::{shopper::Clock, timestamp::Timestamp};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use url::Url;

use super::secrets::{secrets, variable};
use super::{Check, clocks, probe::Probe};
use crate::{clock, skew::Skew};

const BEHIND_THE_SECRET: [&str; 5] = [
    "link_secret",
    "buyer_secret",
    "edge_to_origin",
    "addresses",
    "rate_limits",
];

/// The checks of the edge, and as much as it told.
pub struct Findings {
    pub checks: Vec<Check>,
    pub clock: Option<Skew>,
    pub report: Option<EdgeCheck>,
}

impl Findings {
    /// For an edge that has told nothing, as this check says.
    pub fn none(check: Check) -> Self {
        let others = [&["edge_clock", "edge_secret"][..], &BEHIND_THE_SECRET].concat();
        Self {
            checks: check.ruling_out(&others),
            clock: None,
            report: None,
        }
    }
}

/// `None` if the edge does not answer, or is of a release that does not say.
pub async fn ways_to_sign_in(url: &Url, timeout: Duration) -> Option<SignInWays> {
    #[derive(Deserialize)]
    struct Shop {
        sign_in: SignInWays,
    }
    let probe = Probe::new(url, timeout).ok()?;
    let shop: Shop = probe.get("/api/shop").await.ok()?;
    Some(shop.sign_in)
}

pub async fn check(url: &Url, link_keys: &Keyring, has_mail: bool, timeout: Duration) -> Findings {
    // The secret goes only to something that has answered as an edge.
    let ask = async {
        let probe = Probe::new(url, timeout)?;
        let asked_at = clock::machine();
        let Clock { now_ms } = probe.get("/api/time").await?;
        Ok::<_, String>((probe, Skew::since(asked_at, Timestamp::from_ms(now_ms))))
    };
    let (probe, skew) = match ask.await {
        Ok(found) => found,
        Err(fault) => {
            let failed = Check::failed(
                "edge",
                fault,
                "Deploy it with all its settings, or name it with --edge-url.",
            );
            return Findings::none(failed);
        }
    };
    let reached = Check::passed("edge", format!("{} answers", probe.base));
    let mut checks = vec![
        reached,
        clocks::against_this_machine("edge_clock", "the edge's", &[skew]),
    ];
    let edge = match own_report(&probe).await {
        Ok(edge) => edge,
        Err(fault) => {
            let failed = Check::failed(
                "edge_secret",
                fault,
                "Give the edge the origin's secret and release.",
            );
            checks.extend(failed.ruling_out(&BEHIND_THE_SECRET));
            return Findings {
                checks,
                clock: Some(skew),
                report: None,
            };
        }
    };
    checks.extend([
        Check::passed(
            "edge_secret",
            "the edge has the origin's DOORBUSTER_EDGE_SECRET",
        ),
        link_secret(&edge, link_keys),
        buyer_secret(&edge),
        origins(&edge),
        addresses(&edge),
        rate_limits(&edge),
    ]);
    checks.extend(edge.oidc.as_ref().map(oidc));
    if edge.needs_edge_url && has_mail {
        checks.push(Check::failed(
            "codes",
            "the edge sends no codes, since its proxy passes on any host name",
            "Give the edge DOORBUSTER_EDGE_URL.",
        ));
    }
    Findings {
        checks,
        clock: Some(skew),
        report: Some(edge),
    }
}

/// During a rotation the edge may have either of the origin's two secrets.
async fn own_report(probe: &Probe) -> Result<EdgeCheck, String> {
    for (_, secret) in secrets("DOORBUSTER_EDGE_SECRET") {
        let heard = probe
            .send(probe.request(Method::GET, "/api/check").bearer_auth(secret))
            .await?;
        if heard.status != StatusCode::UNAUTHORIZED {
            return probe.read(&heard);
        }
    }
    Err("the edge has another DOORBUSTER_EDGE_SECRET".into())
}

fn id(key: &Key) -> String {
    const_hex::encode(key.id())
}

fn link_secret(edge: &EdgeCheck, keys: &Keyring) -> Check {
    let signing_id = edge.link_key_ids.first();
    if keys.all().any(|key| signing_id == Some(&id(key))) {
        Check::passed(
            "link_secret",
            "the edge signs links with a secret that the origin has",
        )
    } else {
        let fault = "the edge signs links with another DOORBUSTER_LINK_SECRET, so nobody can buy";
        Check::failed("link_secret", fault, "Give the edge the origin's.")
    }
}

fn buyer_secret(edge: &EdgeCheck) -> Check {
    let name = "buyer_secret";
    let is_accepted = |secret: &str| {
        let key = Key::new(secret.as_bytes());
        edge.buyer_key_ids.contains(&id(&key))
    };
    match variable("DOORBUSTER_BUYER_SECRET").filter(|secret| !secret.is_empty()) {
        None => Check::skipped(
            name,
            "DOORBUSTER_BUYER_SECRET is not set here; set it to the shop's",
        ),
        Some(secret) if is_accepted(&secret) => Check::passed(
            name,
            "the edge accepts tokens signed with this DOORBUSTER_BUYER_SECRET",
        ),
        Some(_) => Check::failed(
            name,
            "the edge refuses tokens signed with this DOORBUSTER_BUYER_SECRET",
            "Give the edge the secret that the shop signs with.",
        ),
    }
}

fn origins(edge: &EdgeCheck) -> Check {
    let faults: Vec<_> = edge
        .origins
        .iter()
        .filter_map(|origin| Some(format!("{}: {}", origin.url, origin.error.as_ref()?)))
        .collect();
    if faults.is_empty() {
        let urls: Vec<_> = edge
            .origins
            .iter()
            .map(|origin| origin.url.as_str())
            .collect();
        return Check::passed(
            "edge_to_origin",
            format!("the edge reaches {}", urls.join(", ")),
        );
    }
    let remedy =
        "Check the edge's DOORBUSTER_ORIGIN_URL, the tunnel or proxy, and that origin's secrets.";
    Check::failed(
        "edge_to_origin",
        format!("the edge cannot use {}", faults.join("; ")),
        remedy,
    )
}

fn addresses(edge: &EdgeCheck) -> Check {
    if edge.sees_address {
        Check::passed("addresses", "the edge is told each shopper's address")
    } else {
        let fault = "the edge is told no address, so all shoppers share one throttle";
        Check::failed(
            "addresses",
            fault,
            "Have the proxy in front set CF-Connecting-IP, as deploy/nginx.conf does.",
        )
    }
}

fn rate_limits(edge: &EdgeCheck) -> Check {
    if edge.rate_limit_bindings {
        Check::passed("rate_limits", "the edge has its rate-limit bindings")
    } else {
        let remedy =
            "That is expected behind nginx. On Cloudflare, keep the ratelimits in wrangler.toml.";
        Check::warning(
            "rate_limits",
            "the edge has no rate-limit bindings, so each isolate counts alone",
            remedy,
        )
    }
}

/// A provider tells only a shopper's browser whether it allows the redirect URI, so that is shown.
fn oidc(provider: &OidcCheck) -> Check {
    let OidcCheck {
        issuer,
        redirect_uri,
        ..
    } = provider;
    if let Some(fault) = &provider.error {
        let remedy = format!(
            "Register a web client there with the redirect URI {redirect_uri}, and give the edge \
             its DOORBUSTER_OIDC_ISSUER, DOORBUSTER_OIDC_CLIENT_ID and \
             DOORBUSTER_OIDC_CLIENT_SECRET."
        );
        return Check::failed(
            "oidc",
            format!("nobody can sign in at {issuer}: {fault}"),
            &remedy,
        );
    }
    let detail =
        format!("{issuer} accepts the edge, and must allow the redirect URI {redirect_uri}");
    if provider.has_salt {
        return Check::passed("oidc", detail);
    }
    Check::warning(
        "oidc",
        format!("{detail}; with no salt, a buyer's id can be worked out from their account there"),
        "Before anyone signs in, give the edge a DOORBUSTER_ID_SALT from `openssl rand -hex 32`. \
         Setting or changing it later makes everyone a new buyer.",
    )
}
