//! The doctor's checks that no other item has judged.

use doorbuster_shared::checkout::CheckoutKind;

use super::{Facts, Verdict, deliveries, services, sign_in, words};
use crate::model::checklist::{Check, ChecklistItem, Status};

/// It warns on every edge behind nginx, where there is nothing to mend.
const OFTEN_MEANT: &str = "rate_limits";

/// One for each of the deployment's faults, or one for all if it has none.
pub fn items(facts: &Facts<'_>) -> Vec<ChecklistItem> {
    let judged_elsewhere = [
        &services::STRIPE[..],
        &services::TURNSTILE,
        &services::DRAND,
        &sign_in::CHECKS,
        &deliveries::MAIL_CHECKS,
    ]
    .concat();
    let all = facts.diagnosis.checks.iter();
    let checks: Vec<_> = all
        .filter(|it| !judged_elsewhere.contains(&it.name))
        .collect();

    let mut items: Vec<_> = checks.iter().copied().filter_map(fault).collect();
    if items.is_empty() {
        items.push(summary(&checks).named("doctor", "The doctor's checks"));
    }
    if !facts.diagnosis.has_edge_url {
        items.push(
            facts
                .edge_did_not_say("The edge")
                .named("doctor_edge", "The edge"),
        );
    }
    items.extend(unused_services(facts));
    items
}

fn fault(check: &Check) -> Option<ChecklistItem> {
    let is_fault = match check.status {
        Status::Failed => true,
        Status::Warning => check.name != OFTEN_MEANT,
        Status::Ok | Status::Skipped => false,
    };
    if !is_fault {
        return None;
    }
    let mut verdict = Verdict::of(check);
    if check.name == "edge" {
        // The doctor's own names a flag of its command.
        let remedy =
            "Deploy the edge with all its settings, or correct the origin's DOORBUSTER_EDGE_URL.";
        verdict.remedy = Some(remedy.into());
    }
    Some(verdict.named(&format!("doctor_{}", check.name), title(check.name)))
}

fn summary(checks: &[&Check]) -> Verdict {
    let passed = checks.iter().filter(|check| check.status == Status::Ok);
    let has_edge = passed.clone().any(|check| check.name == "edge");
    let parts = if has_edge {
        "MySQL, Redis and the edge"
    } else {
        "MySQL and Redis"
    };
    let count = words::counted(passed.count() as u64, "check");
    Verdict::ok(format!("{parts} passed {count}, and failed none."))
}

/// A failure that cannot spoil this sale, though it may spoil another.
fn unused_services(facts: &Facts<'_>) -> Vec<ChecklistItem> {
    let sale = facts.sale;
    let services = [
        (
            &services::STRIPE[..],
            "Stripe",
            sale.terms.checkout == CheckoutKind::Stripe,
        ),
        (&services::TURNSTILE, "Turnstile", sale.terms.turnstile),
        (&services::DRAND, "drand", services::awaits_drand(sale)),
    ];
    let mut items = Vec::new();
    for (names, title, is_used) in services {
        if !is_used && let Some(failure) = facts.failure(names) {
            let mut verdict = Verdict::of(failure).at_most_a_warning();
            verdict.detail += " This sale's own terms do not call for it.";
            items.push(verdict.named(&format!("doctor_{}", failure.name), title));
        }
    }
    items
}

fn title(name: &str) -> &'static str {
    match name {
        "mysql" => "MySQL",
        "mysql_settings" => "MySQL's settings",
        "mysql_schema" => "MySQL's tables",
        "mysql_writes" => "Writing to MySQL",
        "mysql_clock" => "MySQL's clock",
        "redis" => "Redis",
        "redis_settings" => "Redis's settings",
        "redis_scripts" => "Redis's scripts",
        "redis_clock" => "Redis's clock",
        "edge" => "The edge",
        "edge_clock" => "The edge's clock",
        "edge_mysql_clock" => "The edge's clock against MySQL's",
        "edge_secret" => "The edge's secret",
        "link_secret" => "The secret for links",
        "buyer_secret" => "The secret for buyers' tokens",
        "edge_to_origin" => "From the edge to the origins",
        "addresses" => "Shoppers' network addresses",
        _ => "A check of the doctor's",
    }
}
