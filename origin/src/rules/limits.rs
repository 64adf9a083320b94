//! One person, one share: a sale's limits hold for a buyer's account, and again for each e-mail,
//! card or address that the sale counts over.

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order::Line;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::Sale;

use crate::model::{Change, LimitKey, Shares};

/// Adds the keys' limits to what [`Sale::check_units`] has said of the buyer's account. As there, a
/// limit counts for more than a shortage.
pub fn check_with_keys(
    of_account: Result<(), Problem>,
    of_keys: Result<(), Problem>,
) -> Result<(), Problem> {
    match of_account {
        Err(refusal) if refusal.code != Code::SoldOut => Err(refusal),
        _ => of_keys.and(of_account),
    }
}

/// Whether the order or entry `id` may have these lines, beside the orders that share a key with
/// it. A key with no value passes.
pub fn check_keys(
    sale: &Sale,
    shares: &Shares,
    id: OrderId,
    lines: &[Line],
    keys: &[LimitKey],
) -> Result<(), Problem> {
    for &key in keys {
        let owned = shares.owned(key, id);
        if owned.is_empty() || !sale.terms.limit_by.contains(&key.by) {
            continue;
        }
        if let Err(mut refusal) = sale.check_units(lines, &owned)
            && refusal.code == Code::LimitReached
        {
            refusal.detail += &format!(", and other orders have the same {}", key.by);
            refusal.extra.limit_by = Some(key.by);
            return Err(refusal);
        }
    }
    Ok(())
}

/// A draw takes one entry for each key, as it does for each account.
pub fn check_first_entry(shares: &Shares, keys: &[LimitKey]) -> Result<(), Problem> {
    let Some(key) = keys.iter().find(|key| shares.is_taken(**key)) else {
        return Ok(());
    };
    let detail = format!("an entry with the same {} is in the draw", key.by);
    let mut refusal = Problem::new(Code::LimitReached, detail);
    refusal.extra.limit_by = Some(key.by);
    Err(refusal)
}

/// Has the ledger keep the keys, and makes them count for the rest of the batch.
pub fn keep(change: &mut Change, shares: &mut Shares, id: OrderId, keys: &[LimitKey]) {
    for &key in keys {
        shares.add(id, key);
        change.new_limit_keys.push((id, key));
    }
}
