//! When the edge may tell a buyer by itself that they have nothing in a sale.

use doorbuster_shared::entry::Entry;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::order::Order;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::snapshot::Snapshot;
use doorbuster_shared::standing::roster::{MAX_ROWS, Roster};
use doorbuster_shared::standing::{ORDERS_SHOWN, Standing, Tally};
use doorbuster_shared::timestamp::Timestamp;

use super::copies::{Dated, OUT_OF_DATE_MS};

/// What a snapshot says of who has anything in its sale.
#[derive(Debug, PartialEq, Eq)]
pub enum Holders {
    Nobody,
    InRoster,
    /// So many that the sale has no roster. The origin's load still follows the stock.
    TooMany,
    /// The origin is older than rosters.
    Untold,
}

impl Holders {
    pub fn of(snapshot: &Snapshot) -> Self {
        let Some(orders) = snapshot.order_count else {
            return Self::Untold;
        };
        match orders.saturating_add(snapshot.sale.entries) {
            0 => Self::Nobody,
            1..=MAX_ROWS => Self::InRoster,
            _ => Self::TooMany,
        }
    }
}

/// The last time at which a roster is known to have had every buyer.
///
/// A snapshot of the same version confirms a roster with no fetch, but only if it follows closely
/// on the last confirmation. In a longer gap the ledger may have been restored, and come to the
/// same version with other buyers.
#[derive(Default)]
pub struct Confirmation {
    version: u64,
    at: Timestamp,
}

impl Confirmation {
    /// Gives the time, or `None` unless `copy` has a roster of the snapshot's sale.
    pub fn update(
        &mut self,
        copy: &Dated<Roster>,
        snapshot: &Snapshot,
        snapshot_read_at: Timestamp,
    ) -> Option<Timestamp> {
        let roster = copy.found()?;
        if Some(roster.created_at) != snapshot.sale.created_at {
            return None;
        }
        let mut at = copy.read_at();
        if self.version == roster.version {
            at = at.max(self.at);
        }
        if snapshot.version == roster.version && snapshot_read_at.ms_since(at) <= OUT_OF_DATE_MS {
            at = at.max(snapshot_read_at);
        }
        self.version = roster.version;
        self.at = at;
        Some(at)
    }
}

/// That a buyer had nothing at `confirmed_at` may be told as the truth for three seconds. After
/// that the refusal is `busy`.
pub fn check_recent(confirmed_at: Timestamp, now: Timestamp) -> Result<(), Problem> {
    if now.ms_since(confirmed_at) > OUT_OF_DATE_MS {
        return Err(unknown());
    }
    Ok(())
}

pub fn unknown() -> Problem {
    Problem::busy("the edge cannot tell yet what you have in this sale")
}

/// A standing from what the first release's origins can give. `orders` are all of the buyer's, in
/// any sale, newest first.
pub fn compose(sale: &SaleId, mut orders: Vec<Order>, entry: Option<Entry>) -> Standing {
    orders.retain(|order| order.sale == *sale && order.state != OrderState::Rejected);
    let mut owned = Tally::default();
    for order in orders.iter().filter(|order| order.state.is_live()) {
        owned.add(&order.lines);
    }
    orders.truncate(ORDERS_SHOWN);
    Standing {
        orders,
        owned: owned.into(),
        entry,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::rules::copies::tests::{at, read, snapshot_json};

    fn snapshot(created_second: i64, version: u64) -> Snapshot {
        serde_json::from_value(snapshot_json("s", created_second, version, 0)).unwrap()
    }

    /// Of the sale that was created in second 5.
    fn roster(version: u64, read_ms: i64) -> Dated<Roster> {
        let json = json!({
            "created_at": Timestamp::from_ms(5_000), "version": version, "age_ms": 0,
            "salt": 1, "full_parts": [], "rest": "",
        });
        read(Some(json), read_ms, 0)
    }

    #[test]
    fn only_a_sale_with_orders_or_entries_needs_its_roster() {
        for (orders, entries, expected) in [
            (Some(0), 0, Holders::Nobody),
            (Some(1), 0, Holders::InRoster),
            (Some(0), 5_000_000, Holders::InRoster),
            (Some(MAX_ROWS), 1, Holders::TooMany),
            (None, 0, Holders::Untold),
        ] {
            let mut snapshot = snapshot(5, 1);
            snapshot.order_count = orders;
            snapshot.sale.entries = entries;
            assert_eq!(Holders::of(&snapshot), expected);
        }
    }

    #[test]
    fn snapshots_confirm_a_roster_while_they_follow_closely_and_nothing_changes() {
        let mut confirmation = Confirmation::default();
        for (case, copy, version, read_ms, expected_ms) in [
            ("unchanged", roster(7, 0), 7, 3_000, 3_000),
            ("still unchanged", roster(7, 0), 7, 6_000, 6_000),
            ("after a gap", roster(7, 0), 7, 9_001, 6_000),
            ("fetched again", roster(7, 9_100), 7, 9_001, 9_100),
            ("a purchase", roster(7, 9_100), 8, 10_000, 9_100),
            ("a restore", roster(7, 9_100), 6, 10_000, 9_100),
            ("the restored roster", roster(6, 9_050), 5, 10_000, 9_050),
        ] {
            let confirmed_at = confirmation.update(&copy, &snapshot(5, version), at(read_ms));
            assert_eq!(confirmed_at, Some(at(expected_ms)), "{case}");
        }
    }

    #[test]
    fn a_deleted_sales_roster_says_nothing_of_a_new_sale() {
        let confirmed_at = Confirmation::default().update(&roster(7, 0), &snapshot(6, 7), at(0));
        assert_eq!(confirmed_at, None);
    }

    #[test]
    fn old_news_of_having_nothing_is_not_told() {
        assert_eq!(check_recent(at(0), at(3_000)), Ok(()));
        assert_eq!(check_recent(at(0), at(3_001)), Err(unknown()));
    }

    #[test]
    fn a_composed_standing_shows_the_newest_orders_and_counts_all_that_are_live() {
        let order = |sale: &str, state: &str| -> Order {
            let order = json!({
                "id": "00000000-0000-7000-8000-000000000000", "version": 1, "sale": sale,
                "state": state, "lines": [{"sku": "a", "quantity": 2, "price": 1}], "total": 2,
                "currency": "EUR", "currency_exponent": 2, "created_at": at(0), "payments": [],
                "test": false,
            });
            serde_json::from_value(order).unwrap()
        };
        let mut orders = vec![
            order("other", "paid"),
            order("s", "rejected"),
            order("s", "expired"),
        ];
        orders.extend(vec![order("s", "paid"); 25]);

        let standing = compose(&"s".parse().unwrap(), orders, None);
        assert_eq!(standing.orders.len(), 20);
        assert_eq!(standing.orders[0].state, OrderState::Expired);
        assert_eq!(json!(standing.owned), json!([{"sku": "a", "quantity": 50}]));
    }
}
