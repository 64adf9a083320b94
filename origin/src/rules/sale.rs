//! A sale's own life: new terms, the pause, the close, settling and deletion.

mod draft;

use doorbuster_shared::draw::{Draw, Mode, Phase};
use doorbuster_shared::event::EventType;
use doorbuster_shared::ids::ProductId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::{Sale, Status, Terms};
use doorbuster_shared::sale_input::{ProductPatch, SalePatch};
use doorbuster_shared::timestamp::Timestamp;

use super::{catalogue, draw, room, waitlist};
use crate::model::{Catalogue, Change, Edit, Ruling, Stop, StoredSale};

/// An operator's request. To repeat one changes nothing.
pub enum SaleChange<'a> {
    Patch(&'a SalePatch),
    PatchProduct(&'a ProductId, &'a ProductPatch),
    Pause,
    Resume,
    /// Ends the sale now. Of a draw that is decided, what is left to end is its queue.
    Close,
}

pub fn change(
    stored: StoredSale,
    request: &SaleChange<'_>,
    now: Timestamp,
) -> Result<Ruling<()>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let earlier_catalogue = Catalogue::of(&change.stored);
    let sale = &mut change.stored.sale;
    let earlier_terms = sale.terms.clone();
    let was_paused = sale.paused;
    match request {
        SaleChange::Patch(patch) => apply_patch(sale, patch, now)?,
        SaleChange::PatchProduct(id, patch) => patch_product(sale, id, patch)?,
        SaleChange::Pause => set_paused(sale, true)?,
        SaleChange::Resume => set_paused(sale, false)?,
        SaleChange::Close => end_window(sale, now)?,
    }

    if sale.terms != earlier_terms || sale.paused != was_paused {
        let limit = sale.terms.limit_per_buyer.get();
        change.stored.highest_limit = change.stored.highest_limit.max(limit);
        change.edits.push(Edit::Terms);
    }
    if earlier_terms.draft && !change.stored.sale.terms.draft {
        change.edits.push(Edit::Published);
    }
    catalogue::finish(&mut change, earlier_catalogue)?;
    adjust_draw(&mut change, &earlier_terms)?;
    room::follow_sale(&mut change, &earlier_terms, was_paused);
    if let SaleChange::Close = request {
        close_queue_of_decided_draw(&mut change);
    }
    Ok(change.finish(()))
}

fn apply_patch(sale: &mut Sale, patch: &SalePatch, now: Timestamp) -> Result<(), Problem> {
    let window = sale.window();
    let earlier = sale.terms.clone();
    patch.apply(&mut sale.terms)?;
    draft::check_change(&earlier, sale, now)?;
    if earlier.mode == Mode::WaitingRoom && !earlier.draft {
        room::check_terms(&earlier, &sale.terms, now)?;
    }
    if sale.terms.checkout != earlier.checkout && sale.order_count > 0 {
        let detail = "checkout: cannot change once the sale has an order";
        return Err(Problem::wrong_state(detail));
    }
    if sale.window() != window {
        check_not_settled(sale)?;
    }
    Ok(())
}

fn patch_product(sale: &mut Sale, id: &ProductId, patch: &ProductPatch) -> Result<(), Problem> {
    let mut products = sale.terms.products.to_vec();
    let product = products.iter_mut().find(|product| product.id == *id);
    patch.write_to(product.ok_or_else(|| Problem::not_found("product"))?);
    sale.terms.products = products.into();
    Ok(())
}

fn set_paused(sale: &mut Sale, paused: bool) -> Result<(), Problem> {
    if sale.paused != paused && sale.status == Status::Ended {
        return Err(Problem::wrong_state("the sale has ended"));
    }
    sale.paused = paused;
    Ok(())
}

fn end_window(sale: &mut Sale, now: Timestamp) -> Result<(), Problem> {
    if sale.terms.draft {
        let detail = "a draft has not opened, so it cannot be closed; delete it instead";
        return Err(Problem::wrong_state(detail));
    }
    if sale.status != Status::Ended {
        sale.terms.ends_at = now;
        sale.terms.starts_at = sale.terms.starts_at.min(now.plus_ms(-1));
        let opens_at = sale.terms.room_opens_at;
        sale.terms.room_opens_at = opens_at.map(|at| at.min(sale.terms.starts_at));
    }
    Ok(())
}

/// Keeps a draw in step with new terms, or refuses them.
fn adjust_draw(change: &mut Change, earlier: &Terms) -> Result<(), Problem> {
    let sale = &mut change.stored.sale;
    if sale.terms.limit_per_buyer != earlier.limit_per_buyer {
        check_not_in_mid_draw(sale)?;
    }
    let Some(draw) = &mut sale.draw else {
        return Ok(());
    };
    if sale.terms.starts_at == earlier.starts_at && sale.terms.ends_at == earlier.ends_at {
        return Ok(());
    }
    let has_opened = change.now >= earlier.starts_at && !earlier.draft;
    if has_opened || sale.entries > 0 || draw.phase != Phase::Open {
        let detail = "a draw's times cannot change once it has opened";
        return Err(Problem::wrong_state(detail));
    }
    draw::postpone(draw, sale.terms.ends_at.ms_since(earlier.ends_at));
    change.edits.push(Edit::EntryState);
    Ok(())
}

fn close_queue_of_decided_draw(change: &mut Change) {
    let sale = &mut change.stored.sale;
    if !sale.is_queue_closed()
        && let Some(draw) = &mut sale.draw
        && draw.phase == Phase::Decided
    {
        draw.waitlist_closed = true;
        waitlist::close(change);
    }
}

/// Settles the sale if it has ended and holds nothing. From then on nothing takes a unit.
pub fn settle(stored: StoredSale, now: Timestamp) -> Ruling<()> {
    let mut change = waitlist::begin(stored, now);
    if change.sale().can_settle(now) {
        change.stored.sale.settled_at = Some(now);
        change.edits.push(Edit::Settled);
        waitlist::close(&mut change);
        change.announce_sale(EventType::SaleSettled);
    }
    change.finish(())
}

pub fn delete(stored: StoredSale, now: Timestamp) -> Result<Ruling<()>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let sale = change.sale();
    if !sale.terms.test && sale.order_count + sale.entries > 0 {
        let detail = "only a test sale, or one with no orders and no entries, can be deleted";
        return Err(Problem::wrong_state(detail).into());
    }
    change.edits.push(Edit::Deleted);
    Ok(change.finish(()))
}

pub(super) fn check_not_settled(sale: &Sale) -> Result<(), Problem> {
    let Some(at) = sale.settled_at else {
        return Ok(());
    };
    let detail = format!("the sale settled at {at}, and its units went back to the shop");
    Err(Problem::wrong_state(detail))
}

pub(super) fn check_not_in_mid_draw(sale: &Sale) -> Result<(), Problem> {
    if sale.draw.as_ref().is_some_and(Draw::is_under_way) {
        let detail = "the stock and the limits are frozen until the draw is decided";
        return Err(Problem::wrong_state(detail));
    }
    Ok(())
}

#[cfg(test)]
mod tests;
