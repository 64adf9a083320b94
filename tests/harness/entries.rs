//! Calls about draws and waitlists.

use doorbuster_shared::timestamp::Timestamp;
use serde_json::{Value, json};

use crate::api::insist;
use crate::shopper::lines;
use crate::{Answer, Api, Shopper, World, eventually};

impl Shopper {
    pub async fn join(&self, sale: &str, wanted: &str) -> Answer {
        let line = format!("POST /api/sales/{sale}/waitlist");
        insist(|| Answer::of(self.request(&line).json(&json!({"lines": lines(wanted)})))).await
    }

    pub async fn leave(&self, sale: &str) -> Answer {
        let line = format!("POST /api/sales/{sale}/waitlist/leave");
        insist(|| self.call(&line)).await
    }

    pub async fn entry(&self, sale: &str) -> Value {
        let line = format!("GET /api/sales/{sale}/entry");
        insist(|| self.call(&line)).await.is(200)
    }
}

impl Api {
    /// Waits until the draw is in this phase, and returns it.
    pub async fn until_phase(&self, sale: &str, phase: &str) -> Value {
        let look = async || {
            Some(self.sale(sale).await["draw"].take()).filter(|draw| draw["phase"] == phase)
        };
        eventually(&format!("the draw is {phase}"), look).await
    }

    pub async fn entries(&self, sale: &str) -> Vec<Value> {
        self.list(&format!("/admin/sales/{sale}/entries?"), "entries")
            .await
    }

    /// Waits until the entry has an order, and returns that.
    pub async fn until_won(&self, entry: &Value) -> Value {
        let line = format!("GET /admin/orders/{}", entry["id"].as_str().unwrap());
        eventually("the entry wins", async || {
            Some(self.admin(&line).await).filter(|it| it.status == 200)
        })
        .await
        .body
    }
}

impl World {
    /// Gives a sale that has no entries `count` of them, behind the origin's back, since the API
    /// would take minutes. Entry `n` is the buyer `filler-n`'s. `lines` is SQL that may use `n`.
    pub async fn fill_with_entries(&self, sale: &str, count: u64, lines: &str) {
        self.sql(&format!(
            "SET SESSION cte_max_recursion_depth = {count}; \
             INSERT INTO entries (sale_no, entry_no, id, buyer_key, created_at_ms, entry_lines) \
             WITH RECURSIVE numbers (n) AS \
                  (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) \
             SELECT sale_no, n, RANDOM_BYTES(16), LEFT(UNHEX(SHA2(CONCAT('filler-', n), 256)), 16), \
                    created_at_ms, {lines} \
               FROM numbers, sales WHERE id = '{sale}'; \
             UPDATE sales SET entry_count = {count}, version = version + 1 WHERE id = '{sale}'"
        ))
        .await;
    }

    /// Moves a draw's close, behind the origin's back. The API refuses to, and a fixed window would
    /// race the test.
    pub async fn close_draw_at(&self, sale: &str, at: Timestamp) {
        let starts_at = at.plus_ms(-3_600_000);
        self.sql(&format!(
            "UPDATE sales \
                SET terms = JSON_SET(terms, '$.starts_at', '{starts_at}', '$.ends_at', '{at}'), \
                    draw = JSON_SET(draw, '$.draws_at', '{at}'), version = version + 1 \
              WHERE id = '{sale}'"
        ))
        .await;
    }
}
