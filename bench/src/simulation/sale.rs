//! One simulated sale, from the first shopper's arrival until the crowd has heard of the sell-out.

use std::collections::BTreeMap;
use std::{ops::Range, rc::Rc};

use doorbuster_edge::rules::links::{self, Age, Ask};
use doorbuster_edge::rules::{admission::Arrivals, audience, slot::Slot};
use doorbuster_shared::admission::{Estimate, SLOT_MS};
use doorbuster_shared::ids::{BuyerId, Sku};
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::{audience::Audience, link::LinkRequest, problem::Code, sale::Sale};
use doorbuster_shared::{sale_input::NewSale, secret::Keyring};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};
use serde_json::json;

use super::copies::{self, Cached, ROUND_TRIP_MS, Source};
use super::interest::{Interest, Step};
use super::{Figures, agenda::Agenda, page, scenario::Scenario, tally::Tally};

/// When the sale opens to the shoppers.
const START_MS: i64 = 1_000_000;
/// Shoppers open the page at any time in this long before the start.
const GATHERING_MS: i64 = 120_000;
/// This share of them have it in a hidden tab, which asks nothing, until the start.
const HIDDEN: f64 = 0.1;
const EARLY_ACCESS_MS: i64 = 600_000;
/// Everyone clicks within this long of the start.
const RUSH_MS: i64 = 2_000;
/// By this long after the sell-out, every isolate has heard of it.
const AFTERMATH_MS: i64 = 3_000;
const GIVE_UP_MS: i64 = 120_000;
const SPAN_MS: Range<i64> = START_MS - GATHERING_MS..START_MS + GIVE_UP_MS;

enum Event {
    /// A shopper's page reads the sale. `version` is that of its last read.
    Poll {
        buyer: u32,
        unchanged: u8,
        version: u32,
    },
    Flood {
        buyer: u32,
    },
    Ask {
        buyer: u32,
        item: u16,
        attempt: u8,
    },
    Purchase {
        buyer: u32,
        item: u16,
    },
    SoldOutHeard {
        isolate: usize,
    },
    Fetched {
        isolate: usize,
        copy: Box<Cached<Rc<Snapshot>>>,
    },
    EndSlot {
        origin: usize,
    },
    News {
        isolate: usize,
        step: Step,
    },
}

#[derive(Default)]
struct Isolate {
    slot: Slot<Rc<Snapshot>>,
    arrivals: Arrivals,
    audience: Audience,
    /// It takes the origins in turn.
    calls: usize,
}

struct Origin {
    estimate: Estimate,
    arrivals: BTreeMap<Sku, u32>,
}

struct Simulation {
    scenario: Scenario,
    random: fastrand::Rng,
    agenda: Agenda<Event>,
    keys: Keyring,
    /// One for each item.
    requests: Vec<LinkRequest>,
    isolates: Vec<Isolate>,
    caches: Vec<Option<Cached<Rc<Snapshot>>>>,
    origins: Vec<Origin>,
    sale: Sale,
    units_left: u32,
    purchases: Tally,
    snapshot_reads: Tally,
    sold_out_at: Option<i64>,
    /// The shoppers who heard `busy` at least once.
    thinned: u32,
    interest: Interest,
}

pub fn play(scenario: Scenario, seed: u64) -> Figures {
    let mut simulation = Simulation::new(scenario, seed);
    simulation.gather();
    for ms in SPAN_MS {
        for event in simulation.agenda.take(ms) {
            simulation.happen(event, Timestamp::from_ms(ms));
        }
        let is_heard = (simulation.sold_out_at).is_some_and(|at| ms > at + AFTERMATH_MS);
        if is_heard && simulation.interest.is_quiet() {
            break;
        }
    }
    simulation.figures()
}

fn make_sale(scenario: Scenario) -> Sale {
    let at = Timestamp::from_ms;
    let stock = scenario.units / scenario.items;
    let item = |sku: u32| json!({"sku": sku.to_string(), "name": "N", "price": 1, "stock": stock});
    let mut fields = json!({
        "id": "s", "title": "T", "currency": "EUR",
        "starts_at": at(START_MS), "ends_at": at(2 * START_MS),
        "expected_buyers": scenario.expected_buyers,
        "items": (0..scenario.items).map(item).collect::<Vec<_>>(),
    });
    if scenario.is_second_start {
        fields["invited_group"] = json!("members");
        fields["starts_at"] = json!(at(START_MS - EARLY_ACCESS_MS));
        fields["public_from"] = json!(at(START_MS));
    }
    let new_sale: NewSale = serde_json::from_value(fields).unwrap();
    let (id, terms, items) = new_sale.into_parts(2).unwrap();
    Sale::new(id, terms, items, at(0))
}

fn buyer_id(buyer: u32) -> BuyerId {
    buyer.to_string().parse().unwrap()
}

impl Simulation {
    fn new(scenario: Scenario, seed: u64) -> Self {
        let sale = make_sale(scenario);
        let request = |sku: u32| {
            let lines = json!([{"sku": sku.to_string(), "quantity": 1}]);
            serde_json::from_value(json!({"lines": lines})).unwrap()
        };
        let origin = |_| Origin {
            estimate: Estimate::guess(&sale),
            arrivals: BTreeMap::new(),
        };
        let isolate = |number| Isolate {
            calls: number,
            ..Isolate::default()
        };
        Self {
            scenario,
            random: fastrand::Rng::with_seed(seed),
            agenda: Agenda::new(SPAN_MS),
            keys: Keyring::new(&seed.to_string(), None),
            requests: (0..scenario.items).map(request).collect(),
            isolates: (0..scenario.isolates).map(isolate).collect(),
            caches: vec![None; scenario.data_centres],
            origins: (0..scenario.origins).map(origin).collect(),
            sale,
            units_left: scenario.units,
            purchases: Tally::default(),
            snapshot_reads: Tally::default(),
            sold_out_at: None,
            thinned: 0,
            interest: Interest::new(scenario.isolates, seed),
        }
    }

    /// Plans everyone's first step. Buyers are numbered: shoppers, then hoarders, then flooders.
    fn gather(&mut self) {
        let scenario = self.scenario;
        let begins_ms = START_MS - GATHERING_MS;
        for origin in 0..scenario.origins {
            self.plan_within(begins_ms, begins_ms + SLOT_MS, Event::EndSlot { origin });
        }
        for buyer in 0..scenario.shoppers {
            if self.random.f64() < scenario.on_page {
                let first_poll = Event::Poll {
                    buyer,
                    unchanged: 0,
                    version: 0,
                };
                if self.random.f64() < HIDDEN {
                    self.plan_within(START_MS, START_MS + RUSH_MS, first_poll);
                } else {
                    self.plan_within(begins_ms, START_MS, first_poll);
                }
            }
            if self.random.f64() < scenario.buying {
                self.plan_click(buyer);
            }
        }
        let first_flooder = scenario.shoppers + scenario.hoarders;
        for buyer in scenario.shoppers..first_flooder {
            self.plan_click(buyer);
        }
        for buyer in first_flooder..first_flooder + scenario.flooders {
            self.agenda.plan(begins_ms, Event::Flood { buyer });
        }
    }

    fn plan_click(&mut self, buyer: u32) {
        let item = loop {
            let item = self.random.u16(..self.scenario.items as u16);
            if self.random.u16(..=item) == 0 {
                break item;
            }
        };
        let ask = Event::Ask {
            buyer,
            item,
            attempt: 0,
        };
        self.plan_within(START_MS, START_MS + RUSH_MS, ask);
    }

    fn plan_within(&mut self, from_ms: i64, to_ms: i64, event: Event) {
        let at_ms = self.random.i64(from_ms..to_ms);
        self.agenda.plan(at_ms, event);
    }

    /// A shopper's connection stays with one isolate, so no other can report them.
    fn isolate_of(&self, buyer: u32) -> usize {
        buyer as usize % self.scenario.isolates
    }

    fn next_origin(&mut self, isolate: usize) -> usize {
        self.isolates[isolate].calls += 1;
        self.isolates[isolate].calls % self.origins.len()
    }

    fn happen(&mut self, event: Event, now: Timestamp) {
        let ms = now.ms();
        match event {
            Event::Poll {
                buyer,
                unchanged,
                version,
            } => {
                let Some(read) = self.read_sale(self.isolate_of(buyer), Some(buyer), now) else {
                    return self.agenda.plan(ms + ROUND_TRIP_MS, event);
                };
                let unchanged = if read == version { unchanged + 1 } else { 0 };
                let until_start_ms = self.sale.terms.starts_at.ms_since(now);
                let gap_ms = page::poll_gap_ms(unchanged, until_start_ms, &mut self.random);
                let next = Event::Poll {
                    buyer,
                    unchanged,
                    version: read,
                };
                self.agenda.plan(ms + gap_ms, next);
            }
            Event::Flood { buyer } => {
                let isolate = self.random.usize(..self.isolates.len());
                self.read_sale(isolate, (buyer % 2 == 0).then_some(buyer), now);
                self.agenda.plan(ms + 1, event);
            }
            Event::Ask {
                buyer,
                item,
                attempt,
            } => self.ask(buyer, item, attempt, now),
            Event::Purchase { buyer, item } => self.purchase(buyer, item, ms),
            Event::News { isolate, step } => self.pass_on_news(isolate, step, now),
            Event::SoldOutHeard { isolate } => self.isolates[isolate].slot.hasten_refresh(),
            Event::Fetched { isolate, copy } => {
                copy.fill(&mut self.isolates[isolate].slot, &mut self.random);
                self.caches[isolate % self.scenario.data_centres] = Some(*copy);
            }
            Event::EndSlot { origin } => {
                let Origin { estimate, arrivals } = &mut self.origins[origin];
                let arrivals = std::mem::take(arrivals);
                let arrivals_of = |sku: &Sku| arrivals.get(sku).copied().unwrap_or(0);
                estimate.end_slot(&self.sale, now, arrivals_of);
                self.agenda.plan(ms + SLOT_MS, event);
            }
        }
    }

    /// The isolate's snapshot, or `None` if the request has to wait for a refresh.
    fn snapshot(&mut self, isolate: usize, now: Timestamp) -> Option<Rc<Snapshot>> {
        let slot = &mut self.isolates[isolate].slot;
        let cached = self.caches[isolate % self.scenario.data_centres].as_ref();
        match copies::look_up(slot, cached, now, &mut self.random) {
            Source::Slot | Source::Cache => return slot.value().as_deref().cloned(),
            Source::OtherRequest => return None,
            Source::Origin => {}
        }

        self.fetch(isolate, now);
        None
    }

    /// Only an isolate that the cache does not serve is heard by an origin.
    fn fetch(&mut self, isolate: usize, now: Timestamp) {
        self.snapshot_reads.count(now.ms());
        let origin = self.next_origin(isolate);
        let estimate = &mut self.origins[origin].estimate;
        if let Some(report) = self.isolates[isolate].audience.report(now) {
            estimate.hear(&self.sale, &report);
        }
        let snapshot = Snapshot {
            mark_key: Some(self.interest.key),
            ..Snapshot::new(&self.sale, estimate.crowd().to_vec())
        };
        let copy = Box::new(Cached {
            value: snapshot.into(),
            asked_at: now,
        });
        self.agenda
            .plan(now.ms() + ROUND_TRIP_MS, Event::Fetched { isolate, copy });
    }

    fn pass_on_news(&mut self, isolate: usize, step: Step, now: Timestamp) {
        let Some((at_ms, step)) = self.interest.take(isolate, step, now) else {
            return;
        };
        if step.is_under_way() {
            self.fetch(isolate, now);
        }
        self.agenda.plan(at_ms, Event::News { isolate, step });
    }

    /// `GET /api/sales/{id}`. It gives the version that was read, unless the request has to wait.
    fn read_sale(&mut self, isolate: usize, login: Option<u32>, now: Timestamp) -> Option<u32> {
        let snapshot = self.snapshot(isolate, now)?;
        let session = || {
            Some(Session {
                buyer: Buyer::new(buyer_id(login?)),
                expires_at: snapshot.sale.ends_at,
                groups: Vec::new(),
            })
        };
        let counted = &mut self.isolates[isolate].audience;
        audience::count_reader(counted, &snapshot, session, self.keys.current(), now);
        Some(snapshot.version as u32)
    }

    fn ask(&mut self, buyer: u32, item: u16, attempt: u8, now: Timestamp) {
        let ms = now.ms();
        let again = |attempt| Event::Ask {
            buyer,
            item,
            attempt,
        };
        let isolate = self.isolate_of(buyer);
        let Some(snapshot) = self.snapshot(isolate, now) else {
            return self.agenda.plan(ms + ROUND_TRIP_MS, again(attempt));
        };
        if let Some((at_ms, step)) =
            self.interest
                .count(isolate, buyer, item.into(), &snapshot, now)
        {
            self.agenda.plan(at_ms, Event::News { isolate, step });
        }
        let Isolate { slot, arrivals, .. } = &mut self.isolates[isolate];
        let ask = Ask {
            buyer: &buyer_id(buyer),
            groups: &[],
            purpose: links::Purpose::Buy,
            request: self.requests[usize::from(item)].clone(),
            now,
            random: [0; 10],
        };
        let age = Age {
            at_edge_ms: slot.silence_ms(now),
            at_origin_ms: 0,
        };
        match links::issue(ask, &snapshot, age, arrivals, &self.keys) {
            Err(problem) if problem.code == Code::SoldOut => {}
            _ if buyer >= self.scenario.shoppers => self.agenda.plan(ms + 500, again(attempt)),
            Ok(_) => self.plan_within(ms + 50, ms + 300, Event::Purchase { buyer, item }),
            Err(_) => {
                if attempt == 0 {
                    self.thinned += 1;
                }
                let gap_ms = page::retry_gap_ms(attempt, &mut self.random);
                self.agenda.plan(ms + gap_ms, again(attempt + 1));
            }
        }
    }

    fn purchase(&mut self, buyer: u32, item: u16, ms: i64) {
        let isolate = self.isolate_of(buyer);
        self.purchases.count(ms);
        let origin = self.next_origin(isolate);
        let item = &mut self.sale.items[usize::from(item)];
        let arrivals = &mut self.origins[origin].arrivals;
        *arrivals.entry(item.sku.clone()).or_default() += 1;
        if item.available == Some(0) {
            return self
                .agenda
                .plan(ms + ROUND_TRIP_MS, Event::SoldOutHeard { isolate });
        }
        self.interest.note_order(buyer);
        item.held += 1;
        item.recount();
        self.sale.version += 1;
        self.units_left -= 1;
        if self.units_left == 0 {
            self.sold_out_at = Some(ms);
        }
    }

    fn figures(&self) -> Figures {
        let shoppers = f64::from(self.scenario.shoppers);
        let seconds = |ms: i64| (ms - START_MS) as f64 / 1e3;
        Figures {
            share_at_origin: f64::from(self.purchases.total()) / shoppers,
            share_thinned: f64::from(self.thinned) / shoppers,
            peak_purchases_a_second: self.purchases.peak(1),
            peak_snapshots_a_second: self.snapshot_reads.peak(1),
            seconds_to_sell_out: self.sold_out_at.map_or(f64::INFINITY, seconds),
            units_left: self.units_left,
            estimates: self.interest.errors(&self.sale),
        }
    }
}
