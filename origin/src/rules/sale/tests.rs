use doorbuster_shared::room::{RoomSnapshot, ticket::RoomSecret};
use serde_json::{Value, json};

use super::*;
use crate::model::DrawSecret;
use crate::model::samples::{self, END, at, code_of, read_at, sale_counting};

fn outcome(ruling: Result<Ruling<()>, Stop>) -> &'static str {
    match ruling {
        Ok(ruling) if ruling.change.is_empty() => "unchanged",
        Ok(ruling) => ruling.change.sale().status.as_str(),
        Err(stop) => code_of(&stop),
    }
}

fn ask(stored: StoredSale, request: &SaleChange<'_>, second: i64) -> &'static str {
    outcome(change(read_at(stored, at(second)), request, at(second)))
}

fn patch(stored: StoredSale, fields: Value, second: i64) -> &'static str {
    let patch = serde_json::from_value(fields).unwrap();
    ask(stored, &SaleChange::Patch(&patch), second)
}

fn draw_in(phase: Phase) -> StoredSale {
    let mut stored = samples::sale_with(3, json!({"mode": "draw"}));
    let mut draw = draw::plan(at(END), &DrawSecret([7; 32]), None);
    draw.phase = phase;
    stored.sale.draw = Some(draw);
    stored
}

#[test]
fn a_sale_is_paused_and_closed_only_before_its_end() {
    for (request, second, expected) in [
        (SaleChange::Pause, 10, "paused"),
        (SaleChange::Resume, 10, "unchanged"),
        (SaleChange::Pause, END, "wrong_state"),
        (SaleChange::Close, -10, "ended"),
        (SaleChange::Close, 10, "ended"),
        (SaleChange::Close, END, "unchanged"),
    ] {
        assert_eq!(ask(samples::sale(1), &request, second), expected);
    }
}

#[test]
fn what_has_been_promised_cannot_be_patched_away() {
    let later = || json!({"ends_at": at(END + 60)});
    let mut settled = samples::sale(1);
    settled.sale.settled_at = Some(at(END));
    for (stored, fields, second, expected) in [
        (samples::sale(1), later(), END, "open"),
        (settled.clone(), later(), END, "wrong_state"),
        (settled, json!({"title": "Over"}), END, "ended"),
        (draw_in(Phase::Open), later(), -10, "upcoming"),
        (draw_in(Phase::Open), later(), 0, "wrong_state"),
        (
            draw_in(Phase::Frozen),
            json!({"limit_per_buyer": 1}),
            END,
            "wrong_state",
        ),
    ] {
        assert_eq!(patch(stored, fields.clone(), second), expected, "{fields}");
    }
}

#[test]
fn closing_a_draw_ends_only_the_queue_of_one_that_is_decided() {
    assert_eq!(
        ask(draw_in(Phase::Open), &SaleChange::Close, 10),
        "wrong_state"
    );
    assert_eq!(
        ask(draw_in(Phase::Frozen), &SaleChange::Close, END),
        "unchanged"
    );

    let mut decided = read_at(draw_in(Phase::Decided), at(END));
    decided.sale.waiting = 4;
    let closed = change(decided, &SaleChange::Close, at(END)).unwrap().change;
    assert!(closed.sale().is_queue_closed());
    assert_eq!(closed.sale().waiting, 0);
}

#[test]
fn a_sale_settles_once_it_has_ended_and_holds_nothing() {
    for (stored, second, events) in [
        (sale_counting([5, 0, 2, 0]), END - 1, ""),
        (sale_counting([5, 1, 2, 0]), END, ""),
        (sale_counting([5, 0, 2, 0]), END, "sale.settled"),
        (draw_in(Phase::Frozen), END, ""),
        (draw_in(Phase::Decided), END, "sale.settled"),
    ] {
        let change = settle(read_at(stored, at(second)), at(second)).change;
        assert_eq!(samples::events(&change), events);
        assert_eq!(change.sale().settled_at.is_some(), !events.is_empty());
    }
}

fn draft(mut stored: StoredSale) -> StoredSale {
    stored.sale.terms.draft = true;
    stored
}

fn room() -> StoredSale {
    let mut stored = samples::sale_with(3, json!({"mode": "waiting_room"}));
    let own = RoomSnapshot::new(RoomSecret([7; 32]), &stored.sale.terms);
    stored.room = Some(own.into());
    stored
}

#[test]
fn a_draft_is_published_only_while_its_times_allow_a_fair_sale() {
    for (stored, second, expected) in [
        (samples::sale(1), -10, "upcoming"),
        (samples::sale(1), 10, "open"),
        (samples::sale(1), END, "wrong_state"),
        (draw_in(Phase::Open), 10, "open"),
        (draw_in(Phase::Open), END, "wrong_state"),
        (room(), -1, "upcoming"),
        (room(), 0, "wrong_state"),
    ] {
        let found = patch(draft(stored), json!({"draft": false}), second);
        assert_eq!(found, expected, "at {second}");
    }
}

#[test]
fn a_forgotten_draft_waits_for_new_times() {
    let late = END + 600;
    let anew = json!({"draft": false, "starts_at": at(late + 60), "ends_at": at(late + 120)});
    for stored in [samples::sale(1), draw_in(Phase::Open), room()] {
        let stored = read_at(draft(stored), at(late));
        assert!(settle(stored.clone(), at(late)).change.is_empty());
        assert!(draw::close(stored.clone(), at(late)).change.is_empty());
        assert_eq!(stored.sale.draw_due_at(), None);
        assert_eq!(ask(stored.clone(), &SaleChange::Close, late), "wrong_state");
        assert_eq!(patch(stored, anew.clone(), late), "upcoming");
    }
}

#[test]
fn a_sale_is_a_draft_again_only_if_nobody_has_taken_part() {
    let mut with_order = samples::sale(1);
    with_order.sale.order_count = 1;
    let mut with_entry = draw_in(Phase::Open);
    with_entry.sale.entries = 1;
    for (stored, second, expected) in [
        (samples::sale(1), 10, "upcoming"),
        (samples::sale(1), END, "wrong_state"),
        (with_order, 10, "wrong_state"),
        (with_entry, 10, "wrong_state"),
        (room(), -1_801, "upcoming"),
        (room(), -1_800, "wrong_state"),
    ] {
        let found = patch(stored, json!({"draft": true}), second);
        assert_eq!(found, expected, "at {second}");
    }
}
