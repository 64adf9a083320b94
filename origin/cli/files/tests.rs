use serde_json::json;

use super::*;

const TERMS: &str =
    "id = 'drop'\ntitle = 'Drop'\ncurrency = 'EUR'\nends_at = '2027-03-01T11:00:00Z'\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<SaleFile, String> {
    let fields = document::parse(&text::decode(bytes.as_ref(), None)?, "")?;
    sale_file::with_own_items(fields)
}

fn sale(bytes: impl AsRef<[u8]>) -> Result<NewSale, String> {
    read(bytes).map(|file| file.sale)
}

fn toml_sale(starts_at: &str, item: &str) -> String {
    format!("{TERMS}starts_at = {starts_at}\n[[items]]\nsku = 'a'\nname = 'A'\n{item}\n")
}

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_description_has_the_same_line_ends_however_it_was_saved() {
    let rest = toml_sale("2027-03-01T09:00:00Z", "price = 1\nstock = 1");
    let toml = format!("description = '''one\ntwo'''\n{rest}");
    assert_eq!(sale(toml.replace('\n', "\r\n")), Ok(sale(toml).unwrap()));
}

#[test]
fn toml_and_json_give_the_same_sale() {
    let json = json!({
        "id": "drop", "title": "Drop", "currency": "EUR",
        "starts_at": "2027-03-01T09:00:00Z", "ends_at": "2027-03-01T11:00:00Z",
        "items": [{"sku": "a", "name": "A", "price": 9900, "stock": null}],
    });
    let expected: NewSale = serde_json::from_value(json.clone()).unwrap();
    let toml = |starts_at| toml_sale(starts_at, "price = 9_900\nstock = 'unlimited'");
    for bytes in [
        format!("\u{feff}{json:#}").into(),
        toml("2027-03-01T10:00:00+01:00").into(),
        toml("2027-03-01 09:00Z").into(),
        utf_16(
            &format!(
                "\u{feff}{}",
                toml("'2027-03-01T09:00:00Z'").replace('\n', "\r\n")
            ),
            u16::to_le_bytes,
        ),
    ] {
        assert_eq!(
            sale(&bytes).as_ref(),
            Ok(&expected),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_bad_sale_file_is_refused_with_field_and_cause() {
    let with_item = |item| toml_sale("2027-03-01T09:00:00Z", item);
    for (file, message) in [
        (
            toml_sale("2027-03-01T10:00:00", "price = 1\nstock = 1"),
            "starts_at: must be an RFC 3339 time with an offset",
        ),
        (
            with_item("price = 99.00\nstock = 1"),
            "prices here are in minor units",
        ),
        (
            with_item("price = '1.999'\nstock = 1"),
            "items[0].price: \"1.999\" is ambiguous",
        ),
        (with_item("price = 1"), "items[0]: missing field `stock`"),
        (with_item("price = 1\nstock = 'many'"), "or \"unlimited\""),
        (
            with_item("price = 1\nstock = nan"),
            "items: stock: must not be NaN",
        ),
        (
            with_item("price = 1\nstock = 1\ncolour = 'red'"),
            "unknown field `colour`",
        ),
        (with_item("price = "), "line 9 is not valid TOML"),
        (TERMS.into(), "there are no items"),
        (
            r#"{"items": [{"price": 1, "price": 2}]}"#.into(),
            "\"price\" appears twice",
        ),
    ] {
        let found = sale(&file).unwrap_err();
        assert!(found.contains(message), "expected {message}, found {found}");
    }
}

#[test]
fn a_whole_number_is_minor_units_and_a_text_is_major_ones() {
    let with_price = |price| read(toml_sale("2027-03-01T09:00:00Z", price)).unwrap();
    let whole = with_price("price = 120\nstock = 1");
    assert_eq!(whole.sale.items[0].price.get(), 120);
    assert!(
        whole.notes[0].contains("120 is 1.20 EUR"),
        "{:?}",
        whole.notes
    );

    let text = with_price("price = '120.00'\nlist_price = '150'\nstock = 1");
    let item = json!(text.sale.items[0]);
    assert_eq!([&item["price"], &item["list_price"]], [12_000, 15_000]);
    assert_eq!(text.notes, [""; 0]);
}

#[test]
fn options_keep_their_order_in_toml_and_in_json() {
    let item = "price = 1\nstock = 1\noptions = { Size = 'M', Colour = 'Black', Fit = 'Slim' }";
    let from_toml = sale(toml_sale("2027-03-01T09:00:00Z", item)).unwrap();
    let json = doorbuster_shared::input::to_json(&from_toml);
    assert!(
        json.contains(r#"{"Size":"M","Colour":"Black","Fit":"Slim"}"#),
        "{json}"
    );
    assert_eq!(sale(json), Ok(from_toml));
}
