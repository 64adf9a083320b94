//! Merchants' files, through the command line and the admin API.

use base64::{Engine, engine::general_purpose::STANDARD};
use harness::{Answer, Shopper, World, in_seconds, item, merged, sale, until};
use serde_json::{Value, json};

use crate::cli::{Cli, assert_has_row};

const EXPORT: &str = "\
Handle,Title,Body (HTML),Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,\
Variant Inventory Qty,Variant Price,Image Src,Status
parka,Parka,<p>Dry</p>,Size,S,Colour,Moss,'0041,2,80.00,https://pics.example/front.jpg,active
parka,,,,M,,Moss,,,80.00,,
parka,,,,,,,,,,https://pics.example/back.jpg,
mug,Mug,,Title,Default Title,,,MUG,9,12.50,,active
cap,Cap,,Title,Default Title,,,CAP,9,20.00,,draft
";
const CREATE: &str =
    "sale create sale.toml --items export.csv --default-stock 4 --limit-per-product 1";

/// In a folder with the export, and a file for a sale that has begun.
fn merchant(world: &World) -> Cli {
    let cli = Cli::of(world);
    let terms = format!(
        "id = 'drop'\ntitle = 'Drop'\ncurrency = 'EUR'\nlimit_per_buyer = 5\n\
         starts_at = {}\nends_at = {}\nprice_note = 'Incl. VAT'\n\
         links = [{{ label = 'Terms', url = 'https://shop.example/terms' }}]\n\
         [[products]]\nid = 'mug'\nlimit_per_buyer = 2\ndescription = 'Enamel'\n",
        in_seconds(-5),
        in_seconds(3_600)
    );
    cli.write("sale.toml", terms);
    cli.write("export.csv", EXPORT);
    cli
}

async fn import(world: &World, kind: &str, file: impl AsRef<[u8]>, choices: Value) -> Answer {
    let body = merged(json!({"file": STANDARD.encode(file)}), choices);
    world
        .admin_with(&format!("POST /admin/imports/{kind}"), body)
        .await
}

#[tokio::test]
async fn a_shopify_export_becomes_a_sale_whose_products_keep_their_limits() {
    let world = World::start().await;
    let cli = merchant(&world);
    let without_key = cli.with("ADMIN_KEY", "").with("SHOP_KEY", "");
    let dry_run = without_key.run(&format!("{CREATE} --dry-run --json")).await;
    assert!(
        dry_run
            .stderr
            .contains("Left out row 6, \"Cap\": it is a draft"),
        "{dry_run:?}"
    );
    assert!(
        dry_run.stdout.contains(r#"{"Size":"S","Colour":"Moss"}"#),
        "{dry_run:?}"
    );
    let planned: Value = serde_json::from_str(&dry_run.stdout).unwrap();
    let pictures = [
        "https://pics.example/front.jpg",
        "https://pics.example/back.jpg",
    ];
    assert_eq!(
        planned["products"],
        json!([
            {"id": "parka", "name": "Parka", "description": "Dry", "images": pictures,
                "limit_per_buyer": 1},
            {"id": "mug", "name": "Mug", "description": "Enamel", "images": [],
                "limit_per_buyer": 2},
        ])
    );
    cli.write("planned.json", &dry_run.stdout);
    assert_eq!(
        cli.json("sale create planned.json --dry-run").await,
        planned
    );

    let without_default = cli.run("sale create sale.toml --items export.csv").await;
    without_default.failed(2, "export.csv: the stock is blank in row 3");
    let without_mug = cli.run(&format!("{CREATE} --pick parka")).await;
    without_mug.failed(2, "sale.toml: products[0]: no product \"mug\" was taken");
    assert_eq!(cli.json("sale list").await, json!({"sales": []}));

    let shown = cli.text(CREATE).await;
    assert_has_row(&shown, "Price note Incl. VAT");
    assert_has_row(&shown, "Link Terms: https://shop.example/terms");
    assert_has_row(&shown, "parka Parka 1 2 2");
    assert_has_row(
        &shown,
        "parka_m_moss Parka, M, Moss 80.00 4 0 0 4 parka Size: M, Colour: Moss",
    );

    world.until_status("drop", "open").await;
    let shopper = world.shopper();
    let order = shopper.buy("drop", "0041:1").await.is(201);
    let second = shopper.buy("drop", "parka_m_moss:1").await;
    assert_eq!(second.outcome(), "limit_reached");
    let show = format!("order show {}", order["id"].as_str().unwrap());
    assert_has_row(
        &cli.text(&show).await,
        "0041 1 80.00 Parka, S, Moss Size: S, Colour: Moss",
    );
    let as_json = cli.text(&format!("{show} --json")).await;
    assert!(
        as_json.contains(r#""metadata":{"handle":"parka"}"#),
        "{as_json}"
    );
    assert!(!as_json.contains(r#"{"Colour":"Moss","Size""#), "{as_json}");
}

#[tokio::test]
async fn a_running_sale_is_corrected_and_copied_without_losing_its_catalogue() {
    let world = World::start().await;
    let cli = merchant(&world);
    cli.text(CREATE).await;
    let picture = "https://pics.example/new.jpg";
    for line in [
        &format!("sale item set drop '0041 --name Small --option size=XS --image-url {picture}"),
        &format!("sale product set drop parka --name Anorak --image {picture} --clear description"),
        "sale edit drop --link Sizes=https://shop.example/?page=sizes --clear price_note",
        "sale restock drop '0041 3",
    ] {
        cli.text(line).await;
    }
    let new_price = cli.run("sale item set drop 0041 --price 1").await;
    new_price.failed(1, "wrong_state");

    cli.text("sale copy drop again --starts-at 2090-03-01T10:00:00Z --test true")
        .await;
    let shown = cli.text("sale item set again 0041 --price 70").await;
    assert_has_row(
        &shown,
        "0041 Small 70.00 5 0 0 5 parka Size: XS, Colour: Moss",
    );
    let copy = world.sale("again").await;
    assert_eq!(
        copy["products"][0],
        json!({"id": "parka", "name": "Anorak", "description": null, "images": [picture],
            "limit_per_buyer": 1})
    );
    assert_eq!(
        json!([
            copy["items"][0]["image_url"],
            copy["links"],
            copy["price_note"],
            copy["test"]
        ]),
        json!([picture, [{"label": "Sizes", "url": "https://shop.example/?page=sizes"}], null, true])
    );
    assert_eq!(
        cli.json("sale edit again --clear links").await["links"],
        json!([])
    );
}

#[tokio::test]
async fn the_admin_api_reads_a_file_as_the_command_line_does_and_stores_nothing() {
    let world = World::start().await;
    let planned = merchant(&world).json(&format!("{CREATE} --dry-run")).await;
    let choices = json!({"currency": "EUR", "default_stock": 4, "limit_per_product": 1});
    let with = |changes| merged(choices.clone(), changes);
    let found = import(&world, "items", EXPORT, choices.clone())
        .await
        .is(200);
    assert_eq!(found["format"], "shopify");
    assert_eq!(found["items"], planned["items"]);
    assert_eq!(found["products"][0], planned["products"][0]);
    assert_eq!(
        found["left_out"],
        json!([{"row": 6, "name": "Cap", "reason": "it is a draft; --pick takes it all the same"}])
    );
    assert!(
        found["notes"]
            .to_string()
            .contains("default stock is used: row 3")
    );
    assert!(world.list("/admin/sales?", "sales").await.is_empty());
    let catalogue = json!({"products": found["products"], "items": found["items"]});
    world.create(sale(1, catalogue)).await;

    // Over the limit of any other call's body.
    let padded = EXPORT.replace("<p>", &format!("<p title={}>", "x".repeat(3 << 20)));
    let changes = json!({"pick": ["Cap"], "default_stock": "unlimited"});
    let picked = import(&world, "items", padded, with(changes)).await.is(200);
    assert_eq!(picked["items"][0]["sku"], "CAP");
    let too_large = import(&world, "items", vec![b' '; (8 << 20) + 1], choices.clone()).await;
    too_large.refused(413, "too_large");
    for (changes, words) in [
        (
            json!({"pick": ["mugs"]}),
            "file: has no product \"mugs\". Like it are \"mug\"",
        ),
        (json!({"default_stock": -1}), "default_stock: "),
        (json!({"currency": "ABC"}), "currency: ABC is not"),
        (json!({"encoding": "latin"}), "encoding: must be"),
        (json!({"file": "a,b"}), "file: must be base64"),
        (
            json!({"file": STANDARD.encode("PK\x03\x04")}),
            "file: is a workbook that is damaged",
        ),
    ] {
        import(&world, "items", EXPORT, with(changes))
            .await
            .invalid(words);
    }

    let list = import(&world, "buyers", "Email\n'007\na@shop.example", json!({})).await;
    assert_eq!(list.is(200)["buyers"], json!(["007", "a@shop.example"]));
    let row = import(&world, "buyers", "d-4, d-5, d-6", json!({})).await;
    row.invalid("file: row 1 has several cells");
}

#[tokio::test]
async fn an_id_that_was_exported_or_printed_is_taken_back_and_unknown_ones_are_counted() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let items = json!({"id": "3-4", "items": [item("a", 9), item("'007", 1)]});
    world.create(sale(1, items)).await;
    let buyer = Shopper::new(&world, "13900139000");
    let order = buyer.win("3-4").await;
    let order = order["id"].as_str().unwrap();
    cli.text(&format!("order pay {order} --payment-id 0099"))
        .await;
    let exported = cli.text("order export 3-4").await;
    for cell in [",'3-4,", ",'13900139000,", ",'0099,"] {
        assert!(exported.contains(cell), "{exported}");
    }
    let listed = cli
        .json("order list '3-4 --buyer '13900139000 --payment-id '0099")
        .await;
    assert_eq!(listed["orders"][0]["id"], order);

    // This sku truly begins with an apostrophe.
    cli.text("sale restock 3-4 '007 1").await;
    assert_has_row(
        &cli.text("sale restock 3-4 ''007 1").await,
        "''007 Item '007 10.00 3 0 0 3",
    );

    for _ in 0..2 {
        let blocked = cli.run("buyer block 3-4 '13900139000 ''42 stranger").await;
        assert!(
            blocked.stderr.contains("2 of 3 match no known buyer"),
            "{blocked:?}"
        );
    }
    until("the edge refuses the buyer", async || {
        buyer.ask("3-4", "a:1").await.status == 403
    })
    .await;
    cli.write("printed.txt", cli.text("buyer blocked 3-4").await);
    assert_eq!(
        cli.json("buyer unblock 3-4 --file printed.txt").await,
        json!({"count": 0})
    );
}
