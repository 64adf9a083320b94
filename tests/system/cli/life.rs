//! A merchant's day: from a spreadsheet to shipped orders, with nothing but the commands.

use harness::{Answer, Shopper, World, sale, time, until};
use serde_json::{Value, json};

use super::{Cli, Ran, answering, assert_has_row};

const TERMS: &str = "id = 'drop'\ntitle = 'Drop'\ncurrency = 'EUR'\nlimit_per_buyer = 3\n\
                     starts_at = 2090-03-01T10:00:00+01:00\nends_at = 2090-03-01T11:00:00+01:00\n";

fn id(order: &Value) -> &str {
    order["id"].as_str().unwrap()
}

fn item_fields(sale: &Value, fields: [&str; 4]) -> Value {
    sale["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| json!(fields.map(|field| &item[field])))
        .collect()
}

#[tokio::test]
async fn a_sale_runs_from_a_csv_to_shipped_and_exported_orders() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    cli.write("sale.toml", TERMS);
    cli.write(
        "items.csv",
        "Spring drop\nSKU;Name;Price;Stock;Limit\na;Runner;9,90 €;10;2\n\
         b;Socks;7,5;unlimited;\nx/1 %;Typo;1;1;",
    );
    assert_has_row(
        &cli.text("sale create sale.toml --items items.csv --dry-run")
            .await,
        "a Runner 9.90 2 10 0 0 10",
    );
    assert_eq!(cli.json("sale list").await, json!({"sales": []}));
    assert_has_row(
        &cli.text("sale create sale.toml --items items.csv").await,
        "Status upcoming",
    );

    cli.text("sale item set drop a --price 99").await;
    cli.text("sale item set drop c --name Cap --price 15,00 --stock 4")
        .await;
    let mut remove = cli.command("sale item remove drop");
    remove.arg("x/1 %");
    assert_eq!(Ran::of(remove).await.code, Some(0));
    let items = item_fields(
        &cli.json("sale show drop").await,
        ["sku", "price", "total", "limit_per_buyer"],
    );
    assert_eq!(
        items,
        json!([
            ["a", 9_900, 10, 2],
            ["b", 750, null, null],
            ["c", 1_500, 4, null]
        ])
    );

    cli.write(
        "changes.toml",
        "title = 'From the file'\ndescription = 'Soon'",
    );
    let edited = cli
        .json("sale edit drop changes.toml --title Now --starts-at 2025-01-01T00:00:00Z")
        .await;
    assert_eq!(
        json!([edited["title"], edited["description"], edited["status"]]),
        json!(["Now", "Soon", "open"])
    );
    assert_eq!(
        cli.json("sale edit drop --clear description").await["description"],
        Value::Null
    );
    assert_eq!(cli.text("sale pause drop").await, "drop is paused.\n");
    assert_eq!(cli.text("sale resume drop").await, "drop is open.\n");
    assert_has_row(
        &cli.text("sale restock drop a -5").await,
        "a Runner 99.00 2 5 0 0 5",
    );
    for _ in 0..2 {
        assert_eq!(
            cli.json("sale restock drop a 1 --idempotency-key k").await["items"][0]["total"],
            6
        );
    }

    world.until_status("drop", "open").await;
    let token = cli.text("token ada --name Ada").await.trim_end().to_owned();
    let me = Answer::of(world.request("EDGE_URL", "GET /api/me").bearer_auth(&token))
        .await
        .is(200);
    assert_eq!(json!([me["buyer"], me["name"]]), json!(["ada", "Ada"]));
    let first = Shopper {
        token,
        ..world.shopper()
    }
    .buy("drop", "a:2 b:1")
    .await
    .body;
    let second = world.shopper().win("drop").await;
    let third = world.shopper().win("drop").await;

    let extended = cli
        .json(&format!("order extend {} --by 15m", id(&first)))
        .await;
    assert_eq!(
        time(&extended["pay_by"]),
        time(&first["pay_by"]).plus_seconds(900)
    );
    let pay = |amount| {
        format!(
            "order pay {} --payment-id pi_1 --amount {amount}",
            id(&first)
        )
    };
    cli.run(&pay("20550")).await.failed(1, "amount_mismatch");
    assert_eq!(
        cli.text(&pay("205.50")).await,
        format!("{} is paid.\n", id(&first))
    );
    cli.text(&format!("order pay {} --payment-id pi_2", id(&second)))
        .await;
    assert_eq!(
        cli.json(&format!("order refund {} --restock", id(&second)))
            .await["reason"],
        "restocked"
    );
    assert_eq!(
        cli.json(&format!("order cancel {}", id(&third))).await["state"],
        "cancelled"
    );
    cli.run(&format!("order ship {}", id(&third)))
        .await
        .failed(1, "wrong_state");
    assert_has_row(&cli.text("order ship --all-paid drop").await, "1 shipped.");

    for filter in ["drop --state shipped", "--buyer ada", "--payment-id pi_1"] {
        assert_eq!(
            cli.json(&format!("order list {filter}")).await,
            json!({"orders": [world.order(&first).await]})
        );
    }
    assert!(
        cli.text("order list --sale drop")
            .await
            .contains("205.50 EUR")
    );
    let shown = cli.json(&format!("order show {}", id(&first))).await;
    let history: Vec<_> = shown["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| &event["type"])
        .collect();
    assert_eq!(
        history,
        [
            "order.held",
            "order.extended",
            "order.paid",
            "order.shipped"
        ]
    );
    let described = cli.text(&format!("order show {}", id(&first))).await;
    assert!(
        described.contains("pi_1") && described.contains("order.shipped"),
        "{described}"
    );
    let exported = cli.text("order export drop --state shipped").await;
    assert!(
        exported.contains(",drop,shipped,,ada,a,Runner,2,99.00,198.00,205.50,EUR,"),
        "{exported}"
    );
    assert_eq!(exported.lines().count(), 3);

    assert_eq!(
        cli.text("audit drop").await,
        "The audit of drop is clean.\n"
    );
    cli.run("buyer erase ada").await.failed(1, "wrong_state");
    assert_eq!(cli.json("sale close drop").await["status"], "ended");
    until("the sale settles", async || {
        world.sale("drop").await["settled_at"].is_string()
    })
    .await;
    cli.text("buyer erase ada").await;
    assert_has_row(
        &cli.text(&format!("order show {}", id(&first))).await,
        "Buyer (erased)",
    );
    cli.run("sale delete drop").await.failed(1, "wrong_state");
}

#[tokio::test]
async fn a_csv_from_excel_with_chinese_names_arrives_intact_or_not_at_all() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    cli.write("sale.toml", TERMS.replace("EUR", "CNY"));
    let csv = "\u{feff}sku,name,price,stock\r\n0001,青瓷茶具（六杯）,\"¥1,299.00\",50\r\n\
               茶-2,\"龙井, \"\"特级\"\"\",88.8,200\r\n";
    cli.write("bad.csv", format!("{csv}3,紫砂壶,\"1,234\",5\r\n"));
    cli.run("sale create sale.toml --items bad.csv")
        .await
        .failed(2, "bad.csv: row 4: price: \"1,234\" is ambiguous");
    world
        .admin("GET /admin/sales/drop")
        .await
        .refused(404, "not_found");

    cli.write("items.csv", csv);
    cli.text("sale create sale.toml --items items.csv").await;
    let expected = json!([
        ["0001", "青瓷茶具（六杯）", 129_900, 50],
        ["茶-2", "龙井, \"特级\"", 8_880, 200]
    ]);
    assert_eq!(
        item_fields(&world.sale("drop").await, ["sku", "name", "price", "total"]),
        expected
    );
}

#[tokio::test]
async fn every_example_file_makes_a_sale() {
    let world = World::start().await;
    let cli = Cli {
        folder: xtask::root().join("examples/sales"),
        ..Cli::of(&world)
    };
    let lines = [
        "spring-drop.toml --items spring-drop.csv",
        "low-tide.toml --items low-tide.csv --limit-per-product 1",
        "rehearsal.toml",
        "tea-set.json",
        "studio-draw.toml",
        "night-market.toml",
        "first-light.toml",
    ];
    for file in std::fs::read_dir(&cli.folder).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(lines.concat().contains(&name), "{name} is not tested");
    }
    for line in lines {
        cli.text(&format!("sale create {line}")).await;
    }
    assert_eq!(
        world.sale("spring-drop").await["items"][2]["price"],
        124_950
    );
    assert_eq!(cli.json("rush rehearsal --buyers 10").await["winners"], 10);
    assert_eq!(
        cli.json("sale delete rehearsal").await,
        json!({"deleted": "rehearsal"})
    );
    let list = cli.text("sale list").await;
    assert!(
        list.contains("青瓷茶具") && list.contains("Spring drop") && !list.contains("rehearsal"),
        "{list}"
    );
}

#[tokio::test]
async fn what_waits_for_a_retry_is_sent_at_once_only_on_request() {
    let world = World::empty();
    for (line, route) in [
        ("webhook redeliver --dead", "webhooks/redeliver"),
        (
            "webhook redeliver --pending",
            "webhooks/redeliver?pending=true",
        ),
        ("mail retry --dead", "mails/redeliver"),
        ("mail retry --pending", "mails/redeliver?pending=true"),
    ] {
        let origin = answering(vec![(200, json!({"count": 3}))]).await;
        let cli = Cli::of(&world).with("ADMIN_URL", &origin.url);
        assert_eq!(cli.json(line).await, json!({"count": 3}));
        let head = origin.received().remove(0).head;
        assert!(
            head.contains(&format!(" /admin/{route} ")),
            "{line}: {head}"
        );
    }
}

#[tokio::test]
async fn dead_webhooks_are_listed_and_sent_again() {
    let shop = answering(vec![(500, json!({}))]).await;
    let world =
        World::start_with(&[("WEBHOOK_URL", &shop.url), ("WEBHOOK_RETRY_SECONDS", "1")]).await;
    let cli = Cli::of(&world);
    let sale = world.create(sale(2, json!({}))).await;
    let order = world.shopper().win(&sale).await;
    world.shopper().win(&sale).await;
    let both_are_dead =
        async || cli.json("webhook list --state dead").await["webhooks"][1].is_object();
    until("both are dead", both_are_dead).await;
    let table = cli.text("webhook list").await;
    assert!(
        table.contains(id(&order)) && table.contains("500"),
        "{table}"
    );
    assert_eq!(
        cli.text("webhook redeliver --dead").await,
        "2 webhooks will be sent again.\n"
    );
    let first = &cli.json("webhook list").await["webhooks"][0];
    assert_eq!(
        cli.json(&format!("webhook redeliver {}", id(first))).await,
        json!({"count": 1})
    );
    cli.run("webhook redeliver .")
        .await
        .failed(2, "must be an id");
}
