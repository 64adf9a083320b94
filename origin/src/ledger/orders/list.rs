//! The staff's and the shop's lists of orders.

use doorbuster_shared::input::Invalid;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::page::{self, PageQuery};

use super::{By, read, select, with_billing};
use crate::error::Result;
use crate::ledger::sql::{Sql, sql};
use crate::ledger::{Ledger, Page, sales};
use crate::model::{Billing, BuyerKey, OrderFilter, OrderRow};

const FEW_ORDERS: u32 = 5_000;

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
    let sales = sales_in_scope(ledger, filter).await?;
    conditions.extend(sales.clone());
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
    let is_narrow = filter.payment_id.is_some() || filter.reference.is_some();
    let by = match (filter.state, &sales) {
        _ if filter.buyers.is_some() => By::Buyer,
        (Some(state), Some(sales)) if !is_narrow && is_rare(ledger, state, sales).await? => {
            By::Deadline
        }
        _ => By::Number,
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

/// The condition on an order's sale, if the filter needs one. As a list of numbers it lets MySQL
/// skip whole sales, and look each one's state up in `by_deadline`.
async fn sales_in_scope(ledger: &Ledger, filter: &OrderFilter) -> Result<Option<Sql>> {
    let mut matching = Vec::new();
    if let Some(id) = &filter.sale {
        let sale_no = sales::number_of(ledger, id).await?;
        if filter.test.is_none() {
            return Ok(Some(sql!("o.sale_no = {sale_no}", sale_no)));
        }
        matching.push(sql!("sale_no = {sale_no}", sale_no));
    }
    match (filter.test, filter.state) {
        (Some(is_test), _) => matching.push(sql!(
            "IF(JSON_VALID(terms), JSON_CONTAINS(terms, {is_test}, '$.test'), FALSE)",
            is_test = is_test.to_string(),
        )),
        (None, Some(_)) => matching.push(sql!("TRUE")),
        (None, None) => return Ok(None),
    }
    let query = sql!(
        "SELECT sale_no FROM sales WHERE {matching}",
        matching = Sql::joined(" AND ", matching),
    );
    let mut results = ledger.read(query).await?;
    let sale_nos = Sql::list(results.all(|row| row.get::<u32>("sale_no"))?);
    Ok(Some(sql!("o.sale_no IN ({sale_nos})", sale_nos)))
}

/// Whether so few orders have the state that to sort them all is quicker than to walk the sales.
///
/// The join makes MySQL look each sale up. Given only a list of them, it may read the whole index.
async fn is_rare(ledger: &Ledger, state: OrderState, sales: &Sql) -> Result<bool> {
    let query = sql!(
        "SELECT 1 FROM sales s \
           STRAIGHT_JOIN orders o FORCE INDEX (by_deadline) ON o.sale_no = s.sale_no \
          WHERE {sales} AND o.state = {state} LIMIT 1 OFFSET {few}",
        sales,
        state,
        few = FEW_ORDERS,
    );
    let one_more = ledger.read(query).await?.first(|_| Ok(()))?;
    Ok(one_more.is_none())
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
