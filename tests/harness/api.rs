//! HTTP calls to a running system.

use std::sync::Arc;
use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use reqwest::{Client, RequestBuilder, header::HeaderMap, redirect::Policy};
use serde_json::{Value, json};
use xtask::env::Env;

use crate::shopper::lines;
use crate::{PATIENCE, Shopper, eventually, sleep_ms, until};

#[derive(Clone)]
pub struct Api {
    pub env: Arc<Env>,
    pub client: Client,
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// 0 if no answer came.
    pub status: u16,
    pub headers: HeaderMap,
    /// A string if it is not JSON.
    pub body: Value,
}

impl Answer {
    pub async fn of(request: RequestBuilder) -> Self {
        let receive = async {
            let response = request.send().await?;
            let status = response.status().as_u16();
            let headers = response.headers().clone();
            let text = response.text().await?;
            Ok(Self {
                status,
                headers,
                body: serde_json::from_str(&text).unwrap_or(text.into()),
            })
        };
        receive.await.unwrap_or_else(|error: reqwest::Error| Self {
            body: format!("{error:?}").into(),
            ..Self::default()
        })
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    /// An error's code, or an order's state.
    pub fn outcome(&self) -> &str {
        self.body["code"]
            .as_str()
            .or(self.body["state"].as_str())
            .unwrap_or_default()
    }

    /// Whether the contract says to send the same request again.
    pub fn asks_for_retry(&self) -> bool {
        matches!(self.status, 202 | 429 | 503)
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> Value {
        assert_eq!(
            (self.status, self.outcome()),
            (status, code),
            "{}",
            self.body
        );
        assert_eq!(self.header("content-type"), "application/problem+json");
        self.body
    }

    /// A 400 whose detail has these words.
    #[track_caller]
    pub fn invalid(self, words: &str) {
        let problem = self.refused(400, "invalid_request");
        assert!(
            problem["detail"].as_str().unwrap().contains(words),
            "{problem} does not say {words}"
        );
    }
}

/// The claims of the token in an order's `checkout_url`.
pub fn hand_off(checkout_url: &Value) -> Value {
    let url = checkout_url.as_str().unwrap();
    let (_, token) = url.split_once("doorbuster_order=").unwrap();
    let claims = BASE64.decode(token.split('.').nth(1).unwrap()).unwrap();
    serde_json::from_slice(&claims).unwrap()
}

/// Sends a request until the answer is a definite one.
pub async fn insist<F: Future<Output = Answer>>(request: impl Fn() -> F) -> Answer {
    let deadline = std::time::Instant::now() + PATIENCE;
    loop {
        let answer = request().await;
        if !answer.asks_for_retry() || std::time::Instant::now() > deadline {
            return answer;
        }
        let wait_ms = if answer.status == 429 {
            answer.header("retry-after").parse::<u64>().unwrap() * 1_000
        } else {
            600
        };
        sleep_ms(wait_ms + fastrand::u64(..400)).await;
    }
}

impl Api {
    pub fn new(env: Env) -> Self {
        Self::with_timeout(env, PATIENCE)
    }

    /// Each call waits this long for its answer.
    pub fn with_timeout(env: Env, timeout: Duration) -> Self {
        #[allow(deprecated, reason = "the same provider as the origin's")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // Shorter than any server's own idle time-out, so that no request meets a closing
        // connection.
        let idle = Duration::from_secs(2);
        let client = Client::builder()
            .no_proxy()
            .redirect(Policy::none())
            .timeout(timeout)
            .pool_idle_timeout(idle);
        Self {
            env: env.into(),
            client: client.tls_certs_only([]).build().unwrap(),
        }
    }

    /// `line` is a method, a space and a path. `base` names the variable with the server's address.
    pub fn request(&self, base: &str, line: &str) -> RequestBuilder {
        let (method, path) = line.split_once(' ').unwrap();
        self.client.request(
            method.parse().unwrap(),
            format!("{}{path}", self.env.get(base)),
        )
    }

    pub async fn edge(&self, line: &str) -> Answer {
        Answer::of(self.request("EDGE_URL", line)).await
    }

    /// A call to the origin's listener for the edge.
    pub fn as_edge(&self, line: &str) -> RequestBuilder {
        self.request("ORIGIN_URL", line)
            .bearer_auth(self.env.get("EDGE_SECRET"))
    }

    /// What this origin tells the edge of a sale.
    pub async fn snapshot(&self, sale: &str) -> Answer {
        Answer::of(self.as_edge(&format!("GET /snapshot/sales/{sale}"))).await
    }

    pub fn admin_request(&self, line: &str) -> RequestBuilder {
        self.request("ADMIN_URL", line)
            .bearer_auth(self.env.get("ADMIN_KEY"))
    }

    pub async fn admin(&self, line: &str) -> Answer {
        Answer::of(self.admin_request(line)).await
    }

    pub async fn admin_with(&self, line: &str, body: Value) -> Answer {
        Answer::of(self.admin_request(line).json(&body)).await
    }

    /// The same origin, called with another key in place of the admin key.
    pub fn with_key(&self, key: &str) -> Self {
        Self {
            env: (*self.env).clone().with("ADMIN_KEY", key).into(),
            client: self.client.clone(),
        }
    }

    /// The same origin, called by a new member of the staff.
    pub async fn hire(&self, name: &str, role: &str) -> Self {
        let request = json!({"name": name, "role": role});
        let member = self.admin_with("POST /admin/staff", request).await.is(201);
        self.with_key(member["key"].as_str().unwrap())
    }

    /// Creates a sale, waits until the edge knows it, and returns its id.
    pub async fn create(&self, sale: Value) -> String {
        let id = self.admin_with("POST /admin/sales", sale).await.is(201)["id"]
            .as_str()
            .unwrap()
            .to_owned();
        until("the edge knows the sale", async || {
            self.edge(&format!("GET /api/sales/{id}")).await.status == 200
        })
        .await;
        id
    }

    pub async fn sale(&self, id: &str) -> Value {
        insist(|| async { self.admin(&format!("GET /admin/sales/{id}")).await })
            .await
            .is(200)
    }

    /// The first item's `total`, `held`, `sold` and `available`.
    pub async fn counts(&self, id: &str) -> [u64; 4] {
        let sale = self.sale(id).await;
        ["total", "held", "sold", "available"]
            .map(|field| sale["items"][0][field].as_u64().unwrap())
    }

    /// Waits until the edge shows the sale with this status.
    pub async fn until_status(&self, id: &str, status: &str) {
        let has_status =
            async || self.edge(&format!("GET /api/sales/{id}")).await.body["status"] == status;
        until(&format!("the edge says {status}"), has_status).await;
    }

    /// Every row of a list. `path` ends in `?` or `&`.
    pub async fn list(&self, path: &str, field: &str) -> Vec<Value> {
        let mut rows = Vec::new();
        let mut cursor = String::new();
        loop {
            let mut page = self
                .admin(&format!("GET {path}limit=1000&cursor={cursor}"))
                .await
                .is(200);
            let found = page[field].as_array_mut().unwrap();
            let is_empty = found.is_empty();
            rows.append(found);
            match page["next_cursor"].as_str() {
                Some(next) if !is_empty => cursor = next.into(),
                _ => return rows,
            }
        }
    }

    pub async fn orders(&self, sale: &str, state: &str) -> Vec<Value> {
        self.list(
            &format!("/admin/sales/{sale}/orders?state={state}&"),
            "orders",
        )
        .await
    }

    /// Calls `pay`, `cancel`, `ship`, `extend` or `refund` on an order.
    pub async fn act(&self, order: &Value, action: &str, body: Value) -> Answer {
        self.admin_with(
            &format!(
                "POST /admin/orders/{}/{action}",
                order["id"].as_str().unwrap()
            ),
            body,
        )
        .await
    }

    /// `wanted` is as for [`lines`].
    pub async fn refund_lines(
        &self,
        order: &Value,
        key: &str,
        wanted: &str,
        restock: bool,
    ) -> Answer {
        let line = format!(
            "POST /admin/orders/{}/refund",
            order["id"].as_str().unwrap()
        );
        let request = self.admin_request(&line).header("idempotency-key", key);
        Answer::of(request.json(&json!({"lines": lines(wanted), "restock": restock}))).await
    }

    pub async fn pay(&self, order: &Value, payment_id: &str) -> Answer {
        self.act(order, "pay", json!({"payment_id": payment_id}))
            .await
    }

    pub async fn order(&self, order: &Value) -> Value {
        self.admin(&format!(
            "GET /admin/orders/{}",
            order["id"].as_str().unwrap()
        ))
        .await
        .is(200)
    }

    pub async fn until_state(&self, order: &Value, state: &str) -> Value {
        eventually(&format!("the order is {state}"), async || {
            Some(self.order(order).await).filter(|o| o["state"] == state)
        })
        .await
    }

    /// The types of an order's events, oldest first.
    pub async fn history(&self, order: &Value) -> Vec<String> {
        let events = self
            .list(
                &format!("/admin/events?order={}&", order["id"].as_str().unwrap()),
                "events",
            )
            .await;
        events
            .iter()
            .map(|event| event["type"].as_str().unwrap().into())
            .collect()
    }

    pub async fn restock(&self, sale: &str, key: &str, delta: i64) -> Answer {
        let request = self
            .admin_request(&format!("POST /admin/sales/{sale}/stock"))
            .header("idempotency-key", key);
        Answer::of(request.json(&json!({"sku": "a", "delta": delta}))).await
    }

    pub async fn assert_clean_audit(&self, sale: &str) {
        let audit = self
            .admin(&format!("GET /admin/sales/{sale}/audit"))
            .await
            .is(200);
        assert_eq!(
            (&audit["ok"], &audit["problems"]),
            (&json!(true), &json!([]))
        );
    }

    /// A sample's value, or 0 if there is none yet.
    pub async fn metric(&self, name: &str) -> f64 {
        let text = self.admin("GET /metrics").await.is(200);
        let sample = text
            .as_str()
            .unwrap()
            .lines()
            .find_map(|line| line.strip_prefix(&format!("doorbuster_{name} ")));
        sample.map_or(0.0, |value| value.parse().unwrap())
    }

    /// A new buyer, at an address of their own.
    pub fn shopper(&self) -> Shopper {
        Shopper::new(self, &format!("buyer-{:x}", fastrand::u64(..)))
    }

    pub fn shoppers(&self, count: usize) -> Vec<Shopper> {
        (0..count).map(|_| self.shopper()).collect()
    }
}
