//! Staff keys, setting a sale up, and its report, from the command line.

use harness::{World, in_seconds, item, merged, sale, until};
use serde_json::json;

use super::{Cli, assert_has_row};
use crate::fulfilment::{paid_order, two_items};

#[tokio::test]
async fn a_staff_key_does_what_its_role_may_until_it_is_revoked() {
    let world = World::start().await;
    let owner = Cli::of(&world);
    let id = world.create(sale(5, json!({}))).await;
    assert_eq!(owner.text("staff list").await, "No staff.\n");
    let manager = owner.as_staff("manager").await;
    let viewer = owner.as_staff("viewer").await;
    let me = viewer.text("whoami").await;
    assert_has_row(&me, "Name the-viewer");
    assert!(
        me.contains("get_report") && !me.contains("pause_sale"),
        "{me}"
    );

    let pause = format!("sale pause {id}");
    let refusal = "a key with the role viewer may not do this (forbidden)";
    viewer.run(&pause).await.failed(1, refusal);
    manager.text(&pause).await;
    manager.run("staff list").await.failed(1, "forbidden");
    let activity = manager.text("activity --who the-manager").await;
    let row = format!("the-manager  manager  pause_sale  {id}");
    assert!(activity.contains(&row), "{activity}");
    let latest = manager.json("activity --limit 2").await;
    let latest = latest["activity"].as_array().unwrap().iter();
    assert!(
        latest
            .map(|it| &it["action"])
            .eq(["pause_sale", "add_staff"])
    );

    owner
        .run("staff add Ada --role owner")
        .await
        .failed(2, "warehouse");
    owner
        .run("staff revoke nobody")
        .await
        .failed(1, "nobody in");
    let revoked = owner.text("staff revoke the-viewer").await;
    assert_eq!(revoked, "The key of the-viewer is revoked.\n");
    let left = owner.json("staff list").await;
    owner
        .text(&format!("staff revoke {}", left["staff"][0]["id"]))
        .await;
    assert_eq!(owner.json("staff list").await, json!({"staff": []}));
    until("the key is refused", async || {
        viewer
            .run("whoami")
            .await
            .stderr
            .contains("does not accept the key")
    })
    .await;
}

#[tokio::test]
async fn a_draft_is_checked_previewed_and_published() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("manager").await;
    let unpriced = merged(item("a", 5), json!({"price": 0}));
    let terms = json!({"id": "drop", "starts_at": in_seconds(600), "items": [unpriced]});
    cli.write("flag.json", sale(5, terms).to_string());
    cli.write("field.json", sale(5, json!({"draft": true})).to_string());
    assert_eq!(cli.json("sale create field.json").await["draft"], true);
    assert_has_row(
        &cli.text("sale create flag.json --draft").await,
        "Draft yes",
    );

    let checklist = cli.run("sale checklist drop").await;
    let checklist = checklist.failed(4, "drop is not ready").stdout;
    assert!(checklist.starts_with("problem "), "{checklist}");
    let preview = cli.json("sale preview drop").await;
    let address = cli.text("sale preview drop").await;
    assert_eq!(address.trim_end(), preview["url"]);
    assert_ne!(preview["path"], "/sales/drop");
    world.edge("GET /api/sales/drop").await.is(404);

    let published = cli.text("sale publish drop").await;
    assert_eq!(published, "drop is published, and upcoming.\n");
    world.until_status("drop", "upcoming").await;
    let copy = "sale copy drop again --starts-at 2090-01-01T00:00:00Z --draft true";
    assert_eq!(cli.json(copy).await["draft"], true);
    assert_eq!(
        cli.json("sale edit again --draft false").await["draft"],
        false
    );
}

#[tokio::test]
async fn a_viewer_reads_the_report_and_the_alerts() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("viewer").await;
    let id = two_items(&world).await;
    paid_order(&world.shopper(), &id, "a:1 007:2").await;
    world.shopper().win(&id).await;

    let report = cli.text(&format!("sale report {id}")).await;
    assert_has_row(&report, "Net revenue 30.00 EUR");
    assert_has_row(&report, "Holds paid 1 of 2 (50%)");
    assert!(report.contains("Missed out   about "), "{report}");
    assert_eq!(
        cli.json(&format!("sale report {id}")).await["revenue"],
        3_000
    );
    let sheet = cli.text(&format!("sale report {id} --csv")).await;
    assert!(sheet.contains(",30.00"), "{sheet}");
    let wrote = cli
        .text(&format!("sale report {id} --decimal-comma -o r.csv"))
        .await;
    assert_eq!(wrote, "Wrote the report to r.csv.\n");
    assert!(cli.read("r.csv").contains(";30,00"));

    until("the lack of a webhook address is an alert", async || {
        cli.text("alerts").await.contains("webhooks_unset")
    })
    .await;
}

#[tokio::test]
async fn a_file_is_added_to_a_sale_whole_or_not_at_all() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("manager").await;
    let terms = json!({"starts_at": in_seconds(1_800)});
    let id = world.create(sale(5, terms)).await;
    let add = format!("sale item add {id} --items more.csv");
    let count = async || world.sale(&id).await["items"].as_array().unwrap().len();

    cli.write(
        "more.csv",
        "sku,name,price,stock\ncap,Cap,15,4\na,Again,1,1\n",
    );
    cli.run(&add).await.failed(1, "already_exists");
    assert_eq!(count().await, 1);
    cli.write(
        "more.csv",
        "sku,name,price,stock\ncap,Cap,15,4\nbag,Bag,9.50,2\n",
    );
    assert_eq!(cli.json(&add).await["items"][2]["price"], 950);
    assert_eq!(count().await, 3);
    let no_file = format!("sale item add {id}");
    cli.run(&no_file).await.failed(2, "--items");
}
