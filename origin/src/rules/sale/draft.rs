//! When a draft can be published, and when a sale can become a draft again.

use doorbuster_shared::draw::Mode;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::{Sale, Status, Terms};
use doorbuster_shared::timestamp::Timestamp;

/// `sale` has the new terms, and still its earlier status.
pub fn check_change(earlier: &Terms, sale: &Sale, now: Timestamp) -> Result<(), Problem> {
    match (earlier.draft, sale.terms.draft) {
        (true, false) => check_publishing(&sale.terms, now),
        (false, true) => check_withdrawing(earlier, sale, now),
        _ => Ok(()),
    }
}

/// After its start a sale opens at once. A waiting room would then have shuffled nobody, and would
/// serve whoever is fastest.
fn check_publishing(terms: &Terms, now: Timestamp) -> Result<(), Problem> {
    let Terms {
        starts_at, ends_at, ..
    } = *terms;
    if now >= ends_at {
        return Err(Problem::wrong_state(format!(
            "ends_at: has passed ({ends_at}), so give the draft new times to publish it"
        )));
    }
    if terms.mode == Mode::WaitingRoom && now >= starts_at {
        return Err(Problem::wrong_state(format!(
            "starts_at: has passed ({starts_at}), and a waiting room needs time for its line to \
             gather, so give the draft a later start to publish it"
        )));
    }
    Ok(())
}

/// Nobody may lose sight of an order, an entry or a place. Tickets are not stored, so a room that
/// has opened is taken to have some.
fn check_withdrawing(earlier: &Terms, sale: &Sale, now: Timestamp) -> Result<(), Problem> {
    let obstacle = if sale.order_count + sale.entries > 0 {
        "has an order or an entry; pause it instead"
    } else if sale.status == Status::Ended {
        "has ended; copy it instead"
    } else if earlier.mode == Mode::WaitingRoom && now >= earlier.room_opening() {
        "has opened its waiting room; pause it instead"
    } else {
        return Ok(());
    };
    Err(Problem::wrong_state(format!(
        "draft: cannot be set once the sale {obstacle}"
    )))
}
