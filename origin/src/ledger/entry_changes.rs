//! Entering, leaving the queue, and offering it freed units, each under the sale's lock.

use std::collections::BTreeSet;

use doorbuster_shared::ids::BuyerId;
use doorbuster_shared::problem::Problem;

use super::lock::Lock;
use super::shares::{self, Wanted};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, entries, history, places};
use crate::error::Result;
use crate::model::{BuyerKey, Changed, EntryRow, Purchase};
use crate::rules;
use crate::rules::entry::Entered;
use crate::rules::waitlist::{Candidates, OfferRound, Offered};

/// Entries considered in one step of a round of offers.
const CANDIDATES: usize = 500;

/// One transaction, with an outcome for each request.
pub async fn enter(
    ledger: &Ledger,
    sale_no: u32,
    requests: &[&Purchase],
) -> Result<Changed<Vec<Entered<EntryRow>>>> {
    let buyers = Sql::list(requests.iter().map(|request| request.buyer_key));
    let is_by_key = requests.iter().any(|request| request.line_key.is_some());
    let mut lock = Lock::new(Side::Buyers, sale_no);
    if is_by_key {
        lock = lock.reading(places::select_ranks(sale_no));
    }
    lock.reading(entries::select_of(sale_no, &buyers))
        .reading(history::select(sale_no, &buyers))
        .reading_later(|stored| {
            shares::select(stored, &Wanted::by_buyers(stored, requests.iter().copied()))
        })
        .change(ledger, |stored, results, now| {
            let mut ranks = BTreeSet::new();
            if is_by_key {
                ranks.extend(results.all(|row| row.get::<u64>("rank_no"))?);
            }
            let earlier = results.all(entries::read)?;
            let mut history = history::take(sale_no, results)?;
            history.shares = shares::take(results)?;
            Ok(rules::entry::enter(
                stored, earlier, ranks, history, requests, now,
            ))
        })
        .await
}

/// Takes the buyer's latest entry out of the queue.
pub async fn leave(ledger: &Ledger, sale_no: u32, buyer: &BuyerId) -> Result<Changed<EntryRow>> {
    let buyers = Sql::list([BuyerKey::of(buyer)]);
    Lock::new(Side::Entrant, sale_no)
        .reading(entries::select_of(sale_no, &buyers))
        .change(ledger, |stored, results, now| {
            let latest = results.all(entries::read)?.pop();
            let latest = latest.ok_or_else(|| Problem::not_found("entry"))?;
            Ok(rules::waitlist::leave(stored, latest, now)?)
        })
        .await
}

/// Takes one step of a round: searches the queue without the lock, and then, with it, reads again
/// what the search found.
pub async fn offer(ledger: &Ledger, sale_no: u32, round: &OfferRound) -> Result<Changed<Offered>> {
    let might_fit = first_line_is_within(&round.budget);
    let found = places::waiting(ledger, sale_no, round.after_rank, &might_fit, CANDIDATES).await?;
    let stopped_at = found.get(CANDIDATES - 1).map(|last| last.rank);
    let buyers = Sql::list(found.iter().map(|waiting| waiting.buyer_key));
    let entry_nos = found.iter().map(|waiting| waiting.entry_no);
    let wanted = Wanted {
        ids: found.iter().map(|waiting| waiting.id).collect(),
        keys: Vec::new(),
    };
    let count_newcomers = sql!(
        "SELECT COUNT(*) FROM places FORCE INDEX (PRIMARY) \
          WHERE sale_no = {sale_no} AND entry_no > {known} AND state = 'waiting' AND {might_fit}",
        sale_no,
        known = round.known_entries,
        might_fit,
    );
    Lock::new(Side::Upkeep, sale_no)
        .reading(entries::select_numbered(sale_no, entry_nos))
        .reading(history::select(sale_no, &buyers))
        .reading(count_newcomers)
        .reading_later(|stored| shares::select(stored, &wanted))
        .change(ledger, |stored, results, now| {
            let mut candidates = Candidates {
                entries: results.all(entries::read)?,
                history: history::take(sale_no, results)?,
                has_newcomers: results.value::<u64>()? > 0,
                stopped_at,
            };
            candidates.history.shares = shares::take(results)?;
            Ok(rules::waitlist::offer(
                stored,
                round.clone(),
                candidates,
                now,
            )?)
        })
        .await
}

/// A condition on `places`, which its index alone can answer.
fn first_line_is_within(budget: &[Option<u64>]) -> Sql {
    let most = u64::from(u16::MAX);
    let units = budget.iter().map(|units| units.unwrap_or(most).min(most));
    sql!(
        "quantity <= ELT(item + 1, {units}) + 0",
        units = Sql::list(units)
    )
}
