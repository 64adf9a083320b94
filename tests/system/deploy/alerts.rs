//! The alert rules against the real origin. `./dev lint` has promtool check what they do.

use harness::{World, sale};
use serde_json::json;

#[tokio::test]
async fn every_metric_that_a_rule_names_is_one_that_the_origin_exposes() {
    let world = World::start().await;
    // A metric with labels shows only once it has counted something.
    world
        .shopper()
        .win(&world.create(sale(1, json!({}))).await)
        .await;
    let rules = super::shipped("alerts.yml");
    let metrics = world.admin("GET /metrics").await.is(200);
    let exposed: Vec<_> = metrics
        .as_str()
        .unwrap()
        .lines()
        .filter_map(|line| line.split(['{', ' ']).next())
        .collect();
    let words = rules.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let named: Vec<_> = words
        .filter(|word| word.starts_with("doorbuster_"))
        .collect();
    assert!(named.len() >= 7, "{named:?}");
    for name in named {
        assert!(exposed.contains(&name), "the origin has no {name}");
    }
    assert!(
        metrics
            .as_str()
            .unwrap()
            .contains("\ndoorbuster_purchases_total{outcome=\"")
    );
}
