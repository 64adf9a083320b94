use doorbuster_shared::event::EventType::{self, *};
use doorbuster_shared::input::to_json;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::secret::Keyring;
use doorbuster_shared::sign_in::CodeAttempt;
use serde_json::json;

use super::codes::{Account, Asked, Check, Code, Grant, Mailed, Request, Secrets};
use super::{feed, reminders};
use crate::model::mail::{CodeLimits, MailCursor, MailKind};
use crate::model::samples::{self, at};
use crate::model::{EventRow, Note, OrderRow, Salt};

const LIMITS: CodeLimits = CodeLimits {
    per_network: 2,
    per_recipient: 2,
    per_minute: 11,
};

fn request(id: u8, email: &str, network: u8) -> Request {
    let id = [id; 16];
    let visit = json!({"language": "en", "site": "https://sale.example"});
    let order = json!({"id": id, "email": email, "next": "/", "visit": visit});
    Request {
        order: serde_json::from_value(order).unwrap(),
        mailbox: [email.as_bytes()[0]; 16],
        network: Some([network; 16]),
    }
}

#[test]
fn requests_are_limited_but_a_fans_own_address_always_has_a_code() {
    let mut asked = Asked::default();
    asked
        .of_buyers
        .insert("ada+shop@example.com".parse().unwrap());
    let all_day = Mailed {
        in_day: 8,
        ..Mailed::default()
    };
    asked.by_mailbox.insert([b'c'; 16], all_day);
    for (id, email, network, grant) in [
        (1, "ada+1@example.com", 1, Grant::Mailed),
        (1, "ada+1@example.com", 1, Grant::Repeated),
        (2, "ada+1@example.com", 1, Grant::Mailed),
        (3, "bo@example.com", 1, Grant::NetworkLimited),
        (4, "ada+1@example.com", 4, Grant::RecipientLimited),
        (5, "ada+2@example.com", 5, Grant::Withheld),
        (6, "ada+2@example.com", 6, Grant::RecipientLimited),
        (7, "ada@example.com", 7, Grant::Mailed),
        (8, "ada+shop@example.com", 8, Grant::Mailed),
        (9, "ada+shop@example.com", 9, Grant::RecipientLimited),
        (10, "cy+1@gmail.com", 10, Grant::Mailed),
        (15, "cy+2@gmail.com", 15, Grant::Withheld),
        (11, "c.y@gmail.com", 11, Grant::Mailed),
        (16, "c.y@googlemail.com", 16, Grant::Withheld),
        (12, "di@example.com", 12, Grant::Mailed),
        (13, "ed@example.com", 13, Grant::Mailed),
        (14, "fi@example.com", 14, Grant::ShopLimited),
    ] {
        assert_eq!(
            asked.grant(&request(id, email, network), LIMITS),
            grant,
            "{id}"
        );
    }
}

#[test]
fn tries_run_out_for_the_digits_and_never_for_the_link() {
    let email = "ada@example.com".parse().unwrap();
    let secrets = Secrets::new(Keyring::new("old", None).current(), &[1; 16], &email);
    let rotated = Keyring::new("new", Some("old"));
    let spaced = format!(" {} {}", &secrets.digits[..4], &secrets.digits[4..]);
    let right = Check::Right([1; 16]);
    // The attempt has the id 99.
    for (guesses, guessed_at, spent_by, code, check) in [
        (0..4, 0, None, &*secrets.digits, right),
        (0..0, 0, None, &spaced, right),
        (0..4, 0, None, "1", Check::WrongGuess),
        (99..100, 0, None, "1", Check::Refused),
        (0..0, 0, None, "not the link", Check::Refused),
        (0..5, -599, None, &secrets.digits, Check::Refused),
        (0..19, -600, None, &secrets.digits, right),
        (0..20, -600, None, &secrets.digits, Check::Refused),
        (0..20, -86_400, None, &secrets.digits, right),
        (0..20, 0, None, &secrets.link, right),
        (0..0, 0, Some([7; 16]), &secrets.link, Check::Refused),
        (0..5, 0, Some([99; 16]), &secrets.digits, right),
    ] {
        let mut account = Account {
            codes: vec![Code {
                id: [1; 16],
                spent_by,
            }],
            guesses: guesses
                .clone()
                .map(|id| ([id; 16], at(guessed_at)))
                .collect(),
        };
        let attempt = CodeAttempt {
            id: [99; 16],
            email: email.clone(),
            code: code.parse().unwrap(),
        };
        assert_eq!(
            account.check(&attempt, &rotated, at(0)),
            check,
            "{guesses:?} {code}"
        );
    }
}

fn event(kind: EventType, order_no: u64, state: OrderState) -> EventRow {
    let row = OrderRow {
        order_no,
        ..samples::order(state)
    };
    EventRow::new(order_no, 1, at(0), &to_json(&Note::of_order(kind, &row)))
}

fn cursor() -> MailCursor {
    MailCursor {
        position: 0,
        alive_at: at(-100),
        off_from: at(-900),
        off_until: at(-800),
    }
}

#[test]
fn each_event_calls_for_its_mail_and_a_hold_only_if_nothing_says_more() {
    let held = OrderState::Held;
    let refunded = OrderState::Refunded;
    for (kinds, state, off, expected) in [
        (&[OrderHeld][..], held, None, "held 60"),
        (&[OrderHeld, DrawWon], held, None, "won 0"),
        (&[OrderHeld, DrawWon], held, Some(MailKind::Won), ""),
        (&[OrderHeld, WaitlistOffered], held, None, "turn 0"),
        (
            &[OrderHeld, OrderPaid, DrawWon],
            OrderState::Paid,
            None,
            "paid 0, won 0",
        ),
        (
            &[OrderExtended, OrderChargeChanged, OrderExpired],
            held,
            None,
            "",
        ),
        (&[OrderShipped], OrderState::Shipped, None, "shipped 0"),
        (&[OrderRefunded], refunded, None, "refunded 0"),
    ] {
        let events: Vec<_> = kinds.iter().map(|kind| event(*kind, 1, state)).collect();
        let mails = feed::wanted(&events, &cursor(), off.as_slice()).mails;
        let named = |it: &feed::OrderMail| {
            format!("{} {}", it.kind.as_str(), it.due_at.ms_since(at(0)) / 1_000)
        };
        assert_eq!(
            mails.iter().map(named).collect::<Vec<_>>().join(", "),
            expected
        );
    }
}

#[test]
fn a_full_page_leaves_its_last_order_to_the_next() {
    for (order_nos, kept) in [(&[1, 1, 2, 2][..], 2), (&[1, 2, 3], 2), (&[1, 1], 2)] {
        let page: Vec<_> = order_nos
            .iter()
            .map(|no| event(OrderHeld, *no, OrderState::Held))
            .collect();
        assert_eq!(feed::without_last_order(&page).len(), kept);
    }
}

#[test]
fn an_event_is_skipped_only_if_no_origin_with_mail_ran_at_its_time() {
    let events = [event(OrderPaid, 1, OrderState::Paid)];
    for (alive_at, started_at, mails) in
        [(-100, -500, 1), (-100, -1, 1), (-100, 1, 0), (-50, 900, 1)]
    {
        let before = MailCursor {
            alive_at: at(alive_at),
            ..cursor()
        };
        let cursor = feed::keep_alive(before, at(started_at), at(1_000));
        assert_eq!(
            feed::wanted(&events, &cursor, &[]).mails.len(),
            mails,
            "{started_at}"
        );
    }
}

#[test]
fn reminders_are_about_the_next_opening_and_begin_early_enough() {
    let plain = samples::sale(1).sale.terms;
    let early = json!({"invited_group": "vip", "public_from": at(1_000)});
    let early = samples::sale_with(1, early).sale.terms;
    for (terms, now, opening) in [
        (&plain, -1, Some(0)),
        (&plain, 299, Some(0)),
        (&plain, 300, None),
        (&early, -1, Some(0)),
        (&early, 0, Some(1_000)),
        (&early, 1_299, Some(1_000)),
    ] {
        assert_eq!(reminders::opening(terms, at(now)), opening.map(at));
    }
    let timing = reminders::Timing {
        lead_seconds: 900,
        per_second: 10,
    };
    assert_eq!(
        [1, 36_000].map(|count| timing.begins_at(at(0), count)),
        [at(-900), at(-4_500)]
    );
}

#[test]
fn only_this_ledgers_own_token_unsubscribes() {
    let salt = Salt::new([1; 32]);
    let token = reminders::unsubscribe_token(&salt, &[5; 16]);
    assert_eq!(reminders::read_token(&salt, &token), Some([5; 16]));
    let foreign = reminders::unsubscribe_token(&Salt::new([2; 32]), &[5; 16]);
    for bad in ["", &token[..32], &token[1..], &foreign, &"靴".repeat(30)] {
        assert_eq!(reminders::read_token(&salt, bad), None);
    }
}
