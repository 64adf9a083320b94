//! Which troubles the staff are told of.

use super::Destinations;
use super::words::{counted, for_any_reader};
use crate::model::checklist::{Alert, AlertKind, Backlog, Tally, Troubles};

pub const SET_A_WEBHOOK: &str = "A shop that reads the event feed, or works from the console, needs \
    none. Otherwise, give every origin DOORBUSTER_WEBHOOK_URL.";

/// The most urgent first.
pub fn alerts(troubles: &Troubles, destinations: Destinations) -> Vec<Alert> {
    let mut alerts = Vec::from_iter(refunds_failed(troubles));
    if destinations.has_webhook {
        alerts.extend(webhooks_failing(&troubles.webhooks));
    }
    if destinations.has_mail {
        alerts.extend(mail_failing(&troubles.codes.and(&troubles.other_mails)));
        alerts.extend(mail_dead(troubles));
    }
    alerts.extend(webhooks_dead(&troubles.webhooks));
    if !destinations.has_webhook {
        alerts.push(webhooks_unset(&troubles.webhooks));
    }
    alerts
}

fn refunds_failed(troubles: &Troubles) -> Option<Alert> {
    let failed = Tally {
        count: troubles.failed_refunds,
        ..Tally::default()
    };
    if failed.count == 0 {
        return None;
    }
    let detail = format!(
        "{} failed, so money is still owed.",
        amount(&failed, "refund")
    );
    let remedy = "Each order says why. Refund it again, here or in Stripe's dashboard.";
    Some(Alert {
        orders: troubles.unrefunded_orders.clone(),
        ..alert(AlertKind::RefundsFailed, &failed, &detail, remedy)
    })
}

pub fn webhooks_failing(backlog: &Backlog) -> Option<Alert> {
    let stuck = stuck(backlog)?;
    let detail = format!(
        "The shop has not taken {}. {}",
        amount(&stuck, "webhook"),
        cause(backlog)
    );
    let remedy = "Mend the shop's webhook. They are tried again ever more slowly, so then resend \
                  them all.";
    Some(alert(AlertKind::WebhooksFailing, &stuck, &detail, remedy))
}

pub fn webhooks_dead(backlog: &Backlog) -> Option<Alert> {
    let dead = &backlog.dead;
    if dead.count == 0 {
        return None;
    }
    let detail = format!(
        "{} ran out of retries. {}",
        amount(dead, "webhook"),
        last_error(dead)
    );
    let remedy = "Mend the shop's webhook, and resend them all.";
    Some(alert(AlertKind::WebhooksDead, dead, &detail, remedy))
}

fn webhooks_unset(backlog: &Backlog) -> Alert {
    let unsent = backlog.failing.and(&backlog.overdue);
    let detail = "No webhook address is set, so no event is sent to the shop, or tried. Events are \
                  kept in the feed.";
    alert(AlertKind::WebhooksUnset, &unsent, detail, SET_A_WEBHOOK)
}

pub fn mail_failing(backlog: &Backlog) -> Option<Alert> {
    let stuck = stuck(backlog)?;
    let detail = format!(
        "The mail server has not taken {}. {}",
        amount(&stuck, "mail"),
        cause(backlog)
    );
    let remedy =
        "Mend the mail server, or DOORBUSTER_SMTP_URL. They are tried again by themselves.";
    Some(alert(AlertKind::MailFailing, &stuck, &detail, remedy))
}

/// Shoppers mistype their addresses all day, so dead codes count only if nothing has been delivered
/// since.
pub fn mail_dead(troubles: &Troubles) -> Option<Alert> {
    let all = troubles.other_mails.and(&troubles.codes);
    let dead = if troubles.codes.last_death_at > all.last_delivery_at {
        &all.dead
    } else {
        &troubles.other_mails.dead
    };
    if dead.count == 0 {
        return None;
    }
    let detail = format!(
        "{} could not be sent in the last day. {}",
        amount(dead, "mail"),
        last_error(dead)
    );
    let remedy = "Unless the addresses are wrong, mend the cause and resend them.";
    Some(alert(AlertKind::MailDead, dead, &detail, remedy))
}

/// A long queue that moves, as after a sell-out, is not stuck.
fn stuck(backlog: &Backlog) -> Option<Tally> {
    let stuck = if backlog.is_moving {
        backlog.failing.clone()
    } else {
        backlog.failing.and(&backlog.overdue)
    };
    (stuck.count > 0).then_some(stuck)
}

fn cause(backlog: &Backlog) -> String {
    let cause = match backlog.failing.error {
        Some(_) => last_error(&backlog.failing),
        None => "No answer has come.".into(),
    };
    if backlog.is_moving {
        return format!("{cause} Others are getting through.");
    }
    cause
}

fn last_error(tally: &Tally) -> String {
    let error = tally.error.as_deref().unwrap_or("none was recorded");
    format!("The last error: {}.", error.trim_end_matches('.'))
}

fn amount(tally: &Tally, noun: &str) -> String {
    let or_more = if tally.more { " or more" } else { "" };
    format!("{}{or_more}", counted(tally.count, noun))
}

fn alert(kind: AlertKind, tally: &Tally, detail: &str, remedy: &str) -> Alert {
    Alert {
        kind,
        count: tally.count,
        more: tally.more,
        since: tally.since,
        detail: for_any_reader(detail),
        remedy: remedy.into(),
        orders: Vec::new(),
    }
}
