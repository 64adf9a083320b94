//! A sale as the ledger has it, and the rules for who may buy from it.

pub mod preview;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checkout::{CheckoutKind, LimitBy, Shipping};
use crate::draw::{Draw, Mode, Phase};
use crate::ids::{ProductId, SaleId, Sku};
use crate::order::Line;
use crate::order_state::named_enum;
use crate::problem::{Code, Problem};
use crate::product::{Options, Product, Products, SaleLink};
use crate::values::{
    AdmitPerMinute, CooldownSeconds, Currency, Description, ExpectedBuyers, Group, HoldSeconds,
    Limit, Metadata, Name, Price, Shards, WaitlistSize, WebUrl,
};
use crate::{limits, timestamp::Timestamp};

/// What the merchant decided about a sale, its items aside.
///
/// The ledger stores this as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Terms {
    pub title: Name,
    pub description: Option<Description>,
    pub image_url: Option<WebUrl>,
    pub checkout_url: Option<WebUrl>,
    pub currency: Currency,
    /// How many decimal places the minor unit is: 2 for EUR, 0 for JPY.
    pub currency_exponent: u8,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub limit_per_buyer: Limit,
    pub pay_within_seconds: HoldSeconds,
    pub cooldown_seconds: Option<CooldownSeconds>,
    pub expected_buyers: Option<ExpectedBuyers>,
    pub shards: Shards,
    pub show_winners: bool,
    pub listed: bool,
    /// Shoppers cannot see a draft. It stays `upcoming` whatever its times.
    #[serde(default)]
    pub draft: bool,
    pub test: bool,
    pub mode: Mode,
    pub waitlist: bool,
    pub waitlist_size: WaitlistSize,
    pub turnstile: bool,
    pub invited_group: Option<Group>,
    pub public_from: Option<Timestamp>,
    #[serde(default)]
    pub products: Products,
    #[serde(default)]
    pub links: Vec<SaleLink>,
    pub price_note: Option<Name>,
    #[serde(default)]
    pub checkout: CheckoutKind,
    pub shipping: Option<Shipping>,
    #[serde(default)]
    pub automatic_tax: bool,
    #[serde(default)]
    pub limit_by: Vec<LimitBy>,
    /// In a waiting room. Null is 30 minutes before the start.
    pub room_opens_at: Option<Timestamp>,
    pub admit_per_minute: Option<AdmitPerMinute>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sale {
    pub id: SaleId,
    #[serde(flatten)]
    pub terms: Terms,
    pub status: Status,
    pub paused: bool,
    /// Rises with every change to the sale or its orders.
    pub version: u64,
    pub created_at: Timestamp,
    /// When the sale's free units went back to the shop.
    pub settled_at: Option<Timestamp>,
    /// Every order so far, whatever has become of it.
    pub order_count: u64,
    pub blocked_count: u64,
    /// Every entry so far, in the draw or on the waitlist.
    pub entries: u64,
    /// The entries that are in the queue for freed units.
    pub waiting: u64,
    /// Null unless the sale is a draw.
    pub draw: Option<Draw>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub sku: Sku,
    pub name: Name,
    pub price: Price,
    pub list_price: Option<Price>,
    pub limit_per_buyer: Option<Limit>,
    pub metadata: Option<Metadata>,
    pub product: Option<ProductId>,
    #[serde(default)]
    pub options: Options,
    pub image_url: Option<WebUrl>,
    /// Null if unlimited.
    pub total: Option<u64>,
    pub held: u64,
    /// Paid or shipped.
    pub sold: u64,
    /// `total` less `held` and `sold`. Null if unlimited.
    pub available: Option<u64>,
    /// The part of `available` that has just been freed, and has yet to be offered to the queue.
    pub for_waitlist: u64,
}

named_enum!(Status {
    Upcoming = "upcoming",
    Open = "open",
    Paused = "paused",
    SoldOut = "sold_out",
    Ended = "ended",
});

/// When a sale sells: from `starts_at` up to, but not including, `ends_at`, unless paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub paused: bool,
    /// A settled sale has ended, whatever the caller's clock says.
    pub settled: bool,
}

impl Window {
    pub fn status(self, now: Timestamp, has_units: bool) -> Status {
        if self.settled || now >= self.ends_at {
            Status::Ended
        } else if now < self.starts_at {
            Status::Upcoming
        } else if self.paused {
            Status::Paused
        } else if has_units {
            Status::Open
        } else {
            Status::SoldOut
        }
    }

    /// Refuses with `ended`, `not_started` or `paused`, in that order.
    pub fn check(self, now: Timestamp) -> Result<(), Problem> {
        match self.status(now, true) {
            Status::Upcoming => Err(Problem::not_started(now, self.starts_at)),
            Status::Ended => Err(Problem::new(
                Code::Ended,
                format!("the sale ended at {}", self.ends_at),
            )),
            Status::Paused => Err(Problem::new(Code::Paused, "the sale is paused")),
            Status::Open | Status::SoldOut => Ok(()),
        }
    }
}

/// What the rules need to know of an item, from the ledger or from the edge's snapshot.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub limit_per_buyer: Option<Limit>,
    pub available: Option<u64>,
    pub may_return: bool,
}

pub fn unknown_sku(line_index: usize, sku: &Sku) -> Problem {
    Problem::invalid(format!(
        "lines[{line_index}].sku: the sale has no item {:?}",
        sku.as_str()
    ))
}

/// [`check_basket`], for a sale that has no products.
pub fn check_units(
    lines: &[Line],
    owned: &[Line],
    limit: Limit,
    offer_of: impl Fn(&Sku) -> Option<Offer>,
) -> Result<(), Problem> {
    check_basket(lines, owned, limit, offer_of, |_| None)
}

/// Whether a buyer whose live orders have the lines `owned` may have all of `lines` too.
///
/// An unknown sku is `invalid_request`, and a limit `limit_reached`: an item's, then a product's,
/// then the sale's. Only if there is neither is a shortage `sold_out`, which names every item that
/// falls short.
pub fn check_basket<'a>(
    lines: &[Line],
    owned: &[Line],
    limit: Limit,
    offer_of: impl Fn(&Sku) -> Option<Offer>,
    product_of: impl Fn(&Sku) -> Option<&'a Product>,
) -> Result<(), Problem> {
    let is_past = |limit: Limit, counts: &dyn Fn(&Sku) -> bool| {
        let counted = lines.iter().chain(owned).filter(|line| counts(&line.sku));
        let units: u64 = counted.map(|line| u64::from(line.quantity.get())).sum();
        units > limit.get().into()
    };
    let mut short = Vec::new();
    let mut may_return = true;
    for (index, line) in lines.iter().enumerate() {
        let offer = offer_of(&line.sku).ok_or_else(|| unknown_sku(index, &line.sku))?;
        if let Some(limit) = offer.limit_per_buyer
            && is_past(limit, &|sku| *sku == line.sku)
        {
            return Err(Problem::item_limit_reached(limit, &line.sku));
        }
        if let Some(available) = offer.available
            && available < line.quantity.get().into()
        {
            short.push(line.sku.clone());
            may_return &= offer.may_return;
        }
    }
    let mut products: Vec<&Product> = Vec::new();
    for product in lines.iter().filter_map(|line| product_of(&line.sku)) {
        if products.iter().all(|seen| seen.id != product.id) {
            products.push(product);
        }
    }
    for product in products {
        let is_its_item = |sku: &Sku| product_of(sku).is_some_and(|it| it.id == product.id);
        if let Some(limit) = product.limit_per_buyer
            && is_past(limit, &is_its_item)
        {
            return Err(Problem::product_limit_reached(limit, product));
        }
    }
    if is_past(limit, &|_| true) {
        return Err(Problem::limit_reached(limit));
    }
    if short.is_empty() {
        Ok(())
    } else {
        Err(Problem::sold_out(short, may_return))
    }
}

/// Whether a buyer may join a waitlist, given what `check_units` said of buying the same lines.
pub fn check_joining(
    has_waitlist: bool,
    room: u64,
    buying: Result<(), Problem>,
) -> Result<(), Problem> {
    if !has_waitlist {
        return Err(Problem::wrong_state("the sale has no waitlist to join"));
    }
    match buying {
        Ok(()) => Err(Problem::wrong_state(
            "these units are on offer: ask for a link",
        )),
        Err(refusal) if refusal.code != Code::SoldOut => Err(refusal),
        Err(_) if room == 0 => Err(Problem::new(Code::WaitlistFull, "the waitlist is full")),
        Err(_) => Ok(()),
    }
}

impl Item {
    /// What the public can have.
    pub fn offer(&self) -> Offer {
        let may_return = self.total.is_some() && self.held + self.for_waitlist > 0;
        let available = self
            .available
            .map(|available| available.saturating_sub(self.for_waitlist));
        Offer {
            limit_per_buyer: self.limit_per_buyer,
            available,
            may_return,
        }
    }

    /// Brings `available` in line with the counters.
    pub fn recount(&mut self) {
        self.available = self
            .total
            .map(|total| total.saturating_sub(self.held + self.sold));
        self.for_waitlist = self.for_waitlist.min(self.available.unwrap_or(0));
    }
}

impl Sale {
    /// A sale in which nothing has happened yet.
    pub fn new(id: SaleId, terms: Terms, items: Vec<Item>, created_at: Timestamp) -> Self {
        Self {
            id,
            terms,
            status: Status::Upcoming,
            paused: false,
            version: 1,
            created_at,
            settled_at: None,
            order_count: 0,
            blocked_count: 0,
            entries: 0,
            waiting: 0,
            draw: None,
            items,
        }
    }

    pub fn window(&self) -> Window {
        let Terms {
            starts_at, ends_at, ..
        } = self.terms;
        Window {
            starts_at,
            ends_at,
            paused: self.paused,
            settled: self.settled_at.is_some(),
        }
    }

    pub fn status_at(&self, now: Timestamp) -> Status {
        if self.terms.draft {
            return Status::Upcoming;
        }
        let has_units = self
            .items
            .iter()
            .any(|item| item.offer().available != Some(0));
        self.window().status(now, has_units)
    }

    /// A sale settles once it has ended and its last hold is decided. A draw must be decided too,
    /// and have nothing left to offer its queue. A draft waits to be given new times.
    pub fn can_settle(&self, now: Timestamp) -> bool {
        self.settled_at.is_none()
            && !self.terms.draft
            && now >= self.terms.ends_at
            && self.items.iter().all(|item| item.held == 0)
            && self
                .draw
                .as_ref()
                .is_none_or(|draw| draw.phase == Phase::Decided)
            && !self.has_offers_due(now)
    }

    /// Whether a unit that is freed now is for the queue first.
    pub fn has_queue(&self) -> bool {
        !self.is_queue_closed()
            && (self.waiting > 0 || self.draw.as_ref().is_some_and(Draw::is_under_way))
    }

    /// Whether those who still wait have lost. A first-come sale sells nothing after its end.
    pub fn is_queue_closed(&self) -> bool {
        if self.settled_at.is_some() {
            return true;
        }
        match &self.draw {
            Some(draw) => draw.waitlist_closed,
            None => self.status == Status::Ended,
        }
    }

    /// When the draw's next step can be taken, if it has one left. A draft's has none yet.
    pub fn draw_due_at(&self) -> Option<Timestamp> {
        let draw = self
            .draw
            .as_ref()
            .filter(|draw| draw.phase != Phase::Decided && !self.terms.draft)?;
        Some(if draw.list_hash.is_some() {
            draw.draws_at
        } else {
            self.terms.ends_at
        })
    }

    pub fn has_offers_due(&self, now: Timestamp) -> bool {
        if self.items.iter().all(|item| item.for_waitlist == 0) {
            return false;
        }
        match &self.draw {
            Some(draw) => draw.phase == Phase::Decided,
            None => self.window().check(now).is_ok(),
        }
    }

    /// How many more buyers can join the waitlist.
    pub fn waitlist_room(&self) -> u64 {
        if !self.terms.waitlist {
            return 0;
        }
        let size = u64::from(self.terms.waitlist_size.get());
        let places_left = size.saturating_sub(self.waiting);
        let entries_left = limits::ENTRIES.saturating_sub(self.entries);
        places_left.min(entries_left)
    }

    pub fn item(&self, sku: &Sku) -> Option<&Item> {
        self.items.iter().find(|item| item.sku == *sku)
    }

    pub fn position(&self, sku: &Sku) -> Option<usize> {
        self.items.iter().position(|item| item.sku == *sku)
    }

    pub fn product_of(&self, sku: &Sku) -> Option<&Product> {
        if self.terms.products.is_empty() {
            return None;
        }
        self.terms.products.find(self.item(sku)?.product.as_ref()?)
    }

    pub fn check_units(&self, lines: &[Line], owned: &[Line]) -> Result<(), Problem> {
        check_basket(
            lines,
            owned,
            self.terms.limit_per_buyer,
            |sku| self.item(sku).map(Item::offer),
            |sku| self.product_of(sku),
        )
        .map_err(|refusal| refusal.with_waitlist(self.waitlist_room() > 0))
    }
}

/// The result of recounting a sale.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Audit {
    pub ok: bool,
    pub problems: Vec<String>,
    /// What an operator should know, though no promise is broken.
    pub warnings: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_includes_its_start_and_not_its_end() {
        let at = Timestamp::from_ms;
        let window = Window {
            starts_at: at(10),
            ends_at: at(20),
            paused: false,
            settled: false,
        };
        let codes =
            |window: Window| [9, 10, 19, 20].map(|ms| window.check(at(ms)).err().map(|p| p.code));
        assert_eq!(
            codes(window),
            [Some(Code::NotStarted), None, None, Some(Code::Ended)]
        );
        assert_eq!(
            codes(Window {
                paused: true,
                ..window
            })[1],
            Some(Code::Paused)
        );
        assert_eq!(
            codes(Window {
                settled: true,
                ..window
            })[1],
            Some(Code::Ended)
        );
    }

    #[test]
    fn units_are_checked_against_both_limits_and_every_lines_stock() {
        let lines = |text: &str| -> Vec<Line> {
            let line = |word: &str| Line {
                sku: word[..1].parse().unwrap(),
                quantity: word[1..].parse().unwrap(),
            };
            text.split_whitespace().map(line).collect()
        };
        let offer_of = |sku: &Sku| match sku.as_str() {
            "a" => Some(Offer {
                limit_per_buyer: Some(2.try_into().unwrap()),
                available: None,
                may_return: false,
            }),
            "b" => Some(Offer {
                limit_per_buyer: None,
                available: Some(1),
                may_return: true,
            }),
            _ => None,
        };
        for (asked, owned, expected) in [
            ("a2 b1", "", None),
            ("a1", "a1 b1", None),
            ("a2", "a1", Some(Code::LimitReached)),
            ("a1", "b3", Some(Code::LimitReached)),
            ("a1 b2", "", Some(Code::SoldOut)),
            ("z1", "", Some(Code::InvalidRequest)),
        ] {
            let found = check_units(
                &lines(asked),
                &lines(owned),
                3.try_into().unwrap(),
                offer_of,
            );
            assert_eq!(
                found.err().map(|p| p.code),
                expected,
                "{asked} with {owned}"
            );
        }
    }
}
