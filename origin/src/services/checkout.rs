//! Shows an order to callers, with the way to pay for it while it is held.

use doorbuster_shared::jwt;
use doorbuster_shared::order::{self, Order};
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::secret::Key;

use crate::model::{Billing, OrderRow};

pub struct Checkout {
    /// The shop has it too, and verifies the hand-off with it.
    pub key: Key,
}

impl Checkout {
    pub(super) fn present(&self, row: OrderRow, Billing { sale, terms }: Billing) -> Order {
        let mut order = Order {
            id: row.id,
            version: row.version,
            sale,
            buyer: row.buyer,
            state: row.state,
            reason: row.reason,
            total: order::total(&row.lines),
            lines: row.lines,
            currency: terms.currency,
            currency_exponent: terms.currency_exponent,
            created_at: row.created_at,
            pay_by: row.pay_by,
            checkout_url: None,
            payments: row.payments,
            metadata: row.metadata,
            test: terms.test,
        };
        if order.state == OrderState::Held
            && let Some(url) = terms.checkout_url
            && let Some(token) = jwt::checkout_token(&order, &self.key)
        {
            order.checkout_url = Some(url.with_parameter("doorbuster_order", &token));
        }
        order
    }
}
