//! The controls of the Stripe stand-in in `tests/stripe/`. Its `controls.js` describes them.

use reqwest::Client;
use serde_json::{Value, json};

use crate::{Answer, eventually, until};

pub const DECLINED_CARD: &str = "4000000000000002";

#[derive(Clone)]
pub struct StripeStandIn {
    pub url: String,
    client: Client,
}

impl StripeStandIn {
    pub(crate) fn new(client: Client, url: String) -> Self {
        Self { url, client }
    }

    /// Does what a shopper does on the hosted page. `session` is its id or its `url`, and `payer`
    /// may be `{}`. Answers 200 with `payment_intent`, 402 for a declined card, or 409 unless the
    /// session is open.
    pub async fn pay(&self, session: &str, payer: Value) -> Answer {
        let id = session.rsplit('/').next().unwrap();
        self.control(&format!("POST sessions/{id}/pay"), payer)
            .await
    }

    /// `sessions` and `payments`, oldest first, and counts of `reports`.
    pub async fn books(&self) -> Value {
        self.control("GET books", Value::Null).await.is(200)
    }

    /// The same, for the one session that has this id or this payment.
    pub async fn books_of(&self, id: &str) -> Value {
        let line = format!("GET books/{id}");
        self.control(&line, Value::Null).await.is(200)
    }

    pub async fn sessions_of(&self, order: &str) -> Vec<Value> {
        self.entries("sessions", "client_reference_id", order).await
    }

    /// A declined card leaves one too, with the status `requires_payment_method`.
    pub async fn payments_of(&self, order: &str) -> Vec<Value> {
        self.entries("payments", "order", order).await
    }

    /// Waits until one of the order's payments has this status, and returns it.
    pub async fn wait_for_payment(&self, order: &str, status: &str) -> Value {
        eventually(&format!("{order} has a {status} payment"), async || {
            let mut payments = self.payments_of(order).await.into_iter();
            payments.find(|payment| payment["status"] == status)
        })
        .await
    }

    /// Waits until every report has been accepted, but for those that are lost or held.
    pub async fn wait_for_reports(&self) {
        until("the stand-in's reports are delivered", async || {
            self.books().await["reports"]["pending"] == 0
        })
        .await;
    }

    /// The latest calls to the API, oldest first.
    pub async fn requests(&self) -> Vec<Value> {
        let log = self.control("GET requests", Value::Null).await.is(200);
        log["requests"].as_array().unwrap().clone()
    }

    /// A refund made in the dashboard: of all that is left, with no amount. Returns the refund.
    pub async fn refund(&self, payment: &str, amount: Option<u64>) -> Value {
        let body = json!({"payment_intent": payment, "amount": amount});
        self.control("POST refunds", body).await.is(200)
    }

    pub async fn fail_refund(&self, refund: &str) {
        let line = format!("POST refunds/{refund}/fail");
        self.control(&line, Value::Null).await.is(200);
    }

    /// The authorisation runs out before it is captured.
    pub async fn lapse(&self, payment: &str) {
        let line = format!("POST payments/{payment}/cancel");
        self.control(&line, Value::Null).await.is(200);
    }

    /// Sends the reports there, and not to the edge.
    pub async fn report_to(&self, url: &str) {
        let body = json!({"url": url});
        self.control("POST webhook", body).await.is(200);
    }

    /// Replaces the faults with `{seed?, api?: [rule], reports?}`. `{}` ends them all.
    pub async fn set_faults(&self, faults: Value) {
        self.control("PUT faults", faults).await.is(200);
    }

    /// `line` is a method, a space and a path under `/stand-in/`.
    pub async fn control(&self, line: &str, body: Value) -> Answer {
        let (method, path) = line.split_once(' ').unwrap();
        let url = format!("{}/stand-in/{path}", self.url);
        let mut request = self.client.request(method.parse().unwrap(), url);
        if !body.is_null() {
            request = request.json(&body);
        }
        Answer::of(request).await
    }

    async fn entries(&self, list: &str, field: &str, value: &str) -> Vec<Value> {
        let books = self.books().await;
        let all = books[list].as_array().unwrap().iter();
        all.filter(|entry| entry[field] == value).cloned().collect()
    }
}
