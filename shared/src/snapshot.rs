//! What shoppers may know of a sale, and the snapshot of it that the edge keeps.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checkout::{CheckoutKind, LimitBy, Shipping};
use crate::draw::{Draw, Mode, Phase};
use crate::ids::{ProductId, SaleId, Sku};
use crate::interest::MarkKey;
use crate::order::Line;
use crate::problem::{Code, Problem};
use crate::product::{self, Options, Product, Products, SaleLink};
use crate::room::RoomSnapshot;
use crate::sale::{Offer, Sale, Status, Window, check_basket};
use crate::timestamp::Timestamp;
use crate::values::{
    AdmitPerMinute, CooldownSeconds, Currency, Description, Group, HoldSeconds, Limit, Name, Price,
    WaitlistSize, WebUrl,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PublicSale {
    pub id: SaleId,
    /// Tells the sale from a deleted one that had the same id.
    #[serde(default)]
    pub created_at: Option<Timestamp>,
    pub title: Name,
    pub description: Option<Description>,
    pub image_url: Option<WebUrl>,
    pub currency: Currency,
    pub currency_exponent: u8,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub limit_per_buyer: Limit,
    pub pay_within_seconds: HoldSeconds,
    pub cooldown_seconds: Option<CooldownSeconds>,
    pub show_winners: bool,
    pub test: bool,
    pub turnstile: bool,
    pub invited_group: Option<Group>,
    pub public_from: Option<Timestamp>,
    pub mode: Mode,
    pub waitlist: bool,
    pub waitlist_size: WaitlistSize,
    /// Whether a buyer who hears `sold_out` can join the waitlist now.
    pub waitlist_open: bool,
    pub entries: u64,
    pub waiting: u64,
    /// Null unless the sale is a draw.
    pub draw: Option<Draw>,
    pub status: Status,
    /// Each has at least one item.
    #[serde(default)]
    pub products: Products,
    #[serde(default)]
    pub links: Vec<SaleLink>,
    pub price_note: Option<Name>,
    #[serde(default)]
    pub checkout: CheckoutKind,
    pub shipping: Option<Shipping>,
    #[serde(default)]
    pub limit_by: Vec<LimitBy>,
    /// Null unless the sale is a waiting room.
    pub room_opens_at: Option<Timestamp>,
    pub admit_per_minute: Option<AdmitPerMinute>,
    pub items: Vec<PublicItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PublicItem {
    pub sku: Sku,
    pub name: Name,
    pub price: Price,
    pub list_price: Option<Price>,
    pub limit_per_buyer: Option<Limit>,
    pub product: Option<ProductId>,
    #[serde(default)]
    pub options: Options,
    pub image_url: Option<WebUrl>,
    /// Null if unlimited.
    pub total: Option<u64>,
    /// Null if unlimited.
    pub available: Option<u64>,
    /// Whether some units are held but unpaid, and so could come back.
    pub may_return: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub sale: PublicSale,
    pub paused: bool,
    pub settled: bool,
    pub waitlist_room: u64,
    /// When the list of blocked buyers last changed, unless it is empty.
    pub blocked_at: Option<Timestamp>,
    /// For each item, how many buyers a second the origin reckons are asking for it.
    pub crowd: Vec<f64>,
    /// The sale's version in the ledger. An origin that does not send it gives 0.
    #[serde(default)]
    pub version: u64,
    /// How long before its answer the origin began the read of the ledger that last confirmed this.
    #[serde(default)]
    pub age_ms: u64,
    /// Every order so far. An origin that keeps no rosters does not send it.
    #[serde(default)]
    pub order_count: Option<u64>,
    /// In a waiting room's own snapshot, and not in a listing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<Box<RoomSnapshot>>,
    /// In a sale's own snapshot, from an origin that counts who asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark_key: Option<MarkKey>,
}

/// The sales that shoppers see in the list, sorted by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub sales: Vec<Snapshot>,
}

/// Every sale that the edge may be asked about, sorted, so that an unknown id ends at the edge.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Index {
    pub sales: Vec<SaleId>,
    /// Whether the origin can send mail, and so sign shoppers in by it.
    #[serde(default)]
    pub has_mail: bool,
}

impl PublicSale {
    /// The picture that stands for the sale: its own, or else the first of a product, or else of an
    /// item.
    pub fn picture(&self) -> Option<&WebUrl> {
        let of_items = self.items.iter().flat_map(|item| &item.image_url);
        product::picture(self.image_url.as_ref(), &self.products, of_items)
    }

    fn item(&self, sku: &Sku) -> Option<&PublicItem> {
        self.items.iter().find(|item| item.sku == *sku)
    }

    fn product_of(&self, sku: &Sku) -> Option<&Product> {
        if self.products.is_empty() {
            return None;
        }
        self.products.find(self.item(sku)?.product.as_ref()?)
    }
}

impl PublicItem {
    pub const fn offer(&self) -> Offer {
        Offer {
            limit_per_buyer: self.limit_per_buyer,
            available: self.available,
            may_return: self.may_return,
        }
    }
}

impl Snapshot {
    pub fn new(sale: &Sale, crowd: Vec<f64>) -> Self {
        let items = sale.items.iter().map(|item| PublicItem {
            sku: item.sku.clone(),
            name: item.name.clone(),
            price: item.price,
            list_price: item.list_price,
            limit_per_buyer: item.limit_per_buyer,
            product: item.product.clone(),
            options: item.options.clone(),
            image_url: item.image_url.clone(),
            total: item.total,
            available: item.offer().available,
            may_return: item.offer().may_return,
        });
        let mut snapshot = Self::without_items(sale);
        snapshot.sale.items = items.collect();
        snapshot.sale.products = sale.terms.products.with_items(&sale.items);
        snapshot.crowd = crowd;
        snapshot
    }

    pub(crate) fn without_items(sale: &Sale) -> Self {
        let terms = sale.terms.clone();
        let room_opens_at = (terms.mode == Mode::WaitingRoom).then(|| terms.room_opening());
        let public = PublicSale {
            id: sale.id.clone(),
            created_at: Some(sale.created_at),
            title: terms.title,
            description: terms.description,
            image_url: terms.image_url,
            currency: terms.currency,
            currency_exponent: terms.currency_exponent,
            starts_at: terms.starts_at,
            ends_at: terms.ends_at,
            limit_per_buyer: terms.limit_per_buyer,
            pay_within_seconds: terms.pay_within_seconds,
            cooldown_seconds: terms.cooldown_seconds,
            show_winners: terms.show_winners,
            test: terms.test,
            turnstile: terms.turnstile,
            invited_group: terms.invited_group,
            public_from: terms.public_from,
            mode: terms.mode,
            waitlist: terms.waitlist,
            waitlist_size: terms.waitlist_size,
            waitlist_open: false,
            entries: sale.entries,
            waiting: sale.waiting,
            draw: sale.draw.clone(),
            status: sale.status,
            products: Products::default(),
            links: terms.links,
            price_note: terms.price_note,
            checkout: terms.checkout,
            shipping: terms.shipping,
            limit_by: terms.limit_by,
            room_opens_at,
            admit_per_minute: terms.admit_per_minute,
            items: Vec::new(),
        };
        Self {
            sale: public,
            paused: sale.paused,
            settled: sale.settled_at.is_some(),
            waitlist_room: sale.waitlist_room(),
            blocked_at: None,
            crowd: Vec::new(),
            version: sale.version,
            age_ms: 0,
            order_count: Some(sale.order_count),
            room: None,
            mark_key: None,
        }
    }

    pub fn window(&self) -> Window {
        let PublicSale {
            starts_at, ends_at, ..
        } = self.sale;
        Window {
            starts_at,
            ends_at,
            paused: self.paused,
            settled: self.settled,
        }
    }

    /// By the caller's clock, so that the sale opens on time however old the snapshot is.
    pub fn status_at(&self, now: Timestamp) -> Status {
        let has_units = self.sale.items.iter().any(|item| item.available != Some(0));
        self.window().status(now, has_units)
    }

    /// The sale with its status by the caller's clock.
    pub fn sale_at(&self, now: Timestamp) -> PublicSale {
        let status = self.status_at(now);
        let waitlist_open =
            self.waitlist_room > 0 && matches!(status, Status::Open | Status::SoldOut);
        PublicSale {
            status,
            waitlist_open,
            draw: self.draw_when(status),
            ..self.sale.clone()
        }
    }

    /// A draw closes when its sale ends, whether or not the ledger has said so yet.
    pub(crate) fn draw_when(&self, status: Status) -> Option<Draw> {
        let mut draw = self.sale.draw.clone()?;
        if draw.phase == Phase::Open && status == Status::Ended {
            draw.phase = Phase::Closed;
        }
        Some(draw)
    }

    /// When the sale opens to a buyer in these groups. For one who is not invited that is when it
    /// opens to the public, if it ever does.
    pub fn opening_for(&self, groups: &[String]) -> Option<Timestamp> {
        match &self.sale.invited_group {
            Some(invited) if groups.iter().all(|group| group != invited.as_str()) => {
                self.sale.public_from
            }
            _ => Some(self.sale.starts_at),
        }
    }

    /// Whether the sale is open to a buyer in these groups. One to whom it never opens hears
    /// `not_invited`.
    pub fn check_window(&self, groups: &[String], now: Timestamp) -> Result<(), Problem> {
        let Some(starts_at) = self.opening_for(groups) else {
            return Err(Problem::new(
                Code::NotInvited,
                "this sale is for invited buyers only",
            ));
        };
        let window = Window {
            starts_at,
            ..self.window()
        };
        window.check(now)
    }

    pub fn position(&self, sku: &Sku) -> Option<usize> {
        self.sale.items.iter().position(|item| item.sku == *sku)
    }

    /// As much of the ledger's check as can be made without knowing the buyer's orders.
    pub fn check_units(&self, lines: &[Line]) -> Result<(), Problem> {
        check_basket(
            lines,
            &[],
            self.sale.limit_per_buyer,
            |sku| self.sale.item(sku).map(PublicItem::offer),
            |sku| self.sale.product_of(sku),
        )
        .map_err(|refusal| refusal.with_waitlist(self.waitlist_room > 0))
    }
}
