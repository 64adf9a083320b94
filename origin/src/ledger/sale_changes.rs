//! Creating, changing and settling sales.

use doorbuster_shared::draw::{Draw, Mode, Phase};
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::{Item, Sale, Status, Terms};
use doorbuster_shared::sale_input::SalePatch;
use doorbuster_shared::{event::EventType, limits, timestamp::Timestamp};

use super::item_changes::insert_items;
use super::lock::{Changed, Locked};
use super::sql::{Json, Sql, merged_into, sql};
use super::turns::{NO_SALE, Side};
use super::{Ledger, StoredSale, TIMEOUT, error_number, now_ms, retrying, sales, within};
use crate::draw::{self, secret::DrawSecret};
use crate::{error::Result, settings::DrandSettings};

const DUPLICATE_KEY: u16 = 1062;

pub(super) fn refuse_if_settled(sale: &Sale) -> Result<()> {
    match sale.settled_at {
        Some(at) => Err(Problem::wrong_state(format!(
            "the sale settled at {at}, and its units went back to the shop"
        ))
        .into()),
        None => Ok(()),
    }
}

pub(super) fn refuse_in_mid_draw(sale: &Sale) -> Result<()> {
    if sale.draw.as_ref().is_some_and(Draw::is_under_way) {
        return Err(Problem::wrong_state(
            "the stock and the limit are frozen until the draw is decided",
        )
        .into());
    }
    Ok(())
}

/// Keeps a draw in step with new terms, or refuses them.
fn adjust_draw(locked: &mut Locked, before: &Terms) -> Result<()> {
    let sale = &mut locked.stored.sale;
    if sale.terms.limit_per_buyer != before.limit_per_buyer {
        refuse_in_mid_draw(sale)?;
    }
    let is_moved = (sale.terms.starts_at, sale.terms.ends_at) != (before.starts_at, before.ends_at);
    let Some(draw) = sale.draw.as_mut().filter(|_| is_moved) else {
        return Ok(());
    };
    if locked.now >= before.starts_at || sale.entries > 0 || draw.phase != Phase::Open {
        return Err(Problem::wrong_state("a draw's times cannot change once it has opened").into());
    }
    draw::postpone(draw, sale.terms.ends_at.ms_since(before.ends_at));
    locked.save_entry_state();
    Ok(())
}

impl Ledger {
    pub async fn create_sale(
        &self,
        id: &SaleId,
        terms: &Terms,
        items: &[Item],
        drand: Option<&DrandSettings>,
    ) -> Result<StoredSale> {
        let secret = (terms.mode == Mode::Draw).then(DrawSecret::generate);
        let draw = secret
            .as_ref()
            .map(|secret| draw::plan(terms.ends_at, secret, drand));
        let attempt = || async {
            // The lock comes first, so that the count sees every other sale that is being made.
            let insert = sql!(
                "INSERT INTO locks (name) VALUES ('unsettled sales') ON DUPLICATE KEY UPDATE name = name; \
                 INSERT INTO sales (id, gate_id, terms, paused, version, order_count, highest_limit, created_at_ms, \
                                    draw, draw_secret) \
                 VALUES ({}, {}, {}, FALSE, 1, 0, {}, {}, {}, {}); \
                 SELECT LAST_INSERT_ID(); \
                 SELECT COUNT(*) FROM sales WHERE settled_at_ms IS NULL",
                id,
                fastrand::u64(..),
                Json(terms),
                terms.limit_per_buyer,
                now_ms(),
                draw.as_ref().map(Json),
                secret.as_ref().map(|secret| &secret.0[..])
            );
            let (mut transaction, mut results) =
                self.begin(insert)
                    .await
                    .map_err(|error| match error_number(&error) {
                        Some(DUPLICATE_KEY) => Problem::new(
                            Code::AlreadyExists,
                            format!("id: there is already a sale {id}"),
                        )
                        .into(),
                        _ => error,
                    })?;
            results.skip()?;
            results.skip()?;
            let sale_no = results.value()?;
            if results.value::<u32>()? > limits::UNSETTLED_SALES {
                let detail = format!(
                    "{} sales have not settled, which is the limit",
                    limits::UNSETTLED_SALES
                );
                transaction.roll_back().await;
                return Err(Problem::wrong_state(detail).into());
            }
            for insert in insert_items(sale_no, 0, items) {
                transaction.run(insert).await?;
            }
            let (stored, _) = sales::take_one(
                &mut transaction
                    .run(sales::select(&[sale_no], sales::Locking::None))
                    .await?,
            )?;
            transaction.commit([]).await?;
            Ok(stored)
        };
        within(
            TIMEOUT,
            self.turns.run(NO_SALE, Side::Operator, retrying(attempt)),
        )
        .await
    }

    /// Lets `edit` change a sale's terms or its pause, and writes them if it did.
    async fn edit(
        &self,
        id: &SaleId,
        edit: impl Fn(&mut Sale, Timestamp) -> Result<()>,
    ) -> Result<Changed<()>> {
        self.change(Side::Operator, self.sale_no(id).await?, Sql::default(), |locked, _| {
            let StoredSale { sale_no, highest_limit, sale, .. } = &mut locked.stored;
            let before = (sale.terms.clone(), sale.paused);
            edit(sale, locked.now)?;
            if (&before.0, before.1) != (&sale.terms, sale.paused) {
                *highest_limit = sale.terms.limit_per_buyer.get().max(*highest_limit);
                let update = sql!(
                    "UPDATE sales SET terms = {}, paused = {}, highest_limit = {} WHERE sale_no = {}",
                    merged_into(sql!("terms"), &sale.terms),
                    sale.paused,
                    *highest_limit,
                    *sale_no
                );
                locked.write(update);
            }
            adjust_draw(locked, &before.0)
        })
        .await
    }

    pub async fn patch_sale(&self, id: &SaleId, patch: &SalePatch) -> Result<Changed<()>> {
        self.edit(id, |sale, _| {
            let window = sale.window();
            patch.apply(&mut sale.terms)?;
            if sale.window() == window {
                Ok(())
            } else {
                refuse_if_settled(sale)
            }
        })
        .await
    }

    pub async fn set_paused(&self, id: &SaleId, paused: bool) -> Result<Changed<()>> {
        self.edit(id, |sale, _| {
            if sale.paused != paused && sale.status == Status::Ended {
                return Err(Problem::wrong_state("the sale has ended").into());
            }
            sale.paused = paused;
            Ok(())
        })
        .await
    }

    /// Ends the sale now. Of a draw that is decided, what is left to end is its queue.
    pub async fn close_sale(&self, id: &SaleId) -> Result<Changed<()>> {
        let closed = self.edit(id, |sale, now| {
            if sale.status != Status::Ended {
                sale.terms.ends_at = now;
                sale.terms.starts_at = sale.terms.starts_at.min(now.plus_ms(-1));
            }
            Ok(())
        });
        let closed = closed.await?;
        if closed
            .stored
            .sale
            .draw
            .as_ref()
            .is_none_or(|draw| draw.phase != Phase::Decided)
        {
            return Ok(closed);
        }
        self.change(
            Side::Operator,
            closed.stored.sale_no,
            Sql::default(),
            |locked, _| {
                let is_closed = locked.stored.sale.is_queue_closed();
                if let Some(draw) = locked.stored.sale.draw.as_mut().filter(|_| !is_closed) {
                    draw.waitlist_closed = true;
                    locked.close_queue();
                }
                Ok(())
            },
        )
        .await
    }

    /// Settles the sale if it has ended and holds nothing.
    pub async fn settle(&self, sale_no: u32) -> Result<Changed<()>> {
        self.change(Side::Upkeep, sale_no, Sql::default(), |locked, _| {
            let sale = &mut locked.stored.sale;
            if sale.can_settle(locked.now) {
                sale.settled_at = Some(locked.now);
                locked.close_queue();
                locked.announce_sale(EventType::SaleSettled);
                locked.write(sql!(
                    "UPDATE sales SET settled_at_ms = {} WHERE sale_no = {}",
                    locked.now,
                    sale_no
                ));
            }
            Ok(())
        })
        .await
    }
}
