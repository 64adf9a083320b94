//! Reading orders.

use std::collections::{BTreeSet, HashMap};

use doorbuster_shared::ids::{BuyerId, OrderId, PaymentId, SaleId};
use doorbuster_shared::order::{self, Line, Order, OrderLine, Payment};
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::page::{self, OrderPage, PageQuery};
use doorbuster_shared::values::{Currency, Metadata, WebUrl};
use doorbuster_shared::{input::Invalid, jwt, problem::Problem, sale::Sale, timestamp::Timestamp};
use serde::Deserialize;

use super::sql::{Columns, Results, Sql, sql};
use super::{BuyerKey, Ledger};
use crate::error::{Error, Result};

/// An order as it is stored.
#[derive(Clone, Debug)]
pub(super) struct OrderRow {
    pub sale_no: u32,
    pub order_no: u64,
    pub id: OrderId,
    pub buyer_key: Option<BuyerKey>,
    pub buyer: Option<BuyerId>,
    pub state: OrderState,
    pub reason: Option<Reason>,
    pub version: u32,
    pub created_at: Timestamp,
    pub pay_by: Option<Timestamp>,
    pub lines: Vec<OrderLine>,
    pub metadata: Option<Metadata>,
    pub payments: Vec<Payment>,
    pub refusal: Option<Problem>,
}

/// The index that a read of orders goes by. It is always named, because a sale fills the table
/// faster than MySQL updates its statistics, and MySQL would take it for small enough to scan.
#[derive(Clone, Copy)]
pub(super) enum By {
    Place,
    Id,
    Buyer,
    Deadline,
}

#[derive(Default)]
pub struct OrderFilter {
    pub sale: Option<SaleId>,
    pub state: Option<OrderState>,
    pub buyer: Option<BuyerId>,
    pub payment_id: Option<PaymentId>,
}

impl OrderRow {
    /// `rest` follows `WHERE`, and calls the table `o`.
    pub fn select(by: By, rest: Sql) -> Sql {
        let index = match by {
            By::Place => sql!("PRIMARY"),
            By::Id => sql!("by_id"),
            By::Buyer => sql!("by_buyer"),
            By::Deadline => sql!("by_deadline"),
        };
        sql!(
            "SELECT o.sale_no, o.order_no, o.id, o.buyer_key, (SELECT id FROM buyers b WHERE b.buyer_key = o.buyer_key), \
                    o.state, o.reason, o.version, o.created_at_ms, o.pay_by_ms, o.order_lines, o.metadata, o.payments, o.refusal \
               FROM orders o FORCE INDEX ({}) WHERE {}",
            index,
            rest
        )
    }

    pub fn read(row: &mut Columns<'_>) -> Result<Self> {
        Ok(Self {
            sale_no: row.get()?,
            order_no: row.get()?,
            id: row.order_id()?,
            buyer_key: row.optional_bytes()?.map(BuyerKey),
            buyer: row.optional()?,
            state: row.get()?,
            reason: row.optional()?,
            version: row.get()?,
            created_at: row.time()?,
            pay_by: row.optional_time()?,
            lines: row.json()?,
            metadata: row.optional_json()?,
            payments: row.optional_json()?.unwrap_or_default(),
            refusal: row.optional_json()?,
        })
    }

    /// The lines that count toward a limit.
    pub fn live_lines(rows: &[Self]) -> Vec<Line> {
        rows.iter()
            .filter(|row| row.state.is_live())
            .flat_map(|row| &row.lines)
            .map(OrderLine::unpriced)
            .collect()
    }
}

/// Where an order stands in commit order: the cursor of the operator's lists.
#[derive(Default)]
struct Place {
    sale_no: u32,
    order_no: u64,
}

impl std::str::FromStr for Place {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let place = text
            .split_once('-')
            .and_then(|(sale, order)| Some((sale.parse().ok()?, order.parse().ok()?)));
        place
            .map(|(sale_no, order_no)| Self { sale_no, order_no })
            .ok_or_else(|| Invalid("not a cursor".into()))
    }
}

/// What an order shows of its sale.
pub(super) struct Billing {
    sale: SaleId,
    terms: BillingTerms,
}

/// These few terms are read on their own, so that the orders of a kind of sale that this origin
/// does not know are still listed and announced.
#[derive(Deserialize)]
struct BillingTerms {
    checkout_url: Option<WebUrl>,
    currency: Currency,
    currency_exponent: u8,
    test: bool,
}

impl Billing {
    pub fn of(sale: &Sale) -> Self {
        let terms = BillingTerms {
            checkout_url: sale.terms.checkout_url.clone(),
            currency: sale.terms.currency.clone(),
            currency_exponent: sale.terms.currency_exponent,
            test: sale.terms.test,
        };
        Self {
            sale: sale.id.clone(),
            terms,
        }
    }

    /// For [`Self::take`].
    pub fn select(rows: &[OrderRow]) -> Sql {
        let sale_nos: BTreeSet<u32> = rows.iter().map(|row| row.sale_no).collect();
        sql!(
            "SELECT sale_no, id, terms FROM sales WHERE sale_no IN ({})",
            Sql::list(sale_nos)
        )
    }

    /// By the sale's number. One that has just been deleted is missing, and one whose terms are
    /// damaged is `None`.
    pub fn take(results: &mut Results) -> Result<HashMap<u32, Option<Self>>> {
        let read = |row: &mut Columns<'_>| {
            let sale_no = row.get()?;
            let sale = row.get()?;
            Ok((sale_no, row.json().ok().map(|terms| Self { sale, terms })))
        };
        Ok(results.all(read)?.into_iter().collect())
    }
}

impl Ledger {
    pub(super) fn present(&self, row: OrderRow, Billing { sale, terms }: &Billing) -> Order {
        let mut order = Order {
            id: row.id,
            version: row.version,
            sale: sale.clone(),
            buyer: row.buyer,
            state: row.state,
            reason: row.reason,
            total: order::total(&row.lines),
            lines: row.lines,
            currency: terms.currency.clone(),
            currency_exponent: terms.currency_exponent,
            created_at: row.created_at,
            pay_by: row.pay_by,
            checkout_url: None,
            payments: row.payments,
            metadata: row.metadata,
            test: terms.test,
        };
        if let (OrderState::Held, Some(url)) = (order.state, &terms.checkout_url) {
            let token = jwt::checkout_token(&order, &self.checkout_key);
            order.checkout_url = token.map(|token| url.with_parameter("doorbuster_order", &token));
        }
        order
    }

    async fn present_all(&self, rows: Vec<OrderRow>) -> Result<Vec<Order>> {
        let sales = Billing::take(&mut self.read(Billing::select(&rows)).await?)?;
        let present = |row: OrderRow| {
            sales
                .get(&row.sale_no)?
                .as_ref()
                .map(|billing| self.present(row, billing))
        };
        Ok(rows.into_iter().filter_map(present).collect())
    }

    pub(super) async fn order_rows(&self, by: By, rest: Sql) -> Result<Vec<OrderRow>> {
        self.read(OrderRow::select(by, rest))
            .await?
            .all(OrderRow::read)
    }

    /// With an `owner`, another buyer's order is not found.
    pub(super) async fn order_row(&self, id: OrderId, owner: Option<&BuyerId>) -> Result<OrderRow> {
        let row = self
            .look_up(OrderRow::select(By::Id, sql!("o.id = {}", id)))
            .await?
            .first(OrderRow::read)?;
        Ok(row
            .filter(|row| owner.is_none() || row.buyer.as_ref() == owner)
            .ok_or_else(|| Problem::not_found("order"))?)
    }

    pub async fn order(&self, id: OrderId, owner: Option<&BuyerId>) -> Result<Order> {
        let row = self.order_row(id, owner).await?;
        let mut sales = Billing::take(
            &mut self
                .look_up(Billing::select(std::slice::from_ref(&row)))
                .await?,
        )?;
        let billing = sales
            .remove(&row.sale_no)
            .ok_or_else(|| Problem::not_found("order"))?;
        Ok(self.present(
            row,
            &billing.ok_or_else(|| Error::UnreadableSale("its terms are damaged".into()))?,
        ))
    }

    /// Newest first.
    pub async fn orders_of(&self, buyer: &BuyerId, query: &PageQuery) -> Result<OrderPage> {
        let before = page::parse_cursor::<OrderId>(query.cursor.as_deref())?;
        let before = before
            .map(|id| sql!("AND o.id < {}", id))
            .unwrap_or_default();
        let rest = sql!(
            "o.buyer_key = {} {} ORDER BY o.id DESC LIMIT {}",
            BuyerKey::of(buyer),
            before,
            query.limit.get() + 1
        );
        let mut rows = self.order_rows(By::Buyer, rest).await?;
        let next_cursor = page::cut(&mut rows, query.limit, |row| row.id.to_string());
        Ok(OrderPage {
            orders: self.present_all(rows).await?,
            next_cursor,
        })
    }

    /// By sale, and in each in commit order.
    pub async fn orders(&self, filter: &OrderFilter, query: &PageQuery) -> Result<OrderPage> {
        let Place { sale_no, order_no } =
            page::parse_cursor(query.cursor.as_deref())?.unwrap_or_default();
        let mut matching = match &filter.sale {
            Some(id) => sql!(
                "o.sale_no = {} AND o.order_no > {}",
                self.sale_no(id).await?,
                order_no
            ),
            None => sql!(
                "(o.sale_no > {0} OR (o.sale_no = {0} AND o.order_no > {1}))",
                sale_no,
                order_no
            ),
        };
        if let Some(state) = filter.state {
            matching = sql!("{} AND o.state = {}", matching, state);
        }
        if let Some(buyer) = &filter.buyer {
            matching = sql!("{} AND o.buyer_key = {}", matching, BuyerKey::of(buyer));
        }
        if let Some(id) = &filter.payment_id {
            matching = sql!(
                "{} AND (o.sale_no, o.order_no) IN (SELECT sale_no, order_no FROM payment_ids WHERE payment_id = {})",
                matching,
                id
            );
        }
        let by = if filter.buyer.is_some() {
            By::Buyer
        } else {
            By::Place
        };
        let mut rows = self
            .order_rows(
                by,
                sql!(
                    "{} ORDER BY o.sale_no, o.order_no LIMIT {}",
                    matching,
                    query.limit.get() + 1
                ),
            )
            .await?;
        let next_cursor = page::cut(&mut rows, query.limit, |row| {
            format!("{}-{}", row.sale_no, row.order_no)
        });
        Ok(OrderPage {
            orders: self.present_all(rows).await?,
            next_cursor,
        })
    }
}
