//! SQL text that values cannot break out of, and the rows that come back.
//!
//! A batch has a different number of values each time, so it gains nothing from a prepared
//! statement; and as text, several statements share one round trip, which shortens the time that a
//! sale's lock is held. The only way in for a value is [`Literal`], which writes a number, hex
//! digits, or a quoted word of letters, digits and `_.-`.

use std::fmt::{self, Display, Formatter, Write};
use std::str::FromStr;
use std::time::Duration;

use doorbuster_shared::ids::{BuyerId, IdempotencyKey, OrderId, PaymentId, SaleId, Sku};
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::values::{Limit, Metadata, Name, Price};
use doorbuster_shared::{
    entry::EntryState, event::DeliveryState, input::to_json, timestamp::Timestamp,
};
use futures_util::TryStreamExt;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::mysql::MySqlRow;
use sqlx::{AssertSqlSafe, Either, MySqlConnection, Row};

use crate::error::{Error, Result};

/// Like `format!`, with every argument written as a [`Literal`].
macro_rules! sql {
    ($text:literal $(, $value:expr)* $(,)?) => {{
        // `concat!` switches off `{name}` captures, which would go round `Literal`. The block drops
        // the formatting arguments, which are not `Send`, before any `await` around it.
        $crate::ledger::sql::Sql::from_macro(format_args!(concat!($text) $(, $crate::ledger::sql::Escaped(&$value))*))
    }};
}
pub(super) use sql;

#[derive(Clone, Default)]
pub struct Sql(String);

impl Sql {
    pub fn from_macro(text: fmt::Arguments<'_>) -> Self {
        Self(text.to_string())
    }

    /// The values with commas between. None gives `NULL`, so that `IN ({})` matches nothing.
    pub fn list<T: Literal>(values: impl IntoIterator<Item = T>) -> Self {
        Self::joined(",", values)
    }

    pub fn joined<T: Literal>(joint: &'static str, values: impl IntoIterator<Item = T>) -> Self {
        let mut text = String::new();
        for value in values {
            let joint = if text.is_empty() { "" } else { joint };
            write!(text, "{joint}{}", Escaped(&value)).expect("a String takes any text");
        }
        Self(if text.is_empty() { "NULL".into() } else { text })
    }

    /// Adds a statement.
    pub fn then(mut self, next: Self) -> Self {
        if !self.0.is_empty() && !next.0.is_empty() {
            self.0.push(';');
        }
        self.0.push_str(&next.0);
        self
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Runs the statements in one round trip. The first that fails stops the rest.
    pub async fn run(self, connection: &mut MySqlConnection) -> Result<Results> {
        let mut sets = Vec::new();
        let mut rows = Vec::new();
        let mut stream = sqlx::raw_sql(AssertSqlSafe(self.0)).fetch_many(connection);
        while let Some(part) = stream.try_next().await? {
            match part {
                Either::Right(row) => rows.push(row),
                Either::Left(_) => sets.push(std::mem::take(&mut rows)),
            }
        }
        Ok(Results(sets.into_iter()))
    }

    /// Runs one query, and keeps one row in memory at a time. It fails if a row takes longer than
    /// `patience` to come.
    pub async fn for_each(
        self,
        connection: &mut MySqlConnection,
        patience: Duration,
        mut visit: impl FnMut(&mut Columns<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut rows = sqlx::raw_sql(AssertSqlSafe(self.0)).fetch(connection);
        while let Some(row) = super::within(patience, async { Ok(rows.try_next().await?) }).await? {
            visit(&mut Columns { row: &row, next: 0 })?;
        }
        Ok(())
    }
}

/// Each statement's rows, to be taken in order.
pub struct Results(std::vec::IntoIter<Vec<MySqlRow>>);

impl Results {
    pub fn all<T>(
        &mut self,
        mut read: impl FnMut(&mut Columns<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let rows = self
            .0
            .next()
            .ok_or_else(|| Error::Corrupt("a statement gave no result".into()))?;
        rows.iter()
            .map(|row| read(&mut Columns { row, next: 0 }))
            .collect()
    }

    /// Takes the last statement's rows out of turn.
    pub fn split_last(&mut self) -> Result<Self> {
        let rows = self
            .0
            .next_back()
            .ok_or_else(|| Error::Corrupt("a statement gave no result".into()))?;
        Ok(Self(vec![rows].into_iter()))
    }

    /// Passes over a statement that gives no rows.
    pub fn skip(&mut self) -> Result<()> {
        self.all(|_| Ok(())).map(drop)
    }

    pub fn first<T>(
        &mut self,
        read: impl FnMut(&mut Columns<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(read)?.into_iter().next())
    }

    /// The result of a query that always gives one value.
    pub fn value<T: FromStr>(&mut self) -> Result<T> {
        self.first(|row| row.get())?
            .ok_or_else(|| Error::Corrupt("a query gave no row".into()))
    }
}

/// One row's columns, to be taken in order.
pub struct Columns<'a> {
    row: &'a MySqlRow,
    next: usize,
}

impl Columns<'_> {
    fn decode<T>(&mut self, decode: impl FnOnce(&[u8]) -> Option<T>) -> Result<Option<T>> {
        self.next += 1;
        let bytes: Option<&[u8]> = self.row.try_get_unchecked(self.next - 1)?;
        bytes
            .map(|bytes| decode(bytes).ok_or_else(|| self.corrupt::<T>()))
            .transpose()
    }

    fn corrupt<T>(&self) -> Error {
        let column = sqlx::Column::name(self.row.column(self.next - 1));
        Error::Corrupt(format!("{column} is not a {}", std::any::type_name::<T>()))
    }

    pub fn optional<T: FromStr>(&mut self) -> Result<Option<T>> {
        self.decode(|bytes| str::from_utf8(bytes).ok()?.parse().ok())
    }

    pub fn get<T: FromStr>(&mut self) -> Result<T> {
        self.optional()?.ok_or_else(|| self.corrupt::<T>())
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.decode(|bytes| serde_json::from_slice(bytes).ok())
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.optional_json()?.ok_or_else(|| self.corrupt::<T>())
    }

    pub fn optional_time(&mut self) -> Result<Option<Timestamp>> {
        Ok(self.optional()?.map(Timestamp::from_ms))
    }

    pub fn time(&mut self) -> Result<Timestamp> {
        self.get().map(Timestamp::from_ms)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.get::<u8>()? != 0)
    }

    pub fn optional_bytes<const N: usize>(&mut self) -> Result<Option<[u8; N]>> {
        self.decode(|bytes| bytes.try_into().ok())
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.optional_bytes()?
            .ok_or_else(|| self.corrupt::<[u8; N]>())
    }

    pub fn order_id(&mut self) -> Result<OrderId> {
        self.bytes().map(OrderId::from_bytes)
    }
}

pub trait Literal {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result;
}

pub struct Escaped<'a, T: ?Sized>(pub &'a T);

impl<T: Literal + ?Sized> Display for Escaped<'_, T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(out)
    }
}

/// A value to be stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> Literal for Json<T> {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        to_json(&self.0).as_str().write(out)
    }
}

/// For `SET column = …`: puts the value's fields over those of the JSON object in the column, and
/// takes out those that are null. Fields that only a newer origin knows stay as they are.
pub fn merged_into(column: Sql, value: &impl Serialize) -> Sql {
    sql!(
        "JSON_MERGE_PATCH({}, CONVERT({} USING utf8mb4))",
        column,
        Json(value)
    )
}

/// For `SET column = …`: adds the values to the JSON array in the column, whose elements keep all
/// their fields.
pub fn appended_to(column: Sql, values: &[impl Serialize]) -> Sql {
    if values.is_empty() {
        return column;
    }
    sql!(
        "JSON_MERGE_PRESERVE(COALESCE({}, '[]'), CONVERT({} USING utf8mb4))",
        column,
        Json(values)
    )
}

impl Literal for [u8] {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "x'{}'", const_hex::encode(self))
    }
}

impl Literal for str {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        {
            write!(out, "'{self}'")
        } else {
            self.as_bytes().write(out)
        }
    }
}

impl Literal for Sql {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl<T: Literal> Literal for Option<T> {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Some(value) => value.write(out),
            None => out.write_str("NULL"),
        }
    }
}

impl<T: Literal + ?Sized> Literal for &T {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        (**self).write(out)
    }
}

macro_rules! literals {
    ($($($type:ty),+ => |$value:ident, $out:ident| $write:expr;)*) => {$($(
        impl Literal for $type {
            fn write(&self, $out: &mut Formatter<'_>) -> fmt::Result {
                let $value = self;
                $write
            }
        }
    )+)*};
}

literals! {
    bool, u16, u32, u64, i64, usize, Price, Limit => |number, out| Display::fmt(number, out);
    String, SaleId, Sku, BuyerId, PaymentId, IdempotencyKey, Name => |text, out| text.as_str().write(out);
    OrderState, Reason, DeliveryState, EntryState => |name, out| name.as_str().write(out);
    Timestamp => |time, out| time.ms().write(out);
    OrderId => |id, out| id.as_bytes()[..].write(out);
    super::BuyerKey => |key, out| key.0[..].write(out);
    Metadata => |metadata, out| Json(metadata).write(out);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_quoted_only_if_it_is_a_plain_word_and_is_hex_otherwise() {
        assert_eq!(
            sql!("{} {} {}", "runner-42", None::<u32>, 7_u32).0,
            "'runner-42' NULL 7"
        );
        assert_eq!(sql!("{} {} {}", "a'", "\\", "é").0, "x'6127' x'5c' x'c3a9'");
    }

    #[test]
    fn an_empty_list_is_still_valid_sql() {
        assert_eq!(
            sql!(
                "IN ({}) IN ({})",
                Sql::list([1_u32, 2]),
                Sql::list([0_u32; 0])
            )
            .0,
            "IN (1,2) IN (NULL)"
        );
    }
}
