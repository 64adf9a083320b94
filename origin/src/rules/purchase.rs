//! Who gets the units in a first-come sale.

use std::sync::Arc;

use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;

use super::{hold, limits, room};
use crate::model::{
    Change, Decision, History, LimitKey, Purchase, Route, Ruling, Stop, StoredSale,
};

/// What the ledger makes of a purchase. Without the sale's lock, only `Known` is sure to last.
#[derive(Clone, Debug)]
pub enum Review {
    /// The link has been used, and this is its outcome.
    Known(Decision),
    WouldRefuse(Problem),
    WouldAccept,
}

/// Decides the purchases in order, each against what those before it have left.
///
/// Deciding a purchase again changes nothing: `history` then has its order.
pub fn decide(
    stored: StoredSale,
    mut history: History,
    purchases: &[(Arc<Purchase>, Route)],
    now: Timestamp,
) -> Result<Ruling<Vec<Decision>>, Stop> {
    let mut change = Change::new(stored, now);
    let mut decisions = Vec::with_capacity(purchases.len());
    for (purchase, route) in purchases {
        decisions.push(decide_one(&mut change, &mut history, purchase, *route)?);
    }
    Ok(change.finish(decisions))
}

fn decide_one(
    change: &mut Change,
    history: &mut History,
    purchase: &Purchase,
    route: Route,
) -> Result<Decision, Stop> {
    let keeps_refusal = route == Route::Stream && change.sale().settled_at.is_none();
    let decision = match review(&change.stored, history, purchase, change.now) {
        Review::Known(decision) => return Ok(decision),
        Review::WouldRefuse(refusal) if !keeps_refusal => return Ok(Decision::Refused(refusal)),
        Review::WouldRefuse(refusal) => {
            history.add(hold::reject(change, purchase, refusal.clone()));
            Decision::Refused(refusal)
        }
        Review::WouldAccept => {
            let row = hold::hold(change, purchase)?;
            room::count_purchase(change, &purchase.link);
            let keys = LimitKey::of_buyer(&change.stored, &purchase.buyer);
            limits::keep(change, &mut history.shares, row.id, &keys);
            history.add(row.clone());
            Decision::Won(row.into())
        }
    };
    let buyer = purchase.buyer.clone();
    change.buyers.insert(purchase.buyer_key, buyer);
    Ok(decision)
}

/// A used link comes first, so that it leads back to its order whatever has happened since.
pub fn review(
    stored: &StoredSale,
    history: &History,
    purchase: &Purchase,
    now: Timestamp,
) -> Review {
    if let Some(row) = history.order(purchase.buyer_key, purchase.link.order_id) {
        return Review::Known(match &row.refusal {
            Some(refusal) => Decision::Refused(refusal.clone()),
            None => Decision::Again(row.clone().into()),
        });
    }
    let checked = check_access(&stored.sale, history, purchase, now)
        .and_then(|()| room::check_link(stored, &purchase.link))
        .and_then(|()| check_units(stored, history, purchase));
    match checked {
        Ok(()) => Review::WouldAccept,
        Err(refusal) => Review::WouldRefuse(refusal),
    }
}

/// Whether the buyer may have the link's lines, by the stock and by every limit.
pub(super) fn check_units(
    stored: &StoredSale,
    history: &History,
    purchase: &Purchase,
) -> Result<(), Problem> {
    let sale = &stored.sale;
    let link = &purchase.link;
    let keys = LimitKey::of_buyer(stored, &purchase.buyer);
    limits::check_with_keys(
        sale.check_units(&link.lines, &history.owned(purchase.buyer_key)),
        limits::check_keys(sale, &history.shares, link.order_id, &link.lines, &keys),
    )
}

/// Whether a buyer who has at most `owned` units could meet a limit in any of these purchases.
pub fn may_reach_limit(sale: &Sale, owned: u64, purchases: &[&Purchase]) -> bool {
    let lines = || purchases.iter().flat_map(|it| it.link.lines.iter());
    let wanted: u64 = lines().map(|line| u64::from(line.quantity.get())).sum();
    let of_items = lines().filter_map(|line| sale.item(&line.sku)?.limit_per_buyer);
    let of_products = lines().filter_map(|line| sale.product_of(&line.sku)?.limit_per_buyer);
    let mut limits = of_items
        .chain(of_products)
        .chain([sale.terms.limit_per_buyer]);
    limits.any(|limit| owned + wanted > limit.get().into())
}

/// What a link must pass, for a purchase or an entry, whatever its lines.
pub(super) fn check_access(
    sale: &Sale,
    history: &History,
    purchase: &Purchase,
    now: Timestamp,
) -> Result<(), Problem> {
    if purchase.link.is_expired(now) {
        return Err(Problem::link_expired());
    }
    // The link is from before the sale became a draft again.
    if sale.terms.draft {
        return Err(Problem::not_found("sale"));
    }
    sale.window().check(now)?;
    history.check_not_blocked(purchase.buyer_key)
}

#[cfg(test)]
mod tests;
