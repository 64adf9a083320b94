//! The letters about an order.

use doorbuster_shared::checkout::{CheckoutKind, ShipTo};
use doorbuster_shared::order::{self, Line, OrderLine, Shipment};
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::sale::Sale;

use super::Writer;
use super::formats::{self, one_line};
use super::page::{Block, Page, Sum};
use crate::model::mail::MailKind;
use crate::model::{OrderRow, Stage};

impl Writer<'_> {
    pub(super) fn order(&self, kind: MailKind, order: &OrderRow, sale: &Sale) -> Option<Page> {
        let words = self.words;
        let is_sold = matches!(order.state, OrderState::Paid | OrderState::Shipped);
        let is_paying = order.stage() == Some(Stage::Authorised);
        let pay_by = order.pay_by.filter(|at| *at > self.desk.now);
        let pay_by = pay_by.filter(|_| order.state == OrderState::Held && !is_paying);
        let is_won = pay_by.is_some() || is_paying || is_sold;
        let took_money = sale.terms.checkout != CheckoutKind::None
            && (order::total(order.ordered()) > 0 || order.stage() == Some(Stage::Captured));
        let (heading, intro) = match (kind, order.state) {
            (MailKind::Won, _) if is_won => (words.won_heading, words.won_intro),
            (MailKind::Turn, _) if is_won => (words.turn_heading, words.turn_intro),
            (MailKind::Held, _) if pay_by.is_some() => (words.held_heading, words.held_intro),
            (MailKind::Paid, _) if is_sold && took_money => (words.paid_heading, words.paid_intro),
            (MailKind::Paid, _) if is_sold => (words.confirmed_heading, words.confirmed_intro),
            (MailKind::Shipped, OrderState::Shipped) => {
                (words.shipped_heading, words.shipped_intro)
            }
            (MailKind::Refunded, OrderState::Refunded) if took_money => {
                (words.refunded_heading, words.refunded_intro)
            }
            (MailKind::Refunded, OrderState::Refunded) => {
                (words.cancelled_heading, words.cancelled_intro)
            }
            _ => return None,
        };

        let mut page = self.about(sale, heading);
        page.say(intro);
        let link = self.link(&format!("/orders/{}", order.id));
        if let Some(pay_by) = pay_by {
            page.blocks
                .push(Block::Fact(words.pay_by, self.time(pay_by)));
            page.button(words.pay, link);
            page.blocks.push(self.bill(kind, order, sale));
            page.blocks.push(Block::Note(words.pay_note.into()));
        } else {
            page.blocks.push(self.bill(kind, order, sale));
            if is_sold {
                page.blocks.extend(self.refunded_units(order, sale));
            }
            let ship_to = order
                .payer
                .as_ref()
                .and_then(|payer| payer.ship_to.as_ref());
            if let Some(ship_to) = ship_to.filter(|_| is_sold) {
                page.blocks
                    .push(Block::Fact(words.ship_to, address_lines(ship_to)));
            }
            let shipment = order.aftercare.as_ref().and_then(|it| it.shipment());
            if let Some(shipment) = shipment.filter(|_| kind == MailKind::Shipped) {
                self.add_tracking(&mut page, &shipment);
            }
            page.button(words.see_order, link);
        }
        let id = order.id.to_string();
        page.blocks
            .push(Block::Note(formats::fill(words.order_id, &[("id", &id)])));
        Some(page)
    }

    fn refunded_units(&self, order: &OrderRow, sale: &Sale) -> Option<Block> {
        let refunds = order.aftercare.as_ref()?.part_refunds();
        let lines = refunds.flat_map(|refund| &refund.lines);
        let labels: Vec<_> = lines.map(|line| label(line, sale)).collect();
        (!labels.is_empty()).then_some(Block::Fact(self.words.refunded, labels))
    }

    fn add_tracking(&self, page: &mut Page, shipment: &Shipment) {
        let carrier = shipment.carrier.iter().map(|it| one_line(it.as_str()));
        let number = shipment
            .tracking_number
            .iter()
            .map(|it| one_line(it.as_str()));
        let lines: Vec<_> = carrier.chain(number).collect();
        if !lines.is_empty() {
            page.blocks.push(Block::Fact(self.words.tracking, lines));
        }
        let url = shipment.tracking_url.as_ref().map(ToString::to_string);
        page.button(self.words.track, url);
    }

    /// Only with Stripe is it known what was charged. The shop's own checkout may have added to it.
    fn bill(&self, kind: MailKind, order: &OrderRow, sale: &Sale) -> Block {
        let words = self.words;
        let sum = |label: &str, amount| Sum {
            label: one_line(label),
            amount: formats::money(amount, &sale.terms, words),
        };
        let line = |line: &OrderLine| {
            let label = label(&line.unpriced(), sale);
            sum(&label, order::total(std::slice::from_ref(line)))
        };
        let mut rows: Vec<Sum> = order.ordered().iter().map(line).collect();
        let charge = order.charge.as_ref();
        let Some(charge) = charge.filter(|it| it.stage == Stage::Captured && !it.is_surplus) else {
            let total = sum(words.total, order::total(order.ordered()));
            return Block::Bill { rows, total };
        };

        let sums = charge.sums;
        match charge.present(None).shipping_rate {
            Some(rate) => rows.push(sum(&format!("{} ({rate})", words.shipping), sums.shipping)),
            None if sums.shipping > 0 => rows.push(sum(words.shipping, sums.shipping)),
            None => {}
        }
        if sums.tax > 0 {
            let is_in_prices = order::total(order.ordered()) + sums.shipping >= sums.total;
            rows.push(sum(
                if is_in_prices {
                    words.tax_included
                } else {
                    words.tax
                },
                sums.tax,
            ));
        }
        let total = match kind {
            MailKind::Refunded => sum(words.refunded, charge.refunds.amount),
            _ => sum(words.charged, sums.total),
        };
        Block::Bill { rows, total }
    }
}

fn label(Line { sku, quantity }: &Line, sale: &Sale) -> String {
    let name = sale.item(sku).map_or(sku.as_str(), |it| it.name.as_str());
    one_line(&format!("{quantity} × {name}"))
}

fn address_lines(to: &ShipTo) -> Vec<String> {
    let line = |parts: &[&Option<String>]| {
        let parts: Vec<&str> = parts.iter().filter_map(|part| part.as_deref()).collect();
        one_line(&parts.join(" "))
    };
    let lines = [
        line(&[&to.name]),
        line(&[&to.line1]),
        line(&[&to.line2]),
        line(&[&to.postal_code, &to.city, &to.state]),
        line(&[&to.country]),
    ];
    lines.into_iter().filter(|line| !line.is_empty()).collect()
}
