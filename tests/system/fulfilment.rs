//! The warehouse's day: the pick list, the packing list, and uploads of tracking numbers.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{StreamExt, future::join_all, stream};
use harness::{Answer, Shopper, World, item, merged, sale, shopper::lines};
use serde_json::{Value, json};

use crate::payments::{self, id};

const HEADER: &str = "order_id,carrier,tracking_number\r\n";

/// A sale of `a` and `007`, in which a buyer may have several.
pub async fn two_items(world: &World) -> String {
    let large = json!({"name": "=Tee", "product": "tee", "options": {"Size": "L"}});
    let changes = json!({
        "items": [item("a", 2_000), merged(item("007", 50), large), item("unsold", 1)],
        "products": [{"id": "tee", "name": "Tee"}], "limit_per_buyer": 9,
    });
    world.create(sale(0, changes)).await
}

pub async fn paid_order(shopper: &Shopper, sale: &str, wanted: &str) -> Value {
    let order = shopper.buy_at_origin(sale, wanted).await.is(201);
    shopper.api.pay(&order, id(&order)).await.is(200)
}

async fn refund_lines(world: &World, order: &Value, wanted: &str) {
    let request = world
        .admin_request(&format!("POST /admin/orders/{}/refund", id(order)))
        .header("idempotency-key", id(order))
        .json(&json!({"lines": lines(wanted)}));
    Answer::of(request).await.is(200);
}

async fn upload(world: &World, file: &str, options: Value) -> Answer {
    let request = merged(json!({"file": BASE64_STANDARD.encode(file)}), options);
    world.admin_with("POST /admin/shipments", request).await
}

/// `applied`, `shipped`, `corrected` and `unchanged`.
fn counts(answer: &Value) -> Value {
    json!(["applied", "shipped", "corrected", "unchanged"].map(|field| &answer[field]))
}

async fn text_at(world: &World, path: &str) -> String {
    let answer = world.admin(&format!("GET {path}")).await.is(200);
    answer.as_str().unwrap().into()
}

/// Each by its headings.
fn rows_of(csv: &str, delimiter: u8) -> Vec<HashMap<String, String>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .from_reader(csv.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

/// The export with a number in each row that `number_for` gives one for, by its index.
fn filled_in(csv: &str, number_for: impl Fn(usize) -> Option<&'static str>) -> String {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let mut headings: Vec<String> = reader.headers().unwrap().iter().map(Into::into).collect();
    if !headings.iter().any(|it| it == "tracking_number") {
        headings.push("tracking_number".into());
    }
    let column = headings.iter().position(|it| it == "tracking_number");
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&headings).unwrap();
    for (index, row) in reader.deserialize::<Vec<String>>().enumerate() {
        let mut row = row.unwrap();
        row.resize(headings.len(), String::new());
        if let Some(number) = number_for(index) {
            row[column.unwrap()] = number.into();
        }
        writer.write_record(row).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[tokio::test]
async fn the_pick_list_and_the_packing_list_have_what_is_paid_and_still_owed() {
    let world = World::start().await;
    let sale = two_items(&world).await;
    let by_phone = Shopper::new(&world, "01712345678").with_email("ada@example.com");
    let whole = paid_order(&by_phone, &sale, "a:2 007:1").await;
    let partly_refunded = paid_order(&world.shopper(), &sale, "a:3 007:1").await;
    refund_lines(&world, &partly_refunded, "a:1 007:1").await;
    for action in ["ship", "refund"] {
        let order = paid_order(&world.shopper(), &sale, "a:1").await;
        world.act(&order, action, json!({})).await.is(200);
    }
    world.shopper().win(&sale).await;

    let line = format!("GET /admin/sales/{sale}/pick-list");
    let items = json!([
        {"sku": "a", "name": "Item a", "product": null, "options": {}, "units": 4, "orders": 2},
        {"sku": "007", "name": "=Tee", "product": "tee", "options": {"Size": "L"}, "units": 1, "orders": 1},
    ]);
    let expected = json!({"orders": 2, "units": 5, "items": items});
    assert_eq!(world.admin(&line).await.is(200), expected);

    let path = format!("/admin/sales/{sale}/packing?decimal_comma=true");
    let rows = rows_of(&text_at(&world, &path).await, b';');
    let cells = |heading: &str| -> Vec<&str> { rows.iter().map(|row| &*row[heading]).collect() };
    assert_eq!(
        cells("order_id"),
        [&whole, &whole, &partly_refunded].map(id)
    );
    assert_eq!(cells("sku"), ["a", "'007", "a"]);
    assert_eq!(cells("quantity"), ["2", "1", "2"]);
    assert_eq!(cells("tracking_number"), [""; 3]);
    let headings = ["item_name", "options", "buyer", "name", "email"];
    assert_eq!(
        headings.map(|heading| &rows[1][heading]),
        [
            "'=Tee",
            "Size: L",
            "'01712345678",
            "Name of 01712345678",
            "ada@example.com"
        ]
    );

    for route in ["pick-list", "packing"] {
        let line = format!("GET /admin/sales/nothing/{route}");
        world.admin(&line).await.refused(404, "not_found");
    }
}

#[tokio::test]
async fn the_packing_list_has_the_address_that_stripe_took() {
    let world = payments::world(1).await;
    let shipping = json!({"countries": ["DE"], "rates": [{"name": "Express", "price": 500}]});
    let sale = payments::stripe_sale(1, json!({"shipping": shipping}));
    let sale = world.create(sale).await;
    let address =
        json!({"line1": "Am Markt 1", "city": "Dresden", "postal_code": "01067", "country": "DE"});
    let payer = json!({"name": "=Ada", "email": "ada@example.com", "address": address});
    let order = payments::win_and_pay(&world, &world.shopper(), &sale, payer).await;
    world.until_state(&order, "paid").await;

    let csv = text_at(&world, &format!("/admin/sales/{sale}/packing")).await;
    let row = rows_of(&csv, b',').remove(0);
    let headings = [
        "name",
        "email",
        "ship_line1",
        "ship_postal_code",
        "shipping_rate",
    ];
    assert_eq!(
        headings.map(|heading| &row[heading]),
        [
            "'=Ada",
            "ada@example.com",
            "Am Markt 1",
            "'01067",
            "Express"
        ]
    );
}

#[tokio::test]
async fn an_upload_ships_all_or_nothing_and_is_safe_to_repeat() {
    upload_for_two_sales(&World::start().await).await;
}

pub async fn upload_for_two_sales(world: &World) {
    let sales = [two_items(world).await, two_items(world).await];
    let shopper = world.shopper();
    let first = paid_order(&shopper, &sales[0], "a:1").await;
    let second = paid_order(&shopper, &sales[1], "a:1").await;
    let held = shopper.win(&sales[0]).await;
    let good = format!(
        "{HEADER}{},DHL,00999000111222333444\r\n{},,1Z001\r\n",
        id(&first),
        id(&second)
    );

    let unknown = "01890a5d-ac96-774b-bcce-b302099a8057";
    let of_ledger = format!("{good}{},DHL,1\r\n{unknown},DHL,2\r\n", id(&held));
    let of_reader = format!("{good}1001,DHL,3\r\n");
    let of_both = format!("{of_ledger}\r\n1001,DHL,3\r\n");
    for (file, rows) in [
        (&of_ledger, &[4, 5][..]),
        (&of_reader, &[4]),
        (&of_both, &[4, 5, 7]),
    ] {
        let answer = upload(world, file, json!({})).await.is(200);
        assert_eq!(counts(&answer), json!([false, 2, 0, 0]));
        let refused = answer["refused"].as_array().unwrap().iter();
        assert!(refused.map(|it| &it["row"]).eq(rows), "{answer}");
    }
    let refused = &upload(world, &of_ledger, json!({})).await.is(200)["refused"];
    assert_eq!(refused[0]["order"], held["id"]);
    assert!(refused[0]["why"].as_str().unwrap().contains("held"));
    let trial = upload(world, &good, json!({"dry_run": true})).await;
    assert_eq!(counts(&trial.is(200)), json!([false, 2, 0, 0]));
    assert_eq!(world.order(&first).await, first);

    // The same file from two tabs at once.
    let send = || upload(world, &good, json!({"carrier": "UPS"}));
    let answers = join_all([send(), send()]).await.into_iter();
    let mut outcomes: Vec<_> = answers.map(|answer| counts(&answer.is(200))).collect();
    outcomes.sort_by_key(Value::to_string);
    assert_eq!(outcomes, [json!([true, 0, 0, 2]), json!([true, 2, 0, 0])]);
    let shown = shopper
        .call(&format!("GET /api/orders/{}", id(&first)))
        .await;
    let shipment = &shown.is(200)["shipment"];
    assert_eq!(shipment["tracking_number"], "00999000111222333444");
    assert_eq!(world.order(&second).await["shipment"]["carrier"], "UPS");

    let corrected = good.replace("1Z001", "1Z002");
    let answer = upload(world, &corrected, json!({"carrier": "UPS"})).await;
    assert_eq!(counts(&answer.is(200)), json!([true, 0, 1, 1]));
    let shipment = &world.order(&second).await["shipment"];
    assert!(shipment["tracking_url"].as_str().unwrap().contains("1Z002"));
    upload(world, "sku,name\na,A\n", json!({}))
        .await
        .invalid("order_id and tracking_number");
    for sale in &sales {
        world.assert_clean_audit(sale).await;
    }
}

#[tokio::test]
async fn our_own_exports_are_taken_back_once_they_are_filled_in() {
    let world = World::start().await;
    let sale = two_items(&world).await;
    let mut orders = Vec::new();
    for _ in 0..3 {
        orders.push(paid_order(&world.shopper(), &sale, "a:1 007:1").await);
    }
    let by_dhl = || json!({"carrier": "DHL"});

    let packing = text_at(&world, &format!("/admin/sales/{sale}/packing")).await;
    let numbers = |row| [None, Some("'001"), Some("002"), Some("002"), None, None][row];
    let answer = upload(&world, &filled_in(&packing, numbers), by_dhl()).await;
    let answer = answer.is(200);
    assert_eq!(counts(&answer), json!([true, 2, 0, 0]));
    let skipped = "2 rows are skipped, with no tracking number yet: rows 6-7.";
    assert_eq!(answer["warnings"], json!([skipped]));

    let export = text_at(&world, &format!("/admin/exports/orders?sale={sale}")).await;
    let numbers = |row| ["001", "001", "004", "004", "003", "003"].get(row).copied();
    let answer = upload(&world, &filled_in(&export, numbers), by_dhl()).await;
    assert_eq!(counts(&answer.is(200)), json!([true, 1, 1, 1]));
    let again = upload(&world, &filled_in(&export, numbers), by_dhl()).await;
    assert_eq!(counts(&again.is(200)), json!([true, 0, 0, 3]));
    for (order, number) in orders.iter().zip(["001", "004", "003"]) {
        let shipment = &world.order(order).await["shipment"];
        assert_eq!(shipment["tracking_number"], number);
        assert!(shipment["tracking_url"].as_str().unwrap().ends_with(number));
    }
}

#[tokio::test]
async fn more_than_a_page_of_orders_is_packed_and_shipped() {
    const ORDERS: usize = 1_001;
    let world = World::start().await;
    let free = sale(ORDERS, json!({"checkout": "none"}));
    let sale = world.create(free).await;
    stream::iter(world.shoppers(ORDERS))
        .for_each_concurrent(50, async |shopper| {
            shopper.buy_at_origin(&sale, "a:1").await;
        })
        .await;

    let path = format!("/admin/sales/{sale}/packing?end_line=true");
    let packing = text_at(&world, &path).await;
    assert!(packing.ends_with(&format!("\r\nEXPORT COMPLETE {ORDERS}\r\n")));
    let rows = packing.lines().enumerate();
    let file: String = rows
        .map(|(index, row)| row.replacen(",,,", &format!(",DHL,{index:020},"), 1) + "\n")
        .collect();
    let answer = upload(&world, &file, json!({})).await.is(200);
    assert_eq!(counts(&answer), json!([true, ORDERS, 0, 0]));
    assert_eq!(answer["warnings"], json!([]));

    let line = format!("GET /admin/sales/{sale}/pick-list");
    let nothing = json!({"orders": 0, "units": 0, "items": []});
    assert_eq!(world.admin(&line).await.is(200), nothing);
    world.assert_clean_audit(&sale).await;
}
