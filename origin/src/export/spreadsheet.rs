//! Keeping text as text in a spreadsheet, which otherwise runs formulas and turns ids into numbers
//! or dates.

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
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

/// Puts an apostrophe before text that would not stay as it is. So does text that starts with one,
/// which makes it possible to take the first one off again.
///
/// A spreadsheet set to another country splits rows at `foreign_delimiter`, so no formula may
/// follow that either.
pub fn text_cell(text: &str, foreign_delimiter: char) -> String {
    let mut cell = String::with_capacity(text.len() + 1);
    if text.starts_with(['\'', '\t', '\r', '\n']) || is_formula(text) || is_converted(text.trim()) {
        cell.push('\'');
    }
    for (at, c) in text.char_indices() {
        cell.push(c);
        if [foreign_delimiter, '\r', '\n'].contains(&c) && is_formula(&text[at + 1..]) {
            cell.push('\'');
        }
    }
    cell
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
}
