//! Whether the shop and the shoppers will hear what happens.

use doorbuster_shared::checkout::CheckoutKind;

use super::{Facts, Verdict, alerts};
use crate::model::checklist::{Alert, Backlog};

/// The doctor's. Where a mail's links lead is covered by the edge's address.
pub const MAIL_CHECKS: [&str; 2] = ["smtp", "mail_links"];

pub fn webhooks(facts: &Facts<'_>) -> Verdict {
    if !facts.destinations.has_webhook {
        if facts.sale.terms.checkout != CheckoutKind::Shop {
            return Verdict::ok("No webhook address is set, and this sale's checkout needs none.");
        }
        return Verdict::warning(
            "No webhook address is set, so the shop is not told when a hold lapses or a payment \
             must be refunded.",
            alerts::SET_A_WEBHOOK,
        );
    }
    let Some(troubles) = facts.troubles else {
        return unread();
    };
    let backlog = &troubles.webhooks;
    if let Some(alert) = alerts::webhooks_failing(backlog) {
        return failing(alert, backlog);
    }
    if let Some(alert) = alerts::webhooks_dead(backlog) {
        return Verdict::warning(alert.detail, alert.remedy);
    }
    if backlog.last_delivery_at.is_none() {
        return Verdict::warning(
            "The shop has not taken a webhook yet, so its address could not be checked.",
            "Buy something in a rehearsal, which sends one.",
        );
    }
    Verdict::ok("The shop has taken webhooks, and none is failing.")
}

pub fn mail(facts: &Facts<'_>) -> Verdict {
    if !facts.destinations.has_mail {
        return without_mail(facts);
    }
    if let Some(failure) = facts.failure(&MAIL_CHECKS) {
        return Verdict::of(failure);
    }
    let Some(troubles) = facts.troubles else {
        return unread();
    };
    let backlog = troubles.codes.and(&troubles.other_mails);
    if let Some(alert) = alerts::mail_failing(&backlog) {
        return failing(alert, &backlog);
    }
    if let Some(alert) = alerts::mail_dead(troubles) {
        return Verdict::warning(alert.detail, alert.remedy);
    }
    Verdict::ok("The mail server lets the origin in, and no mail is failing.")
}

/// Those who win a draw or a waitlist's offer are seldom on the page at the time.
fn without_mail(facts: &Facts<'_>) -> Verdict {
    let has_absent_winners = facts.sale.draw.is_some() || facts.sale.terms.waitlist;
    if has_absent_winners && !facts.destinations.has_webhook {
        return Verdict::warning(
            "With no mail and no webhook, nothing tells a winner who has closed the page.",
            "Set DOORBUSTER_SMTP_URL, unless the shop reads the event feed and tells them.",
        );
    }
    Verdict::ok("Mail is not set up, so any mail to shoppers is the shop's to send.")
}

/// While others get through, the fault is with those few.
fn failing(alert: Alert, backlog: &Backlog) -> Verdict {
    let verdict = Verdict::problem(alert.detail, alert.remedy);
    if backlog.is_moving {
        return verdict.at_most_a_warning();
    }
    verdict
}

fn unread() -> Verdict {
    Verdict::warning(
        "The deliveries could not be checked: MySQL did not answer.",
        "Look again once it does.",
    )
}
