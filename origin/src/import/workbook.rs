//! From an `.xlsx` workbook to rows of cells.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::archive::{self, damaged, too_large};
use super::numbers::quoted;
use super::rows::{Kind, MAX_CELLS, MAX_COLUMNS, Row, tidy};
use super::some_of;

const MAX_SHEETS: usize = 50;
const MAX_ROWS: usize = 100_000;
/// Cells can share a text, so this is not bounded by the size of the archive.
const MAX_TEXT_BYTES: usize = 32 * 1024 * 1024;
/// A spreadsheet keeps and shows this many. The rest is the noise of binary fractions.
const DIGITS: usize = 15;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub struct Sheet {
    pub name: String,
    /// Those that are not blank.
    pub rows: Vec<Row>,
}

/// What the sheets that were read hold together.
#[derive(Default)]
struct Size {
    rows: usize,
    cells: usize,
    text_bytes: usize,
}

/// The sheet that is `wanted`, or else all that are neither hidden nor empty.
pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Vec<Sheet>, String> {
    archive::check(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut size = Size::default();
    let mut sheets = Vec::new();
    for name in sheet_names(&workbook, wanted)? {
        let rows = read_rows(&mut workbook, &name, &mut size)?;
        if !rows.is_empty() {
            sheets.push(Sheet { name, rows });
        }
    }
    if sheets.is_empty() {
        return Err("is empty".into());
    }
    Ok(sheets)
}

/// The rows of the only sheet, or of the only one that `fits`. The note says which that was.
pub fn choose(
    mut sheets: Vec<Sheet>,
    fits: impl Fn(&[Row]) -> bool,
) -> Result<(Vec<Row>, Option<String>), String> {
    let count = sheets.len();
    if sheets.iter().any(|sheet| fits(&sheet.rows)) {
        sheets.retain(|sheet| fits(&sheet.rows));
    }
    match <[Sheet; 1]>::try_from(sheets) {
        Ok([Sheet { name, rows }]) => {
            let note = format!("Of {count} sheets, only {} was read.", quoted(&name));
            Ok((rows, (count > 1).then_some(note)))
        }
        Err(several) => {
            let names = some_of(several.iter().map(|sheet| quoted(&sheet.name)));
            Err(format!("has the sheets {names}; choose one with --sheet"))
        }
    }
}

fn sheet_names(workbook: &Workbook<'_>, wanted: Option<&str>) -> Result<Vec<String>, String> {
    let all = workbook.sheets_metadata().iter();
    let all: Vec<_> = all.filter(|it| it.typ == SheetType::WorkSheet).collect();
    if let Some(wanted) = wanted {
        let lowercase = wanted.to_lowercase();
        let found = all.iter().find(|it| it.name.to_lowercase() == lowercase);
        return found.map(|sheet| vec![sheet.name.clone()]).ok_or_else(|| {
            let names = some_of(all.iter().map(|sheet| quoted(&sheet.name)));
            format!("has no sheet {}, only {names}", quoted(wanted))
        });
    }
    if all.len() > MAX_SHEETS {
        return Err(format!(
            "has over {MAX_SHEETS} sheets; choose one with --sheet"
        ));
    }
    let visible = all.iter().filter(|it| it.visible == SheetVisible::Visible);
    Ok(visible.map(|sheet| sheet.name.clone()).collect())
}

/// Goes a cell at a time. `calamine`'s own range would fill the whole rectangle up to the last one.
fn read_rows(workbook: &mut Workbook<'_>, name: &str, size: &mut Size) -> Result<Vec<Row>, String> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut rows = BTreeMap::new();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let style = reader.styles().get(style);
        let format = style.and_then(|style| style.number_format.as_ref());
        let format = format.map_or("", |format| &format.format_code);
        let (text, kind) = text_of(cell.get_value(), format);
        size.text_bytes += text.len();
        size.check()?;
        let text = tidy(&text.replace("\r\n", "\n"));
        if text.is_empty() {
            continue;
        }

        let (row, column) = cell.get_position();
        let number = row as usize + 1;
        let column = column as usize;
        if column >= MAX_COLUMNS {
            return Err(too_large(format!(
                "row {number} of {} has a value in column {}, and the limit is {MAX_COLUMNS}",
                quoted(name),
                column + 1
            )));
        }
        let row = rows.entry(number).or_insert_with(|| {
            size.rows += 1;
            Row {
                number,
                cells: Vec::new(),
                kinds: Vec::new(),
            }
        });
        if column >= row.cells.len() {
            size.cells += column + 1 - row.cells.len();
            row.cells.resize(column + 1, String::new());
            row.kinds.resize(column + 1, Kind::Text);
        }
        row.cells[column] = text;
        row.kinds[column] = kind;
    }
    size.check()?;
    Ok(rows.into_values().collect())
}

impl Size {
    fn check(&self) -> Result<(), String> {
        let excess = if self.rows > MAX_ROWS {
            format!("{MAX_ROWS} rows")
        } else if self.cells > MAX_CELLS {
            format!("{MAX_CELLS} cells")
        } else if self.text_bytes > MAX_TEXT_BYTES {
            format!("{} MiB of text", MAX_TEXT_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(too_large(format!("it has over {excess}")))
    }
}

/// A formula gives the value that was saved with it.
fn text_of(value: &DataRef<'_>, format: &str) -> (String, Kind) {
    match value {
        DataRef::Empty => (String::new(), Kind::Text),
        DataRef::String(text) => (text.clone(), Kind::Text),
        DataRef::SharedString(text) => ((*text).into(), Kind::Text),
        DataRef::Bool(truth) => (truth.to_string(), Kind::Text),
        DataRef::Int(number) => number_text(*number as f64, format),
        DataRef::Float(number) => number_text(*number, format),
        DataRef::DateTime(moment) => (moment.as_f64().to_string(), Kind::Date),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => (text.clone(), Kind::Date),
        DataRef::Error(error) => (error.to_string(), Kind::Error),
    }
}

fn number_text(number: f64, format: &str) -> (String, Kind) {
    if number.abs() >= 10_f64.powi(DIGITS as i32) {
        return (format!("{number:E}").replace('E', "E+"), Kind::LongNumber);
    }
    let rounded = format!("{number:.*e}", DIGITS - 1);
    let text = rounded.parse::<f64>().unwrap_or(number).to_string();
    // The format `00000` is how a sheet keeps the zeros of 00123.
    let is_digits = text.bytes().all(|c| c.is_ascii_digit());
    if is_digits && format.bytes().all(|c| c == b'0') {
        let zeros = &format[text.len().min(format.len())..];
        return (format!("{zeros}{text}"), Kind::Number);
    }
    (text, Kind::Number)
}
