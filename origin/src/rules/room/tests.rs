use std::collections::BTreeSet;
use std::sync::Arc;

use doorbuster_shared::draw::Mode;
use doorbuster_shared::room::key::{LineKey, Lot};
use serde_json::{Value, json};

use super::*;
use crate::model::samples::{self, at, code_of, name_of, now, read_at};
use crate::model::{Edit, EventRow, History, Purchase, Route, Stop, Units};
use crate::rules::sale::{self, SaleChange};
use crate::rules::{entry, purchase};

fn room(stock: u64) -> StoredSale {
    let terms = json!({
        "mode": "waiting_room", "waitlist": true, "invited_group": "vip", "public_from": at(100),
    });
    samples::sale_with(stock, terms)
}

/// After its first round, with one ticket in line.
fn calling(stock: u64) -> StoredSale {
    let mut heard = Census::default();
    heard.add(
        LineKey(5),
        Lot {
            shuffle: 5,
            sample: 0,
        },
    );
    let change = steer(room(stock), &heard, Contact::default(), now()).change;
    assert!(matches!(change.edits[..], [Edit::Room]));
    assert_eq!(change.stored.room.as_ref().unwrap().census, heard);
    change.stored
}

fn buy(stored: StoredSale, request: Purchase, second: i64) -> (&'static str, StoredSale) {
    let batch = [(Arc::new(request), Route::Direct)];
    let ruling = purchase::decide(stored, History::default(), &batch, at(second)).unwrap();
    (name_of(&ruling.value[0]), ruling.change.stored)
}

fn patch(fields: Value, second: i64) -> Result<StoredSale, Stop> {
    let patch = serde_json::from_value(fields).unwrap();
    let stored = read_at(room(1), at(second));
    let ruling = sale::change(stored, &SaleChange::Patch(&patch), at(second))?;
    Ok(ruling.change.stored)
}

#[test]
fn what_decides_a_key_is_frozen_from_the_opening() {
    for (fields, frozen_from) in [
        (json!({"starts_at": at(50)}), 0),
        (json!({"limit_by": ["email"]}), 0),
        (json!({"invited_group": null, "public_from": null}), 0),
        (json!({"public_from": at(200)}), 100),
    ] {
        assert!(patch(fields.clone(), frozen_from - 1).is_ok(), "{fields}");
        let refusal = patch(fields.clone(), frozen_from).unwrap_err();
        assert_eq!(code_of(&refusal), "wrong_state", "{fields}");
    }
    let free = json!({"starts_at": at(0), "admit_per_minute": 5, "ends_at": at(900)});
    assert!(patch(free, 200).is_ok());
}

#[test]
fn a_start_that_is_moved_into_the_past_still_shuffles_all_who_are_there() {
    let cutoff = |start| {
        let stored = patch(json!({"starts_at": at(start)}), -50).unwrap();
        stored.room.unwrap().room.cutoff
    };
    assert_eq!([cutoff(20), cutoff(-90)], [at(22), at(-48)]);
}

#[test]
fn a_link_from_before_a_sell_out_cannot_take_what_comes_back() {
    let (outcome, sold_out) = buy(calling(1), samples::purchase("ada", 1, 1), 10);
    assert_eq!(outcome, "won");
    assert_eq!(sold_out.room.as_ref().unwrap().room.items[0].bought, 1);

    let mut change = Change::new(sold_out, at(20));
    let tee = "tee".parse().unwrap();
    change
        .move_units(&tee, 1, Units::Held, Units::Free)
        .unwrap();
    let kept = samples::purchase("bo", 2, 1);
    assert_eq!(buy(change.stored.clone(), kept, 21).0, "link_expired");

    let mut fresh = samples::purchase("bo", 3, 1);
    fresh.link.expires_at = at(84);
    assert_eq!(buy(change.stored, fresh, 24).0, "won");
}

#[test]
fn a_waitlist_is_ranked_by_key_and_needs_one() {
    let request = |(number, key): (u8, Option<u32>)| Purchase {
        line_key: key.map(LineKey),
        ..samples::purchase(&number.to_string(), number, 1)
    };
    let requests = [(1, Some(90)), (2, Some(7)), (3, Some(7)), (4, None)].map(request);
    let taken = BTreeSet::from([8]);
    let ruling = entry::enter(
        room(0),
        Vec::new(),
        taken,
        History::default(),
        &requests.each_ref(),
        now(),
    );
    let ranks: Vec<_> = ruling.value.iter().map(|it| it.entry()?.rank).collect();
    assert_eq!(ranks, [Some(91), Some(9), Some(10), None]);
}

#[test]
fn an_event_is_stored_with_a_released_mode_and_read_with_its_own() {
    let ended = at(samples::END);
    let change = sale::settle(read_at(room(1), ended), ended).change;
    let stored = serde_json::to_value(&change.notes[0]).unwrap();
    assert_eq!(stored["sale"]["mode"], "first_come");
    let note = EventRow::new(1, 1, ended, &stored.to_string())
        .note
        .unwrap();
    assert_eq!(note.sale.unwrap().terms.mode, Mode::WaitingRoom);
}
