//! From the request for a link to the order or the waitlist's entry, as the edge's `purchase.rs`,
//! `entries.rs` and `room.rs` route it.

use doorbuster_edge::rules::links::{self, Age, Ask, Purpose};
use doorbuster_edge::rules::room::Visit;
use doorbuster_shared::order::{Line, Lines};
use doorbuster_shared::room::LONGEST_SWEEP_WAIT_MS;
use doorbuster_shared::{link::LinkRequest, problem::Code};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

use super::play::{Event, Play, Request};
use super::shopper::session_of;
use crate::simulation::{copies::ROUND_TRIP_MS, page};

/// The throttle allows a buyer two requests for a link each second.
const THROTTLED_GAP_MS: i64 = 500;

fn one_of(snapshot: &Snapshot, size: usize) -> Lines {
    let line = Line {
        sku: snapshot.sale.items[size].sku.clone(),
        quantity: 1.try_into().unwrap(),
    };
    vec![line].try_into().unwrap()
}

impl Play {
    pub fn ask_for_link(
        &mut self,
        buyer: u32,
        purpose: Purpose,
        snapshot: &Snapshot,
        now: Timestamp,
    ) {
        self.traffic.total += 1;
        self.count_asker(buyer, snapshot, now);
        if !self.origin.is_room() {
            return self.issue_link(buyer, purpose, snapshot, now);
        }
        let isolate = self.isolate_of(buyer);
        let shopper = &self.shoppers[buyer as usize];
        let lines = one_of(snapshot, shopper.size);
        let session = session_of(buyer);
        let visit = Visit::new(snapshot, &session, now).unwrap();
        let crowd = &mut self.isolates[isolate].crowd;
        let passage = match visit.pass(shopper.signed.as_deref(), &lines, purpose, crowd) {
            Ok((_, passage)) => passage,
            Err(refusal) => return self.refuse(buyer, purpose, refusal.code, now.ms()),
        };
        assert_eq!(passage.key, shopper.key);

        let wait_ms = passage.not_before.ms_since(now);
        if wait_ms == 0 || snapshot.check_units(&lines).is_err() {
            self.issue_link(buyer, purpose, snapshot, now);
        } else if wait_ms > LONGEST_SWEEP_WAIT_MS {
            self.refuse(buyer, purpose, Code::Busy, now.ms());
        } else {
            self.plan(passage.not_before.ms(), buyer, Request::HeldLink);
        }
    }

    pub fn issue_link(
        &mut self,
        buyer: u32,
        purpose: Purpose,
        snapshot: &Snapshot,
        now: Timestamp,
    ) {
        let isolate = self.isolate_of(buyer);
        let isolate = &mut self.isolates[isolate];
        let shopper = &self.shoppers[buyer as usize];
        let ask = Ask {
            buyer: &session_of(buyer).buyer.id,
            groups: &[],
            purpose,
            request: LinkRequest {
                lines: one_of(snapshot, shopper.size),
                metadata: None,
                turnstile_token: None,
                ticket: None,
            },
            now,
            random: [0; 10],
        };
        let age = Age {
            at_edge_ms: isolate.slot.silence_ms(now),
            at_origin_ms: 0,
        };
        let link = links::issue(ask, snapshot, age, &mut isolate.arrivals, &self.keys);
        match (link, purpose) {
            (Err(refusal), _) => self.refuse(buyer, purpose, refusal.code, now.ms()),
            (Ok(_), Purpose::Buy) => {
                let travel_ms = 2 * shopper.latency_ms + ROUND_TRIP_MS / 2;
                let age_ms = travel_ms as u32;
                self.plan(now.ms() + travel_ms, buyer, Request::Purchase { age_ms });
            }
            (Ok(_), Purpose::JoinWaitlist) => {
                self.plan(now.ms() + ROUND_TRIP_MS / 2, buyer, Request::Entry);
            }
        }
    }

    pub fn purchase(&mut self, buyer: u32, age_ms: u32, now: Timestamp) {
        self.traffic.total += 1;
        let issued_at = now.plus_ms(-i64::from(age_ms));
        let shopper = &mut self.shoppers[buyer as usize];
        if self.origin.buy(buyer, shopper.size, issued_at, now) {
            return;
        }
        // A link that is refused while there are units has expired.
        let is_sold_out = self.origin.free_units(shopper.size) == 0;
        if shopper.is_script && is_sold_out {
            shopper.kept_link = Some(issued_at);
        }
        self.refuse_at_origin(buyer, Purpose::Buy, now);
    }

    pub fn enter_waitlist(&mut self, buyer: u32, now: Timestamp) {
        let shopper = &self.shoppers[buyer as usize];
        if !self.origin.join(buyer, shopper.size, shopper.key, now) {
            self.refuse_at_origin(buyer, Purpose::JoinWaitlist, now);
        }
    }

    fn refuse_at_origin(&mut self, buyer: u32, purpose: Purpose, now: Timestamp) {
        let at_edge_ms = now.ms() + ROUND_TRIP_MS / 2;
        let refused = Event::Refused(self.isolate_of(buyer));
        self.agenda.plan(at_edge_ms, refused);
        self.refuse(buyer, purpose, Code::SoldOut, at_edge_ms);
    }

    /// After `busy` a shopper asks again. After anything else they go back to waiting.
    fn refuse(&mut self, buyer: u32, purpose: Purpose, code: Code, ms: i64) {
        if self.origin.has_won(buyer) {
            return;
        }
        let shopper = &mut self.shoppers[buyer as usize];
        let gap_ms = if shopper.is_script {
            THROTTLED_GAP_MS
        } else {
            page::retry_gap_ms(shopper.refusals, &mut self.random)
        };
        shopper.refusals = shopper.refusals.saturating_add(1);
        let again_ms = ms + 2 * shopper.latency_ms + gap_ms;
        if code == Code::Busy {
            self.plan(again_ms, buyer, Request::Link(purpose));
        } else if purpose == Purpose::JoinWaitlist {
            shopper.is_joining_waitlist = false;
        } else if self.origin.is_room() {
            self.plan(again_ms, buyer, Request::Turn);
        }
    }
}
