//! What can be told from the sale alone.

use doorbuster_shared::checkout::{CheckoutKind, LimitBy};
use doorbuster_shared::draw::Mode;
use doorbuster_shared::sale::{Item, Sale, Status};
use doorbuster_shared::timestamp::Timestamp;

use super::Verdict;
use super::words::{counted, listed};

pub fn published(sale: &Sale) -> Verdict {
    if sale.terms.draft {
        return Verdict::problem(
            "The sale is still a draft, so shoppers cannot see it.",
            "Publish it.",
        );
    }
    if sale.terms.listed {
        Verdict::ok("Shoppers can see the sale.")
    } else {
        Verdict::ok("The sale is unlisted, so only shoppers who have its address can see it.")
    }
}

/// By the times themselves, since a draft's status is `upcoming` whatever they are.
pub fn schedule(sale: &Sale, now: Timestamp) -> Verdict {
    match sale.window().status(now, true) {
        Status::Ended => Verdict::problem(
            "The sale's end has passed.",
            "Give it new times, or if it has settled, copy it.",
        ),
        Status::Upcoming => Verdict::ok("The sale has yet to start."),
        _ => Verdict::ok("The sale's start has passed, and its end has not."),
    }
}

/// A pause before the start does not show in the sale's status.
pub fn paused(sale: &Sale) -> Option<Verdict> {
    sale.paused
        .then(|| Verdict::problem("The sale is paused, so nobody can buy.", "Resume it."))
}

/// Units that have been sold count: selling out spoils nothing.
pub fn stock(sale: &Sale) -> Verdict {
    let without = skus(sale, |item| item.total == Some(0));
    if without.len() == sale.items.len() {
        return Verdict::problem("No item has any stock.", "Add stock to the items.");
    }
    if !without.is_empty() {
        return Verdict::warning(
            format!(
                "These have no stock, and will show as sold out: {}.",
                listed(&without)
            ),
            "Add stock, or remove them.",
        );
    }
    let left: Option<u64> = sale.items.iter().map(|item| item.available).sum();
    Verdict::ok(match left {
        None => "There is unlimited stock.".into(),
        Some(0) => "Every unit is sold or held.".into(),
        Some(units) => format!(
            "Every item has stock, with {} left in all.",
            counted(units, "unit")
        ),
    })
}

pub fn prices(sale: &Sale) -> Verdict {
    let free = skus(sale, |item| item.price.get() == 0);
    if free.is_empty() {
        return Verdict::ok("Every item has a price.");
    }
    if free.len() < sale.items.len() {
        return Verdict::warning(
            format!(
                "These have a price of 0, and the other items do not: {}.",
                listed(&free)
            ),
            "Set their prices, unless they are meant to be free.",
        );
    }
    if sale.terms.checkout == CheckoutKind::None {
        return Verdict::ok("Everything is free, and there is no checkout.");
    }
    Verdict::warning(
        "Every item has a price of 0, though the sale has a checkout.",
        "Set the prices, unless the goods are meant to be free.",
    )
}

pub fn limits(sale: &Sale) -> Option<Verdict> {
    let terms = &sale.terms;
    let needs_stripe = terms.limit_by.iter().filter(|by| **by != LimitBy::Email);
    let names: Vec<_> = needs_stripe.map(|by| by.as_str()).collect();
    if names.is_empty() || terms.checkout == CheckoutKind::Stripe {
        return None;
    }
    Some(Verdict::warning(
        format!(
            "The limit by {} does nothing: only Stripe's checkout learns that.",
            names.join(" and ")
        ),
        "Take payments through Stripe, or do without that limit.",
    ))
}

pub fn waitlist(sale: &Sale) -> Option<Verdict> {
    if sale.terms.mode != Mode::WaitingRoom {
        return None;
    }
    Some(if sale.terms.waitlist {
        Verdict::ok("Returned units go down the waitlist, in the line's order.")
    } else {
        Verdict::warning(
            "The waiting room has no waitlist. A returned unit can only go to someone who is still \
             on the page, and scripts stay longer than people.",
            "Turn the waitlist on.",
        )
    })
}

fn skus(sale: &Sale, matches: impl Fn(&Item) -> bool) -> Vec<&str> {
    let items = sale.items.iter().filter(|item| matches(item));
    items.map(|item| item.sku.as_str()).collect()
}
