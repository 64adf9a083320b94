//! The ledger's salt, which the first origin to need it makes.

use super::Ledger;
use super::sql::sql;
use crate::error::{Error, Result};
use crate::model::{Salt, random_secret};

pub async fn get(ledger: &Ledger) -> Result<&Salt> {
    ledger.salt.get_or_try_init(|| make_or_read(ledger)).await
}

async fn make_or_read(ledger: &Ledger) -> Result<Salt> {
    let query = sql!(
        "INSERT INTO salts (id, salt) VALUES (1, {new}) ON DUPLICATE KEY UPDATE id = id; \
         SELECT salt FROM salts WHERE id = 1",
        new = &random_secret()[..],
    );
    let mut results = ledger.writes.run(query).await?;
    results.skip()?;
    let bytes = results.first(|row| row.bytes("salt"))?;
    let bytes = bytes.ok_or_else(|| Error::Corrupt("the salt is missing".into()))?;
    Ok(Salt::new(bytes))
}
