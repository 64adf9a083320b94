//! What a page or a script does while it waits, and the edge's answers. The page's part is that of
//! `room.js` and `pace.js`.

use std::ops::Range;

use doorbuster_edge::rules::{audience, links::Purpose, room::Visit};
use doorbuster_shared::room::wire::{Turn, TurnState};
use doorbuster_shared::{link, snapshot::Snapshot, timestamp::Timestamp};

use super::play::{Play, Request};
use super::scenario::{SIZES, START_MS};
use super::shopper::{NEVER, session_of};
use crate::simulation::{copies::ROUND_TRIP_MS, page};

/// A page adds up to this to `Retry-After`.
const JITTER_MS: i64 = 200;
/// A script that is told to come back within this long could be called soon. It asks all the time.
/// While its size is sold out that gains nothing, since a sweep gives notice.
const SCRIPT_NEAR_MS: i64 = 4_000;
const SCRIPT_GAP_MS: i64 = 200;
/// How long a person takes to accept the waitlist.
const DECIDING_MS: Range<i64> = 3_000..15_000;
/// How long a person stays after hearing that their size has sold out.
const LINGERING_MS: Range<i64> = 20_000..60_000;

/// The requests that reach the edge.
#[derive(Default)]
pub struct Traffic {
    pub total: u64,
    /// The rest is of people's pages.
    pub sale_reads: Rate,
    pub turns_before_start: Rate,
    pub turns_while_selling: Rate,
}

/// Requests, and the waits that follow them.
#[derive(Default)]
pub struct Rate {
    requests: f64,
    waited_ms: f64,
}

impl Rate {
    fn count(&mut self, gap_ms: i64) {
        self.requests += 1.0;
        self.waited_ms += gap_ms as f64;
    }

    pub fn a_minute(&self) -> f64 {
        self.requests / self.waited_ms * 60_000.0
    }
}

impl Play {
    pub fn read_sale(&mut self, buyer: u32, unchanged: u8, snapshot: &Snapshot, now: Timestamp) {
        self.traffic.total += 1;
        let gap_ms = if self.origin.is_room() {
            // From the start, the page reads the shopper's standing at the same pace.
            self.traffic.total += u64::from(now.ms() >= START_MS);
            page::rest_ms(&mut self.random)
        } else if now.ms() < START_MS {
            let isolate = self.isolate_of(buyer);
            let counted = &mut self.isolates[isolate].audience;
            let session = || Some(session_of(buyer));
            audience::count_reader(counted, snapshot, session, self.keys.current(), now);
            page::poll_gap_ms(unchanged, START_MS - now.ms(), &mut self.random)
        } else {
            return;
        };
        self.traffic.sale_reads.count(gap_ms);
        let next = Request::Sale(unchanged.saturating_add(1));
        self.plan(now.ms() + gap_ms, buyer, next);
    }

    pub fn ask_turn(&mut self, buyer: u32, snapshot: &Snapshot, now: Timestamp) {
        self.traffic.total += 1;
        let isolate = self.isolate_of(buyer);
        let shopper = &mut self.shoppers[buyer as usize];
        let takes_any_size = shopper.is_script && self.scenario.scripts_take_any_size;
        if takes_any_size {
            shopper.size = best_size(snapshot);
        }

        // A ticket is from when its request arrived, however long that waited for a snapshot.
        let arrived_at = match shopper.ticket {
            Some(_) => now,
            None => Timestamp::from_ms(shopper.comes_ms),
        };
        let session = session_of(buyer);
        let visit = Visit::new(snapshot, &session, arrived_at).unwrap();
        let joins_again = shopper.is_script && now.ms() < START_MS;
        let kept = shopper.ticket.filter(|_| !joins_again);
        let ticket = kept.unwrap_or_else(|| visit.ticket(None).unwrap());
        shopper.ticket = Some(ticket);
        let crowd = &mut self.isolates[isolate].crowd;
        let (turn, seconds) = visit.turn(ticket, &[shopper.size], crowd).unwrap();
        self.pass_on_soon(isolate, now);
        self.count_asker(buyer, snapshot, now);

        let shopper = &mut self.shoppers[buyer as usize];
        self.places.note(shopper, &turn, snapshot, now.ms());
        let heard_ms = now.ms() + shopper.latency_ms;
        self.follow_turn(buyer, turn, seconds as i64 * 1_000, heard_ms);
    }

    fn follow_turn(&mut self, buyer: u32, turn: Turn, retry_after_ms: i64, heard_ms: i64) {
        let shopper = &mut self.shoppers[buyer as usize];
        let at_edge_ms = heard_ms + shopper.latency_ms;
        let is_script = shopper.is_script;
        let is_sold_out = turn.state == TurnState::SoldOut;
        if is_sold_out != shopper.has_heard_sold_out && !is_script {
            shopper.has_heard_sold_out = is_sold_out;
            let has_left = shopper.leaves_ms <= heard_ms;
            if !has_left {
                let lingering_ms = self.random.i64(LINGERING_MS);
                shopper.leaves_ms = if is_sold_out {
                    heard_ms + lingering_ms
                } else {
                    NEVER
                };
            }
        }

        if turn.state == TurnState::Called {
            shopper.signed = Some(turn.ticket.into());
            let kept_for_ms = shopper.kept_link.take().map(|at| at_edge_ms - at.ms());
            return match kept_for_ms.filter(|&ms| ms < link::LIFETIME_MS) {
                Some(ms) => {
                    let age_ms = (ms + ROUND_TRIP_MS / 2) as u32;
                    let at_origin_ms = at_edge_ms + ROUND_TRIP_MS / 2;
                    self.plan(at_origin_ms, buyer, Request::Purchase { age_ms });
                }
                None => self.plan(at_edge_ms, buyer, Request::Link(Purpose::Buy)),
            };
        }
        if turn.waitlist && shopper.accepts_waitlist && !shopper.is_joining_waitlist {
            shopper.is_joining_waitlist = true;
            shopper.signed = Some(turn.ticket.into());
            let deciding_ms = self.random.i64(DECIDING_MS);
            let at_ms = at_edge_ms + if is_script { 0 } else { deciding_ms };
            self.plan(at_ms, buyer, Request::Link(Purpose::JoinWaitlist));
        }

        let gap_ms = if !is_script {
            retry_after_ms + self.random.i64(0..JITTER_MS)
        } else if retry_after_ms <= SCRIPT_NEAR_MS && turn.state == TurnState::Waiting {
            SCRIPT_GAP_MS
        } else {
            retry_after_ms
        };
        let rate = match turn.state {
            // The last wait is cut short, to end at the shuffle.
            TurnState::BeforeStart if heard_ms + gap_ms < START_MS => {
                Some(&mut self.traffic.turns_before_start)
            }
            TurnState::Waiting => Some(&mut self.traffic.turns_while_selling),
            _ => None,
        };
        if let Some(rate) = rate.filter(|_| !is_script) {
            rate.count(gap_ms);
        }
        self.plan(at_edge_ms + gap_ms, buyer, Request::Turn);
    }
}

/// Of the sizes on offer, or else of all, the one whose line has come furthest. The room's status
/// shows that to anyone.
fn best_size(snapshot: &Snapshot) -> usize {
    let room = &snapshot.room.as_ref().unwrap().room;
    let merit = |&size: &usize| {
        let item = &snapshot.sale.items[size];
        let is_on_offer = item.available != Some(0);
        let may_be_had = is_on_offer || item.may_return;
        (is_on_offer, may_be_had, room.threshold(size))
    };
    (0..SIZES).max_by_key(merit).unwrap()
}
