//! What the gate's verdict and the ledger's review together mean.
//!
//! The ledger has the last word on refusals too. So a gate that is stale, in either direction,
//! costs some time and never a unit.

use doorbuster_shared::problem::{Code, Problem};

use super::purchase::Review;
use crate::model::{Decision, Route, Verdict};

/// What becomes of a purchase that has been reviewed.
#[derive(Debug)]
pub enum Next {
    Answer(Decision),
    /// Answer, and sync the gate: it sees fewer units than the ledger has.
    AnswerAndSync(Decision),
    /// Decide it under the sale's lock.
    Commit(Route),
}

pub fn next(verdict: Verdict, review: Review) -> Next {
    let refuse = |problem| Next::Answer(Decision::Refused(problem));
    match (verdict, review) {
        // A gate that failed over may have forgotten a winner.
        (_, Review::Known(decision)) => Next::Answer(decision),
        // It is in the stream, perhaps for an origin that has died. Committing it twice is
        // harmless.
        (Verdict::Passed | Verdict::Seen, _) => Next::Commit(Route::Stream),
        // This answer is final. Only under the lock is it certain that no commit of the link is
        // under way.
        (_, Review::WouldRefuse(refusal)) if refusal.code == Code::LinkExpired => {
            Next::Commit(Route::Direct)
        }
        // Only the gate knows of cooldowns.
        (Verdict::Cooldown { wait_ms }, _) => {
            let detail = "this sale asks for a pause between purchases";
            let mut refusal = Problem::rate_limited(detail, wait_ms);
            refusal.extra.cooldown = Some(true);
            refuse(refusal)
        }
        (_, Review::WouldRefuse(refusal)) => refuse(refusal),
        (Verdict::Unheard, Review::WouldAccept) => Next::Commit(Route::Direct),
        // The gate's counts only ever rise, so they are too high for a buyer whose order has
        // lapsed.
        (Verdict::AtLimit, Review::WouldAccept) => Next::Commit(Route::Direct),
        (Verdict::Full, Review::WouldAccept) => {
            refuse(Problem::busy("too many purchases are pending"))
        }
        // The units are in the stream for someone else, or the gate is stale.
        (Verdict::Refused, Review::WouldAccept) => {
            let busy = Problem::busy("the last units are spoken for, but not yet sold");
            Next::AnswerAndSync(Decision::Refused(busy))
        }
    }
}

#[cfg(test)]
mod tests {
    use doorbuster_shared::order_state::OrderState;

    use super::*;
    use crate::model::samples;

    fn outcome(verdict: Verdict, review: Review) -> String {
        match next(verdict, review) {
            Next::Answer(decision) => samples::name_of(&decision).into(),
            Next::AnswerAndSync(decision) => format!("{} + sync", samples::name_of(&decision)),
            Next::Commit(route) => format!("{route:?}"),
        }
    }

    #[test]
    fn every_verdict_with_every_review() {
        let reviews = [
            Review::Known(Decision::Again(samples::order(OrderState::Held).into())),
            Review::WouldRefuse(Problem::link_expired()),
            Review::WouldRefuse(Problem::sold_out(Vec::new(), false)),
            Review::WouldAccept,
        ];
        let cooldown = Verdict::Cooldown { wait_ms: 500 };
        for (verdict, expected) in [
            // The link is used | expired | sold out | acceptable.
            (Verdict::Passed, "again | Stream | Stream | Stream"),
            (Verdict::Seen, "again | Stream | Stream | Stream"),
            (Verdict::Refused, "again | Direct | sold_out | busy + sync"),
            (Verdict::AtLimit, "again | Direct | sold_out | Direct"),
            (Verdict::Full, "again | Direct | sold_out | busy"),
            (Verdict::Unheard, "again | Direct | sold_out | Direct"),
            (cooldown, "again | Direct | rate_limited | rate_limited"),
        ] {
            let outcomes = reviews.clone().map(|review| outcome(verdict, review));
            assert_eq!(outcomes.join(" | "), expected, "{verdict:?}");
        }
    }
}
