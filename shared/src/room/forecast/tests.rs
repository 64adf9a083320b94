use serde_json::json;

use super::*;
use crate::room::key::Pool;
use crate::room::samples::{census_of, early, sale};
use crate::room::{Calls, Round};
use crate::snapshot::Snapshot;

struct Scene {
    sale: PublicSale,
    room: Room,
    curve: Curve,
    keys: Vec<LineKey>,
}

impl Scene {
    /// Each item is its free units, the tickets that it has called, and the units that those bought.
    fn new(people: u32, items: &[(u32, usize, u64)]) -> Self {
        let line = early(Pool::First, people);
        let total = |&(free, _, bought): &(u32, usize, u64)| Some(free + bought as u32);
        let sale = sale(&items.iter().map(total).collect::<Vec<_>>(), json!({}));
        let mut room = Room::new(&sale.terms);
        let mut sale = Snapshot::new(&sale, Vec::new()).sale;
        for (item, &(free, called, bought)) in sale.items.iter_mut().zip(items) {
            item.available = Some(free.into());
            room.items.push(Calls {
                threshold: line[called].0,
                stride: 100.0,
                bought,
                round: Round {
                    bought_before: bought,
                    ..Round::default()
                },
                ..Calls::default()
            });
        }
        Self {
            sale,
            room,
            curve: Curve::new(&census_of(&line)),
            keys: line.into_iter().map(|(key, _)| key).collect(),
        }
    }

    fn line(&self) -> Line<'_> {
        Line {
            sale: &self.sale,
            room: &self.room,
            curve: &self.curve,
        }
    }

    fn of(&self, index: usize, positions: &[usize]) -> Forecast {
        self.line().forecast(self.keys[index], positions)
    }
}

#[test]
fn a_place_counts_from_the_items_threshold_and_a_basket_has_its_worst() {
    let scene = Scene::new(200, &[(5, 10, 5), (5, 100, 5)]);
    let places = |index| [&[0][..], &[1], &[0, 1]].map(|chosen| scene.of(index, chosen).place);
    assert_eq!(places(9), [0, 0, 0]);
    assert_eq!(places(10), [1, 0, 1]);
    assert_eq!(places(150), [141, 51, 141]);
    assert_eq!(scene.line().best_item(), 1);
}

#[test]
fn the_outlook_goes_by_how_fast_the_item_has_sold() {
    let scene = Scene::new(50_000, &[(50, 100, 50), (50, 5_000, 50)]);
    let outlooks =
        |position| [110, 5_500, 45_000].map(|index| scene.of(index, &[position]).outlook);
    use Outlook::{Likely, Unlikely};
    assert_eq!(outlooks(0), [Likely, Unlikely, Unlikely]);
    assert_eq!(outlooks(1), [Likely, Likely, Unlikely]);
    assert!(scene.of(5_010, &[1]).wait_ms < scene.of(9_000, &[1]).wait_ms);
}

#[test]
fn a_ticket_asks_again_before_it_can_be_called_and_seldom_from_far_back() {
    let scene = Scene::new(50_000, &[(50, 10, 5), (0, 10, 5)]);
    let gaps = |position| [60, 200, 49_000].map(|index| scene.of(index, &[position]).gap_ms);
    assert_eq!(gaps(0), [NEAR_GAP_MS, ROUND_MS, SELLING_GAP_MS]);
    assert!(gaps(1)[2] > SELLING_GAP_MS);
}

#[test]
fn only_about_a_buyer_for_each_unit_is_near_a_sold_out_item() {
    let scene = Scene::new(50_000, &[(0, 200, 100)]);
    let is_near = |index: usize| scene.line().is_near(scene.keys[index], 0);
    assert_eq!(
        [0, 350, 500, 49_000].map(is_near),
        [true, true, false, false]
    );
}
