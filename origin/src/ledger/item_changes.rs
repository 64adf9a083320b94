//! Changing a sale's items and their stock.

use doorbuster_shared::ids::{IdempotencyKey, SaleId, Sku};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::{Item, Sale, Status};
use doorbuster_shared::{limits, sale_input::StockChange};

use super::lock::{self, Changed};
use super::sale_changes::{refuse_if_settled, refuse_in_mid_draw};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, StoredSale};
use crate::error::Result;

pub(super) fn insert_items(sale_no: u32, first_position: usize, items: &[Item]) -> Vec<Sql> {
    let row = |(position, item): (usize, &Item)| {
        let Item {
            sku,
            name,
            price,
            list_price,
            limit_per_buyer,
            metadata,
            total,
            ..
        } = item;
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
    let rows: Vec<_> = (first_position..).zip(items).map(row).collect();
    let head = sql!(
        "INSERT INTO items (sale_no, position, sku, name, price, list_price, limit_per_buyer, metadata, total, held, sold)"
    );
    lock::inserts(head, &rows, Sql::default()).collect()
}

fn update_item(sale_no: u32, item: &Item) -> Sql {
    let columns = [
        sql!("name = {}", item.name),
        sql!("price = {}", item.price),
        sql!("list_price = {}", item.list_price),
        sql!("limit_per_buyer = {}", item.limit_per_buyer),
        sql!("metadata = {}", item.metadata),
        sql!("total = {}", item.total),
    ];
    sql!(
        "UPDATE items SET {} WHERE sale_no = {} AND sku = {}",
        Sql::list(columns),
        sale_no,
        item.sku
    )
}

impl Ledger {
    /// `edit` changes the list, and gives the statements that do the same to the rows. They leave
    /// alone the columns that only a newer origin knows.
    async fn edit_items(
        &self,
        id: &SaleId,
        edit: impl Fn(u32, &mut Vec<Item>) -> Result<Vec<Sql>>,
    ) -> Result<Changed<()>> {
        self.change(
            Side::Operator,
            self.sale_no(id).await?,
            Sql::default(),
            |locked, _| {
                let StoredSale { sale_no, sale, .. } = &mut locked.stored;
                if sale.status != Status::Upcoming || sale.order_count + sale.entries > 0 {
                    return Err(Problem::wrong_state(
                        "items can be changed only before the sale starts",
                    )
                    .into());
                }
                let writes = edit(*sale_no, &mut sale.items)?;
                if !(1..=limits::ITEMS).contains(&sale.items.len()) {
                    return Err(Problem::wrong_state(format!(
                        "a sale must keep 1 to {} items",
                        limits::ITEMS
                    ))
                    .into());
                }
                locked.write_all(writes);
                Ok(())
            },
        )
        .await
    }

    pub async fn put_item(&self, id: &SaleId, item: &Item) -> Result<Changed<()>> {
        self.edit_items(id, |sale_no, items| {
            match items.iter_mut().find(|known| known.sku == item.sku) {
                Some(known) => {
                    known.clone_from(item);
                    Ok(vec![update_item(sale_no, item)])
                }
                None => {
                    let inserts = insert_items(sale_no, items.len(), std::slice::from_ref(item));
                    items.push(item.clone());
                    Ok(inserts)
                }
            }
        })
        .await
    }

    pub async fn delete_item(&self, id: &SaleId, sku: &Sku) -> Result<Changed<()>> {
        self.edit_items(id, |sale_no, items| {
            let position = items
                .iter()
                .position(|item| item.sku == *sku)
                .ok_or_else(|| Problem::not_found("item"))?;
            items.remove(position);
            Ok(vec![
                sql!(
                    "DELETE FROM items WHERE sale_no = {} AND sku = {}",
                    sale_no,
                    sku
                ),
                sql!(
                    "UPDATE items SET position = position - 1 WHERE sale_no = {} AND position > {}",
                    sale_no,
                    position
                ),
            ])
        })
        .await
    }

    pub async fn change_stock(
        &self,
        id: &SaleId,
        key: &IdempotencyKey,
        change: &StockChange,
    ) -> Result<Changed<()>> {
        let sale_no = self.sale_no(id).await?;
        let reads = sql!(
            "SELECT sku, delta FROM stock_changes WHERE sale_no = {} AND idempotency_key = {}",
            sale_no,
            key
        );
        self.change(Side::Operator, sale_no, reads, |locked, results| {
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
    let item = sale
        .item(sku)
        .ok_or_else(|| Problem::invalid(format!("sku: the sale has no item {:?}", sku.as_str())))?;
    refuse_if_settled(sale).and(refuse_in_mid_draw(sale))?;
    let (Some(total), Some(available)) = (item.total, item.available) else {
        return Err(Problem::wrong_state(format!("{sku} has unlimited stock")).into());
    };
    if *delta < 0 && delta.unsigned_abs() > available {
        return Err(Problem::new(
            Code::NotEnoughStock,
            format!("only {available} of {sku} are free to take away"),
        )
        .into());
    }
    let total = total
        .checked_add_signed(*delta)
        .filter(|&total| total <= limits::STOCK.into());
    Ok(total.ok_or_else(|| {
        Problem::invalid(format!(
            "delta: an item can have at most {} units",
            limits::STOCK
        ))
    })?)
}
