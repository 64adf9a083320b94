//! Calls every route of the edge and of the origin's two listeners, and provokes the errors that
//! need no fault.
//!
//! A step such as `admin POST /admin/sales/{sale}/pause -> 200` says who calls, what, and the
//! status to expect, with the code or state after it. Its facts are the answer's fields, and the
//! headers that clients rely on.

use std::collections::BTreeMap;
use std::time::Instant;

use doorbuster_shared::forward;
use harness::shopper::lines;
use harness::{Answer, PATIENCE, Shopper, in_seconds, item, merged, now, sale, sleep_ms};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Surface, document::without_parameter_names, fields};
use crate::rig::{Rig, text};

const HEADERS: [&str; 6] = [
    "allow",
    "doorbuster-origin",
    "location",
    "retry-after",
    "set-cookie",
    "x-request-id",
];

struct Tour<'a> {
    rig: &'a Rig,
    buyer: Shopper,
    /// What each `{name}` in a path stands for.
    names: BTreeMap<&'static str, String>,
    surface: Surface,
}

/// Panics at the first step that does not give what it expects.
pub async fn take(rig: &Rig) -> Surface {
    let mut tour = Tour {
        rig,
        buyer: rig.shopper(),
        names: BTreeMap::new(),
        surface: Surface::default(),
    };
    tour.upcoming_sale().await;
    tour.open_sale().await;
    tour.refusals().await;
    tour.waitlist().await;
    tour.order_life().await;
    tour.draw().await;
    tour.everything_else().await;
    tour.surface
}

impl Tour<'_> {
    fn name(&mut self, name: &'static str, value: &str) {
        self.names
            .insert(name, value.trim_start_matches("/buy/").into());
    }

    fn request(&self, caller: &str, call: &str) -> RequestBuilder {
        let call = self
            .names
            .iter()
            .fold(call.to_owned(), |call, (name, value)| {
                call.replace(&format!("{{{name}}}"), value)
            });
        let env = &self.rig.api.env;
        match caller {
            "admin" => self.rig.admin_request(&call),
            "shop" => self
                .rig
                .request("ADMIN_URL", &call)
                .bearer_auth(env.get("SHOP_KEY")),
            "keyless" => self.rig.request("ADMIN_URL", &call),
            "visitor" => self.rig.request("EDGE_URL", &call),
            "buyer" => self.buyer.request(&call),
            "doctor" => self
                .rig
                .request("EDGE_URL", &call)
                .bearer_auth(env.get("EDGE_SECRET")),
            "balancer" => self.rig.request("ORIGIN_URL", &call),
            "edge" => {
                let request = self
                    .rig
                    .request("ORIGIN_URL", &call)
                    .bearer_auth(env.get("EDGE_SECRET"));
                // Spelt out, since a released edge goes on sending this name whatever the constant
                // becomes.
                request.header("doorbuster-buyer", forward::encode_buyer(&self.buyer.buyer))
            }
            _ => panic!("there is no caller {caller}"),
        }
    }

    /// Repeats the call until it gives what the step expects, since a snapshot may be a moment
    /// behind.
    async fn step_with(
        &mut self,
        step: &str,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Value {
        let (caller, rest) = step.split_once(' ').unwrap();
        let (call, expected) = rest.split_once(" -> ").unwrap();
        let (statuses, outcome) = expected.split_once(' ').unwrap_or((expected, ""));
        let deadline = Instant::now() + PATIENCE;
        let answer = loop {
            let answer = Answer::of(complete(self.request(caller, call))).await;
            let has_status = statuses
                .split('|')
                .any(|status| status == answer.status.to_string());
            if has_status && (outcome.is_empty() || outcome == answer.outcome()) {
                break answer;
            }
            assert!(
                Instant::now() < deadline,
                "`{step}` gave {} {}",
                answer.status,
                answer.body
            );
            sleep_ms(200).await;
        };

        let mut facts = fields(&answer.body);
        facts.extend(
            HEADERS
                .iter()
                .filter(|name| answer.headers.contains_key(**name))
                .map(|name| name.to_string()),
        );
        facts.extend(
            answer
                .header("content-type")
                .split_terminator(';')
                .take(1)
                .map(String::from),
        );
        let (route, _query) = call.split_once('?').unwrap_or((call, ""));
        self.surface.add(
            &format!("{caller} {} {expected}", without_parameter_names(route)),
            facts,
        );
        answer.body
    }

    async fn send(&mut self, step: &str, body: Value) -> Value {
        self.step_with(step, |request| request.json(&body)).await
    }

    async fn call(&mut self, step: &str) -> Value {
        self.step_with(step, |request| request).await
    }

    async fn ask_for_link(&mut self, wanted: &str, expected: &str) -> Value {
        let step = format!("buyer POST /api/sales/{{sale}}/links -> {expected}");
        self.send(
            &step,
            json!({"lines": lines(wanted), "metadata": {"gift": true}}),
        )
        .await
    }

    /// Names the link and the order. A purchase that was `pending` at first is a 200.
    async fn buy(&mut self, state: &str) {
        let link = self.ask_for_link("a:1", "201").await;
        self.name("link", text(&link["url"]));
        self.name("order", text(&link["order_id"]));
        self.call(&format!("buyer POST /buy/{{link}} -> 201|200 {state}"))
            .await;
    }

    async fn create(&mut self, sale: &Value) {
        self.name("sale", text(&sale["id"]));
        self.send("admin POST /admin/sales -> 201", sale.clone())
            .await;
        self.call("visitor GET /api/sales/{sale} -> 200").await;
    }

    async fn restock(&mut self, key: &str, delta: i64, expected: &str) {
        let body = json!({"sku": "a", "delta": delta});
        let step = format!("admin POST /admin/sales/{{sale}}/stock -> {expected}");
        self.step_with(&step, |request| {
            request.header("idempotency-key", key).json(&body)
        })
        .await;
    }

    async fn upcoming_sale(&mut self) {
        let terms = json!({
            "title": "Every field", "description": "Words", "starts_at": in_seconds(600),
            "ends_at": in_seconds(900),
            "image_url": "https://shop.example/a.png",
            "checkout_url": "https://shop.example/checkout",
            "limit_per_buyer": 2, "pay_within_seconds": 60, "expected_buyers": 10,
            "cooldown_seconds": 1,
            "listed": true, "show_winners": true, "waitlist": true, "waitlist_size": 5,
            "turnstile": true,
            "invited_group": "members", "public_from": in_seconds(700),
        });
        let upcoming = sale(
            1,
            merged(
                terms.clone(),
                json!({"mode": "first_come", "shards": 2, "test": true}),
            ),
        );
        self.create(&upcoming).await;
        self.send("admin POST /admin/sales -> 409 already_exists", upcoming)
            .await;
        self.send(
            "admin POST /admin/sales -> 400 invalid_request",
            json!({"unknown": 1}),
        )
        .await;
        self.send("admin PATCH /admin/sales/{sale} -> 200", terms)
            .await;
        self.name("sku", "b");
        let extras = json!({"list_price": 2_000, "limit_per_buyer": 1, "metadata": {"variant": 1}});
        self.send(
            "admin PUT /admin/sales/{sale}/items/{sku} -> 200",
            merged(item("b", 1), extras),
        )
        .await;
        self.call("admin DELETE /admin/sales/{sale}/items/{sku} -> 200")
            .await;
        self.ask_for_link("a:1", "409 not_started").await;
        self.call("admin DELETE /admin/sales/{sale} -> 204").await;
        self.call("admin GET /admin/sales/{sale} -> 404 not_found")
            .await;
    }

    async fn open_sale(&mut self) {
        let terms = json!({
            "items": [item("a", 20), item("none", 0)], "limit_per_buyer": 9, "listed": true,
            "show_winners": true,
            "waitlist": true, "waitlist_size": 1, "checkout_url": "https://shop.example/checkout",
        });
        self.create(&sale(0, terms)).await;
        self.buy("held").await;
        for step in [
            "buyer POST /buy/{link} -> 200 held",
            "buyer GET /api/orders?limit=10 -> 200",
            "buyer GET /api/orders/{order} -> 200 held",
            "edge POST /buy/{link} -> 200 held",
            "edge GET /orders?limit=10 -> 200",
            "edge GET /orders/{order} -> 200 held",
            "edge GET /snapshot/index -> 200",
            "edge GET /snapshot/listing -> 200",
            "edge GET /snapshot/sales/{sale} -> 200",
            "edge GET /snapshot/winners/{sale} -> 200",
            "visitor GET /api/sales/{sale}/winners -> 200",
            "visitor GET /api/sales?limit=1000 -> 200",
            "admin GET /admin/sales?limit=1 -> 200",
            "admin GET /admin/sales/{sale} -> 200",
            "admin GET /admin/sales/{sale}/audit -> 200",
            "shop GET /admin/orders?limit=1 -> 200",
            "shop GET /admin/sales/{sale}/orders?state=held -> 200",
            "shop GET /admin/orders/{order} -> 200 held",
            "buyer POST /api/orders/{order}/cancel -> 200 cancelled",
            "edge POST /orders/{order}/cancel -> 200 cancelled",
        ] {
            self.call(step).await;
        }
        self.restock("more", 1, "200").await;
        self.restock("more", 2, "422 idempotency_mismatch").await;
        self.restock("fewer", -1_000, "409 not_enough_stock").await;
    }

    async fn refusals(&mut self) {
        self.ask_for_link("none:1", "409 sold_out").await;
        self.ask_for_link("a:10", "409 limit_reached").await;
        self.name("link", &self.buyer.sign(&self.names["sale"], "a:1", -1_000));
        self.call("buyer POST /buy/{link} -> 410 link_expired")
            .await;
        self.name("link", "forged");
        self.call("buyer POST /buy/{link} -> 403 invalid_link")
            .await;
        self.call("buyer GET /buy/{link} -> 405 method_not_allowed")
            .await;

        self.call("admin POST /admin/sales/{sale}/pause -> 200")
            .await;
        self.ask_for_link("a:1", "409 paused").await;
        self.call("admin POST /admin/sales/{sale}/resume -> 200")
            .await;
        self.send(
            "admin PATCH /admin/sales/{sale} -> 200",
            json!({"invited_group": "staff"}),
        )
        .await;
        self.ask_for_link("a:1", "403 not_invited").await;
        self.send(
            "admin PATCH /admin/sales/{sale} -> 200",
            json!({"invited_group": null}),
        )
        .await;

        let blocked = self.rig.shopper();
        let buyers = json!({"buyers": [blocked.id()]});
        let buyer = std::mem::replace(&mut self.buyer, blocked);
        self.send(
            "admin POST /admin/sales/{sale}/block -> 200",
            buyers.clone(),
        )
        .await;
        self.ask_for_link("a:1", "403 forbidden").await;
        self.call("admin GET /admin/sales/{sale}/blocked -> 200")
            .await;
        self.call("edge GET /snapshot/blocked/{sale} -> 200").await;
        self.send("admin POST /admin/sales/{sale}/unblock -> 200", buyers)
            .await;
        self.buyer = buyer;
    }

    async fn waitlist(&mut self) {
        let wanted = json!({"lines": lines("none:1")});
        self.send(
            "buyer POST /api/sales/{sale}/waitlist -> 201|200 waiting",
            wanted.clone(),
        )
        .await;
        let buyer = std::mem::replace(&mut self.buyer, self.rig.shopper());
        self.send(
            "buyer POST /api/sales/{sale}/waitlist -> 409 waitlist_full",
            wanted,
        )
        .await;
        self.buyer = buyer;
        self.name(
            "link",
            &self.buyer.sign(&self.names["sale"], "none:1", 600_000),
        );
        for step in [
            "edge POST /waitlist/buy/{link} -> 200 waiting",
            "admin GET /admin/sales/{sale}/waitlist -> 200",
            "buyer GET /api/sales/{sale}/entry -> 200 waiting",
            "buyer GET /api/entries -> 200",
            "edge GET /sales/{sale}/entry -> 200 waiting",
            "edge GET /entries -> 200",
            "buyer POST /api/sales/{sale}/waitlist/leave -> 200 left",
            "edge POST /sales/{sale}/leave -> 200 left",
        ] {
            self.call(step).await;
        }
    }

    async fn order_life(&mut self) {
        self.buy("held").await;
        self.call("shop POST /admin/orders/{order}/cancel -> 200 cancelled")
            .await;
        self.buy("held").await;
        self.call("shop POST /admin/orders/{order}/ship -> 409 wrong_state")
            .await;
        self.send(
            "shop POST /admin/orders/{order}/extend -> 200 held",
            json!({"pay_by": in_seconds(5_000)}),
        )
        .await;
        let payment = |amount: u32| json!({"payment_id": "payment", "amount": amount});
        self.send(
            "shop POST /admin/orders/{order}/pay -> 422 amount_mismatch",
            payment(1),
        )
        .await;
        self.send(
            "shop POST /admin/orders/{order}/pay -> 200 paid",
            payment(1_000),
        )
        .await;
        self.call("shop POST /admin/orders/{order}/ship -> 200 shipped")
            .await;
        self.send(
            "shop POST /admin/orders/{order}/refund -> 200 refunded",
            json!({"restock": true}),
        )
        .await;

        let page = self
            .call("shop GET /admin/events?order={order} -> 200")
            .await;
        self.name("event", text(&page["events"][0]["id"]));
        self.call("admin GET /admin/webhooks?limit=1 -> 200").await;
        self.call("admin POST /admin/webhooks/{event}/redeliver -> 200")
            .await;
        self.call("admin POST /admin/webhooks/redeliver -> 200")
            .await;
        self.call("admin POST /admin/sales/{sale}/close -> 200")
            .await;
        self.ask_for_link("a:1", "409 ended").await;
        self.send(
            "admin POST /admin/buyers/erase -> 204",
            json!({"buyer": self.buyer.id()}),
        )
        .await;
    }

    async fn draw(&mut self) {
        self.create(&sale(1, json!({"mode": "draw"}))).await;
        self.buy("entered").await;
        self.call("admin GET /admin/sales/{sale}/entries -> 200")
            .await;
        self.call("visitor GET /api/sales/{sale}/proof -> 409 wrong_state")
            .await;
        self.rig.close_draw_at(&self.names["sale"], now()).await;
        self.rig.until_phase(&self.names["sale"], "decided").await;
        self.call("visitor GET /api/sales/{sale}/proof -> 200")
            .await;
        self.call("admin GET /admin/sales/{sale}/proof -> 200")
            .await;
        self.call("edge GET /sales/{sale}/proof -> 200").await;
    }

    async fn everything_else(&mut self) {
        for step in [
            "visitor GET / -> 200",
            "visitor GET /sales/{sale} -> 200",
            "visitor GET /orders -> 200",
            "visitor GET /orders/{order} -> 200",
            "visitor GET /api/time -> 200",
            "visitor GET /api/shop -> 200",
            "visitor GET /api/me -> 401 unauthorized",
            "visitor GET /api/nothing -> 404 not_found",
            "visitor OPTIONS /api/sales -> 204",
            "visitor DELETE /session -> 204",
            "buyer GET /api/me -> 200",
            "doctor GET /api/check -> 200",
            "balancer GET /healthz -> 200",
            "balancer GET /readyz -> 200",
            "balancer GET /orders -> 401 unauthorized",
            "keyless GET /healthz -> 200",
            "keyless GET /readyz -> 200",
            "keyless GET / -> 307",
            "keyless GET /console -> 307",
            "keyless GET /console/ -> 200",
            "keyless GET /admin/sales -> 401 unauthorized",
            "shop GET /admin/sales -> 403 forbidden",
            "admin GET /metrics -> 200",
        ] {
            self.call(step).await;
        }
        // The document's own fields are its layout, which is free to change.
        self.rig.admin("GET /openapi.json").await.is(200);
        self.surface.add("admin GET /openapi.json 200", []);

        let form = [
            ("token", self.buyer.token.clone()),
            ("next", "/orders".into()),
        ];
        self.step_with("visitor POST /session -> 303", |request| {
            request.form(&form)
        })
        .await;
        let long_body = "x".repeat(65 * 1_024);
        self.step_with("visitor POST /session -> 413 too_large", |request| {
            request.body(long_body.clone())
        })
        .await;
    }
}
