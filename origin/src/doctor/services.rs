//! Other people's services that a sale can depend on: Turnstile, as the edge meets it, and drand's
//! relays.

use std::time::Duration;

use doorbuster_shared::check::{EdgeCheck, SiteverifyCheck};
use doorbuster_shared::ids::SaleId;
use url::Url;

use super::{Check, probe};
use crate::clock;
use crate::providers::drand::{self, DrandSettings};

const SALES_NAMED: usize = 10;
/// Twenty rounds, which is more than a relay's cache explains.
const STALE_AFTER_MS: i64 = 60_000;

pub fn named(sales: &[SaleId]) -> String {
    let ids: Vec<_> = sales.iter().take(SALES_NAMED).map(SaleId::as_str).collect();
    let more = if sales.len() > SALES_NAMED {
        " and more"
    } else {
        ""
    };
    format!("{}{more}", ids.join(", "))
}

/// Each argument is `None` if it could not be had.
pub fn turnstile(edge: Option<&EdgeCheck>, wanted_by: Option<&[SaleId]>) -> Check {
    let name = "turnstile";
    if let Some(answer) = edge.and_then(|edge| edge.siteverify.as_ref()) {
        return siteverify(answer, wanted_by != Some(&[]));
    }
    match (edge, wanted_by) {
        (Some(edge), _) if edge.turnstile => Check::warning(
            name,
            "the edge has Turnstile keys, but is of a release that cannot try them",
            "Deploy the edge of this release.",
        ),
        (_, Some([])) => Check::passed(name, "no sale that is still to end wants Turnstile"),
        (Some(_), Some(sales)) => Check::failed(
            name,
            format!(
                "the edge has no Turnstile keys, so nobody can buy in {}",
                named(sales)
            ),
            "Give it DOORBUSTER_TURNSTILE_SITE_KEY and DOORBUSTER_TURNSTILE_SECRET, or edit the \
             sale.",
        ),
        _ => Check::skipped(name, "it needs the edge's answer and the list of sales"),
    }
}

/// The edge sent a dummy token, so with a good secret Turnstile finds fault with the token and with
/// nothing else.
fn siteverify(answer: &SiteverifyCheck, is_wanted: bool) -> Check {
    let name = "turnstile";
    let remedy = "Set the edge's DOORBUSTER_TURNSTILE_SECRET to the widget's secret key, from \
                  Cloudflare's dashboard.";
    let no_service =
        "Check the edge's DOORBUSTER_TURNSTILE_URL, and that it can reach that address.";
    if let Some(error) = &answer.error {
        return Check::failed(
            name,
            format!("the edge cannot ask Turnstile at {error}"),
            no_service,
        );
    }
    if answer.success {
        let fault =
            "Turnstile accepts a dummy token, so the edge has a test secret, which stops no script";
        return if is_wanted {
            Check::failed(name, fault, remedy)
        } else {
            Check::warning(name, fault, remedy)
        };
    }
    let codes = answer.error_codes.join(", ");
    match codes.as_str() {
        "invalid-input-response" => Check::passed(
            name,
            "the edge has Turnstile keys, and Turnstile accepts the secret",
        ),
        "internal-error" => Check::failed(
            name,
            format!("Turnstile is failing ({codes})"),
            "Try again in a while.",
        ),
        _ => Check::failed(
            name,
            format!("Turnstile does not accept the edge's secret ({codes})"),
            remedy,
        ),
    }
}

/// One check for each relay.
pub async fn relays(settings: Option<&DrandSettings>, timeout: Duration) -> Vec<Check> {
    let urls = settings.iter().flat_map(|settings| &settings.urls);
    futures_util::future::join_all(urls.map(|url| relay(url, timeout))).await
}

async fn relay(address: &str, timeout: Duration) -> Check {
    let name = "drand";
    let remedy = "Name only working relays of drand's quicknet in DOORBUSTER_DRAND_URL.";
    let Ok(url) = Url::parse(address) else {
        return Check::failed(name, "a relay's address is not valid", remedy);
    };
    // Without a password or a key that the address may hold.
    let shown = url.origin().ascii_serialization();
    let ask = async {
        let client = probe::client_for(&url).timeout(timeout).build()?;
        drand::try_relay(&client, address).await?;
        anyhow::Ok(drand::newest_round_at(&client, address).await)
    };
    let cause = |error: anyhow::Error| match error.downcast::<reqwest::Error>() {
        Ok(error) => probe::root_cause(error.without_url()),
        Err(error) => format!("{error:#}"),
    };
    let newest_at = match ask.await {
        Ok(newest_at) => newest_at,
        Err(error) => {
            return Check::failed(
                name,
                format!("{shown} is of no use to a draw: {}", cause(error)),
                remedy,
            );
        }
    };
    // This only warns, since the fault may be a halt of drand itself, which no other relay would
    // mend.
    let lag = match newest_at {
        Ok(at) if clock::machine().ms_since(at) <= STALE_AFTER_MS => {
            return Check::passed(name, format!("{shown} has true rounds, up to the present"));
        }
        Ok(at) => format!("its newest is of {at}"),
        Err(error) => format!("not the newest: {}", cause(error)),
    };
    let remedy =
        "A draw waits for its round. See whether drand has halted, and if not, use another relay.";
    Check::warning(name, format!("{shown} has true rounds, but {lag}"), remedy)
}

/// The check for an origin that has no relays.
pub fn no_relays(wanted_by: Option<&[SaleId]>) -> Check {
    let name = "drand";
    match wanted_by {
        None => Check::skipped(name, "it needs the list of sales"),
        Some([]) => Check::passed(name, "no relay is set, so draws use the origin's own seed"),
        Some(sales) => Check::failed(
            name,
            format!(
                "no relay is set, so there can be no result in {}",
                named(sales)
            ),
            "Set DOORBUSTER_DRAND_URL again.",
        ),
    }
}
