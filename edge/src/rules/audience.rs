//! Who counts as waiting for a sale to open. The origin sizes admission by their number.

use doorbuster_shared::audience::{Audience, COUNTED_MS};
use doorbuster_shared::{draw::Mode, jwt::Session, secret::Key};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

/// Counts whoever has just read the sale, if it opens to them within a minute.
///
/// Only a buyer whom the shop vouches for counts, and only once, so a flood of requests counts as
/// one buyer or as none. `session` checks a token, and is not called unless an opening is near.
pub fn count_reader(
    audience: &mut Audience,
    snapshot: &Snapshot,
    session: impl FnOnce() -> Option<Session>,
    key: &Key,
    now: Timestamp,
) {
    let sale = &snapshot.sale;
    let is_near = |opening: &Timestamp| (1..=COUNTED_MS).contains(&opening.ms_since(now));
    let has_near_opening = is_near(&sale.starts_at) || sale.public_from.iter().any(is_near);
    if sale.mode != Mode::FirstCome || !has_near_opening {
        return;
    }
    let Some(session) = session() else { return };
    if let Some(opening) = snapshot.opening_for(&session.groups).filter(is_near) {
        let count = audience.count_for(opening);
        count.add(key, &sale.id, &session.buyer.id);
    }
}

#[cfg(test)]
mod tests {
    use doorbuster_shared::jwt::Buyer;
    use serde_json::{Value, json};

    use super::*;
    use crate::rules::copies::tests::snapshot_json;

    /// The buyers who are counted for the start at second 100 and for second 130, after one in
    /// these groups has read the sale ten times.
    fn counted(terms: &Value, groups: Option<&[&str]>, second: i64) -> [f64; 2] {
        let at = |second: i64| Timestamp::from_ms(second * 1_000);
        let mut json = snapshot_json("s", 0, 1, 0);
        json["sale"]["starts_at"] = json!(at(100));
        for (name, value) in terms.as_object().unwrap() {
            json["sale"][name] = value.clone();
        }
        let snapshot = serde_json::from_value(json).unwrap();
        let session = || {
            Some(Session {
                buyer: Buyer::new("b".parse().unwrap()),
                expires_at: at(1_000),
                groups: groups?.iter().map(|group| group.to_string()).collect(),
            })
        };
        let mut audience = Audience::default();
        let key = Key::new(b"k");
        for _ in 0..10 {
            count_reader(&mut audience, &snapshot, session, &key, at(second));
        }
        [100, 130].map(|opening| audience.buyers(at(opening)).round())
    }

    #[test]
    fn a_buyer_counts_once_in_the_last_minute_before_their_own_opening() {
        let plain = json!({});
        let draw = json!({"mode": "draw"});
        let invited = json!({"invited_group": "vip"});
        let early = json!({"invited_group": "vip", "public_from": "1970-01-01T00:02:10Z"});
        let member = Some(&["vip"][..]);
        let outsider = Some(&[][..]);
        for (case, terms, groups, second, expected) in [
            ("waiting", &plain, outsider, 40, [1.0, 0.0]),
            ("too early", &plain, outsider, 39, [0.0, 0.0]),
            ("too late", &plain, outsider, 100, [0.0, 0.0]),
            ("not logged in", &plain, None, 90, [0.0, 0.0]),
            ("a draw", &draw, outsider, 90, [0.0, 0.0]),
            ("not invited", &invited, outsider, 90, [0.0, 0.0]),
            ("a member", &early, member, 90, [1.0, 0.0]),
            ("a member who may buy", &early, member, 110, [0.0, 0.0]),
            ("the public", &early, outsider, 90, [0.0, 1.0]),
            ("the public, too early", &early, outsider, 60, [0.0, 0.0]),
        ] {
            assert_eq!(counted(terms, groups, second), expected, "{case}");
        }
    }
}
