//! The isolates and their data centres, and how the census travels between them and the origin, as
//! the edge's `snapshots.rs` and `census.rs` have it.
//!
//! Merging a census again changes nothing, so a merge is skipped where neither side has changed.

use std::rc::Rc;

use doorbuster_edge::rules::{admission::Arrivals, room::Crowd, slot::Slot};
use doorbuster_shared::{audience::Audience, room::census::Census};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

use super::origin::Answer;
use super::play::{Event, Play};
use crate::simulation::copies::{self, Cached, ROUND_TRIP_MS, Source};
use crate::simulation::interest::Step;

const PASS_ON_AFTER_MS: i64 = 1_000;

#[derive(Default)]
pub struct Isolate {
    pub slot: Slot<Answer>,
    pub arrivals: Arrivals,
    pub audience: Audience,
    pub crowd: Crowd,
    is_passing_on: bool,
    /// The numbers of the origin's census and the data centre's, as it last merged them.
    heard_no: u32,
    pooled_no: u32,
    /// Whether it has counted a ticket since it last pooled its census.
    is_unpooled: bool,
    /// Whether it may have a ticket that the origin has not heard of.
    is_unreported: bool,
}

#[derive(Default)]
pub struct DataCentre {
    cached: Option<Cached<Answer>>,
    pooled: Census,
    pooled_no: u32,
    /// The number of the origin's latest census that is in the pool.
    heard_no: u32,
}

impl Isolate {
    fn take_news(&mut self) {
        if self.crowd.take_news() {
            self.is_unpooled = true;
            self.is_unreported = true;
        }
    }

    fn pool(&mut self, centre: &mut DataCentre) {
        if self.crowd.report().is_none() {
            return;
        }
        if self.pooled_no != centre.pooled_no {
            self.crowd.merge(&centre.pooled);
            self.is_unreported = true;
        }
        let has_news = self.is_unpooled || self.heard_no > centre.heard_no;
        self.heard_no = self.heard_no.max(centre.heard_no);
        centre.heard_no = self.heard_no;
        let own = self.crowd.report().filter(|_| has_news);
        if own.is_some_and(|own| centre.pooled.merge(own)) {
            centre.pooled_no += 1;
        }
        self.pooled_no = centre.pooled_no;
        self.is_unpooled = false;
    }
}

impl Play {
    /// A shopper's connection stays with one isolate, so no other can count them.
    pub fn isolate_of(&self, buyer: u32) -> usize {
        buyer as usize % self.isolates.len()
    }

    /// The isolate's snapshot, or `None` if the request has to wait for a refresh.
    pub fn snapshot(&mut self, number: usize, now: Timestamp) -> Option<Rc<Snapshot>> {
        let isolate = &mut self.isolates[number];
        let centre = &mut self.centres[number % self.scenario.data_centres];
        let cached = centre.cached.as_ref();
        match copies::look_up(&mut isolate.slot, cached, now, &mut self.random) {
            Source::Slot => {}
            Source::Cache => {
                isolate.take_news();
                isolate.pool(centre);
            }
            Source::OtherRequest => return None,
            Source::Origin => {
                self.fetch(number, now);
                return None;
            }
        }
        let answer = isolate.slot.value()?;
        if isolate.heard_no < answer.census_no {
            isolate.heard_no = answer.census_no;
            isolate.crowd.hear(&answer.snapshot);
        }
        Some(answer.snapshot.clone())
    }

    fn fetch(&mut self, number: usize, now: Timestamp) {
        let isolate = &mut self.isolates[number];
        let centre = &mut self.centres[number % self.scenario.data_centres];
        isolate.take_news();
        // The report is written before the pool has been read.
        if let Some(census) = isolate.crowd.report() {
            let is_news = std::mem::take(&mut isolate.is_unreported);
            self.origin.hear_census(is_news.then_some(census), now);
        } else if let Some(report) = isolate.audience.report(now) {
            self.origin.hear_audience(&report);
        }
        isolate.pool(centre);
        let copy = Box::new(Cached {
            value: self.origin.read_snapshot(now),
            asked_at: now,
        });
        let fetched = Event::Fetched(number, copy);
        self.agenda.plan(now.ms() + ROUND_TRIP_MS, fetched);
    }

    pub fn count_asker(&mut self, buyer: u32, snapshot: &Snapshot, now: Timestamp) {
        let number = self.isolate_of(buyer);
        let size = self.shoppers[buyer as usize].size;
        if let Some((at_ms, step)) = self.interest.count(number, buyer, size, snapshot, now) {
            self.agenda.plan(at_ms, Event::News(number, step));
        }
    }

    pub fn pass_on_news(&mut self, number: usize, step: Step, now: Timestamp) {
        let Some((at_ms, step)) = self.interest.take(number, step, now) else {
            return;
        };
        if step.is_under_way() {
            self.fetch(number, now);
        }
        self.agenda.plan(at_ms, Event::News(number, step));
    }

    pub fn take_fetched(&mut self, number: usize, copy: Cached<Answer>) {
        copy.fill(&mut self.isolates[number].slot, &mut self.random);
        self.centres[number % self.scenario.data_centres].cached = Some(copy);
    }

    /// Call after counting a ticket. While an isolate has news, it goes on reading the sale by itself.
    pub fn pass_on_soon(&mut self, number: usize, now: Timestamp) {
        let isolate = &mut self.isolates[number];
        if isolate.crowd.has_news() && !isolate.is_passing_on {
            isolate.is_passing_on = true;
            let at_ms = now.ms() + PASS_ON_AFTER_MS;
            self.agenda.plan(at_ms, Event::PassOn(number));
        }
    }

    pub fn pass_on(&mut self, number: usize, now: Timestamp) {
        if self.snapshot(number, now).is_none() {
            let at_ms = now.ms() + ROUND_TRIP_MS;
            return self.agenda.plan(at_ms, Event::PassOn(number));
        }
        self.isolates[number].is_passing_on = false;
        self.pass_on_soon(number, now);
    }
}
