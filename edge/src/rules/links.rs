//! Who gets a link: the window, the stock as last seen, and admission. No origin call is made.

use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::link::{self, IssuedLink, Link, LinkRequest};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::{order::Line, sale::check_joining, secret::Keyring};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

use super::{admission::Arrivals, copies::OUT_OF_DATE_MS};

/// A snapshot this old means that no origin answers. Links issued then would all land on it as it
/// recovers.
const MAX_SILENCE_MS: i64 = 4_000;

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

/// How old a snapshot is, in two parts.
#[derive(Clone, Copy, Default)]
pub struct Age {
    /// Since an origin last answered for it.
    pub at_edge_ms: i64,
    /// How long the ledger had not confirmed it by then.
    pub at_origin_ms: i64,
}

/// Signs a link, or gives the first of these refusals:
///
/// 1. The sale is not open to this buyer now.
/// 2. The lines pass a limit or the stock, or the waitlist cannot be joined for them.
/// 3. `busy`: no origin has answered for the snapshot lately.
/// 4. `busy`: the buyer lost this second's roll for admission.
///
/// All that it changes is `arrivals`, which counts those who get as far as the roll.
pub fn issue(
    ask: Ask<'_>,
    snapshot: &Snapshot,
    age: Age,
    arrivals: &mut Arrivals,
    keys: &Keyring,
) -> Result<IssuedLink, Problem> {
    let Ask {
        buyer, groups, now, ..
    } = ask;
    let LinkRequest {
        lines, metadata, ..
    } = ask.request;

    check_window(snapshot, groups, now)?;
    check_stock(snapshot, age, &lines, ask.purpose)?;
    if age.at_edge_ms > MAX_SILENCE_MS {
        return Err(Problem::busy("the origin cannot be reached"));
    }
    let is_admitted = arrivals.admit(snapshot, buyer, &lines, keys.current(), now);
    if !is_admitted {
        return Err(Problem::busy("more buyers are asking than there are units"));
    }

    // An id from before the sale was made marks a link of a deleted sale, and the edge's clock may
    // be behind.
    let created_at = snapshot.sale.created_at.unwrap_or_default();
    let order_id = OrderId::new(now.max(created_at), ask.random);
    let expires_at = now.plus_ms(link::LIFETIME_MS);
    let link = Link {
        order_id,
        expires_at,
        sale: snapshot.sale.id.clone(),
        lines,
        metadata,
    };
    Ok(IssuedLink {
        url: link.sign(buyer, keys),
        order_id,
        expires_at,
    })
}

/// A sell-out stands however long the isolate has had it. `busy` would keep a crowd that can get
/// nothing coming back, and that crowd may be why the isolate is too slow to refresh. But an origin
/// that says that its own copy is old may have missed a restock.
fn check_stock(
    snapshot: &Snapshot,
    age: Age,
    lines: &[Line],
    purpose: Purpose,
) -> Result<(), Problem> {
    let buying = snapshot.check_units(lines);
    let verdict = match purpose {
        Purpose::Buy => buying,
        Purpose::JoinWaitlist => {
            check_joining(snapshot.sale.waitlist, snapshot.waitlist_room, buying)
        }
    };
    let Err(refusal) = verdict else {
        return Ok(());
    };
    let is_shortage = matches!(refusal.code, Code::SoldOut | Code::WaitlistFull);
    if is_shortage && age.at_origin_ms > OUT_OF_DATE_MS {
        return Err(Problem::busy("the stock cannot be confirmed"));
    }
    Err(refusal)
}

/// Whether the sale is open to the buyer. A `groups` claim of an unknown shape does not fail the
/// login, so this is where the shop can learn of it.
pub(super) fn check_window(
    snapshot: &Snapshot,
    groups: &[String],
    now: Timestamp,
) -> Result<(), Problem> {
    snapshot.check_window(groups, now).map_err(|mut refusal| {
        if refusal.code == Code::NotInvited && groups.is_empty() {
            refusal.detail.push_str(
                ", and the buyer token names no group: `groups` must be a name or a list of names",
            );
        }
        refusal
    })
}

#[cfg(test)]
mod tests {
    use doorbuster_shared::draw::Mode;
    use serde_json::json;

    use super::*;
    use crate::rules::copies::tests::snapshot_json;

    const START_MS: i64 = 10_000;

    fn snapshot(available: u64, crowd: f64) -> Snapshot {
        let mut snapshot: Snapshot = serde_json::from_value(snapshot_json("s", 0, 1, 0)).unwrap();
        snapshot.sale.items[0].available = Some(available);
        Snapshot {
            crowd: vec![crowd],
            ..snapshot
        }
    }

    fn link(
        snapshot: &Snapshot,
        age: Age,
        arrivals: &mut Arrivals,
        buyer: u32,
        ms: i64,
    ) -> Result<IssuedLink, Code> {
        let request =
            serde_json::from_value(json!({"lines": [{"sku": "a", "quantity": 1}]})).unwrap();
        let buyer = buyer.to_string().parse().unwrap();
        let ask = Ask {
            buyer: &buyer,
            groups: &[],
            purpose: Purpose::Buy,
            request,
            now: Timestamp::from_ms(ms),
            random: [0; 10],
        };
        issue(ask, snapshot, age, arrivals, &Keyring::new("k", None))
            .map_err(|problem| problem.code)
    }

    fn is_admitted(snapshot: &Snapshot, arrivals: &mut Arrivals, buyer: u32, ms: i64) -> bool {
        link(snapshot, Age::default(), arrivals, buyer, ms).is_ok()
    }

    fn admitted(snapshot: &Snapshot, arrivals: &mut Arrivals, buyers: u32, ms: i64) -> usize {
        (0..buyers)
            .filter(|&buyer| is_admitted(snapshot, arrivals, buyer, ms))
            .count()
    }

    #[test]
    fn a_link_needs_an_open_window_units_and_a_recent_snapshot() {
        for (available, at_edge_ms, at_origin_ms, ms, expected) in [
            (1, 0, 0, START_MS - 1, Some(Code::NotStarted)),
            (1, 0, 0, START_MS, None),
            (1, 0, 0, 60_000, Some(Code::Ended)),
            (0, 0, 0, START_MS, Some(Code::SoldOut)),
            (0, 5_000, 0, START_MS, Some(Code::SoldOut)),
            (0, 0, 5_000, START_MS, Some(Code::Busy)),
            (1, 5_000, 0, START_MS, Some(Code::Busy)),
            (1, 0, 5_000, START_MS, None),
            (1, 5_000, 0, 0, Some(Code::NotStarted)),
        ] {
            let age = Age {
                at_edge_ms,
                at_origin_ms,
            };
            assert_eq!(
                link(
                    &snapshot(available, 0.0),
                    age,
                    &mut Arrivals::default(),
                    0,
                    ms
                )
                .err(),
                expected
            );
        }
    }

    #[test]
    fn an_order_id_is_never_older_than_its_sale() {
        let mut snapshot = snapshot(1, 0.0);
        let created_at = Timestamp::from_ms(START_MS + 700);
        snapshot.sale.created_at = Some(created_at);
        let issued = link(
            &snapshot,
            Age::default(),
            &mut Arrivals::default(),
            0,
            START_MS,
        )
        .unwrap();
        assert_eq!(issued.order_id, OrderId::new(created_at, [0; 10]));
    }

    #[test]
    fn a_few_buyers_who_keep_asking_are_no_crowd() {
        let snapshot = snapshot(5, 0.0);
        let mut arrivals = Arrivals::default();
        for _ in 0..20 {
            admitted(&snapshot, &mut arrivals, 100, START_MS);
        }
        assert!((100..150).all(|newcomer| is_admitted(
            &snapshot,
            &mut arrivals,
            newcomer,
            START_MS
        )));
    }

    #[test]
    fn the_isolates_own_arrivals_thin_a_crowd_that_the_origin_has_not_seen() {
        let snapshot = snapshot(10, 0.0);
        let mut arrivals = Arrivals::default();
        assert_eq!(admitted(&snapshot, &mut arrivals, 200, START_MS), 200);
        assert!(admitted(&snapshot, &mut arrivals, 5_000, START_MS + 1_000) < 400);
        assert!((20..80).contains(&admitted(&snapshot, &mut arrivals, 5_000, START_MS + 2_000)));
        assert_eq!(admitted(&snapshot, &mut arrivals, 5, START_MS + 4_000), 5);
    }

    #[test]
    fn a_draw_thins_no_crowd() {
        let mut snapshot = snapshot(1, 1e6);
        snapshot.sale.mode = Mode::Draw;
        assert_eq!(
            admitted(&snapshot, &mut Arrivals::default(), 5_000, START_MS),
            5_000
        );
    }

    #[test]
    fn those_who_join_a_waitlist_are_thinned_by_its_room() {
        let snapshot = Snapshot {
            waitlist_room: 490,
            ..snapshot(0, 1e6)
        };
        let buyer = "b".parse().unwrap();
        assert_eq!(
            Arrivals::default().chance(&snapshot, &buyer, 0..1, Timestamp::from_ms(START_MS)),
            0.001
        );
    }

    #[test]
    fn the_origins_estimate_thins_a_crowd_that_is_spread_over_isolates() {
        let snapshot = snapshot(40, 10_000.0);
        let admitted =
            (0..10_000).filter(|&b| is_admitted(&snapshot, &mut Arrivals::default(), b, START_MS));
        assert!((70..130).contains(&admitted.count()));
    }
}
