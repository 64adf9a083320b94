//! Purchases, a batch at a time: committed under the sale's lock, or reviewed without it.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;

use super::failures::{TIMEOUT, is_lock_refused, retrying, within};
use super::history::Reading;
use super::lock::{self, Locked};
use super::rows::Results;
use super::sales::{self, Locking};
use super::shares::{self, Wanted};
use super::sql::sql;
use super::transaction::Transaction;
use super::turns::Side;
use super::{Ledger, apply};
use crate::error::Result;
use crate::model::{Change, Changed, Decision, Purchase, Route, Ruling, StoredSale};
use crate::rules::{self, purchase::Review};

/// Purchases of one sale, in the order that they are to be decided.
pub struct SaleBatch {
    pub sale_no: u32,
    pub purchases: Vec<(Arc<Purchase>, Route)>,
}

/// What became of one batch in a transaction that it shared with other sales'.
pub enum SharedCommit {
    /// With a decision for each purchase.
    Committed(Changed<Vec<Decision>>),
    /// Nothing of it was written: a row that it needs is locked, or its sale cannot be read.
    LeftOut,
}

/// Commits one sale's batch, waiting for the sale's lock if need be.
pub async fn commit(ledger: &Ledger, batch: &SaleBatch) -> Result<Changed<Vec<Decision>>> {
    let batches = std::slice::from_ref(batch);
    let reading = Reading::new(ledger, &all_purchases(batches));
    let orders = reading.select();
    let attempt = || async {
        let Locked {
            transaction,
            stored,
            now,
            results,
        } = lock::begin(ledger, batch.sale_no, &orders).await?;
        decide_and_commit(transaction, batches, &reading, vec![stored], results, now).await
    };
    let in_turn = ledger
        .turns
        .run(batch.sale_no, Side::Buyers, retrying(attempt));
    match within(TIMEOUT, in_turn).await?.pop() {
        Some(SharedCommit::Committed(committed)) => Ok(committed),
        _ => Err(Problem::not_found("sale").into()),
    }
}

/// Commits the batches of different sales together, with an outcome for each. It waits for no sale
/// and no buyer.
pub async fn commit_shared(ledger: &Ledger, batches: &[SaleBatch]) -> Result<Vec<SharedCommit>> {
    let sale_nos: Vec<u32> = batches.iter().map(|batch| batch.sale_no).collect();
    let reading = Reading::new(ledger, &all_purchases(batches));
    let attempt = || async {
        let lock_buyers = sql!(
            "SELECT 1 FROM buyers FORCE INDEX (PRIMARY) \
              WHERE buyer_key IN ({buyers}) FOR UPDATE NOWAIT",
            buyers = reading.buyers(),
        );
        let first = sales::select(&sale_nos, Locking::Skip)
            .then(reading.select())
            .then(lock_buyers);
        let (mut transaction, mut results) = match ledger.begin(first).await {
            Err(error) if is_lock_refused(&error) => {
                return Ok(batches.iter().map(|_| SharedCommit::LeftOut).collect());
            }
            begun => begun?,
        };
        let found = sales::take(ledger, &mut results, |query| transaction.run(query)).await?;
        decide_and_commit(
            transaction,
            batches,
            &reading,
            found.sales,
            results,
            found.now,
        )
        .await
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// The only way that a purchase becomes an order.
///
/// The transaction holds the row locks of `locked`, and `results` begins with those of `reading`.
/// It writes the buyers, the orders, the items' counters, the sales' versions and the events, all
/// or none. A batch whose sale is not in `locked` is left out.
///
/// After an error the commit may have happened or not. Deciding the same purchases again is
/// harmless: a link that has made an order leads back to it.
async fn decide_and_commit(
    mut transaction: Transaction<'_>,
    batches: &[SaleBatch],
    reading: &Reading<'_>,
    locked: Vec<StoredSale>,
    mut results: Results,
    now: Timestamp,
) -> Result<Vec<SharedCommit>> {
    // Read.
    let (mut histories, rest) = reading.take(&locked, &mut results)?;
    if let Some(query) = rest {
        histories.take(&mut transaction.run(query).await?)?;
    }

    // Decide.
    let mut locked: HashMap<u32, _> = locked.into_iter().map(|it| (it.sale_no, it)).collect();
    let mut rulings = Vec::new();
    for batch in batches {
        let Some(stored) = locked.remove(&batch.sale_no) else {
            rulings.push(None);
            continue;
        };
        let mut history = histories.remove(batch.sale_no);
        let wanted = Wanted::by_buyers(&stored, batch.purchases.iter().map(|(it, _)| &**it));
        history.shares = shares::read(&mut transaction, &stored, &wanted).await?;
        let ruling = rules::purchase::decide(stored, history, &batch.purchases, now)?;
        rulings.push(Some(ruling));
    }

    // Write.
    let changes: Vec<&Change> = rulings.iter().flatten().map(|it| &it.change).collect();
    let statements = apply::statements(&changes);
    if statements.is_empty() {
        transaction.roll_back().await;
    } else {
        transaction.commit(statements).await?;
    }

    let outcome = |ruling| match ruling {
        Some(Ruling { change, value }) => {
            let stored = Arc::new(change.stored);
            SharedCommit::Committed(Changed { value, stored })
        }
        None => SharedCommit::LeftOut,
    };
    Ok(rulings.into_iter().map(outcome).collect())
}

/// Says what a commit would make of each purchase. It takes no lock and writes nothing.
pub async fn review(
    ledger: &Ledger,
    sale_no: u32,
    purchases: &[&Purchase],
) -> Result<Changed<Vec<Review>>> {
    let in_sale: Vec<_> = purchases.iter().map(|&it| (sale_no, it)).collect();
    let reading = Reading::new(ledger, &in_sale);
    // Stock first: whoever took the last unit is then sure to be in the history.
    let query = sales::select(&[sale_no], Locking::None).then(reading.select());
    let mut results = ledger.writes.run(query).await?;
    let found = sales::take(ledger, &mut results, |query| ledger.writes.run(query)).await?;
    let (stored, now) = found.only()?;
    let (mut histories, rest) = reading.take(std::slice::from_ref(&stored), &mut results)?;
    if let Some(query) = rest {
        histories.take(&mut ledger.writes.run(query).await?)?;
    }

    let mut history = histories.remove(sale_no);
    let wanted = Wanted::by_buyers(&stored, purchases.iter().copied());
    if let Some(query) = shares::select(&stored, &wanted) {
        history.shares = shares::take(&mut ledger.writes.run(query).await?)?;
    }
    let review = |it: &&Purchase| rules::purchase::review(&stored, &history, it, now);
    Ok(Changed {
        value: purchases.iter().map(review).collect(),
        stored: Arc::new(stored),
    })
}

/// Each with the number of its sale.
fn all_purchases(batches: &[SaleBatch]) -> Vec<(u32, &Purchase)> {
    let mut all = Vec::new();
    for SaleBatch { sale_no, purchases } in batches {
        all.extend(
            purchases
                .iter()
                .map(|(purchase, _)| (*sale_no, &**purchase)),
        );
    }
    all
}
