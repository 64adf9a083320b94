//! Shows an order to callers, with the way to pay for it while it is held.

use doorbuster_shared::checkout::CheckoutKind;
use doorbuster_shared::jwt;
use doorbuster_shared::order::{self, Order, OrderLine};
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::secret::Key;

use crate::model::{Aftercare, Billing, ItemFacts, OrderRow, Payer};

pub struct Checkout {
    /// The shop has it too, and verifies the hand-off with it.
    pub key: Key,
}

impl Checkout {
    /// For the order's buyer.
    pub(super) fn present(&self, row: OrderRow, billing: Billing<'_>) -> Order {
        let mut order = self.present_to_shop(row, billing);
        for line in &mut order.lines {
            line.metadata = None;
        }
        order.unchecked.clear();
        if let Some(charge) = &mut order.charge {
            charge.failure = None;
        }
        order
    }

    /// With the items' metadata, which no shopper may see.
    pub(super) fn present_to_shop(&self, mut row: OrderRow, billing: Billing<'_>) -> Order {
        let Billing { sale, terms, items } = billing;
        let mut aftercare = *row.aftercare.take().unwrap_or_default();
        let mut lines = aftercare.ordered.take().unwrap_or(row.lines);
        for line in &mut lines {
            line.refunded = refunded_units(line, row.state, &aftercare);
            if let Some(facts) = items.facts(&line.sku) {
                describe(line, facts);
            }
        }
        let charged = row.charge.as_ref().and_then(|charge| charge.charged());
        // An event from before the capture does not show what came with it.
        let Payer { email, ship_to } = *row.payer.filter(|_| charged.is_some()).unwrap_or_default();
        let mut order = Order {
            id: row.id,
            version: row.version,
            sale,
            buyer: row.buyer,
            state: row.state,
            reason: row.reason,
            total: order::total(&lines),
            lines,
            currency: terms.currency,
            currency_exponent: terms.currency_exponent,
            created_at: row.created_at,
            pay_by: row.pay_by,
            checkout_url: None,
            payments: row.payments,
            metadata: row.metadata,
            test: terms.test,
            checkout: terms.checkout,
            charged,
            charge: row.charge.map(|charge| charge.present(email).into()),
            ship_to: ship_to.map(Box::new),
            email: row.email,
            unchecked: row.unchecked,
            reference: aftercare.reference().cloned(),
            shipment: aftercare.shipment().map(Box::new),
            refunds: aftercare.part_refunds().cloned().collect(),
        };
        if order.state == OrderState::Held
            && order.checkout == CheckoutKind::Shop
            && let Some(url) = terms.checkout_url
            && let Some(token) = jwt::checkout_token(&order, &self.key)
        {
            order.checkout_url = Some(url.with_parameter("doorbuster_order", &token));
        }
        order
    }
}

fn refunded_units(line: &OrderLine, state: OrderState, aftercare: &Aftercare) -> u32 {
    if state == OrderState::Refunded {
        return line.quantity.get();
    }
    let refunded = aftercare.part_refunds().flat_map(|refund| &refund.lines);
    let of_line = refunded.filter(|it| it.sku == line.sku);
    of_line.map(|it| it.quantity.get()).sum()
}

fn describe(line: &mut OrderLine, facts: ItemFacts) {
    line.name = Some(facts.name);
    line.product = facts.product;
    line.options = facts.options;
    line.metadata = facts.metadata;
}
