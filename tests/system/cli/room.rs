//! Waiting rooms, from the command line.

use harness::{World, in_seconds, sale, until};
use serde_json::{Value, json};

use super::{Cli, assert_has_row};

const NO_WAITLIST: &str = "has no waitlist";
const FILE: &str = r#"
id = "line"
title = "Line"
currency = "EUR"
mode = "waiting_room"
starts_at = 2040-03-01T10:00:00+01:00
ends_at = 2040-03-01T12:00:00+01:00
room_opens_at = 2040-03-01 09:50+01:00
admit_per_minute = 120
expected_buyers = 5000
items = [{ sku = "a", name = "A", price = "10.00", stock = 3 }]
"#;

#[tokio::test]
async fn a_waiting_room_is_made_from_a_file_edited_and_copied() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    cli.write("line.toml", FILE);
    for line in ["sale create line.toml --dry-run", "sale create line.toml"] {
        let ran = cli.run(line).await;
        for row in [
            "Mode waiting_room",
            "Room opens 2040-03-01T08:50:00Z",
            "Pace about 120 a minute",
            "Waitlist no",
        ] {
            assert_has_row(&ran.stdout, row);
        }
        for note in [NO_WAITLIST, "expected_buyers has no effect"] {
            assert!(ran.stderr.contains(note), "{ran:?}");
        }
    }
    assert!(cli.text("sale list").await.contains(" waiting_room "));

    let copy = "sale copy line again --starts-at 2040-04-01T09:00:00Z";
    let copy = cli.run(copy).await;
    assert_has_row(&copy.stdout, "Room opens 2040-04-01T08:50:00Z");
    assert_has_row(&copy.stdout, "Pace about 120 a minute");
    assert!(copy.stderr.contains(NO_WAITLIST), "{copy:?}");

    let edit = "sale edit line --admit-per-minute 30 --room-opens-at 2040-03-01T08:00:00Z \
                --waitlist true --clear expected_buyers";
    let edited = cli.run(edit).await;
    assert_has_row(&edited.stdout, "Room opens 2040-03-01T08:00:00Z");
    assert_has_row(&edited.stdout, "Pace about 30 a minute");
    assert_eq!(edited.stderr, "");
    let clear = "sale edit line --clear admit_per_minute --clear room_opens_at";
    let cleared = cli.text(clear).await;
    assert_has_row(&cleared, "Room opens 2040-03-01T08:30:00Z");
    assert_has_row(&cleared, "Pace as fast as the stock allows");

    let ran = cli.run("sale edit line --admit-per-minute 0").await;
    ran.failed(2, "--admit-per-minute");
    let late = "sale edit line --room-opens-at 2040-03-01T09:00:01Z";
    cli.run(late).await.failed(1, "room_opens_at");
    cli.write("plain.toml", FILE.replace("waiting_room", "first_come"));
    let ran = cli.run("sale create plain.toml --dry-run").await;
    ran.failed(2, "needs the mode \"waiting_room\"");
}

#[tokio::test]
async fn a_rush_sells_a_room_out_and_its_line_is_shown() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let (kept, with_waitlist) = tokio::join!(
        cli.json("rush --waiting-room --buyers 20 --stock 5 --keep"),
        cli.text("rush --waiting-room --buyers 12 --stock 5 --waitlist --admit-per-minute 600")
    );
    for row in [
        "Winners 5",
        "Waitlisted 7",
        "Tickets 12",
        "✓ A cancelled unit went to the next in line",
        "✓ The audit is clean",
    ] {
        assert_has_row(&with_waitlist, row);
    }
    assert_eq!(kept["winners"], 5, "{kept}");
    assert_eq!(kept["refusals"], json!({"sold_out": 15}));
    assert_eq!(kept["room"]["tickets"], 20);
    assert!(kept["room"]["sold_out_after_ms"].is_u64(), "{kept}");
    assert!(kept["room"]["requests_per_buyer"].as_f64() >= Some(1.0));

    let id = kept["sale"].as_str().unwrap();
    assert_eq!(world.counts(id).await, [5, 5, 0, 0]);
    let show = format!("sale room {id}");
    let has_all = async || cli.json(&show).await["people"] == 20;
    until("the origin has heard of every ticket", has_all).await;
    let item = cli.json(&show).await["items"][0].take();
    let text = cli.text(&show).await;
    assert_has_row(&text, "People 20");
    assert_has_row(&text, "Status sold_out");
    let row = format!("unit 0 {} {}", item["called"], item["waiting"]);
    assert_has_row(&text, &row);

    let move_start = format!("sale edit {id} --starts-at 2020-01-01T00:00:00Z");
    cli.run(&move_start).await.failed(1, "starts_at");
    let plain = world.create(sale(1, json!({}))).await;
    let ran = cli.run(&format!("sale room {plain}")).await;
    ran.failed(1, "waiting room");
}

#[tokio::test]
async fn a_rush_waits_for_a_room_of_yours_to_open_and_stops_at_its_deadline() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let room = json!({
        "mode": "waiting_room", "test": true,
        "room_opens_at": in_seconds(2), "starts_at": in_seconds(3),
    });
    let id = world.create(sale(Value::Null, room)).await;
    let yours = format!("rush {id} --buyers 4");
    let (report, slow) = tokio::join!(
        cli.json(&yours),
        cli.run("rush --waiting-room --buyers 5 --admit-per-minute 1 --deadline 4s")
    );
    assert_eq!(report["winners"], 4, "{report}");
    assert_eq!(report["room"]["sold_out_after_ms"], Value::Null);
    slow.failed(1, "no answer by the deadline");

    for line in [
        "rush --waiting-room --draw 10s",
        "rush --admit-per-minute 5",
        &format!("rush {id} --admit-per-minute 5"),
    ] {
        cli.run(line).await.failed(2, "error:");
    }
}
