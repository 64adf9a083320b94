//! Exports: every order, safe in a spreadsheet, and never a part that passes for the whole.

use futures_util::{StreamExt, stream};
use harness::{Shopper, World, sale};
use serde_json::{Value, json};

use super::{Cli, Ran, answering};

fn cells(csv: &str, delimiter: u8, column: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .from_reader(csv.as_bytes());
    let at = reader
        .headers()
        .unwrap()
        .iter()
        .position(|heading| heading == column)
        .unwrap();
    reader
        .records()
        .map(|row| row.unwrap()[at].into())
        .collect()
}

#[tokio::test]
async fn users_text_stays_text_in_excel_and_off_the_terminal() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let id = world
        .create(sale(
            9,
            json!({"items": [{"sku": "007", "name": "=1+1", "price": 1_250, "stock": 9}]}),
        ))
        .await;
    let buyers = ["13800138000", "@SUM(A1)", "李\"雷\", Jr", "\u{1b}[2J\u{9b}"];
    for (number, buyer) in buyers.into_iter().enumerate() {
        let order = Shopper::new(&world, buyer).buy(&id, "007:1").await.body;
        world.pay(&order, &format!("-{number}")).await.is(200);
    }
    assert_eq!(
        cli.text(&format!("order export {id} -o orders.csv")).await,
        "Wrote 4 orders to orders.csv.\n"
    );
    let csv = std::fs::read_to_string(cli.folder.join("orders.csv")).unwrap();
    assert!(
        csv.starts_with("\u{feff}order_id,") && csv.matches("\r\n").count() == 5,
        "{csv:?}"
    );
    assert_eq!(
        cells(&csv, b',', "buyer"),
        ["'13800138000", "'@SUM(A1)", buyers[2], buyers[3]]
    );
    let first = ["sku", "item_name", "payment_ids", "price"]
        .map(|column| cells(&csv, b',', column).remove(0));
    assert_eq!(first, ["'007", "'=1+1", "'-0", "12.50"]);
    assert_eq!(
        cells(
            &cli.text(&format!("order export {id} --decimal-comma"))
                .await,
            b';',
            "price"
        ),
        ["12,50"; 4]
    );
    assert_eq!(
        cli.text(&format!("order export {id} --state held"))
            .await
            .lines()
            .count(),
        1
    );

    for line in ["order list", "order list --json"] {
        let printed = cli.text(line).await;
        assert!(
            printed.contains("[2J") && !printed.contains(['\u{1b}', '\u{9b}']),
            "{printed:?}"
        );
    }
    let as_shop = cli.with("ADMIN_KEY", "");
    assert_eq!(
        cells(
            &as_shop.text(&format!("order export {id}")).await,
            b',',
            "item_name"
        ),
        ["'=1+1"; 4]
    );
    as_shop.run("sale list").await.failed(1, "forbidden");
}

#[tokio::test]
async fn lists_and_exports_go_past_the_first_page_and_stop_at_a_closed_pipe() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let id = world.create(sale(1_001, json!({}))).await;
    let shoppers = world.shoppers(1_001);
    stream::iter(&shoppers)
        .for_each_concurrent(50, async |shopper| {
            shopper.buy_at_origin(&id, "a:1").await;
        })
        .await;
    let orders = world.orders(&id, "held").await;
    assert_eq!(orders.len(), 1_001);

    assert_eq!(
        cli.json(&format!("order list {id}")).await,
        json!({"orders": orders})
    );
    let lines = cli.text(&format!("order export {id} --format jsonl")).await;
    assert_eq!(
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<Value>>(),
        orders
    );
    let ids = cells(
        &cli.text(&format!("order export {id} --format csv")).await,
        b',',
        "order_id",
    );
    assert!(
        ids.iter()
            .map(String::as_str)
            .eq(orders.iter().map(|order| order["id"].as_str().unwrap()))
    );

    for line in [
        &format!("order export {id}"),
        "order list",
        "sale list --json",
        "completions zsh",
    ] {
        let mut command = cli.command(line);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        command.stdout(writer);
        let ran = Ran::of(command).await;
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{line}");
    }
}

#[tokio::test]
async fn an_export_that_breaks_off_does_not_look_whole() {
    let world = World::empty();
    let breaking_off = async || {
        let first_page = (
            200,
            json!({"orders": [{"id": "first"}], "next_cursor": "1"}),
        );
        let origin = answering(vec![
            first_page,
            (503, json!({"code": "busy", "detail": "no ledger"})),
        ])
        .await;
        Cli::of(&world).with("ADMIN_URL", &origin.url)
    };
    let ran = breaking_off()
        .await
        .run("order export drop --format jsonl")
        .await
        .failed(3, "no ledger");
    assert_eq!(ran.stdout, "{\"id\":\"first\"}\nEXPORT INCOMPLETE\r\n");

    let cli = breaking_off().await;
    cli.write("orders.jsonl", "yesterday's");
    cli.run("order export drop --output orders.jsonl")
        .await
        .failed(3, "orders.jsonl was not written");
    assert_eq!(
        std::fs::read_to_string(cli.folder.join("orders.jsonl")).unwrap(),
        "yesterday's"
    );
    assert_eq!(std::fs::read_dir(&cli.folder).unwrap().count(), 1);
}
