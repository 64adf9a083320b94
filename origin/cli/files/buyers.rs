//! Buyers' ids from a file: one on each line, a column of a CSV, or JSON.

use doorbuster_shared::{ids::BuyerId, input::Invalid};
use serde::Deserialize;

use super::columns;
use super::rows::{self, Row};
use crate::numbers::{self, quoted};

const HEADINGS: [&str; 7] = [
    "buyer",
    "buyers",
    "buyer id",
    "customer id",
    "user id",
    "买家",
    "用户ID",
];
/// Rows, not ids: an export of orders names a buyer many times.
const MAX_ROWS: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(untagged)]
enum Json {
    List(Vec<String>),
    Page { buyers: Vec<String> },
}

/// `heading` names the column, in place of the usual headings.
pub fn parse(text: &str, heading: Option<&str>) -> Result<Vec<BuyerId>, String> {
    if text.trim_start().starts_with(['[', '{']) {
        return from_json(text);
    }
    let is_heading = |cell: &str| match heading {
        Some(heading) => columns::same(cell, heading),
        None => HEADINGS.iter().any(|known| columns::same(cell, known)),
    };
    let header = rows::delimiters(text).filter_map(|delimiter| {
        let rows = rows::split(text, delimiter, rows::HEADER_WITHIN_ROWS);
        let at = rows
            .iter()
            .position(|row| row.cells.iter().any(|cell| is_heading(cell)))?;
        Some((rows[at].cells.len(), delimiter, at))
    });
    // Of those that fit equally, the first: an id such as `auth0|42` is not two cells.
    let ids = match (header.rev().max_by_key(|&(cells, ..)| cells), heading) {
        (Some((_, delimiter, at)), _) => from_column(&all_rows(text, delimiter)?, at, is_heading),
        (None, Some(heading)) => Err(format!("no column is headed {}", quoted(heading))),
        (None, None) => from_lines(text),
    }?;
    if ids.is_empty() {
        Err("holds no id".into())
    } else {
        Ok(ids)
    }
}

fn from_json(text: &str) -> Result<Vec<BuyerId>, String> {
    let (Json::List(ids) | Json::Page { buyers: ids }) = serde_json::from_str(text).map_err(
        |_| r#"is not JSON of the form ["id", …] or {"buyers": ["id", …]}, with each id in quotes"#,
    )?;
    let read = |(id, number): (&String, usize)| {
        id.parse()
            .map_err(|Invalid(cause)| format!("id {number} {cause}"))
    };
    ids.iter().zip(1..).map(read).collect()
}

fn all_rows(text: &str, delimiter: u8) -> Result<Vec<Row>, String> {
    let rows = rows::split(text, delimiter, MAX_ROWS + 1);
    if rows.len() > MAX_ROWS {
        return Err(format!(
            "there are more than {MAX_ROWS} rows, which is the limit"
        ));
    }
    rows::check_closed(text, delimiter, &rows)?;
    Ok(rows)
}

fn is_comment(row: &Row) -> bool {
    row.cells[0].starts_with("# ")
}

fn filled(row: &Row) -> Vec<&str> {
    row.cells
        .iter()
        .map(String::as_str)
        .filter(|cell| !cell.is_empty())
        .collect()
}

fn from_lines(text: &str) -> Result<Vec<BuyerId>, String> {
    let delimiter = [b'\t', b';']
        .into_iter()
        .find(|byte| text.as_bytes().contains(byte))
        .unwrap_or(b',');
    let mut ids = Vec::new();
    for row in all_rows(text, delimiter)? {
        match filled(&row)[..] {
            _ if is_comment(&row) => {}
            // In a wider table, `id` could as well be an order's.
            [cell] if ids.is_empty() && cell.eq_ignore_ascii_case("id") => {}
            [cell] => ids.push(id(&row, cell)?),
            _ => {
                return Err(format!(
                    "row {} has several cells. Put one id on each line, in double quotes if it \
                     holds {:?}, \
                     or name the ids' heading with --column",
                    row.number,
                    char::from(delimiter)
                ));
            }
        }
    }
    Ok(ids)
}

fn from_column(
    rows: &[Row],
    at: usize,
    is_heading: impl Fn(&str) -> bool,
) -> Result<Vec<BuyerId>, String> {
    let (above, [header, below @ ..]) = rows.split_at(at) else {
        return Ok(Vec::new());
    };
    let found: Vec<_> = header
        .cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| is_heading(cell))
        .collect();
    let [(column, heading)] = found[..] else {
        return Err(format!(
            "row {}: several columns could hold the ids; name one with --column",
            header.number
        ));
    };
    // In a single column, nothing else tells a title from an id that comes before one which reads
    // like a heading.
    let is_like_an_id =
        |row: &&Row| matches!(filled(row)[..], [cell] if !cell.contains([' ', '=']));
    if let Some(row) = above
        .iter()
        .find(is_like_an_id)
        .filter(|_| filled(header).len() == 1)
    {
        return Err(format!(
            "row {} looks like an id, but is above the heading in row {}",
            row.number, header.number
        ));
    }
    let mut ids = Vec::new();
    for row in below
        .iter()
        .filter(|row| header.cells.len() > 1 || !is_comment(row))
    {
        if row
            .cells
            .iter()
            .skip(header.cells.len())
            .any(|cell| !cell.is_empty())
        {
            return Err(format!(
                "row {} has more cells than the header; one may need double quotes",
                row.number
            ));
        }
        // An erased buyer's cell is blank, and a long listing repeats its heading.
        if let Some(cell) = row
            .cells
            .get(column)
            .filter(|cell| !cell.is_empty() && *cell != heading)
        {
            ids.push(id(row, cell)?);
        }
    }
    Ok(ids)
}

/// An apostrophe in front only keeps a spreadsheet from converting the text, as in `order export`.
fn id(row: &Row, cell: &str) -> Result<BuyerId, String> {
    let id = match numbers::unrounded(cell) {
        Ok(_) if cell.contains('\n') => {
            Err("the id holds a line break, or lacks its closing quote".into())
        }
        Ok(cell) => cell
            .strip_prefix('\'')
            .unwrap_or(cell)
            .parse()
            .map_err(|Invalid(cause)| format!("the id {cause}")),
        Err(cause) => Err(cause),
    };
    id.map_err(|cause| format!("row {}: {cause}", row.number))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(saved: &str, heading: Option<&str>) -> Result<Vec<String>, String> {
        Ok(parse(&rows::text_of(saved.as_bytes(), None)?, heading)?
            .iter()
            .map(BuyerId::to_string)
            .collect())
    }

    #[test]
    fn the_same_ids_are_read_however_they_were_saved() {
        for saved in [
            "007\nauth0|王",
            "\u{feff} 007 \r\n\r\n\"auth0|王\"\r\n",
            "# From support, 3 March\n007;;\nauth0|王;;\n;;",
            "ID\n'007\nauth0|王",
            "BUYER\n007\n\nBUYER\nauth0|王",
            "Blocked in March\nBuyer ID\n=\"007\"\nauth0|王",
            "Scalpers\nid;Customer-ID;note\n1;007;a, b\n2;;erased\n3;auth0|王;\"two\nlines\"",
            "sep=^\nnote^buyer\nx^007\ny^auth0|王",
            r#"["007", "auth0|王"]"#,
            r#"{"buyers": ["007", "auth0|王"]}"#,
        ] {
            assert_eq!(
                read(saved, None),
                Ok(vec!["007".into(), "auth0|王".into()]),
                "{saved}"
            );
        }
        assert_eq!(
            read("buyer,E-mail\n1,a@shop.example", Some("email")).unwrap(),
            ["a@shop.example"]
        );
    }

    #[test]
    fn a_doubtful_file_is_refused_with_its_row() {
        for (saved, words) in [
            ("ada\nbob,eve", "row 2 has several cells"),
            ("id,email\n1,a@shop.example", "--column"),
            ("buyer,user id\n1,2", "row 1: several columns"),
            ("ada\nbuyer\nbob", "row 1 looks like an id"),
            ("buyer\nada,bob", "row 2 has more cells"),
            (
                "ada\n\n1.38001E+10",
                "row 3: \"1.38001E+10\" is a long number",
            ),
            ("\"ada\nbob", "row 1: a quote is never closed"),
            (&format!("ada\n{}", "x".repeat(129)), "row 2: the id must"),
            ("buyer\n", "holds no id"),
            ("[7]", "each id in quotes"),
        ] {
            let fault = read(saved, None).unwrap_err();
            assert!(fault.contains(words), "{saved}: {fault}");
        }
        assert_eq!(
            read("ada", Some("email")).unwrap_err(),
            "no column is headed \"email\""
        );
    }
}
