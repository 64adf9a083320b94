//! Keeping text as text in a spreadsheet, which otherwise runs formulas and turns ids into numbers
//! or dates. And reading such text back.

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// Where some spreadsheet would start a new cell.
const BREAKS: [char; 4] = [',', ';', '\r', '\n'];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// A whole number this short looks the same as a number. A longer one is likely a phone number or a
/// barcode.
const HARMLESS_DIGITS: usize = 6;
/// Without it, Excel takes UTF-8 for the machine's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a CSV is written for a spreadsheet.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// Semicolons then set the cells apart.
    pub has_decimal_comma: bool,
}

impl Dialect {
    /// The start of a file.
    pub fn head<const N: usize>(self, headings: [&str; N]) -> Vec<u8> {
        let mut bytes = Vec::from(BYTE_ORDER_MARK);
        bytes.extend(self.encode([headings.map(String::from)]));
        bytes
    }

    /// See [`text_cell`].
    pub fn text_cell(self, text: &str) -> String {
        text_cell(text, if self.has_decimal_comma { ',' } else { ';' })
    }

    pub fn encode<const N: usize>(self, records: impl IntoIterator<Item = [String; N]>) -> Vec<u8> {
        const NEVER_FAILS: &str = "records of one length are written to memory";
        let delimiter = if self.has_decimal_comma { b';' } else { b',' };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .terminator(csv::Terminator::CRLF)
            .from_writer(Vec::new());
        for record in records {
            writer.write_record(record).expect(NEVER_FAILS);
        }
        writer.into_inner().expect(NEVER_FAILS)
    }
}

/// Puts an apostrophe before text that would not stay as it is. So does text that starts with one,
/// which makes it possible to take the first one off again.
///
/// A spreadsheet set to another country splits rows at `foreign_delimiter`, so no formula may
/// follow that either.
pub fn text_cell(text: &str, foreign_delimiter: char) -> String {
    let mut cell = String::with_capacity(text.len() + 1);
    if needs_apostrophe(text) {
        cell.push('\'');
    }
    for (at, c) in text.char_indices() {
        cell.push(c);
        if BREAKS.contains(&c) {
            let rest = &text[at + 1..];
            let is_split_here = [foreign_delimiter, '\r', '\n'].contains(&c);
            if (is_split_here && is_formula(rest)) || is_guarded_formula(rest) {
                cell.push('\'');
            }
        }
    }
    cell
}

/// Undoes [`text_cell`]. An apostrophe that it would not have put there stays, as in `'Tis`.
pub fn from_cell(cell: &str) -> String {
    let mut text = String::with_capacity(cell.len());
    let mut is_after_break = false;
    for (at, c) in cell.char_indices() {
        if !(is_after_break && is_guarded_formula(&cell[at..])) {
            text.push(c);
        }
        is_after_break = BREAKS.contains(&c);
    }
    match text.strip_prefix('\'') {
        Some(rest) if needs_apostrophe(rest) => rest.into(),
        _ => text,
    }
}

/// [`from_cell`], for an id. People and other programs guard any number, however short.
pub fn id_from_cell(cell: &str) -> String {
    match cell.strip_prefix('\'') {
        Some(rest) if rest.parse::<u64>().is_ok() => rest.into(),
        _ => from_cell(cell),
    }
}

/// [`from_cell`], where an apostrophe is a guard before any text, and not only where an export
/// needs one.
pub fn unguarded(cell: &str) -> String {
    let text = from_cell(cell);
    match cell.strip_prefix('\'') {
        Some(rest) if text == cell => rest.into(),
        _ => text,
    }
}

/// An id for a table on the terminal: as it is, unless [`id_from_cell`] would then misread it.
pub fn printed_id(id: &str) -> String {
    if id_from_cell(id) == id {
        id.into()
    } else {
        text_cell(id, ';')
    }
}

fn needs_apostrophe(text: &str) -> bool {
    text.starts_with(['\'', '\t', '\r', '\n']) || is_formula(text) || is_converted(text.trim())
}

/// Looks only at the first characters, so that a cell of nothing but breaks is quickly read.
fn is_guarded_formula(text: &str) -> bool {
    const LOOKED_AT: usize = 256;
    let is_lead = |c: &char| c.is_whitespace() || c.is_control() || ['"', '\''].contains(c);
    let mut start = text.chars().take(LOOKED_AT).skip_while(is_lead);
    text.starts_with('\'') && start.next().is_some_and(|c| FORMULA_STARTS.contains(&c))
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '"')
        .starts_with(FORMULA_STARTS)
}

fn is_converted(text: &str) -> bool {
    if text.bytes().all(|c| c.is_ascii_digit()) {
        return text.len() > HARMLESS_DIGITS || (text.len() > 1 && text.starts_with('0'));
    }
    let is_month = |word: &str| {
        word.len() >= 3
            && MONTHS.iter().any(|month| {
                month
                    .get(..word.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(word))
            })
    };
    let is_part_of_a_value = |word: &str| {
        ["", "e", "am", "pm"]
            .iter()
            .any(|part| part.eq_ignore_ascii_case(word))
            || is_month(word)
    };
    let mut words = text.split(|c: char| c.is_ascii_digit() || " .,:/+-%()$€£¥".contains(c));
    (text.contains(|c: char| c.is_ascii_digit()) && words.all(is_part_of_a_value))
        || ["true", "false"]
            .iter()
            .any(|truth| truth.eq_ignore_ascii_case(text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn formulas_numbers_and_dates_get_an_apostrophe() {
        for text in [
            "=1+1",
            "+4915112345678",
            "-2+3",
            "@SUM(A1)",
            " =1+1",
            "\t=1+1",
            "＝1+1",
            "'quoted",
            "007",
            "13800138000",
            "1e5",
            "3-4",
            "1/2",
            "1.10",
            "12:30",
            "MAR-1",
            "1 Sept",
            "50%",
            "TRUE",
        ] {
            assert_eq!(text_cell(text, ';'), format!("'{text}"));
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "",
            "0",
            "42",
            "runner-42",
            "跑鞋 42",
            "May",
            "a=b",
            "ada@example.com",
            r#"{"n":-1}"#,
            "a; b",
        ] {
            assert_eq!(text_cell(text, ';'), text);
        }
    }

    #[test]
    fn no_formula_starts_where_another_country_would_split_the_row() {
        assert_eq!(text_cell("a;=1+1\n@b", ';'), "a;'=1+1\n'@b");
    }

    #[test]
    fn only_a_guarding_apostrophe_is_taken_off() {
        let cells = [
            "'00123", "'42", "''a", "'Tis", "'90s tee", "'", "a;'=1", "a;'b",
        ];
        let ids = ["00123", "42", "'a", "'Tis", "'90s tee", "'", "a;=1", "a;'b"];
        assert_eq!(cells.map(id_from_cell), ids);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(2_000)
        })]

        #[test]
        fn any_text_is_read_back_from_its_cell(text in "[0-2'',;=a\" \n.-]{0,8}") {
            for foreign_delimiter in [',', ';'] {
                let cell = text_cell(&text, foreign_delimiter);
                prop_assert_eq!(&from_cell(&cell), &text);
                prop_assert_eq!(&id_from_cell(&cell), &text);
            }
            prop_assert_eq!(id_from_cell(&printed_id(&text)), text);
        }
    }
}
