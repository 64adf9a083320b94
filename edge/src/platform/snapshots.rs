//! What routes read of the sales: the isolate's copies, refreshed first if that is due.
//!
//! While no origin answers, the last copy is served. Each function here refuses with `busy` if
//! there has never been one, and as [`Dated::require`] says if the copy lacks what was asked for.

use std::rc::Rc;

use doorbuster_shared::ids::{BuyerId, SaleId, Sku};
use doorbuster_shared::jwt::Session;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::snapshot::{Index, Snapshot};
use doorbuster_shared::summary::LightSnapshot;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::{blocked::BlockList, forward, shopper::Winners};

use super::refresh::{self, Source};
use super::{call::Call, census, host, interest};
use crate::rules::links::Age;
use crate::rules::store::{SaleMemory, SaleSlot};
use crate::rules::{copies::Dated, listing::Listing};

/// A sale as this isolate knows it.
pub struct SaleView {
    pub snapshot: Rc<Snapshot>,
    pub age: Age,
    /// When the ledger last confirmed it, at the earliest.
    pub read_at: Timestamp,
    pub memory: Rc<SaleMemory>,
}

/// One sale. An id that is not in the index ends here, so made-up ids cost the origin no more than
/// the index's refreshes.
pub async fn sale(call: &Call<'_>, id: &SaleId) -> Result<SaleView, Problem> {
    let slot = slot_of(call, id).await?;
    let source = || source_of(call, id, &slot);
    let copy = refresh::load(call, &slot.snapshot, source).await?;

    let fetched_at = slot.snapshot.borrow().fetched_at();
    let snapshot = match copy.require("sale", fetched_at) {
        Ok(snapshot) => snapshot,
        Err(refusal) => {
            slot.forget_sale();
            return Err(refusal);
        }
    };
    let age = Age {
        at_edge_ms: slot.snapshot.borrow().silence_ms(host::now()),
        at_origin_ms: copy.unconfirmed_ms(fetched_at),
    };
    let memory = slot.memory_of(&snapshot);
    memory.crowd.borrow_mut().hear(&snapshot);
    // News that an outage has kept here needs a request to send it.
    interest::pass_on_soon(call, id, source_of);
    Ok(SaleView {
        memory,
        snapshot,
        age,
        read_at: copy.read_at(),
    })
}

/// Counts the buyer as having asked for the sale, and for these of its items.
pub fn count_asker<'a>(
    call: &Call<'_>,
    view: &SaleView,
    session: &Session,
    skus: impl IntoIterator<Item = &'a Sku>,
) {
    let askers = &call.isolate.askers;
    let now = host::now();
    askers
        .borrow_mut()
        .count(&view.snapshot, session, skus, now);
    interest::pass_on_soon(call, &view.snapshot.sale.id, source_of);
}

fn source_of(call: &Call<'_>, id: &SaleId, slot: &SaleSlot) -> Source {
    Source {
        path: format!("{}{id}", forward::SNAPSHOT_PREFIX),
        report: report(call, id, slot),
    }
}

/// What a refresh tells the origin of those who wait. A waiting room's census goes to the data
/// centre too, since this refresh may be served from its cache.
fn report(call: &Call<'_>, id: &SaleId, slot: &SaleSlot) -> Option<(&'static str, String)> {
    let Some(memory) = slot.memory_of_room() else {
        let audience = slot.audience_report(host::now())?;
        return Some((forward::AUDIENCE_HEADER, audience));
    };
    let report = memory.census_report()?;
    memory.crowd.borrow_mut().take_news();
    let key = census::pool_key(call, id, &memory);
    call.context.wait_until(census::pool(key, memory));
    Some((forward::CENSUS_HEADER, report))
}

async fn slot_of(call: &Call<'_>, id: &SaleId) -> Result<Rc<SaleSlot>, Problem> {
    let store = &call.isolate.store;
    if let Some(slot) = store.filled_slot(id) {
        return Ok(slot);
    }
    first_in_index(call, std::slice::from_ref(id)).await?;
    Ok(store.make_slot(id, host::now()))
}

/// The first of these ids that names a sale.
pub async fn first_in_index(call: &Call<'_>, ids: &[SaleId]) -> Result<SaleId, Problem> {
    let first_in = |copy: &Dated<Index>| {
        let sales = &copy.found()?.sales;
        let id = ids.iter().find(|id| sales.binary_search(id).is_ok());
        id.cloned()
    };
    let slot = &call.isolate.store.index;
    if let Some(id) = slot.borrow().value().as_deref().and_then(first_in) {
        return Ok(id);
    }

    // The sale may be brand new.
    slot.borrow_mut().hasten_refresh();
    let copy = refresh::load(call, slot, || Source::at(forward::INDEX_PATH)).await?;
    first_in(&copy).ok_or_else(|| copy.absence("sale", slot.borrow().fetched_at()))
}

/// Whether the origin can send mail, as its index last said.
pub async fn has_mail(call: &Call<'_>) -> Result<bool, Problem> {
    let slot = &call.isolate.store.index;
    let copy = refresh::load(call, slot, || Source::at(forward::INDEX_PATH)).await?;
    Ok(copy.found().is_some_and(|index| index.has_mail))
}

/// For a route that exists only with mail. The refusal is `not_found` if the origin sends none.
pub async fn require_mail(call: &Call<'_>) -> Result<(), Problem> {
    if has_mail(call).await? {
        return Ok(());
    }
    let detail = "this shop sends no mail: the origin has no DOORBUSTER_SMTP_URL";
    Err(Problem::new(Code::NotFound, detail))
}

/// Whether the sale blocks this buyer. The list is fetched only when the snapshot says that it has
/// changed. If that list cannot be had, the answer is no, and the ledger decides.
pub async fn is_blocked(call: &Call<'_>, id: &SaleId, view: &SaleView, buyer: &BuyerId) -> bool {
    let Some(changed_at) = view.snapshot.blocked_at else {
        return false;
    };
    let if_current = |copy: Rc<Dated<BlockList>>| {
        let list = copy.found()?;
        (list.as_of == Some(changed_at)).then(|| Rc::clone(list))
    };
    let slot = &view.memory.blocked;
    if let Some(list) = slot.borrow().value().and_then(if_current) {
        return list.has(buyer);
    }

    let source = || Source::at(view.memory.path(forward::BLOCKED_PREFIX, id));
    let Ok(copy) = refresh::load(call, slot, source).await else {
        return false;
    };
    if_current(copy).is_some_and(|list| list.has(buyer))
}

pub async fn winners(
    call: &Call<'_>,
    id: &SaleId,
    view: &SaleView,
) -> Result<Rc<Winners>, Problem> {
    let slot = &view.memory.winners;
    let source = || Source::at(view.memory.path(forward::WINNERS_PREFIX, id));
    let copy = refresh::load(call, slot, source).await?;
    copy.require("winners board", slot.borrow().fetched_at())
}

pub async fn light_listing(call: &Call<'_>) -> Result<Rc<Listing<LightSnapshot>>, Problem> {
    let slot = &call.isolate.store.light_listing;
    let copy = refresh::load(call, slot, || Source::at(forward::LIGHT_LISTING_PATH)).await?;
    copy.require("list", slot.borrow().fetched_at())
}

pub async fn full_listing(call: &Call<'_>) -> Result<Rc<Listing<Snapshot>>, Problem> {
    let store = &call.isolate.store;
    let slot = &store.full_listing;
    let copy = refresh::load(call, slot, || Source::at(forward::LISTING_PATH)).await?;
    let listing = copy.require("list", slot.borrow().fetched_at())?;
    store.note_read(&listing, host::now());
    Ok(listing)
}
