use super::*;
use crate::problem::{Code, Problem};

fn keys() -> Keyring {
    Keyring::new("the first secret", None)
}

fn buyer(id: &str) -> BuyerId {
    id.parse().unwrap()
}

fn refusal() -> Refusal {
    Refusal {
        at: Timestamp::from_ms(1_800_000_000_000),
        action: Action::Link,
        cause: Cause::Blocked,
        mark: Some(Mark::of_sale(&"boots".parse().unwrap())),
    }
}

#[test]
fn every_action_and_cause_comes_back_as_it_was_signed() {
    let keys = keys();
    for &action in Action::ALL {
        for &cause in Cause::ALL {
            let refusal = Refusal {
                action,
                cause,
                ..refusal()
            };
            let text = refusal.sign(None, &keys);
            assert_eq!(Verified::read(&text, &keys).unwrap().refusal, refusal);
        }
    }
}

/// Shoppers hold references across an upgrade.
#[test]
fn the_format_stays_as_it_is() {
    assert_eq!(
        refusal().sign(Some(&buyer("ada")), &keys()),
        "39XY-400N-NFR6-4N6R-H96T"
    );
}

#[test]
fn a_reference_survives_being_read_out_and_typed() {
    let keys = keys();
    for second in 0..50 {
        let at = refusal().at.plus_seconds(second);
        let text = Refusal { at, ..refusal() }.sign(None, &keys);
        for typed in [
            text.to_lowercase(),
            text.replace('-', ""),
            format!(" {}\n", text.replace('-', " \u{2013} ")),
            text.replace('0', "O").replace('1', "I"),
            text.replace('0', "o").replace('1', "l"),
        ] {
            assert_eq!(Verified::read(&typed, &keys).unwrap().text, text);
        }
    }
}

#[test]
fn a_reference_with_one_wrong_character_or_the_wrong_length_is_not_ours() {
    let keys = keys();
    let text = refusal().sign(None, &keys).replace('-', "");
    let mut wrong = vec![String::new(), text[1..].into(), format!("{text}0")];
    for index in 0..text.len() {
        for other in "0123456789ABCDEFGHJKMNPQRSTUVWXYZé".chars() {
            wrong.push(format!("{}{other}{}", &text[..index], &text[index + 1..]));
        }
    }
    for typed in wrong.iter().filter(|typed| **typed != text) {
        assert!(Verified::read(typed, &keys).is_none(), "{typed}");
    }
}

#[test]
fn a_reference_is_read_for_as_long_as_its_key_is_accepted() {
    let text = refusal().sign(Some(&buyer("ada")), &keys());
    let rotating = Keyring::new("the second secret", Some("the first secret"));
    let verified = Verified::read(&text, &rotating).unwrap();
    assert_eq!(verified.was_for(&buyer("ada")), Some(true));
    assert!(Verified::read(&text, &Keyring::new("the second secret", None)).is_none());
}

#[test]
fn few_other_buyers_pass_for_the_one_who_was_refused() {
    let keys = keys();
    let text = refusal().sign(Some(&buyer("ada")), &keys);
    let verified = Verified::read(&text, &keys).unwrap();
    let passes = |number: &u32| verified.was_for(&buyer(&number.to_string())) == Some(true);
    assert!((5..40).contains(&(0..5_100).filter(passes).count()));

    let of_nobody = Verified::read(&refusal().sign(None, &keys), &keys).unwrap();
    assert_eq!(of_nobody.was_for(&buyer("ada")), None);
}

#[test]
fn a_cause_keeps_every_code_that_a_shopper_can_hear() {
    let of_operators = [
        Code::MethodNotAllowed,
        Code::AlreadyExists,
        Code::NotEnoughStock,
        Code::IdempotencyMismatch,
        Code::AmountMismatch,
    ];
    for code in Code::ALL.iter().filter(|it| !of_operators.contains(it)) {
        let cause = Cause::of(&Problem::new(*code, ""));
        assert_eq!(cause.code(), *code);
        assert_ne!(cause, Cause::Unknown);
    }
}
