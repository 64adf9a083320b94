//! What every change to a sale's products, links or items must keep.

use doorbuster_shared::ids::ProductId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::product::{Product, check_catalogue};
use doorbuster_shared::sale::{Sale, Status};
use doorbuster_shared::values::Limit;

use super::sale::check_not_in_mid_draw;
use crate::model::{Catalogue, Change, Edit, HighestLimits};

/// From here on, orders and places refer to the items.
pub(super) fn has_begun(sale: &Sale) -> bool {
    sale.status != Status::Upcoming || sale.order_count + sale.entries > 0
}

/// Checks the catalogue as the change has left it, and has it written if it is not as `before`.
pub(super) fn finish(change: &mut Change, before: Catalogue) -> Result<(), Problem> {
    if Catalogue::of(&change.stored) == before {
        return Ok(());
    }
    let sale = change.sale();
    if has_begun(sale) {
        check_items_keep_their_products(sale)?;
    }
    check_catalogue(&sale.terms, &sale.items)?;
    let has_new_limit = |product: &Product| {
        let earlier = before.products.find(&product.id);
        earlier.is_some_and(|earlier| earlier.limit_per_buyer != product.limit_per_buyer)
    };
    if sale.terms.products.iter().any(has_new_limit) {
        check_not_in_mid_draw(sale)?;
    }

    change.stored.highest_product_limits = highest_limits(sale, &before.highest_limits);
    change.edits.push(Edit::Catalogue(before.into()));
    Ok(())
}

fn check_items_keep_their_products(sale: &Sale) -> Result<(), Problem> {
    let mut ids = sale.items.iter().flat_map(|item| &item.product);
    match ids.find(|id| sale.terms.products.find(id).is_none()) {
        None => Ok(()),
        Some(id) => Err(Problem::wrong_state(format!(
            "products: the sale has started, so {:?} must stay, with its items",
            id.as_str()
        ))),
    }
}

/// A lower limit takes nothing from those who have bought under a higher one, or under none.
pub fn highest_limits(sale: &Sale, earlier: &HighestLimits) -> HighestLimits {
    let highest = |product: &Product| -> Option<(ProductId, Limit)> {
        let mut limit = product.limit_per_buyer?;
        if sale.order_count > 0 {
            limit = limit.max(*earlier.get(&product.id)?);
        }
        Some((product.id.clone(), limit))
    };
    HighestLimits::new(sale.terms.products.iter().filter_map(highest).collect())
}

#[cfg(test)]
mod tests;
