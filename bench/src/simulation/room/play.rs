//! One simulated sale, from the first shopper's coming until the last unit has found a buyer who
//! pays.

use std::ops::Range;

use doorbuster_edge::rules::links::Purpose;
use doorbuster_shared::room::{RoomSnapshot, ticket::RoomSecret};
use doorbuster_shared::{admission::SLOT_MS, secret::Keyring, timestamp::Timestamp};

use super::edge::{DataCentre, Isolate};
use super::forecasts::Places;
use super::origin::{Answer, Origin};
use super::scenario::{GATHERING_MS, HOLD_MS, SIZES, START_MS, Scenario};
use super::shopper::{self, Shopper};
use super::waiting::Traffic;
use crate::simulation::agenda::Agenda;
use crate::simulation::copies::{Cached, ROUND_TRIP_MS};
use crate::simulation::interest::{Interest, Step};

const SPAN_MS: Range<i64> = START_MS - GATHERING_MS..START_MS + 1_200_000;
/// The periods of the origin's jobs.
const STEERING_MS: i64 = 200;
const UPKEEP_MS: i64 = 250;
/// In a first-come sale, a person presses Buy this long after the start.
const REACTION_MS: Range<i64> = 250..2_000;
/// By this long after a sell-out, everyone who is awake has heard of it.
const AFTERMATH_MS: i64 = 12_000;

/// A shopper's request, as it reaches the edge or, for the last two, the origin.
#[derive(Clone, Copy)]
pub enum Request {
    /// `GET /api/sales/{id}`, after so many reads that brought nothing new.
    Sale(u8),
    /// `POST /api/sales/{id}/room`
    Turn,
    /// For a link, or to join the waitlist.
    Link(Purpose),
    /// The same, once a sweep lets it go on.
    HeldLink,
    /// With a link that was issued this long ago.
    Purchase {
        age_ms: u32,
    },
    Entry,
}

pub enum Event {
    Request(u32, Request),
    /// This and the rest are for an isolate.
    Fetched(usize, Box<Cached<Answer>>),
    PassOn(usize),
    Refused(usize),
    News(usize, Step),
}

pub struct Play {
    pub scenario: Scenario,
    pub random: fastrand::Rng,
    pub agenda: Agenda<Event>,
    pub keys: Keyring,
    pub shoppers: Vec<Shopper>,
    pub isolates: Vec<Isolate>,
    pub centres: Vec<DataCentre>,
    pub origin: Origin,
    pub places: Places,
    pub traffic: Traffic,
    pub interest: Interest,
    /// How many of the orders, from the first, have been paid or have lapsed.
    holds_ended: usize,
}

impl Play {
    pub fn to_the_end(scenario: Scenario, seed: u64) -> Self {
        let mut play = Self::new(scenario, seed);
        play.gather();
        // The origin's jobs are not in step with the start.
        let phase_ms = play.random.i64(0..SLOT_MS);
        for ms in SPAN_MS {
            let now = Timestamp::from_ms(ms);
            for event in play.agenda.take(ms) {
                play.happen(event, now);
            }
            let is_due = |period_ms| (ms + phase_ms) % period_ms == 0;
            if is_due(STEERING_MS) && play.origin.is_room() {
                play.origin.steer(now);
            }
            if is_due(UPKEEP_MS) {
                play.end_holds(now);
                play.origin.offer_kept_units(now);
            }
            if is_due(SLOT_MS) {
                play.origin.end_slot(now);
                if play.is_over(ms) {
                    play.send_last_news(ms + 1);
                    break;
                }
            }
        }
        for order in &play.origin.orders {
            play.interest.note_order(order.buyer);
        }
        play
    }

    fn new(scenario: Scenario, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let sale = scenario.sale();
        let secret = RoomSecret(std::array::from_fn(|_| random.u8(..)));
        let own = RoomSnapshot::new(secret, &sale.terms);
        let shoppers = shopper::draw(scenario, &own, &mut random);
        let centres = (0..scenario.data_centres).map(|_| DataCentre::default());
        let interest = Interest::new(scenario.isolates, seed);
        Self {
            scenario,
            random,
            agenda: Agenda::new(SPAN_MS),
            keys: Keyring::new(&seed.to_string(), None),
            places: Places::new(&shoppers),
            shoppers,
            isolates: (0..scenario.isolates).map(|_| Isolate::default()).collect(),
            centres: centres.collect(),
            origin: Origin::new(sale, own, interest.key),
            interest,
            traffic: Traffic::default(),
            holds_ended: 0,
        }
    }

    fn gather(&mut self) {
        for (buyer, shopper) in (0..).zip(&self.shoppers) {
            let mut plan = |ms, request| self.agenda.plan(ms, Event::Request(buyer, request));
            if !shopper.is_script {
                plan(shopper.comes_ms, Request::Sale(0));
            }
            if self.origin.is_room() {
                plan(shopper.comes_ms, Request::Turn);
                continue;
            }
            let mut click_ms = shopper.comes_ms.max(START_MS) + shopper.latency_ms;
            if !shopper.is_script {
                click_ms += self.random.i64(REACTION_MS);
            }
            plan(click_ms, Request::Link(Purpose::Buy));
        }
    }

    pub fn plan(&mut self, at_ms: i64, buyer: u32, request: Request) {
        self.agenda.plan(at_ms, Event::Request(buyer, request));
    }

    fn happen(&mut self, event: Event, now: Timestamp) {
        match event {
            Event::Request(buyer, request) => self.serve(buyer, request, now),
            Event::Fetched(isolate, copy) => self.take_fetched(isolate, *copy),
            Event::PassOn(isolate) => self.pass_on(isolate, now),
            Event::News(isolate, step) => self.pass_on_news(isolate, step, now),
            Event::Refused(isolate) => self.isolates[isolate].slot.hasten_refresh(),
        }
    }

    fn serve(&mut self, buyer: u32, request: Request, now: Timestamp) {
        let ms = now.ms();
        let shopper = &self.shoppers[buyer as usize];
        let is_under_way = match request {
            Request::Purchase { age_ms } => return self.purchase(buyer, age_ms, now),
            Request::Entry => return self.enter_waitlist(buyer, now),
            Request::HeldLink => true,
            Request::Turn => shopper.ticket.is_none(),
            Request::Sale(_) | Request::Link(_) => false,
        };
        if !is_under_way && ms >= shopper.leaves_ms {
            return;
        }
        if !is_under_way && shopper.sleep_ms.contains(&ms) {
            return self.plan(shopper.sleep_ms.end, buyer, request);
        }

        let Some(snapshot) = self.snapshot(self.isolate_of(buyer), now) else {
            return self.plan(ms + ROUND_TRIP_MS, buyer, request);
        };
        match request {
            Request::Sale(unchanged) => self.read_sale(buyer, unchanged, &snapshot, now),
            Request::Turn => self.ask_turn(buyer, &snapshot, now),
            Request::Link(purpose) => self.ask_for_link(buyer, purpose, &snapshot, now),
            _ => self.issue_link(buyer, Purpose::Buy, &snapshot, now),
        }
    }

    /// The shoppers stop, and the isolates go on until the origin has heard of the last of them.
    fn send_last_news(&mut self, from_ms: i64) {
        for ms in from_ms..SPAN_MS.end {
            if self.interest.is_quiet() {
                break;
            }
            for event in self.agenda.take(ms) {
                if let Event::News(isolate, step) = event {
                    self.pass_on_news(isolate, step, Timestamp::from_ms(ms));
                }
            }
        }
    }

    fn end_holds(&mut self, now: Timestamp) {
        while let Some(&order) = self.origin.orders.get(self.holds_ended)
            && order.made_ms + HOLD_MS <= now.ms()
        {
            self.holds_ended += 1;
            if self.shoppers[order.buyer as usize].pays {
                self.origin.pay(order.size);
            } else {
                self.origin.lapse(order.size, now);
            }
        }
    }

    fn is_over(&self, ms: i64) -> bool {
        let orders = &self.origin.orders;
        let mut holds = orders[self.holds_ended..].iter();
        (0..SIZES).all(|size| self.origin.free_units(size) == 0)
            && holds.all(|order| self.shoppers[order.buyer as usize].pays)
            && (orders.last()).is_some_and(|last| ms > last.made_ms + AFTERMATH_MS)
    }
}
