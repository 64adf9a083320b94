//! SQL text that values cannot break out of.
//!
//! A batch has a different number of values each time, so it gains nothing from a prepared
//! statement; and as text, several statements share one round trip, which shortens the time that a
//! sale's lock is held. The macros here bind each value by name, and write it as a [`Literal`].

use std::borrow::Cow;
use std::fmt::{self, Formatter, Write};
use std::time::Duration;

use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::{AssertSqlSafe, Either, MySqlConnection};

use super::failures::within;
use super::literal::{Escaped, Json, Literal};
use super::rows::{Results, Row};
use crate::error::Result;

const ROWS_IN_INSERT: usize = 256;

/// The value of an argument, which is `name = value`, or just `name` for the variable of that name.
macro_rules! argument {
    ($name:ident) => {
        &$name
    };
    ($name:ident = $value:expr) => {
        &$value
    };
}

/// Like `format!`: `sql!("SELECT id FROM sales WHERE sale_no = {sale_no}", sale_no)`.
macro_rules! sql {
    ($text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        use $crate::ledger::sql::Sql;
        // `concat!` switches off implicit captures, which would go round `Literal`. The block drops
        // the formatting arguments, which are not `Send`, before any `await` around it.
        Sql::from_macro(format_args!(
            concat!($text)
            $(, $name = $crate::ledger::literal::Escaped(
                $crate::ledger::sql::argument!($name $(= $value)?)
            ))*
        ))
    }};
}

/// What follows `SET`: `set!(paused = true, version)` is `paused = true,version = 7`.
macro_rules! set {
    ($($column:ident $(= $value:expr)?),+ $(,)?) => {{
        use $crate::ledger::sql::Sql;
        Sql::list([$(
            Sql::assignment(
                stringify!($column),
                $crate::ledger::sql::argument!($column $(= $value)?),
            )
        ),+])
    }};
}

/// A row for [`insert`]: `new_row!(sale_no, sku = item.sku)`.
macro_rules! new_row {
    ($($column:ident $(= $value:expr)?),+ $(,)?) => {{
        use $crate::ledger::sql::{NewRow, Sql};
        NewRow {
            columns: std::borrow::Cow::Borrowed(&[$(stringify!($column)),+]),
            values: Sql::list([$(
                $crate::ledger::sql::argument!($column $(= $value)?)
                    as &dyn $crate::ledger::literal::Literal
            ),+]),
        }
    }};
}

pub(super) use {argument, new_row, set, sql};

/// One or more statements, or a part of one.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Sql(String);

impl Literal for Sql {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Sql {
    pub fn from_macro(text: fmt::Arguments<'_>) -> Self {
        Self(text.to_string())
    }

    /// The name of a table, a column or an index.
    pub fn name(name: &'static str) -> Self {
        Self(name.into())
    }

    pub fn value(value: impl Literal) -> Self {
        Self(Escaped(&value).to_string())
    }

    pub fn assignment(column: &'static str, value: &impl Literal) -> Self {
        Self(format!("{column} = {}", Escaped(value)))
    }

    /// The values with commas between. None gives `NULL`, so that `IN ({list})` matches nothing.
    pub fn list<T: Literal>(values: impl IntoIterator<Item = T>) -> Self {
        Self::joined(",", values)
    }

    pub fn joined<T: Literal>(joint: &'static str, values: impl IntoIterator<Item = T>) -> Self {
        let mut text = String::new();
        for value in values {
            if !text.is_empty() {
                text.push_str(joint);
            }
            // A `String` takes any text.
            let _ = write!(text, "{}", Escaped(&value));
        }
        if text.is_empty() {
            text.push_str("NULL");
        }
        Self(text)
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
        let mut statements = Vec::new();
        let mut rows = Vec::new();
        let mut parts = sqlx::raw_sql(AssertSqlSafe(self.0)).fetch_many(connection);
        while let Some(part) = parts.try_next().await? {
            match part {
                Either::Right(row) => rows.push(row),
                Either::Left(_end) => statements.push(std::mem::take(&mut rows)),
            }
        }
        Ok(Results::new(statements))
    }

    /// Runs one query, and keeps one row in memory at a time. It fails if a row takes longer than
    /// `row_timeout` to come.
    pub async fn for_each(
        self,
        connection: &mut MySqlConnection,
        row_timeout: Duration,
        mut visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut rows = sqlx::raw_sql(AssertSqlSafe(self.0)).fetch(connection);
        while let Some(row) = within(row_timeout, async { Ok(rows.try_next().await?) }).await? {
            visit(Row(&row))?;
        }
        Ok(())
    }
}

pub struct NewRow {
    pub columns: Cow<'static, [&'static str]>,
    pub values: Sql,
}

impl NewRow {
    /// Adds more columns.
    pub fn and(mut self, more: Self) -> Self {
        self.columns.to_mut().extend_from_slice(&more.columns);
        self.values = Sql::list([self.values, more.values]);
        self
    }
}

/// The statements that insert these rows, which all name the same columns. None if there are none.
pub fn insert(table: &'static str, rows: impl IntoIterator<Item = NewRow>) -> Vec<Sql> {
    let rows: Vec<NewRow> = rows.into_iter().collect();
    let statement = |rows: &[NewRow]| {
        sql!(
            "INSERT INTO {table} ({columns}) VALUES ({values})",
            table = Sql::name(table),
            columns = Sql(rows[0].columns.join(",")),
            values = Sql::joined("),(", rows.iter().map(|row| &row.values)),
        )
    };
    rows.chunks(ROWS_IN_INSERT).map(statement).collect()
}

/// Like [`insert`], but a row that is there already gets these columns, and keeps its others.
pub fn upsert(table: &'static str, rows: impl IntoIterator<Item = NewRow>) -> Vec<Sql> {
    let rows: Vec<NewRow> = rows.into_iter().collect();
    let columns = rows.iter().take(1).flat_map(|row| row.columns.iter());
    let assignments = Sql::list(columns.map(|column| Sql(format!("{column} = VALUES({column})"))));
    let updating = |insert| {
        sql!(
            "{insert} ON DUPLICATE KEY UPDATE {assignments}",
            insert,
            assignments
        )
    };
    insert(table, rows).into_iter().map(updating).collect()
}

/// The ledger's clock, in milliseconds. Each statement reads it anew.
pub fn now_ms() -> Sql {
    sql!("CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)")
}

/// The JSON object in the column, with the value's fields over its own, and without those that are
/// null. Fields that only a newer origin knows stay as they are.
pub fn merged_into(column: &'static str, value: &impl Serialize) -> Sql {
    sql!(
        "JSON_MERGE_PATCH({column}, CONVERT({value} USING utf8mb4))",
        column = Sql::name(column),
        value = Json(value),
    )
}

/// The JSON array in the column, with the values added. Its elements keep all their fields.
pub fn appended_to(column: &'static str, values: &[impl Serialize]) -> Sql {
    let column = Sql::name(column);
    if values.is_empty() {
        return column;
    }
    sql!(
        "JSON_MERGE_PRESERVE(COALESCE({column}, '[]'), CONVERT({values} USING utf8mb4))",
        column,
        values = Json(values),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_quoted_only_if_it_is_plain_and_is_hex_otherwise() {
        let plain = sql!("{a} {b} {c}", a = "runner-42", b = None::<u32>, c = 7_u32);
        assert_eq!(plain.0, "'runner-42' NULL 7");
        let other = sql!("{a} {b} {c}", a = "a'", b = "\\", c = "é");
        assert_eq!(other.0, "x'6127' x'5c' x'c3a9'");
        let json = sql!("{a} {b}", a = Json(["a"]), b = Json(["\""]));
        assert_eq!(json.0, r#"'["a"]' x'5b225c22225d'"#);
    }

    #[test]
    fn an_empty_list_is_still_valid_sql() {
        let some = Sql::list([1_u32, 2]);
        let none = Sql::list([0_u32; 0]);
        let text = sql!("IN ({some}) IN ({none})", some, none);
        assert_eq!(text.0, "IN (1,2) IN (NULL)");
    }

    #[test]
    fn each_value_stays_with_its_column() {
        let sale_no = 7_u32;
        assert_eq!(set!(sale_no, sku = "a'").0, "sale_no = 7,sku = x'6127'");
        let statements = insert("items", ["a", "b"].map(|sku| new_row!(sale_no, sku)));
        let expected = "INSERT INTO items (sale_no,sku) VALUES (7,'a'),(7,'b')";
        assert_eq!(Sql::joined(";", statements).0, expected);
        assert!(insert("items", []).is_empty());
    }
}
