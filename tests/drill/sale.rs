//! A sale in a drill. Every call that could change it goes through here, and so into its journal.

use std::cell::RefCell;
use std::time::Instant;

use harness::{Answer, Api, PATIENCE, Shopper, eventually, item, merged, sleep_ms, until};
use serde_json::{Value, json};

use crate::journal::Journal;

pub struct Sale {
    pub id: String,
    pub limit_per_buyer: i64,
    pub journal: RefCell<Journal>,
    api: Api,
}

#[derive(Clone)]
pub struct Link {
    pub shopper: Shopper,
    pub path: String,
    pub order_id: String,
}

/// Sends a link again for as long as it is `pending`, which is a slow answer and no refusal.
pub async fn past_pending<F: Future<Output = Answer>>(send: impl Fn() -> F) -> Answer {
    let began = Instant::now();
    loop {
        let answer = send().await;
        if answer.status != 202 || began.elapsed() > PATIENCE {
            return answer;
        }
        sleep_ms(500).await;
    }
}

impl Sale {
    /// An open sale with `changes` put over its terms. It is a rehearsal, so that it can be
    /// deleted: the origins sync every sale that has not settled, and a rig's later runs would be
    /// slower.
    pub async fn create(api: &Api, stock: &[(&str, i64)], changes: Value) -> Self {
        let items: Vec<Value> = stock.iter().map(|&(sku, units)| item(sku, units)).collect();
        let terms = harness::sale(0, merged(changes, json!({"items": items, "test": true})));
        let id = terms["id"].as_str().unwrap().to_owned();
        let create = async || {
            matches!(
                api.admin_with("POST /admin/sales", terms.clone())
                    .await
                    .status,
                201 | 409
            )
        };
        until("the sale is created", create).await;
        until("the edge knows the sale", async || {
            api.edge(&format!("GET /api/sales/{id}")).await.status == 200
        })
        .await;

        let stock = stock
            .iter()
            .map(|&(sku, units)| (sku.into(), units))
            .collect();
        Self {
            id,
            limit_per_buyer: terms["limit_per_buyer"].as_i64().unwrap_or(1),
            journal: Journal {
                stock,
                ..Journal::default()
            }
            .into(),
            api: api.clone(),
        }
    }

    pub async fn delete(&self) {
        let line = format!("DELETE /admin/sales/{}", self.id);
        until("the sale is deleted", async || {
            matches!(self.api.admin(&line).await.status, 204 | 404)
        })
        .await;
    }

    /// Asks the edge for a link, once.
    pub async fn ask(&self, shopper: &Shopper, wish: &str) -> Result<Link, Box<Answer>> {
        self.link_in(shopper, wish, shopper.ask(&self.id, wish).await)
    }

    /// The link in the edge's answer to a request for one.
    pub fn link_in(
        &self,
        shopper: &Shopper,
        wish: &str,
        answer: Answer,
    ) -> Result<Link, Box<Answer>> {
        match (
            answer.body["url"].as_str(),
            answer.body["order_id"].as_str(),
        ) {
            (Some(path), Some(order_id)) => Ok(self.issue(shopper, wish, path, order_id)),
            _ => Err(answer.into()),
        }
    }

    /// A link that the edge might have given out earlier.
    pub fn sign(&self, shopper: &Shopper, wish: &str, good_for_ms: i64) -> Link {
        let (path, order_id) = shopper.sign_with_id(&self.id, wish, good_for_ms);
        self.issue(shopper, wish, &path, &order_id)
    }

    fn issue(&self, shopper: &Shopper, wish: &str, path: &str, order_id: &str) -> Link {
        self.journal
            .borrow_mut()
            .issued(order_id, shopper.id(), wish);
        Link {
            shopper: shopper.clone(),
            path: path.into(),
            order_id: order_id.into(),
        }
    }

    /// Through the edge, once.
    pub async fn send(&self, link: &Link) -> Answer {
        self.heard(link, link.shopper.send(&link.path).await)
    }

    /// Straight to one origin, once.
    pub async fn send_to(&self, origin: &Api, link: &Link) -> Answer {
        self.heard(
            link,
            link.shopper.via(origin).send_to_origin(&link.path).await,
        )
    }

    pub fn heard(&self, link: &Link, answer: Answer) -> Answer {
        self.journal.borrow_mut().heard(&link.order_id, &answer);
        answer
    }

    /// A new buyer tries once for one unit, through the edge. Gives the link that won, or the
    /// answer that did not.
    pub async fn try_once(&self, sku: &str) -> Result<Link, Box<Answer>> {
        let link = self.ask(&self.api.shopper(), &format!("{sku}:1")).await?;
        let answer = past_pending(|| self.send(&link)).await;
        if matches!(answer.status, 200 | 201) {
            Ok(link)
        } else {
            Err(answer.into())
        }
    }

    /// A new buyer sends a link straight to an origin until it has won one unit.
    pub async fn win(&self, origin: &Api, sku: &str) -> Link {
        let link = self.sign(&self.api.shopper(), &format!("{sku}:1"), 300_000);
        let has_won = async || {
            matches!(self.send_to(origin, &link).await.status, 200 | 201).then(|| link.clone())
        };
        eventually("a buyer wins", has_won).await
    }

    /// Adds to the item `a`. An operator calls an origin directly, and so also retries when none
    /// answers.
    pub async fn restock(&self, origin: &Api, units: i64) {
        let key = format!("restock-{:x}", fastrand::u64(..));
        until("a restock is acknowledged", async || {
            origin.restock(&self.id, &key, units).await.status == 200
        })
        .await;
        *self
            .journal
            .borrow_mut()
            .stock
            .entry("a".into())
            .or_default() += units;
    }
}
