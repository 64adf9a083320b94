//! Which charges need Stripe's attention, and which origin gives it. None of this takes a sale's
//! lock, and none of it changes an order.

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::timestamp::Timestamp;

use super::Ledger;
use super::failures::{TIMEOUT, retrying, within};
use super::rows::Results;
use super::sql::{Sql, now_ms, set, sql};
use crate::error::Result;

/// A shopper who waits on the order's page has Stripe asked this often.
const HASTEN_EVERY_MS: i64 = 2_000;
/// A call that has been owed this long is put before the staff.
const OVERDUE_MS: i64 = 60_000;
const ERROR_CHARS: usize = 255;
const ORDERS_NAMED: usize = 5;

/// A charge that no other origin will attend to while its lease is renewed.
#[derive(Clone, Copy)]
pub struct Leased {
    pub order_id: OrderId,
    pub failures: u32,
    /// The ledger's time.
    pub at: Timestamp,
}

/// How many charges to lease, and for how long.
#[derive(Clone, Copy)]
pub struct Room {
    pub in_all: usize,
    /// Of those that are only due for a sweep.
    pub for_sweeps: usize,
    pub lease_ms: i64,
}

/// Those that are owed a call come first, then those with a sign of news, and then the sweep.
pub async fn lease(ledger: &Ledger, room: Room) -> Result<Vec<Leased>> {
    let due = |column, index, limit: usize| {
        sql!(
            "SELECT order_id, failures, {now} AS now_ms FROM charges FORCE INDEX ({index}) \
              WHERE {column} <= {now} AND leased_until_ms <= {now} \
              ORDER BY {column} LIMIT {limit} FOR UPDATE SKIP LOCKED",
            column = Sql::name(column),
            index = Sql::name(index),
            now = now_ms(),
            limit,
        )
    };
    let attempt = || async {
        let queries = due("owed_at_ms", "by_owed", room.in_all)
            .then(due("woken_at_ms", "by_woken", room.in_all))
            .then(due("sweep_at_ms", "by_sweep", room.for_sweeps));
        let (transaction, mut results) = ledger.begin(queries).await?;
        let mut leased: Vec<Leased> = Vec::new();
        for _query in 0..3 {
            for found in take_due(&mut results)? {
                if leased.iter().all(|it| it.order_id != found.order_id) {
                    leased.push(found);
                }
            }
        }
        leased.truncate(room.in_all);
        if leased.is_empty() {
            transaction.roll_back().await;
        } else {
            let ids = leased.iter().map(|it| it.order_id);
            transaction.commit([leasing(ids, room.lease_ms)]).await?;
        }
        Ok(leased)
    };
    within(TIMEOUT, retrying(attempt)).await
}

fn take_due(results: &mut Results) -> Result<Vec<Leased>> {
    results.all(|row| {
        Ok(Leased {
            order_id: row.order_id("order_id")?,
            failures: row.get("failures")?,
            at: row.time("now_ms")?,
        })
    })
}

pub async fn renew(ledger: &Ledger, order_id: OrderId, lease_ms: i64) -> Result<()> {
    write(ledger, leasing([order_id], lease_ms)).await
}

fn leasing(ids: impl IntoIterator<Item = OrderId>, lease_ms: i64) -> Sql {
    sql!(
        "UPDATE charges FORCE INDEX (PRIMARY) SET leased_until_ms = {now} + {lease_ms} \
          WHERE order_id IN ({ids})",
        now = now_ms(),
        lease_ms,
        ids = Sql::list(ids),
    )
}

/// Ends a lease in which Stripe has answered. A sign of news that came during it is kept, and so is
/// the sweep of a page that was opened during it.
pub async fn finish(
    ledger: &Ledger,
    leased: Leased,
    session_id: &str,
    sweep_in_ms: Option<i64>,
) -> Result<()> {
    let now = now_ms();
    let assignments = set!(
        woken_at_ms = sql!("IF(woken_at_ms < {at}, NULL, woken_at_ms)", at = leased.at),
        sweep_at_ms = sql!(
            "IF(session_id = {session_id}, {now} + {sweep_in_ms}, sweep_at_ms)",
            session_id,
            now,
            sweep_in_ms,
        ),
        looked_at_ms = now,
        leased_until_ms = 0_u32,
        failures = 0_u32,
        last_error = None::<String>,
    );
    update(ledger, assignments, of_order(leased.order_id)).await
}

/// Ends a lease in which it has not. A call that is owed, or a sign of news, stays due. The sweep
/// waits as long again as Stripe has not answered, so that charges which it will never know of, as
/// after a change of account, do not crowd out the others.
pub async fn fail(ledger: &Ledger, leased: Leased, cause: &str, retry_in_ms: i64) -> Result<()> {
    let assignments = set!(
        leased_until_ms = sql!("{now} + {retry_in_ms}", now = now_ms(), retry_in_ms),
        sweep_at_ms = sql!(
            "GREATEST(sweep_at_ms, 2 * {now} - looked_at_ms)",
            now = now_ms()
        ),
        failures = leased.failures.saturating_add(1),
        last_error = cause.chars().take(ERROR_CHARS).collect::<String>(),
    );
    update(ledger, assignments, of_order(leased.order_id)).await
}

/// Stripe has reported something of the session or the payment that has this id.
pub async fn wake(ledger: &Ledger, stripe_id: &str) -> Result<()> {
    let query = sql!(
        "SELECT order_id FROM charges WHERE session_id = {stripe_id} UNION \
         SELECT order_id FROM charges WHERE payment_id = {stripe_id}",
        stripe_id,
    );
    let mut results = ledger.look_up(query).await?;
    match results.first(|row| row.order_id("order_id"))? {
        Some(id) => update(ledger, set!(woken_at_ms = now_ms()), of_order(id)).await,
        None => Ok(()),
    }
}

/// The shopper is waiting for news.
pub async fn hasten(ledger: &Ledger, order_id: OrderId) -> Result<()> {
    let matching = sql!("order_id = {order_id} AND woken_at_ms IS NULL", order_id);
    let soon = sql!(
        "GREATEST({now}, looked_at_ms + {every_ms})",
        now = now_ms(),
        every_ms = HASTEN_EVERY_MS,
    );
    update(ledger, set!(woken_at_ms = soon), matching).await
}

fn of_order(order_id: OrderId) -> Sql {
    Sql::assignment("order_id", &order_id)
}

async fn update(ledger: &Ledger, assignments: Sql, matching: Sql) -> Result<()> {
    let statement = sql!(
        "UPDATE charges FORCE INDEX (PRIMARY) SET {assignments} WHERE {matching}",
        assignments,
        matching,
    );
    write(ledger, statement).await
}

async fn write(ledger: &Ledger, statement: Sql) -> Result<()> {
    let attempt = || ledger.writes.run(statement.clone());
    within(TIMEOUT, retrying(attempt)).await.map(drop)
}

/// Charges that the staff should look at.
pub struct Trouble {
    pub count: u64,
    /// The first few, each with the cause of its last failed attempt.
    pub orders: Vec<(OrderId, Option<String>)>,
}

pub struct Troubles {
    pub failed_refunds: Trouble,
    pub overdue_calls: Trouble,
}

/// In one sale, or in all.
pub async fn troubles(ledger: &Ledger, sale_no: Option<u32>) -> Result<Troubles> {
    let in_sale = sale_no.map(|sale_no| sql!("AND sale_no + 0 = {sale_no}", sale_no));
    let select = |matching: Sql| {
        sql!(
            "SELECT COUNT(*) FROM charges WHERE {matching} {in_sale}; \
             SELECT order_id, last_error FROM charges WHERE {matching} {in_sale} LIMIT {limit}",
            matching,
            in_sale = in_sale.clone().unwrap_or_default(),
            limit = ORDERS_NAMED,
        )
    };
    let overdue = sql!(
        "owed_at_ms < {now} - {overdue_ms}",
        now = now_ms(),
        overdue_ms = OVERDUE_MS,
    );
    let query = select(sql!("refund_failed = TRUE")).then(select(overdue));
    let mut results = ledger.read(query).await?;
    let mut take = || -> Result<Trouble> {
        let count = results.value()?;
        let orders =
            results.all(|row| Ok((row.order_id("order_id")?, row.optional("last_error")?)))?;
        Ok(Trouble { count, orders })
    };
    Ok(Troubles {
        failed_refunds: take()?,
        overdue_calls: take()?,
    })
}
