//! Changing a sale's items and their stock.

use doorbuster_shared::ids::{IdempotencyKey, SaleId, Sku};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::{Item, Sale, Status};
use doorbuster_shared::{limits, sale_input::StockChange};

use super::lock::{self, Changed};
use super::sale_changes::{refuse_if_settled, refuse_in_mid_draw};
use super::sql::{Sql, sql};
use super::{Ledger, StoredSale};
use crate::error::Result;

pub(super) fn insert_items(sale_no: u32, items: &[Item]) -> Vec<Sql> {
    let row = |(position, item): (usize, &Item)| {
        let Item { sku, name, price, list_price, limit_per_buyer, metadata, total, .. } = item;
        sql!(
            "({},{},{},{},{},{},{},{},{},0,0)",
            sale_no,
            position,
            sku,
            name,
            price,
            list_price,
            limit_per_buyer,
            metadata,
            total
        )
    };
    let rows: Vec<_> = items.iter().enumerate().map(row).collect();
    let head = sql!(
        "INSERT INTO items (sale_no, position, sku, name, price, list_price, limit_per_buyer, metadata, total, held, sold)"
    );
    lock::inserts(head, &rows, Sql::default()).collect()
}

impl Ledger {
    async fn edit_items(&self, id: &SaleId, edit: impl Fn(&mut Vec<Item>) -> Result<()>) -> Result<Changed<()>> {
        self.change(self.sale_no(id).await?, Sql::default(), |locked, _| {
            let StoredSale { sale_no, sale, .. } = &mut locked.stored;
            if sale.status != Status::Upcoming || sale.order_count + sale.entries > 0 {
                return Err(Problem::wrong_state("items can be changed only before the sale starts").into());
            }
            edit(&mut sale.items)?;
            if !(1..=limits::ITEMS).contains(&sale.items.len()) {
                return Err(Problem::wrong_state(format!("a sale must keep 1 to {} items", limits::ITEMS)).into());
            }
            let (delete, inserts) =
                (sql!("DELETE FROM items WHERE sale_no = {}", *sale_no), insert_items(*sale_no, &sale.items));
            locked.write_all(std::iter::once(delete).chain(inserts));
            Ok(())
        })
        .await
    }

    pub async fn put_item(&self, id: &SaleId, item: &Item) -> Result<Changed<()>> {
        self.edit_items(id, |items| {
            match items.iter_mut().find(|known| known.sku == item.sku) {
                Some(known) => known.clone_from(item),
                None => items.push(item.clone()),
            }
            Ok(())
        })
        .await
    }

    pub async fn delete_item(&self, id: &SaleId, sku: &Sku) -> Result<Changed<()>> {
        self.edit_items(id, |items| {
            items.remove(items.iter().position(|item| item.sku == *sku).ok_or_else(|| Problem::not_found("item"))?);
            Ok(())
        })
        .await
    }

    pub async fn change_stock(&self, id: &SaleId, key: &IdempotencyKey, change: &StockChange) -> Result<Changed<()>> {
        let sale_no = self.sale_no(id).await?;
        let reads =
            sql!("SELECT sku, delta FROM stock_changes WHERE sale_no = {} AND idempotency_key = {}", sale_no, key);
        self.change(sale_no, reads, |locked, results| {
            match results.first(|row| Ok(StockChange { sku: row.get()?, delta: row.get()? }))? {
                Some(earlier) if earlier == *change => return Ok(()),
                Some(StockChange { sku, delta }) => {
                    let detail = format!("this Idempotency-Key was used to change {sku} by {delta}");
                    return Err(Problem::new(Code::IdempotencyMismatch, detail).into());
                }
                None => {}
            }
            let total = total_after(&locked.stored.sale, change)?;
            locked.count(&change.sku, |item| item.total = Some(total))?;
            locked.write(sql!(
                "INSERT INTO stock_changes (sale_no, idempotency_key, sku, delta, at_ms) VALUES ({}, {}, {}, {}, {})",
                sale_no,
                key,
                change.sku,
                change.delta,
                locked.now
            ));
            Ok(())
        })
        .await
    }
}

fn total_after(sale: &Sale, StockChange { sku, delta }: &StockChange) -> Result<u64> {
    let item =
        sale.item(sku).ok_or_else(|| Problem::invalid(format!("sku: the sale has no item {:?}", sku.as_str())))?;
    refuse_if_settled(sale).and(refuse_in_mid_draw(sale))?;
    let (Some(total), Some(available)) = (item.total, item.available) else {
        return Err(Problem::wrong_state(format!("{sku} has unlimited stock")).into());
    };
    if *delta < 0 && delta.unsigned_abs() > available {
        return Err(
            Problem::new(Code::NotEnoughStock, format!("only {available} of {sku} are free to take away")).into()
        );
    }
    let total = total.checked_add_signed(*delta).filter(|&total| total <= limits::STOCK.into());
    Ok(total.ok_or_else(|| Problem::invalid(format!("delta: an item can have at most {} units", limits::STOCK)))?)
}
