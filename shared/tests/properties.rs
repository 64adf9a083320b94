//! Seeded property tests: no altered link verifies, and no input panics.

use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::input::{from_json, from_query};
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::link::{Link, LinkRequest};
use doorbuster_shared::order::Line;
use doorbuster_shared::page::PageQuery;
use doorbuster_shared::sale_input::{NewSale, SalePatch};
use doorbuster_shared::secret::Keyring;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::{forward, limits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn keys() -> Keyring {
    Keyring::new("current", None)
}

fn buyers() -> impl Strategy<Value = BuyerId> {
    "(?s).{1,32}".prop_map(|id| id.parse().unwrap())
}

prop_compose! {
    fn links()(
        id in any::<[u8; 16]>(),
        expiry in 0..1_i64 << 47,
        sale in "[a-z0-9-]{1,64}",
        lines in prop::collection::btree_map("\\PC{1,8}", 1..=1000_u32, 1..5),
        note in prop::option::of(".{0,20}"),
    ) -> Link {
        let lines = lines.into_iter().map(|(sku, n)| Line {
            sku: sku.parse().unwrap(),
            quantity: n.try_into().unwrap(),
        });
        Link {
            order_id: OrderId::from_bytes(id),
            expires_at: Timestamp::from_ms(expiry),
            sale: sale.parse().unwrap(),
            lines: lines.collect::<Vec<_>>().try_into().unwrap(),
            metadata: note.map(|note| serde_json::from_value(json!({ "note": note })).unwrap()),
        }
    }
}

/// Replaces, inserts or removes one character, or cuts the text short.
fn alter(text: &str, at: prop::sample::Index, how: u8, with: char) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    let at = at.index(chars.len());
    match how % 4 {
        0 => chars[at] = with,
        1 => chars.insert(at + 1, with),
        2 => drop(chars.remove(at)),
        _ => chars.truncate(at),
    }
    chars.into_iter().collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(512)
    })]

    #[test]
    fn a_link_verifies_for_its_own_buyer_only(
        link in links(),
        buyer in buyers(),
        other in buyers(),
    ) {
        let path = link.sign(&buyer, &keys());
        prop_assert_eq!(Link::verify(&path, &buyer, &keys()), Ok(link));
        prop_assert_eq!(Link::verify(&path, &other, &keys()).is_ok(), other == buyer);
    }

    #[test]
    fn no_altered_link_verifies(
        link in links(),
        buyer in buyers(),
        at: prop::sample::Index,
        how: u8,
        with in prop::char::range('-', 'z'),
    ) {
        let path = link.sign(&buyer, &keys());
        let altered = alter(&path, at, how, with);
        prop_assert_eq!(Link::verify(&altered, &buyer, &keys()).is_ok(), altered == path);
    }

    #[test]
    fn a_link_outlives_a_rotation_but_not_its_key(link in links(), buyer in buyers()) {
        let path = link.sign(&buyer, &keys());
        prop_assert!(Link::verify(&path, &buyer, &Keyring::new("next", Some("current"))).is_ok());
        prop_assert!(Link::verify(&path, &buyer, &Keyring::new("next", None)).is_err());
    }

    #[test]
    fn no_altered_token_verifies(
        id in buyers(),
        at: prop::sample::Index,
        how: u8,
        with in prop::char::range('-', 'z'),
    ) {
        let session = Session {
            buyer: Buyer::new(id),
            expires_at: Timestamp::from_ms(2_000),
            groups: Vec::new(),
        };
        let token = session.sign(keys().current());
        let altered = alter(&token, at, how, with);
        let verified = Session::verify(&altered, &keys(), Timestamp::from_ms(1_000)).ok();
        prop_assert_eq!(verified, (altered == token).then_some(session));
    }

    #[test]
    fn noise_is_refused_without_a_panic(
        text in "(?s)(/buy/)?.{0,200}",
        bytes: Vec<u8>,
        buyer in buyers(),
    ) {
        prop_assert!(Link::verify(&text, &buyer, &keys()).is_err());
        prop_assert!(Session::verify(&text, &keys(), Timestamp::default()).is_err());
        prop_assert!(text.parse::<Timestamp>().is_err());
        prop_assert!(forward::decode_buyer(&bytes).is_none());
        prop_assert!(from_json::<LinkRequest>(&bytes).is_err());
        prop_assert_eq!(
            from_query::<PageQuery>(&bytes).is_ok(),
            bytes.iter().all(|&byte| byte == b'&')
        );
    }

    #[test]
    fn a_damaged_sale_is_read_or_refused_without_a_panic(
        at: prop::sample::Index,
        how: u8,
        with: char,
    ) {
        let sale = r#"{"id":"s","title":"T","currency":"EUR",
            "starts_at":"2027-03-01T10:00:00.5+01:00","ends_at":"9999-12-31T23:59:59Z",
            "items":[{"sku":"a","name":"A","price":100000000000,"stock":null}]}"#;
        let damaged = alter(sale, at, how, with);
        match from_json::<NewSale>(damaged.as_bytes()).and_then(|sale| sale.into_parts(2)) {
            Ok((_, mut terms, _)) => {
                prop_assert_eq!(SalePatch::default().apply(&mut terms), Ok(()))
            }
            Err(problem) => prop_assert_eq!(problem.status, 400),
        }
    }

    #[test]
    fn any_moment_survives_its_text_form(ms: i64) {
        let moment = Timestamp::from_ms(ms >> 15);
        prop_assert_eq!(moment.to_string().parse(), Ok(moment));
    }
}

#[test]
fn the_largest_request_fits_in_a_link() {
    let lines: Vec<_> = (0..limits::LINES)
        .map(|n| json!({"sku": format!("{n:0>128}"), "quantity": 1000}))
        .collect();
    let request = json!({"lines": lines, "metadata": {"a": "x".repeat(2040)}}).to_string();
    let LinkRequest {
        lines, metadata, ..
    } = from_json(request.as_bytes()).unwrap();
    let sale = "s".repeat(limits::SALE_ID_BYTES).parse().unwrap();
    let link = Link {
        order_id: OrderId::from_bytes([7; 16]),
        expires_at: Timestamp::default(),
        sale,
        lines,
        metadata,
    };
    let buyer = "b".repeat(limits::BUYER_ID_BYTES).parse().unwrap();
    assert_eq!(
        Link::verify(&link.sign(&buyer, &keys()), &buyer, &keys()),
        Ok(link)
    );
}
