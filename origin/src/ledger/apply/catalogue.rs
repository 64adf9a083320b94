//! Writes what has changed of a sale's catalogue, and no more.

use doorbuster_shared::product::Product;
use doorbuster_shared::sale::Terms;
use serde_json::{Value, json};

use crate::ledger::literal::Json;
use crate::ledger::sql::{Sql, new_row, sql, upsert};
use crate::model::Catalogue;
use crate::model::released_mode;

/// The fields of [`Terms`] that are stored with the catalogue.
const NOT_IN_TERMS: [&str; 3] = ["products", "links", "price_note"];

/// What goes in the `terms` column.
pub fn terms_without(terms: &Terms) -> Value {
    let mut json = json!(terms);
    json["mode"] = json!(released_mode(terms.mode));
    if let Value::Object(fields) = &mut json {
        fields.retain(|name, _| !NOT_IN_TERMS.contains(&name.as_str()));
    }
    json
}

/// None if the two are the same.
pub fn statements(sale_no: u32, before: &Catalogue, after: &Catalogue) -> Vec<Sql> {
    if before == after {
        return Vec::new();
    }
    let tag = fastrand::u64(..);
    let mut head = new_row!(sale_no, tag, price_note = after.price_note);
    if before.links != after.links {
        head = head.and(new_row!(links = Json(&after.links)));
    }
    let mut statements = upsert("catalogues", [head]);
    statements.extend(products(sale_no, before, after));
    statements.extend(variants(sale_no, before, after));
    statements
}

/// Makes every origin read the sale's catalogue again, if it has one.
pub fn new_tag(sale_no: u32) -> Sql {
    sql!(
        "UPDATE catalogues SET tag = {tag} WHERE sale_no = {sale_no}",
        tag = fastrand::u64(..),
        sale_no,
    )
}

fn products(sale_no: u32, before: &Catalogue, after: &Catalogue) -> Vec<Sql> {
    let has_changed = |&(position, product): &(usize, &Product)| {
        before.products.get(position) != Some(product)
            || before.highest_limits.get(&product.id) != after.highest_limits.get(&product.id)
    };
    let row = |(position, product): (usize, &Product)| {
        new_row!(
            sale_no,
            id = product.id,
            position,
            name = product.name,
            description = product.description,
            images = Json(&product.images),
            limit_per_buyer = product.limit_per_buyer,
            highest_limit = after.highest_limits.get(&product.id),
        )
    };
    let changed = after.products.iter().enumerate().filter(has_changed);
    let mut statements = upsert("products", changed.map(row));

    let ids = before.products.iter().map(|product| &product.id);
    let gone: Vec<_> = ids.filter(|id| after.products.find(id).is_none()).collect();
    if !gone.is_empty() {
        statements.push(sql!(
            "DELETE FROM products WHERE sale_no = {sale_no} AND id IN ({ids})",
            sale_no,
            ids = Sql::list(gone),
        ));
    }
    statements
}

fn variants(sale_no: u32, before: &Catalogue, after: &Catalogue) -> Vec<Sql> {
    let all = after.variants.iter();
    let changed = all.filter(|(sku, variant)| before.variants.get(sku) != Some(variant));
    let rows = changed.map(|(sku, variant)| {
        new_row!(
            sale_no,
            sku,
            product = variant.product,
            options = Json(&variant.options),
            image_url = variant.image_url,
        )
    });
    let mut statements = upsert("variants", rows);

    let skus = before.variants.keys();
    let gone: Vec<_> = skus
        .filter(|sku| !after.variants.contains_key(sku))
        .collect();
    if !gone.is_empty() {
        statements.push(sql!(
            "DELETE FROM variants WHERE sale_no = {sale_no} AND sku IN ({skus})",
            sale_no,
            skus = Sql::list(gone),
        ));
    }
    statements
}
