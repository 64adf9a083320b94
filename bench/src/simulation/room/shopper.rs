//! Who the shoppers are. Their habits are drawn before the sale, so one seed is the same crowd
//! whatever the sale does.

use std::ops::Range;

use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::room::key::{LineKey, Pool};
use doorbuster_shared::room::ticket::{Doorkeeper, SignedTicket, Ticket};
use doorbuster_shared::room::{GRACE_MS, RoomSnapshot};
use doorbuster_shared::timestamp::Timestamp;

use super::forecasts::Told;
use super::scenario::{DEMAND, GATHERING_MS, START_MS, Scenario};

pub const NEVER: i64 = i64::MAX;
/// From a shopper to the edge, one way.
const LATENCY_MS: Range<i64> = 15..150;
const SCRIPT_LATENCY_MS: i64 = 3;
const SLEEP_MS: Range<i64> = 10_000..120_000;
/// A sleep spans the start, or begins within this long after it.
const LATEST_SLEEP_MS: i64 = 30_000;
const STRAGGLING_MS: i64 = 30_000;
/// The share of the people who join the waitlist if it is offered.
const ACCEPTING: f64 = 0.9;

pub struct Shopper {
    pub is_script: bool,
    /// Neither a no-show nor a straggler. A sleeper is present.
    pub is_present: bool,
    pub size: usize,
    pub latency_ms: i64,
    pub comes_ms: i64,
    pub leaves_ms: i64,
    pub sleep_ms: Range<i64>,
    pub accepts_waitlist: bool,
    pub pays: bool,
    /// For the measures alone. The edge works it out anew for each request.
    pub key: LineKey,

    pub ticket: Option<Ticket>,
    /// Kept only by those who have a use for it.
    pub signed: Option<Box<SignedTicket>>,
    /// When a script's link was issued, if it has one that bought nothing.
    pub kept_link: Option<Timestamp>,
    pub has_heard_sold_out: bool,
    pub is_joining_waitlist: bool,
    pub refusals: u8,
    pub told: Told,
}

pub fn session_of(buyer: u32) -> Session {
    Session {
        buyer: Buyer::new(buyer.to_string().parse().unwrap()),
        expires_at: Timestamp::from_ms(9 * START_MS),
        groups: Vec::new(),
    }
}

/// They are numbered by their positions.
pub fn draw(scenario: Scenario, own: &RoomSnapshot, random: &mut fastrand::Rng) -> Vec<Shopper> {
    let door = Doorkeeper::new(&own.secret);
    let keyed = |buyer| {
        let mut shopper = Shopper::draw(scenario, random);
        let lot = door.lot(&session_of(buyer).buyer, false);
        let joined_at = Timestamp::from_ms(shopper.comes_ms);
        shopper.key = LineKey::of(&own.room, Pool::First, lot, joined_at).unwrap();
        shopper
    };
    (0..scenario.shoppers).map(keyed).collect()
}

impl Shopper {
    fn draw(scenario: Scenario, random: &mut fastrand::Rng) -> Self {
        let is_script = random.f64() < scenario.scripts;
        let mut is_among = |share| random.f64() < share && !is_script;
        let is_no_show = is_among(scenario.no_shows);
        let is_straggler = is_among(scenario.stragglers);
        let is_sleeper = is_among(scenario.sleepers);

        let shuffle_ms = START_MS + GRACE_MS;
        let comes_ms = random.i64(if is_straggler {
            shuffle_ms..shuffle_ms + STRAGGLING_MS
        } else {
            let first_ms = START_MS + scenario.gathers_from_ms;
            first_ms..first_ms + GATHERING_MS
        });
        let gone_ms = random.i64(comes_ms..=comes_ms.max(START_MS));
        let asleep_for_ms = random.i64(SLEEP_MS);
        let asleep_ms = START_MS + random.i64(-asleep_for_ms..LATEST_SLEEP_MS);
        let sleep_ms = asleep_ms.max(comes_ms + 1)..asleep_ms + asleep_for_ms;
        let latency_ms = random.i64(LATENCY_MS);
        Self {
            is_script,
            is_present: !is_no_show && !is_straggler,
            size: draw_size(random),
            latency_ms: if is_script {
                SCRIPT_LATENCY_MS
            } else {
                latency_ms
            },
            comes_ms,
            leaves_ms: if is_no_show { gone_ms } else { NEVER },
            sleep_ms: if is_sleeper { sleep_ms } else { 0..0 },
            accepts_waitlist: random.f64() < ACCEPTING || is_script,
            pays: random.f64() >= scenario.lapses,
            key: LineKey::END,
            ticket: None,
            signed: None,
            kept_link: None,
            has_heard_sold_out: false,
            is_joining_waitlist: false,
            refusals: 0,
            told: Told::default(),
        }
    }

    pub fn is_awake_on_page(&self, ms: i64) -> bool {
        (self.comes_ms..self.leaves_ms).contains(&ms) && !self.sleep_ms.contains(&ms)
    }
}

fn draw_size(random: &mut fastrand::Rng) -> usize {
    let mut percentile = random.u32(..100);
    for (size, share) in DEMAND.into_iter().enumerate() {
        if percentile < share {
            return size;
        }
        percentile -= share;
    }
    unreachable!("the demand adds up to 100")
}
