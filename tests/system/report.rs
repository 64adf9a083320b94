//! A sale's report: its figures against the ledger's orders, and its sheet.

mod interest;

use harness::api::insist;
use harness::shopper::lines;
use harness::{Answer, Api, World, eventually, item, merged, sale, time};
use serde_json::{Value, json};

use crate::payments::{page, stripe_sale};

async fn report(api: &Api, sale: &str) -> Value {
    let line = format!("GET /admin/sales/{sale}/report");
    insist(|| api.admin(&line)).await.is(200)
}

/// Waits until the report has these figures, and gives it.
async fn until_reported(api: &Api, sale: &str, figures: Value) -> Value {
    eventually(&format!("the report says {figures}"), async || {
        let report = report(api, sale).await;
        (merged(report.clone(), figures.clone()) == report).then_some(report)
    })
    .await
}

#[track_caller]
fn assert_has(value: &Value, figures: Value) {
    assert_eq!(*value, merged(value.clone(), figures));
}

async fn refund_lines(api: &Api, order: &Value, units: &str, restock: bool) {
    let line = format!("POST /admin/orders/{}/refund", crate::payments::id(order));
    let key = fastrand::u64(..).to_string();
    let request = api.admin_request(&line).header("idempotency-key", key);
    let body = json!({"lines": lines(units), "restock": restock});
    Answer::of(request.json(&body)).await.is(200);
}

/// An order in every state, of `a` at 10.00, `b` at 2.50 and a free `gift`. Gives the sale's id.
async fn run_a_sale(world: &World) -> String {
    let b = merged(item("b", 4), json!({"price": 250, "name": "=B; \"b\""}));
    let gift = merged(item("gift", Value::Null), json!({"price": 0}));
    let terms = json!({"items": [item("a", 20), b, gift], "limit_per_buyer": 9});
    let id = world.create(sale(0, terms)).await;
    let hold = async |units| {
        let answer = world.shopper().buy_at_origin(&id, units).await;
        assert_eq!(answer.outcome(), "held");
        answer.body
    };
    let paid = async |units| {
        let order = hold(units).await;
        world.pay(&order, crate::payments::id(&order)).await.is(200)
    };
    let act = async |order: &Value, action, body| world.act(order, action, body).await.is(200);

    paid("a:2 b:1").await;
    act(&paid("a:1").await, "ship", json!({})).await;
    act(&paid("a:1").await, "refund", json!({"restock": true})).await;
    act(&paid("a:2").await, "refund", json!({})).await;
    let in_part = paid("a:3 b:1 gift:1").await;
    refund_lines(world, &in_part, "a:1", false).await;
    refund_lines(world, &in_part, "a:1", true).await;
    refund_lines(world, &paid("a:1 gift:1").await, "gift:1", true).await;
    let in_two_parts = paid("a:2").await;
    refund_lines(world, &in_two_parts, "a:1", false).await;
    refund_lines(world, &in_two_parts, "a:1", false).await;

    hold("a:1").await;
    act(&hold("a:1").await, "cancel", json!({})).await;
    let too_late = hold("a:4").await;
    act(&too_late, "cancel", json!({})).await;
    world.pay(&too_late, "late").await.is(200);
    let lapsed = hold("b:2").await;
    let soon = "UPDATE orders SET pay_by_ms = created_at_ms + 1 WHERE order_no = 11; \
                UPDATE sales SET version = version + 1";
    world.sql(soon).await;
    world.until_state(&lapsed, "expired").await;

    let loser = world.shopper();
    loser.buy(&id, "b:3").await.refused(409, "sold_out");
    id
}

async fn assert_agrees_with_the_ledger(world: &World, id: &str) {
    let report = until_reported(world, id, json!({"missed_out": 1})).await;
    assert_has(
        &report,
        json!({
            "gross": 12_500, "refunded": 7_000, "revenue": 5_500, "refund_due": 4_000,
            "refunded_without_item": 0, "orders": 4, "holds": 11, "holds_paid": 7, "holds_open": 1,
            "paid_share": 7.0 / 11.0, "units_made": null, "units_sold": 8, "sell_through": 7.0 / 24.0,
            "sold_out_at": null, "buyers": 11, "asked": 12,
            "estimates": ["asked", "missed_out", "wanted_by"],
        }),
    );
    let items = report["items"].as_array().unwrap();
    let expected = [
        json!({"made": 20, "sold": 5, "refunded": 7, "revenue": 5_000, "wanted_by": 10}),
        json!({"made": 4, "sold": 2, "refunded": 0, "revenue": 500, "wanted_by": 4}),
        json!({"made": null, "sold": 1, "refunded": 1, "revenue": 0, "wanted_by": 2}),
    ];
    let sale = world.sale(id).await;
    assert_eq!(sale["items"][0]["total"], 15);
    for (position, expected) in expected.into_iter().enumerate() {
        assert_has(&items[position], expected);
        assert_eq!(items[position]["sold"], sale["items"][position]["sold"]);
    }
    // The hold that lapsed took the last of `b`.
    let lapsed = &world.orders(id, "expired").await[0];
    assert_eq!(time(&items[1]["sold_out_at"]), time(&lapsed["created_at"]));

    let points = report["timeline"].as_array().unwrap();
    let sum = |name| {
        points
            .iter()
            .map(|it| it[name].as_u64().unwrap())
            .sum::<u64>()
    };
    let sums = ["holds", "orders", "units", "revenue"].map(sum);
    assert_eq!(sums, [11, 4, 8, 5_500]);
    world.assert_clean_audit(id).await;
}

#[tokio::test]
async fn the_report_and_its_sheet_agree_with_orders_in_every_state() {
    let world = World::start().await;
    let id = run_a_sale(&world).await;
    assert_agrees_with_the_ledger(&world, &id).await;

    let line = format!("GET /admin/sales/{id}/report.csv");
    let sheet = world.admin(&format!("{line}?decimal_comma=true")).await;
    assert_eq!(sheet.header("content-type"), "text/csv; charset=utf-8");
    let sheet = sheet.is(200);
    let rows: Vec<_> = sheet.as_str().unwrap().split("\r\n").collect();
    for (row, expected) in rows.iter().zip([
        ";sell_through;wanted_by_estimate;missed_out_estimate;buyers;revenue;gross;",
        ";;8;8;0,2917;12;1;11;55,00;125,00;70,00;0,00;40,00;EUR;4;11;7;1;0,6364;",
        ";a;Item a;;;20;5;7;0,2500;10;;;50,00;",
        r#";b;"'=B; ""b""";;;4;2;0;0,5000;4;;;5,00;"#,
        ";gift;Item gift;;;;1;1;;2;;;0,00;",
        "step;",
    ]) {
        assert!(row.contains(expected), "{row}");
    }
    let plain = world.admin(&line).await.is(200);
    assert!(plain.as_str().unwrap().contains(",55.00,125.00,"));

    let misspelt = world.admin(&format!("{line}?comma=true")).await;
    misspelt.invalid("comma");
    let unknown = world.admin("GET /admin/sales/none/report").await;
    unknown.refused(404, "not_found");
}

#[tokio::test]
async fn a_sale_that_goes_public_after_its_start_sells_out_from_then() {
    let world = World::start().await;
    let long_ago = json!({"starts_at": "2020-01-01T00:00:00Z"});
    // When the report takes the sale to have opened, in ms.
    let counted_from = async |id: &str| {
        let order = world.shopper().win(id).await;
        let report = report(&world, id).await;
        let seconds = &report["seconds_to_sell_out"];
        assert_eq!(report["items"][0]["seconds_to_sell_out"], *seconds);
        let ms = (seconds.as_f64().unwrap() * 1_000.0).round() as i64;
        time(&order["created_at"]).ms() - ms
    };

    let id = world.create(sale(1, long_ago.clone())).await;
    let made = world.admin(&format!("GET /admin/sales/{id}")).await.is(200);
    assert_eq!(counted_from(&id).await, time(&made["created_at"]).ms());

    let draft = merged(sale(1, long_ago), json!({"draft": true}));
    let draft = world.admin_with("POST /admin/sales", draft).await.is(201);
    let id = draft["id"].as_str().unwrap();
    let edit = async |fields| {
        let line = format!("PATCH /admin/sales/{id}");
        world.admin_with(&line, fields).await.is(200)
    };
    let before = harness::now().ms();
    edit(json!({"draft": false})).await;
    let publishing = before..=harness::now().ms();
    edit(json!({"draft": false, "title": "Later"})).await;
    eventually("the edge has the sale", async || {
        let answer = world.edge(&format!("GET /api/sales/{id}")).await;
        (answer.status == 200).then_some(())
    })
    .await;
    assert!(publishing.contains(&counted_from(id).await));
}

#[tokio::test]
async fn mariadb_gives_the_same_report() {
    let world = crate::support::on_mariadb().await.serving(1).await;
    let id = run_a_sale(&world).await;
    assert_agrees_with_the_ledger(&world, &id).await;
}

#[tokio::test]
async fn revenue_leaves_out_stripes_shipping_and_tax_and_follows_its_dashboard() {
    let world = crate::payments::world(1).await;
    let shipping = json!({"countries": ["DE", "US"], "rates": [{"name": "Post", "price": 500}]});
    let terms = json!({"limit_per_buyer": 3, "automatic_tax": true, "shipping": shipping});
    let id = world.create(stripe_sale(3, terms)).await;
    let empty = json!({"revenue": 0, "paid_share": null, "sell_through": 0.0, "timeline": []});
    assert_has(&report(&world, &id).await, empty);

    let shopper = world.shopper();
    let order = shopper.buy(&id, "a:3").await.body;
    let page = page(&shopper, &order).await;
    world.stripe().pay(&page, json!({})).await.is(200);
    let paid = world.until_state(&order, "paid").await;
    let payment = paid["payments"][0]["payment_id"].as_str().unwrap();
    let sold_out = json!({"units_made": 3, "sold_out_at": order["created_at"], "gross": 3_000});
    let whole = merged(sold_out.clone(), json!({"revenue": 3_000}));
    assert_has(&report(&world, &id).await, whole);

    refund_lines(&world, &order, "a:1", true).await;
    world.stripe().refund(payment, Some(300)).await;
    let both = async || world.order(&order).await["charge"]["refunded"] == 1_400;
    harness::until("Stripe has made both refunds", both).await;
    let in_part = json!({"revenue": 1_700, "refunded": 1_300, "refunded_without_item": 300});
    assert_has(&report(&world, &id).await, in_part);

    world.stripe().refund(payment, None).await;
    let nothing = json!({"revenue": 0, "refunded": 3_000, "orders": 0, "holds_paid": 1});
    until_reported(&world, &id, merged(sold_out, nothing)).await;
}
