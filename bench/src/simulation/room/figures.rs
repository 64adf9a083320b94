//! The measures of a sale that has been played.

use doorbuster_shared::room::GRACE_MS;
use serde::Serialize;

use super::oracle::Oracle;
use super::play::Play;
use super::scenario::{SIZES, START_MS};
use super::shopper::Shopper;
use crate::simulation::{interest::Errors, tally::Tally};

/// A figure that a scenario does not have is NaN.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Figures {
    /// The scripts' share of the orders, over their share of those present.
    pub scripts_vs_present: f64,
    /// The same, over their share of those present and awake as each order was made.
    pub scripts_vs_awake: f64,
    /// The same, over their share in strict key order. The luck of the shuffle is in both.
    pub scripts_vs_key_order: f64,
    /// The share of the units that went to those whom key order gives them at the same moments.
    pub in_key_order: f64,
    /// The same, if key order hands out each unit the moment that it exists.
    pub in_instant_key_order: f64,
    pub purchases_for_unit: f64,
    pub waitlist_joins: f64,
    pub peak_snapshots_a_second: f64,
    pub peak_orders_a_minute: f64,
    /// These two are of the sizes that have a shopper present for each unit.
    pub seconds_to_sell_out: f64,
    pub units_left: f64,
    /// The share of the people to whom every place that was shown was good.
    pub good_places: f64,
    /// The share of the places shown to winners that were good.
    pub winners_good_places: f64,
    /// From here on, winners are people who bought in their turn, and sleepers are left out.
    pub winners_told_unlikely: f64,
    /// The share of those who were told `likely` who got no unit.
    pub likely_in_vain: f64,
    pub good_waits: f64,
    pub winners_good_waits: f64,
    /// Until the last page has heard of its call, or of its size's sell-out.
    pub seconds_to_last_call: f64,
    /// Of one waiting page. From the start it reads the shopper's standing as often as the sale.
    pub requests_a_minute_before_start: f64,
    pub requests_a_minute_while_selling: f64,
    pub requests: f64,
    #[serde(flatten)]
    pub estimates: Errors,
}

impl Figures {
    pub fn of(play: &Play) -> Self {
        let Play {
            origin, traffic, ..
        } = play;
        let fairness = Fairness::of(play);
        let sizes: Vec<_> = (0..SIZES).filter(|&size| has_demand(play, size)).collect();
        let seconds = |ms: Option<i64>| ms.map_or(f64::INFINITY, |ms| (ms - START_MS) as f64 / 1e3);
        let sell_outs = sizes.iter().map(|&size| origin.first_sold_out_ms[size]);
        let mut orders = Tally::default();
        (origin.orders.iter()).for_each(|order| orders.count(order.made_ms));

        let people = || play.shoppers.iter().filter(|it| !it.is_script);
        let shown = people().filter(|it| it.told.places > 0);
        let in_turn = origin.orders.iter().filter(|order| !order.is_from_waitlist);
        let winners = in_turn.map(|order| &play.shoppers[order.buyer as usize]);
        let winners = winners.filter(|it| is_wakeful_person(it));
        let places: f64 = winners.clone().map(|it| f64::from(it.told.places)).sum();
        let bad_places = winners.clone().map(|it| f64::from(it.told.bad_places));
        let hopeful = (0..).zip(&play.shoppers);
        let hopeful = hopeful.filter(|(_, it)| is_wakeful_person(it) && it.told.was_likely);
        let wakeful = people().filter(|it| is_wakeful_person(it));
        let calls = play.shoppers.iter().map(|it| seconds(it.told.ended_ms));
        let sale_reads = traffic.sale_reads.a_minute();
        Self {
            scripts_vs_present: fairness.of_orders / fairness.of_present,
            scripts_vs_awake: fairness.of_orders / fairness.of_awake,
            scripts_vs_key_order: fairness.of_orders / fairness.in_key_order,
            in_key_order: fairness.agreed,
            in_instant_key_order: fairness.agreed_at_once,
            purchases_for_unit: f64::from(origin.purchases.total())
                / f64::from(play.scenario.units),
            waitlist_joins: origin.joins.total().into(),
            peak_snapshots_a_second: origin.snapshot_reads.peak(1).into(),
            peak_orders_a_minute: orders.peak(60).into(),
            seconds_to_sell_out: sell_outs.map(seconds).fold(0.0, f64::max),
            units_left: sizes.iter().map(|&it| origin.free_units(it)).sum::<u64>() as f64,
            good_places: share(shown.map(|it| it.told.bad_places == 0)),
            winners_good_places: 1.0 - bad_places.sum::<f64>() / places,
            winners_told_unlikely: share(winners.clone().map(|it| it.told.was_unlikely)),
            likely_in_vain: share(hopeful.map(|(buyer, _)| !origin.has_won(buyer))),
            good_waits: share(wakeful.filter_map(|it| it.told.was_wait_good())),
            winners_good_waits: share(winners.filter_map(|it| it.told.was_wait_good())),
            seconds_to_last_call: calls.fold(0.0, f64::max),
            requests_a_minute_before_start: traffic.turns_before_start.a_minute() + sale_reads,
            requests_a_minute_while_selling: traffic.turns_while_selling.a_minute()
                + 2.0 * sale_reads,
            requests: traffic.total as f64,
            estimates: play.interest.errors(&origin.sale),
        }
    }
}

/// The first four are the scripts' shares.
struct Fairness {
    of_orders: f64,
    of_present: f64,
    of_awake: f64,
    in_key_order: f64,
    agreed: f64,
    agreed_at_once: f64,
}

impl Fairness {
    fn of(play: &Play) -> Self {
        let Play {
            origin, shoppers, ..
        } = play;
        let is_script = |buyer: u32| shoppers[buyer as usize].is_script;
        let present = || shoppers.iter().filter(|it| it.is_present);
        let scripts = present().filter(|it| it.is_script).count();
        let everyone = present().count();
        let sleeps: Vec<_> = present().map(|it| it.sleep_ms.clone()).collect();
        let sleeps: Vec<_> = sleeps.into_iter().filter(|it| !it.is_empty()).collect();
        let of_awake = |ms: i64| {
            let asleep = sleeps.iter().filter(|sleep| sleep.contains(&ms)).count();
            scripts as f64 / (everyone - asleep) as f64
        };
        let sold = || origin.orders.iter().map(|it| (it.size, it.made_ms));

        let oracle = Oracle::new(shoppers, origin);
        let due = oracle.winners(sold());
        let stock = |size| (0..play.scenario.stock(size)).map(move |_| (size, START_MS + GRACE_MS));
        let units = (0..SIZES).flat_map(stock).chain(origin.returns.clone());
        let due_at_once = oracle.winners(units);
        Self {
            of_orders: share(origin.orders.iter().map(|order| is_script(order.buyer))),
            of_present: scripts as f64 / everyone as f64,
            of_awake: sold().map(|(_, ms)| of_awake(ms)).sum::<f64>() / sold().count() as f64,
            in_key_order: share(due.iter().map(|&buyer| is_script(buyer))),
            agreed: share(origin.orders.iter().map(|it| due.contains(&it.buyer))),
            agreed_at_once: share(due_at_once.iter().map(|&buyer| origin.has_won(buyer))),
        }
    }
}

fn has_demand(play: &Play, size: usize) -> bool {
    let wanting = play.shoppers.iter().filter(|it| it.size == size);
    wanting.filter(|it| it.is_present).count() >= play.scenario.stock(size) as usize
}

fn is_wakeful_person(shopper: &Shopper) -> bool {
    !shopper.is_script && shopper.is_present && shopper.sleep_ms.is_empty()
}

/// The share that is true.
fn share(verdicts: impl Iterator<Item = bool>) -> f64 {
    let mut counts = [0.0; 2];
    verdicts.for_each(|verdict| counts[usize::from(verdict)] += 1.0);
    counts[1] / (counts[0] + counts[1])
}
