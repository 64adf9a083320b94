//! The rehearsal.

use harness::{World, sale};
use serde_json::{Value, json};

use super::{Cli, assert_has_row};

#[tokio::test]
async fn with_no_arguments_a_thousand_buyers_rush_a_hundred_units_and_leave_no_sale() {
    let world = World::start().await;
    let report = Cli::of(&world).text("rush").await;
    for row in [
        "Winners 100",
        "Refused 900 sold_out",
        "Latency, ms p50 p90 p99 max",
        "✓ The audit is clean",
    ] {
        assert_has_row(&report, row);
    }
    assert_eq!(
        world.list("/admin/sales?", "sales").await,
        Vec::<Value>::new()
    );
}

#[tokio::test]
async fn a_winner_whose_reply_is_lost_sends_the_same_link_again() {
    let mut world = World::start().await;
    let proxy = world.put_proxy_in("EDGE_URL").await;
    proxy.lose_reply_to("POST /buy/");
    let cli = Cli::of(&world).with("EDGE_URL", world.env.get("EDGE_URL"));
    let report = cli.json("rush --buyers 5 --stock 5 --keep").await;
    assert_eq!(
        (
            proxy.replies_lost(),
            &report["winners"],
            &report["refusals"]
        ),
        (1, &json!(5), &json!({}))
    );
    assert!(
        report["retries"]["lost_reply"].is_u64()
            && report["latency_ms"]["purchase"]["p99"].is_number()
    );
    assert_eq!(
        world.counts(report["sale"].as_str().unwrap()).await,
        [5, 5, 0, 0]
    );
}

#[tokio::test]
async fn a_rush_spares_a_real_sale_and_fails_when_it_should() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let real = world.create(sale(5, json!({}))).await;
    cli.run(&format!("rush {real}"))
        .await
        .failed(1, "is not a test sale");
    assert_eq!(world.counts(&real).await, [5, 0, 0, 5]);
    cli.with("BUYER_SECRET", world.env.get("LINK_SECRET"))
        .run("rush")
        .await
        .failed(1, "DOORBUSTER_BUYER_SECRET");

    let miscounted = world.create(sale(5, json!({"test": true}))).await;
    world.sql("UPDATE items SET sold = 1").await;
    let ran = cli
        .run(&format!("rush {miscounted} --buyers 2"))
        .await
        .failed(4, "the audit failed");
    assert_has_row(&ran.stdout, "✗ The audit failed");

    world.kill("edge").await;
    cli.run("rush").await.failed(3, "cannot be reached");
    assert_eq!(
        world.list("/admin/sales?", "sales").await.len(),
        2,
        "a failed rush left its sale behind"
    );
}

#[tokio::test]
async fn a_throttled_crowd_stops_at_its_deadline() {
    let world = World::start_with(&[("BUYER_LIMIT", "1")]).await;
    let ran = Cli::of(&world)
        .run("rush --buyers 3 --deadline 2s")
        .await
        .failed(1, "no answer by the deadline");
    assert_has_row(&ran.stdout, "Unanswered 3");
}

#[tokio::test]
async fn a_rush_rehearses_a_draw_and_a_waitlist() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let (draw, waitlist) = tokio::join!(
        cli.text("rush --buyers 20 --stock 5 --draw 12s"),
        cli.text("rush --buyers 20 --stock 5 --waitlist")
    );
    for (report, rows) in [
        (draw, ["Entered 20", "✓ The draw's proof verifies"]),
        (waitlist, ["Waitlisted 15", "✓ The audit is clean"]),
    ] {
        for row in rows
            .into_iter()
            .chain(["Winners 5", "✓ A cancelled unit went to the next in line"])
        {
            assert_has_row(&report, row);
        }
    }
}
