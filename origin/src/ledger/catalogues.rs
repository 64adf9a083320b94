//! Reading sales' catalogues.
//!
//! A catalogue can be large, and seldom changes. So a read of a sale brings only its tag, and the
//! origin keeps the catalogue that goes with the tag. It takes a further round trip only when the
//! tag is new to it. The tag is read under the sale's lock, so no purchase meets an old limit.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::product::Product;
use parking_lot::Mutex;

use super::rows::{Results, Row};
use super::sales::Found;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::{Catalogue, Variant};

/// A catalogue that no read has needed for this long is dropped when the next one is kept.
const KEPT_FOR: Duration = Duration::from_secs(600);

/// By the sale's number.
#[derive(Default)]
pub struct Catalogues(Mutex<HashMap<u32, Kept>>);

struct Kept {
    tag: u64,
    catalogue: Arc<Catalogue>,
    used_at: Instant,
}

impl Catalogues {
    /// Gives each of the sales whose catalogue is kept its own. If others are left, it gives the
    /// query for them, whose results are for [`Self::add_read`].
    pub fn add_kept(&self, found: &mut Found) -> Option<Sql> {
        for stored in &mut found.sales {
            let sale_no = stored.sale_no;
            let tag = found.missing_catalogues.get(&sale_no);
            if let Some(catalogue) = tag.and_then(|&tag| self.get(sale_no, tag)) {
                catalogue.add_to(stored);
                found.missing_catalogues.remove(&sale_no);
            }
        }
        let missing = &found.missing_catalogues;
        (!missing.is_empty()).then(|| select(&Sql::list(missing.keys())))
    }

    /// A sale whose catalogue cannot be read is set apart, and fails no other.
    ///
    /// Without the sale's lock, what is read may be newer than its tag. That does no harm: such a
    /// tag has been replaced, and no later read asks for it.
    pub fn add_read(&self, found: &mut Found, results: &mut Results) -> Result<()> {
        let mut catalogues = take(results, &mut found.unreadable)?;
        let unreadable = &found.unreadable;
        found
            .sales
            .retain(|it| !unreadable.contains_key(&it.sale_no));

        let mut kept = self.0.lock();
        kept.retain(|_, kept| kept.used_at.elapsed() < KEPT_FOR);
        for stored in &mut found.sales {
            let Some(tag) = found.missing_catalogues.remove(&stored.sale_no) else {
                continue;
            };
            let catalogue = catalogues.remove(&stored.sale_no).unwrap_or_default();
            catalogue.add_to(stored);
            let new = Kept {
                tag,
                catalogue: Arc::new(catalogue),
                used_at: Instant::now(),
            };
            kept.insert(stored.sale_no, new);
        }
        Ok(())
    }

    fn get(&self, sale_no: u32, tag: u64) -> Option<Arc<Catalogue>> {
        let mut all = self.0.lock();
        let kept = all.get_mut(&sale_no).filter(|kept| kept.tag == tag)?;
        kept.used_at = Instant::now();
        Some(kept.catalogue.clone())
    }
}

fn select(sale_nos: &Sql) -> Sql {
    sql!(
        "SELECT sale_no, links, price_note FROM catalogues WHERE sale_no IN ({sale_nos}); \
         SELECT sale_no, position, id, name, description, images, limit_per_buyer, highest_limit \
           FROM products WHERE sale_no IN ({sale_nos}); \
         SELECT sale_no, sku, product, options, image_url \
           FROM variants WHERE sale_no IN ({sale_nos})",
        sale_nos,
    )
}

/// A catalogue whose rows are still coming.
#[derive(Default)]
struct Parts {
    catalogue: Catalogue,
    /// By position.
    products: BTreeMap<u32, Product>,
}

fn take(
    results: &mut Results,
    unreadable: &mut HashMap<u32, String>,
) -> Result<HashMap<u32, Catalogue>> {
    let mut all: HashMap<u32, Parts> = HashMap::new();
    for add in [Parts::add_head, Parts::add_product, Parts::add_variant] {
        results.all(|row| {
            let sale_no = row.get("sale_no")?;
            if let Err(cause) = add(all.entry(sale_no).or_default(), row) {
                unreadable.insert(sale_no, cause.to_string());
            }
            Ok(())
        })?;
    }
    let whole = |(sale_no, parts): (u32, Parts)| (sale_no, parts.finish());
    Ok(all.into_iter().map(whole).collect())
}

impl Parts {
    fn add_head(&mut self, row: Row<'_>) -> Result<()> {
        self.catalogue.links = row.optional_json("links")?.unwrap_or_default();
        self.catalogue.price_note = row.optional("price_note")?;
        Ok(())
    }

    fn add_product(&mut self, row: Row<'_>) -> Result<()> {
        let product = Product {
            id: row.get("id")?,
            name: row.get("name")?,
            description: row.optional("description")?,
            images: row.json("images")?,
            limit_per_buyer: row.optional("limit_per_buyer")?,
        };
        if let Some(limit) = row.optional("highest_limit")? {
            Arc::make_mut(&mut self.catalogue.highest_limits).insert(product.id.clone(), limit);
        }
        self.products.insert(row.get("position")?, product);
        Ok(())
    }

    fn add_variant(&mut self, row: Row<'_>) -> Result<()> {
        let variant = Variant {
            product: row.optional("product")?,
            options: row.json("options")?,
            image_url: row.optional("image_url")?,
        };
        self.catalogue.variants.insert(row.get("sku")?, variant);
        Ok(())
    }

    fn finish(self) -> Catalogue {
        let products: Vec<Product> = self.products.into_values().collect();
        Catalogue {
            products: products.into(),
            ..self.catalogue
        }
    }
}
