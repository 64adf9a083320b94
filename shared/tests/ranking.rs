//! The draw: its rules, its fairness and its published test vector.

use doorbuster_shared::draw::{Beacon, Prizes};
use doorbuster_shared::order::Line;
use doorbuster_shared::ranking::{EntryList, pseudonym};
use doorbuster_shared::{ids::OrderId, timestamp::Timestamp};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

fn list_for(limit: u32, items: Value) -> EntryList {
    let prizes = json!({
        "sale": "s", "closes_at": "2027-03-01T10:00:00Z", "limit_per_buyer": limit, "items": items,
    });
    EntryList::new(
        serde_json::from_value::<Prizes>(prizes).unwrap(),
        "",
        &Beacon::Seed {
            commitment: String::new(),
        },
    )
}

fn line(sku: &str, quantity: u32) -> Line {
    Line {
        sku: sku.parse().unwrap(),
        quantity: quantity.try_into().unwrap(),
    }
}

fn seeded(label: &str, number: usize) -> [u8; 32] {
    Sha256::digest(format!("{label} {number}")).into()
}

/// How far the wins of ten equal groups are from even, as chi-squared with nine degrees of freedom.
fn unevenness(winners: impl Iterator<Item = usize>, entries: usize) -> f64 {
    let mut wins = [0.0; 10];
    for index in winners {
        wins[index * 10 / entries] += 1.0;
    }
    let expected = wins.iter().sum::<f64>() / 10.0;
    wins.iter()
        .map(|wins| (wins - expected).powi(2) / expected)
        .sum()
}

#[test]
fn the_chance_to_win_does_not_depend_on_the_time_of_entry() {
    const ENTRIES: usize = 200;
    /// A fair draw exceeds this once in a thousand seeds.
    const CRITICAL: f64 = 27.88;
    // Ids as the edge makes them: they begin with the time, and here they rise through the hour.
    let mut list = list_for(1, json!([{"sku": "a", "stock": 20}]));
    for index in 0..ENTRIES {
        let id = OrderId::new(
            Timestamp::from_ms(index as i64 * 18_000),
            seeded("id", index)[..10].try_into().unwrap(),
        );
        list.push(pseudonym(id), &[line("a", 1)], false).unwrap();
    }
    let draws = (0..500).flat_map(|number| list.rank(&seeded("beacon", number)));
    let winners: Vec<_> = draws
        .filter(|ranked| ranked.has_won)
        .map(|ranked| ranked.index as usize)
        .collect();
    assert_eq!(winners.len(), 10_000);
    let found = unevenness(winners.iter().copied(), ENTRIES);
    assert!(found < CRITICAL, "{found}");

    // The test would notice if one win in fifty went to the first entrant instead.
    let skewed = winners
        .iter()
        .enumerate()
        .map(|(nth, &index)| if nth % 50 == 0 { 0 } else { index });
    assert!(unevenness(skewed, ENTRIES) > CRITICAL);
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 128,
        ..Config::default()
    })]

    #[test]
    fn in_rank_order_an_entry_wins_if_and_only_if_all_of_it_fits(
        stock in [0..8_u32, 0..8],
        wishes in prop::collection::vec((1..4_u32, 0..4_u32, prop::bool::weighted(0.1)), 0..30),
        randomness: [u8; 32],
    ) {
        let items = json!([
            {"sku": "a", "stock": stock[0]},
            {"sku": "b", "stock": stock[1], "limit_per_buyer": 2},
        ]);
        let mut list = list_for(4, items);
        for (index, &(a, b, is_excluded)) in wishes.iter().enumerate() {
            let lines: Vec<_> = [("a", a), ("b", b)]
                .into_iter()
                .filter(|&(_, units)| units > 0)
                .map(|(sku, units)| line(sku, units))
                .collect();
            list.push([index as u8; 16], &lines, is_excluded).unwrap();
        }
        let ranking = list.rank(&randomness);
        let mut left = stock;
        prop_assert_eq!(ranking.len(), wishes.iter().filter(|wish| !wish.2).count());
        for ranked in ranking {
            let (a, b, is_excluded) = wishes[ranked.index as usize];
            prop_assert!(!is_excluded);
            prop_assert_eq!(ranked.has_won, a <= left[0] && b <= left[1] && b <= 2 && a + b <= 4);
            if ranked.has_won {
                left = [left[0] - a, left[1] - b];
            }
        }
    }
}

/// The figures in the docs were worked out apart from this code.
#[test]
fn the_documented_test_vector_holds() {
    let docs =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/draws.md")).unwrap();
    let vector = docs.split_once("### Test vector").unwrap().1;
    let items = json!([{"sku": "cap", "stock": 2}, {"sku": "pin", "limit_per_buyer": 1}]);
    let prizes = json!({
        "sale": "demo", "closes_at": "2023-08-23T15:58:00Z", "limit_per_buyer": 2, "items": items,
    });
    let chain = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971".into();
    let mut list = EntryList::new(
        serde_json::from_value(prizes).unwrap(),
        &"11".repeat(32),
        &Beacon::Drand {
            chain,
            round: 1_000,
        },
    );
    for (entry, number) in vector
        .lines()
        .filter_map(|line| line.strip_prefix("entry→"))
        .zip(1..)
    {
        let fields: Vec<_> = entry.split('→').collect();
        let name = pseudonym(
            format!("018a2323-0000-7000-8000-00000000000{number}")
                .parse()
                .unwrap(),
        );
        assert_eq!(const_hex::encode(name), fields[0]);
        let lines: Vec<_> = fields[2..]
            .chunks(2)
            .map(|pair| line(pair[0], pair[1].parse().unwrap()))
            .collect();
        list.push(name, &lines, fields[1] == "1").unwrap();
    }
    let stated = |label: &str| {
        vector
            .split_once(label)
            .unwrap()
            .1
            .split('`')
            .nth(1)
            .unwrap()
    };
    assert_eq!(list.hash(), stated("List hash"));
    let randomness = Sha256::digest(const_hex::decode(stated("Reveal")).unwrap()).into();
    assert_eq!(const_hex::encode(randomness), stated("Randomness"));
    let ranking = list.rank(&randomness);
    assert_eq!(ranking.len(), 5);
    for (ranked, rank) in ranking.iter().zip(1..) {
        let row = format!(
            "| {rank} | {} | {} |",
            ranked.index + 1,
            if ranked.has_won { "yes" } else { "no" }
        );
        assert!(vector.contains(&row), "{row}");
    }
}
