//! What scripts rely on: exit codes, JSON, and retries that never act twice.

use harness::{World, sale};
use serde_json::{Value, json};

use super::{Cli, answering};

#[tokio::test]
async fn each_kind_of_failure_has_its_exit_code_in_words_and_in_json() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let id = world.create(sale(5, json!({}))).await;
    let fails = async |cli: &Cli, line: &str, exit_code, code: &str, words: &str| {
        cli.run(line).await.failed(exit_code, words);
        let ran = cli
            .run(&format!("{line} --json"))
            .await
            .failed(exit_code, "detail");
        assert_eq!(
            serde_json::from_str::<Value>(&ran.stderr).unwrap()["code"],
            code,
            "{line}"
        );
    };
    fails(
        &cli,
        "sale show nothing",
        1,
        "not_found",
        "there is no such sale",
    )
    .await;
    fails(
        &cli,
        &format!("sale restock {id} a -6"),
        1,
        "not_enough_stock",
        "only 5",
    )
    .await;
    fails(
        &cli.with("ADMIN_KEY", "wrong"),
        "sale list",
        1,
        "unauthorized",
        "does not accept the key",
    )
    .await;
    fails(&cli, "sale show Not-An-Id", 2, "bad_input", "a-z, 0-9").await;
    fails(
        &cli,
        "sale create missing.toml",
        2,
        "bad_input",
        "missing.toml: cannot be read",
    )
    .await;
    fails(
        &cli,
        &format!("sale edit {id}"),
        2,
        "bad_input",
        "nothing to change",
    )
    .await;
    fails(
        &cli.with("ADMIN_KEY", "").with("SHOP_KEY", ""),
        "sale list",
        2,
        "bad_input",
        "DOORBUSTER_ADMIN_KEY",
    )
    .await;
    fails(
        &cli.with("BUYER_SECRET", ""),
        "token ada",
        2,
        "bad_input",
        "DOORBUSTER_BUYER_SECRET",
    )
    .await;
    fails(
        &cli.with("ADMIN_URL", "no-scheme"),
        "sale list",
        2,
        "bad_input",
        "http://",
    )
    .await;
    cli.write("huge.json", vec![b' '; 8 * 1024 * 1024 + 1]);
    fails(
        &cli,
        "sale create huge.json",
        2,
        "bad_input",
        "limit of 8 MiB",
    )
    .await;

    world.sql("UPDATE items SET sold = 1").await;
    fails(&cli, &format!("audit {id}"), 4, "audit_failed", "failed").await;
    assert!(
        cli.run(&format!("audit {id}"))
            .await
            .stdout
            .starts_with("problem: ")
    );
    world.kill("origin-0").await;
    fails(&cli, "sale list", 3, "unreachable", "cannot be reached").await;
}

#[tokio::test]
async fn a_restock_whose_reply_is_lost_applies_once() {
    let mut world = World::start().await;
    world.env.set("ADMIN_URL", world.api.env.get("ADMIN_URL"));
    let id = world.create(sale(5, json!({}))).await;
    let proxy = world.put_proxy_in("ADMIN_URL").await;
    proxy.lose_reply_to("/stock");
    let cli = Cli::of(&world).with("ADMIN_URL", world.env.get("ADMIN_URL"));
    cli.text(&format!("sale restock {id} a 3")).await;
    assert_eq!(
        (proxy.replies_lost(), world.counts(&id).await),
        (1, [8, 0, 0, 8])
    );
}

#[tokio::test]
async fn busy_is_retried_a_bounded_number_of_times_and_new_fields_pass_through() {
    let world = World::empty();
    let busy = (503, json!({"code": "busy", "detail": "later"}));
    let newer = json!({"id": "drop", "status": "raffling", "new_field": 1});
    let origin = answering(vec![busy.clone(), (200, newer.clone()), busy]).await;
    let cli = Cli::of(&world).with("ADMIN_URL", &origin.url);
    assert_eq!(
        (cli.json("sale show drop").await, origin.received().len()),
        (newer, 2)
    );
    cli.run("sale pause drop")
        .await
        .failed(3, "may or may not have been made");
    assert_eq!(origin.received().len(), 2 + 5);
    cli.run("sale delete drop")
        .await
        .failed(3, "may or may not have been made");
    assert_eq!(origin.received().len(), 2 + 5 + 1);
}

#[tokio::test]
async fn help_and_completions_name_the_commands_and_no_secret() {
    let world = World::empty();
    let cli = Cli::of(&world);
    for line in [
        "--help",
        "rush --help",
        "token --help",
        "completions bash",
        "completions fish",
    ] {
        let text = cli.text(line).await;
        assert!(text.contains("admin-url"), "{text}");
        assert!(
            ["ADMIN_KEY", "SHOP_KEY", "BUYER_SECRET"]
                .iter()
                .all(|name| !text.contains(world.env.get(name)))
        );
    }
}
