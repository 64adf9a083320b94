//! A ledger full of past orders, written behind the origin's back. Order `i` is buyer `i`'s, and
//! all its names follow from `i`, so that an answer can be checked.

use harness::{Api, Shopper, sale};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::stand::{self, Stand};

pub const SALE: &str = "stored";
pub const PRICE: u64 = 1_000;
/// How many orders are cancelled. They lie in the middle, so a list of them has far to look from
/// either end.
pub const CANCELLED: u32 = 10;
/// The orders of a rehearsal, which is the newer sale.
pub const REHEARSED: usize = 5;
/// One order in this many was paid on Stripe's page.
pub const AT_STRIPE_EVERY: u32 = 10;

#[derive(Clone, Copy)]
pub struct Ledger {
    pub database: &'static str,
    pub orders: u32,
    /// Order `i` was made `i` milliseconds after this.
    began_ms: i64,
}

impl Ledger {
    pub async fn fill(stand: &mut Stand, database: &'static str, orders: u32) -> Self {
        xtask::step(&format!("Storing {orders} orders"));
        let ledger = Self {
            database,
            orders,
            began_ms: harness::now().ms() - 86_400_000,
        };
        let origin = stand.origin(database, &[]).await;
        stand::create(&origin, sale(orders, json!({"id": SALE}))).await;
        stand.fill(orders, &ledger.inserts()).await;
        let counters = format!(
            "BEGIN; UPDATE items SET sold = {paid};
             UPDATE sales SET order_count = {orders}, version = 2;
             UPDATE event_counter SET last_position = {orders}; COMMIT",
            paid = ledger.paid(),
        );
        stand.world.sql(&counters).await;
        rehearse(&origin).await;
        // Writes the pages out now, and not during some contender's round.
        let flush =
            "FLUSH TABLES buyers, contacts, orders, payment_ids, aftercare, charges, events,
                                  activity FOR EXPORT; UNLOCK TABLES";
        stand.world.sql(flush).await;
        origin.assert_clean_audit(SALE).await;
        ledger
    }

    pub fn paid(self) -> u32 {
        self.orders - CANCELLED
    }

    pub fn first_cancelled(self) -> u32 {
        self.orders / 2
    }

    /// As [`stand::filled_id`] makes it.
    pub fn order_id(self, i: u32) -> String {
        let time = format!("{:012x}", self.began_ms + i64::from(i));
        let rest = const_hex::encode(Sha256::digest(i.to_string()));
        let groups = [
            &time[..8],
            &time[8..],
            &rest[..4],
            &rest[4..8],
            &rest[8..20],
        ];
        groups.join("-")
    }

    fn inserts(self) -> String {
        let at = self.began_ms;
        let key = stand::FILLED_KEY;
        let id = stand::filled_id(at);
        let first = self.first_cancelled();
        let is_paid = format!("i NOT BETWEEN {first} AND {}", first + CANCELLED - 1);
        let state = format!("IF({is_paid}, 'paid', 'cancelled')");
        let lines = json!([{"sku": "a", "quantity": 1, "price": PRICE}]);
        let paid_at = doorbuster_shared::timestamp::Timestamp::from_ms(at);
        let payments = format!(
            "JSON_ARRAY(JSON_OBJECT('payment_id', CONCAT('pay-', i), 'received_at', '{paid_at}'))"
        );
        let note = format!(
            "JSON_OBJECT('type', CONCAT('order.', {state}), 'who', 'shop',
                         'order', JSON_OBJECT('no', i, 'version', 1, 'state', {state}, 'payments', 0))"
        );
        let aftercare =
            "JSON_OBJECT('reference', JSON_OBJECT('version', 1, 'value', CONCAT('ref-', i)))";
        let charge = json!({
            "session": {"id": "cs", "url": "", "is_live": false, "number": 1, "rates": []},
            "opened_at": paid_at, "stage": "captured", "is_surplus": false,
            "sums": {"total": PRICE, "shipping": 0, "tax": 0}, "refunds": {"amount": 0, "failed": 0},
        });
        format!(
            "INSERT INTO contacts (buyer_key, email)
               SELECT {key}, CONCAT('shopper-', i, '@example.com') FROM numbers;
             INSERT INTO orders (sale_no, order_no, id, buyer_key, state, reason, version,
                                 created_at_ms, pay_by_ms, order_lines, payments)
               SELECT 1, i, {id}, {key}, {state}, IF({is_paid}, NULL, 'cancelled_by_buyer'), 1,
                      {at} + i, {at} + i + 900000, '{lines}', IF({is_paid}, {payments}, NULL)
                 FROM numbers;
             INSERT INTO payment_ids (sale_no, order_no, payment_id)
               SELECT 1, i, CONCAT('pay-', i) FROM numbers WHERE {is_paid};
             INSERT INTO aftercare (sale_no, order_no, aftercare, reference, refunded)
               SELECT 1, i, {aftercare}, CONCAT('ref-', i), 0
                 FROM numbers WHERE {is_paid};
             INSERT INTO charges (order_id, sale_no, charge, payer, session_id, payment_id,
                                  refund_failed, looked_at_ms)
               SELECT {id}, 1, '{charge}', JSON_OBJECT('email', CONCAT('payer-', i, '@example.com')),
                      CONCAT('cs-', i), CONCAT('pay-', i), FALSE, {at} + i
                 FROM numbers WHERE {is_paid} AND i % {AT_STRIPE_EVERY} = 0;
             INSERT INTO events (position, sale_no, order_no, at_ms, note, delivery, due_at_ms)
               SELECT i, 1, i, {at} + i, {note}, 'delivered', {at} + i FROM numbers;
             INSERT INTO activity (at_ms, who, role, action, sale, order_id)
               SELECT {at} + i, 'shop', 'shop', 'pay_order', '{SALE}', {id}
                 FROM numbers WHERE {is_paid} ORDER BY i"
        )
    }
}

async fn rehearse(origin: &Api) {
    let rehearsal = sale(100, json!({"test": true, "checkout": "none"}));
    let rehearsal = stand::create(origin, rehearsal).await;
    for number in 0..REHEARSED {
        let tester = Shopper::new(origin, &format!("tester-{number}"));
        let order = tester.buy_at_origin(&rehearsal, "a:1").await;
        assert_eq!(order.outcome(), "paid", "{}", order.body);
    }
}
