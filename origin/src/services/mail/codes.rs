//! Signing in with a code by e-mail.

use std::sync::Arc;

use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sign_in::{CodeAttempt, CodeLimit, CodeOrder, SignedIn};

use super::Surroundings;
use super::batched::Batched;
use super::looks::Looks;
use crate::error::Result;
use crate::ledger::{self, Ledger};
use crate::metrics::Metrics;
use crate::model::mail::{CodeLimits, tag};
use crate::rules::mail::codes::{Check, Grant, Request};

/// The limits count over sliding windows, so room may come back at any moment.
const ASK_AGAIN_MS: u32 = 60_000;
const SHOP_ASK_AGAIN_MS: u32 = 15_000;

pub struct Codes {
    ledger: Arc<Ledger>,
    metrics: Arc<Metrics>,
    requests: Batched<Request, Grant>,
    attempts: Batched<CodeAttempt, Check>,
}

impl Codes {
    pub(super) fn new(around: &Surroundings, looks: Arc<Looks>, limits: CodeLimits) -> Self {
        let ledger = around.stores.ledger.clone();
        let requests = Batched::new(move |requests: Vec<Request>| {
            let ledger = ledger.clone();
            let looks = looks.clone();
            async move {
                // Another origin may send the mail.
                looks.save().await?;
                ledger::mail::codes::request(&ledger, &requests, limits).await
            }
        });
        let ledger = around.stores.ledger.clone();
        let keys = around.link_keys.clone();
        let attempts = Batched::new(move |attempts: Vec<CodeAttempt>| {
            let ledger = ledger.clone();
            let keys = keys.clone();
            async move { ledger::mail::codes::check(&ledger, &attempts, &keys).await }
        });
        Self {
            ledger: around.stores.ledger.clone(),
            metrics: around.metrics.clone(),
            requests,
            attempts,
        }
    }

    /// Queues a code's mail, or refuses with `rate_limited`. Neither depends on whether the address
    /// is a buyer's.
    pub async fn send(&self, order: CodeOrder) -> Result<()> {
        let salt = ledger::salt::get(&self.ledger).await?;
        let network = order.address.as_ref();
        let request = Request {
            mailbox: tag(salt, "mailbox", order.email.canonical().as_bytes()),
            network: network.map(|address| tag(salt, "network", address.as_bytes())),
            order,
        };
        let grant = self.requests.call(request).await?;
        self.metrics.count_login_code(match grant {
            Grant::Mailed => "mailed",
            Grant::Repeated => "repeated",
            Grant::Withheld => "withheld",
            Grant::NetworkLimited => "network_limited",
            Grant::RecipientLimited => "recipient_limited",
            Grant::ShopLimited => "shop_limited",
        });
        let (limit, detail, wait_ms) = match grant {
            Grant::Mailed | Grant::Repeated | Grant::Withheld => return Ok(()),
            Grant::NetworkLimited => (
                CodeLimit::Network,
                "this network has asked for too many codes",
                ASK_AGAIN_MS,
            ),
            Grant::RecipientLimited => (
                CodeLimit::Recipient,
                "this address has asked for too many codes; the last one still works",
                ASK_AGAIN_MS,
            ),
            Grant::ShopLimited => (
                CodeLimit::Shop,
                "the shop is sending all the codes it can",
                SHOP_ASK_AGAIN_MS,
            ),
        };
        let mut refusal = Problem::rate_limited(detail, wait_ms);
        refusal.extra.code_limit = Some(limit);
        Err(refusal.into())
    }

    /// Spends the code. Every refusal is the same `forbidden`.
    pub async fn check(&self, attempt: CodeAttempt) -> Result<SignedIn> {
        let salt = ledger::salt::get(&self.ledger).await?;
        let email = attempt.email.clone();
        let Check::Right(_) = self.attempts.call(attempt).await? else {
            self.metrics.count_login_code("wrong");
            let detail = "the code is wrong, has been used, or has expired";
            return Err(Problem::new(Code::Forbidden, detail).into());
        };
        self.metrics.count_login_code("signed_in");
        let mut buyer = Buyer::new(salt.email_buyer(&email));
        buyer.email = Some(email);
        Ok(SignedIn { buyer })
    }
}
