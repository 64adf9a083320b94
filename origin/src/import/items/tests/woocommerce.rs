use super::*;

const HEADER: &str = "ID,Type,SKU,Name,Published,In stock?,Stock,Sale price,Regular price,Parent,\
    Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)";

fn export(rows: &str) -> String {
    format!("{HEADER}\n{rows}\n")
}

#[test]
fn variations_join_their_parent_wherever_it_is_and_however_they_name_it() {
    let found = loaded(
        r#"ID,Type,SKU,"GTIN, UPC, EAN, or ISBN",Name,Short description,Description,Stock,Sold individually?,Sale price,Regular price,Images,Parent,Attribute 1 name,Attribute 1 value(s)
23,variation,P-L,,Parka - L,,,6,,90,80,,id:21,Size,"L\, long"
22,variation,P-S,0400638,Parka - S,,,4,,59.9,80,https://pics.example/s.jpg,PARKA,Size,S
21,variable,PARKA,,Parka &amp; Hood,Dry.,<b>Two</b>\nlines\n\nC:\\new,,1,,,"https://pics.example/a.jpg, https://pics.example/b\,c.jpg",,Size,"S, L\, long"
30.0,"simple, virtual",,,Pattern,,,'-2,0,,5,,,Level,Easy
"#,
    );
    let pictures = ["https://pics.example/a.jpg", "https://pics.example/b,c.jpg"];
    assert_eq!(found.format, FileFormat::WooCommerce);
    assert_eq!(
        fields(
            &found.products,
            "id name description images limit_per_buyer"
        ),
        json!([
            [
                "PARKA",
                "Parka & Hood",
                "Dry.\n\nTwo\nlines\n\nC:\\new",
                pictures,
                1
            ],
            ["woo-30", "Pattern", null, [], null],
        ])
    );
    assert_eq!(
        fields(
            &found.items,
            "sku name price list_price stock options image_url"
        ),
        json!([
            ["P-S", "Parka & Hood, S", 5_990, 8_000, 4, {"Size": "S"}, "https://pics.example/s.jpg"],
            ["P-L", "Parka & Hood, L, long", 8_000, null, 6, {"Size": "L, long"}, null],
            ["woo-30", "Pattern", 500, null, 0, null, null],
        ])
    );
    assert_eq!(
        json!(found.items[0].metadata),
        json!({"woocommerce_id": "22", "woocommerce_parent_id": "21", "barcode": "0400638"})
    );
}

#[test]
fn blank_stock_is_said_and_then_filled_by_a_default() {
    let file = export(
        "1,simple,a,A,1,1,,,5,,,,,\n2,simple,b,B,1,0,,,5,,,,,\n3,simple,c,C,1.0,1,2,,5,,,,,\n\
         4,grouped,d,Set,1,1,,,,,,,,",
    );
    assert_refused(
        load(&file, Choices::default()),
        "the stock is blank in row 2. Fill it in",
    );
    assert_refused(load(&file, Choices::default()), "left out: row 5, \"Set\"");
    let found = load(&file, with_default_stock("8")).unwrap();
    assert_eq!(fields(&found.items, "stock"), json!([[8], [0], [2]]));
}

#[test]
fn rows_that_cannot_be_sold_are_named() {
    let file = export(
        "1,grouped,g,Set,1,1,,,,,,,,
2,external,e,Elsewhere,1,1,,,5,,,,,
3,simple,d,Draft,'-1,1,1,,5,,,,,
4,simple,p,Private,0,1,1,,5,,,,,
5,simple,n,Priceless,1,1,1,,,,,,,
6,variable,v,Childless,1,1,,,,,Size,S,,
7,variation,o,Orphan,1,1,1,,5,gone,Size,S,,
8,variable,t,Tee,1,1,,,,,Size,\"S, M\",,
9,variation,t-s,Tee - S,1,1,1,,5,t,Size,S,,
10,variation,t-m,Tee - M,0,1,1,,5,t,Size,M,,
11,subscription,s,Club,1,1,1,,5,,,,,",
    );
    let found = loaded(&file);
    assert_eq!(fields(&found.items, "sku"), json!([["t-s"]]));
    assert_eq!(
        fields(&found.left_out, "row name reason"),
        json!([
            [2, "Set", "it is a grouped product, which only lists others"],
            [
                3,
                "Elsewhere",
                "it is an external product, which another site sells"
            ],
            [4, "Draft", "it is a draft; --pick takes it all the same"],
            [
                5,
                "Private",
                "it is not published; --pick takes it all the same"
            ],
            [6, "Priceless", "it has no price"],
            [7, "Childless", "it has no variations in this file"],
            [
                8,
                "Orphan",
                "its parent \"gone\" is no variable product in this file"
            ],
            [11, "Tee - M", "it is a disabled variation"],
            [12, "Club", "its type \"subscription\" cannot be sold here"],
        ])
    );
    let by_id = load(&file, picking(&["3"])).unwrap();
    assert_eq!(fields(&by_id.items, "sku"), json!([["d"]]));
    assert_refused(
        load(&file, picking(&["Set"])),
        "was picked, but it is a grouped product",
    );
}

#[test]
fn stock_on_the_parent_is_divided_and_never_multiplied() {
    let found = loaded(export(
        "1,variable,t,Tee,1,1,7,,,,Size,\"S, M, L\",,
2,variation,,Tee - S,1,1,parent,,5,t,Size,S,,
3,variation,,Tee - M,1,1,,,5,t,Size,M,,
4,variation,,Tee - L,1,1,20,,5,t,Size,L,,",
    ));
    assert_eq!(
        fields(&found.items, "sku stock"),
        json!([["t_s", 4], ["t_m", 3], ["t_l", 20]])
    );
    assert_noted(&found, "divided evenly among them: rows 3-4.");
}

#[test]
fn any_size_gives_an_item_for_each_size_that_no_other_variation_has() {
    let found = loaded(export(
        "1,variable,t,Tee,1,1,,,,,Colour,Red,Size,\"S, M, XL\"
2,variation,red,Tee - Red,1,1,5,,20,t,Colour,Red,Size,
3,variation,red-big,Tee - Red XL,1,1,1,,24,t,Colour,Red,Size,XL",
    ));
    assert_eq!(
        fields(&found.items, "sku name price stock"),
        json!([
            ["red_s", "Tee, Red, S", 2_000, 3],
            ["red_m", "Tee, Red, M", 2_000, 2],
            ["red-big", "Tee, Red, XL", 2_400, 1],
        ])
    );
    assert_eq!(json!(found.items[1].metadata)["sku"], "red");
}

#[test]
fn any_of_too_many_values_is_refused_before_they_are_combined() {
    let values: Vec<_> = (0..1_000).map(|n| n.to_string()).collect();
    let values = values.join(", ");
    let file = export(&format!(
        "1,variable,t,Tee,1,1,,,,,A,\"{values}\",B,\"{values}\"\n2,variation,,Any,1,1,5,,20,t,A,,B,"
    ));
    assert_refused(
        load(file, Choices::default()),
        "row 2: there are more than 2000 combinations",
    );
}
