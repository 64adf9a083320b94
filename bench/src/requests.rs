//! Requests as bytes, signed before the clock starts.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU32, Ordering};

use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::{forward, ids::OrderId, link::Link, order::Lines, secret::Keyring};
use xtask::env::Env;

/// Another number at each call.
fn new_buyer_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn buyer(number: u32) -> Buyer {
    Buyer {
        name: format!("Shopper {number}").parse().ok(),
        ..Buyer::new(format!("customer-{number}").parse().unwrap())
    }
}

pub fn new_buyer() -> Buyer {
    buyer(new_buyer_number())
}

/// Purchases of one `a` as the edge forwards them, and the ids of the orders that they may make.
pub struct Purchases {
    pub requests: Vec<Vec<u8>>,
    pub order_ids: Vec<OrderId>,
}

/// Purchases that take the sales in turn, each from a new buyer.
pub fn purchases(env: &Env, sales: &[String], count: usize) -> Vec<Vec<u8>> {
    purchases_by(env, sales, count, new_buyer).requests
}

/// Likewise, each from whoever `next_buyer` gives.
pub fn purchases_by(
    env: &Env,
    sales: &[String],
    count: usize,
    next_buyer: impl Fn() -> Buyer,
) -> Purchases {
    let keys = Keyring::new(env.get("LINK_SECRET"), None);
    let secret = env.get("EDGE_SECRET");
    let now = harness::now();
    let lines: Lines = serde_json::from_value(harness::shopper::lines("a:1")).unwrap();
    let purchase = |index: usize| {
        let buyer = next_buyer();
        // Ids are spread over time as if links were issued at 20,000 a second.
        let order_id = OrderId::new(
            now.plus_ms(index as i64 / 20),
            std::array::from_fn(|_| fastrand::u8(..)),
        );
        let sale = sales[index % sales.len()].parse().unwrap();
        let link = Link {
            order_id,
            expires_at: now.plus_seconds(300),
            sale,
            lines: lines.clone(),
            metadata: None,
        };
        let path = link.sign(&buyer.id, &keys);
        let name = forward::BUYER_HEADER;
        let buyer = forward::encode_buyer(&buyer);
        let id = format!("{}: {:016x}", forward::REQUEST_ID_HEADER, fastrand::u64(..));
        let request = format!(
            "POST {path} HTTP/1.1\r\nHost: origin\r\nAuthorization: Bearer {secret}\r\n\
             {name}: {buyer}\r\n{id}\r\nContent-Length: 0\r\n\r\n"
        );
        (request.into_bytes(), order_id)
    };
    let (requests, order_ids) = (0..count).map(purchase).unzip();
    Purchases {
        requests,
        order_ids,
    }
}

/// The shop's report that each order is paid, with a payment id of its own.
pub fn payments(env: &Env, order_ids: &[OrderId]) -> Vec<Vec<u8>> {
    let key = env.get("SHOP_KEY");
    let payment = |id: &OrderId| {
        let body = format!(
            r#"{{"payment_id":"pi_{:024x}"}}"#,
            fastrand::u128(..1 << 96)
        );
        format!(
            "POST /admin/orders/{id}/pay HTTP/1.1\r\nHost: origin\r\n\
             Authorization: Bearer {key}\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .into()
    };
    order_ids.iter().map(payment).collect()
}

/// Requests for a link, each naming an address of its own in its header.
pub fn asks(env: &Env, sale: &str, count: usize) -> Vec<Vec<u8>> {
    let keys = Keyring::new(env.get("BUYER_SECRET"), None);
    let expires_at = harness::now().plus_seconds(3_600);
    let body = r#"{"lines":[{"sku":"a","quantity":1}]}"#;
    let ask = |_| {
        let number = new_buyer_number();
        let token = Session {
            buyer: buyer(number),
            expires_at,
            groups: Vec::new(),
        }
        .sign(keys.current());
        let address = Ipv4Addr::from_bits(0xf000_0000 + number);
        let who =
            format!("Host: edge\r\nAuthorization: Bearer {token}\r\nCF-Connecting-IP: {address}");
        format!(
            "POST /api/sales/{sale}/links HTTP/1.1\r\n{who}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .into()
    };
    (0..count).map(ask).collect()
}

/// The purchase that follows one of [`asks`], if `answer` is a link.
pub fn purchase_after(ask: &[u8], answer: &[u8]) -> Option<Vec<u8>> {
    let link: serde_json::Value = serde_json::from_slice(answer).ok()?;
    let path = link["url"].as_str()?;
    let (_request_line, headers) = str::from_utf8(ask).ok()?.split_once("\r\n")?;
    let (who, _) = headers.split_once("Content-Length")?;
    Some(format!("POST {path} HTTP/1.1\r\n{who}Content-Length: 0\r\n\r\n").into())
}
