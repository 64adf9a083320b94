//! Waiting rooms through an upgrade and back. One can be run only while everything is new, and the
//! release must then live with it, as `docs/production.md` says.

use harness::api::insist;
use harness::mock::Mock;
use harness::{Api, eventually, in_seconds, sale, until};
use serde_json::{Value, json};

use super::System;
use crate::rig::text;

/// Two rooms that have sold out, each to a called ticket and to its waitlist.
pub struct Rooms {
    settled: Room,
    open: Room,
}

struct Room {
    id: String,
    /// Those that have yet to be shipped.
    paid: Vec<Value>,
    /// The entries that the waitlist did not get to, in the order of their keys.
    waiting: Vec<Value>,
}

/// The released edge sells nothing of a room, and goes on listing the sales.
pub async fn meet_released_edge(system: &System<'_>) {
    let rig = system.rig;
    let origin = system.origin(0);
    let terms = sale(1, json!({"mode": "waiting_room", "listed": true}));
    let room = origin.admin_with("POST /admin/sales", terms).await.is(201);
    let id = text(&room["id"]);
    for origin in &system.origins {
        let has_room = async || origin.snapshot(id).await.status == 200;
        until("the origin knows the room", has_room).await;
    }
    // One that has a list from before would go on serving that.
    rig.kill("edge").await;
    rig.revive("edge").await;
    let list = insist(|| rig.edge("GET /api/sales")).await.is(200);
    let listed = list["sales"].as_array().unwrap();
    assert!(listed.iter().any(|sale| sale["id"] == id), "{list}");
    rig.shopper().ask(id, "a:1").await.refused(503, "busy");
    origin
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
}

impl Rooms {
    pub async fn run(system: &System<'_>) -> Self {
        let (settled, open) = tokio::join!(Room::sell_out(system), Room::sell_out(system));
        let origin = system.origin(0);
        let close = format!("POST /admin/sales/{}/close", settled.id);
        origin.admin(&close).await.is(200);
        let event = eventually("the room has settled", async || {
            let events = events_of(origin, &settled.id).await;
            events.into_iter().find(|it| it["type"] == "sale.settled")
        });
        assert_eq!(event.await["data"]["mode"], "waiting_room");
        Self { settled, open }
    }

    /// The first origin is a released one. It does a room's work as a first-come sale's.
    pub async fn meet_released_origin(&mut self, system: &System<'_>, shop: &Mock) {
        let released = system.origin(0);
        for room in [&mut self.settled, &mut self.open] {
            assert_eq!(released.sale(&room.id).await["mode"], "first_come");
            let listed = released.orders(&room.id, "paid").await;
            let order = room.paid.pop().unwrap();
            assert!(listed.iter().any(|it| it["id"] == order["id"]));
            released.act(&order, "ship", json!({})).await.is(200);
            let is_announced = async || {
                let history = released.history(&order).await;
                history.last().is_some_and(|it| it == "order.shipped")
            };
            until("the shipment is in the feed", is_announced).await;
        }

        // Its waitlist keeps the order of the keys.
        let open = &mut self.open;
        let next = open.waiting.remove(0);
        released
            .restock(&open.id, text(&next["id"]), 1)
            .await
            .is(200);
        released.until_won(&next).await;

        match &system.new_origin {
            Some(new) => {
                open.come_and_go(system).await;
                open.outlast_edits(released, new).await;
            }
            None => {
                open.sell_without_line(system).await;
                self.settled.send_events_again(system, shop).await;
            }
        }
    }
}

async fn events_of(origin: &Api, sale: &str) -> Vec<Value> {
    let mut events = origin.list("/admin/events?", "events").await;
    events.retain(|event| event["data"]["sale"] == sale || event["data"]["id"] == sale);
    events
}

impl Room {
    async fn sell_out(system: &System<'_>) -> Self {
        let rig = system.rig;
        let terms = json!({
            "mode": "waiting_room", "waitlist": true, "starts_at": in_seconds(1),
            "room_opens_at": in_seconds(-60), "admit_per_minute": 600,
        });
        let id = system.origin(1).create(sale(2, terms)).await;
        let buy = async || {
            let waiter = rig.shopper().join_room(&id).await;
            waiter
                .wait_and_buy("a")
                .await
                .expect("there is a unit for each")
        };
        let (kept, cancelled) = tokio::join!(buy(), buy());
        let no_ticket = rig.shopper().buy(&id, "a:1").await;
        no_ticket.refused(409, "not_your_turn");

        // They join the waitlist last first, so that only their keys can put them in order.
        let mut waiters = Vec::new();
        for shopper in rig.shoppers(3) {
            let waiter = shopper.join_room(&id).await;
            waiter.wait_for("a", &["sold_out"]).await;
            waiters.push(waiter);
        }
        let mut waiting = Vec::new();
        for waiter in waiters.iter().rev() {
            waiting.insert(0, insist(|| waiter.post("waitlist", "a:1")).await.is(201));
        }

        let origin = system.origin(0);
        origin.act(&cancelled, "cancel", json!({})).await.is(200);
        let offered = origin.until_won(&waiting.remove(0)).await;
        let mut paid = Vec::new();
        for order in [kept, offered] {
            paid.push(origin.pay(&order, text(&order["id"])).await.is(200));
        }
        Self { id, paid, waiting }
    }

    /// An edge asks the origins in turn, so it has a line only for as long as its copy is the new
    /// one's. In between, only the stock keeps out a buyer who has no ticket.
    async fn come_and_go(&self, system: &System<'_>) {
        for refusal in ["sold_out", "not_your_turn"] {
            let is_heard = async || {
                // Any other call to an origin moves the turn on, and keeps it from falling in step.
                if fastrand::bool() {
                    system.rig.shopper().call("GET /api/orders").await;
                }
                system.rig.shopper().ask(&self.id, "a:1").await.outcome() == refusal
            };
            until(&format!("the edge says {refusal}"), is_heard).await;
        }
    }

    /// The released origin writes the terms anew. The room keeps its line, and loses its settings.
    async fn outlast_edits(&self, released: &Api, new: &Api) {
        let id = &self.id;
        let threshold = async || new.room(id).await["items"][0]["threshold"].as_u64();
        let before = threshold().await;
        assert!(before > Some(0));
        let secret = new.snapshot(id).await.is(200)["room"]["secret"].take();
        assert!(!secret.is_null());

        for action in ["pause", "resume"] {
            let line = format!("POST /admin/sales/{id}/{action}");
            released.admin(&line).await.is(200);
        }
        let patch = format!("PATCH /admin/sales/{id}");
        let title = json!({"title": "Edited"});
        released.admin_with(&patch, title).await.is(200);

        let edited = eventually("the new origin has the edit", async || {
            Some(new.snapshot(id).await.body).filter(|it| it["sale"]["title"] == "Edited")
        });
        assert_eq!(edited.await["room"]["secret"], secret);
        assert!(threshold().await >= before);
        let kept = new.sale(id).await;
        assert_eq!(kept["mode"], "waiting_room");
        assert!(kept["room_opens_at"].is_null() && kept["admit_per_minute"].is_null());
    }

    /// Once its waitlist is empty, the release sells an open room to whoever comes first.
    async fn sell_without_line(&self, system: &System<'_>) {
        system.origin(0).restock(&self.id, "last", 1).await.is(200);
        system.rig.until_status(&self.id, "open").await;
        system.rig.shopper().win(&self.id).await;
    }

    /// Makes every webhook due again, so that a released origin has to send those that a new one
    /// wrote.
    async fn send_events_again(&self, system: &System<'_>, shop: &Mock) {
        let before = shop.received().len();
        let events = events_of(system.origin(0), &self.id).await;
        assert!(events.iter().any(|it| it["type"] == "sale.settled"));
        let make_due = format!(
            "UPDATE events JOIN sales USING (sale_no) SET delivery = 'pending', due_at_ms = 0 \
              WHERE sales.id = '{}'",
            self.id
        );
        system.rig.sql(&make_due).await;
        let has_all = async || {
            let received = shop.received().split_off(before);
            let is_sent = |id: &str| received.iter().any(|it| it.header("webhook-id") == id);
            events.iter().all(|event| is_sent(text(&event["id"])))
        };
        until("the shop has the room's events again", has_all).await;
    }
}
