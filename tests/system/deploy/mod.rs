//! The files in `deploy/`, run as far as they can be without Cloudflare and without a container
//! engine.

mod alerts;
mod compose;
pub mod nginx;

fn shipped(name: &str) -> String {
    std::fs::read_to_string(xtask::root().join("deploy").join(name)).unwrap()
}

/// The settings' names in a text.
fn variables(text: &str) -> std::collections::BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_uppercase() && c != '_')
        .filter(|word| word.starts_with("DOORBUSTER_"))
        .collect()
}

fn wrangler_toml() -> String {
    std::fs::read_to_string(xtask::root().join("wrangler.toml")).unwrap()
}

#[test]
fn workerd_gets_the_same_date_as_cloudflare_and_every_setting_that_the_edge_reads() {
    let config = shipped("workerd.capnp");
    let wrangler = wrangler_toml();
    let date = wrangler
        .lines()
        .find_map(|line| line.strip_prefix("compatibility_date = "))
        .unwrap();
    assert!(config.contains(&format!("compatibilityDate = {date},")));
    let settings =
        std::fs::read_to_string(xtask::root().join("edge/src/rules/settings.rs")).unwrap();
    let missing: Vec<_> = variables(&settings)
        .difference(&variables(&config))
        .copied()
        .collect();
    assert_eq!(missing, [""; 0]);
    assert!(variables(&wrangler).is_subset(&variables(&config)));
}

#[tokio::test]
async fn the_edge_runs_with_the_secrets_that_wrangler_requires_and_without_one_it_serves_nothing() {
    let mut world = harness::World::empty();
    let wrangler = wrangler_toml();
    let required = variables(
        wrangler
            .lines()
            .find(|line| line.starts_with("required = "))
            .unwrap(),
    );
    assert_eq!(required.len(), 3);
    for left_out in required.iter().copied().map(Some).chain([None]) {
        let port = xtask::ports::free().unwrap();
        let mut env = world.env.clone();
        env.0
            .retain(|name, _| required.contains(name.as_str()) && Some(name.as_str()) != left_out);
        let url = xtask::servers::loopback(port);
        // None of these requests is one that goes on to an origin.
        let env = env.with("ORIGIN_URL", &url).with("EDGE_URL", &url);
        world.add(nginx::workerd(&world, "edge", port, &env)).await;
        let api = harness::Api::new(env);
        let Some(name) = left_out else {
            api.edge("GET /api/time").await.is(200);
            continue;
        };
        for line in ["GET /", "GET /api/time", "POST /session", "POST /buy/x"] {
            let problem = api.edge(line).await.refused(500, "internal");
            assert!(
                problem["detail"].as_str().unwrap().contains(name),
                "{problem}"
            );
        }
    }
}
