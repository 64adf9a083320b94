//! The staff's keys.

use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::Name;

use super::Ledger;
use super::failures::{TIMEOUT, retrying, within};
use super::sql::sql;
use crate::error::Result;
use crate::model::staff::{KeyHash, MAX_STAFF, Member, Role};

/// Oldest first. One whose role only a newer origin knows is left out, and so opens nothing here.
pub async fn all(ledger: &Ledger) -> Result<Vec<(KeyHash, Member)>> {
    let query = sql!("SELECT id, name, role, key_hash, created_at_ms FROM staff ORDER BY id");
    let found = ledger.look_up(query).await?.all(|row| {
        let Ok(role) = row.get("role") else {
            return Ok(None);
        };
        let member = Member {
            id: row.get("id")?,
            name: row.get("name")?,
            role,
            created_at: row.time("created_at_ms")?,
        };
        Ok(Some((KeyHash(row.bytes("key_hash")?), member)))
    })?;
    Ok(found.into_iter().flatten().collect())
}

/// Gives the new member's id.
pub async fn add(
    ledger: &Ledger,
    name: &Name,
    role: Role,
    key: KeyHash,
    now: Timestamp,
) -> Result<u32> {
    // The lock comes first, so that the count sees every other member who is being added.
    let first = sql!(
        "INSERT INTO locks (name) VALUES ('staff') ON DUPLICATE KEY UPDATE name = name; \
         INSERT INTO staff (name, role, key_hash, created_at_ms) \
              VALUES ({name}, {role}, {key}, {now}); \
         SELECT LAST_INSERT_ID(); \
         SELECT COUNT(*) FROM staff",
        name,
        role = role.as_str(),
        key = &key.0[..],
        now,
    );
    let attempt = || async {
        let (transaction, mut results) = ledger.begin(first.clone()).await?;
        results.skip()?;
        results.skip()?;
        let id = results.value()?;
        if results.value::<u64>()? > MAX_STAFF {
            transaction.roll_back().await;
            let detail = format!("there are {MAX_STAFF} staff keys already; revoke one first");
            return Err(Problem::wrong_state(detail).into());
        }
        transaction.commit([]).await?;
        Ok(id)
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// Gives the name of the member who had that id.
pub async fn remove(ledger: &Ledger, id: u32) -> Result<Name> {
    let statements = sql!(
        "SELECT name FROM staff WHERE id = {id}; DELETE FROM staff WHERE id = {id}",
        id
    );
    let mut results = ledger.writes.run(statements).await?;
    let name = results.first(|row| row.get("name"))?;
    Ok(name.ok_or_else(|| Problem::not_found("member of the staff"))?)
}
