//! The rows that come back from MySQL.

use std::str::FromStr;

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::timestamp::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::Row as _;
use sqlx::mysql::MySqlRow;

use crate::error::{Error, Result};
use crate::model::BuyerKey;

/// Each statement's rows, to be taken in the order of the statements.
pub struct Results(std::vec::IntoIter<Vec<MySqlRow>>);

impl Results {
    pub fn new(statements: Vec<Vec<MySqlRow>>) -> Self {
        Self(statements.into_iter())
    }

    pub fn append(&mut self, later: Self) {
        *self = Self::new(self.0.by_ref().chain(later.0).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_slice().is_empty()
    }

    /// Takes the next statement's rows.
    pub fn all<T>(&mut self, read: impl FnMut(Row<'_>) -> Result<T>) -> Result<Vec<T>> {
        let rows = self.0.next().ok_or_else(no_result)?;
        rows.iter().map(Row).map(read).collect()
    }

    pub fn first<T>(&mut self, read: impl FnMut(Row<'_>) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(read)?.into_iter().next())
    }

    /// The result of a query that always gives one value.
    pub fn value<T: FromStr>(&mut self) -> Result<T> {
        let value = self.first(|row| row.get(sqlx::Column::name(row.0.try_column(0)?)))?;
        value.ok_or_else(|| Error::Corrupt("a query gave no row".into()))
    }

    /// Passes over a statement that gives no rows.
    pub fn skip(&mut self) -> Result<()> {
        self.0.next().map(drop).ok_or_else(no_result)
    }

    /// Takes the last statement's rows out of turn.
    pub fn split_last(&mut self) -> Result<Self> {
        let rows = self.0.next_back().ok_or_else(no_result)?;
        Ok(Self::new(vec![rows]))
    }
}

fn no_result() -> Error {
    Error::Corrupt("a statement gave no result".into())
}

/// One row, whose columns are read by name. A value that is not of the type asked for is
/// [`Error::Corrupt`], and so is a NULL, except to the methods that say `optional`.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub &'a MySqlRow);

impl Row<'_> {
    pub fn optional<T: FromStr>(self, column: &str) -> Result<Option<T>> {
        self.decode(column, |bytes| str::from_utf8(bytes).ok()?.parse().ok())
    }

    pub fn get<T: FromStr>(self, column: &str) -> Result<T> {
        required(column, self.optional(column)?)
    }

    pub fn optional_json<T: DeserializeOwned>(self, column: &str) -> Result<Option<T>> {
        self.decode(column, |bytes| serde_json::from_slice(bytes).ok())
    }

    pub fn json<T: DeserializeOwned>(self, column: &str) -> Result<T> {
        required(column, self.optional_json(column)?)
    }

    pub fn optional_time(self, column: &str) -> Result<Option<Timestamp>> {
        Ok(self.optional(column)?.map(Timestamp::from_ms))
    }

    pub fn time(self, column: &str) -> Result<Timestamp> {
        self.get(column).map(Timestamp::from_ms)
    }

    pub fn flag(self, column: &str) -> Result<bool> {
        Ok(self.get::<u8>(column)? != 0)
    }

    pub fn optional_bytes<const N: usize>(self, column: &str) -> Result<Option<[u8; N]>> {
        self.decode(column, |bytes| bytes.try_into().ok())
    }

    pub fn bytes<const N: usize>(self, column: &str) -> Result<[u8; N]> {
        required(column, self.optional_bytes(column)?)
    }

    pub fn order_id(self, column: &str) -> Result<OrderId> {
        self.bytes(column).map(OrderId::from_bytes)
    }

    pub fn optional_key(self, column: &str) -> Result<Option<BuyerKey>> {
        Ok(self.optional_bytes(column)?.map(BuyerKey))
    }

    pub fn key(self, column: &str) -> Result<BuyerKey> {
        self.bytes(column).map(BuyerKey)
    }

    fn decode<T>(self, column: &str, decode: impl FnOnce(&[u8]) -> Option<T>) -> Result<Option<T>> {
        match self.0.try_get_unchecked::<Option<&[u8]>, _>(column)? {
            Some(bytes) => required(column, decode(bytes)).map(Some),
            None => Ok(None),
        }
    }
}

fn required<T>(column: &str, value: Option<T>) -> Result<T> {
    let kind = std::any::type_name::<T>();
    value.ok_or_else(|| Error::Corrupt(format!("{column} is not a {kind}")))
}
