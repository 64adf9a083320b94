//! What an order's lines say of their items, and to whom.

use doorbuster_shared::forward::INDEX_PATH;
use harness::api::{hand_off, insist};
use harness::{Answer, World, item, merged, mock::Mock, sale, until};
use serde_json::{Value, json};

use super::{SECRET, clothes};

const CHECKOUT: &str = "https://shop.example/pay";

/// The lines of `black:1 pin:1`, for a shopper.
fn named_lines() -> Value {
    json!([
        {
            "sku": "black", "quantity": 1, "price": 1_000, "name": "Item black",
            "product": "hoodie", "options": {"Colour": "black"},
        },
        {
            "sku": "pin", "quantity": 1, "price": 1_000, "name": "Item pin",
            "product": null, "options": {},
        },
    ])
}

fn shops_lines() -> Value {
    let mut lines = named_lines();
    lines[0]["metadata"] = json!({"at": SECRET});
    lines
}

#[tokio::test]
async fn a_shopper_gets_names_and_options_and_never_an_items_metadata() {
    let world = World::start().await;
    let terms = json!({"checkout_url": CHECKOUT, "listed": true, "show_winners": true});
    let id = world.create(clothes(5, terms)).await;
    let shopper = world.shopper();
    let link = shopper.link(&id, "black:1 pin:1").await;
    let order = insist(|| shopper.send(&link)).await.body;
    assert_eq!(order["lines"], named_lines());
    // The shop's own view of the order has an address that it may pass on to the buyer.
    for order in [&order, &world.order(&order).await] {
        assert_eq!(
            hand_off(&order["checkout_url"])["order"]["lines"],
            named_lines()
        );
    }

    let order_id = order["id"].as_str().unwrap();
    until("the sale is listed", async || {
        world.edge("GET /api/sales").await.body["sales"][0]["id"] == id
    })
    .await;
    for (line, lines_at) in [
        (format!("POST {link}"), Some("/lines")),
        (format!("GET /api/orders/{order_id}"), Some("/lines")),
        ("GET /api/orders".into(), Some("/orders/0/lines")),
        (
            format!("GET /api/sales/{id}/mine?fresh=true"),
            Some("/orders/0/lines"),
        ),
        (format!("GET /api/sales/{id}/winners"), None),
        (format!("GET /api/sales/{id}"), None),
        ("GET /api/sales".into(), None),
        ("GET /api/sale-summaries".into(), None),
        (
            format!("POST /api/orders/{order_id}/cancel"),
            Some("/lines"),
        ),
    ] {
        let body = insist(|| shopper.call(&line)).await.is(200);
        assert!(!body.to_string().contains(SECRET), "{line}: {body}");
        if let Some(pointer) = lines_at {
            assert_eq!(body.pointer(pointer), Some(&named_lines()), "{line}");
        }
    }
}

#[tokio::test]
async fn the_shop_gets_each_items_metadata_too_however_old_the_sale() {
    let shop = Mock::start(200).await;
    let world = World::start_with(&[("WEBHOOK_URL", &shop.url)]).await;
    let id = world.create(clothes(5, json!({}))).await;
    let order = world.shopper().buy(&id, "black:1 pin:1").await.body;
    assert_eq!(
        world.pay(&order, "p1").await.is(200)["lines"],
        shops_lines()
    );
    until("the shop is told", async || !shop.received().is_empty()).await;
    let webhook: Value = serde_json::from_str(&shop.received()[0].body).unwrap();
    assert_eq!(webhook["data"]["lines"], shops_lines());
    let stored = world.sql("SELECT order_lines FROM orders").await;
    assert!(!stored[0][0].contains("name"), "{stored:?}");

    world
        .sql("UPDATE sales SET settled_at_ms = 1, version = version + 1")
        .await;
    until("the origin has let the sale go", async || {
        let index = Answer::of(world.as_edge(&format!("GET {INDEX_PATH}"))).await;
        index.is(200)["sales"] == json!([])
    })
    .await;
    for (line, pointer) in [
        ("GET /admin/orders", "/orders/0/lines"),
        ("GET /admin/events", "/events/0/data/lines"),
        ("GET /admin/exports/orders?format=jsonl", "/lines"),
    ] {
        let body = world.admin(line).await.is(200);
        assert_eq!(body.pointer(pointer), Some(&shops_lines()), "{line}");
    }
    assert_eq!(world.order(&order).await["lines"], shops_lines());

    let file = world.admin("GET /admin/exports/orders").await.is(200);
    let mut table = csv::Reader::from_reader(file.as_str().unwrap().as_bytes());
    let headings = table.headers().unwrap().clone();
    let row = table.records().next().unwrap().unwrap();
    let cell = |heading| &row[headings.iter().position(|it| it == heading).unwrap()];
    let metadata = json!({"at": SECRET}).to_string();
    assert_eq!(
        ["item_name", "product", "options", "item_metadata"].map(cell),
        ["Item black", "hoodie", "Colour: black", &metadata]
    );
}

#[tokio::test]
async fn the_largest_basket_leaves_the_names_out_of_its_hand_off() {
    let world = World::start().await;
    let skus: Vec<_> = (0..50).map(|n| format!("sku-{n}")).collect();
    let long_name = |sku: &String| merged(item(sku, 1), json!({"name": "名".repeat(255)}));
    let items: Value = skus.iter().map(long_name).collect();
    let terms = json!({"items": items, "limit_per_buyer": 50, "checkout_url": CHECKOUT});
    let id = world.create(sale(0, terms)).await;

    let basket: String = skus.iter().map(|sku| format!("{sku}:1 ")).collect();
    let order = world.shopper().buy(&id, &basket).await.body;
    assert_eq!(order["lines"][49]["name"], "名".repeat(255));
    assert!(order["checkout_url"].as_str().unwrap().len() < 8_000);
    assert_eq!(
        hand_off(&order["checkout_url"])["order"]["lines"][49],
        json!({"sku": "sku-49", "quantity": 1, "price": 1_000})
    );
}
