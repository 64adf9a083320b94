use serde_json::{Value, json};

use super::*;
use crate::room::key::Lot;
use crate::room::samples::{START_MS, census_of, early, late, sale};

/// A sale whose called tickets buy at once, by a rule of the test's.
struct Play {
    sale: Sale,
    room: Room,
    keys: Vec<LineKey>,
    curve: Curve,
    contact: Contact,
    ms: i64,
    /// For each item, how many tickets have answered.
    answered: Vec<usize>,
    /// Those who were called, and found none left.
    passed_over: u32,
}

impl Play {
    fn new(stocks: &[Option<u32>], terms: Value, line: &[(LineKey, Lot)]) -> Self {
        let sale = sale(stocks, terms);
        Self {
            room: Room::new(&sale.terms),
            keys: line.iter().map(|&(key, _)| key).collect(),
            curve: Curve::new(&census_of(line)),
            contact: Contact::default(),
            ms: START_MS,
            answered: vec![0; stocks.len()],
            passed_over: 0,
            sale,
        }
    }

    fn called(&self, position: usize) -> usize {
        let threshold = self.room.threshold(position);
        self.keys.partition_point(|&key| key < threshold)
    }

    fn free(&self, position: usize) -> u64 {
        self.sale.items[position].available.unwrap()
    }

    /// Plays until this second of the sale. `hear` is what the origin hears at each tick, and `wants`
    /// the item that a ticket buys, by its index in the line.
    fn play(
        &mut self,
        second: i64,
        hear: impl Fn(&mut Contact, Timestamp),
        wants: impl Fn(usize) -> Option<usize>,
    ) {
        while self.ms < START_MS + second * 1_000 {
            self.ms += 200;
            let now = Timestamp::from_ms(self.ms);
            hear(&mut self.contact, now);
            let Some(room) = steer(&self.sale, &self.room, &self.curve, self.contact, now) else {
                continue;
            };
            for position in 0..self.answered.len() {
                assert!(room.threshold(position) >= self.room.threshold(position));
            }
            self.room = room;
            for position in 0..self.answered.len() {
                let called = self.called(position);
                let new = std::mem::replace(&mut self.answered[position], called)..called;
                for _ in new.filter(|&index| wants(index) == Some(position)) {
                    self.buy(position);
                }
            }
        }
    }

    fn until(&mut self, second: i64, wants: impl Fn(usize) -> Option<usize>) {
        self.play(second, Contact::hear_report, wants);
    }

    fn buy(&mut self, position: usize) {
        let item = &mut self.sale.items[position];
        if item.available == Some(0) {
            self.passed_over += 1;
            return;
        }
        item.held += 1;
        item.recount();
        self.room.items[position].count_purchase(1, Timestamp::from_ms(self.ms));
    }
}

fn everyone(_: usize) -> Option<usize> {
    Some(0)
}

fn nobody(_: usize) -> Option<usize> {
    None
}

#[test]
fn nobody_is_called_in_the_grace_and_then_as_many_as_there_are_units() {
    let mut play = Play::new(&[Some(50)], json!({}), &early(Pool::First, 300));
    play.until(2, everyone);
    assert_eq!(play.called(0), 0);
    play.until(3, everyone);
    assert_eq!(play.called(0), 50);
    play.until(60, everyone);
    assert_eq!(play.called(0), 50);
}

#[test]
fn a_crowd_that_is_smaller_than_the_stock_is_called_at_once() {
    for (stocks, people) in [
        (&[Some(10), Some(10), Some(10)][..], 25),
        (&[Some(50), Some(950)], 990),
        (&[None], 5_000),
    ] {
        let mut play = Play::new(stocks, json!({}), &early(Pool::First, people));
        play.until(3, nobody);
        assert_eq!(play.called(0), people as usize, "{stocks:?}");
    }
}

#[test]
fn those_of_a_small_crowd_who_may_miss_an_item_have_their_links_in_order() {
    let mut play = Play::new(&[Some(5), Some(95)], json!({}), &early(Pool::First, 40));
    play.until(3, nobody);
    let moments = |position: usize| -> Vec<_> {
        let moment = |&key| play.room.items[position].moment_of(key, &play.curve);
        play.keys.iter().map(moment).collect()
    };
    assert_eq!(moments(0)[..5], [None; 5]);
    assert!(moments(0)[4..].is_sorted_by(|one, next| one < next));
    assert_eq!(moments(1), [None; 40]);
}

#[test]
fn a_plentiful_item_does_not_open_a_scarce_one_to_a_large_crowd() {
    for other in [Some(100_000), None] {
        let mut play = Play::new(&[Some(100), other], json!({}), &early(Pool::First, 20_000));
        play.until(10, everyone);
        assert_eq!(play.called(0), 100);
    }
}

#[test]
fn each_item_sells_out_by_its_own_demand_however_many_have_left() {
    let line = early(Pool::First, 100_000);
    for one_in in [1, 2, 10] {
        let mut play = Play::new(&[Some(200), Some(100)], json!({}), &line);
        let wants = |index: usize| {
            let lot = line[index].1.sample as usize;
            lot.is_multiple_of(one_in)
                .then_some(usize::from((lot / 10).is_multiple_of(20)))
        };
        play.until(120, wants);
        assert_eq!([play.free(0), play.free(1)], [0, 0], "one in {one_in}");
        assert!(play.passed_over <= 15, "{}", play.passed_over);
        assert!(play.called(1) > 5 * play.called(0));
    }
}

#[test]
fn the_last_unit_finds_the_one_who_is_left_at_the_back() {
    let mut play = Play::new(&[Some(1)], json!({}), &early(Pool::First, 200));
    play.until(40, |index| (index == 199).then_some(0));
    assert_eq!(play.free(0), 0);
}

#[test]
fn the_line_stands_still_while_the_called_could_not_have_bought() {
    let strained = |contact: &mut Contact, now| {
        contact.hear_report(now);
        contact.note_strain(now);
    };
    let mut play = Play::new(&[Some(10)], json!({}), &early(Pool::First, 5_000));
    play.until(3, nobody);
    play.play(60, |_, _| {}, nobody);
    play.play(120, strained, nobody);
    play.sale.paused = true;
    play.until(180, nobody);
    play.sale.paused = false;
    play.room.resume(Timestamp::from_ms(play.ms));
    play.until(183, nobody);
    assert_eq!(play.called(0), 10);
    play.until(185, nobody);
    assert!(play.called(0) > 10);
}

#[test]
fn a_round_lasts_while_its_purchases_trickle_in_but_not_for_ever() {
    let mut play = Play::new(&[Some(100)], json!({}), &early(Pool::First, 5_000));
    for second in 3..=14 {
        play.until(second, nobody);
        play.buy(0);
    }
    assert_eq!(play.called(0), 100);
    play.until(15, nobody);
    assert!(play.called(0) > 100);
}

#[test]
fn an_origin_that_has_heard_of_nobody_calls_nobody() {
    let mut play = Play::new(&[Some(10)], json!({}), &[]);
    play.until(60, nobody);
    assert_eq!(play.room.threshold(0), LineKey::FRONT);
}

#[test]
fn the_pace_bounds_the_orders_and_does_not_wait_for_those_who_left() {
    let line = early(Pool::First, 20_000);
    for (pace, one_in) in [(20, 1), (120, 1), (120, 10)] {
        let mut play = Play::new(&[Some(5_000)], json!({"admit_per_minute": pace}), &line);
        let wants = |index: usize| index.is_multiple_of(one_in).then_some(0);
        play.until(120, wants);
        let before = play.free(0);
        play.until(240, wants);
        let share = (before - play.free(0)) as f64 / 2.0 / f64::from(pace);
        assert!((0.75..=1.1).contains(&share), "{pace}, {one_in}: {share}");
    }
}

#[test]
fn the_public_are_called_after_their_own_grace_and_behind_every_member() {
    let public_from = Timestamp::from_ms(START_MS + 60_000);
    let terms = json!({"invited_group": "vip", "public_from": public_from});
    let line = [
        early(Pool::First, 5),
        late(3, 100),
        early(Pool::Public, 200),
    ]
    .concat();
    let mut play = Play::new(&[Some(20)], terms, &line);
    play.until(62, everyone);
    assert_eq!(play.called(0), 8);
    play.until(90, everyone);
    assert_eq!((play.called(0), play.free(0)), (20, 0));
}

#[test]
fn a_returned_unit_is_for_the_passed_over_before_anyone_else_is_called() {
    let mut play = Play::new(&[Some(3)], json!({}), &early(Pool::First, 50));
    play.until(30, everyone);
    play.sale.items[0].held -= 1;
    play.sale.items[0].recount();
    play.room.reopen(0, Timestamp::from_ms(play.ms));
    play.until(35, everyone);
    assert_eq!(play.called(0), 3);
    play.until(36, everyone);
    assert_eq!((play.called(0), play.free(0)), (4, 0));
}
