//! Shipments, the shop's references, and the lists that find orders by them.

use harness::{World, eventually, sale};
use serde_json::{Value, json};

fn id(order: &Value) -> &str {
    order["id"].as_str().unwrap()
}

#[tokio::test]
async fn the_shopper_gets_the_carrier_and_a_link_and_a_correction_replaces_the_link() {
    let world = World::with_stores()
        .await
        .with_mail()
        .await
        .serving(1)
        .await;
    let sale = world.create(sale(2, json!({"limit_per_buyer": 2}))).await;
    let shopper = world.shopper().with_email("parcel@example.com");
    let order = shopper.buy(&sale, "a:2").await.is(201);
    let ship = async |details: Value| world.act(&order, "ship", details).await;
    let by_dhl = json!({"carrier": "DHL Paket", "tracking_number": "00340434"});
    ship(by_dhl.clone()).await.refused(409, "wrong_state");
    world.pay(&order, "1").await.is(200);
    world.refund_lines(&order, "1", "a:1", true).await.is(200);
    ship(json!({"tracking_url": "javascript:alert(1)"}))
        .await
        .invalid("tracking_url");
    ship(json!({"tracking_number": 340434}))
        .await
        .invalid("tracking_number");
    ship(json!({"carrier": "x".repeat(101)}))
        .await
        .invalid("100");

    let shipped = ship(by_dhl.clone()).await.is(200);
    let page = "https://www.dhl.com/global-en/home/tracking.html?tracking-id=";
    assert_eq!(
        shipped["shipment"]["tracking_url"],
        format!("{page}00340434")
    );
    let own = shopper
        .call(&format!("GET /api/orders/{}", id(&order)))
        .await;
    assert_eq!(own.is(200)["shipment"], shipped["shipment"]);
    for repeat in [by_dhl, json!({}), json!({"carrier": "dhl paket"})] {
        assert_eq!(ship(repeat).await.is(200), shipped);
    }
    let mail = world
        .mailbox()
        .wait_for("parcel@example.com", "shipped")
        .await;
    for words in ["DHL Paket", &format!("{page}00340434"), "Refunded"] {
        assert!(mail.text.contains(words), "{}", mail.text);
    }

    // As a form sends it, with the link that it was shown.
    let stale_link = &shipped["shipment"]["tracking_url"];
    let correction = json!({"tracking_number": "007", "tracking_url": stale_link});
    let corrected = ship(correction.clone()).await.is(200);
    assert_eq!(ship(correction).await.is(200), corrected);
    let corrected = &corrected["shipment"];
    assert_eq!(corrected["tracking_url"], format!("{page}007"));
    assert_eq!(corrected["shipped_at"], shipped["shipment"]["shipped_at"]);

    let events = eventually("the correction is told", async || {
        let path = format!("/admin/events?order={}&", id(&order));
        Some(world.list(&path, "events").await).filter(|it| it.len() == 5)
    })
    .await;
    assert_eq!(events[4]["type"], "order.shipment_changed");
    let number = |event: &Value| event["data"]["shipment"]["tracking_number"].clone();
    let numbers: Value = events.iter().map(number).collect();
    assert_eq!(numbers, json!([null, null, null, "00340434", "007"]));

    let refunded = world.act(&order, "refund", json!({})).await.is(200);
    assert_eq!(
        ship(json!({"tracking_number": "007"})).await.is(200),
        refunded
    );
    ship(json!({"tracking_number": "8"}))
        .await
        .refused(409, "wrong_state");
}

#[tokio::test]
async fn lists_and_exports_go_by_reference_leave_out_rehearsals_and_can_begin_with_the_newest() {
    list_three_sales(&World::start().await).await;
}

#[tokio::test]
async fn lists_uploads_and_the_activity_work_on_mariadb() {
    let world = crate::support::on_mariadb().await.serving(1).await;
    list_three_sales(&world).await;
    crate::fulfilment::upload_for_two_sales(&world).await;
    let latest = world.admin("GET /admin/activity?who=owner&limit=1").await;
    assert_eq!(latest.is(200)["activity"][0]["action"], "ship_order");
}

/// The ledger must have no other orders.
async fn list_three_sales(world: &World) {
    let mut orders = Vec::new();
    let mut sales = Vec::new();
    for is_test in [false, true, false] {
        let sale = world.create(sale(2, json!({"test": is_test}))).await;
        for shopper in world.shoppers(2) {
            orders.push(shopper.win(&sale).await);
        }
        sales.push(sale);
    }
    let payment = json!({"payment_id": "1", "reference": "#0042"});
    let paid = world.act(&orders[1], "pay", payment).await.is(200);
    assert_eq!(paid["reference"], "#0042");

    // A page of one order at a time, each as its position among `orders`.
    let found = async |path: &str| {
        let mut positions = Vec::new();
        let mut cursor = Some(String::new());
        while let Some(at) = cursor {
            let page = world
                .admin(&format!("GET {path}&limit=1&cursor={at}"))
                .await
                .is(200);
            let listed = page["orders"].as_array().unwrap().iter();
            positions.extend(listed.flat_map(|it| orders.iter().position(|o| id(o) == id(it))));
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        positions
    };
    assert_eq!(found("/admin/orders?reference=%230042").await, [1]);
    assert!(found("/admin/orders?reference=42").await.is_empty());
    assert_eq!(found("/admin/orders?test=true").await, [2, 3]);
    assert_eq!(
        found("/admin/orders?test=false&newest_first=true").await,
        [5, 4, 1, 0]
    );
    let held = "/admin/orders?state=held&test=false&newest_first=true";
    assert_eq!(found(held).await, [5, 4, 0]);
    assert_eq!(found("/admin/orders?state=held").await, [0, 2, 3, 4, 5]);
    let in_sale = format!("/admin/sales/{}/orders?newest_first=true", sales[0]);
    assert_eq!(found(&in_sale).await, [1, 0]);

    let export = world
        .admin("GET /admin/exports/orders?test=false&end_line=true")
        .await;
    let sheet = export.is(200);
    assert!(sheet.as_str().unwrap().ends_with("EXPORT COMPLETE 4\r\n"));
    assert!(sheet.as_str().unwrap().contains("#0042"));
}
