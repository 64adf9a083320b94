//! The sketches of who has asked for a sale. They are written without the sale's lock, so they hold
//! up no purchase.

use std::collections::BTreeMap;

use doorbuster_shared::interest::{Mark, Sketch, Subject};
use sqlx::Row as _;

use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::ledger::failures::{TIMEOUT, within};
use crate::ledger::rows::{Results, Row};
use crate::ledger::sql::{Sql, new_row, sql, upsert};
use crate::model::report::Sketches;

/// Adds the marks in one transaction, and gives their subjects' sketches as they then are. A sale
/// that has been deleted gets none.
///
/// After an error they may have been added or not, and to add them again does no harm.
pub async fn merge(
    ledger: &Ledger,
    sale_no: u32,
    marks: &BTreeMap<Subject, Vec<Mark>>,
) -> Result<Sketches> {
    within(TIMEOUT, merge_under_lock(ledger, sale_no, marks)).await
}

async fn merge_under_lock(
    ledger: &Ledger,
    sale_no: u32,
    marks: &BTreeMap<Subject, Vec<Mark>>,
) -> Result<Sketches> {
    // The first statement locks the row of the whole sale, and so waits for a deletion too.
    let query = sql!(
        "INSERT INTO interest (sale_no, sku, marks) VALUES ({sale_no}, '', '') \
             ON DUPLICATE KEY UPDATE sale_no = sale_no; \
         SELECT COUNT(*) FROM sales WHERE sale_no = {sale_no}; \
         {select} AND sku IN ({names})",
        sale_no,
        select = select(sale_no),
        names = Sql::list(marks.keys().map(Subject::name)),
    );
    let (transaction, mut results) = ledger.begin(query).await?;
    results.skip()?;
    if results.value::<u8>()? == 0 {
        transaction.roll_back().await;
        return Ok(Sketches::new());
    }

    let mut sketches = take(&mut results)?;
    let mut changed = Vec::new();
    for (subject, marks) in marks {
        let sketch = sketches.entry(subject.clone());
        let sketch = sketch.or_insert_with(|| Sketch::new(subject));
        if sketch.merge(marks) {
            let bytes = sketch.to_bytes();
            changed.push(new_row!(sale_no, sku = subject.name(), marks = &bytes[..]));
        }
    }
    transaction.commit(upsert("interest", changed)).await?;
    Ok(sketches)
}

/// For [`take`].
pub(super) fn select(sale_no: u32) -> Sql {
    sql!(
        "SELECT sku, marks FROM interest WHERE sale_no = {sale_no}",
        sale_no
    )
}

pub(super) fn take(results: &mut Results) -> Result<Sketches> {
    Ok(results.all(read)?.into_iter().collect())
}

fn read(row: Row<'_>) -> Result<(Subject, Sketch)> {
    let corrupt = || Error::Corrupt("a sketch of who asked is damaged".into());
    let subject = Subject::named(&row.get::<String>("sku")?).ok_or_else(corrupt)?;
    let bytes = row.0.try_get_unchecked("marks")?;
    let sketch = Sketch::from_bytes(&subject, bytes).ok_or_else(corrupt)?;
    Ok((subject, sketch))
}
