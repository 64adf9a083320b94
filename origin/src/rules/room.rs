//! A waiting room's part in a sale's changes. How far its line moves is in the `shared` crate, where
//! the simulation can reach it.

use doorbuster_shared::checkout::LimitBy;
use doorbuster_shared::link::Link;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::room::Room;
use doorbuster_shared::room::census::Census;
use doorbuster_shared::room::curve::Curve;
use doorbuster_shared::room::steering::{self, Contact};
use doorbuster_shared::sale::Terms;
use doorbuster_shared::timestamp::Timestamp;

use super::waitlist;
use crate::model::{Change, Ruling, StoredSale};

/// Takes whatever rounds are due. If there is one, what this origin has `heard` is kept too.
pub fn steer(stored: StoredSale, heard: &Census, contact: Contact, now: Timestamp) -> Ruling<()> {
    let mut change = waitlist::begin(stored, now);
    if let Some(own) = &change.stored.room {
        let mut census = own.census.clone();
        census.merge(heard);
        let curve = Curve::new(&census);
        if let Some(room) = steering::steer(change.sale(), &own.room, &curve, contact, now) {
            change.edit_room(|own| {
                own.room = room;
                own.census = census;
            });
        }
    }
    change.finish(())
}

/// Refuses new terms that would give anyone another key, once their own could be known.
///
/// Places are told from the end of the grace. This holds from the opening itself, since an edge
/// may be that long in hearing of a change.
pub(super) fn check_terms(before: &Terms, after: &Terms, now: Timestamp) -> Result<(), Problem> {
    let by_email = |terms: &Terms| terms.limit_by.contains(&LimitBy::Email);
    let has_started = now >= before.starts_at;
    let frozen = [
        (
            "starts_at",
            has_started && after.starts_at != before.starts_at,
        ),
        (
            "invited_group",
            has_started && after.invited_group.is_some() != before.invited_group.is_some(),
        ),
        (
            "limit_by",
            has_started && by_email(after) != by_email(before),
        ),
        (
            "public_from",
            before.public_from.is_some_and(|from| now >= from)
                && after.public_from != before.public_from,
        ),
    ];
    match frozen.into_iter().find(|&(_, is_changed)| is_changed) {
        Some((field, _)) => Err(Problem::wrong_state(format!(
            "{field}: the line has been shuffled, and this change would put it in another order"
        ))),
        None => Ok(()),
    }
}

/// Keeps the room in step with its sale's openings and its pause.
pub(super) fn follow_sale(change: &mut Change, earlier: &Terms, was_paused: bool) {
    let Some(own) = &change.stored.room else {
        return;
    };
    let mut room = own.room.clone();
    if earlier.draft {
        // Nobody has seen its earlier times.
        room = Room::new(&change.sale().terms);
    } else {
        room.reschedule(earlier, &change.sale().terms, change.now);
    }
    if was_paused && !change.sale().paused {
        room.resume(change.now);
    }
    if room != own.room {
        change.edit_room(|own| own.room = room);
    }
}

/// Refuses a link from before its item came back. It was kept from before the sell-out, and would
/// take the unit ahead of those who are next.
pub(super) fn check_link(stored: &StoredSale, link: &Link) -> Result<(), Problem> {
    let Some(own) = &stored.room else {
        return Ok(());
    };
    let positions = link
        .lines
        .iter()
        .filter_map(|it| stored.sale.position(&it.sku));
    let mut returns = positions.filter_map(|position| own.room.items.get(position)?.returned_at);
    if returns.any(|returned_at| link.issued_at() < returned_at) {
        return Err(Problem::link_expired());
    }
    Ok(())
}

/// Counts a purchase's units for the steering.
pub(super) fn count_purchase(change: &mut Change, link: &Link) {
    if change.stored.room.is_none() {
        return;
    }
    let now = change.now;
    for line in link.lines.iter() {
        let position = change.sale().position(&line.sku);
        change.edit_room(|own| {
            if let Some(calls) = position.and_then(|at| own.room.items.get_mut(at)) {
                calls.count_purchase(line.quantity.get(), now);
            }
        });
    }
}

#[cfg(test)]
mod tests;
