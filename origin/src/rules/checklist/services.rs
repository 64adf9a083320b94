//! The outside services that the sale depends on: a checkout, Turnstile and drand.

use doorbuster_shared::checkout::CheckoutKind;
use doorbuster_shared::draw::{Beacon, Phase};
use doorbuster_shared::sale::Sale;

use super::{Facts, Verdict};
use crate::model::checklist::{Status, StripeKey};

pub const STRIPE: [&str; 2] = ["stripe", "stripe_reports"];
pub const TURNSTILE: [&str; 1] = ["turnstile"];
pub const DRAND: [&str; 1] = ["drand"];

pub fn payment(facts: &Facts<'_>) -> Verdict {
    let terms = &facts.sale.terms;
    let is_free = facts.sale.items.iter().all(|item| item.price.get() == 0);
    match terms.checkout {
        CheckoutKind::Stripe => stripe(facts),
        CheckoutKind::None if is_free => Verdict::ok("There is nothing to pay."),
        CheckoutKind::None => Verdict::warning(
            "The sale has prices and no checkout, so a win counts as paid and nobody is charged.",
            "Choose a checkout, unless shoppers pay on collection.",
        ),
        _ if terms.checkout_url.is_some() => {
            Verdict::ok("Winners are sent to the shop's checkout.")
        }
        _ => Verdict::problem(
            "The sale has no checkout address, so winners get no Pay button and their holds lapse.",
            "Give it the address of the shop's checkout, or choose Stripe or no checkout.",
        ),
    }
}

fn stripe(facts: &Facts<'_>) -> Verdict {
    let is_rehearsal = facts.sale.terms.test;
    let Some(key) = facts.diagnosis.stripe_key else {
        return Verdict::problem(
            "The origin has no Stripe key for this sale, so nobody can pay.",
            "Set DOORBUSTER_STRIPE_KEY and DOORBUSTER_STRIPE_WEBHOOK_SECRET. Beside a live key, a \
             rehearsal also needs DOORBUSTER_STRIPE_TEST_KEY.",
        );
    };
    if let Some(failure) = facts.failure(&STRIPE) {
        return Verdict::of(failure);
    }
    if key == StripeKey::Test && !is_rehearsal {
        return Verdict::problem(
            "This is a real sale on Stripe's test key: test cards win the goods, and real cards \
             are refused.",
            "Set DOORBUSTER_STRIPE_KEY to the live key.",
        );
    }
    let checks = facts.checks(&STRIPE);
    match checks.iter().find(|check| check.status != Status::Ok) {
        Some(check) if check.status == Status::Skipped => {
            facts.edge_did_not_say("Stripe accepts the key, but the way for its reports")
        }
        Some(check) => Verdict::of(check),
        None if is_rehearsal => {
            Verdict::ok("This is a rehearsal on Stripe's test key, so no real money moves.")
        }
        None => Verdict::ok("Stripe accepts the live key, and has an endpoint for its reports."),
    }
}

pub fn bot_check(facts: &Facts<'_>) -> Option<Verdict> {
    if !facts.sale.terms.turnstile {
        return None;
    }
    Some(match facts.checks(&TURNSTILE).first() {
        Some(check) if check.status != Status::Skipped => Verdict::of(check),
        _ => facts.edge_did_not_say("Turnstile"),
    })
}

pub fn awaits_drand(sale: &Sale) -> bool {
    sale.draw.as_ref().is_some_and(|draw| {
        draw.phase != Phase::Decided && matches!(draw.beacon, Beacon::Drand { .. })
    })
}

/// One relay that works is enough.
pub fn beacon(facts: &Facts<'_>) -> Option<Verdict> {
    let draw = facts.sale.draw.as_ref()?;
    if draw.phase == Phase::Decided {
        return None;
    }
    if !awaits_drand(facts.sale) {
        return Some(Verdict::warning(
            "The draw has no public beacon. It goes by a seed that the origin holds, so entrants \
             must trust that the shop has not looked at it.",
            "Unless that is meant, set DOORBUSTER_DRAND_URL and make the sale again.",
        ));
    }
    let relays = facts.checks(&DRAND);
    let Some(faulty) = relays.iter().find(|relay| relay.status != Status::Ok) else {
        return Some(Verdict::ok(
            "Every drand relay has true rounds, up to the present.",
        ));
    };
    let verdict = Verdict::of(faulty);
    if relays.iter().all(|relay| relay.status == Status::Failed) {
        return Some(verdict);
    }
    Some(verdict.at_most_a_warning())
}
