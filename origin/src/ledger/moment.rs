//! A long read of one sale, which sees the ledger as it was at one moment and takes no lock.

use doorbuster_shared::timestamp::Timestamp;

use super::Ledger;
use super::pool::Lease;
use super::sales::{self, Locking};
use super::sql::sql;
use crate::error::Result;
use crate::model::StoredSale;

pub struct Moment<'a> {
    /// Whatever is read on it agrees with `stored`. Give it to [`end`] afterwards.
    pub snapshot: Lease<'a>,
    pub stored: StoredSale,
    pub now: Timestamp,
}

/// It fails if the sale is not there, or cannot be read. The caller sets the time-out.
pub async fn begin(ledger: &Ledger, sale_no: u32) -> Result<Moment<'_>> {
    let mut snapshot = ledger.lists.acquire().await?;
    let begin =
        sql!("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY");
    snapshot.run(begin).await?;
    let query = sales::select(&[sale_no], Locking::None);
    let mut results = snapshot.run(query).await?;
    let found = sales::take(ledger, &mut results, |query| snapshot.run(query)).await?;
    let (stored, now) = found.only()?;
    Ok(Moment {
        snapshot,
        stored,
        now,
    })
}

pub async fn end(mut snapshot: Lease<'_>) -> Result<()> {
    snapshot.run(sql!("COMMIT")).await?;
    snapshot.release();
    Ok(())
}
