//! Stripe: its keys, and the way by which its reports reach the origin.

use std::time::Duration;

use doorbuster_shared::checkout::{STRIPE_HOOK_PATH, STRIPE_SIGNATURE_HEADER};
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::secret::Key;
use reqwest::{Client, Method, StatusCode};
use url::Url;

use super::probe::{self, Probe};
use super::{Check, services::named};
use crate::clock;
use crate::providers::stripe::{Endpoint, Stripe, StripeSettings};

const KEY: &str = "stripe";
const REPORTS: &str = "stripe_reports";

/// The sales that are paid at Stripe, and have not settled.
#[derive(Default)]
pub struct Sales {
    pub real: Vec<SaleId>,
    pub test: Vec<SaleId>,
}

/// The checks of the live key or of the test key. There are none if it is not set.
pub async fn key(
    settings: &StripeSettings,
    is_live: bool,
    edge_url: Option<&Url>,
    timeout: Duration,
) -> Vec<Check> {
    let client = match client_for(settings, timeout) {
        Ok(client) => client,
        Err(fault) => return vec![Check::failed(KEY, fault, "Check DOORBUSTER_STRIPE_URL.")],
    };
    let kind = if is_live { "live" } else { "test" };
    match settings.account(&client, is_live) {
        Some(stripe) => account(&stripe, kind, edge_url).await,
        None => Vec::new(),
    }
}

fn client_for(settings: &StripeSettings, timeout: Duration) -> anyhow::Result<Client> {
    let url = Url::parse(&settings.url)?;
    Ok(probe::client_for(&url).read_timeout(timeout).build()?)
}

async fn account(stripe: &Stripe<'_>, kind: &str, edge_url: Option<&Url>) -> Vec<Check> {
    if let Err(error) = stripe.try_key().await {
        let remedy = "Copy the key from Stripe's dashboard. A restricted one needs to write \
                      Checkout Sessions, PaymentIntents, and Charges and Refunds.";
        let fault = format!("the {kind} key cannot be used: {error}");
        return vec![Check::failed(KEY, fault, remedy)];
    }
    let accepted = Check::passed(KEY, format!("Stripe accepts the {kind} key"));
    let Some(edge_url) = edge_url else {
        return vec![accepted];
    };
    let site = edge_url.as_str().trim_end_matches('/');
    let hook_url = format!("{site}{STRIPE_HOOK_PATH}");
    let reports = match stripe.endpoints().await {
        Ok(endpoints) => endpoint(&endpoints, kind, &hook_url),
        Err(error) => Check::warning(
            REPORTS,
            format!("the {kind} key cannot list the webhook endpoints: {error}"),
            &format!("See in Stripe's dashboard that there is one for {hook_url}."),
        ),
    };
    vec![accepted, reports]
}

/// These only warn: the sweep finds every payment, though later.
fn endpoint(endpoints: &[Endpoint], kind: &str, hook_url: &str) -> Check {
    let is_ours = |it: &&Endpoint| it.url == hook_url && it.status == "enabled";
    let Some(ours) = endpoints.iter().find(is_ours) else {
        return Check::warning(
            REPORTS,
            format!("Stripe sends no {kind} reports to {hook_url}, so payments are noticed late"),
            "Add that endpoint in Stripe's dashboard, or enable it.",
        );
    };
    match ours.missing_reports().join(", ") {
        missing if missing.is_empty() => Check::passed(
            REPORTS,
            format!("Stripe sends {kind} reports to {hook_url}"),
        ),
        missing => Check::warning(
            REPORTS,
            format!("Stripe's {kind} endpoint is not sent {missing}"),
            "Add those events to it in Stripe's dashboard.",
        ),
    }
}

/// A shop that has no use for Stripe gets no check.
pub fn keys_against_sales(settings: Option<&StripeSettings>, sales: &Sales) -> Option<Check> {
    let Some(settings) = settings else {
        let all = [&sales.real[..], &sales.test].concat();
        let fault = format!("no key is set, so nobody can pay in {}", named(&all));
        let remedy = "Set DOORBUSTER_STRIPE_KEY and DOORBUSTER_STRIPE_WEBHOOK_SECRET.";
        return (!all.is_empty()).then(|| Check::failed(KEY, fault, remedy));
    };
    if settings.test_key.is_none() && !sales.test.is_empty() {
        let fault = format!(
            "there is no test key, so nobody can pay in {}",
            named(&sales.test)
        );
        return Some(Check::failed(KEY, fault, "Set DOORBUSTER_STRIPE_TEST_KEY."));
    }
    (settings.live_key.is_none() && !sales.real.is_empty()).then(|| {
        Check::warning(
            KEY,
            format!(
                "there is only a test key, so test cards buy in {}",
                named(&sales.real)
            ),
            "Before a real drop, set DOORBUSTER_STRIPE_KEY to the live key.",
        )
    })
}

/// Sends a report of nothing through the edge, under each secret. Stripe never shows a secret again,
/// so this cannot tell whether Stripe has the same.
pub async fn way_in(keys: &[Key], edge_url: Option<&Url>, timeout: Duration) -> Check {
    let Some(edge_url) = edge_url else {
        return Check::skipped(REPORTS, "it needs DOORBUSTER_EDGE_URL");
    };
    let send_all = async {
        let probe = Probe::new(edge_url, timeout)?;
        for key in keys {
            let time = clock::now().seconds().to_string();
            let tag = const_hex::encode(key.sign(&[time.as_bytes(), b".{}"]));
            let request = probe
                .request(Method::POST, STRIPE_HOOK_PATH)
                .header(STRIPE_SIGNATURE_HEADER, format!("t={time},v1={tag}"));
            let heard = probe.send(request.body("{}")).await?;
            if heard.status != StatusCode::OK {
                return Err(probe.unexpected(&heard));
            }
        }
        Ok(())
    };
    match send_all.await {
        Ok(()) => Check::passed(
            REPORTS,
            "a report under the webhook secret reaches the origin",
        ),
        Err(fault) => Check::failed(
            REPORTS,
            format!("a report under the webhook secret is not taken: {fault}"),
            "Restart the origins with these settings, and let nothing in front of the edge stop \
             that path.",
        ),
    }
}
