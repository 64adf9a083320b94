//! Reading what orders show of their sales and their items.
//!
//! An order stores only each line's sku, quantity and price. The rest is read when the order is, so
//! a corrected name shows everywhere. It takes one round trip for any number of orders.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use doorbuster_shared::ids::{SaleId, Sku};

use super::rows::{Results, Row};
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::{BilledItems, Billing, BillingTerms, ItemFacts, OrderRow};

/// By the sale's number.
pub struct Billings {
    /// `None` if the terms are damaged.
    sales: HashMap<u32, (SaleId, Option<BillingTerms>)>,
    items: HashMap<u32, Arc<HashMap<Sku, ItemFacts>>>,
}

pub enum SaleOfOrder {
    Readable(Billing<'static>),
    Damaged,
    /// It has just been deleted.
    Gone,
}

/// For [`Billings::take`].
pub fn select(rows: &[OrderRow]) -> Sql {
    let mut skus: BTreeMap<u32, BTreeSet<&Sku>> = BTreeMap::new();
    for row in rows {
        let of_sale = skus.entry(row.sale_no).or_default();
        of_sale.extend(row.ordered().iter().map(|line| &line.sku));
    }
    let items = skus.iter().map(|(sale_no, skus)| {
        sql!(
            "(i.sale_no = {sale_no} AND i.sku IN ({skus}))",
            sale_no,
            skus = Sql::list(skus),
        )
    });
    sql!(
        "SELECT sale_no, id, terms FROM sales WHERE sale_no IN ({sale_nos}); \
         SELECT i.sale_no, i.sku, i.name, i.metadata, v.product, v.options \
           FROM items i FORCE INDEX (PRIMARY) \
           LEFT JOIN variants v FORCE INDEX (PRIMARY) ON v.sale_no = i.sale_no AND v.sku = i.sku \
          WHERE {items}",
        sale_nos = Sql::list(skus.keys()),
        items = Sql::joined(" OR ", items),
    )
}

impl Billings {
    /// An item that cannot be read only leaves its lines without a name.
    pub fn take(results: &mut Results) -> Result<Self> {
        let sales = results.all(|row| {
            let sale = (row.get("id")?, row.json("terms").ok());
            Ok((row.get("sale_no")?, sale))
        })?;
        let mut items: HashMap<u32, Arc<HashMap<Sku, ItemFacts>>> = HashMap::new();
        results.all(|row| {
            if let Ok((sku, facts)) = read_item(row) {
                let of_sale = items.entry(row.get("sale_no")?).or_default();
                Arc::make_mut(of_sale).insert(sku, facts);
            }
            Ok(())
        })?;
        let sales = sales.into_iter().collect();
        Ok(Self { sales, items })
    }

    /// For one of the orders that [`select`] was given.
    pub fn of(&self, row: &OrderRow) -> SaleOfOrder {
        match self.sales.get(&row.sale_no) {
            None => SaleOfOrder::Gone,
            Some((_, None)) => SaleOfOrder::Damaged,
            Some((sale, Some(terms))) => {
                let items = self.items.get(&row.sale_no).cloned().unwrap_or_default();
                SaleOfOrder::Readable(Billing {
                    sale: sale.clone(),
                    terms: terms.clone(),
                    items: BilledItems::Read(items),
                })
            }
        }
    }
}

fn read_item(row: Row<'_>) -> Result<(Sku, ItemFacts)> {
    let facts = ItemFacts {
        name: row.get("name")?,
        product: row.optional("product")?,
        options: row.optional_json("options")?.unwrap_or_default(),
        metadata: row.optional_json("metadata")?,
    };
    Ok((row.get("sku")?, facts))
}
