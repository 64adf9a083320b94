//! Products and variants. This file has how a catalogue is stored, corrected and copied.

mod limits;
mod order_lines;

use doorbuster_shared::input::from_json;
use doorbuster_shared::sale::Sale;
use harness::{Answer, World, in_seconds, item, merged, sale, time, until};
use serde_json::{Value, json};

/// In each item's metadata.
const SECRET: &str = "warehouse-bin";

/// 3 for each buyer: 1 hoodie, `black` or `grey`; any number of the product `tee`; and `pin`, which
/// is in no product. Each item has this stock.
fn clothes(stock: u32, changes: Value) -> Value {
    let variant = |sku: &str, product: &str| {
        let more = json!({
            "product": product, "options": {"Colour": sku},
            "image_url": format!("https://shop.example/{sku}.jpg"), "metadata": {"at": SECRET},
        });
        merged(item(sku, stock), more)
    };
    let catalogue = json!({
        "limit_per_buyer": 3,
        "products": [
            {
                "id": "hoodie", "name": "Hoodie",
                "description": "Warm. 暖かい 🧥\n'Heavy' \\ cotton.",
                "images": ["https://shop.example/hoodie.jpg"], "limit_per_buyer": 1,
            },
            {
                "id": "tee", "name": "Tee",
                "description": null, "images": [], "limit_per_buyer": null,
            },
        ],
        "items": [
            variant("black", "hoodie"), variant("grey", "hoodie"), variant("white", "tee"),
            item("pin", stock),
        ],
        "links": [{"label": "Size guide", "url": "https://shop.example/sizes"}],
        "price_note": "Incl. VAT",
    });
    sale(0, merged(catalogue, changes))
}

/// What the admin listener and the edge both show of a catalogue.
fn catalogue_of(sale: &Value) -> Value {
    let variant = |item: &Value| {
        let options = item.get("options").cloned().unwrap_or(json!({}));
        json!([item["sku"], item["product"], options, item["image_url"]])
    };
    let variants: Value = sale["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(variant)
        .collect();
    json!([
        sale["products"],
        sale["links"],
        sale["price_note"],
        variants
    ])
}

/// `path` follows the sale's own.
async fn patch(world: &World, id: &str, path: &str, body: Value) -> Answer {
    let line = format!("PATCH /admin/sales/{id}{path}");
    world.admin_with(&line, body).await
}

async fn until_edge_shows(world: &World, id: &str, catalogue: &Value) {
    let line = format!("GET /api/sales/{id}");
    let shows = async || catalogue_of(&world.edge(&line).await.body) == *catalogue;
    until("the edge shows the catalogue", shows).await;
}

#[tokio::test]
async fn a_catalogue_comes_back_from_every_origin_and_the_edge_and_goes_with_its_sale() {
    let world = World::with_stores().await.serving(2).await;
    let request = clothes(5, json!({"listed": true}));
    let catalogue = catalogue_of(&request);
    let created = world.admin_with("POST /admin/sales", request).await.is(201);
    let id = created["id"].as_str().unwrap();
    assert_eq!(catalogue_of(&created), catalogue);
    assert_eq!(world.origin(1).sale(id).await, created);
    assert_eq!(world.list("/admin/sales?", "sales").await[0], created);
    until("the sale is listed with a picture", async || {
        let summaries = world.edge("GET /api/sale-summaries").await.body;
        summaries["sales"][0]["image_url"] == "https://shop.example/hoodie.jpg"
    })
    .await;
    until("the edge knows the sale", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.status == 200
    })
    .await;
    until_edge_shows(&world, id, &catalogue).await;

    // What a released origin writes anew has none of it.
    let in_terms = "SELECT COUNT(*) FROM sales WHERE terms LIKE '%hoodie%' OR terms LIKE '%VAT%'";
    assert_eq!(world.sql_number(in_terms).await, 0);

    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
    world.create(sale(1, json!({}))).await;
    for table in ["catalogues", "products", "variants"] {
        let rows = format!("SELECT COUNT(*) FROM {table}");
        assert_eq!(world.sql_number(&rows).await, 0, "{table}");
    }
}

#[tokio::test]
async fn options_keep_their_order_on_every_way_out() {
    const OPTIONS: &str = r#""options":{"Size":"M","Colour":"Black","1":"x"}"#;
    let world = World::with_stores().await.serving(2).await;
    let request = clothes(5, json!({})).to_string();
    let request = request.replace(r#""options":{"Colour":"black"}"#, OPTIONS);
    let create = world.admin_request("POST /admin/sales");
    let create = create.header("content-type", "application/json");
    let created = create.body(request).send().await.unwrap().bytes().await;
    let id = from_json::<Sale>(&created.unwrap()).unwrap().id.to_string();
    world.until_status(&id, "open").await;
    let shopper = world.shopper();
    assert_eq!(shopper.buy(&id, "black:1").await.outcome(), "held");

    for request in [
        world
            .origin(1)
            .admin_request(&format!("GET /admin/sales/{id}")),
        world.admin_request("GET /admin/events"),
        shopper.request(&format!("GET /api/sales/{id}")),
        shopper.request("GET /api/orders"),
    ] {
        let text = request.send().await.unwrap().text().await.unwrap();
        assert!(text.contains(OPTIONS), "{text}");
    }
}

#[tokio::test]
async fn a_catalogue_is_read_once_for_each_change_and_a_damaged_one_stops_only_its_sale() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({}))).await;
    let plain = world.create(sale(5, json!({}))).await;
    world.sale(&id).await;
    world
        .sql("UPDATE products SET images = 'whoever reads this fails'")
        .await;
    assert_eq!(world.shopper().buy(&id, "black:1").await.outcome(), "held");

    world.sql("UPDATE catalogues SET tag = tag ^ 1").await;
    let unreadable = world.admin(&format!("GET /admin/sales/{id}")).await;
    unreadable.refused(503, "busy");
    assert_eq!(world.list("/admin/sales?", "sales").await.len(), 1);
    assert_eq!(world.orders(&id, "held").await.len(), 1);
    world.shopper().win(&plain).await;
}

#[tokio::test]
async fn products_and_their_items_come_and_go_before_the_start() {
    let world = World::with_stores().await.serving(2).await;
    let request = clothes(5, json!({"starts_at": in_seconds(600)}));
    let [hoodie, tee] = [0, 1].map(|index| request["products"][index].clone());
    let id = world.create(request).await;
    let put = async |sku: &str, more: Value| {
        let line = format!("PUT /admin/sales/{id}/items/{sku}");
        world.admin_with(&line, merged(item(sku, 1), more)).await
    };

    let cap = merged(tee.clone(), json!({"id": "cap/ü", "name": "Cap"}));
    put("red", json!({"product": "cap/ü"}))
        .await
        .invalid("product:");
    let products = json!({"products": [cap, tee, hoodie]});
    patch(&world, &id, "", products).await.is(200);
    put("red", json!({"product": "cap/ü"})).await.is(200);
    let renamed = patch(
        &world,
        &id,
        "/products/cap%2F%C3%BC",
        json!({"name": "Hat"}),
    )
    .await;
    let hat = renamed.is(200)["products"][0].clone();
    assert_eq!(hat["name"], "Hat");

    // A client that knows no products leaves the item in its own.
    assert_eq!(
        put("grey", json!({})).await.is(200)["items"][1]["product"],
        "hoodie"
    );
    let apart = json!({"product": null, "options": {}, "image_url": null});
    put("black", apart).await.is(200);

    // A product outlives its last item, unseen by shoppers, until it is removed too.
    let without_tee = json!({"products": [hat, hoodie], "links": [], "price_note": null});
    patch(&world, &id, "", without_tee.clone())
        .await
        .invalid("\"tee\"");
    let line = format!("DELETE /admin/sales/{id}/items/white");
    assert_eq!(world.admin(&line).await.is(200)["products"][1], tee);
    until("shoppers see two products", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.body["products"] == json!([hat, hoodie])
    })
    .await;
    let last = patch(&world, &id, "", without_tee).await.is(200);
    assert_eq!(last["items"][0]["product"], Value::Null);
    assert_eq!(world.origin(1).sale(&id).await, last);
    until_edge_shows(&world, &id, &catalogue_of(&last)).await;
}

#[tokio::test]
async fn a_correction_after_the_start_reaches_the_page_and_earlier_orders() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(clothes(5, json!({}))).await;
    let shopper = world.shopper();
    let order = shopper.buy(&id, "black:1 pin:1").await.body;

    let jet = json!({"name": "Jet", "options": {"Colour": "Jet"}, "image_url": null});
    patch(&world, &id, "/items/black", jet).await.is(200);
    let pictures = json!({"name": "Hoody", "images": ["https://shop.example/new.jpg"]});
    patch(&world, &id, "/products/hoodie", pictures)
        .await
        .is(200);
    let put = format!("PUT /admin/sales/{id}/items/pin");
    let badge = merged(item("pin", 5), json!({"name": "Badge"}));
    let corrected = world.admin_with(&put, badge.clone()).await.is(200);
    assert_eq!(corrected["products"][0]["name"], "Hoody");
    assert_eq!(corrected["items"][3]["held"], 1);
    assert_eq!(world.origin(1).sale(&id).await, corrected);
    until_edge_shows(&world, &id, &catalogue_of(&corrected)).await;

    let lines = world.origin(1).order(&order).await["lines"].take();
    assert_eq!([&lines[0]["name"], &lines[1]["name"]], ["Jet", "Badge"]);
    assert_eq!(lines[0]["options"], json!({"Colour": "Jet"}));

    let cheaper = world.admin_with(&put, merged(badge, json!({"price": 1})));
    cheaper.await.refused(409, "wrong_state");
    let cheaper = patch(&world, &id, "/items/pin", json!({"price": 1}));
    cheaper.await.invalid("price");
    for path in ["/items/nothing", "/products/nothing"] {
        patch(&world, &id, path, json!({}))
            .await
            .refused(404, "not_found");
    }
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_copy_has_the_terms_and_the_stock_and_nothing_that_has_happened() {
    let world = World::start().await;
    let terms = json!({
        "test": true, "invited_group": "members", "public_from": in_seconds(-30), "waitlist": true,
    });
    let id = world.create(clothes(5, terms)).await;
    let fresh = world.sale(&id).await;
    let blocked = world.shopper();
    assert_eq!(blocked.buy(&id, "black:1").await.outcome(), "held");
    let block = format!("POST /admin/sales/{id}/block");
    world
        .admin_with(&block, json!({"buyers": [blocked.id()]}))
        .await
        .is(200);
    world
        .admin(&format!("POST /admin/sales/{id}/pause"))
        .await
        .is(200);

    let line = format!("POST /admin/sales/{id}/copy");
    let earlier = |field: &str| json!(time(&fresh[field]).plus_ms(-5_000));
    let request = json!({"id": "real", "starts_at": earlier("starts_at"), "test": false});
    let copy = world.admin_with(&line, request.clone()).await.is(201);
    let differences = json!({
        "ends_at": earlier("ends_at"), "public_from": earlier("public_from"),
        "created_at": copy["created_at"],
    });
    assert_eq!(
        copy,
        merged(merged(fresh.clone(), request.clone()), differences)
    );
    assert_eq!(world.sale("real").await, copy);
    assert_eq!(
        blocked.buy_at_origin("real", "black:1").await.outcome(),
        "held"
    );

    let again = world.admin_with(&line, request.clone());
    again.await.refused(409, "already_exists");
    let backwards = json!({"id": "other", "ends_at": in_seconds(-600)});
    let backwards = world.admin_with(&line, merged(request.clone(), backwards));
    backwards.await.invalid("ends_at:");
    let of_nothing = world.admin_with("POST /admin/sales/nothing/copy", request);
    of_nothing.await.refused(404, "not_found");
}

#[tokio::test]
async fn the_copy_of_a_draw_has_its_own_seed_and_key() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({"mode": "draw"}))).await;
    let original = world.sale(&id).await;
    let request = json!({"id": "again", "starts_at": in_seconds(60), "title": "Again"});
    let line = format!("POST /admin/sales/{id}/copy");
    let copy = world.admin_with(&line, request).await.is(201);
    assert_eq!(copy["title"], "Again");
    assert_eq!(copy["draw"]["draws_at"], copy["ends_at"]);
    for field in ["beacon", "public_key"] {
        assert_ne!(copy["draw"][field], original["draw"][field]);
    }
}
