//! Adding and changing many items at once, before the start.

use doorbuster_shared::limits;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::product::Product;
use doorbuster_shared::product::revision::{ItemEdit, ItemRevision};
use doorbuster_shared::sale::{Item, Sale};
use doorbuster_shared::sale_input::NewItem;

use super::{correct, too_late};
use crate::model::Edit;
use crate::rules::catalogue;

/// If it fails, `sale` is half changed, and the caller must discard it.
pub(super) fn apply(sale: &mut Sale, revision: &ItemRevision) -> Result<Vec<Edit>, Problem> {
    if catalogue::has_begun(sale) {
        return Err(too_late());
    }
    check_count("add", revision.add.len())?;
    check_count("change", revision.change.len())?;

    if let Some(products) = &revision.products {
        add_products(sale, products.clone().into());
    }
    let mut edits = Vec::new();
    for (index, edit) in revision.change.iter().enumerate() {
        edits.extend(change_item(sale, index, edit)?);
    }
    for (index, item) in revision.add.iter().enumerate() {
        edits.push(add_item(sale, index, item)?);
    }
    Ok(edits)
}

fn check_count(field: &str, count: usize) -> Result<(), Problem> {
    if count > limits::ITEMS {
        let detail = format!("{field}: must hold at most {}, not {count}", limits::ITEMS);
        return Err(Problem::invalid(detail));
    }
    Ok(())
}

/// A product that the sale has may have been corrected since, so it stays as it is.
fn add_products(sale: &mut Sale, sent: Vec<Product>) {
    let known = &sale.terms.products;
    let is_new = |product: &Product| known.find(&product.id).is_none();
    let mut products = known.to_vec();
    products.extend(sent.into_iter().filter(is_new));
    sale.terms.products = products.into();
}

fn change_item(sale: &mut Sale, index: usize, edit: &ItemEdit) -> Result<Option<Edit>, Problem> {
    if sale.item(&edit.sku).is_none() {
        let sku = edit.sku.as_str();
        let detail = format!("change[{index}].sku: the sale has no item {sku:?}");
        return Err(Problem::invalid(detail));
    }
    correct(sale, &edit.sku, |item| edit.write_to(item))
}

fn add_item(sale: &mut Sale, index: usize, new: &NewItem) -> Result<Edit, Problem> {
    if sale.item(&new.sku).is_some() {
        let sku = new.sku.as_str();
        let detail = format!("add[{index}].sku: the sale already has this item, {sku:?}");
        return Err(Problem::new(Code::AlreadyExists, detail));
    }
    let item = Item::from(new.clone());
    let position = sale.items.len();
    sale.items.push(item.clone());
    Ok(Edit::ItemAdded { item, position })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::model::samples::{self, at, code_of, read_at};
    use crate::model::{Ruling, Stop};
    use crate::rules::items::{self, ItemChange};

    const BEFORE: i64 = -10;
    const AFTER: i64 = 10;

    fn revise(body: &Value, second: i64) -> Result<Ruling<()>, Stop> {
        let terms = json!({
            "products": [{"id": "shirt", "name": "Shirt"}],
            "items": [{"sku": "tee", "name": "Tee", "price": 500, "stock": 5, "product": "shirt"}],
        });
        let stored = read_at(samples::sale_with(0, terms), at(second));
        let revision = serde_json::from_value(body.clone()).unwrap();
        items::change(stored, &ItemChange::Revise(&revision), at(second))
    }

    fn new_item(sku: &str, product: &str) -> Value {
        json!({"sku": sku, "name": "New", "price": 900, "stock": 2, "product": product})
    }

    #[test]
    fn a_change_touches_only_the_fields_that_it_names() {
        for (edit, price, stock) in [
            (json!({"sku": "tee", "price": 700}), 700, Some(5)),
            (json!({"sku": "tee", "stock": 8}), 500, Some(8)),
            (json!({"sku": "tee", "stock": null}), 500, None),
        ] {
            let ruling = revise(&json!({"change": [edit]}), BEFORE).unwrap();
            let item = &ruling.change.sale().items[0];
            assert_eq!(item.price.get(), price);
            assert_eq!(item.total, stock);
            assert_eq!(item.available, stock);
            assert!(item.product.is_some());
        }
    }

    #[test]
    fn new_products_and_items_go_at_the_end_and_a_known_product_stays() {
        let body = json!({
            "products": [{"id": "cap", "name": "Cap"}, {"id": "shirt", "name": "Other"}],
            "add": [new_item("cap-1", "cap"), new_item("big", "shirt")],
        });
        let ruling = revise(&body, BEFORE).unwrap();
        let sale = ruling.change.sale();
        let products = sale.terms.products.iter();
        let names: Vec<_> = products.map(|product| product.name.as_str()).collect();
        let skus: Vec<_> = sale.items.iter().map(|item| item.sku.as_str()).collect();
        assert_eq!(names, ["Shirt", "Cap"]);
        assert_eq!(skus, ["tee", "cap-1", "big"]);
    }

    #[test]
    fn a_revision_that_does_not_fit_the_sale_is_refused() {
        let big = new_item("big", "shirt");
        let numbered = |number: usize| new_item(&number.to_string(), "shirt");
        let too_many: Vec<_> = (0..2_000).map(numbered).collect();
        for (body, second, code) in [
            (json!({"add": [big]}), AFTER, "wrong_state"),
            (json!({"add": too_many}), BEFORE, "wrong_state"),
            (json!({"add": [big, big]}), BEFORE, "already_exists"),
            (
                json!({"add": [new_item("tee", "shirt")]}),
                BEFORE,
                "already_exists",
            ),
            (
                json!({"add": [new_item("big", "nothing")]}),
                BEFORE,
                "invalid_request",
            ),
            (
                json!({"change": [{"sku": "nothing", "price": 1}]}),
                BEFORE,
                "invalid_request",
            ),
        ] {
            let stop = revise(&body, second).err().unwrap();
            assert_eq!(code_of(&stop), code);
        }
    }
}
