use doorbuster_shared::sale_input::NewItem;
use encoding_rs::Encoding;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::import::text;

const CLEAN: &str = "sku,name,price,stock\nrun-42,\"跑鞋, 42\",1299.50,100\n007,Café,5,unlimited\n";

fn items_with(
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
    ignored: &[String],
) -> Result<Vec<NewItem>, String> {
    let choices = Choices {
        ignored_columns: ignored.into(),
        ..Choices::default()
    };
    let file = File {
        encoding,
        ..File::new(bytes)
    };
    Ok(read(file, &"EUR".parse().unwrap(), &choices)?.items)
}

fn items(bytes: impl AsRef<[u8]>) -> Result<Vec<NewItem>, String> {
    items_with(bytes.as_ref(), None, &[])
}

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_csv_gives_the_same_items_however_it_was_saved() {
    let expected: Vec<NewItem> = serde_json::from_value(json!([
        {"sku": "run-42", "name": "跑鞋, 42", "price": 129_950, "stock": 100},
        {"sku": "007", "name": "Café", "price": 500, "stock": null},
    ]))
    .unwrap();
    let semicolons =
        "sku;name;price;stock\nrun-42;跑鞋, 42;1.299,50 €;100\n007;Café;5,00 €;unlimited\n";
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("clean", CLEAN.into()),
        (
            "byte-order mark and CRLF",
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        ),
        ("CR only", CLEAN.replace('\n', "\r").into()),
        ("no last line break", CLEAN.trim_end().into()),
        ("semicolons and decimal commas", semicolons.into()),
        ("tabs", semicolons.replace(';', "\t").into()),
        (
            "a sep line",
            format!("sep=^\n{}", semicolons.replace(';', "^")).into(),
        ),
        (
            "UTF-16 LE",
            utf_16(&format!("\u{feff}{CLEAN}"), u16::to_le_bytes),
        ),
        (
            "UTF-16 BE",
            utf_16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
        ),
        ("UTF-16 with no mark", utf_16(CLEAN, u16::to_le_bytes)),
        (
            "header case and spaces",
            CLEAN
                .replace("sku,name,price,stock", " SKU ,Product Name,Price (€),STOCK")
                .into(),
        ),
        (
            "Chinese headings",
            CLEAN
                .replace("sku,name,price,stock", "货号,商品名称,价格,库存")
                .into(),
        ),
        ("blank rows", CLEAN.replace('\n', "\n\n,,,\n  \n").into()),
        (
            "a title",
            format!("Spring drop: name, price,,,\n\n{CLEAN}").into(),
        ),
        (
            "blank columns",
            CLEAN
                .lines()
                .map(|line| format!(",{line},,\n"))
                .collect::<String>()
                .into(),
        ),
        ("spaces before quotes", CLEAN.replace(",\"", ",  \"").into()),
        (
            "a sku kept as text",
            CLEAN.replace("007", "=\"007\"").into(),
        ),
        (
            "another order",
            "stock,price,sku,name\n100,1299.5,run-42,\"跑鞋, 42\"\nUnlimited,5,007,Café".into(),
        ),
    ];
    for (variant, bytes) in variants {
        assert_eq!(items(bytes).as_ref(), Ok(&expected), "{variant}");
    }
}

#[test]
fn optional_columns_are_read_and_named_ones_skipped() {
    let csv = "sku,name,price,stock,List \
               Price,limit-per-buyer,metadata.Variant,METADATA.BIN,Notes\n\
               a,A,1,2,3,4,005,A7,x\nb,B,1,2";
    let found = json!(items_with(csv.as_bytes(), None, &["notes".into()]).unwrap());
    let optional = |at: usize| {
        json!(["list_price", "limit_per_buyer", "metadata"].map(|field| &found[at][field]))
    };
    assert_eq!(
        [optional(0), optional(1)],
        [
            json!([300, 4, {"Variant": "005", "bin": "A7"}]),
            json!([null, null, null])
        ]
    );
}

#[test]
fn an_old_code_page_is_read_only_when_it_is_named() {
    for (encoding, name) in [
        (encoding_rs::WINDOWS_1252, "Café €"),
        (encoding_rs::GBK, "跑鞋"),
    ] {
        let bytes = encoding
            .encode(&format!("sku,name,price,stock\na,{name},1,1"))
            .0
            .into_owned();
        assert!(
            items(&bytes)
                .unwrap_err()
                .starts_with("line 2 is not UTF-8")
        );
        assert_eq!(
            items_with(&bytes, Some(encoding), &[]).unwrap()[0]
                .name
                .as_str(),
            name
        );
    }
}

#[test]
fn utf_32_is_refused_and_not_taken_for_utf_16() {
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let characters = "\u{feff}ada\nbob".chars().map(u32::from);
        let bytes: Vec<u8> = characters.flat_map(to_bytes).collect();
        let message = text::decode(&bytes, None).unwrap_err();
        assert!(message.contains("Save the file as UTF-8"), "{message}");
    }
}

#[test]
fn a_bad_csv_is_refused_with_row_and_cause() {
    let below = |rows: &str| format!("sku,name,price,stock\n{rows}");
    let many: String = (0..2_001)
        .map(|number| format!("{number},A,1,1\n"))
        .collect();
    for (csv, message) in [
        (
            below("a,A,\"1,234\",1"),
            "row 2: price: \"1,234\" is ambiguous",
        ),
        (below("\r\n\r\na,A,1,"), "row 4: stock: is blank"),
        (
            below("a,A,12,50,3"),
            "row 2: \"3\" is in column 5, which has no heading",
        ),
        (
            below("a,A,1,1\n\nb,B,1,1\na,C,1,1"),
            "row 5: sku: \"a\" is in row 2 too",
        ),
        (
            below("a,\"A,1,1\nb,B,1,1"),
            "row 2: a quote is never closed",
        ),
        (below("a,\"A\nB\",1,1"), "row 2: name: holds a line break"),
        (
            "sku,name,price,stock,metadata.x\na,A,1,1,\"x\nb,B,1,1,y".into(),
            "row 2: a quote is never closed",
        ),
        (
            below("4.00638E+12,A,1,1"),
            "row 2: sku: \"4.00638E+12\" is a long number that a spreadsheet has rounded",
        ),
        (
            below("a,,1,1\nb,B,$1,1"),
            "2 rows are wrong:\n  row 2: name: is blank\n  \
             row 3: price: \"$1\" is not a sum in EUR",
        ),
        (below(""), "there are no items below the header in row 1"),
        (below(&many), "there are more than 2000 items"),
        (
            format!("a,A,1,1\n{}", below("b,B,1,1")),
            "row 1 looks like an item",
        ),
        (
            "sku,name,price,stock,limit\na,A,12,50,3,".into(),
            "row 2: it has 6 cells and the header has 5",
        ),
        (
            "sku,name,price,stock,flavour\n".into(),
            "row 1: unknown column \"flavour\"",
        ),
        (
            "sku,name,price,stock,Qty\n".into(),
            "row 1: the column \"Qty\" repeats the column \"stock\"",
        ),
        (
            "sku,name,price\n".into(),
            "row 1: there is no column for stock",
        ),
        (
            "sku,name,price (USD),stock\n".into(),
            "row 1: the column \"price (USD)\" is not in the sale's currency",
        ),
        ("a,A,1,1\n".into(), "none of the first 20 rows is a header"),
        ("PK\x03\x04".into(), "is a workbook"),
        ("\u{feff}\r\n".into(), "is empty"),
    ] {
        let found = items(&csv).unwrap_err();
        assert!(
            found.starts_with(message),
            "expected {message}, found {found}"
        );
    }
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(400)
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_bytes_give_a_result_or_a_message(
        bytes in prop::collection::vec(any::<u8>(), 0..60),
        typed in "[0-9,.;\"' \t\r\n€￥１a=(\u{feff}-]{0,30}",
        at in 0..CLEAN.len(),
    ) {
        let (before, after) = CLEAN.as_bytes().split_at(at);
        let spliced = |extra: &[u8]| [before, extra, after].concat();
        let as_numbers = format!("sku|name|price|stock\na|A|{typed}|1\nb|B|1|{typed}");
        for file in [spliced(&bytes), spliced(typed.as_bytes()), as_numbers.into(), bytes.clone()] {
            match items(&file) {
                Ok(items) => prop_assert!(!items.is_empty()),
                Err(message) => prop_assert!(!message.is_empty()),
            }
        }
    }

    #[test]
    fn a_price_that_was_shown_is_read_back_exactly(minor in 0..=doorbuster_shared::limits::PRICE) {
        let price = crate::export::major_units(minor, 2);
        let csv = format!("sku,name,price,stock\na,A,{price},1");
        prop_assert_eq!(items(csv).unwrap()[0].price.get(), minor);
    }
}
