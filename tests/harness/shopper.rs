//! A buyer with a token and an address.

use std::net::Ipv6Addr;

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::secret::{Key, Keyring};
use doorbuster_shared::{forward, link::Link};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::api::insist;
use crate::{Answer, Api, now};

#[derive(Clone)]
pub struct Shopper {
    pub api: Api,
    pub buyer: Buyer,
    pub token: String,
    /// Sent as `CF-Connecting-IP`. Nothing connects to it.
    pub address: String,
}

/// Lines from text such as `a:2 b:1`.
pub fn lines(text: &str) -> Value {
    let line = |word: &str| {
        let (sku, quantity) = word.rsplit_once(':').unwrap();
        json!({"sku": sku, "quantity": quantity.parse::<i64>().unwrap()})
    };
    text.split_whitespace().map(line).collect()
}

impl Api {
    /// A request to the edge, as a browser makes it for a page to show.
    pub fn navigation(&self, line: &str) -> RequestBuilder {
        let accept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
        self.request("EDGE_URL", line).header("accept", accept)
    }
}

fn token_for(api: &Api, buyer: &Buyer, groups: Vec<String>) -> String {
    let session = Session {
        buyer: buyer.clone(),
        expires_at: now().plus_seconds(3_600),
        groups,
    };
    session.sign(&Key::new(api.env.get("BUYER_SECRET").as_bytes()))
}

impl Shopper {
    pub fn new(api: &Api, id: &str) -> Self {
        Self::in_groups(api, id, &[])
    }

    pub fn in_groups(api: &Api, id: &str, groups: &[&str]) -> Self {
        let groups = groups.iter().map(|group| group.to_string()).collect();
        let buyer = Buyer {
            name: format!("Name of {id}").parse().ok(),
            ..Buyer::new(id.parse().unwrap())
        };
        let token = token_for(api, &buyer, groups);
        let address =
            Ipv6Addr::from_bits((0x2001_0db8 << 96) | (u128::from(fastrand::u32(..)) << 64))
                .to_string();
        Self {
            api: api.clone(),
            buyer,
            token,
            address,
        }
    }

    /// The same buyer, with a token that has this address and no groups.
    pub fn with_email(mut self, email: &str) -> Self {
        self.buyer.email = Some(email.parse().unwrap());
        self.token = token_for(&self.api, &self.buyer, Vec::new());
        self
    }

    pub fn id(&self) -> &str {
        self.buyer.id.as_str()
    }

    /// The same buyer, calling another origin or edge.
    pub fn via(&self, api: &Api) -> Self {
        Self {
            api: api.clone(),
            ..self.clone()
        }
    }

    pub fn request(&self, line: &str) -> RequestBuilder {
        self.api
            .request("EDGE_URL", line)
            .bearer_auth(&self.token)
            .header("cf-connecting-ip", &self.address)
    }

    pub async fn call(&self, line: &str) -> Answer {
        Answer::of(self.request(line)).await
    }

    /// Asks for a link, once.
    pub async fn ask(&self, sale: &str, wanted: &str) -> Answer {
        Answer::of(
            self.request(&format!("POST /api/sales/{sale}/links"))
                .json(&json!({"lines": lines(wanted)})),
        )
        .await
    }

    /// A link's path, from the edge.
    pub async fn link(&self, sale: &str, wanted: &str) -> String {
        insist(|| self.ask(sale, wanted)).await.is(201)["url"]
            .as_str()
            .unwrap()
            .into()
    }

    /// Sends a link, once.
    pub async fn send(&self, link: &str) -> Answer {
        self.call(&format!("POST {link}")).await
    }

    /// Does as the page does: gets a link and sends it, insisting on both.
    pub async fn buy(&self, sale: &str, wanted: &str) -> Answer {
        let link = insist(|| self.ask(sale, wanted)).await;
        match link.body["url"].as_str() {
            Some(url) => insist(|| self.send(url)).await,
            None => link,
        }
    }

    /// Buys one `a`, and returns the held order.
    pub async fn win(&self, sale: &str) -> Value {
        let answer = self.buy(sale, "a:1").await;
        assert_eq!(answer.outcome(), "held", "{}", answer.body);
        answer.body
    }

    /// Asks what the buyer has in the sale, once.
    pub async fn mine(&self, sale: &str) -> Answer {
        self.call(&format!("GET /api/sales/{sale}/mine")).await
    }

    pub async fn cancel(&self, order: &Value) -> Answer {
        insist(|| async {
            self.call(&format!(
                "POST /api/orders/{}/cancel",
                order["id"].as_str().unwrap()
            ))
            .await
        })
        .await
    }

    /// Signs a link with the system's own secret, as an edge with a wrong clock or a stale snapshot
    /// might.
    pub fn sign(&self, sale: &str, wanted: &str, good_for_ms: i64) -> String {
        self.sign_with_id(sale, wanted, good_for_ms).0
    }

    /// The link, and its order id.
    pub fn sign_with_id(&self, sale: &str, wanted: &str, good_for_ms: i64) -> (String, String) {
        let link = Link {
            order_id: OrderId::new(now(), std::array::from_fn(|_| fastrand::u8(..))),
            expires_at: now().plus_ms(good_for_ms),
            sale: sale.parse().unwrap(),
            lines: serde_json::from_value(lines(wanted)).unwrap(),
            metadata: None,
        };
        (
            link.sign(
                &self.buyer.id,
                &Keyring::new(self.api.env.get("LINK_SECRET"), None),
            ),
            link.order_id.to_string(),
        )
    }

    /// Sends a link straight to the origin, once, as the edge would.
    pub async fn send_to_origin(&self, link: &str) -> Answer {
        self.call_origin(&format!("POST {link}")).await
    }

    /// Calls the origin's listener for the edge, once, as this buyer.
    pub async fn call_origin(&self, line: &str) -> Answer {
        let request = self.api.as_edge(line);
        Answer::of(request.header(forward::BUYER_HEADER, forward::encode_buyer(&self.buyer))).await
    }

    /// Buys with the edge left out, so that the gate and the ledger decide.
    pub async fn buy_at_origin(&self, sale: &str, wanted: &str) -> Answer {
        let link = self.sign(sale, wanted, 60_000);
        insist(|| self.send_to_origin(&link)).await
    }
}
