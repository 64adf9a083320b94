//! What a round must have left in the stores, so that no figure is flattered by lost work.

use doorbuster_shared::ids::OrderId;

use crate::baselines::{Kind, STOCK};
use crate::contender::{Contender, Running};
use crate::stand::Stand;
use crate::timing::until_outbox_is_empty;

/// How many orders a round must have left in each state.
#[derive(Clone, Copy)]
pub struct Expected {
    pub held: usize,
    pub paid: usize,
}

impl Expected {
    fn orders(self) -> usize {
        self.held + self.paid
    }

    /// An `order.held` for each order, and an `order.paid` for each payment.
    fn events(self) -> usize {
        self.orders() + self.paid
    }
}

impl Running {
    /// Of the orders in this state, oldest first.
    pub async fn order_ids(&self, stand: &Stand, state: &str) -> Vec<OrderId> {
        let query = format!(
            "SELECT HEX(id) FROM orders WHERE state = '{state}' AND {} ORDER BY order_no",
            self.in_its_sales()
        );
        let rows = stand.world.sql(&query).await;
        let id = |row: &Vec<String>| const_hex::decode_to_array(&row[0]).unwrap();
        rows.iter().map(id).map(OrderId::from_bytes).collect()
    }

    /// Waits until an origin has recorded all but `count` of its webhooks as delivered.
    pub async fn until_pending_webhooks(&self, count: usize) {
        let origin = self.origin.as_ref().unwrap();
        let pending = async || {
            origin
                .list("/admin/webhooks?state=pending&", "webhooks")
                .await
        };
        let what = format!("{count} webhooks are pending");
        harness::until(&what, async || pending().await.len() == count).await;
    }

    /// Stops the contender. It panics unless the stores hold exactly what was answered.
    pub async fn check_and_stop(self, stand: &mut Stand, expected: Expected) {
        match self.contender {
            Contender::Nginx => {
                let buyers: usize = stand.world.redis(&["SCARD", "buyers"]).await;
                assert_eq!(buyers, expected.orders(), "nginx: buyers in Redis");
                stand.world.kill(self.server).await;
            }
            Contender::Baseline(kind) => {
                self.check_orders(stand, expected).await;
                self.check_baseline(stand, kind, expected).await;
                stand.world.kill(self.server).await;
            }
            Contender::Product | Contender::WithoutRedis | Contender::OtherBinary => {
                self.check_orders(stand, expected).await;
                self.check_origin(stand, expected).await;
                stand.stop_origin().await;
            }
        }
    }

    async fn check_orders(&self, stand: &Stand, expected: Expected) {
        for (rows, count) in [
            (
                "orders JOIN buyers USING (buyer_key) WHERE TRUE",
                expected.orders(),
            ),
            ("orders WHERE state = 'held'", expected.held),
            ("orders WHERE state = 'paid'", expected.paid),
            ("payment_ids WHERE TRUE", expected.paid),
        ] {
            self.check_number(stand, &format!("COUNT(*) FROM {rows}"), count)
                .await;
        }
    }

    async fn check_baseline(&self, stand: &Stand, kind: Kind, expected: Expected) {
        let units = units_taken(stand, kind).await;
        assert_eq!(units, expected.orders(), "{}: units taken", kind.title());
        let buyers = "COUNT(DISTINCT buyer_key) FROM orders WHERE TRUE";
        self.check_number(stand, buyers, expected.orders()).await;
        if self.sends_webhooks {
            // It deletes the row of each that the shop has taken.
            until_outbox_is_empty(stand).await;
        } else {
            let notes = "COALESCE(SUM(JSON_LENGTH(notes)), 0) FROM outbox WHERE TRUE";
            self.check_number(stand, notes, expected.events()).await;
        }
    }

    async fn check_origin(&self, stand: &Stand, expected: Expected) {
        until_outbox_is_empty(stand).await;
        let events = "COUNT(*) FROM events WHERE TRUE";
        self.check_number(stand, events, expected.events()).await;
        let origin = self.origin.as_ref().unwrap();
        for sale in &self.sales {
            origin.assert_clean_audit(sale).await;
        }
        if self.contender == Contender::WithoutRedis {
            let keys: usize = stand.world.redis(&["DBSIZE"]).await;
            assert_eq!(keys, 0, "the origin with no Redis has used it");
        }
    }

    /// `selection` ends in a condition, to which that of being in this contender's sales is added.
    async fn check_number(&self, stand: &Stand, selection: &str, expected: usize) {
        let query = format!("SELECT {selection} AND {}", self.in_its_sales());
        let found = stand.world.sql_number(&query).await as usize;
        assert_eq!(found, expected, "{}: {selection}", self.contender.title());
    }

    /// A condition in SQL.
    fn in_its_sales(&self) -> String {
        let ids = self.sales.join("','");
        format!("sale_no IN (SELECT sale_no FROM sales WHERE sales.id IN ('{ids}'))")
    }
}

async fn units_taken(stand: &Stand, kind: Kind) -> usize {
    let world = &stand.world;
    if kind.counts_stock_in_mysql() {
        return world.sql_number("SELECT held + sold FROM items").await as usize;
    }
    let left: usize = match kind {
        Kind::Tokens => world.redis(&["LLEN", "tokens"]).await,
        _ => world.redis(&["GET", "stock"]).await,
    };
    STOCK as usize - left
}
