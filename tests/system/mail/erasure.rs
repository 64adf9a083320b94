//! What erasing a buyer, deleting a sale and pruning leave of mail.

use harness::api::insist;
use harness::world::run_sql;
use harness::{World, in_seconds, now, sale, until};
use serde_json::json;

use super::{answer_code, ask_for_code, fan, mails, remind, until_quiet, world};
use crate::draw::draw;

/// The tables that have the text in any column.
async fn tables_with(world: &World, text: &str) -> Vec<String> {
    let columns = "SELECT table_name, GROUP_CONCAT(CONCAT('CAST(`', column_name, '` AS BINARY)')) \
                     FROM information_schema.columns WHERE table_schema = DATABASE() \
                    GROUP BY table_name ORDER BY table_name";
    let mut found = Vec::new();
    for row in world.sql(columns).await {
        let [table, columns] = &row[..] else {
            unreachable!();
        };
        let query = format!(
            "SELECT COUNT(*) FROM `{table}` WHERE LOCATE('{text}', CONCAT_WS(' ', {columns})) > 0",
        );
        if world.sql_number(&query).await > 0 {
            found.push(table.clone());
        }
    }
    found
}

#[tokio::test]
async fn after_an_erasure_the_address_is_in_no_table() {
    mail_and_erase(&world(1, &[]).await).await;
}

/// With a draw, that takes nearly all of mail's SQL.
#[tokio::test]
async fn the_same_holds_on_mariadb() {
    let world = crate::support::on_mariadb().await;
    let world = world.with_mail().await.serving(1).await;
    mail_and_erase(&world).await;

    let id = world.create(draw(1, json!({}))).await;
    for name in ["ed", "fi"] {
        fan(&world, name).buy(&id, "a:1").await;
    }
    world.close_draw_at(&id, now()).await;
    until("both are told", async || {
        mails(&world, "delivered").await.len() == 2
    })
    .await;
}

async fn mail_and_erase(world: &World) {
    let sold = world
        .create(sale(5, json!({"checkout": "none", "test": true})))
        .await;
    let upcoming = world
        .create(sale(5, json!({"starts_at": in_seconds(600)})))
        .await;
    for name in ["ada", "bo", "cy", "di"] {
        let email = format!("{name}@example.com");
        let fan = fan(world, name);
        // Cy never buys, so only her reminder and her code know her.
        if name != "cy" {
            fan.buy(&sold, "a:1").await;
        }
        remind(&fan, &upcoming).await;
        ask_for_code(world, &email).await.is(202);
        answer_code(world, &email, "123").await.is(401);
    }
    until("all have their mail", async || {
        world.mailbox().count().await == 11
    })
    .await;
    until_quiet(world).await;
    let end = json!({"ends_at": in_seconds(-1)});
    world
        .admin_with(&format!("PATCH /admin/sales/{sold}"), end)
        .await
        .is(200);
    until("it settles", async || {
        world.sale(&sold).await["settled_at"].is_string()
    })
    .await;

    let stored = tables_with(world, "ada@example.com").await;
    assert_eq!(stored, ["contacts", "login_codes", "reminders"]);
    for (name, email) in [
        ("ada", "ada@"),
        ("bo@example.com", "bo@"),
        ("cy@example.com", "cy@"),
    ] {
        insist(|| world.admin_with("POST /admin/buyers/erase", json!({"buyer": name})))
            .await
            .is(204);
        assert_eq!(
            tables_with(world, &format!("{email}example.com")).await,
            [""; 0]
        );
    }
    let left = "SELECT (SELECT COUNT(*) FROM mails), (SELECT COUNT(*) FROM reminders), \
                       (SELECT COUNT(*) FROM login_codes), (SELECT COUNT(*) FROM login_tries)";
    assert_eq!(world.sql(left).await, [["3", "1", "1", "1"]]);

    let code = world.mailbox().wait_for("di@example.com", "code").await;
    assert_eq!(tables_with(world, code.code()).await, [""; 0]);
    for id in [&sold, &upcoming] {
        world
            .admin(&format!("DELETE /admin/sales/{id}"))
            .await
            .is(204);
    }
    assert_eq!(world.sql(left).await, [["1", "0", "1", "1"]]);

    // An origin prunes when it starts.
    let age = "UPDATE login_codes SET created_at_ms = 0; UPDATE login_tries SET created_at_ms = 0; \
               UPDATE mails SET due_at_ms = 0";
    world.sql(age).await;
    world.kill("origin-0").await;
    world.revive("origin-0").await;
    until("the rest is pruned", async || {
        world.sql(left).await == [["0"; 4]]
    })
    .await;
}

#[tokio::test]
async fn no_event_is_pruned_before_it_is_mailed() {
    let world = world(1, &[]).await;
    let id = world.create(sale(5, json!({"checkout": "none"}))).await;
    fan(&world, "ada").buy(&id, "a:1").await;
    until_quiet(&world).await;
    let mut holder = world.mysql().await;
    run_sql(&mut holder, "BEGIN; SELECT 1 FROM mail_cursor FOR UPDATE").await;
    fan(&world, "bo").buy(&id, "a:1").await;
    let events = async || world.sql_number("SELECT COUNT(*) FROM events").await;
    until("both orders are in the feed", async || events().await == 4).await;

    world.sql("UPDATE events SET due_at_ms = 0").await;
    world.kill("origin-0").await;
    world.revive("origin-0").await;
    until("Ada's events are pruned", async || events().await == 2).await;
    run_sql(&mut holder, "ROLLBACK").await;
    world
        .mailbox()
        .wait_for("bo@example.com", "confirmed")
        .await;
}
