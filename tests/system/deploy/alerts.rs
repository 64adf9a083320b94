//! The alert rules against the real origin. `./dev lint` has promtool check what they do.

use harness::{Answer, World, sale, until};
use serde_json::json;

#[tokio::test]
async fn every_metric_that_a_rule_names_is_one_that_the_origin_exposes() {
    let world = World::with_stores().await.with_mail().await;
    let world = world.serving(1).await;
    // A metric with labels shows only once it has counted something.
    world
        .shopper()
        .win(&world.create(sale(1, json!({}))).await)
        .await;
    let code = json!({"email": "ada@example.com"});
    let request = || {
        Answer::of(
            world
                .request("EDGE_URL", "POST /api/login/email")
                .json(&code),
        )
    };
    until("a code is asked for", async || {
        request().await.status == 202
    })
    .await;
    let delivered = "mail_attempts_total{outcome=\"delivered\"}";
    until("it is sent", async || world.metric(delivered).await > 0.0).await;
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
