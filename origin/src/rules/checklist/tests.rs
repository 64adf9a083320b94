use doorbuster_shared::draw::Beacon;
use doorbuster_shared::sign_in::SignInWays;
use serde_json::{Value, json};

use super::*;
use crate::model::checklist::ChecklistState::{Ok, Problem, Warning};
use crate::model::checklist::{AlertKind, StripeKey, Tally};
use crate::model::{DrawSecret, samples};

/// Owns what [`Facts`] borrows.
struct Case {
    sale: Sale,
    diagnosis: Diagnosis,
    destinations: Destinations,
    troubles: Option<Troubles>,
}

type Spoil = fn(&mut Case);

/// A sale with these terms, in a deployment where everything is set up and works.
fn sound(mut terms: Value) -> Case {
    let terms_so_far = terms.as_object_mut().unwrap();
    let checkout_url = terms_so_far.entry("checkout_url");
    checkout_url.or_insert("https://shop.example/pay".into());
    let names = [
        "mysql",
        "edge",
        "turnstile",
        "drand",
        "stripe",
        "stripe_reports",
        "smtp",
    ];
    let mut troubles = Troubles::default();
    troubles.webhooks.last_delivery_at = Some(samples::at(0));
    Case {
        sale: samples::sale_with(5, terms).sale,
        diagnosis: Diagnosis {
            checked_at: samples::now(),
            checks: names.map(|name| Check::passed(name, "it works")).into(),
            has_edge_url: true,
            sign_in: Some(SignInWays {
                login_url: Some("https://shop.example/login".into()),
                ..SignInWays::default()
            }),
            stripe_key: Some(StripeKey::Live),
        },
        destinations: Destinations {
            has_webhook: true,
            has_mail: true,
        },
        troubles: Some(troubles),
    }
}

impl Case {
    fn judged(&self) -> Checklist {
        judge(&Facts {
            sale: &self.sale,
            diagnosis: &self.diagnosis,
            destinations: self.destinations,
            troubles: self.troubles.as_ref(),
            now: samples::now(),
        })
    }

    /// Exactly these are not `ok`, in this order.
    #[track_caller]
    fn assert_finds(&self, expected: &[(&str, ChecklistState)], row: usize) {
        let list = self.judged();
        let faults = list.checks.iter().filter(|check| check.state != Ok);
        assert!(faults.clone().all(|check| check.remedy.is_some()));
        let found: Vec<_> = faults.map(|it| (it.id.as_str(), it.state)).collect();
        assert_eq!(found, expected, "row {row}");
        assert_eq!(list.ready, expected.iter().all(|it| it.1 != Problem));
    }

    fn set(&mut self, name: &'static str, status: Status) {
        self.diagnosis.checks.retain(|check| check.name != name);
        let check = Check::failed(name, "it does not work", "Mend it.");
        self.diagnosis.checks.push(Check { status, ..check });
    }

    fn ways(&mut self) -> &mut SignInWays {
        self.diagnosis.sign_in.as_mut().unwrap()
    }

    fn troubles(&mut self) -> &mut Troubles {
        self.troubles.as_mut().unwrap()
    }

    fn only_codes(&mut self) {
        self.ways().login_url = None;
        self.ways().email = true;
    }

    fn draw(&mut self, drand_delay_seconds: Option<u32>) {
        let secret = DrawSecret::generate();
        let draw = crate::rules::draw::plan(samples::at(60), &secret, drand_delay_seconds);
        assert_eq!(
            matches!(draw.beacon, Beacon::Drand { .. }),
            drand_delay_seconds.is_some()
        );
        self.sale.draw = Some(draw);
    }
}

fn some(count: u64) -> Tally {
    Tally {
        count,
        ..Tally::default()
    }
}

#[test]
fn a_sales_own_terms_are_judged() {
    let item = |sku, price, stock| json!({"sku": sku, "name": sku, "price": price, "stock": stock});
    let rows: [(Value, &[_]); 14] = [
        (json!({}), &[]),
        (json!({"draft": true}), &[("published", Problem)]),
        (json!({"ends_at": samples::at(5)}), &[("schedule", Problem)]),
        (
            json!({"draft": true, "ends_at": samples::at(5)}),
            &[("published", Problem), ("schedule", Problem)],
        ),
        (json!({"items": [item("a", 5, 0)]}), &[("stock", Problem)]),
        (
            json!({"items": [item("a", 5, 0), item("b", 5, 1)]}),
            &[("stock", Warning)],
        ),
        (
            json!({"items": [item("a", 0, 1), item("b", 5, 1)]}),
            &[("prices", Warning)],
        ),
        (json!({"items": [item("a", 0, 1)]}), &[("prices", Warning)]),
        (json!({"items": [item("a", 0, 1)], "checkout": "none"}), &[]),
        (json!({"checkout": "none"}), &[("payment", Warning)]),
        (json!({"checkout_url": null}), &[("payment", Problem)]),
        (
            json!({"limit_by": ["email", "card"]}),
            &[("limits", Warning)],
        ),
        (json!({"mode": "waiting_room"}), &[("waitlist", Warning)]),
        (json!({"mode": "waiting_room", "waitlist": true}), &[]),
    ];
    for (row, (terms, expected)) in rows.into_iter().enumerate() {
        sound(terms).assert_finds(expected, row);
    }
}

#[test]
fn a_fault_counts_as_far_as_the_sale_depends_on_it() {
    let rows: [(Spoil, &[_]); 23] = [
        (|it| it.sale.paused = true, &[("paused", Problem)]),
        (|it| it.sale.items[0].available = Some(0), &[]),
        (|it| it.ways().login_url = None, &[("sign_in", Problem)]),
        (|it| it.diagnosis.sign_in = None, &[("sign_in", Warning)]),
        (Case::only_codes, &[]),
        (
            |it| {
                it.only_codes();
                it.set("codes", Status::Failed)
            },
            &[("sign_in", Problem)],
        ),
        (
            |it| {
                it.only_codes();
                it.sale.terms.invited_group = "vip".parse().ok()
            },
            &[("invited", Warning)],
        ),
        (
            |it| {
                it.ways().provider = Some("Id".into());
                it.set("oidc", Status::Failed)
            },
            &[("sign_in", Warning)],
        ),
        (
            |it| it.set("edge_secret", Status::Failed),
            &[("doctor_edge_secret", Problem), ("sign_in", Warning)],
        ),
        (
            |it| it.set("mysql_schema", Status::Warning),
            &[("doctor_mysql_schema", Warning)],
        ),
        (|it| it.set("rate_limits", Status::Warning), &[]),
        (
            |it| it.set("stripe", Status::Failed),
            &[("doctor_stripe", Warning)],
        ),
        (|it| it.set("smtp", Status::Failed), &[("mail", Problem)]),
        (|it| it.draw(None), &[("beacon", Warning)]),
        (|it| it.draw(Some(60)), &[]),
        (
            |it| {
                it.draw(Some(60));
                it.set("drand", Status::Failed)
            },
            &[("beacon", Problem)],
        ),
        (
            |it| {
                it.draw(Some(60));
                it.diagnosis
                    .checks
                    .push(Check::failed("drand", "down", "Mend it."))
            },
            &[("beacon", Warning)],
        ),
        (
            |it| it.destinations.has_webhook = false,
            &[("webhooks", Warning)],
        ),
        (|it| it.destinations.has_mail = false, &[]),
        (
            |it| it.troubles = None,
            &[("webhooks", Warning), ("mail", Warning)],
        ),
        (
            |it| it.troubles().codes.failing = some(1),
            &[("mail", Problem)],
        ),
        (
            |it| it.troubles().webhooks.failing = some(1),
            &[("webhooks", Problem)],
        ),
        (
            |it| {
                it.troubles().webhooks.failing = some(1);
                it.troubles().webhooks.is_moving = true
            },
            &[("webhooks", Warning)],
        ),
    ];
    for (row, (spoil, expected)) in rows.into_iter().enumerate() {
        let mut case = sound(json!({}));
        spoil(&mut case);
        case.assert_finds(expected, row);
    }
}

#[test]
fn stripe_and_turnstile_are_judged_for_a_sale_that_uses_them() {
    let rows: [(Spoil, &[_]); 9] = [
        (|it| it.destinations.has_webhook = false, &[]),
        (|it| it.diagnosis.stripe_key = None, &[("payment", Problem)]),
        (
            |it| it.diagnosis.stripe_key = Some(StripeKey::Test),
            &[("payment", Problem)],
        ),
        (
            |it| {
                it.diagnosis.stripe_key = Some(StripeKey::Test);
                it.sale.terms.test = true
            },
            &[],
        ),
        (
            |it| it.set("stripe", Status::Failed),
            &[("payment", Problem)],
        ),
        (
            |it| it.set("stripe_reports", Status::Skipped),
            &[("payment", Warning)],
        ),
        (
            |it| it.set("turnstile", Status::Failed),
            &[("bot_check", Problem)],
        ),
        (
            |it| it.set("turnstile", Status::Skipped),
            &[("bot_check", Warning)],
        ),
        (
            |it| {
                it.sale.terms.waitlist = true;
                it.destinations = Destinations {
                    has_webhook: false,
                    has_mail: false,
                }
            },
            &[("mail", Warning)],
        ),
    ];
    for (row, (spoil, expected)) in rows.into_iter().enumerate() {
        let mut case = sound(json!({"checkout": "stripe", "turnstile": true}));
        spoil(&mut case);
        case.assert_finds(expected, row);
    }
}

#[test]
fn an_alert_is_for_what_is_stuck_and_not_for_what_is_busy_or_mistyped() {
    fn kill_a_code(case: &mut Case) {
        case.troubles().codes.dead = some(1);
        case.troubles().codes.last_death_at = Some(samples::at(5));
    }
    let rows: [(Spoil, &[_]); 9] = [
        (|_| {}, &[]),
        (
            |it| it.troubles().webhooks.overdue = some(9),
            &[AlertKind::WebhooksFailing],
        ),
        (
            |it| {
                it.troubles().webhooks.overdue = some(9);
                it.troubles().webhooks.is_moving = true
            },
            &[],
        ),
        (
            |it| {
                it.troubles().webhooks.overdue = some(9);
                it.destinations.has_webhook = false
            },
            &[AlertKind::WebhooksUnset],
        ),
        (
            |it| {
                it.troubles().other_mails.overdue = some(9);
                it.troubles().codes.is_moving = true
            },
            &[],
        ),
        (
            |it| {
                it.troubles().other_mails.overdue = some(9);
                it.destinations.has_mail = false
            },
            &[],
        ),
        (kill_a_code, &[AlertKind::MailDead]),
        (
            |it| {
                kill_a_code(it);
                it.troubles().other_mails.last_delivery_at = Some(samples::at(6))
            },
            &[],
        ),
        (
            |it| {
                it.troubles().webhooks.dead = some(1);
                it.troubles().failed_refunds = 1
            },
            &[AlertKind::RefundsFailed, AlertKind::WebhooksDead],
        ),
    ];
    for (row, (spoil, expected)) in rows.into_iter().enumerate() {
        let mut case = sound(json!({}));
        spoil(&mut case);
        let found = alerts(&case.troubles.unwrap(), case.destinations);
        let kinds: Vec<_> = found.iter().map(|alert| alert.kind).collect();
        assert_eq!(kinds, expected, "row {row}");
    }
}

#[test]
fn what_a_server_has_quoted_is_not_shown() {
    for (quoted, shown) in [
        (
            "550 <ada@example.com> is unknown",
            "550 <address> is unknown.",
        ),
        (
            "https://me:p@ss@origin.example/a?key=1 is down",
            "https://origin.example/a is down.",
        ),
        ("the key 'rk_live_**1234' may not", "The key <key> may not."),
        ("it lacks +@write", "It lacks +@write."),
        ("", "."),
    ] {
        let mut case = sound(json!({}));
        case.diagnosis.checks = vec![Check::failed("redis", quoted, "Mend it.")];
        assert_eq!(case.judged().checks[0].detail, shown);
    }
}
