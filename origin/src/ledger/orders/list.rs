//! The staff's and the shop's lists of orders.

use doorbuster_shared::input::Invalid;
use doorbuster_shared::page::{self, PageQuery};

use super::{By, read, select, with_billing};
use crate::error::Result;
use crate::ledger::sql::{Sql, sql};
use crate::ledger::{Ledger, Page, sales};
use crate::model::{Billing, BuyerKey, OrderFilter, OrderRow};

/// By sale, and in each in commit order, or all the other way round.
pub async fn list(
    ledger: &Ledger,
    filter: &OrderFilter,
    page: &PageQuery,
) -> Result<Page<(OrderRow, Billing<'static>)>> {
    let cursor: Option<Cursor> = page::parse_cursor(page.cursor.as_deref())?;
    let mut conditions = conditions_of(filter);
    let (past, direction) = if filter.newest_first {
        (sql!("<"), sql!("DESC"))
    } else {
        (sql!(">"), sql!("ASC"))
    };
    if let Some(id) = &filter.sale {
        let sale_no = sales::number_of(ledger, id).await?;
        conditions.push(sql!("o.sale_no = {sale_no}", sale_no));
    }
    if let Some(is_test) = filter.test {
        let sale_nos = Sql::list(sales_by_test(ledger, is_test).await?);
        conditions.push(sql!("o.sale_no IN ({sale_nos})", sale_nos));
    }
    if let Some(Cursor { sale_no, order_no }) = cursor {
        let in_sale = sql!("o.order_no {past} {order_no}", past, order_no);
        conditions.push(match filter.sale {
            Some(_) => in_sale,
            None => sql!(
                "(o.sale_no {past} {sale_no} OR (o.sale_no = {sale_no} AND {in_sale}))",
                past,
                sale_no,
                in_sale,
            ),
        });
    }
    let rest = sql!(
        "{matching} ORDER BY o.sale_no {direction}, o.order_no {direction} LIMIT {limit}",
        matching = Sql::joined(" AND ", conditions),
        direction,
        limit = page.limit.get() + 1,
    );
    let by = match filter.buyers {
        Some(_) => By::Buyer,
        None => By::Number,
    };
    let mut rows = ledger.read(select(by, rest)).await?.all(read)?;
    let next_cursor = page::cut(&mut rows, page.limit, Cursor::after);
    let rows = with_billing(ledger, rows).await?;
    Ok(Page { rows, next_cursor })
}

/// Those that need no read of their own. There is always one.
fn conditions_of(filter: &OrderFilter) -> Vec<Sql> {
    let mut conditions = vec![sql!("TRUE")];
    if let Some(state) = filter.state {
        conditions.push(sql!("o.state = {state}", state));
    }
    if let Some(buyers) = &filter.buyers {
        let keys = Sql::list(buyers.iter().map(BuyerKey::of));
        conditions.push(sql!("o.buyer_key IN ({keys})", keys));
    }
    if let Some(id) = &filter.payment_id {
        conditions.push(sql!(
            "(o.sale_no, o.order_no) IN \
             (SELECT sale_no, order_no FROM payment_ids WHERE payment_id = {id})",
            id,
        ));
    }
    if let Some(reference) = &filter.reference {
        conditions.push(sql!(
            "(o.sale_no, o.order_no) IN \
             (SELECT sale_no, order_no FROM aftercare WHERE reference = {reference})",
            reference = reference.as_str(),
        ));
    }
    conditions
}

/// The numbers of the rehearsals, or of the other sales. As a list they let MySQL skip whole sales.
async fn sales_by_test(ledger: &Ledger, is_test: bool) -> Result<Vec<u32>> {
    let query = sql!(
        "SELECT sale_no FROM sales \
          WHERE IF(JSON_VALID(terms), JSON_CONTAINS(terms, {is_test}, '$.test'), FALSE)",
        is_test = is_test.to_string(),
    );
    ledger.read(query).await?.all(|row| row.get("sale_no"))
}

/// The last order of the page before.
struct Cursor {
    sale_no: u32,
    order_no: u64,
}

impl Cursor {
    fn after(row: &OrderRow) -> String {
        format!("{}-{}", row.sale_no, row.order_no)
    }
}

impl std::str::FromStr for Cursor {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let invalid = || Invalid("not a cursor".into());
        let (sale_no, order_no) = text.split_once('-').ok_or_else(invalid)?;
        Ok(Self {
            sale_no: sale_no.parse().map_err(|_| invalid())?,
            order_no: order_no.parse().map_err(|_| invalid())?,
        })
    }
}
