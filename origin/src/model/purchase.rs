//! A purchase, and what the gate and the ledger say of it.

use doorbuster_shared::input::to_json;
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::link::Link;
use doorbuster_shared::order::{Line, OrderLine};
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::room::key::LineKey;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::Price;

use super::buyer::BuyerKey;
use super::order::OrderRow;
use super::sale::StoredSale;

/// A verified link, and the buyer who sent it. An entry is asked for in the same form.
pub struct Purchase {
    pub link: Link,
    pub buyer: Buyer,
    pub buyer_key: BuyerKey,
    /// For a waiting room's waitlist: where the buyer stands in its line.
    pub line_key: Option<LineKey>,
}

/// What the gate says of a purchase. None of it is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is in the stream, and its units are spoken for.
    Passed,
    /// The same link passed earlier.
    Seen,
    /// Outside the window, or short of stock.
    Refused,
    AtLimit,
    /// The stream is at its bound.
    Full,
    Cooldown {
        wait_ms: u32,
    },
    /// The gate was not asked, or did not answer.
    Unheard,
}

/// How a purchase comes to be committed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// By the gate's stream. It may be delivered again, so a refusal is stored, as a `rejected`
    /// order.
    Stream,
    /// Round the gate. A refusal leaves no trace.
    Direct,
}

/// The answer to a purchase.
#[derive(Clone, Debug)]
pub enum Decision {
    Won(Box<OrderRow>),
    /// The link had already bought this.
    Again(Box<OrderRow>),
    Refused(Problem),
}

impl Purchase {
    pub fn new(link: Link, buyer: Buyer) -> Self {
        Self {
            buyer_key: BuyerKey::of(&buyer.id),
            link,
            buyer,
            line_key: None,
        }
    }

    /// For a link that has just come from the edge. One that was issued for an earlier sale with
    /// the same id has run out, as far as this sale goes.
    pub fn in_sale(sale: &Sale, mut link: Link, buyer: Buyer) -> Self {
        if link.issued_at() < sale.created_at {
            link.expires_at = link.expires_at.min(sale.created_at);
        }
        Self::new(link, buyer)
    }

    /// The form that the gate's stream keeps.
    pub fn to_json(&self) -> String {
        to_json(&(&self.link, &self.buyer))
    }

    /// Reads a JSON array of what [`Self::to_json`] writes.
    pub fn list_from_json(json: &[u8]) -> serde_json::Result<Vec<Self>> {
        let pairs: Vec<(Link, Buyer)> = serde_json::from_slice(json)?;
        let purchase = |(link, buyer)| Self::new(link, buyer);
        Ok(pairs.into_iter().map(purchase).collect())
    }

    /// Its order, before the ledger has given that a number and a version.
    pub fn order(&self, stored: &StoredSale, state: OrderState, now: Timestamp) -> OrderRow {
        OrderRow {
            sale_no: stored.sale_no,
            order_no: 0,
            id: self.link.order_id,
            buyer_key: Some(self.buyer_key),
            buyer: Some(self.buyer.id.clone()),
            state,
            reason: None,
            version: 0,
            created_at: now,
            pay_by: None,
            lines: self.priced_lines(&stored.sale),
            metadata: self.link.metadata.clone(),
            payments: Vec::new(),
            refusal: None,
            email: self.buyer.email.clone(),
            unchecked: Vec::new(),
            charge: None,
            payer: None,
            aftercare: None,
        }
    }

    /// A sku that the sale does not have is priced at nothing. Such a purchase is never held.
    pub fn priced_lines(&self, sale: &Sale) -> Vec<OrderLine> {
        let priced = |line: &Line| {
            let price = sale.item(&line.sku).map_or(Price::MIN, |item| item.price);
            OrderLine::new(line.sku.clone(), line.quantity, price)
        };
        self.link.lines.iter().map(priced).collect()
    }
}
