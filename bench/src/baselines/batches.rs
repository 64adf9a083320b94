//! Baseline 7's consumers, which move purchases from a Redis stream to MySQL, many to a statement.

use anyhow::Result;
use redis::{aio::MultiplexedConnection, cmd};
use sqlx::{AssertSqlSafe, MySqlPool};

use super::ledger::{self, HOLD_MS, LINES, Purchase};

/// A purchase leaves it only once it is committed, so an empty stream means that all are stored.
pub const STREAM: &str = "purchases";
/// One writes while the other waits for the disk, and a backlog has both cores.
pub const CONSUMERS: u32 = 2;
const GROUP: &str = "writers";
const MAX_BATCH_SIZE: usize = 1_000;

/// Its id, and its one field with the purchase.
type Record = (String, (String, Vec<u8>));

pub async fn create_stream(redis: &mut MultiplexedConnection) -> Result<()> {
    let mut create = cmd("XGROUP");
    create.arg(&["CREATE", STREAM, GROUP, "$", "MKSTREAM"]);
    Ok(create.exec_async(redis).await?)
}

/// Takes whatever is waiting as one batch, again and again.
pub async fn consume(number: u32, pool: MySqlPool, mut redis: MultiplexedConnection) -> Result<()> {
    let mut read = cmd("XREADGROUP");
    read.arg("GROUP").arg(GROUP).arg(number);
    read.arg("COUNT").arg(MAX_BATCH_SIZE);
    read.arg(&["BLOCK", "0", "STREAMS", STREAM, ">"]);
    loop {
        let ((_, records),): ((String, Vec<Record>),) = read.query_async(&mut redis).await?;
        let mut ids = Vec::new();
        let mut purchases = Vec::new();
        for (id, (_, purchase)) in records {
            ids.push(id);
            purchases.push(serde_json::from_slice(&purchase)?);
        }
        store(&pool, &purchases).await?;

        let mut forget = redis::pipe();
        forget.cmd("XACK").arg(STREAM).arg(GROUP).arg(&ids);
        forget.cmd("XDEL").arg(STREAM).arg(&ids);
        forget.exec_async(&mut redis).await?;
    }
}

/// One transaction, with one outbox row for all, as the product has. The statements are text, as
/// each size of batch would be prepared anew. What a buyer sent goes into them only as hex.
async fn store(pool: &MySqlPool, purchases: &[Purchase]) -> Result<()> {
    let now = harness::now().ms();
    let pay_by = now + HOLD_MS;
    let mut buyers = Vec::new();
    let mut orders = Vec::new();
    let mut notes = Vec::new();
    for purchase in purchases {
        let number = ledger::next_order_number();
        let id = literal(purchase.order_id.as_bytes());
        let key = literal(&purchase.buyer_key());
        let buyer = literal(purchase.buyer.id.as_str().as_bytes());
        let name = match &purchase.buyer.name {
            Some(name) => literal(name.as_str().as_bytes()),
            None => "NULL".into(),
        };
        buyers.push(format!("({key},{buyer},{name})"));
        orders.push(format!(
            "(1,{number},{id},{key},'held',1,{now},{pay_by},'{LINES}')"
        ));
        notes.push(ledger::held_note(number));
    }
    let inserts = format!(
        "INSERT INTO buyers (buyer_key, id, name) VALUES {buyers} \
           ON DUPLICATE KEY UPDATE name = VALUES(name); \
         INSERT INTO orders (sale_no, order_no, id, buyer_key, state, version, \
                             created_at_ms, pay_by_ms, order_lines) VALUES {orders}",
        buyers = buyers.join(","),
        orders = orders.join(","),
    );
    let mut transaction = pool.begin().await?;
    sqlx::raw_sql(AssertSqlSafe(inserts))
        .execute(&mut *transaction)
        .await?;
    ledger::insert_notes(&mut transaction, &notes.join(",")).await?;
    Ok(transaction.commit().await?)
}

fn literal(bytes: &[u8]) -> String {
    const_hex::encode_prefixed(bytes)
}
