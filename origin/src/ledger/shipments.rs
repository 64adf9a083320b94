//! Shipping many orders, all or none.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::problem::Problem;

use super::failures::{TIMEOUT, is_lock_refused, retrying, within};
use super::orders::{self, By};
use super::sales::{self, Locking};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, apply, lock, order_changes};
use crate::error::{Error, Result};
use crate::model::{Change, Commit, History, OrderRequest, OrderRow, Ruling, Shipped, StoredSale};
use crate::rules;

/// Between tries, when one of the other sales is locked.
const PAUSE: Duration = Duration::from_millis(50);

pub struct Outcome {
    /// For each request, in order.
    pub answers: Vec<Result<Shipped, Problem>>,
    /// The sales as the commit has left them. None if there was no commit.
    pub sales: Vec<Arc<StoredSale>>,
}

/// Decides requests to ship, of any sales, in one transaction. After an error the commit may have
/// happened or not, and it is harmless to ask again.
pub async fn ship_all(
    ledger: &Ledger,
    requests: &[OrderRequest],
    commit: Commit,
) -> Result<Outcome> {
    let sale_of = order_changes::sales_of(ledger, requests.iter().map(|it| it.id)).await?;
    let mut positions_by_sale = BTreeMap::<u32, Vec<usize>>::new();
    for (position, request) in requests.iter().enumerate() {
        if let Some(&sale_no) = sale_of.get(&request.id) {
            positions_by_sale.entry(sale_no).or_default().push(position);
        }
    }
    let upload = Upload {
        requests,
        positions_by_sale,
        commit,
    };
    let Some(&newest) = upload.positions_by_sale.keys().next_back() else {
        return Ok(upload.nothing_found());
    };
    let attempt = || async {
        loop {
            match upload.try_once(ledger, newest).await {
                Err(error) if is_lock_refused(&error) => tokio::time::sleep(PAUSE).await,
                outcome => return outcome,
            }
        }
    };
    let in_turn = ledger.turns.run(newest, Side::Orders, retrying(attempt));
    Box::pin(within(TIMEOUT, in_turn)).await
}

struct Upload<'a> {
    requests: &'a [OrderRequest],
    /// Where each sale's requests stand among them.
    positions_by_sale: BTreeMap<u32, Vec<usize>>,
    commit: Commit,
}

impl Upload<'_> {
    fn nothing_found(&self) -> Outcome {
        Outcome {
            answers: vec![Err(Problem::not_found("order")); self.requests.len()],
            sales: Vec::new(),
        }
    }

    /// It waits only for the newest sale, which is the likeliest to be busy, and takes the others
    /// if they are free. So it never waits for one sale while it holds another.
    async fn try_once(&self, ledger: &Ledger, newest: u32) -> Result<Outcome> {
        // Read.
        let mut transaction = lock::begin(ledger, newest, &Sql::default())
            .await?
            .transaction;
        let sale_nos = Vec::from_iter(self.positions_by_sale.keys().copied());
        let ids = Sql::list(self.requests.iter().map(|request| request.id));
        let reads = sales::select(&sale_nos, Locking::Refuse)
            .then(orders::select(By::Id, sql!("o.id IN ({ids})", ids)));
        let mut results = transaction.run(reads).await?;
        let found = sales::take(ledger, &mut results, |query| transaction.run(query)).await?;
        if let Some(cause) = found.unreadable.into_values().next() {
            return Err(Error::UnreadableSale(cause));
        }
        let mut rows = results.all(orders::read)?;

        // Decide.
        let mut outcome = self.nothing_found();
        let mut standings = HashMap::from_iter(rows.iter().map(|row| (row.id, Standing::of(row))));
        let mut changes = Vec::new();
        for stored in found.sales {
            let positions = &self.positions_by_sale[&stored.sale_no];
            let requests: Vec<_> = positions.iter().map(|&at| &self.requests[at]).collect();
            let its_rows = rows
                .extract_if(.., |row| row.sale_no == stored.sale_no)
                .collect();
            let Ruling { change, value } =
                rules::order::change(stored, its_rows, History::default(), &requests, found.now)?;
            for (&position, answer) in positions.iter().zip(value) {
                outcome.answers[position] = answer.map(|row| effect(&mut standings, &row));
            }
            changes.push(change);
        }

        // Write.
        if self.commit == Commit::Never || outcome.answers.iter().any(Result::is_err) {
            transaction.roll_back().await;
            return Ok(outcome);
        }
        let all: Vec<&Change> = changes.iter().collect();
        transaction.commit(apply::statements(&all)).await?;
        outcome.sales = changes.into_iter().map(|it| it.stored.into()).collect();
        Ok(outcome)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Standing {
    state: OrderState,
    version: u32,
}

impl Standing {
    fn of(row: &OrderRow) -> Self {
        Self {
            state: row.state,
            version: row.version,
        }
    }
}

/// Compares the order with how it stood before this request, and notes how it stands now.
fn effect(standings: &mut HashMap<OrderId, Standing>, row: &OrderRow) -> Shipped {
    match standings.insert(row.id, Standing::of(row)) {
        Some(before) if before.version == row.version => Shipped::Unchanged,
        Some(before) if before.state == row.state => Shipped::Corrected,
        _ => Shipped::Newly,
    }
}
