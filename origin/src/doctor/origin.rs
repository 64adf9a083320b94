//! The running origins: whether they are ready, and have the secrets that are set here.

use std::time::Duration;

use anyhow::Result;
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::{
    forward, jwt::Buyer, link::Link, problem::Code, secret::Keyring, timestamp::Timestamp,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Check, probe::Probe, secrets::secrets};
use crate::clock;

#[derive(Deserialize)]
struct Health {
    gate: bool,
}

pub async fn check(url: &Url, timeout: Duration) -> Vec<Check> {
    let ask = async {
        let probe = Probe::new(url, timeout)?;
        Ok::<_, String>((probe.get::<Health>("/readyz").await?, probe))
    };
    let (health, probe) = match ask.await {
        Ok(found) => found,
        Err(fault) => {
            let remedy = "Start it and read its log, or name its address with --origin-url.";
            return Check::failed("origin", fault, remedy).ruling_out(&["origin_secrets"]);
        }
    };
    let base = &probe.base;
    let ready = if health.gate {
        Check::passed("origin", format!("{base} is ready"))
    } else {
        Check::failed(
            "origin",
            format!("{base} does not reach Redis"),
            "Check the DOORBUSTER_REDIS_URL that it has.",
        )
    };
    let secrets = match try_secrets(&probe).await {
        Ok(()) => Check::passed(
            "origin_secrets",
            format!("{base} accepts the edge and link secrets"),
        ),
        Err(fault) => {
            let remedy = "Restart it with these settings, if that is its listener for the edge.";
            Check::failed("origin_secrets", fault, remedy)
        }
    };
    vec![ready, secrets]
}

async fn try_secrets(probe: &Probe) -> Result<(), String> {
    let not_accepted = |name| format!("{} does not accept this {name}", probe.base);
    let edge_secrets = secrets("DOORBUSTER_EDGE_SECRET");
    for (name, secret) in &edge_secrets {
        let request = probe.request(Method::GET, forward::INDEX_PATH);
        let heard = probe.send(request.bearer_auth(secret)).await?;
        match heard.status.as_u16() {
            200 => {}
            401 => return Err(not_accepted(name.clone())),
            _ => return Err(probe.unexpected(&heard)),
        }
    }
    let (buyer, link) = useless_link().map_err(|error| error.to_string())?;
    let edge_secret = edge_secrets.first().map_or("", |(_, secret)| secret);
    for (name, secret) in secrets("DOORBUSTER_LINK_SECRET") {
        let request = probe.request(
            Method::POST,
            &link.sign(&buyer.id, &Keyring::new(&secret, None)),
        );
        let request = request
            .bearer_auth(edge_secret)
            .header(forward::BUYER_HEADER, forward::encode_buyer(&buyer));
        let heard = probe.send(request).await?;
        match heard.refusal().map(|refusal| refusal.code).as_deref() {
            Some(code) if code == Code::NotFound.as_str() => {}
            Some(code) if code == Code::InvalidLink.as_str() => return Err(not_accepted(name)),
            _ => return Err(probe.unexpected(&heard)),
        }
    }
    Ok(())
}

/// An expired link to a sale that does not exist. An origin checks its signature first, and then
/// finds no sale.
fn useless_link() -> Result<(Buyer, Link)> {
    let link = json!({
        "order_id": OrderId::new(clock::now(), Default::default()),
        "expires_at": Timestamp::default(),
        "sale": format!("doctor-{:032x}", fastrand::u128(..)),
        "lines": [{"sku": "none", "quantity": 1}],
    });
    Ok((
        serde_json::from_value(json!({"id": "doctor"}))?,
        serde_json::from_value(link)?,
    ))
}
