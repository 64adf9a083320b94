//! Draws and waitlists, from the command line.

use harness::{World, now, sale, until};
use serde_json::{Value, json};

use super::{Cli, assert_has_row};

fn column(list: &Value, field: &str) -> Value {
    list["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry[field].clone())
        .collect()
}

#[tokio::test]
async fn a_waitlist_is_switched_on_and_listed_in_order() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let id = world.create(sale(1, json!({}))).await;
    assert_has_row(
        &cli.text(&format!(
            "sale edit {id} --waitlist true --waitlist-size 20"
        ))
        .await,
        "Waitlist up to 20",
    );
    assert_eq!(
        cli.text(&format!("sale waitlist {id}")).await,
        "No entries.\n"
    );
    world.shopper().win(&id).await;
    let is_open =
        async || world.edge(&format!("GET /api/sales/{id}")).await.body["waitlist_open"] == true;
    until("the edge has the waitlist", is_open).await;
    world.until_status(&id, "sold_out").await;
    let shoppers = world.shoppers(3);
    for shopper in &shoppers {
        assert_eq!(shopper.join(&id, "a:1").await.outcome(), "waiting");
    }
    shoppers[0].leave(&id).await.is(200);

    let queue = cli.json(&format!("sale waitlist {id}")).await;
    assert_eq!(
        column(&queue, "buyer"),
        json!([shoppers[1].id(), shoppers[2].id()])
    );
    assert_eq!(
        column(&cli.json(&format!("sale entries {id}")).await, "state"),
        json!(["left", "waiting", "waiting"])
    );
    let text = cli
        .text(&format!("sale entries {id} --buyer {}", shoppers[2].id()))
        .await;
    let words: Vec<_> = text
        .lines()
        .last()
        .unwrap()
        .split_whitespace()
        .skip(1)
        .take(3)
        .collect();
    assert_eq!(
        (text.lines().count(), words),
        (2, vec![shoppers[2].id(), "waiting", "2"])
    );
    let shown = cli.text(&format!("sale show {id}")).await;
    assert_has_row(&shown, "Entries 3");
    assert_has_row(&shown, "Waiting 2");
    let list = cli.text("sale list").await;
    let row: Vec<_> = list.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(
        (row[1], &row[5..10]),
        ("first_come", &["1", "0", "0", "3", "2"][..])
    );
}

#[tokio::test]
async fn a_draw_is_made_from_a_file_and_shown_before_and_after() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let draw = |changes| {
        harness::merged(sale(1, json!({"id": "lots", "mode": "draw"})), changes).to_string()
    };
    cli.write("bad.json", draw(json!({"waitlist": true})));
    cli.run("sale create bad.json --dry-run")
        .await
        .failed(2, "bad.json: waitlist: is for first-come sales");
    cli.write("draw.json", draw(json!({})));
    let created = cli.text("sale create draw.json").await;
    for row in ["Mode draw", "Draw open", "Entries 0"] {
        assert_has_row(&created, row);
    }
    for shopper in world.shoppers(3) {
        assert_eq!(
            shopper.buy_at_origin("lots", "a:1").await.outcome(),
            "entered"
        );
    }
    world.close_draw_at("lots", now()).await;
    let hash = format!(
        "List hash {}",
        world.until_phase("lots", "decided").await["list_hash"]
            .as_str()
            .unwrap()
    );
    let shown = cli.text("sale show lots").await;
    for row in ["Draw decided", "Entries 3", "Winners 1", "Waiting 2", &hash] {
        assert_has_row(&shown, row);
    }
    let queue = cli.json("sale waitlist lots").await;
    assert_eq!(
        (column(&queue, "rank"), column(&queue, "place")),
        (json!([2, 3]), json!([1, 2]))
    );
    assert!(cli.text("sale entries lots").await.contains(" won "));
    cli.text("sale close lots").await;
    assert_has_row(&cli.text("sale show lots").await, "Waitlist closed");
}
