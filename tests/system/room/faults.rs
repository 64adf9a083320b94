//! The line across several origins, crashes and a dead Redis.

use super::*;

async fn threshold(api: &Api, id: &str) -> u64 {
    api.room(id).await["items"][0]["threshold"]
        .as_u64()
        .unwrap()
}

#[tokio::test]
async fn the_line_outlasts_every_origin_the_edge_and_redis() {
    let world = World::with_stores().await.serving(2).await;
    let (id, line) = paused_line(&world, room(6, json!({"admit_per_minute": 1})), 40).await;
    resume(&world, &id).await;
    line[0].wait_for("a", &["called"]).await;
    let before = threshold(&world, &id).await;

    for name in ["origin-0", "origin-1", "edge", "redis"] {
        world.kill(name).await;
    }
    for name in ["origin-0", "origin-1", "edge"] {
        world.revive(name).await;
    }
    for origin in [world.origin(0), world.origin(1)] {
        assert!(threshold(&origin, &id).await >= before);
        assert_eq!(origin.room(&id).await["people"], 40);
    }
    assert_eq!(line[0].turn("a").await.is(200)["state"], "called");
    assert_eq!(line[39].turn("a").await.is(200)["state"], "waiting");

    edit(&world, &id, json!({"admit_per_minute": null}))
        .await
        .is(200);
    let won = winners(&line, "a").await;
    // The first was called before the others, whose round counts their unit as free.
    assert!(
        won.len() == 6 && won.iter().all(|&index| index <= 6),
        "{won:?}"
    );
    assert_eq!(world.counts(&id).await, [6, 6, 0, 0]);
}

#[tokio::test]
async fn the_line_does_not_run_on_while_the_edge_is_down() {
    let world = World::start().await;
    let (id, line) = paused_line(&world, room(2, json!({})), 200).await;
    resume(&world, &id).await;
    line[0].wait_for("a", &["called"]).await;
    world.kill("edge").await;

    // One more round may follow the last report.
    sleep_ms(6_000).await;
    let before = threshold(&world, &id).await;
    sleep_ms(9_000).await;
    assert_eq!(threshold(&world, &id).await, before);
    world.revive("edge").await;
    line[20].wait_for("a", &["called"]).await;
}
