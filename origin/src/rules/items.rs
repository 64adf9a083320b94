//! Changing a sale's items and their stock.

use doorbuster_shared::ids::{IdempotencyKey, Sku};
use doorbuster_shared::limits;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::{Item, Sale, Status};
use doorbuster_shared::sale_input::StockChange;
use doorbuster_shared::timestamp::Timestamp;

use super::sale::{check_not_in_mid_draw, check_not_settled};
use super::waitlist;
use crate::model::{Edit, Ruling, Stop, StoredSale};

pub enum ItemChange<'a> {
    /// Replaces the item that has this one's sku, or else adds it at the end.
    Put(&'a Item),
    Remove(&'a Sku),
}

/// Refuses once the sale has started: orders and places refer to the items.
pub fn change(
    stored: StoredSale,
    request: &ItemChange<'_>,
    now: Timestamp,
) -> Result<Ruling<()>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let sale = &mut change.stored.sale;
    if sale.status != Status::Upcoming || sale.order_count + sale.entries > 0 {
        let detail = "items can be changed only before the sale starts";
        return Err(Problem::wrong_state(detail).into());
    }
    let edit = match request {
        ItemChange::Put(item) => put(sale, item),
        ItemChange::Remove(sku) => remove(sale, sku)?,
    };
    if !(1..=limits::ITEMS).contains(&sale.items.len()) {
        let detail = format!("a sale must keep 1 to {} items", limits::ITEMS);
        return Err(Problem::wrong_state(detail).into());
    }
    change.edits.push(edit);
    Ok(change.finish(()))
}

fn put(sale: &mut Sale, item: &Item) -> Edit {
    if let Some(position) = sale.position(&item.sku) {
        sale.items[position] = item.clone();
        return Edit::ItemReplaced(item.clone());
    }
    let position = sale.items.len();
    sale.items.push(item.clone());
    Edit::ItemAdded {
        item: item.clone(),
        position,
    }
}

fn remove(sale: &mut Sale, sku: &Sku) -> Result<Edit, Problem> {
    let position = sale.position(sku);
    let position = position.ok_or_else(|| Problem::not_found("item"))?;
    let Item { sku, .. } = sale.items.remove(position);
    Ok(Edit::ItemRemoved { sku, position })
}

/// Adds units, or takes free ones away. `earlier` is the request that has used this key, if any.
pub fn restock(
    stored: StoredSale,
    earlier: Option<StockChange>,
    key: &IdempotencyKey,
    request: &StockChange,
    now: Timestamp,
) -> Result<Ruling<()>, Stop> {
    let mut change = waitlist::begin(stored, now);
    match earlier {
        Some(earlier) if earlier == *request => {}
        Some(StockChange { sku, delta }) => {
            let detail = format!("this Idempotency-Key was used to change {sku} by {delta}");
            return Err(Problem::new(Code::IdempotencyMismatch, detail).into());
        }
        None => {
            let total = total_after(change.sale(), request)?;
            change.set_total(&request.sku, total)?;
            change.edits.push(Edit::Restocked {
                key: key.clone(),
                request: request.clone(),
            });
        }
    }
    Ok(change.finish(()))
}

fn total_after(sale: &Sale, StockChange { sku, delta }: &StockChange) -> Result<u64, Problem> {
    let Some(item) = sale.item(sku) else {
        let detail = format!("sku: the sale has no item {:?}", sku.as_str());
        return Err(Problem::invalid(detail));
    };
    check_not_settled(sale)?;
    check_not_in_mid_draw(sale)?;
    let (Some(total), Some(available)) = (item.total, item.available) else {
        return Err(Problem::wrong_state(format!("{sku} has unlimited stock")));
    };
    if *delta < 0 && delta.unsigned_abs() > available {
        let detail = format!("only {available} of {sku} are free to take away");
        return Err(Problem::new(Code::NotEnoughStock, detail));
    }
    match total.checked_add_signed(*delta) {
        Some(total) if total <= limits::STOCK.into() => Ok(total),
        _ => {
            let detail = format!("delta: an item can have at most {} units", limits::STOCK);
            Err(Problem::invalid(detail))
        }
    }
}
