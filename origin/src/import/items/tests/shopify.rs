use super::*;

const CLASSIC: &str = "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Option2 Name,\
    Option2 Value,Variant SKU,Variant Inventory Qty,Variant Price,Variant Compare At Price,\
    Variant Barcode,Image Src,Image Position,Variant Image,Vendor";
const TODAYS: &str = "URL handle,Title,Description,Option1 name,Option1 value,Option2 name,\
    Option2 value,SKU,Inventory quantity,Price,Compare-at price,Variant Barcodes,\
    Product image URL,Image position,Variant image URL,Price / International";
const ROWS: [&str; 4] = [
    "parka,Rain Parka,<p>Dry &amp; warm</p>,Colour,Moss,Size,S,'0041,2,80.00,95.00,'04006381333931,\
     https://pics.example/back.jpg,2,https://pics.example/moss.jpg,",
    "parka,,,,Moss,,M,P-M,-3,80.00,0.00,4.00638E+12,https://pics.example/front.jpg,1,,",
    "parka,,,,,,,,,,,,https://pics.example/hood.jpg,3,,",
    "mug,Camp Mug,,Title,Default Title,,,,9,12.50,12.50,,mug.jpg,1,,",
];

fn export(header: &str, rows: &[&str]) -> String {
    format!("{header}\n{}\n", rows.join("\n"))
}

#[test]
fn rows_of_one_handle_are_one_product_under_either_headings() {
    for header in [CLASSIC, TODAYS] {
        let found = loaded(export(header, &ROWS));
        let pictures = ["front", "back", "hood"].map(|it| format!("https://pics.example/{it}.jpg"));
        assert_eq!(found.format, FileFormat::Shopify);
        assert_eq!(
            fields(&found.products, "id name description images"),
            json!([
                ["parka", "Rain Parka", "Dry & warm", pictures],
                ["mug", "Camp Mug", null, []]
            ])
        );
        assert_eq!(
            fields(&found.items, "sku name product price list_price stock"),
            json!([
                ["0041", "Rain Parka, Moss, S", "parka", 8_000, 9_500, 2],
                ["P-M", "Rain Parka, Moss, M", "parka", 8_000, null, 0],
                ["mug", "Camp Mug", "mug", 1_250, null, 9],
            ])
        );
        assert_eq!(
            fields(&found.items, "options image_url metadata"),
            json!([
                [{"Colour": "Moss", "Size": "S"}, "https://pics.example/moss.jpg",
                    {"handle": "parka", "barcode": "04006381333931"}],
                [{"Colour": "Moss", "Size": "M"}, null, {"handle": "parka"}],
                [null, null, {"handle": "mug"}],
            ])
        );
        assert!(found.left_out.is_empty());
        assert_noted(&found, "below zero, and is taken as 0: row 3");
        assert_noted(&found, "spoilt it: row 3");
        assert_noted(
            &found,
            "A picture is skipped, since it has no http(s) address: row 5",
        );
    }
}

#[test]
fn a_made_sku_is_the_same_whatever_else_the_file_holds() {
    let header = "Handle,Title,Option1 Name,Option1 Value,Variant Inventory Qty,Variant Price";
    let long = format!("{},Long,Size,M,1,1", "é".repeat(100));
    let mut rows = vec![
        "boot,Boot,Size,10.5,1,1",
        "boot,,,10-5,1,1",
        "boot,,,10 5,1,1",
        "boot,,,Extra Large,1,1",
        "sock,Sock,Size,M,1,1",
        &long,
    ];
    let skus = |rows: &[&str], choices| {
        let mut items = load(export(header, rows), choices).unwrap().items;
        items.sort_by(|a, b| a.name.cmp(&b.name));
        items
            .into_iter()
            .map(|item| item.sku.to_string())
            .collect::<Vec<_>>()
    };
    let all = skus(&rows, Choices::default());
    assert_eq!(
        [&all[0], &all[3], &all[5]],
        ["boot_10-5", "boot_extra-large", "sock_m"]
    );
    assert!(
        all[1] != all[2] && all[1].starts_with("boot_10-5_"),
        "{all:?}"
    );
    rows.reverse();
    assert_eq!(skus(&rows, Choices::default()), all);
    assert_eq!(skus(&rows, picking(&["boot"])), all[..4]);
}

#[test]
fn what_the_shop_does_not_sell_now_is_named_and_taken_only_if_picked() {
    let file = "Handle,Title,Published,Status,Gift Card,Variant Inventory Qty,Variant Price
a,Active,TRUE,active,FALSE,1,5
b,Next drop,TRUE,Draft,FALSE,1,5
c,Old,TRUE,archived,FALSE,1,5
d,Hidden,FALSE,active,FALSE,1,5
e,Voucher,TRUE,active,TRUE,1,5
f,Nothing,TRUE,active,FALSE,,
";
    let found = loaded(file);
    let reason = |state| format!("it is {state}; --pick takes it all the same");
    assert_eq!(fields(&found.items, "sku"), json!([["a"]]));
    assert_eq!(
        fields(&found.left_out, "row name reason"),
        json!([
            [3, "Next drop", reason("a draft")],
            [4, "Old", reason("archived")],
            [5, "Hidden", reason("not published")],
            [6, "Voucher", reason("a gift card")],
            [7, "Nothing", "it has no variant with a price"],
        ])
    );
    let picked = load(file, picking(&["next drop"])).unwrap();
    assert_eq!(fields(&picked.items, "sku"), json!([["b"]]));
    assert_noted(
        &picked,
        "\"b\" is a draft, and is taken since it was picked.",
    );
    assert_refused(
        load(file, picking(&["a", "f"])),
        "\"f\" was picked, but it has no variant",
    );
    assert_refused(
        load(
            file.replace("TRUE,active,FALSE,1", "TRUE,draft,FALSE,1"),
            Choices::default(),
        ),
        "has nothing to sell: row 2, \"Active\" (it is a draft",
    );
}

#[test]
fn stock_that_shopify_does_not_count_is_said() {
    let file = "Handle,Title,Variant Inventory Tracker,Variant Inventory Qty,Variant Price
a,A,,4,5\nb,B,,0,5\nc,C,shopify,0,5\n";
    let found = loaded(file);
    assert_eq!(fields(&found.items, "stock"), json!([[4], [0], [0]]));
    assert_noted(&found, "the file's quantity is taken: row 2.");
    assert_noted(&found, "it is 0 without --default-stock: row 3.");
    let found = load(file, with_default_stock("9")).unwrap();
    assert_eq!(fields(&found.items, "stock"), json!([[4], [9], [0]]));

    let no_column = "Handle,Title,Variant Price\na,A,5\n";
    assert_refused(load(no_column, Choices::default()), "several locations");
    let found = load(no_column, with_default_stock("9")).unwrap();
    assert_eq!(fields(&found.items, "stock"), json!([[9]]));
}

#[test]
fn one_wrong_row_refuses_the_export() {
    for (row, words) in [
        (
            "parka,,,,Moss,,L,P-M,1,80,,,,,,\n",
            "row 6: sku: \"P-M\" is in row 3 too",
        ),
        (
            "parka,,,,moss,,m,P-X,1,80,,,,,,\n",
            "is in row 3 of the same product too",
        ),
        (
            "parka,,,,Moss,,,P-L,1,80,,,,,,\n",
            "row 6: Option2 Value: is blank",
        ),
        (
            "parka,,,,Moss,,L,P-L,1,,,,,,,\n",
            "row 6: Variant Price: is blank",
        ),
        (
            "parka,,,,Moss,,L,P-L,,80,,,,,,\n",
            "the stock is blank in row 6",
        ),
        (
            "parka,Coat,,,Moss,,L,P-L,1,80,,,,,,\n",
            "row 6: its handle is also that of",
        ),
        (",,,,Moss,,L,P-L,1,80,,,,,,\n", "row 6: Handle: is blank"),
        (
            "parka,,,,Moss,,L,P-L,1,79,90,,,,,,\n",
            "row 6: it has 17 cells",
        ),
        ("parka,,,,Moss,,L,P-L,1,8", "breaks off in row 6"),
    ] {
        assert_refused(
            load(export(CLASSIC, &ROWS) + row, Choices::default()),
            words,
        );
    }
}

#[test]
fn pictures_and_a_description_past_the_limits_are_cut_and_noted() {
    let pictures: String = (0..30)
        .map(|n| format!("a,,,,,https://pics.example/{n}\n"))
        .collect();
    let found = loaded(format!(
        "Handle,Title,Body (HTML),Variant Inventory Qty,Variant Price,Image Src\n\
         a,A,{},1,5,\n{pictures}",
        "é".repeat(10_001)
    ));
    let product = &found.products[0];
    assert_eq!(product.images.len(), 20);
    assert!(
        product
            .description
            .as_ref()
            .unwrap()
            .as_str()
            .ends_with("é…")
    );
    assert_noted(&found, "more pictures than the limit");
    assert_noted(&found, "The description is cut");
}
