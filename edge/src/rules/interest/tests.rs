use doorbuster_shared::interest::Sketch;
use doorbuster_shared::jwt::Buyer;
use serde_json::{Value, json};

use super::*;
use crate::rules::copies::tests::snapshot_json;

fn at(second: i64) -> Timestamp {
    Timestamp::from_ms(second * 1_000)
}

fn id() -> SaleId {
    "s".parse().unwrap()
}

/// Open from second 10 to second 60, with one item, `a`.
fn snapshot(terms: Value) -> Snapshot {
    let mut json = snapshot_json("s", 0, 1, 0);
    json["mark_key"] = json!(7);
    for (name, value) in terms.as_object().unwrap() {
        json["sale"][name] = value.clone();
    }
    serde_json::from_value(json).unwrap()
}

fn ask(askers: &mut Askers, snapshot: &Snapshot, buyers: std::ops::Range<u32>, second: i64) {
    let skus = ["a", "unknown"].map(|sku| sku.parse().unwrap());
    for buyer in buyers {
        let session = Session {
            buyer: Buyer::new(buyer.to_string().parse().unwrap()),
            expires_at: at(1_000),
            groups: Vec::new(),
        };
        askers.count(snapshot, &session, &skus, at(second));
    }
}

/// Sends all that waits to a ledger that has these sketches, and says how many marks that took.
fn send(askers: &mut Askers, sketches: &mut BTreeMap<Subject, Sketch>) -> usize {
    let Some(sender) = askers.begin_sending(&id(), at(20)) else {
        return 0;
    };
    let mut sent = 0;
    while let Some(news) = askers.news(&id(), sender, at(20)) {
        let mut receipt = Receipt::default();
        for (subject, marks) in &news.parts {
            let sketch = sketches.entry(subject.clone());
            let sketch = sketch.or_insert_with(|| Sketch::new(subject));
            sketch.merge(marks);
            let ceiling = sketch.ceiling().map(|mark| (subject.clone(), mark));
            receipt.0.extend(ceiling);
            sent += marks.len();
        }
        askers.hear(&id(), &news, Some(receipt));
    }
    assert_eq!(askers.waiting, 0);
    sent
}

#[test]
fn a_buyer_counts_once_while_the_sale_is_on_for_them() {
    let plain = snapshot(json!({}));
    let paused = Snapshot {
        paused: true,
        ..plain.clone()
    };
    let invited = snapshot(json!({"invited_group": "vip"}));
    let room = snapshot(json!({"room_opens_at": at(5)}));
    for (case, snapshot, second, expected) in [
        ("open", &plain, 10, 2),
        ("early", &plain, 9, 0),
        ("late", &plain, 60, 0),
        ("paused", &paused, 10, 2),
        ("not invited", &invited, 10, 0),
        ("in the room", &room, 5, 2),
        ("before the room", &room, 4, 0),
    ] {
        let mut askers = Askers::default();
        let mut sent = 0;
        for _ in 0..3 {
            ask(&mut askers, snapshot, 0..1, second);
            sent += send(&mut askers, &mut BTreeMap::new());
        }
        assert_eq!(sent, expected, "{case}");
    }
}

#[test]
fn ceilings_spare_most_marks_and_lose_none_that_matter() {
    let snapshot = snapshot(json!({}));
    let mut askers = Askers::default();
    let mut sketches = BTreeMap::new();
    let mut last_sent = 0;
    for thousand in 0..20 {
        let buyers = thousand * 1_000..(thousand + 1) * 1_000;
        ask(&mut askers, &snapshot, buyers, 10);
        last_sent = send(&mut askers, &mut sketches);
    }
    // The sale's sketch is not full yet, and the item's keeps about a tenth.
    assert!((1_050..1_150).contains(&last_sent), "{last_sent}");
    assert_eq!(sketches.len(), 2);
    let mark = |buyer: u32| MarkKey(7).mark(&buyer.to_string().parse().unwrap());
    let all: Vec<_> = (0..20_000).map(mark).collect();
    for (subject, sketch) in &mut sketches {
        assert!(!sketch.merge(&all), "{subject:?}");
    }
}

#[test]
fn news_without_a_receipt_is_sent_again_and_no_faster() {
    let mut askers = Askers::default();
    ask(&mut askers, &snapshot(json!({})), 0..3_000, 10);
    let sender = askers.begin_sending(&id(), at(10)).unwrap();
    let lost = askers.news(&id(), sender, at(11)).unwrap();
    askers.hear(&id(), &lost, None);
    assert_eq!(askers.gap_ms(&id(), 0), LEAST_GATHERING_MS);

    assert_eq!(askers.news(&id(), sender, at(12)).as_ref(), Some(&lost));
    askers.hear(&id(), &lost, Some(Receipt::default()));
    assert_eq!(askers.gap_ms(&id(), 0), BACKLOG_GAP_MS);
    assert_ne!(askers.news(&id(), sender, at(13)).unwrap(), lost);
}

#[test]
fn one_request_sends_at_a_time_and_not_for_longer_than_it_may_run() {
    let mut askers = Askers::default();
    ask(&mut askers, &snapshot(json!({})), 0..1, 10);
    let first = askers.begin_sending(&id(), at(10)).unwrap();
    assert_eq!(askers.begin_sending(&id(), at(17)), None);
    let second = askers.begin_sending(&id(), at(18)).unwrap();
    assert_eq!(askers.news(&id(), first, at(18)), None);
    assert!(askers.news(&id(), second, at(40)).is_some());
    assert_eq!(askers.news(&id(), second, at(41)), None);
    assert!(askers.begin_sending(&id(), at(41)).is_some());
}

#[test]
fn a_key_outlasts_a_released_origins_snapshot_but_not_its_sale() {
    let without_key = |snapshot| Snapshot {
        mark_key: None,
        ..snapshot
    };
    let first = snapshot(json!({}));
    let mut askers = Askers::default();
    ask(&mut askers, &without_key(first.clone()), 0..1, 10);
    assert_eq!(askers.waiting, 0);
    ask(&mut askers, &first, 1..2, 10);
    ask(&mut askers, &without_key(first), 2..3, 10);
    assert_eq!(askers.waiting, 4);

    let second = snapshot(json!({"created_at": at(3)}));
    ask(&mut askers, &without_key(second), 3..4, 10);
    assert_eq!(askers.waiting, 0);
}
