use super::*;
use crate::import::buyers;
use crate::import::sample_workbooks::{archive, workbook, workbook_of};

const HEADER: &str = "sku|name|price|stock";

/// Makes the archive's directory state this size for its first part.
fn stating(mut bytes: Vec<u8>, size: u32) -> Vec<u8> {
    const SIZE_OFFSET: usize = 24;
    let entry = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes[entry + SIZE_OFFSET..][..4].copy_from_slice(&size.to_le_bytes());
    bytes
}

#[test]
fn number_cells_are_read_as_the_spreadsheet_shows_them() {
    let file = workbook(&[
        "Autumn drop",
        HEADER,
        "a|Parka|80|2",
        "4006381333931|Mug|79.99999999999999|3.0",
        "456@1|Cap|<c><f>C4/4</f><v>19.899999999999999</v></c>|1.2E3",
        "b|Pin|1,50|unlimited",
    ]);
    let with_comma = Choices {
        decimal_mark: Some(DecimalMark::Comma),
        ..Choices::default()
    };
    for choices in [Choices::default(), with_comma] {
        assert_eq!(
            fields(&load(&file, choices).unwrap().items, "sku price stock"),
            json!([
                ["a", 8_000, 2],
                ["4006381333931", 8_000, 3],
                ["00456", 1_990, 1_200],
                ["b", 150, null]
            ])
        );
    }
    let fils = read(
        File::new(&workbook(&[HEADER, "a|A|1.234|1"])),
        &"KWD".parse().unwrap(),
        &Choices::default(),
    );
    assert_eq!(fils.unwrap().items[0].price.get(), 1_234);
}

#[test]
fn what_a_spreadsheet_has_spoilt_is_refused() {
    for (row, words) in [
        (
            "a|A|79.99999|1",
            "row 2: price: \"79.99999\" has more decimals",
        ),
        (
            "12345678901234567|A|1|1",
            "row 2: sku: \"1.2345678901234568E+16\" is a long number",
        ),
        ("46085@2|A|1|1", "row 2: sku: is a date"),
        (
            "a|<c t=\"e\"><v>#N/A</v></c>|1|1",
            "row 2: name: is the error \"#N/A\"",
        ),
    ] {
        assert_refused(load(workbook(&[HEADER, row]), Choices::default()), words);
    }
}

#[test]
fn an_export_and_a_list_of_buyers_are_read_from_a_workbook_too() {
    let shopify = loaded(workbook(&[
        "Handle|Title|Published|Option1 Name|Option1 Value|Variant Inventory Qty|Variant Price",
        "boot|Boot|<c t=\"b\"><v>1</v></c>|Size|42|2|80",
        "boot||||42.5|1|80",
        "cap|Cap|<c t=\"b\"><v>0</v></c>|||1|9",
    ]));
    assert_eq!(
        fields(&shopify.items, "name"),
        json!([["Boot, 42"], ["Boot, 42.5"]])
    );
    assert_eq!(fields(&shopify.left_out, "row"), json!([[4]]));
    let woo = loaded(workbook(&[
        "ID|Type|Name|Stock|Regular price",
        "7|simple|Mug|2|9.5",
    ]));
    assert_eq!(fields(&woo.items, "sku price"), json!([["woo-7", 950]]));

    let list = workbook(&["Name|Customer ID", "Ada|7412345678901", "Bo|7@1"]);
    let found = buyers::read(File::new(&list), None).unwrap();
    assert_eq!(json!(found.buyers), json!(["7412345678901", "00007"]));
}

#[test]
fn the_sheet_with_items_is_found_or_must_be_named() {
    let notes = ("Notes", &["Ask Kim"][..]);
    let autumn = ("Autumn", &[HEADER, "a|A|1|1"][..]);
    let hidden = ("Hidden", &[HEADER, "h|H|1|1"][..]);
    let found = loaded(workbook_of(&[notes, hidden, autumn], &[]));
    assert_eq!(fields(&found.items, "sku"), json!([["a"]]));
    assert_noted(&found, "only \"Autumn\" was read");

    let bytes = workbook_of(&[notes, autumn, ("Winter", &[HEADER, "w|W|1|1"])], &[]);
    let from = |sheet| {
        load_with(
            File {
                sheet,
                ..File::new(&bytes)
            },
            &Choices::default(),
        )
    };
    assert_refused(
        from(None),
        "has the sheets \"Autumn\", \"Winter\"; choose one with --sheet",
    );
    assert_refused(
        from(Some("Spring")),
        "has no sheet \"Spring\", only \"Notes\", \"Autumn\"",
    );
    assert_eq!(
        fields(&from(Some("winter")).unwrap().items, "sku"),
        json!([["w"]])
    );
}

#[test]
fn a_workbook_that_would_take_too_much_memory_is_refused() {
    const TEXTS: &str = "xl/sharedStrings.xml";
    let with = |name, xml: &str| workbook_of(&[("Items", &[HEADER, "a|A|1|1"])], &[(name, xml)]);
    let texts = |bytes| format!("<sst><si><t>{}</t></si></sst>", "x".repeat(bytes));
    let bomb = with(TEXTS, &texts(2 << 20));
    let one_text_in_many_cells = ["<c t=\"s\"><v>0</v></c>"; 100].join("|");
    let long_font_in_many_styles = format!(
        r#"<styleSheet><fonts><font><name val="{}"/></font></fonts><cellXfs>{}</cellXfs></styleSheet>"#,
        "x".repeat(100_000),
        r#"<xf fontId="0"/>"#.repeat(2_000)
    );
    let wide_rows = (1..5_000).map(|row| format!("<c r=\"ALL{row}\"><v>1</v></c>"));
    for (bytes, words) in [
        (bomb.clone(), "compressed over 200 times"),
        (stating(bomb.clone(), 1 << 30), "unpacks to over 64 MiB"),
        (
            stating(bomb.clone(), 20 << 20),
            "texts or styles are over 16 MiB",
        ),
        (stating(bomb, 1_000), "damaged"),
        (
            workbook_of(
                &[("Items", &[&one_text_in_many_cells])],
                &[(TEXTS, &texts(500_000))],
            ),
            "over 32 MiB of text",
        ),
        (
            with("xl/styles.xml", &long_font_in_many_styles),
            "too many styles",
        ),
        (
            workbook(&[HEADER, "<c r=\"XFD1048576\"><v>1</v></c>"]),
            "row 1048576 of \"Items\" has a value in column 16384",
        ),
        (
            workbook(&[&wide_rows.collect::<Vec<_>>().join("|")]),
            "over 4000000 cells",
        ),
    ] {
        assert_refused(load(bytes, Choices::default()), words);
    }
}

#[test]
fn what_is_no_xlsx_workbook_is_told_apart() {
    let whole = workbook(&[HEADER, "a|A|1|1"]);
    for (bytes, words) in [
        (
            archive(&[("products.csv".into(), "a".into())]),
            "is an archive, but no .xlsx",
        ),
        (whole[..whole.len() / 2].into(), "damaged"),
        (
            b"\xd0\xcf\x11\xe0".into(),
            "old .xls format, or has a password",
        ),
        (workbook(&[]), "is empty"),
        (vec![b' '; (8 << 20) + 1], "over the limit of 8 MiB"),
    ] {
        assert_refused(load(bytes, Choices::default()), words);
    }
}
