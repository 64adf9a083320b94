//! The list of sales without their items.

use doorbuster_shared::forward;
use harness::{Answer, World, item, merged, sale, until};
use serde_json::{Value, json};

use super::scripted::{Origin, edge_before, snapshot};

#[tokio::test]
async fn summaries_come_a_page_at_a_time_and_say_what_the_items_come_to() {
    let world = World::start().await;
    let cheap = merged(item("b", 3), json!({"price": 400, "list_price": 900}));
    for (id, listed, items) in [
        ("a", true, json!([item("a", 1), cheap])),
        ("b", true, json!([item("a", 1), item("b", None::<u32>)])),
        ("c", true, json!([item("a", 1)])),
        ("hidden", false, json!([item("a", 1)])),
    ] {
        let changes = json!({"id": id, "listed": listed, "items": items});
        world.create(sale(1, changes)).await;
        world.shopper().win(id).await;
    }

    let page = async |query: &str| {
        let line = format!("GET /api/sale-summaries?{query}");
        world.edge(&line).await.is(200)
    };
    until("the last sale has sold out", async || {
        page("").await["sales"][2]["status"] == "sold_out"
    })
    .await;
    let first = page("limit=2").await;
    let expected = json!({
        "item_count": 2, "limited_count": 2, "limited_name": null, "total": 4, "available": 3,
        "may_return": true, "lowest_price": 400, "list_price": 900, "highest_price": 1_000,
    });
    assert_eq!(first["sales"][0]["goods"], expected);
    let beside_unlimited = &first["sales"][1];
    assert_eq!(beside_unlimited["status"], "open");
    assert_eq!(beside_unlimited["goods"]["limited_name"], "Item a");

    let cursor = first["next_cursor"].as_str().unwrap();
    let second = page(&format!("cursor={cursor}")).await;
    assert_eq!(second["sales"].as_array().unwrap().len(), 1);
    assert_eq!(second["next_cursor"], Value::Null);
    let too_many = world.edge("GET /api/sale-summaries?limit=1001").await;
    too_many.invalid("limit");
}

#[tokio::test]
async fn a_summary_is_small_at_the_edge_and_at_the_origin_and_the_full_list_keeps_its_items() {
    let world = World::start().await;
    let items: Vec<_> = (0..2_000).map(|sku| item(&sku.to_string(), 1)).collect();
    let changes = json!({"listed": true, "items": items, "description": "d".repeat(10_000)});
    world.create(sale(1, changes)).await;

    let at_edge = world.edge("GET /api/sale-summaries").await.is(200);
    let line = format!("GET {}", forward::LIGHT_LISTING_PATH);
    let at_origin = Answer::of(world.as_edge(&line)).await;
    for list in [at_edge, at_origin.is(200)] {
        assert_eq!(list["sales"][0]["goods"]["total"], 2_000);
        assert!(list.to_string().len() < 1_500, "{list}");
    }
    let full = world.edge("GET /api/sales").await.is(200);
    assert_eq!(full["sales"][0]["items"].as_array().unwrap().len(), 2_000);
}

#[tokio::test]
async fn summaries_are_made_from_the_listing_of_an_origin_that_has_no_light_one() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    let list = edge.edge("GET /api/sale-summaries").await.is(200);
    assert_eq!(list["sales"][0]["goods"]["available"], 5);
    assert_eq!(
        origin.heard(forward::LISTING_PATH),
        origin.heard(forward::LIGHT_LISTING_PATH)
    );
}
