//! What reaches the terminal: tables for people, JSON for scripts, and no control characters in
//! either.

use std::borrow::Cow;
use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, ColumnConstraint, Table, presets};
use doorbuster_shared::{input::to_json, timestamp::Timestamp};
use serde::{Serialize, de::DeserializeOwned};

use super::admin::{Answer, Pages};
use super::failure::Failure;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints the server's JSON as it came, so that fields this binary does not know survive, or
    /// else `describe`'s text.
    pub fn answer<T: DeserializeOwned>(
        self,
        answer: &Answer,
        describe: impl FnOnce(T) -> String,
    ) -> Result<()> {
        if self.json {
            print(&printable_json(answer.json()))
        } else {
            print(&describe(answer.read()?))
        }
    }

    pub fn either(self, json: &impl Serialize, text: &str) -> Result<()> {
        if self.json {
            print(&printable_json(&to_json(json)))
        } else {
            print(text)
        }
    }

    /// Prints a list of `name` a page at a time, so that its length does not matter.
    pub async fn list<T: DeserializeOwned, const N: usize>(
        self,
        name: &str,
        mut pages: Pages,
        header: [&str; N],
        row: impl Fn(T) -> [String; N],
    ) -> Result<()> {
        let mut is_first = true;
        while let Some(page) = pages.next().await? {
            if self.json {
                let start = if is_first {
                    format!("{{\"{name}\":[")
                } else {
                    ",".into()
                };
                let rows: Vec<_> = page.iter().map(Answer::json).collect();
                stream(&(start + &printable_json(&rows.join(","))))?;
            } else {
                let rows: Vec<_> = page
                    .iter()
                    .map(|answer| answer.read().map(&row))
                    .collect::<Result<_>>()?;
                let gap = if is_first { "" } else { "\n" };
                stream(&format!("{gap}{}\n", table(header, rows)))?;
            }
            is_first = false;
        }
        match (self.json, is_first) {
            (true, true) => print(&format!("{{\"{name}\":[]}}")),
            (true, false) => print("]}"),
            (false, true) => print(&format!("No {name}.")),
            (false, false) => Ok(()),
        }
    }
}

/// Prints a line. A closed pipe is no failure: the command's work and its exit code still count.
pub fn print(text: &str) -> Result<()> {
    match stream(&format!("{text}\n")) {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::OutputClosed)) => Ok(()),
        outcome => outcome,
    }
}

fn stream(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .map_err(write_failed)
}

pub fn write_failed(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::OutputClosed.into(),
        _ => anyhow::Error::new(error).context("cannot write the output"),
    }
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Prints what a person should know about a command that has worked.
pub fn notes(lines: &[String]) {
    for line in lines {
        note(&printable(line));
    }
}

/// Control characters drive a terminal, and the bidirectional ones reorder what it shows.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unprintable(c) {
            escaped.push_str(&spell(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| c.escape_default().collect())
}

/// The same JSON value, on one line. Raw line breaks and tabs can stand only between tokens, the
/// rest only in strings.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    escape(json, |c| {
        if c.is_ascii_whitespace() {
            " ".into()
        } else {
            format!("\\u{:04x}", u32::from(c))
        }
    })
}

/// A heading that starts with `>` marks a column of numbers, which is aligned to the right. One
/// that starts with `?` marks a column that is left out if all of it is blank, and `?>` is both.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let is_blank = |at: usize| rows.iter().all(|row| row[at].is_empty());
    let is_hidden: [bool; N] =
        std::array::from_fn(|at| header[at].starts_with('?') && is_blank(at));
    let mut table = plain_table(rows);
    table.set_header(header.map(|heading| heading.trim_start_matches(['>', '?'])));
    for (at, column) in table.column_iter_mut().enumerate() {
        let heading = header[at];
        if is_hidden[at] {
            column.set_constraint(ColumnConstraint::Hidden);
        }
        column.set_padding((0, 2));
        if heading.contains('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Labels with their values. One with no value is left out.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let mut table = plain_table(
        fields
            .into_iter()
            .filter_map(|(label, value)| Some([label.into(), value?])),
    );
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

fn plain_table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(
        rows.into_iter()
            .map(|row| row.map(|cell| printable(&cell).into_owned())),
    );
    table
}

/// To the second, in a form that the commands take back.
pub fn time(at: Timestamp) -> String {
    Timestamp::from_ms(at.seconds() * 1_000).to_string()
}

/// Such as `1 order` and `2 orders`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\u{1b}[2J\u{9b}\n\u{202e}跑鞋";

    #[test]
    fn a_table_spells_control_characters_out() {
        assert_eq!(
            table(["BUYER"], [[HOSTILE.into()]]),
            "BUYER\na\\u{1b}[2J\\u{9b}\\n\\u{202e}跑鞋"
        );
    }

    #[test]
    fn json_loses_its_control_characters_and_keeps_its_value() {
        let json = serde_json::to_string_pretty(&[HOSTILE]).unwrap();
        let printed = printable_json(&json);
        assert!(!printed.contains(is_unprintable), "{printed}");
        assert_eq!(
            serde_json::from_str::<[String; 1]>(&printed).unwrap(),
            [HOSTILE]
        );
    }
}
