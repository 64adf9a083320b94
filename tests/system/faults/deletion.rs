//! Deleting a large rehearsal takes minutes. Other sales go on meanwhile, and its buyers are
//! forgotten in the end.

use harness::api::insist;
use harness::world::run_sql;
use harness::{World, sale, until};
use serde_json::json;
use sqlx::MySqlConnection;

/// Stands for a great many rows: deleting one from the table waits until the connection is dropped.
async fn stall_deletions_from(world: &World, table: &str) -> MySqlConnection {
    let mut connection = world.mysql().await;
    let wait = "DO GET_LOCK(DATABASE(), 120), RELEASE_LOCK(DATABASE())";
    run_sql(
        &mut connection,
        &format!("CREATE TRIGGER stall BEFORE DELETE ON {table} FOR EACH ROW {wait}"),
    )
    .await;
    run_sql(&mut connection, "DO GET_LOCK(DATABASE(), 0)").await;
    connection
}

async fn until_stalled(world: &World) {
    let stalled = "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND \
        state = 'User lock'";
    until("the deletion is under way", async || {
        world.sql_number(stalled).await > 0
    })
    .await;
}

async fn delete(world: &World, sale: &str) {
    let line = format!("DELETE /admin/sales/{sale}");
    insist(|| world.admin(&line)).await.is(204);
}

async fn buyers(world: &World) -> Vec<String> {
    world.sql("SELECT id FROM buyers").await.concat()
}

#[tokio::test]
async fn a_buyer_of_a_sale_that_is_being_deleted_buys_and_pays_in_another() {
    let world = World::start().await;
    let rehearsal = world.create(sale(2, json!({"test": true}))).await;
    let real = world.create(sale(2, json!({}))).await;
    let customer = world.shopper();
    customer.win(&rehearsal).await;
    world.shopper().win(&rehearsal).await;

    let stall = stall_deletions_from(&world, "orders").await;
    let meanwhile = async {
        until_stalled(&world).await;
        let order = customer.win(&real).await;
        let paid = insist(|| world.pay(&order, "p")).await.is(200);
        drop(stall);
        paid
    };
    let (_, paid) = tokio::join!(delete(&world, &rehearsal), meanwhile);
    assert_eq!(world.order(&paid).await, paid);
    assert_eq!(buyers(&world).await, [customer.id()]);
}

#[tokio::test]
async fn the_feed_goes_on_while_a_sale_with_unrelayed_events_is_deleted() {
    let world = World::start().await;
    let rehearsal = world.create(sale(5, json!({"test": true}))).await;
    let real = world.create(sale(5, json!({}))).await;
    world.shopper().win(&rehearsal).await;
    assert_eq!(world.list("/admin/events?", "events").await.len(), 1);
    let stall = stall_deletions_from(&world, "events").await;
    let mut relays_lock = world.mysql().await;
    run_sql(
        &mut relays_lock,
        "BEGIN; SELECT * FROM event_counter FOR UPDATE",
    )
    .await;
    world.shopper().win(&rehearsal).await;

    let meanwhile = async {
        until_stalled(&world).await;
        drop(relays_lock);
        let order = world.shopper().win(&real).await;
        until("the other sale's event is in the feed", async || {
            let feed = world.admin("GET /admin/events").await.body;
            feed["events"]
                .as_array()
                .is_some_and(|events| events.iter().any(|event| event["data"] == order))
        })
        .await;
        drop(stall);
    };
    tokio::join!(delete(&world, &rehearsal), meanwhile);
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM events").await, 1);
}

#[tokio::test]
async fn buyers_that_a_deletion_could_not_forget_are_forgotten_later() {
    let world = World::start().await;
    let rehearsal = world.create(sale(1, json!({"test": true}))).await;
    world.shopper().win(&rehearsal).await;
    let blocked: Vec<_> = (0..700).map(|number| format!("blocked-{number}")).collect();
    world
        .admin_with(
            &format!("POST /admin/sales/{rehearsal}/block"),
            json!({"buyers": blocked}),
        )
        .await
        .is(200);

    world
        .sql("CREATE TRIGGER refuse BEFORE DELETE ON buyers FOR EACH ROW SIGNAL SQLSTATE '45000'")
        .await;
    delete(&world, &rehearsal).await;
    world.kill("origin-0").await;
    assert_eq!(buyers(&world).await.len(), 701);

    world.sql("DROP TRIGGER refuse").await;
    world.revive("origin-0").await;
    until("they are forgotten", async || {
        buyers(&world).await.is_empty()
    })
    .await;
    assert_eq!(
        world
            .sql_number("SELECT COUNT(*) FROM buyers_to_forget")
            .await,
        0
    );
}
