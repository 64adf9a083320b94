//! Support's search, a buyer's page, and finding one blocked buyer.

mod buyers;
mod search;

use harness::api::insist;
use harness::{Answer, World, blocking, in_seconds, until};
use serde_json::{Value, json};
use xtask::{mariadb, mysql, ports};

/// Not yet serving.
pub async fn on_mariadb() -> World {
    let mut world = World::empty().with_redis().await;
    let folder = world.folder.clone();
    let port = ports::free().unwrap();
    let server = blocking(move || mariadb::server(&folder, "mariadb", port, "password")).await;
    world.add(server).await;
    let url = mysql::url(port, "password", "doorbuster");
    world.env.set("DATABASE_URL", url);
    world
}

/// A `GET` with one value in its query, which may be any text.
async fn ask(world: &World, path: &str, name: &str, text: &str) -> Answer {
    let escaped: String = text.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let line = format!("GET {path}?{name}={escaped}");
    insist(|| world.admin(&line)).await
}

async fn search(world: &World, text: &str) -> Value {
    ask(world, "/admin/search", "q", text).await.is(200)
}

async fn buyer(world: &World, text: &str) -> Answer {
    ask(world, "/admin/buyer", "id", text).await
}

fn ids(rows: &Value) -> Vec<&str> {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row["id"].as_str().unwrap()).collect()
}

async fn block(world: &World, sale: &str, buyers: Value) {
    let line = format!("POST /admin/sales/{sale}/block");
    let body = json!({"buyers": buyers});
    world.admin_with(&line, body).await.is(200);
}

async fn settle(world: &World, sale: &str) {
    let line = format!("PATCH /admin/sales/{sale}");
    let body = json!({"ends_at": in_seconds(-1)});
    world.admin_with(&line, body).await.is(200);
    until("the sale settles", async || {
        world.sale(sale).await["settled_at"].is_string()
    })
    .await;
}

/// The generated columns and the searches are where the two servers are most likely to differ.
#[tokio::test]
async fn the_same_holds_on_mariadb() {
    let world = on_mariadb().await.with_mail().await.with_stripe().await;
    let world = world.serving(1).await;
    search::by_every_name(&world).await;
    search::by_what_stripe_knows_until_erased(&world).await;
    buyers::in_a_draw(&world).await;
}
