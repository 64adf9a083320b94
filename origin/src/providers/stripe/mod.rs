//! Stripe Checkout: opening a page, asking what became of it, and the calls that follow.

mod answers;
mod checkup;
mod countries;
mod page;
mod reports;
mod units;

use std::time::Duration;

use doorbuster_shared::secret::Key;
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde::de::{DeserializeOwned, IgnoredAny};
use sha2::{Digest, Sha256};

use crate::model::{Call, ChargeRow, OrderRow, PartDue, Refunds, Seen, Session, Stage};
pub use checkup::Endpoint;
pub use countries::check_countries;
pub use page::Page;
pub use reports::{is_signed, subject_of};
pub use units::Units;

pub const DEFAULT_URL: &str = "https://api.stripe.com";
/// That of the SDK which the tests hold these calls against. The account's own does not matter.
const API_VERSION: &str = "2026-12-16.endive";
/// In a refund's metadata, it tells Doorbuster's part refunds from those made in the dashboard.
const PART_MARK: &str = "doorbuster_part_refund";
/// How many idempotency keys a part refund may use up before it is put before the staff.
const KEYS_FOR_PART: u32 = 5;
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct StripeSettings {
    /// With no slash at the end.
    pub url: String,
    pub live_key: Option<String>,
    pub test_key: Option<String>,
    /// A report is good if any of them has signed it.
    pub report_keys: Vec<Key>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum StripeError {
    /// The same call would be refused again.
    #[error("{0}")]
    Refused(String),
    /// The call may have had its effect, or not.
    #[error("{0}")]
    Unavailable(String),
    #[error("Stripe limits the rate of calls")]
    RateLimited,
    /// Stripe would give the same answer to every repeat under that idempotency key.
    #[error("Stripe answered {0}")]
    Failed(StatusCode),
}

/// The account, under one of its keys.
pub struct Stripe<'a> {
    client: &'a Client,
    url: &'a str,
    key: &'a str,
    is_live: bool,
}

type Form = Vec<(String, String)>;

impl StripeSettings {
    /// `None` if there is no key of that kind.
    pub fn account<'a>(&'a self, client: &'a Client, is_live: bool) -> Option<Stripe<'a>> {
        let key = if is_live {
            &self.live_key
        } else {
            &self.test_key
        };
        Some(Stripe {
            client,
            url: &self.url,
            key: key.as_deref()?,
            is_live,
        })
    }

    /// A `test` sale never uses a live key. Any other uses the test key only for want of one.
    pub fn is_live_for(&self, is_test_sale: bool) -> bool {
        !is_test_sale && self.live_key.is_some()
    }
}

impl Stripe<'_> {
    /// Asked twice for the same page, by any origin, Stripe makes one.
    pub async fn open(&self, page: &Page<'_>, units: Units) -> Result<Session, StripeError> {
        let form = page.form(units);
        // Stripe refuses a key that comes again with other parameters, as after an item is renamed.
        let digest = Sha256::digest(format!("{form:?}"));
        let key = format!(
            "{}-page-{}-{}",
            page.row.id,
            page.number,
            const_hex::encode(&digest[..8])
        );
        let opened: answers::Opened = self.post("checkout/sessions", &form, &key).await?;
        Ok(Session {
            id: opened.id,
            url: opened.url.to_string(),
            is_live: self.is_live,
            number: page.number,
            rates: page.rate_names(),
        })
    }

    pub async fn look(&self, charge: &ChargeRow, units: Units) -> Result<Seen, StripeError> {
        let path = format!("checkout/sessions/{}", charge.session.id);
        let query = [("expand[]", "payment_intent.latest_charge")];
        let session: answers::Session = self.get(&path, &query).await?;
        // A refund that has failed shows only in their list. The look that finds the capture is
        // spared it, since a shopper waits for that one.
        let may_have_failed = charge.stage == Stage::Captured;
        let mut refunds = Refunds::default();
        if let Some(payment) = session.captured_payment()
            && (may_have_failed || payment.has_refunds())
        {
            refunds = self.refunds_of(payment.id.as_str(), units).await?;
        }
        session.seen(refunds, units)
    }

    /// The order's version is in the idempotency key, so a refund that is asked for anew is made
    /// anew.
    pub async fn make(
        &self,
        call: Call,
        row: &OrderRow,
        charge: &ChargeRow,
        units: Units,
    ) -> Result<(), StripeError> {
        let payment = charge.payment_id.as_ref().map_or("", |id| id.as_str());
        let mut form = Form::new();
        let (name, path) = match call {
            Call::Expire => (
                "expire",
                format!("checkout/sessions/{}/expire", charge.session.id),
            ),
            Call::Capture => ("capture", format!("payment_intents/{payment}/capture")),
            Call::Release => ("release", format!("payment_intents/{payment}/cancel")),
            Call::Refund => {
                form.push(("payment_intent".into(), payment.into()));
                ("refund", "refunds".into())
            }
            Call::RefundPart(part) => return self.refund_part(part, row, charge, units).await,
        };
        let key = format!("{}-{name}-{}", row.id, row.version);
        self.post::<IgnoredAny>(&path, &form, &key).await.map(drop)
    }

    /// Stripe would make this call twice, so only its idempotency key keeps it to once. Every origin
    /// uses the same keys in the same order, and goes on to the next only when a key has stored a
    /// failure and a new look shows that no money has moved.
    async fn refund_part(
        &self,
        part: PartDue,
        row: &OrderRow,
        charge: &ChargeRow,
        units: Units,
    ) -> Result<(), StripeError> {
        let payment = charge.payment_id.as_ref().map_or("", |id| id.as_str());
        let form = vec![
            ("payment_intent".into(), payment.into()),
            ("amount".into(), units.for_stripe(part.amount).to_string()),
            (format!("metadata[{PART_MARK}]"), row.id.to_string()),
        ];
        let stem = format!("{}-part-{}-{}", row.id, part.after, charge.retries);
        for number in 0..KEYS_FOR_PART {
            let key = format!("{stem}-{number}");
            match self.post_once::<IgnoredAny>("refunds", &form, &key).await {
                // Any other status may be a gateway's, with the call still under way behind it.
                Err(StripeError::Failed(StatusCode::INTERNAL_SERVER_ERROR)) => {}
                outcome => return outcome.map(drop),
            }
            if self.refunds_of(payment, units).await? != charge.refunds {
                return Ok(());
            }
        }
        let cause = format!("Stripe answered 500 to {KEYS_FOR_PART} tries");
        Err(StripeError::Refused(cause))
    }

    async fn refunds_of(&self, payment: &str, units: Units) -> Result<Refunds, StripeError> {
        let query = [("payment_intent", payment), ("limit", "100")];
        let list: answers::List<answers::Refund> = self.get("refunds", &query).await?;
        Ok(answers::sum_up(&list.data, units))
    }

    async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<T, StripeError> {
        send(self.request(Method::GET, path).query(query)).await
    }

    /// A key keeps its first answer, even a failure, so that is tried once more under a new key. No
    /// call here can move money twice: Stripe refuses a second capture, and a refund is of what is
    /// left. A second page is one whose address nobody learns.
    async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        form: &Form,
        key: &str,
    ) -> Result<T, StripeError> {
        match self.post_once(path, form, key).await {
            Err(StripeError::Failed(_)) => {
                let new_key = format!("{key}-{:x}", fastrand::u64(..));
                self.post_once(path, form, &new_key).await
            }
            outcome => outcome,
        }
    }

    async fn post_once<T: DeserializeOwned>(
        &self,
        path: &str,
        form: &Form,
        key: &str,
    ) -> Result<T, StripeError> {
        let request = self.request(Method::POST, path).form(form);
        send(request.header("idempotency-key", format!("doorbuster-{key}"))).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, format!("{}/v1/{path}", self.url))
            .bearer_auth(self.key)
            .header("stripe-version", API_VERSION)
            .timeout(TIMEOUT)
    }
}

async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, StripeError> {
    let response = request.send().await.map_err(no_answer)?;
    let status = response.status();
    if status.is_success() {
        return response.json().await.map_err(no_answer);
    }
    let refusal = response.json::<answers::Refusal>().await.ok();
    Err(
        match (status.as_u16(), refusal.map(|it| it.error.message)) {
            (429, _) => StripeError::RateLimited,
            (500.., _) => StripeError::Failed(status),
            (400 | 402, Some(message)) => StripeError::Refused(message),
            // Its message would quote a part of the key.
            (401, _) => StripeError::Unavailable("Stripe does not accept the key".into()),
            // The key may yet be given the permission, or another call under way may end.
            (_, Some(message)) => StripeError::Unavailable(message),
            (_, None) => {
                StripeError::Unavailable(format!("something answered {status} for Stripe"))
            }
        },
    )
}

fn no_answer(error: reqwest::Error) -> StripeError {
    if error.is_timeout() {
        return StripeError::Unavailable(format!("Stripe did not answer in {TIMEOUT:?}"));
    }
    StripeError::Unavailable(format!("{:#}", anyhow::Error::from(error.without_url())))
}
