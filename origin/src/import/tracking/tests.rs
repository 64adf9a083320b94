use super::*;
use crate::import::sample_workbooks::{workbook, workbook_of};

const HEADER: &str = "order_id,carrier,tracking_number\n";
const LONG: &str = "00999000111222333444";

fn id(number: usize) -> String {
    format!("01890a5d-ac96-774b-bcce-{number:012x}")
}

/// `@1` stands for the first order's id.
fn with_ids(text: &str) -> String {
    let replace = |text: String, number| text.replace(&format!("@{number}"), &id(number));
    (1..=9).fold(text.into(), replace)
}

fn load(text: &str) -> Result<TrackingFile, String> {
    read(File::new(with_ids(text).as_bytes()), None)
}

fn load_rows(rows: &str) -> TrackingFile {
    load(&format!("{HEADER}{rows}")).unwrap()
}

/// Each as the last digit of its order, its carrier and its number.
fn parcels(file: &TrackingFile) -> Vec<String> {
    let describe = |parcel: &crate::model::fulfilment::Parcel| {
        let request = &parcel.request;
        let carrier = request.carrier.as_ref().map_or("-", |it| it.as_str());
        let number = request.tracking_number.as_ref();
        let number = number.map_or("-", |it| it.as_str());
        format!("{} {carrier} {number}", parcel.order.as_bytes()[15])
    };
    file.parcels.iter().map(describe).collect()
}

#[track_caller]
fn assert_refused(file: &TrackingFile, expected: &[(usize, &str)]) {
    let is_as_expected = file.refused.len() == expected.len()
        && std::iter::zip(&file.refused, expected)
            .all(|(found, (row, words))| found.row == *row && found.why.contains(words));
    assert!(is_as_expected, "{:#?}", file.refused);
}

#[test]
fn the_usual_forms_of_a_file_say_the_same() {
    for text in [
        "order_id,carrier,tracking_number\r\n@1,DHL,NUMBER\r\n",
        "\u{feff}Order ID;Courier;Tracking No.\n@1;DHL;NUMBER",
        "Tracking #\tWeight\tOrder #\tShipping carrier\nNUMBER\t1,5\t@1\tDHL\n",
        "Parcels of 1 March\n\n,,\nOrder,Carrier,Tracking code (required)\n\n@1 , DHL , NUMBER\n,,\n",
        "sep=;\norder_id;carrier;tracking_number\n'@1;'DHL;'NUMBER\nEXPORT COMPLETE 1\n",
        "order_id,carrier,tracking_number\n@1,DHL,=\"NUMBER\"\norder_id,carrier,tracking_number\n",
        "Order number,Reference,Carrier,AWB\n#1001,@1,DHL,NUMBER\n",
        "order_id,carrier,tracking_number,Tracking Number\n@1,DHL,,NUMBER\n",
        "| order_id | carrier | tracking |\n|---|---|---|\n| @1 | DHL | NUMBER |\n",
        "订单号,快递公司,快递单号\n@1,ＤＨＬ,NUMBER\n",
    ] {
        let file = load(&text.replace("NUMBER", LONG)).unwrap();
        assert_eq!(parcels(&file), [format!("1 DHL {LONG}")], "{text}");
        assert_refused(&file, &[]);
        assert_eq!(file.warnings, [""; 0], "{text}");
    }
}

#[test]
fn an_order_on_several_rows_is_one_parcel_and_blank_rows_are_counted() {
    let rows = "@1,,\n@2,UPS,1Z1\n@1,,A1\n@2,ups,1Z1\n@3,DHL,\n@3,DHL,\n@1,DHL,\n3 orders,,\n";
    let file = load_rows(rows);
    assert_eq!(parcels(&file), ["1 DHL A1", "2 UPS 1Z1"]);
    assert_eq!(file.parcels[1].rows, [3, 5]);
    let warnings = [
        "2 rows are skipped, with no tracking number yet: rows 6-7.",
        "1 row is skipped, with neither an order nor a number: row 9.",
    ];
    assert_eq!(file.warnings, warnings);
}

#[test]
fn every_bad_row_is_named_with_its_cause() {
    let file = load_rows(
        "@1,DHL,A1\n@1,DHL,A2\n@2,DHL,B1\n@2,UPS,\n,DHL,C1\n#1001,DHL,D1\n@3,DHL,n/a\n@4,DHL,0\n\
         @5,DHL,E1,E2\n@6;DHL;F1\n@7,DHL,G1\n",
    );
    let two_numbers = r#"two tracking numbers, "A1" in row 2 and "A2" in row 3"#;
    assert_refused(
        &file,
        &[
            (2, two_numbers),
            (3, two_numbers),
            (4, "two carriers"),
            (6, "order_id: is blank"),
            (7, "\"#1001\" is not an order's id"),
            (8, "leave the cell blank"),
            (9, "leave the cell blank"),
            (10, "more cells than the header"),
            (11, "is not an order's id"),
        ],
    );
    assert_eq!(parcels(&file), ["7 DHL G1"]);
}

#[test]
fn what_a_spreadsheet_has_made_of_a_number_is_refused_with_the_cure() {
    for number in [
        "9.99E+17",
        "\"9,99E+17\"",
        "'9.99e+17",
        "999000111222333440.0",
        "\"999,000,111,222\"",
        "999.000.111.222",
        "9400111899223340000000",
    ] {
        let file = load_rows(&format!("@1,DHL,{number}\n"));
        assert_refused(&file, &[(2, "Format the column as text")]);
    }
    let both = load_rows("@1,DHL,999000111222333000\n@2,DHL,999000111222334000\n");
    assert_refused(
        &both,
        &[(2, "digits may be lost"), (3, "digits may be lost")],
    );
}

#[test]
fn real_numbers_that_end_in_zeros_or_have_spaces_pass() {
    for rows in [
        "@1,DHL,999000111222333000\n@1,DHL,999000111222333000\n",
        "@1,DHL,9400111899223340000000\n@2,DHL,9400111899223340000001\n",
        "@1,DHL,00999000111222333000000\n",
        "@1,DHL,999 000 111 222\n",
    ] {
        assert_refused(&load_rows(rows), &[]);
    }
}

#[test]
fn a_workbook_keeps_zeros_in_text_and_its_long_numbers_are_refused() {
    let as_text = format!(r#"<c t="inlineStr"><is><t>{LONG}</t></is></c>"#);
    let rows = [
        "Order|Carrier|Tracking".into(),
        format!("{}|DHL|{as_text}", id(1)),
        format!("{}|DHL|123@1", id(2)),
        format!("{}|DHL|123456789012", id(3)),
        format!("{}|DHL|{LONG}", id(4)),
    ];
    let rows: Vec<_> = rows.iter().map(String::as_str).collect();
    let file = read(File::new(&workbook(&rows)), None).unwrap();
    let expected = [
        &format!("1 DHL {LONG}"),
        "2 DHL 00123",
        "3 DHL 123456789012",
    ];
    assert_eq!(parcels(&file), expected);
    assert_refused(&file, &[(5, "Format the column as text")]);
    assert!(file.warnings[0].ends_with("none began with 0: row 4."));

    let two_sheets = workbook_of(&[("Notes", &["Ask DHL"]), ("Parcels", &rows[..2])], &[]);
    let file = read(File::new(&two_sheets), None).unwrap();
    assert_eq!(file.warnings, ["Of 2 sheets, only \"Parcels\" was read."]);
}

#[test]
fn a_stated_carrier_is_for_the_rows_with_none() {
    let text = with_ids(&format!("{HEADER}@1,UPS,A1\n@2,,A1\n"));
    let file = read(File::new(text.as_bytes()), Some(&"DHL".parse().unwrap())).unwrap();
    assert_eq!(parcels(&file), ["1 UPS A1", "2 DHL A1"]);
    let shared = "Different orders have the same tracking number: rows 2-3.";
    assert_eq!(file.warnings, [shared]);
    let no_link = "With no known carrier and no tracking_url, the shopper gets no link: row 3.";
    assert_eq!(load(&text).unwrap().warnings, [shared, no_link]);
}

#[test]
fn a_file_of_no_use_is_refused_whole() {
    let many = |row: fn(usize) -> String| {
        let rows: String = (0..=limits::SHIPMENTS).map(row).collect();
        format!("{HEADER}{rows}")
    };
    for (text, words) in [
        ("@1,DHL,A1\n".into(), "order_id and tracking_number"),
        (format!("@1,DHL,A1\n{HEADER}"), "row 1 has an order"),
        (format!("{HEADER}@1,DHL,\n"), "has no tracking number"),
        (format!("{HEADER}@1,\"DHL,A1\n"), "quote is never closed"),
        (many(|at| format!("{},DHL,A1\n", id(at))), "split the file"),
        (many(|at| format!("{at},DHL,A1\n")), "The first is row 2"),
    ] {
        let cause = load(&text).unwrap_err();
        assert!(cause.contains(words), "{cause}");
    }
}
