//! Reading orders.

mod list;

use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::order::OrderLine;
use doorbuster_shared::page::{self, PageQuery};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::shopper::{Winner, Winners};
use doorbuster_shared::values::Name;

use super::billing::{self, Billings, SaleOfOrder};
use super::rows::Row;
use super::sql::{Sql, sql};
use super::{Ledger, Page};
use crate::error::{Error, Result};
use crate::model::{Billing, BuyerKey, OrderRow, StoredSale};
pub use list::list;

const WINNERS_SHOWN: usize = 100;
/// Bounds the search for winners in a sale where most holds have lapsed.
const ORDERS_SEARCHED: u32 = 100_000;

/// With an `owner`, another buyer's order is not found.
pub async fn by_id(
    ledger: &Ledger,
    id: OrderId,
    owner: Option<&BuyerId>,
) -> Result<(OrderRow, Billing<'static>)> {
    let row = find(ledger, id, owner).await?;
    let query = billing::select(std::slice::from_ref(&row));
    match Billings::take(&mut ledger.look_up(query).await?)?.of(&row) {
        SaleOfOrder::Readable(billing) => Ok((row, billing)),
        SaleOfOrder::Damaged => Err(Error::UnreadableSale("its terms are damaged".into())),
        SaleOfOrder::Gone => Err(Problem::not_found("order").into()),
    }
}

/// Newest first, without those that are gone, or whose sale is damaged.
pub async fn by_ids(ledger: &Ledger, ids: &[OrderId]) -> Result<Vec<(OrderRow, Billing<'static>)>> {
    let rest = sql!("o.id IN ({ids}) ORDER BY o.id DESC", ids = Sql::list(ids));
    let rows = ledger.read(select(By::Id, rest)).await?.all(read)?;
    with_billing(ledger, rows).await
}

/// Newest first.
pub async fn of_buyer(
    ledger: &Ledger,
    buyer: &BuyerId,
    page: &PageQuery,
) -> Result<Page<(OrderRow, Billing<'static>)>> {
    let before = page::parse_cursor::<OrderId>(page.cursor.as_deref())?;
    let before = before.map(|id| sql!("AND o.id < {id}", id));
    let rest = sql!(
        "o.buyer_key = {key} {before} ORDER BY o.id DESC LIMIT {limit}",
        key = BuyerKey::of(buyer),
        before = before.unwrap_or_default(),
        limit = page.limit.get() + 1,
    );
    let mut rows = ledger.read(select(By::Buyer, rest)).await?.all(read)?;
    let next_cursor = page::cut(&mut rows, page.limit, |row| row.id.to_string());
    let rows = with_billing(ledger, rows).await?;
    Ok(Page { rows, next_cursor })
}

/// The first orders that still have their units. No whole name leaves the origin.
pub async fn winners(ledger: &Ledger, stored: &StoredSale) -> Result<Winners> {
    let query = sql!(
        "SELECT (SELECT name FROM buyers b WHERE b.buyer_key = o.buyer_key) AS name, order_lines \
           FROM orders o FORCE INDEX (PRIMARY) \
          WHERE sale_no = {sale_no} AND order_no <= {searched} \
            AND state IN ('held', 'paid', 'shipped') \
          ORDER BY order_no LIMIT {shown}",
        sale_no = stored.sale_no,
        searched = ORDERS_SEARCHED,
        shown = WINNERS_SHOWN,
    );
    let mut rank = 0;
    let mut winners = Vec::new();
    ledger.read(query).await?.all(|row| {
        rank += 1;
        let name: Option<Name> = row.optional("name")?;
        let lines: Vec<OrderLine> = row.json("order_lines")?;
        if let Some(item) = lines.first().and_then(|line| stored.sale.item(&line.sku)) {
            winners.push(Winner::masked(rank, name.as_ref(), item.name.clone()));
        }
        Ok(())
    })?;
    Ok(Winners { winners })
}

/// The index that a read of orders goes by. It is always named, because a sale fills the table
/// faster than MySQL updates its statistics, and MySQL would take it for small enough to scan.
#[derive(Clone, Copy)]
pub(super) enum By {
    Number,
    Id,
    Buyer,
    Deadline,
}

/// For [`read`]. `rest` follows `WHERE`, and calls the table `o`.
pub(super) fn select(by: By, rest: Sql) -> Sql {
    let index = Sql::name(match by {
        By::Number => "PRIMARY",
        By::Id => "by_id",
        By::Buyer => "by_buyer",
        By::Deadline => "by_deadline",
    });
    sql!(
        "SELECT o.sale_no, o.order_no, o.id, o.buyer_key, o.state, o.reason, o.version, \
                o.created_at_ms, o.pay_by_ms, o.order_lines, o.metadata, o.payments, o.refusal, \
                (SELECT id FROM buyers b WHERE b.buyer_key = o.buyer_key) AS buyer, \
                (SELECT email FROM contacts t WHERE t.buyer_key = o.buyer_key) AS email, \
                (SELECT GROUP_CONCAT(kind) FROM limit_keys k FORCE INDEX (PRIMARY) \
                  WHERE k.id = o.id AND k.digest IS NULL) AS unchecked, \
                (SELECT charge FROM charges c WHERE c.order_id = o.id) AS charge, \
                (SELECT payer FROM charges c WHERE c.order_id = o.id) AS payer, \
                (SELECT aftercare FROM aftercare a \
                  WHERE a.sale_no = o.sale_no AND a.order_no = o.order_no) AS aftercare \
           FROM orders o FORCE INDEX ({index}) WHERE {rest}",
        index,
        rest,
    )
}

pub(super) fn read(row: Row<'_>) -> Result<OrderRow> {
    let unchecked: String = row.optional("unchecked")?.unwrap_or_default();
    Ok(OrderRow {
        sale_no: row.get("sale_no")?,
        order_no: row.get("order_no")?,
        id: row.order_id("id")?,
        buyer_key: row.optional_key("buyer_key")?,
        buyer: row.optional("buyer")?,
        state: row.get("state")?,
        reason: row.optional("reason")?,
        version: row.get("version")?,
        created_at: row.time("created_at_ms")?,
        pay_by: row.optional_time("pay_by_ms")?,
        lines: row.json("order_lines")?,
        metadata: row.optional_json("metadata")?,
        payments: row.optional_json("payments")?.unwrap_or_default(),
        refusal: row.optional_json("refusal")?,
        email: row.optional("email")?,
        unchecked: unchecked
            .split_terminator(',')
            .flat_map(str::parse)
            .collect(),
        charge: row.optional_json("charge")?,
        payer: row.optional_json("payer")?,
        aftercare: row.optional_json("aftercare")?,
    })
}

/// With an `owner`, another buyer's order is not found.
async fn find(ledger: &Ledger, id: OrderId, owner: Option<&BuyerId>) -> Result<OrderRow> {
    let query = select(By::Id, sql!("o.id = {id}", id));
    match ledger.look_up(query).await?.first(read)? {
        Some(row) if owner.is_none() || row.buyer.as_ref() == owner => Ok(row),
        _ => Err(Problem::not_found("order").into()),
    }
}

/// Leaves out the orders whose sale is damaged, or has just been deleted.
async fn with_billing(
    ledger: &Ledger,
    rows: Vec<OrderRow>,
) -> Result<Vec<(OrderRow, Billing<'static>)>> {
    let billings = Billings::take(&mut ledger.read(billing::select(&rows)).await?)?;
    let billed = |row: OrderRow| match billings.of(&row) {
        SaleOfOrder::Readable(billing) => Some((row, billing)),
        SaleOfOrder::Damaged | SaleOfOrder::Gone => None,
    };
    Ok(rows.into_iter().filter_map(billed).collect())
}
