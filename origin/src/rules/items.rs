//! Changing a sale's items and their stock.

mod revision;

use doorbuster_shared::ids::{IdempotencyKey, Sku};
use doorbuster_shared::limits;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::product::revision::ItemRevision;
use doorbuster_shared::sale::{Item, Sale};
use doorbuster_shared::sale_input::{ItemPatch, ItemPut, StockChange};
use doorbuster_shared::timestamp::Timestamp;

use super::sale::{check_not_in_mid_draw, check_not_settled};
use super::{catalogue, waitlist};
use crate::model::{Catalogue, Edit, Ruling, Stop, StoredSale};

pub enum ItemChange<'a> {
    /// Replaces the item that has this sku, or else adds one at the end.
    Put(&'a Sku, &'a ItemPut),
    Correct(&'a Sku, &'a ItemPatch),
    Remove(&'a Sku),
    Revise(&'a ItemRevision),
}

/// Once the sale has started, orders and places refer to the items. Then only an item's name, its
/// picture and its options can change.
pub fn change(
    stored: StoredSale,
    request: &ItemChange<'_>,
    now: Timestamp,
) -> Result<Ruling<()>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let earlier_catalogue = Catalogue::of(&change.stored);
    let sale = &mut change.stored.sale;
    let edits = match *request {
        ItemChange::Put(sku, request) => Vec::from_iter(put(sale, sku, request)?),
        ItemChange::Correct(sku, patch) => {
            Vec::from_iter(correct(sale, sku, |item| patch.write_to(item))?)
        }
        ItemChange::Remove(sku) => vec![remove(sale, sku)?],
        ItemChange::Revise(request) => revision::apply(sale, request)?,
    };
    if !(1..=limits::ITEMS).contains(&sale.items.len()) {
        let detail = format!("a sale must keep 1 to {} items", limits::ITEMS);
        return Err(Problem::wrong_state(detail).into());
    }
    change.edits.extend(edits);
    catalogue::finish(&mut change, earlier_catalogue)?;
    Ok(change.finish(()))
}

fn too_late() -> Problem {
    Problem::wrong_state(
        "items can be changed only before the sale starts, \
         but for their name, image_url and options",
    )
}

fn put(sale: &mut Sale, sku: &Sku, request: &ItemPut) -> Result<Option<Edit>, Problem> {
    let earlier = sale.item(sku);
    let request = match earlier {
        Some(earlier) => request.clone().over(earlier),
        None => request.clone(),
    };
    let new = request.into_item(sku.clone())?;

    if catalogue::has_begun(sale) {
        if !earlier.is_some_and(|earlier| is_same_offer(earlier, &new)) {
            return Err(too_late());
        }
        return correct(sale, sku, |item| {
            item.name = new.name;
            item.image_url = new.image_url;
            item.options = new.options;
        });
    }
    if let Some(position) = sale.position(sku) {
        sale.items[position] = new.clone();
        return Ok(Some(Edit::ItemReplaced(new)));
    }
    let position = sale.items.len();
    sale.items.push(new.clone());
    Ok(Some(Edit::ItemAdded {
        item: new,
        position,
    }))
}

/// Whether the two agree in all that a request gives, and that cannot be corrected.
fn is_same_offer(one: &Item, other: &Item) -> bool {
    one.price == other.price
        && one.list_price == other.list_price
        && one.total == other.total
        && one.limit_per_buyer == other.limit_per_buyer
        && one.metadata == other.metadata
        && one.product == other.product
}

/// Gives no edit if nothing changes.
fn correct(
    sale: &mut Sale,
    sku: &Sku,
    correction: impl FnOnce(&mut Item),
) -> Result<Option<Edit>, Problem> {
    let item = sale.items.iter_mut().find(|item| item.sku == *sku);
    let item = item.ok_or_else(|| Problem::not_found("item"))?;
    let earlier = item.clone();
    correction(item);
    Ok((*item != earlier).then(|| Edit::ItemReplaced(item.clone())))
}

/// A product stays when its last item goes, and shoppers do not see it until it has one again.
fn remove(sale: &mut Sale, sku: &Sku) -> Result<Edit, Problem> {
    if catalogue::has_begun(sale) {
        return Err(too_late());
    }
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
