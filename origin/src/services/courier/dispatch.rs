//! What a courier does next: how many deliveries to lease, which to begin, and which to give back.
//! It has no I/O and no clock.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use doorbuster_shared::timestamp::Timestamp;

use super::window::{Number, Window};
use crate::model::{Attempt, Delivery, DeliveryTerms, Ending};
use crate::rules;

/// How often the ledger is asked while nothing is due.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// How long a lease outlasts an attempt's time-out. It covers [`BEGIN_WITHIN`], and the record.
const LEASE_MARGIN_MS: i64 = 5_000;
/// A leased delivery that has found no room in this long is given back.
const BEGIN_WITHIN: Duration = Duration::from_secs(2);
/// As many are leased ahead as have begun in this long, up to [`MAX_AHEAD`]. So a quick destination
/// costs few transactions, and a slow one is leased little that it cannot take.
const AHEAD: Duration = Duration::from_millis(500);
const MAX_AHEAD: usize = 512;

/// A leased delivery, with what is to be sent.
pub struct Parcel<Message> {
    /// The event's or the mail's, for the log.
    pub id: String,
    pub delivery: Delivery,
    pub message: Message,
    /// By the ledger's clock.
    pub leased_at: Timestamp,
}

/// An attempt that is under way.
pub struct Begun<Message> {
    number: Number,
    pub parcel: Parcel<Message>,
}

/// What has become of some leased deliveries.
#[derive(Default)]
pub struct Report {
    pub attempts: Vec<Attempt>,
    /// The positions of those that were not attempted, and are due again at once.
    pub given_back: Vec<u64>,
}

pub struct Dispatch<Message> {
    terms: DeliveryTerms,
    window: Window,
    /// Leased, with the time by which each has to begin.
    ready: VecDeque<(Parcel<Message>, Instant)>,
    /// When each of the latest attempts began.
    recent: VecDeque<Instant>,
    found_none_at: Option<Instant>,
    unreported: Report,
}

impl<Message> Dispatch<Message> {
    pub fn new(terms: DeliveryTerms) -> Self {
        Self {
            terms,
            window: Window::new(terms.at_once),
            ready: VecDeque::new(),
            recent: VecDeque::new(),
            found_none_at: None,
            unreported: Report::default(),
        }
    }

    pub fn lease_ms(&self) -> i64 {
        i64::from(self.terms.timeout_seconds) * 1_000 + LEASE_MARGIN_MS
    }

    /// How many to lease, if it is time to: that is once half of what should be ready has gone.
    pub fn wanted(&mut self, now: Instant) -> Option<usize> {
        while self.recent.len() > MAX_AHEAD
            || self.recent.front().is_some_and(|&at| now - at > AHEAD)
        {
            self.recent.pop_front();
        }
        let has_just_looked = self.found_none_at.is_some_and(|at| now - at < LOOK_EVERY);
        if has_just_looked || self.window.is_resting(now) {
            return None;
        }
        let wanted = self.window.room(now) + self.recent.len();
        (self.ready.len() * 2 < wanted).then_some(wanted)
    }

    /// Their leases began no sooner than `asked_at`.
    pub fn take(&mut self, parcels: Vec<Parcel<Message>>, asked_at: Instant) {
        let begin_by = asked_at + BEGIN_WITHIN;
        let ready = parcels.into_iter().map(|parcel| (parcel, begin_by));
        self.ready.extend(ready);
    }

    pub fn found_none(&mut self, now: Instant) {
        self.found_none_at = Some(now);
    }

    /// The next attempt, if one is ready and there is room. It will end within its lease.
    pub fn begin(&mut self, now: Instant) -> Option<Begun<Message>> {
        while let Some((late, _)) = self.ready.pop_front_if(|(_, begin_by)| *begin_by < now) {
            self.unreported.given_back.push(late.delivery.position);
        }
        if self.window.room(now) == 0 {
            return None;
        }
        let (parcel, _) = self.ready.pop_front()?;
        let number = self.window.begin(parcel.delivery.attempts > 0, now);
        self.recent.push_back(now);
        Some(Begun { number, parcel })
    }

    /// `jitter` is a random number from 0 to 1.
    pub fn end(
        &mut self,
        begun: &Begun<Message>,
        ending: Ending,
        jitter: f64,
        now: Instant,
    ) -> &Attempt {
        self.window.end(begun.number, &ending, now);
        let attempts = &mut self.unreported.attempts;
        attempts.push(rules::delivery::after_attempt(
            &begun.parcel.delivery,
            ending,
            self.terms.retry_seconds,
            jitter,
            begun.parcel.leased_at,
        ));
        &attempts[attempts.len() - 1]
    }

    pub fn give_all_back(&mut self) {
        let untried = self.ready.drain(..).map(|(it, _)| it.delivery.position);
        self.unreported.given_back.extend(untried);
    }

    /// All since the last report, unless that is nothing.
    pub fn report(&mut self) -> Option<Report> {
        let report = std::mem::take(&mut self.unreported);
        (report.attempts.len() + report.given_back.len() > 0).then_some(report)
    }
}
