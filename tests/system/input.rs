//! Bad input gets the contract's error, naming the field, and changes nothing. The largest good
//! input works.

use harness::api::insist;
use harness::{Answer, World, item, merged, sale};
use serde_json::{Value, json};

#[tokio::test]
async fn a_bad_sale_is_refused_by_its_field() {
    let world = World::start().await;
    let with_item =
        |changes: Value| json!({"items": [item("z", 1), merged(item("a", 1), changes)]});
    for (changes, words) in [
        (json!({"id": "Upper"}), "id:"),
        (json!({"id": "x".repeat(65)}), "id:"),
        (json!({"title": " "}), "title:"),
        (json!({"title": "x".repeat(256)}), "title:"),
        (json!({"description": "x".repeat(10_001)}), "description:"),
        (json!({"currency": "eur"}), "currency:"),
        (json!({"currency": "ZZZ"}), "currency:"),
        (json!({"starts_at": "2027-03-01T10:00:00"}), "starts_at:"),
        (json!({"ends_at": "2001-01-01T00:00:00Z"}), "ends_at:"),
        (json!({"limit_per_buyer": 0}), "limit_per_buyer:"),
        (json!({"pay_within_seconds": 0}), "pay_within_seconds:"),
        (
            json!({"checkout_url": "javascript:alert(1)"}),
            "checkout_url:",
        ),
        (json!({"colour": "red"}), "colour"),
        (json!({"items": []}), "items:"),
        (
            json!({"items": [{"sku": "a", "name": "A", "price": 1}]}),
            "`stock`",
        ),
        (with_item(json!({"sku": "z"})), "items[1].sku:"),
        (with_item(json!({"sku": ""})), "items[1].sku:"),
        (with_item(json!({"price": -1})), "items[1].price:"),
        (with_item(json!({"price": 9.5})), "items[1].price:"),
        (with_item(json!({"price": "9"})), "items[1].price:"),
        (
            with_item(json!({"price": 100_000_000_001_u64})),
            "items[1].price:",
        ),
        (with_item(json!({"stock": u64::MAX})), "items[1].stock:"),
        (
            with_item(json!({"metadata": {"a": "x".repeat(3_000)}})),
            "items[1].metadata:",
        ),
        (with_item(json!({"size": 42})), "size"),
    ] {
        world
            .admin_with("POST /admin/sales", sale(1, changes))
            .await
            .invalid(words);
    }
    let raw = |body: Vec<u8>| Answer::of(world.admin_request("POST /admin/sales").body(body));
    raw(b"{\"id\": ".into()).await.invalid("not valid JSON");
    raw(b"[]".into()).await.invalid("JSON object");
    raw(b"{\"title\": \"\xff\"}".into())
        .await
        .invalid("not valid JSON");
    raw(vec![b' '; 3 << 20]).await.refused(413, "too_large");
    assert_eq!(
        world.admin("GET /admin/sales").await.is(200),
        json!({"sales": [], "next_cursor": null})
    );

    world.create(sale(1, json!({"id": "taken"}))).await;
    world
        .admin_with("POST /admin/sales", sale(9, json!({"id": "taken"})))
        .await
        .refused(409, "already_exists");
    for (query, words) in [
        ("limit=0", "limit:"),
        ("limit=1001", "limit:"),
        ("cursor=x", "cursor:"),
        ("state=lost", "state:"),
        ("sort=id", "sort"),
    ] {
        world
            .admin(&format!("GET /admin/sales/taken/orders?{query}"))
            .await
            .invalid(words);
    }
    for path in [
        "/admin/sales/none",
        "/admin/sales/NONE/audit",
        "/admin/sales/none/orders",
        "/admin/orders/7",
        "/admin/none",
    ] {
        world
            .admin(&format!("GET {path}"))
            .await
            .refused(404, "not_found");
    }
}

#[tokio::test]
async fn a_bad_link_request_is_refused_by_its_field() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({"limit_per_buyer": 5}))).await;
    let request = || {
        world
            .shopper()
            .request(&format!("POST /api/sales/{id}/links"))
    };
    let line = |sku: &str, quantity: Value| json!({"sku": sku, "quantity": quantity});
    for (body, words) in [
        (json!({}), "`lines`"),
        (json!({"lines": []}), "lines:"),
        (
            json!({"lines": [line("a", json!(0))]}),
            "lines[0].quantity:",
        ),
        (
            json!({"lines": [line("a", json!(1_001))]}),
            "lines[0].quantity:",
        ),
        (
            json!({"lines": [line("a", json!(1.5))]}),
            "lines[0].quantity:",
        ),
        (
            json!({"lines": [line("a", json!(1)), line("a", json!(1))]}),
            "appears twice",
        ),
        (
            json!({"lines": [line("a", json!(1)), line("none", json!(1))]}),
            "lines[1].sku:",
        ),
        (
            json!({"lines": (0..51).map(|n| line(&n.to_string(), json!(1))).collect::<Vec<_>>()}),
            "1 to 50 lines",
        ),
        (json!({"lines": [line("a", json!(1))], "price": 1}), "price"),
        (
            json!({"lines": [line("a", json!(1))], "metadata": "text"}),
            "metadata:",
        ),
    ] {
        Answer::of(request().json(&body)).await.invalid(words);
    }
    Answer::of(request().body(vec![b' '; 70_000]))
        .await
        .refused(413, "too_large");
    world
        .shopper()
        .call("GET /api/orders?cursor=x")
        .await
        .invalid("cursor:");
    assert_eq!(world.counts(&id).await, [5, 0, 0, 5]);
}

#[tokio::test]
async fn a_body_of_no_stated_length_is_read_up_to_the_limit() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let world = World::start().await;
    let id = world.create(sale(5, json!({}))).await;
    for (padding, status) in [(10, "201"), (66_000, "413")] {
        let body = format!(
            r#"{{"lines": [{{"sku": "a", "quantity": 1}}]}}{}"#,
            " ".repeat(padding)
        );
        let head = format!(
            "Host: edge\r\nAuthorization: Bearer {}\r\nTransfer-Encoding: chunked",
            world.shopper().token
        );
        let request = format!(
            "POST /api/sales/{id}/links HTTP/1.1\r\n{head}\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
            body.len()
        );
        let mut stream = tokio::net::TcpStream::connect(("127.0.0.1", world.server("edge").port()))
            .await
            .unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut line = [0; 12];
        stream.read_exact(&mut line).await.unwrap();
        assert_eq!(&line[9..], status.as_bytes());
    }
}

#[tokio::test]
async fn the_largest_order_of_the_largest_sale_adds_up() {
    let world = World::start().await;
    let sku = |n: usize| format!("{n:0>128}");
    let dearest = |n| {
        merged(
            item(&sku(n), 1_000_000_000),
            json!({"price": 100_000_000_000_u64, "name": "😀".repeat(100)}),
        )
    };
    let changes = json!({
        "items": (0..2_000).map(dearest).collect::<Vec<_>>(), "limit_per_buyer": 1_000_000_000,
        "title": "😀".repeat(255),
        "description": "😀".repeat(10_000), "ends_at": "9999-12-31T23:59:59.999Z",
        "checkout_url": "https://shop.example/pay",
    });
    let id = world.create(sale(0, changes)).await;
    let shopper = harness::Shopper::new(&world, &"b".repeat(128));
    let lines: Vec<_> = (0..50)
        .map(|n| json!({"sku": sku(n), "quantity": 1_000}))
        .collect();
    let body = json!({"lines": lines, "metadata": {"note": "x".repeat(2_030)}});
    let link = insist(|| {
        Answer::of(
            shopper
                .request(&format!("POST /api/sales/{id}/links"))
                .json(&body),
        )
    })
    .await
    .is(201);
    let order = insist(|| shopper.send(link["url"].as_str().unwrap()))
        .await
        .body;
    assert_eq!(
        (&order["total"], &order["metadata"]),
        (&json!(5_000_000_000_000_000_u64), &body["metadata"])
    );
    assert_eq!(
        (&order["id"], world.order(&order).await),
        (&link["order_id"], order.clone())
    );
    world.assert_clean_audit(&id).await;
}
