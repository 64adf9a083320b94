//! Who gets a link: the window, the stock as last seen, and admission. No origin call is made.

use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::link::{self, IssuedLink, Link, LinkRequest};
use doorbuster_shared::{admission, problem::Problem, secret::Keyring, snapshot::Snapshot, timestamp::Timestamp};
use doorbuster_shared::{draw::Mode, sale::check_joining};

/// A snapshot this old means that no origin answers. Links issued then would all land on it as it recovers.
const BLIND_AFTER_MS: i64 = 4_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To buy, or in a draw to enter.
    Buy,
    /// The buyer never sees such a link. The edge sends it to the origin itself.
    JoinWaitlist,
}

/// One buyer's request for a link.
pub struct Ask<'a> {
    pub buyer: &'a BuyerId,
    pub groups: &'a [String],
    pub purpose: Purpose,
    pub request: LinkRequest,
    pub now: Timestamp,
    pub random: [u8; 10],
}

/// How many have asked this isolate for a sale's links. The crowd is at least that large, which
/// the isolate knows a second or two before the origin does.
#[derive(Default)]
pub struct Arrivals {
    slot: i64,
    sale: Rate,
    items: Vec<Rate>,
}

#[derive(Clone, Copy, Default)]
struct Rate {
    current: u32,
    previous: u32,
}

impl Rate {
    fn count(&mut self) -> f64 {
        self.current = self.current.saturating_add(1);
        self.current.max(self.previous).into()
    }
}

impl Arrivals {
    fn advance(&mut self, now: Timestamp, items: usize) {
        let slot = now.ms() / admission::SLOT_MS;
        if slot != self.slot {
            for rate in self.items.iter_mut().chain([&mut self.sale]) {
                *rate = Rate { current: 0, previous: if slot == self.slot + 1 { rate.current } else { 0 } };
            }
            self.slot = slot;
        }
        self.items.resize(items, Rate::default());
    }

    /// Counts a request for these items, and gives its chance: that of the scarcest. With no unit
    /// left, what buyers compete for is the room on the waitlist.
    pub fn chance(&mut self, snapshot: &Snapshot, positions: impl Iterator<Item = usize>, now: Timestamp) -> f64 {
        self.advance(now, snapshot.sale.items.len());
        let sale_crowd = self.sale.count().max(snapshot.crowd.iter().sum());
        let chance_of = |at: usize| {
            let item_crowd = self.items[at].count().max(snapshot.crowd.get(at).copied().unwrap_or_default());
            let places = snapshot.sale.items[at].available.map(|n| if n == 0 { snapshot.waitlist_room } else { n });
            admission::chance(places, item_crowd, sale_crowd)
        };
        positions.map(chance_of).fold(1.0, f64::min)
    }
}

pub fn issue(
    ask: Ask<'_>,
    snapshot: &Snapshot,
    snapshot_age_ms: i64,
    arrivals: &mut Arrivals,
    keys: &Keyring,
) -> Result<IssuedLink, Problem> {
    let Ask { buyer, groups, purpose, request: LinkRequest { lines, metadata, .. }, now, random } = ask;
    snapshot.check_window(groups, now)?;
    match purpose {
        Purpose::Buy => snapshot.check_units(&lines)?,
        Purpose::JoinWaitlist => {
            check_joining(snapshot.sale.waitlist, snapshot.waitlist_room, snapshot.check_units(&lines))?;
        }
    }
    // A sell-out stands however old the snapshot is. `busy` would keep a crowd that can get nothing coming back,
    // and that crowd may be why the isolate is too slow to refresh.
    if snapshot_age_ms > BLIND_AFTER_MS {
        return Err(Problem::busy("the origin cannot be reached"));
    }
    let positions = lines.iter().filter_map(|line| snapshot.position(&line.sku));
    // Everyone gets to enter a draw.
    let chance = if snapshot.sale.mode == Mode::Draw { 1.0 } else { arrivals.chance(snapshot, positions, now) };
    if chance < 1.0 && admission::roll(keys.current(), &snapshot.sale.id, buyer, now) >= chance {
        return Err(Problem::busy("more buyers are asking than there are units"));
    }
    let (order_id, expires_at) = (OrderId::new(now, random), now.plus_ms(link::LIFETIME_MS));
    let link = Link { order_id, expires_at, sale: snapshot.sale.id.clone(), lines, metadata };
    Ok(IssuedLink { url: link.sign(buyer, keys), order_id, expires_at })
}

#[cfg(test)]
mod tests {
    use doorbuster_shared::problem::Code;
    use serde_json::json;

    use super::*;

    const START_MS: i64 = 10_000;

    fn snapshot(available: u64, crowd: f64) -> Snapshot {
        let sale = json!({
            "id": "s", "title": "T", "currency": "EUR", "currency_exponent": 2, "status": "upcoming",
            "starts_at": "1970-01-01T00:00:10Z", "ends_at": "1970-01-01T00:01:00Z",
            "limit_per_buyer": 1, "pay_within_seconds": 900, "show_winners": false, "test": false,
            "turnstile": false, "mode": "first_come", "waitlist": false, "waitlist_size": 1, "waitlist_open": false,
            "entries": 0, "waiting": 0,
            "items": [{"sku": "a", "name": "A", "price": 1, "available": available, "may_return": true}],
        });
        let sale = serde_json::from_value(sale).unwrap();
        let crowd = vec![crowd];
        Snapshot {
            sale,
            paused: false,
            settled: false,
            waitlist_room: 0,
            blocked_at: None,
            crowd,
            version: 1,
            age_ms: 0,
        }
    }

    fn ask(snapshot: &Snapshot, age_ms: i64, arrivals: &mut Arrivals, buyer: u32, ms: i64) -> Option<Code> {
        let request = serde_json::from_value(json!({"lines": [{"sku": "a", "quantity": 1}]})).unwrap();
        let buyer = buyer.to_string().parse().unwrap();
        let ask = Ask {
            buyer: &buyer,
            groups: &[],
            purpose: Purpose::Buy,
            request,
            now: Timestamp::from_ms(ms),
            random: [0; 10],
        };
        issue(ask, snapshot, age_ms, arrivals, &Keyring::new("k", None)).err().map(|problem| problem.code)
    }

    fn admitted(snapshot: &Snapshot, arrivals: &mut Arrivals, buyers: u32, ms: i64) -> usize {
        (0..buyers).filter(|&buyer| ask(snapshot, 0, arrivals, buyer, ms).is_none()).count()
    }

    #[test]
    fn a_link_needs_an_open_window_units_and_a_recent_snapshot() {
        for (available, age_ms, ms, expected) in [
            (1, 0, START_MS - 1, Some(Code::NotStarted)),
            (1, 0, START_MS, None),
            (1, 0, 60_000, Some(Code::Ended)),
            (0, 0, START_MS, Some(Code::SoldOut)),
            (0, 5_000, START_MS, Some(Code::SoldOut)),
            (1, 5_000, 0, Some(Code::NotStarted)),
        ] {
            assert_eq!(ask(&snapshot(available, 0.0), age_ms, &mut Arrivals::default(), 0, ms), expected);
        }
    }

    #[test]
    fn the_isolates_own_arrivals_thin_a_crowd_that_the_origin_has_not_seen() {
        let (snapshot, mut arrivals) = (snapshot(10, 0.0), Arrivals::default());
        assert_eq!(admitted(&snapshot, &mut arrivals, 200, START_MS), 200);
        assert!(admitted(&snapshot, &mut arrivals, 5_000, START_MS + 1_000) < 400);
        assert!((20..80).contains(&admitted(&snapshot, &mut arrivals, 5_000, START_MS + 2_000)));
        assert_eq!(admitted(&snapshot, &mut arrivals, 5, START_MS + 4_000), 5);
    }

    #[test]
    fn a_draw_thins_no_crowd() {
        let mut snapshot = snapshot(1, 1e6);
        snapshot.sale.mode = Mode::Draw;
        assert_eq!(admitted(&snapshot, &mut Arrivals::default(), 5_000, START_MS), 5_000);
    }

    #[test]
    fn those_who_join_a_waitlist_are_thinned_by_its_room() {
        let snapshot = Snapshot { waitlist_room: 490, ..snapshot(0, 1e6) };
        assert_eq!(Arrivals::default().chance(&snapshot, 0..1, Timestamp::from_ms(START_MS)), 0.001);
    }

    #[test]
    fn the_origins_estimate_thins_a_crowd_that_is_spread_over_isolates() {
        let snapshot = snapshot(40, 10_000.0);
        let admitted = (0..10_000).filter(|&b| ask(&snapshot, 0, &mut Arrivals::default(), b, START_MS).is_none());
        assert!((70..130).contains(&admitted.count()));
    }
}
