use doorbuster_shared::order_state::OrderState::{self, *};
use serde_json::{Value, json};

use super::html::Colors;
use super::*;
use crate::model::samples::{self, at};

/// The subject at this second, or nothing for a mail that has gone stale.
fn subject(kind: MailKind, topic: Topic, terms: Value, second: i64) -> String {
    let desk = Desk {
        look: &Look::default(),
        site: None,
        time_zone: &TimeZone::UTC,
        code_key: &Key::new(b"key"),
        salt: &Salt::new([1; 32]),
        timing: Timing {
            lead_seconds: 900,
            per_second: 10,
        },
        now: at(second),
    };
    let to = Recipient {
        email: "ada@example.com".parse().unwrap(),
        language: None,
        site: None,
    };
    let sale = samples::sale_with(1, terms).sale;
    let letter = desk.write(&Occasion {
        kind,
        about: [1; 16],
        to: &to,
        topic: &topic,
        sale: Some(&sale),
    });
    letter.map(|letter| letter.subject).unwrap_or_default()
}

fn order(state: OrderState) -> Topic {
    Topic::Order(samples::order(state).into())
}

#[test]
fn a_mail_about_an_order_says_only_what_is_true_by_now() {
    // The hold ends at 600.
    for (kind, state, checkout, second, heading) in [
        (MailKind::Won, Held, "shop", 599, "You won"),
        (MailKind::Won, Held, "shop", 600, ""),
        (MailKind::Won, Paid, "none", 600, "You won"),
        (MailKind::Turn, Cancelled, "shop", 0, ""),
        (MailKind::Held, Held, "shop", 60, "Your order is waiting"),
        (MailKind::Held, Paid, "shop", 60, ""),
        (MailKind::Paid, Shipped, "shop", 0, "Your receipt"),
        (MailKind::Paid, Paid, "none", 0, "Your order is confirmed"),
        (MailKind::Shipped, Refunded, "shop", 0, ""),
        (
            MailKind::Refunded,
            Refunded,
            "shop",
            0,
            "Your order was refunded",
        ),
        (
            MailKind::Refunded,
            Refunded,
            "none",
            0,
            "Your order was cancelled",
        ),
    ] {
        let subject = subject(kind, order(state), json!({"checkout": checkout}), second);
        assert_eq!(
            subject.trim_end_matches(": Drop"),
            heading,
            "{kind:?} {state}"
        );
    }
}

#[test]
fn codes_losses_and_reminders_go_stale() {
    let code = |is_spent| Topic::Code {
        next: "/".into(),
        created_at: at(0),
        is_spent,
    };
    let reminder = |second| Topic::Reminder {
        subscriber: [1; 16],
        reminded_for: at(second),
    };
    for (kind, topic, second, is_sent) in [
        (MailKind::Code, code(false), 599, true),
        (MailKind::Code, code(false), 600, false),
        (MailKind::Code, code(true), 0, false),
        (MailKind::Lost, Topic::Entry(EntryState::Waiting), 0, true),
        (MailKind::Lost, Topic::Entry(EntryState::Won), 0, false),
        (MailKind::Lost, Topic::Entry(EntryState::Left), 0, false),
        (MailKind::Reminder, reminder(0), 299, true),
        (MailKind::Reminder, reminder(0), 300, false),
        (MailKind::Reminder, reminder(-900), -1_000, true),
        (MailKind::Reminder, reminder(-901), -1_000, false),
    ] {
        let subject = subject(kind, topic, json!({}), second);
        assert_eq!(!subject.is_empty(), is_sent, "{kind:?} at {second}");
    }
}

#[test]
fn every_language_has_its_own_words_with_the_same_values_in_them() {
    let names_in = |text: &Value| {
        let pieces = text.as_str().unwrap().split('{').skip(1);
        let mut names: Vec<_> = pieces
            .map(|it| it.split_once('}').unwrap().0.to_owned())
            .collect();
        names.sort();
        names
    };
    let english = json!(Words::of(Language::English));
    for language in Language::ALL {
        let words = Words::of(*language);
        assert_eq!(words.language, language.as_str());
        for (key, text) in json!(words).as_object().unwrap() {
            assert_eq!(names_in(text), names_in(&english[key]), "{language} {key}");
        }
        assert!(formats::time(at(0), at(0), &TimeZone::UTC, words)[0].contains("08:00"));
    }
}

#[test]
fn money_and_times_are_written_as_the_language_has_them() {
    let mut terms = samples::sale(1).sale.terms;
    for (language, exponent, amount, text) in [
        (Language::English, 2, 5, "0.05 EUR"),
        (Language::English, 0, 100_000, "100,000 EUR"),
        (Language::German, 2, 123_456_789, "1.234.567,89 EUR"),
        (Language::French, 3, 1_234_567, "1\u{202f}234,567 EUR"),
    ] {
        terms.currency_exponent = exponent;
        assert_eq!(formats::money(amount, &terms, Words::of(language)), text);
    }
    let zone = TimeZone::get("Asia/Tokyo").unwrap();
    for (language, now, text) in [
        (
            Language::English,
            -899,
            "15 Jan 2027, 17:00 (Asia/Tokyo), in about 15 min",
        ),
        (
            Language::Japanese,
            -86_400,
            "2027年1月15日 17:00 (Asia/Tokyo)",
        ),
    ] {
        assert_eq!(
            formats::time(at(0), at(now), &zone, Words::of(language)).join(", "),
            text
        );
    }
}

#[test]
fn a_button_can_be_read_whatever_its_colour() {
    for (color, fill, text) in [
        ("#FFD400", "#ffd400", "#000000"),
        ("#767676", "#767676", "#ffffff"),
        ("#777777", "#777777", "#000000"),
        ("#fff;background:url(x)", "#1f2937", "#ffffff"),
    ] {
        assert_eq!(
            Colors::of(Some(color)),
            Colors {
                fill: fill.into(),
                text
            }
        );
    }
}

#[test]
fn other_peoples_text_stays_on_its_line_and_fills_in_nothing() {
    assert_eq!(one_line("a\r\nBcc: b\0\u{85}c\u{2028}"), "a Bcc: b c");
    assert_eq!(fill("{a}: {b}", &[("a", "{b}"), ("b", "{a}")]), "{b}: {a}");
}
