//! What the staff do with an order once it is paid, through the admin API and Stripe's dashboard.

use fastrand::Rng;
use harness::{Answer, sleep_ms};
use serde_json::{Value, json};

use super::run::Run;
use Deed::*;

#[derive(Clone, Copy)]
enum Deed {
    Ship,
    Refund,
    RefundInDashboard,
    RefundPartInDashboard,
    /// The bank sends the latest refund back.
    FailRefund,
}

/// What may follow a payment. Each deed comes a short, random time after the last.
const STORIES: [&[Deed]; 16] = [
    &[],
    &[],
    &[],
    &[Ship],
    &[Ship],
    &[Ship, Refund],
    &[Refund],
    &[Refund, Refund],
    &[Refund, FailRefund],
    &[Refund, FailRefund, Refund],
    &[Refund, RefundInDashboard],
    &[RefundInDashboard],
    &[RefundInDashboard, FailRefund],
    &[RefundPartInDashboard],
    &[RefundPartInDashboard, Refund],
    &[RefundPartInDashboard, FailRefund],
];
const PART: u64 = 300;
const POLL_MS: u64 = 1_000;
const MOST_POLLS: usize = 120;

/// Under faults a deed may come at the wrong time and be refused. That is as in life, so no answer
/// is checked.
pub async fn look_after(run: &Run<'_>, order: &str, mut random: Rng) -> Option<()> {
    let story = random.choice(STORIES).filter(|it| !it.is_empty())?;
    let payment = until_paid(run, order).await?;
    let stripe = run.rig.world.stripe();
    for deed in story {
        sleep_ms(random.u64(..1_500)).await;
        match deed {
            Ship => act(run, order, "ship", json!({})).await,
            Refund => act(run, order, "refund", json!({"restock": random.u8(..4) > 0})).await,
            RefundInDashboard => {
                let whole = json!({"payment_intent": payment});
                stripe.control("POST refunds", whole).await
            }
            RefundPartInDashboard => {
                let part = json!({"payment_intent": payment, "amount": PART});
                stripe.control("POST refunds", part).await
            }
            FailRefund => {
                let books = stripe.books_of(&payment).await;
                let latest = books["payments"][0]["refunds"].as_array()?.last()?;
                let line = format!("POST refunds/{}/fail", latest["id"].as_str()?);
                stripe.control(&line, Value::Null).await
            }
        };
    }
    Some(())
}

/// Gives the payment's id, unless it is released or the play ends first. One that is being captured
/// then still counts.
async fn until_paid(run: &Run<'_>, order: &str) -> Option<String> {
    let line = format!("GET /admin/orders/{order}");
    for _ in 0..MOST_POLLS {
        sleep_ms(POLL_MS).await;
        let order = run.rig.admin(&line, Value::Null).await.body;
        if let Some(payment) = order["payments"][0]["payment_id"].as_str() {
            return Some(payment.into());
        }
        match order["charge"]["state"].as_str() {
            Some("authorised") => {}
            Some("open" | "declined") if run.is_playing() => {}
            _ => break,
        }
    }
    None
}

pub async fn act(run: &Run<'_>, order: &str, action: &str, body: Value) -> Answer {
    let line = format!("POST /admin/orders/{order}/{action}");
    run.rig.admin(&line, body).await
}
