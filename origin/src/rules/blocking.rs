//! Which buyers a sale turns away. Their orders stay as they are.

use std::collections::BTreeSet;

use doorbuster_shared::ids::BuyerId;
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::limits;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;

use super::waitlist;
use crate::model::{BuyerKey, Change, Edit, Ruling, Stop, StoredSale};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocking {
    Block,
    Unblock,
}

/// `already_blocked` is how many of `buyers` the sale blocks now.
pub fn change(
    stored: StoredSale,
    already_blocked: u64,
    buyers: &[BuyerId],
    request: Blocking,
    now: Timestamp,
) -> Result<Ruling<()>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let keys: BTreeSet<_> = buyers.iter().map(BuyerKey::of).collect();
    let before = change.sale().blocked_count;
    let Some(others) = before.checked_sub(already_blocked) else {
        let fault = format!("{} blocks more buyers than it counts", change.sale().id);
        return Err(Stop::Broken(fault));
    };
    let count = match request {
        Blocking::Block => others + keys.len() as u64,
        Blocking::Unblock => others,
    };
    if count == before {
        return Ok(change.finish(()));
    }
    if count > limits::BLOCKED {
        let most = limits::BLOCKED;
        let detail = format!("a sale can block {most} buyers, and this one blocks {before}");
        return Err(Problem::wrong_state(detail).into());
    }

    set_count(&mut change, count);
    match request {
        Blocking::Block => {
            for id in buyers.iter().cloned() {
                let key = BuyerKey::of(&id);
                change.buyers.insert(key, Buyer::new(id));
            }
            change.edits.push(Edit::Blocked(keys));
        }
        Blocking::Unblock => change.edits.push(Edit::Unblocked(keys)),
    }
    Ok(change.finish(()))
}

fn set_count(change: &mut Change, count: u64) {
    // Edges tell one list from the next by this time, so no two may share it.
    let last_changed_at = change.stored.blocked_at.unwrap_or_default();
    let changed_at = change.now.max(last_changed_at.plus_ms(1));
    change.stored.blocked_at = (count > 0).then_some(changed_at);
    change.stored.sale.blocked_count = count;
}
