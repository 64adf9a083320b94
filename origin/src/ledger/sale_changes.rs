//! Creating, changing and settling sales.

use std::sync::Arc;

use doorbuster_shared::draw::Draw;
use doorbuster_shared::ids::{IdempotencyKey, SaleId};
use doorbuster_shared::limits;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::room::ticket::RoomSecret;
use doorbuster_shared::sale::{Item, Terms};
use doorbuster_shared::sale_input::StockChange;

use super::Ledger;
use super::apply::{catalogue, new_rows};
use super::failures::{TIMEOUT, error_number, retrying, within};
use super::literal::Json;
use super::lock::Lock;
use super::sales::{self, Locking};
use super::sql::{Sql, insert, new_row, now_ms, sql};
use super::turns::{NO_SALE, Side};
use crate::error::Result;
use crate::model::{Catalogue, Changed, DrawSecret, StoredSale};
use crate::rules::{self, items::ItemChange, sale::SaleChange};

const DUPLICATE_KEY: u16 = 1062;

/// A sale that is yet to be stored.
pub struct Draft {
    pub id: SaleId,
    pub terms: Terms,
    pub items: Vec<Item>,
    pub draw: Option<(Draw, DrawSecret)>,
    pub room: Option<RoomSecret>,
}

/// Refuses an id that is taken, and a sale past the limit on those that have not settled.
pub async fn create(ledger: &Ledger, draft: &Draft) -> Result<StoredSale> {
    let attempts = retrying(|| try_to_create(ledger, draft));
    within(TIMEOUT, ledger.turns.run(NO_SALE, Side::Operator, attempts)).await
}

async fn try_to_create(ledger: &Ledger, draft: &Draft) -> Result<StoredSale> {
    // The lock comes first, so that the count sees every other sale that is being made.
    let first = sql!(
        "INSERT INTO locks (name) VALUES ('unsettled sales') ON DUPLICATE KEY UPDATE name = name; \
         {insert_sale}; \
         SELECT LAST_INSERT_ID(); \
         SELECT COUNT(*) FROM sales WHERE settled_at_ms IS NULL",
        insert_sale = insert_sale(draft),
    );
    let (mut transaction, mut results) = match ledger.begin(first).await {
        Err(error) if error_number(&error) == Some(DUPLICATE_KEY) => {
            let detail = format!("id: there is already a sale {}", draft.id);
            return Err(Problem::new(Code::AlreadyExists, detail).into());
        }
        begun => begun?,
    };
    results.skip()?;
    results.skip()?;
    let sale_no = results.value()?;
    let unsettled: u32 = results.value()?;
    if unsettled > limits::UNSETTLED_SALES {
        transaction.roll_back().await;
        let most = limits::UNSETTLED_SALES;
        let detail = format!("{most} sales have not settled, which is the limit");
        return Err(Problem::wrong_state(detail).into());
    }

    let items = draft.items.iter().enumerate();
    let rows = items.map(|(position, item)| new_rows::item(sale_no, position, item));
    for statement in insert("items", rows) {
        transaction.run(statement).await?;
    }
    let query = sales::select(&[sale_no], Locking::None);
    let (mut stored, _) = sales::take_one(&mut transaction.run(query).await?)?;
    stored.sale.terms.clone_from(&draft.terms);
    stored.sale.items.clone_from(&draft.items);
    stored.highest_product_limits = rules::catalogue::highest_limits(&stored.sale, &Arc::default());
    let mut writes = catalogue::statements(sale_no, &Catalogue::default(), &Catalogue::of(&stored));
    let room = stored.room.as_ref();
    writes.extend(insert(
        "rooms",
        room.map(|own| new_row!(sale_no, state = Json(&own.room))),
    ));
    transaction.commit(writes).await?;
    Ok(stored)
}

fn insert_sale(draft: &Draft) -> Sql {
    let draw_secret = draft.draw.as_ref().map(|(_, secret)| &secret.0[..]);
    let room_secret = draft.room.as_ref().map(|secret| &secret.0[..]);
    let row = new_row!(
        id = draft.id,
        gate_id = fastrand::u64(..),
        terms = Json(catalogue::terms_without(&draft.terms)),
        paused = false,
        version = 1_u64,
        order_count = 0_u64,
        highest_limit = draft.terms.limit_per_buyer,
        created_at_ms = now_ms(),
        draw = draft.draw.as_ref().map(|(draw, _)| Json(draw)),
        draw_secret = draw_secret.or(room_secret),
    );
    Sql::joined(";", insert("sales", [row]))
}

pub async fn change(ledger: &Ledger, id: &SaleId, request: SaleChange<'_>) -> Result<Changed<()>> {
    Lock::new(Side::Operator, sales::number_of(ledger, id).await?)
        .change(ledger, |stored, _, now| {
            Ok(rules::sale::change(stored, &request, now)?)
        })
        .await
}

pub async fn change_items(
    ledger: &Ledger,
    id: &SaleId,
    request: ItemChange<'_>,
) -> Result<Changed<()>> {
    Lock::new(Side::Operator, sales::number_of(ledger, id).await?)
        .change(ledger, |stored, _, now| {
            Ok(rules::items::change(stored, &request, now)?)
        })
        .await
}

pub async fn restock(
    ledger: &Ledger,
    id: &SaleId,
    key: &IdempotencyKey,
    request: &StockChange,
) -> Result<Changed<()>> {
    let sale_no = sales::number_of(ledger, id).await?;
    Lock::new(Side::Operator, sale_no)
        .reading(sql!(
            "SELECT sku, delta FROM stock_changes \
              WHERE sale_no = {sale_no} AND idempotency_key = {key}",
            sale_no,
            key,
        ))
        .change(ledger, |stored, results, now| {
            let earlier = results.first(|row| {
                Ok(StockChange {
                    sku: row.get("sku")?,
                    delta: row.get("delta")?,
                })
            })?;
            Ok(rules::items::restock(stored, earlier, key, request, now)?)
        })
        .await
}

pub async fn settle(ledger: &Ledger, sale_no: u32) -> Result<Changed<()>> {
    Lock::new(Side::Upkeep, sale_no)
        .change(ledger, |stored, _, now| {
            Ok(rules::sale::settle(stored, now))
        })
        .await
}
