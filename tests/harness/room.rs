//! Calls about waiting rooms.

use serde_json::{Value, json};

use crate::api::insist;
use crate::shopper::lines;
use crate::{Answer, Api, PATIENCE, Shopper, sleep_ms};

/// A shopper with their ticket to one sale.
#[derive(Clone)]
pub struct Waiter {
    pub shopper: Shopper,
    pub sale: String,
    pub ticket: String,
}

impl Shopper {
    /// Asks the room, once.
    pub async fn ask_room(&self, sale: &str, body: Value) -> Answer {
        let request = self.request(&format!("POST /api/sales/{sale}/room"));
        Answer::of(request.json(&body)).await
    }

    pub async fn join_room(&self, sale: &str) -> Waiter {
        let turn = insist(|| self.ask_room(sale, json!({}))).await.is(200);
        Waiter {
            shopper: self.clone(),
            sale: sale.into(),
            ticket: turn["ticket"].as_str().unwrap().into(),
        }
    }
}

impl Waiter {
    /// How the ticket stands for this item.
    pub async fn turn(&self, sku: &str) -> Answer {
        let body = json!({"ticket": self.ticket, "skus": [sku]});
        insist(|| self.shopper.ask_room(&self.sale, body.clone())).await
    }

    /// Asks as often as `Retry-After` says, until the ticket is in one of these states.
    pub async fn wait_for(&self, sku: &str, states: &[&str]) -> Value {
        let wait = async {
            loop {
                let answer = self.turn(sku).await;
                let seconds = answer.header("retry-after").parse::<u64>();
                let turn = answer.is(200);
                if states.iter().any(|state| turn["state"] == *state) {
                    return turn;
                }
                sleep_ms(seconds.unwrap() * 1_000).await;
            }
        };
        let turn = tokio::time::timeout(2 * PATIENCE, wait).await;
        turn.unwrap_or_else(|_| panic!("gave up waiting until a ticket is {states:?}"))
    }

    /// Posts the lines and the ticket to `links` or `waitlist`, once.
    pub async fn post(&self, route: &str, wanted: &str) -> Answer {
        let line = format!("POST /api/sales/{}/{route}", self.sale);
        let body = json!({"lines": lines(wanted), "ticket": self.ticket});
        Answer::of(self.shopper.request(&line).json(&body)).await
    }

    /// Gets a link and sends it, insisting on both.
    pub async fn buy(&self, wanted: &str) -> Answer {
        let link = insist(|| self.post("links", wanted)).await;
        match link.body["url"].as_str() {
            Some(url) => insist(|| self.shopper.send(url)).await,
            None => link,
        }
    }

    /// Does as the page does: waits, and buys one unit when called. `None` if it has sold out.
    pub async fn wait_and_buy(&self, sku: &str) -> Option<Value> {
        while self.wait_for(sku, &["called", "sold_out"]).await["state"] == "called" {
            let answer = self.buy(&format!("{sku}:1")).await;
            if answer.status < 300 {
                return Some(answer.body);
            }
            sleep_ms(1_000).await;
        }
        None
    }
}

impl Api {
    /// The line as the staff see it.
    pub async fn room(&self, sale: &str) -> Value {
        let line = format!("GET /admin/sales/{sale}/room");
        insist(|| self.admin(&line)).await.is(200)
    }
}
