use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::room::Calls;
use serde_json::json;

use super::*;
use crate::rules::copies::tests::{read, snapshot_json};

const CUTOFF_MS: i64 = 12_000;

/// Its room opens at second 5, and it starts at second 10.
fn snapshot() -> Snapshot {
    let mut json = snapshot_json("s", 0, 1, 0);
    json["sale"]["mode"] = json!("waiting_room");
    json["sale"]["room_opens_at"] = json!(Timestamp::from_ms(5_000));
    json["room"] = json!({
        "secret": vec![1; 32], "census": "...",
        "room": {"cutoff": Timestamp::from_ms(CUTOFF_MS), "items": []},
    });
    serde_json::from_value(json).unwrap()
}

fn calling_up_to(threshold: LineKey) -> Snapshot {
    let mut snapshot = snapshot();
    snapshot.room.as_mut().unwrap().room.items = vec![Calls {
        threshold,
        ..Calls::default()
    }];
    snapshot
}

/// Joins at one time, and asks at another.
fn turn(
    snapshot: &Snapshot,
    crowd: &mut Crowd,
    buyer: u32,
    [joins, asks]: [i64; 2],
) -> Result<(Turn, u64), Code> {
    let session = Session {
        buyer: Buyer::new(buyer.to_string().parse().unwrap()),
        expires_at: Timestamp::from_ms(i64::from(i32::MAX)),
        groups: Vec::new(),
    };
    let visit = |ms| Visit::new(snapshot, &session, Timestamp::from_ms(ms)).unwrap();
    let ticket = visit(joins).ticket(None).map_err(|refusal| refusal.code)?;
    Ok(visit(asks).turn(ticket, &[], crowd).unwrap())
}

fn crowd_of(people: u32) -> Crowd {
    let mut crowd = Crowd::default();
    for buyer in 0..people {
        turn(&snapshot(), &mut crowd, buyer, [6_000; 2]).unwrap();
    }
    crowd
}

#[test]
fn a_room_is_joined_from_its_opening_until_the_sales_end() {
    let state = |ms| turn(&snapshot(), &mut Crowd::default(), 0, [ms; 2]).map(|it| it.0.state);
    assert_eq!(state(4_999), Err(Code::NotStarted));
    assert_eq!(state(5_000), Ok(TurnState::BeforeStart));
    assert_eq!(state(10_000), Ok(TurnState::Waiting));
    assert_eq!(state(60_000), Err(Code::Ended));
}

#[test]
fn until_the_grace_ends_every_buyer_is_told_the_same() {
    let mut crowd = crowd_of(3_000);
    let mut told = |buyer| {
        let (turn, seconds) = turn(&snapshot(), &mut crowd, buyer, [6_000, CUTOFF_MS - 1]).unwrap();
        (
            turn.state,
            turn.place,
            turn.wait_seconds,
            turn.outlook,
            seconds,
        )
    };
    let first = told(0);
    assert_eq!((first.1, first.2), (None, None));
    assert!((1..3_000).all(|buyer| told(buyer) == first));
}

#[test]
fn joining_sooner_or_again_never_helps() {
    let mut crowd = crowd_of(100);
    let mut place = |buyer, joins| {
        let (turn, _) = turn(&snapshot(), &mut crowd, buyer, [joins, 20_000]).unwrap();
        turn.place.unwrap()
    };
    let mut places: Vec<_> = (0..100).map(|buyer| place(buyer, 5_000)).collect();
    assert!((0..100).all(|buyer| place(buyer, CUTOFF_MS - 1) == places[buyer as usize]));
    places.sort_unstable();
    assert_eq!(places, Vec::from_iter(1..=100));
    assert_eq!([place(0, CUTOFF_MS), place(100, CUTOFF_MS + 1)], [101, 102]);
}

#[test]
fn an_isolate_keeps_the_highest_threshold_that_it_has_seen() {
    let copy =
        |threshold, ms| read::<Snapshot>(Some(json!(calling_up_to(LineKey(threshold)))), ms, 0);
    let kept = copy(5, 2_000).replacing(Some(&copy(9, 0))).unwrap();
    let room = &kept.found().unwrap().room.as_ref().unwrap().room;
    assert_eq!(room.threshold(0), LineKey(9));
}
