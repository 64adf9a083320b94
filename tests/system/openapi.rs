//! schemathesis against both surfaces: no 500, and no answer that the document does not describe.
//! And a client that is generated from the document.

use std::{fs, process::Command};

use harness::{Shopper, World, api::insist, blocking, now, sale};
use serde_json::{Value, json};

/// The checks on what comes back. `busy` is a 503, so it is the document that rules out a 500.
const CHECKS: &str = "status_code_conformance,content_type_conformance,\
    response_headers_conformance,response_schema_conformance";

async fn fuzz(world: &World, routes: &str, base: &str, token: &str, parameters: Value) {
    let mut document = world.admin("GET /openapi.json").await.is(200);
    assert_eq!(document["openapi"], "3.1.0");
    for operation in document["paths"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .flat_map(|path| path.as_object_mut().unwrap().values_mut())
    {
        assert!(operation["responses"]["500"].is_null());
        // These name the default ports, and the fuzzer is to reach this test's servers only.
        operation.as_object_mut().unwrap().remove("servers");
    }
    fs::write(world.folder.join("openapi.json"), document.to_string()).unwrap();
    let lines: String = parameters
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| format!("\"path.{name}\" = {value}\n"))
        .collect();
    fs::write(
        world.folder.join("schemathesis.toml"),
        format!("[parameters]\n{lines}"),
    )
    .unwrap();

    let arguments = format!(
        "run openapi.json --url {} {routes} --checks {CHECKS} --seed 1 --max-examples 25 \
         --no-color --phases examples,coverage,fuzzing --generation-database none \
         --suppress-health-check all --warnings off",
        world.api.env.get(base)
    );
    let folder = world.folder.clone();
    let header = format!("Authorization: Bearer {token}");
    let output = blocking(move || {
        let mut command = xtask::command(xtask::tools::schemathesis()?);
        Ok(command
            .current_dir(folder)
            .args(arguments.split_whitespace())
            .args(["--header", &header])
            .output()?)
    })
    .await;
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && report.contains("generated"),
        "{report}{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

/// A draw that the shopper has won, and the link that they entered with.
async fn decided_draw(world: &World, shopper: &Shopper) -> (String, String) {
    let id = world
        .create(crate::draw::draw(1, json!({"listed": true})))
        .await;
    let link = shopper.sign(&id, "a:1", 600_000);
    insist(|| shopper.send(&link)).await;
    world.close_draw_at(&id, now()).await;
    world.until_phase(&id, "decided").await;
    (id, link)
}

#[tokio::test]
async fn the_shoppers_routes_keep_to_the_document() {
    let world =
        World::start_with(&[("BUYER_LIMIT", "1000000"), ("ADDRESS_LIMIT", "1000000")]).await;
    let changes = json!({
        "listed": true, "show_winners": true, "limit_per_buyer": 9,
        "checkout_url": "https://shop.example/pay",
    });
    let id = world.create(sale(9, changes)).await;
    let shopper = world.shopper();
    let order = shopper.win(&id).await;
    let link = shopper.sign(&id, "a:1", 600_000);
    let known = json!({"sale": id, "order": order["id"], "link": link.strip_prefix("/buy/")});
    let (draw, entry_link) = decided_draw(&world, &shopper).await;
    let of_draw = json!({"sale": draw, "link": entry_link.strip_prefix("/buy/")});
    fuzz(
        &world,
        "--include-path-regex ^/(buy/.*|api/.*(entry|proof))$",
        "EDGE_URL",
        &shopper.token,
        of_draw,
    )
    .await;
    for parameters in [known, json!({})] {
        fuzz(
            &world,
            "--include-tag shopper",
            "EDGE_URL",
            &shopper.token,
            parameters,
        )
        .await;
    }
    assert_eq!(
        world.sale(&id).await["order_count"],
        2,
        "the fuzzer reached the purchase path"
    );
}

#[tokio::test]
async fn the_operators_routes_keep_to_the_document() {
    let world = World::start().await;
    let open = world
        .create(sale(9, json!({"checkout_url": "https://shop.example/pay"})))
        .await;
    let order = world.shopper().win(&open).await;
    let (draw, _) = decided_draw(&world, &world.shopper()).await;
    let about_entries = "--include-path-regex ^/admin/.*/(entries|waitlist|proof)$";
    fuzz(
        &world,
        about_entries,
        "ADMIN_URL",
        world.env.get("ADMIN_KEY"),
        json!({"sale": draw}),
    )
    .await;
    fuzz(
        &world,
        "--include-tag operator",
        "ADMIN_URL",
        world.env.get("ADMIN_KEY"),
        json!({"sale": open, "order": order["id"]}),
    )
    .await;
    assert_ne!(
        world.order(&order).await["version"],
        1,
        "the fuzzer reached the order"
    );
    assert!(
        world.list("/admin/sales?", "sales").await.len() > 1,
        "the fuzzer created a sale"
    );
    assert!(!world.server("origin-0").log().contains("ERROR"));
}

#[tokio::test]
async fn the_command_prints_the_document_that_the_origin_serves() {
    let world = World::start().await;
    let served = world.admin("GET /openapi.json").await.is(200);
    assert_eq!(crate::cli::Cli::of(&world).json("openapi").await, served);
}

async fn assert_succeeds(mut command: Command) {
    let output = blocking(move || Ok(command.output()?)).await;
    let said = format!(
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(
        output.status.success() && !said.contains("Warning"),
        "{said}"
    );
}

#[tokio::test]
async fn a_generated_python_client_has_every_route_and_runs_a_sale() {
    let world = World::start_with(&[("BUYER_LIMIT", "1000000")]).await;
    let document = world.admin("GET /openapi.json").await.is(200);
    fs::write(world.folder.join("openapi.json"), document.to_string()).unwrap();
    let generator = blocking(xtask::tools::openapi_python_client).await;
    let tools = generator.parent().unwrap();
    let tool = |name: &str| {
        let mut command = Command::new(tools.join(name));
        command.current_dir(&world.folder).env("PATH", tools);
        command
    };

    let mut generate = tool("openapi-python-client");
    generate.args("generate --path openapi.json --fail-on-warning --output-path client".split(' '));
    assert_succeeds(generate).await;
    let routes = document["paths"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|path| path.as_object().unwrap().values());
    for route in routes {
        let file = format!(
            "{}/{}.py",
            route["tags"][0].as_str().unwrap(),
            route["operationId"].as_str().unwrap()
        );
        assert!(
            world
                .folder
                .join("client/doorbuster_client/api")
                .join(&file)
                .exists(),
            "{file} is missing"
        );
    }

    let script = xtask::root().join("tests/system/generated_client.py");
    let mut lint = tool("ruff");
    lint.args(["check", "--no-cache"]).arg(&script);
    assert_succeeds(lint).await;
    let mut python = tool("python");
    python
        .arg(script)
        .env("PYTHONPATH", "client")
        .env("BUYER_TOKEN", &world.shopper().token);
    python.envs(["ADMIN_URL", "ADMIN_KEY", "EDGE_URL"].map(|name| (name, world.api.env.get(name))));
    assert_succeeds(python).await;
    assert_eq!(
        world.counts("from-python").await[2],
        1,
        "the client's payment was recorded"
    );
}
