//! Products in a plain sheet, and picking.

use doorbuster_shared::input::to_json;

use super::*;

const SHEET: &str = "SKU,Name,Size,COLOUR,option.Fit,Price,Qty,Picture
P-S,Rain Parka,S,Moss,Slim,80,2,https://pics.example/moss.jpg
MUG,Mug,,,,9,5,https://pics.example/mug.jpg
P-M,rain\u{a0}parka,M,moss,,80,3,https://pics.example/moss.jpg
S-M,Rain Shell,M,,,60,1,
";

#[test]
fn rows_of_one_name_are_one_product_and_their_options_tell_them_apart() {
    let found = loaded(SHEET);
    assert_eq!(
        fields(&found.products, "id name images"),
        json!([
            [
                "Rain Parka",
                "Rain Parka",
                ["https://pics.example/moss.jpg"]
            ],
            ["Rain Shell", "Rain Shell", []],
        ])
    );
    assert_eq!(
        fields(&found.items, "sku name product price stock"),
        json!([
            ["P-S", "Rain Parka, S, Moss, Slim", "Rain Parka", 8_000, 2],
            ["P-M", "Rain Parka, M, Moss", "Rain Parka", 8_000, 3],
            ["MUG", "Mug", null, 900, 5],
            ["S-M", "Rain Shell, M", "Rain Shell", 6_000, 1],
        ])
    );
    let options = to_json(&found.items[0].options);
    assert_eq!(options, r#"{"Size":"S","Colour":"Moss","Fit":"Slim"}"#);
}

#[test]
fn a_product_column_groups_rows_that_have_names_of_their_own() {
    let found = loaded(
        "product,sku,name,size,price,stock,description
Parka,a,Parka in S,S,1,1,\"Dry\nand warm\"
Parka,b,Long parka,L,1,1,
tee,c,Logo Tee,S,1,1,
tee,d,Logo Tee,L,1,1,",
    );
    assert_eq!(
        fields(&found.products, "id name description"),
        json!([
            ["Parka", "Parka", "Dry\nand warm"],
            ["tee", "Logo Tee", null]
        ])
    );
    assert_eq!(
        fields(&found.items, "name"),
        json!([
            ["Parka in S"],
            ["Long parka, L"],
            ["Logo Tee, S"],
            ["Logo Tee, L"]
        ])
    );
    let without_names = loaded("sku,product,size,price,stock\na,Tee,S,1,1");
    assert_eq!(without_names.items[0].name.as_str(), "Tee, S");
}

#[test]
fn metadata_columns_make_no_products() {
    let found = loaded(
        "sku,name,price,stock,metadata.product,metadata.size,metadata.image
a,Parka / S,80.00,2,parka,S,https://pics.example/a.jpg",
    );
    let metadata = json!({"product": "parka", "size": "S", "image": "https://pics.example/a.jpg"});
    assert_eq!(found.products, []);
    assert_eq!(
        fields(&found.items, "name product options image_url metadata"),
        json!([["Parka / S", null, null, null, metadata]])
    );
}

#[test]
fn an_apostrophe_goes_only_where_it_guards_the_value() {
    let found = loaded(
        "sku,name,size,price,stock,metadata.bin
'00456,'Tis a hat,'3-4,1,1,'007
''x,'=1+1,,1,1,
'x1,B,,1,1,",
    );
    assert_eq!(
        fields(&found.items, "sku name metadata"),
        json!([["00456", "'Tis a hat, 3-4", {"bin": "007"}], ["'x", "=1+1", null], ["'x1", "B", null]])
    );
}

#[test]
fn the_same_variant_twice_is_refused() {
    let twice = format!("{SHEET}P-M2,Rain Parka,m,Moss,,80,3,");
    assert_refused(
        load(twice, Choices::default()),
        "row 6: \"Size: M, Colour: Moss\" is in row 4 of the same product too",
    );
}

#[test]
fn a_default_fills_only_the_stock_that_is_missing() {
    let found = load(
        "sku,name,price,stock\na,A,1,\nb,B,1,0",
        with_default_stock("7"),
    )
    .unwrap();
    assert_eq!(fields(&found.items, "stock"), json!([[7], [0]]));
    assert_noted(&found, "The default stock is used: row 2.");
    let found = load("sku,name,price\na,A,1", with_default_stock("unlimited")).unwrap();
    assert_eq!(found.items[0].stock, None);
}

#[test]
fn the_limit_per_product_also_holds_for_an_item_by_itself() {
    let choices = Choices {
        limit_per_product: Some(Limit::MIN),
        ..picking(&["MUG", "rain parka"])
    };
    let found = load(SHEET, choices).unwrap();
    assert_eq!(fields(&found.products, "limit_per_buyer"), json!([[1]]));
    assert_eq!(
        fields(&found.items, "sku limit_per_buyer"),
        json!([["MUG", 1], ["P-S", null], ["P-M", null]])
    );
}

#[test]
fn a_pick_that_names_no_one_product_is_refused_with_those_it_could_be() {
    let sheet = format!("{SHEET}MUG-2,Mug,,,,9,5,\nx,Pin,,,,1,1,\ny,Pin,,,,1,1,");
    for (pick, words) in [
        (
            "parkas",
            "has no product \"parkas\". Like it are \"Rain Parka\" (\"Rain Parka\")",
        ),
        ("boot", "It has \"Rain Parka\""),
        ("pin", "--pick \"pin\" could be \"x\", \"y\"; pick by id"),
        ("MUG,x", "Give --pick once for each product"),
    ] {
        assert_refused(load(&sheet, picking(&[pick])), words);
    }
}

#[test]
fn products_are_picked_from_a_file_that_is_too_large_or_wrong_elsewhere() {
    let rows: String = (0..600).map(|n| format!("s{n},Tee {n},M,5,1\n")).collect();
    let sheet = format!("sku,name,size,price,stock\n{rows}bad,Cap,M,free,1");
    assert_refused(
        load(&sheet, Choices::default()),
        "more than 500 products, which is the limit; choose products with --pick",
    );
    let found = load(&sheet, picking(&["Tee 599", "tee 599"])).unwrap();
    assert_eq!(fields(&found.items, "sku"), json!([["s599"]]));
    assert_noted(&found, "Picked 1 of 601 products.");
}
