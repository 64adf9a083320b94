//! Tells which step of a payment a call to Stripe is, from the call and the stand-in's books.

use std::collections::HashSet;
use std::sync::Mutex;

use harness::StripeStandIn;
use serde_json::Value;

use super::points::Step;

pub struct Steps {
    stripe: StripeStandIn,
    /// The news that some origin has been handed already.
    told: Mutex<HashSet<String>>,
    /// The payments that an origin has asked to refund.
    refunded_by_origin: Mutex<HashSet<String>>,
}

pub struct Named {
    pub step: Step,
    /// What a look would tell its caller.
    news: Option<String>,
}

impl Steps {
    pub fn new(stripe: StripeStandIn) -> Self {
        Self {
            stripe,
            told: Mutex::default(),
            refunded_by_origin: Mutex::default(),
        }
    }

    /// `None` for a look that would find nothing new.
    pub async fn name(&self, method: &str, target: &str, body: &str) -> Option<Named> {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let parts: Vec<&str> = path.strip_prefix("/v1/")?.split('/').collect();
        let step = match (method, parts.as_slice()) {
            ("GET", ["checkout", "sessions", id]) => return self.look_at_page(id).await,
            ("GET", ["refunds"]) => return self.look_at_refunds(payment_in(query)?).await,
            ("POST", ["checkout", "sessions"]) => Step::OpenPage,
            ("POST", ["checkout", "sessions", _, "expire"]) => Step::Expire,
            ("POST", ["payment_intents", _, "capture"]) => Step::Capture,
            ("POST", ["payment_intents", _, "cancel"]) => Step::Release,
            ("POST", ["refunds"]) => {
                let payment = payment_in(body)?.to_owned();
                self.refunded_by_origin.lock().unwrap().insert(payment);
                Step::Refund
            }
            _ => return None,
        };
        Some(Named { step, news: None })
    }

    /// Call once an origin has had the answer, and has lived.
    pub fn note_answered(&self, named: Named) {
        self.told.lock().unwrap().extend(named.news);
    }

    async fn look_at_page(&self, session: &str) -> Option<Named> {
        let books = self.stripe.books_of(session).await;
        let page = books["sessions"][0]["status"].as_str()?;
        let step = match (page, books["payments"][0]["status"].as_str()) {
            ("expired", _) => Step::FindExpiry,
            (_, Some("requires_capture")) => Step::FindAuthorisation,
            (_, Some("succeeded")) => Step::FindCapture,
            (_, Some("canceled")) => Step::FindRelease,
            _ => return None,
        };
        self.unless_told(step, format!("{session} {step:?}"))
    }

    async fn look_at_refunds(&self, payment: &str) -> Option<Named> {
        let books = self.stripe.books_of(payment).await;
        let refunds: &Value = &books["payments"][0]["refunds"];
        let last = refunds.as_array()?.last()?;
        let is_origins = self.refunded_by_origin.lock().unwrap().contains(payment);
        let step = if is_origins && last["status"] == "succeeded" {
            Step::FindRefund
        } else {
            Step::FindOtherRefund
        };
        self.unless_told(step, refunds.to_string())
    }

    fn unless_told(&self, step: Step, news: String) -> Option<Named> {
        let is_new = !self.told.lock().unwrap().contains(&news);
        let news = Some(news);
        is_new.then_some(Named { step, news })
    }
}

fn payment_in(form: &str) -> Option<&str> {
    let mut fields = form.split('&');
    fields.find_map(|field| field.strip_prefix("payment_intent="))
}
