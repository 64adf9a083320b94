use doorbuster_shared::entry::EntryState;
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::ranking::pseudonym;
use serde_json::json;

use super::*;
use crate::model::samples::{self, END, at, counters};

const SECRET: DrawSecret = DrawSecret([7; 32]);

fn draw_in(phase: Phase, stock: u64, drand_delay_seconds: Option<u32>) -> StoredSale {
    let mut stored = samples::sale_with(stock, json!({"mode": "draw"}));
    let mut draw = plan(at(END), &SECRET, drand_delay_seconds);
    draw.phase = phase;
    stored.sale.draw = Some(draw);
    stored
}

fn draw_of(stored: &StoredSale) -> &Draw {
    stored.sale.draw.as_ref().unwrap()
}

/// Each entry is for one tee.
fn entry(entry_no: u64) -> EntryRow {
    let mut row = samples::entry(&format!("buyer-{entry_no}"), 1, 1, EntryState::Entered);
    row.entry_no = entry_no;
    row.id = OrderId::new(at(entry_no as i64), [0; 10]);
    row
}

fn list_of(stored: &StoredSale, entries: u64) -> EntryList {
    let draw = draw_of(stored);
    let mut list = EntryList::new(prizes(&stored.sale), &draw.public_key, &draw.beacon);
    for row in (1..=entries).map(entry) {
        list.push(pseudonym(row.id), &row.lines, false).unwrap();
    }
    list
}

fn frozen(stock: u64, entries: u64) -> (StoredSale, Ranking) {
    let closed = draw_in(Phase::Closed, stock, None);
    let list = list_of(&closed, entries);
    let stored = freeze(closed, &list.hash(), at(END)).change.stored;
    let ranking = Ranking::new(draw_of(&stored), const_hex::encode(SECRET.seed()), list);
    (stored, ranking.unwrap())
}

fn rank_after(stored: StoredSale, ranking: &Ranking, after: u64) -> Ruling<Progress> {
    let ranks = ranking.ranks_after(after);
    let winners = ranks.winners.iter().rev().copied().map(entry).collect();
    rank(stored, &ranks, winners, at(END)).unwrap()
}

#[test]
fn only_the_committed_seed_is_taken() {
    let beacon = plan(Timestamp::default(), &SECRET, None).beacon;
    assert_eq!(
        randomness(&beacon, &const_hex::encode(SECRET.seed())),
        Ok(SECRET.seed())
    );
    assert!(randomness(&beacon, &const_hex::encode(DrawSecret([8; 32]).seed())).is_err());
}

#[test]
fn the_round_stays_after_the_close_when_that_moves() {
    let closes_at = Timestamp::from_ms(1_800_000_000_001);
    for by_ms in [0, 1, 86_400_000, -86_400_001] {
        let mut draw = plan(closes_at, &SECRET, Some(60));
        postpone(&mut draw, by_ms);
        let Beacon::Drand { round, .. } = draw.beacon else {
            panic!("{draw:?}")
        };
        assert_eq!(beacon::time_of(round), draw.draws_at);
        assert!((60_000..66_000).contains(&draw.draws_at.ms_since(closes_at.plus_ms(by_ms))));
    }
}

#[test]
fn a_step_is_taken_only_from_where_it_begins() {
    use Phase::*;
    for (phase, second, after_close, after_freeze) in [
        (Open, END - 1, Open, Open),
        (Open, END, Closed, Open),
        (Closed, END, Closed, Frozen),
        (Frozen, END, Frozen, Frozen),
        (Decided, END, Decided, Decided),
    ] {
        let closing = close(draw_in(phase, 1, None), at(second)).change;
        assert_eq!(draw_of(&closing.stored).phase, after_close);
        assert_eq!(closing.is_empty(), after_close == phase);
        let freezing = freeze(draw_in(phase, 1, None), "hash", at(second)).change;
        assert_eq!(draw_of(&freezing.stored).phase, after_freeze);
        assert_eq!(freezing.is_empty(), after_freeze == phase);
    }
}

#[test]
fn a_list_that_is_frozen_after_its_round_says_so() {
    for (delay, after_close, is_late) in [
        (Some(60), 59, false),
        (Some(60), 63, true),
        (None, 63, false),
    ] {
        let closed = draw_in(Phase::Closed, 1, delay);
        let change = freeze(closed, "hash", at(END + after_close)).change;
        assert_eq!(draw_of(&change.stored).frozen_late, is_late);
    }
}

#[test]
fn no_other_list_than_the_frozen_one_is_ranked() {
    let (stored, _) = frozen(1, 3);
    let reveal = const_hex::encode(SECRET.seed());
    assert!(Ranking::new(draw_of(&stored), reveal, list_of(&stored, 2)).is_err());
}

#[test]
fn winners_get_orders_by_rank_and_the_rest_wait() {
    for (stock, entries, held, waiting) in [(2, 5, 2, 3), (5, 2, 2, 0), (1, 0, 0, 0)] {
        let (stored, ranking) = frozen(stock, entries);
        let Ruling { change, value } = rank_after(stored, &ranking, 0);
        assert_eq!(value, Progress::Done);
        assert_eq!(counters(&change), [stock, held, 0, 0]);
        assert_eq!(change.sale().waiting, waiting);
        assert_eq!(change.new_places.len() as u64, entries);

        let by_rank = ranking.ranks_after(0).winners.into_iter();
        let ids = change.new_orders.iter().map(|row| row.id);
        assert!(ids.eq(by_rank.map(|entry_no| entry(entry_no).id)));
        let won = "order.held draw.won ".repeat(held as usize);
        assert_eq!(samples::events(&change), won + "draw.decided");
    }
}

#[test]
fn a_step_that_another_origin_has_taken_is_not_taken_again() {
    let (stored, ranking) = frozen(1_001, 1_002);
    let first = rank_after(stored, &ranking, 0);
    assert_eq!(first.value, Progress::Ranked(1_000));

    let repeated = rank_after(first.change.stored, &ranking, 0);
    assert!(repeated.change.is_empty());
    assert_eq!(repeated.value, Progress::Ranked(1_000));

    let last = rank_after(repeated.change.stored, &ranking, 1_000);
    assert_eq!(counters(&last.change), [1_001, 1_001, 0, 0]);
    assert_eq!(draw_of(&last.change.stored).phase, Phase::Decided);
    assert!(
        rank_after(last.change.stored, &ranking, 1_000)
            .change
            .is_empty()
    );
}
