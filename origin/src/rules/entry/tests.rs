use doorbuster_shared::entry::EntryState::{Entered as InDraw, Left, Waiting};
use serde_json::json;

use super::*;
use crate::model::DrawSecret;
use crate::model::samples::{self, END, at, entry, history, now, purchase, sale_counting};
use crate::rules::draw;

fn open_draw() -> StoredSale {
    let mut stored = samples::sale_with(3, json!({"mode": "draw"}));
    stored.sale.draw = Some(draw::plan(at(END), &DrawSecret([7; 32]), None));
    stored
}

fn sold_out() -> StoredSale {
    sale_counting([2, 2, 0, 0])
}

fn name_of(entered: &Entered<EntryRow>) -> &'static str {
    match entered {
        Entered::New(row) => row.state.as_str(),
        Entered::Again(_) => "again",
        Entered::Refused(problem) => problem.code.as_str(),
    }
}

/// What Ada hears of her link 9, for one tee.
fn outcome(stored: StoredSale, earlier: Vec<EntryRow>, blocked: &[&str]) -> &'static str {
    let request = purchase("ada", 9, 1);
    let ruling = enter(
        stored,
        earlier,
        BTreeSet::new(),
        history(&[], blocked),
        &[&request],
        now(),
    );
    let is_new = matches!(ruling.value[0], Entered::New(_));
    assert_eq!(ruling.change.is_empty(), !is_new);
    name_of(&ruling.value[0])
}

#[test]
fn a_buyer_enters_an_open_draw_once() {
    let mut closed = open_draw();
    closed.sale.draw.as_mut().unwrap().phase = Phase::Closed;
    let mut full = open_draw();
    full.sale.entries = ENTRIES;
    for (stored, earlier, expected) in [
        (open_draw(), None, "entered"),
        (open_draw(), Some(entry("ada", 9, 1, InDraw)), "again"),
        (
            open_draw(),
            Some(entry("ada", 1, 1, InDraw)),
            "limit_reached",
        ),
        (closed.clone(), None, "ended"),
        (closed, Some(entry("ada", 9, 1, InDraw)), "again"),
        (full, None, "limit_reached"),
    ] {
        assert_eq!(outcome(stored, Vec::from_iter(earlier), &[]), expected);
    }
    assert_eq!(outcome(open_draw(), vec![], &["ada"]), "forbidden");
}

#[test]
fn a_buyer_waits_only_for_what_is_sold_out_and_only_once_at_a_time() {
    let mut without_waitlist = sold_out();
    without_waitlist.sale.terms.waitlist = false;
    let mut full = sold_out();
    full.sale.waiting = full.sale.terms.waitlist_size.get().into();
    let left = |times| vec![entry("ada", 1, 1, Left); times];
    for (stored, earlier, expected) in [
        (sold_out(), vec![], "waiting"),
        (sale_counting([2, 1, 0, 0]), vec![], "wrong_state"),
        (sale_counting([2, 1, 0, 1]), vec![], "waiting"),
        (without_waitlist, vec![], "wrong_state"),
        (full, vec![], "waitlist_full"),
        (sold_out(), vec![entry("ada", 1, 1, Waiting)], "again"),
        (
            sold_out(),
            vec![entry("ada", 1, 2, Waiting)],
            "already_exists",
        ),
        (sold_out(), left(JOINS - 1), "waiting"),
        (sold_out(), left(JOINS), "limit_reached"),
    ] {
        assert_eq!(outcome(stored, earlier, &[]), expected);
    }
}

#[test]
fn a_batch_joins_the_queue_in_order() {
    let requests = [
        purchase("ada", 1, 1),
        purchase("bob", 2, 2),
        purchase("ada", 3, 1),
    ];
    let ruling = enter(
        sold_out(),
        vec![],
        BTreeSet::new(),
        History::default(),
        &requests.each_ref(),
        now(),
    );
    let names: Vec<_> = ruling.value.iter().map(name_of).collect();
    assert_eq!(names, ["waiting", "waiting", "again"]);

    let change = ruling.change;
    let places = change.new_places.iter();
    let places: Vec<_> = places.map(|it| (it.rank, it.first_line.quantity)).collect();
    assert_eq!(places, [(1, 1), (2, 2)]);
    assert_eq!((change.sale().entries, change.sale().waiting), (2, 2));
    assert_eq!(samples::events(&change), "waitlist.joined waitlist.joined");
}
