//! The parts of Stripe's objects that Doorbuster reads, and what they mean for an order.

use std::collections::HashMap;

use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::ids::PaymentId;
use doorbuster_shared::values::Name;
use serde::Deserialize;
use url::Url;

use super::{PART_MARK, StripeError, Units};
use crate::model::{Paid, Payer, Refunds, Seen, Sums};

#[derive(Deserialize)]
pub struct Refusal {
    pub error: Message,
}

#[derive(Deserialize)]
pub struct Message {
    pub message: String,
}

#[derive(Deserialize)]
pub struct List<T> {
    pub data: Vec<T>,
}

#[derive(Deserialize)]
pub struct Opened {
    pub id: String,
    pub url: Url,
}

/// With its payment and that one's latest charge expanded.
#[derive(Deserialize)]
pub struct Session {
    id: PaymentId,
    status: String,
    payment_status: String,
    payment_intent: Option<Payment>,
    total_details: Option<TotalDetails>,
    shipping_cost: Option<WithRate>,
    #[serde(default)]
    shipping_options: Vec<WithRate>,
    collected_information: Option<Collected>,
    customer_details: Option<Person>,
}

#[derive(Deserialize)]
pub struct Payment {
    pub id: PaymentId,
    status: String,
    amount: u64,
    #[serde(default)]
    amount_received: u64,
    latest_charge: Option<Charge>,
}

#[derive(Deserialize)]
struct Charge {
    #[serde(default)]
    amount_refunded: u64,
    payment_method_details: Option<MethodDetails>,
}

#[derive(Deserialize)]
struct MethodDetails {
    card: Option<Card>,
}

#[derive(Deserialize)]
struct Card {
    fingerprint: Option<String>,
}

#[derive(Deserialize)]
struct TotalDetails {
    amount_shipping: Option<u64>,
    amount_tax: Option<u64>,
}

#[derive(Deserialize, PartialEq)]
struct WithRate {
    shipping_rate: Option<String>,
}

#[derive(Deserialize)]
struct Collected {
    shipping_details: Option<Person>,
}

#[derive(Deserialize)]
struct Person {
    name: Option<String>,
    email: Option<String>,
    /// Stripe's names for its parts are the same.
    address: Option<ShipTo>,
}

#[derive(Deserialize)]
pub struct Refund {
    amount: u64,
    status: Option<String>,
    metadata: Option<HashMap<String, String>>,
}

impl Payment {
    pub fn has_refunds(&self) -> bool {
        self.latest_charge
            .as_ref()
            .is_some_and(|it| it.amount_refunded > 0)
    }

    fn fingerprint(&self) -> Option<String> {
        let details = self
            .latest_charge
            .as_ref()?
            .payment_method_details
            .as_ref()?;
        details.card.as_ref()?.fingerprint.clone()
    }
}

impl Session {
    pub fn captured_payment(&self) -> Option<&Payment> {
        self.payment_intent
            .as_ref()
            .filter(|it| it.status == "succeeded")
    }

    /// A session's `complete` says only that its page is done. Its payment says what became of the
    /// money.
    pub fn seen(&self, refunds: Refunds, units: Units) -> Result<Seen, StripeError> {
        let paid = |id: &PaymentId, total| Box::new(self.paid(id, total, units));
        match (self.status.as_str(), &self.payment_intent) {
            ("open", _) => Ok(Seen::Open),
            ("expired", _) => Ok(Seen::Expired),
            ("complete", Some(payment)) => Ok(match payment.status.as_str() {
                "requires_capture" => Seen::Authorised(paid(&payment.id, payment.amount)),
                "succeeded" => Seen::Captured(paid(&payment.id, payment.amount_received), refunds),
                "canceled" | "requires_payment_method" => Seen::Cancelled,
                // The bank has yet to answer.
                _ => Seen::Open,
            }),
            // Free goods, shipped for nothing.
            ("complete", None) if self.payment_status == "no_payment_required" => {
                Ok(Seen::Captured(paid(&self.id, 0), refunds))
            }
            (status, _) => Err(StripeError::Unavailable(format!(
                "Stripe's session is {status}, with no payment that can be read"
            ))),
        }
    }

    fn paid(&self, payment_id: &PaymentId, total: u64, units: Units) -> Paid {
        let details = self.total_details.as_ref();
        let part = |amount: Option<u64>| units.for_sale(amount.unwrap_or(0));
        let is_chosen = |option| Some(option) == self.shipping_cost.as_ref();
        let customer = self.customer_details.as_ref();
        let collected = self.collected_information.as_ref();
        let recipient = collected.and_then(|it| it.shipping_details.as_ref());
        Paid {
            payment_id: payment_id.clone(),
            sums: Sums {
                total: units.for_sale(total),
                shipping: part(details.and_then(|it| it.amount_shipping)),
                tax: part(details.and_then(|it| it.amount_tax)),
                rate: self.shipping_options.iter().position(is_chosen),
            },
            payer: Payer {
                email: customer.and_then(|it| it.email.as_ref()?.parse().ok()),
                ship_to: recipient.and_then(Person::address),
            },
            billed_to: customer.and_then(Person::address),
            card: self.payment_intent.as_ref().and_then(Payment::fingerprint),
        }
    }
}

impl Person {
    /// Each part is one line of a bounded length, whatever the shopper typed.
    fn address(&self) -> Option<ShipTo> {
        let line = |text: &Option<String>| Some(Name::lenient(text.as_deref()?)?.to_string());
        let address = self.address.as_ref()?;
        Some(ShipTo {
            name: line(&self.name),
            line1: line(&address.line1),
            line2: line(&address.line2),
            city: line(&address.city),
            state: line(&address.state),
            postal_code: line(&address.postal_code),
            country: line(&address.country),
        })
    }
}

pub fn sum_up(refunds: &[Refund], units: Units) -> Refunds {
    let has_failed = |it: &&Refund| matches!(it.status.as_deref(), Some("failed" | "canceled"));
    let (failed, standing): (Vec<_>, Vec<_>) = refunds.iter().partition(has_failed);
    let is_part = |it: &&&Refund| it.metadata.iter().any(|it| it.contains_key(PART_MARK));
    Refunds {
        by_line: units.for_sale(standing.iter().filter(is_part).map(|it| it.amount).sum()),
        amount: units.for_sale(standing.iter().map(|it| it.amount).sum()),
        failed: failed.len() as u32,
    }
}
