//! The queue: order, retries, stale mail, and servers that fail.

use harness::proxy::Proxy;
use harness::{World, eventually, now, sale, until};
use serde_json::{Value, json};

use super::{ask_for_code, assert_has, fan, mails, until_quiet, with_mail, world};
use crate::cli::Cli;
use crate::draw::draw;

async fn until_failed(world: &World, state: &str, words: &str) -> Value {
    let has_words = |mail: &Value| {
        mail["last_error"]
            .as_str()
            .is_some_and(|it| it.contains(words))
    };
    eventually(&format!("a mail is {state} after {words}"), async || {
        mails(world, state).await.into_iter().find(has_words)
    })
    .await
}

/// A decided draw with no winner, whose entrants all have addresses.
async fn draw_of_losers(world: &World, losers: u64) {
    let id = world.create(draw(1, json!({"limit_per_buyer": 2}))).await;
    world
        .fill_with_entries(&id, losers, r#"'[{"sku":"a","quantity":2}]'"#)
        .await;
    let contacts = "INSERT INTO contacts (buyer_key, email) \
                    SELECT buyer_key, CONCAT('fan', entry_no, '@example.com') FROM entries";
    world.sql(contacts).await;
    world.close_draw_at(&id, now()).await;
    let queued = "SELECT COUNT(*) FROM mails WHERE kind = 'lost'";
    until("all are queued", async || {
        world.sql_number(queued).await == losers
    })
    .await;
}

#[tokio::test]
async fn a_code_and_a_receipt_pass_a_crowd_of_losers_who_keep_to_the_rate() {
    let began = std::time::Instant::now();
    let world = world(1, &[("MAIL_PER_SECOND", "2")]).await;
    draw_of_losers(&world, 2_500).await;
    until("the losers' mail is leaving", async || {
        world.mailbox().count().await > 0
    })
    .await;

    let id = world.create(sale(1, json!({"checkout": "none"}))).await;
    fan(&world, "ada").buy(&id, "a:1").await;
    ask_for_code(&world, "ada@example.com").await.is(202);
    world.mailbox().wait_for_count("ada@example.com", 2).await;
    assert!(world.mailbox().count().await <= 2 * (began.elapsed().as_secs() + 2));
    until("the backlog shows", async || {
        world.metric("mail_backlog").await > 2_000.0
    })
    .await;
}

#[tokio::test]
async fn two_origins_send_each_mail_once() {
    let world = world(2, &[("MAIL_PER_SECOND", "50")]).await;
    draw_of_losers(&world, 150).await;
    until_quiet(&world).await;
    assert_eq!(world.mailbox().count().await, 150);
}

#[tokio::test]
async fn a_refusal_is_tried_again_unless_it_is_final_or_the_mail_has_gone_stale() {
    let world = world(1, &[]).await;
    let cli = Cli::of(&world);
    world.mailbox().refuse(550, 100).await;
    ask_for_code(&world, "dead@example.com").await.is(202);
    let dead = until_failed(&world, "dead", "550").await;
    assert_eq!(
        [&dead["attempts"], &dead["to"]],
        [&json!(1), &json!("dead@example.com")]
    );
    assert_has(
        &cli.text("mail list --state dead").await,
        &["dead@example.com", "550"],
    );
    cli.run("mail test ada@example.com").await.failed(1, "550");

    world.mailbox().refuse(451, 100).await;
    for email in ["later@example.com", "stale@example.com"] {
        ask_for_code(&world, email).await.is(202);
    }
    until_failed(&world, "pending", "451").await;
    let expire = "UPDATE login_codes SET created_at_ms = created_at_ms - 600000 \
                   WHERE email = 'stale@example.com'";
    world.sql(expire).await;
    until("it is dropped", async || {
        mails(&world, "dropped").await.len() == 1
    })
    .await;
    until("the dead one is counted", async || {
        world.metric("dead_mails").await == 1.0
    })
    .await;
    world.mailbox().set_faults(json!({})).await;
    world.mailbox().wait_for("later@example.com", "code").await;

    let retry = format!("mail retry {}", dead["id"].as_str().unwrap());
    assert_has(&cli.text(&retry).await, &["1 mail will"]);
    world.mailbox().wait_for("dead@example.com", "code").await;
    cli.run(&retry).await.failed(1, "dead mail");
    assert_eq!(cli.json("mail retry --dead").await["count"], 0);
    cli.text("mail test ada@example.com").await;
    assert_eq!(world.mailbox().count().await, 3);
}

#[tokio::test]
async fn a_server_that_hangs_holds_up_no_sale_and_a_killed_origin_loses_no_mail() {
    let mut world = with_mail(&[("MAIL_TIMEOUT_SECONDS", "2")]).await;
    let smtp = Proxy::in_front_of(&mut world.env, "SMTP_URL").await;
    let world = world.serving(1).await;
    let id = world.create(sale(5, json!({}))).await;
    smtp.cut();
    let order = fan(&world, "ada").win(&id).await;
    world.pay(&order, "p1").await.is(200);
    until_failed(&world, "pending", "did not answer").await;
    world
        .pay(&world.shopper().win(&id).await, "p2")
        .await
        .is(200);

    let sockets = smtp.silent_sockets();
    until("another attempt hangs", async || {
        smtp.silent_sockets() > sockets
    })
    .await;
    world.kill("origin-0").await;
    smtp.mend();
    world.revive("origin-0").await;
    let receipt = world.mailbox().wait_for("ada@example.com", "receipt").await;
    let hex = world
        .sql("SELECT LOWER(HEX(about)) FROM mails WHERE kind = 'paid'")
        .await;
    assert_eq!(
        receipt.header("message-id"),
        format!("<paid.{}@shop.example>", hex[0][0])
    );
    assert_eq!(world.mailbox().count().await, 1);
}
