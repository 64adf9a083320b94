//! An isolate that a crowd keeps from running does not take its own delay for the origin's silence.

use harness::{Answer, World, sleep_ms, until};
use serde_json::json;
use xtask::process::Signal;

use super::scripted::{Origin, edge_before, snapshot};

/// Longer than any of the edge's time-outs for an origin, and than it issues links without an
/// answer from one.
const STALL_MS: u64 = 5_000;

/// The edge is stopped while it waits for the origin's answer to `path`, which comes once it runs
/// again.
async fn across_a_stall(
    edge: &World,
    origin: &Origin,
    path: &str,
    call: impl Future<Output = Answer>,
) -> Answer {
    let heard_before = origin.heard(path).len();
    let held = origin.hold_answers().await;
    let stall = async {
        until("the edge asks the origin", async || {
            origin.heard(path).len() > heard_before
        })
        .await;
        edge.signal("edge", Signal::STOP);
        sleep_ms(STALL_MS).await;
        edge.signal("edge", Signal::CONT);
        sleep_ms(50).await;
        drop(held);
    };
    let (answer, ()) = tokio::join!(call, stall);
    assert_eq!(
        origin.heard(path).len(),
        heard_before + 1,
        "the edge gave up on its call, and made another"
    );
    answer
}

#[tokio::test]
async fn a_winner_hears_of_their_win_after_a_stall() {
    let origin = Origin::start(&[]).await;
    let edge = edge_before(&[&origin], &[]).await;
    let shopper = edge.shopper();
    let link = shopper.sign("s", "a:1", 60_000);
    origin.answers(&link, 201, json!({"state": "held"}));

    let answer = across_a_stall(&edge, &origin, &link, shopper.send(&link)).await;
    assert_eq!(answer.is(201)["state"], "held");
}

#[tokio::test]
async fn a_snapshot_that_was_asked_for_before_a_stall_gives_links_after_it() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    edge.shopper().link("s", "a:1").await;
    // A snapshot is fresh for a second.
    sleep_ms(1_100).await;

    across_a_stall(
        &edge,
        &origin,
        "/snapshot/sales/s",
        edge.shopper().ask("s", "a:1"),
    )
    .await
    .is(201);
}

#[tokio::test]
async fn a_silent_origin_is_still_given_up_on() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    let shopper = edge.shopper();
    let link = shopper.link("s", "a:1").await;

    let _held = origin.hold_answers().await;
    shopper.send(&link).await.refused(503, "busy");
    until("no more links are issued", async || {
        edge.shopper().ask("s", "a:1").await.outcome() == "busy"
    })
    .await;
}
