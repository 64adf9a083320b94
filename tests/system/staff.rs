//! Roles, keys and the activity list.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use harness::{Api, Shopper, World, eventually, sale, sleep_ms};
use serde_json::{Value, json};

/// What each role may do is written out here, and not read from the product.
const FOR_EVERY_ROLE: &str = "openapi get_me list_sales get_sale get_room audit_sale get_proof \
    metrics get_live_figures get_checklist list_alerts get_preview get_pick_list get_report \
    export_report";
const FOR_SUPPORT: &str = "list_orders list_sale_orders get_order list_events pay_order \
    extend_order cancel_order refund_order retry_refund search get_buyer read_reference \
    erase_buyer list_entries list_waitlist list_blocked_buyers list_mails redeliver_mail";
const FOR_THE_WAREHOUSE: &str = "list_orders list_sale_orders get_order list_events ship_order \
    search export_orders export_packing upload_shipments";
const FOR_THE_SHOP: &str = "list_orders list_sale_orders get_order list_events pay_order \
    extend_order cancel_order refund_order retry_refund ship_order";
const FOR_THE_OWNER_ALONE: &str = "add_staff list_staff revoke_staff";

struct Route {
    id: String,
    method: String,
    path: String,
    roles: Value,
}

impl Route {
    fn line(&self, sale: &str, order: &str) -> String {
        let fill = |segment| match segment {
            "{sale}" => sale,
            "{order}" => order,
            other if other.starts_with('{') => "999999",
            other => other,
        };
        let segments: Vec<_> = self.path.split('/').map(fill).collect();
        format!("{} {}", self.method, segments.join("/"))
    }

    fn is_for(&self, role: &str) -> bool {
        let is_in = |ids: &str| ids.split_whitespace().any(|id| id == self.id);
        match role {
            "owner" => true,
            "manager" => !is_in(FOR_THE_OWNER_ALONE),
            "support" => is_in(FOR_EVERY_ROLE) || is_in(FOR_SUPPORT),
            "warehouse" => is_in(FOR_EVERY_ROLE) || is_in(FOR_THE_WAREHOUSE),
            "viewer" => is_in(FOR_EVERY_ROLE),
            _ => is_in(FOR_THE_SHOP),
        }
    }
}

/// Those of the admin listener that need a key.
async fn routes(api: &Api) -> Vec<Route> {
    let document = api.admin("GET /openapi.json").await.is(200);
    let mut routes = Vec::new();
    for (path, by_method) in document["paths"].as_object().unwrap() {
        for (method, operation) in by_method.as_object().unwrap() {
            if operation["tags"][0] == "operator" && operation["security"] != json!([]) {
                routes.push(Route {
                    id: operation["operationId"].as_str().unwrap().into(),
                    method: method.to_uppercase(),
                    path: path.clone(),
                    roles: operation["x-roles"].clone(),
                });
            }
        }
    }
    routes
}

/// Newest first, each as `who action sale order subject`, without what it lacks.
async fn activity(api: &Api, query: &str) -> Vec<String> {
    let rows = api
        .list(&format!("/admin/activity?{query}&"), "activity")
        .await;
    let line = |row: &Value| {
        let fields = ["who", "action", "sale", "order", "subject"];
        let words: Vec<_> = fields.iter().filter_map(|it| row[it].as_str()).collect();
        words.join(" ")
    };
    rows.iter().map(line).collect()
}

#[tokio::test]
async fn every_route_opens_to_its_roles_and_to_no_other() {
    let world = World::start().await;
    let routes = routes(&world).await;
    assert!(routes.len() > 55, "{}", routes.len());
    let no_order = "00000000-0000-7000-8000-000000000000";
    for role in ["owner", "manager", "support", "warehouse", "viewer", "shop"] {
        let api = match role {
            "owner" => world.api.clone(),
            "shop" => world.with_key(world.env.get("SHOP_KEY")),
            _ => world.hire(role, role).await,
        };
        for route in &routes {
            let context = format!("{role}: {}", route.id);
            let answer = api.admin(&route.line("none", no_order)).await;
            assert!(
                !matches!(answer.status, 0 | 401 | 500),
                "{context}: {answer:?}"
            );
            assert_eq!(answer.status != 403, route.is_for(role), "{context}");
            let is_documented = route.roles.as_array().unwrap().contains(&json!(role));
            assert_eq!(is_documented, route.is_for(role), "{context}");
        }
        if role != "shop" {
            let me = api.admin("GET /admin/me").await.is(200);
            let may: BTreeSet<String> = serde_json::from_value(me["may"].clone()).unwrap();
            let open = routes.iter().filter(|route| route.is_for(role));
            assert_eq!(may, open.map(|route| route.id.clone()).collect());
            assert_eq!([&me["name"], &me["role"]], [role, role]);
        }
    }
    let stranger = world.with_key(&format!("staff_{}", "0".repeat(64)));
    for route in routes.iter().step_by(9) {
        let answer = stranger.admin(&route.line("none", no_order)).await;
        answer.refused(401, "unauthorized");
    }
}

#[tokio::test]
async fn nothing_that_a_viewer_can_read_names_a_buyer() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({"waitlist": true}))).await;
    let shopper = Shopper::new(&world, "private-buyer").with_email("private@example.com");
    let order = shopper.win(&id).await;
    let payment = json!({"payment_id": "private-payment", "reference": "private-number"});
    world.act(&order, "pay", payment).await.is(200);
    let block = format!("POST /admin/sales/{id}/block");
    let buyers = json!({"buyers": ["private-script"]});
    world.admin_with(&block, buyers).await.is(200);

    let viewer = world.hire("Board", "viewer").await;
    let mut read = 0;
    for route in routes(&world).await.iter().filter(|it| it.method == "GET") {
        let line = route.line(&id, order["id"].as_str().unwrap());
        let answer = viewer.admin(&line).await;
        read += usize::from(answer.status == 200);
        let text = answer.body.to_string();
        assert!(
            !text.contains("private-") && !text.contains("private@"),
            "{line}: {text}"
        );
    }
    assert!(read >= 12, "{read}");
}

#[tokio::test]
async fn a_key_is_stored_as_a_hash_works_everywhere_at_once_and_is_revoked_everywhere() {
    let world = World::with_stores().await.serving(2).await;
    let [here, there] = [world.origin(0), world.origin(1)];
    // The other origin has its copy of the keys from before the new one.
    let other = there.hire("Packing", "warehouse").await;
    other.admin("GET /admin/me").await.is(200);

    let request = json!({"name": " Desk <b>1 ", "role": "support"});
    let member = here.admin_with("POST /admin/staff", request).await.is(201);
    let key = member["key"].as_str().unwrap();
    let callers = [here.with_key(key), there.with_key(key)];
    for caller in &callers {
        assert_eq!(
            caller.admin("GET /admin/me").await.is(200)["name"],
            "Desk <b>1"
        );
    }
    let listed = here.admin("GET /admin/staff").await.is(200);
    assert_eq!(listed["staff"][1]["id"], member["id"]);
    assert!(!listed.to_string().contains(key));
    let hashed = format!("SELECT COUNT(*) FROM staff WHERE key_hash = UNHEX(SHA2('{key}', 256))");
    assert_eq!(world.sql_number(&hashed).await, 1);

    let revoke = format!("DELETE /admin/staff/{}", member["id"]);
    here.admin(&revoke).await.is(204);
    let promised = Instant::now() + Duration::from_secs(5);
    callers[0]
        .admin("GET /admin/me")
        .await
        .refused(401, "unauthorized");
    // However slow the machine, no call that is sent after that may succeed.
    loop {
        let sent_at = Instant::now();
        match callers[1].admin("GET /admin/me").await.status {
            401 => break,
            status => assert!(sent_at < promised, "{status}"),
        }
        sleep_ms(200).await;
    }
    here.admin(&revoke).await.refused(404, "not_found");
    other.admin("GET /admin/me").await.is(200);
}

#[tokio::test]
async fn a_member_that_cannot_be_is_refused_with_the_cause() {
    let world = World::start().await;
    let add = async |name: &str, role: &str| {
        let request = json!({"name": name, "role": role});
        world.admin_with("POST /admin/staff", request).await
    };
    add("Boss", "owner")
        .await
        .invalid("manager, support, warehouse, viewer");
    add("Boss", "shop").await.invalid("role");
    add("Boss", "chief").await.invalid("role");
    add(" ", "viewer").await.invalid("name: must not be blank");
    add("Owner ", "viewer").await.invalid("the admin key");

    let row = |n| format!("('x', 'viewer', UNHEX(SHA2('{n}', 256)), 0)");
    let rows = (0..497).map(row).collect::<Vec<_>>().join(",");
    let fill = format!("INSERT INTO staff (name, role, key_hash, created_at_ms) VALUES {rows}");
    world.sql(&fill).await;
    let answers = futures_util::future::join_all((0..8).map(|_| add("x", "viewer"))).await;
    assert_eq!(answers.iter().filter(|it| it.status == 201).count(), 3);
    assert_eq!(answers.iter().filter(|it| it.status == 409).count(), 5);
}

#[tokio::test]
async fn each_change_says_who_made_it_and_a_refusal_or_a_read_is_no_change() {
    let world = World::start().await;
    let manager = world.hire("Floor", "manager").await;
    let support = world.hire("Desk", "support").await;
    let warehouse = world.hire("Packing", "warehouse").await;
    let shop = world.with_key(world.env.get("SHOP_KEY"));
    let id = manager.create(sale(2, json!({}))).await;
    let order = world.shopper().win(&id).await;
    let order_id = order["id"].as_str().unwrap();

    shop.pay(&order, "1").await.is(200);
    for _twice in 0..2 {
        warehouse.act(&order, "ship", json!({})).await.is(200);
    }
    support.act(&order, "cancel", json!({})).await.is(409);
    support.act(&order, "refund", json!({})).await.is(200);
    let pause = format!("POST /admin/sales/{id}/pause");
    warehouse.admin(&pause).await.refused(403, "forbidden");
    assert_eq!(world.sale(&id).await["paused"], false);
    manager.admin(&pause).await.is(200);
    let rename = format!("PATCH /admin/sales/{id}/items/a");
    manager
        .admin_with(&rename, json!({"name": "B"}))
        .await
        .is(200);

    let expected = [
        format!("Floor edit_item {id} a"),
        format!("Floor pause_sale {id}"),
        format!("Desk refund_order {id} {order_id}"),
        format!("Packing ship_order {id} {order_id}"),
        format!("Floor create_sale {id}"),
        "owner add_staff Packing".into(),
        "owner add_staff Desk".into(),
        "owner add_staff Floor".into(),
    ];
    assert_eq!(activity(&manager, "").await, expected);
    assert_eq!(activity(&manager, "who=Desk").await, expected[2..3]);
    assert_eq!(
        activity(&manager, &format!("sale={id}")).await,
        expected[..5]
    );
    assert_eq!(
        activity(&manager, &format!("order={order_id}")).await,
        expected[2..4]
    );
    let first = manager.admin("GET /admin/activity?limit=7").await.is(200);
    let cursor = first["next_cursor"].as_str().unwrap();
    let rest = manager
        .admin(&format!("GET /admin/activity?cursor={cursor}"))
        .await;
    assert_eq!(rest.is(200)["activity"].as_array().unwrap().len(), 1);

    let history = eventually("the history is whole", async || {
        let path = format!("/admin/events?order={order_id}&");
        Some(support.list(&path, "events").await).filter(|it| it.len() == 4)
    })
    .await;
    let who: Vec<_> = history.iter().map(|event| event["who"].as_str()).collect();
    assert_eq!(who, [None, Some("shop"), Some("Packing"), Some("Desk")]);
}
