use doorbuster_shared::entry::EntryState::*;
use doorbuster_shared::order_state::OrderState;

use super::*;
use crate::model::samples::{self, END, at, code_of, counters, entry, history, now, read_at};

/// A sale of 5 tees, of which these many are free and kept for those who wait.
fn sale(kept: u64, waiting: u64) -> StoredSale {
    let mut stored = samples::sale_counting([5, 5 - kept, 0, kept]);
    stored.sale.waiting = waiting;
    stored
}

/// Ada, Bob and Eve wait, in that order, for these many tees. The search gives them in another.
fn queue(quantities: [u32; 3], history: History) -> Candidates {
    let buyers = ["ada", "bob", "eve"].into_iter().zip(1..4).zip(quantities);
    let waiting = |((buyer, rank), quantity)| entry(buyer, rank, quantity, Waiting);
    Candidates {
        entries: buyers.map(waiting).rev().collect(),
        history,
        stopped_at: None,
        has_newcomers: false,
    }
}

fn offer_once(stored: StoredSale, candidates: Candidates) -> Ruling<Offered> {
    let round = OfferRound::new(&stored.sale);
    offer(stored, round, candidates, now()).unwrap()
}

/// The state of each of the three, after the change.
fn states(change: &Change) -> [EntryState; 3] {
    let mut states = [Waiting; 3];
    for edit in &change.edits {
        if let Edit::Dequeued { entry_nos, state } = edit {
            for entry_no in entry_nos {
                states[*entry_no as usize - 1] = *state;
            }
        }
    }
    states
}

#[test]
fn freed_units_go_down_the_queue() {
    let nothing = History::default;
    let ada_has_two = [samples::order_of(
        &samples::purchase("ada", 9, 2),
        OrderState::Paid,
    )];
    for (kept, wants, history, expected, held) in [
        (1, [1, 1, 1], nothing(), [Won, Waiting, Waiting], 5),
        (3, [2, 2, 1], nothing(), [Won, Waiting, Won], 5),
        (1, [2, 2, 2], nothing(), [Waiting, Waiting, Waiting], 4),
        (
            1,
            [1, 1, 1],
            history(&[], &["ada"]),
            [Excluded, Won, Waiting],
            5,
        ),
        (
            1,
            [2, 1, 1],
            history(&[], &["ada"]),
            [Waiting, Won, Waiting],
            5,
        ),
        (
            1,
            [1, 1, 1],
            history(&ada_has_two, &[]),
            [Lost, Won, Waiting],
            5,
        ),
    ] {
        let Ruling { change, value } = offer_once(sale(kept, 3), queue(wants, history));
        assert_eq!(states(&change), expected, "{kept} for {wants:?}");
        assert_eq!(counters(&change), [5, held, 0, 0], "{kept} for {wants:?}");
        let count = |state| expected.iter().filter(|it| **it == state).count();
        assert_eq!(change.sale().waiting, count(Waiting) as u64);
        assert_eq!(change.new_orders.len(), count(Won));
        assert_eq!(value, Offered::Wholly);
    }
}

#[test]
fn the_public_gets_what_is_left_only_once_the_whole_queue_has_passed_on_it() {
    for (stopped_at, has_newcomers, searched_for, goes_on, still_kept) in [
        (None, false, 1, false, 0),
        (Some(3), false, 1, true, 1),
        (None, true, 1, false, 1),
        (None, false, 0, false, 1),
    ] {
        let mut candidates = queue([2, 2, 2], History::default());
        candidates.stopped_at = stopped_at;
        candidates.has_newcomers = has_newcomers;
        let round = OfferRound::new(&sale(searched_for, 3).sale);
        let ruling = offer(sale(1, 3), round, candidates, now()).unwrap();
        let after_rank = match ruling.value {
            Offered::Partly(round) => Some(round.after_rank),
            Offered::Wholly => None,
        };
        assert_eq!(after_rank, goes_on.then_some(3));
        assert_eq!(counters(&ruling.change), [5, 4, 0, still_kept]);
    }
}

#[test]
fn nothing_is_offered_during_a_pause() {
    let mut paused = sale(1, 3);
    paused.sale.paused = true;
    let ruling = offer_once(paused, queue([1, 1, 1], History::default()));
    assert!(ruling.change.is_empty());
}

#[test]
fn the_first_change_after_the_end_writes_down_who_has_lost() {
    for (second, waiting, is_written) in [(END - 1, 3, false), (END, 3, true), (END, 0, false)] {
        let change = begin(read_at(sale(0, waiting), at(second)), at(second));
        let has_lost = matches!(change.edits[..], [Edit::WaitlistLost, Edit::EntryState]);
        assert_eq!(has_lost, is_written, "{waiting} at {second}");
        assert_eq!(change.sale().waiting, if is_written { 0 } else { waiting });
    }
}

#[test]
fn only_an_entry_that_waits_can_leave() {
    for (state, waiting, second, expected) in [
        (Waiting, 1, 10, "waitlist.left"),
        (Left, 1, 10, ""),
        (Won, 1, 10, "wrong_state"),
        (Waiting, 1, END, "wrong_state"),
        (Waiting, 0, 10, "broken"),
    ] {
        let stored = read_at(sale(0, waiting), at(second));
        let outcome = match leave(stored, entry("ada", 1, 1, state), at(second)) {
            Ok(ruling) => samples::events(&ruling.change),
            Err(stop) => code_of(&stop).into(),
        };
        assert_eq!(outcome, expected, "{state} at {second}");
    }
}
