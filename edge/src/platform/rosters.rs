//! Looks a buyer up in a sale's roster, and fetches as much of that as is new.

use std::rc::Rc;

use doorbuster_shared::forward;
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::standing::roster::{Mark, PartName, Roster};
use futures_util::future::join_all;

use super::refresh::{self, Source};
use super::snapshots::SaleView;
use super::{call::Call, host};
use crate::rules::copies::Dated;
use crate::rules::standing::{self, Holders};

/// A Worker's request may have six connections open.
const PARTS_AT_ONCE: usize = 6;
/// With these, one request fetches about a million buyers. For more it hears `busy`, and the next
/// goes on from there.
const MAX_ROUNDS: usize = 11;
const LAST_ROUND_BEGINS_MS: i64 = 1_000;

pub enum Finding {
    /// The buyer had nothing in the sale, no more than three seconds ago.
    Nothing,
    /// The buyer very likely has something.
    Something,
    /// The origin is older than rosters.
    NoRoster,
}

/// The refusal is `busy`, if the edge cannot know.
pub async fn look_up(
    call: &Call<'_>,
    id: &SaleId,
    view: &SaleView,
    buyer: &BuyerId,
) -> Result<Finding, Problem> {
    match Holders::of(&view.snapshot) {
        Holders::Nobody => {
            standing::check_recent(view.read_at, host::now())?;
            return Ok(Finding::Nothing);
        }
        Holders::TooMany => return Ok(Finding::Something),
        Holders::Untold => return Ok(Finding::NoRoster),
        Holders::InRoster => {}
    }

    let confirm = |copy: &Dated<Roster>| {
        let mut confirmation = view.memory.roster_confirmation.borrow_mut();
        confirmation.update(copy, &view.snapshot, view.read_at)
    };
    let slot = &view.memory.roster;
    let kept = slot.borrow().value();
    let is_as_new_as_snapshot = |copy: &Rc<Dated<Roster>>| confirm(copy) >= Some(view.read_at);
    let copy = match kept.filter(is_as_new_as_snapshot) {
        Some(copy) => copy,
        None => {
            let source = || Source::at(view.memory.path(forward::ROSTER_PREFIX, id));
            refresh::load(call, slot, source).await?
        }
    };
    let Some(roster) = copy.found() else {
        return Ok(Finding::NoRoster);
    };
    let confirmed_at = confirm(&copy).ok_or_else(standing::unknown)?;

    // However old the roster is, a buyer who is in it may ask the origin.
    let mark = roster.salt.mark(buyer);
    if roster.rest.has(mark) || is_in_parts(call, id, &roster.full_parts, mark).await? {
        return Ok(Finding::Something);
    }
    standing::check_recent(confirmed_at, host::now())?;
    Ok(Finding::Nothing)
}

/// The refusal is `busy`, if the mark is in none of the parts that can be had in time.
async fn is_in_parts(
    call: &Call<'_>,
    id: &SaleId,
    names: &[PartName],
    mark: Mark,
) -> Result<bool, Problem> {
    let began_at = host::now();
    let mut lacking = Vec::new();
    for name in names {
        let slot = call.isolate.store.roster_part(*name, began_at);
        let copy = slot.borrow().value();
        match copy.as_deref().and_then(Dated::found) {
            Some(marks) if marks.has(mark) => return Ok(true),
            Some(_) => {}
            None => lacking.push((name, slot)),
        }
    }

    for (round, parts) in lacking.chunks(PARTS_AT_ONCE).enumerate() {
        if round == MAX_ROUNDS || host::now().ms_since(began_at) > LAST_ROUND_BEGINS_MS {
            return Err(standing::unknown());
        }
        let loads = parts.iter().map(|(name, slot)| {
            let path = format!("{}{id}/part?{name}", forward::ROSTER_PREFIX);
            refresh::load(call, slot, || Source::at(path))
        });
        for copy in join_all(loads).await {
            if copy?.found().ok_or_else(standing::unknown)?.has(mark) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
