//! The sale and the crowds that the waiting room is tried with.

use doorbuster_shared::{draw::Mode, sale::Sale, sale_input::NewSale, timestamp::Timestamp};
use serde::Serialize;
use serde_json::json;

pub const START_MS: i64 = 1_000_000;
/// Shoppers come at any time in a span of this length.
pub const GATHERING_MS: i64 = 60_000;
/// Most sizes have sold out by the time that the first hold lapses.
pub const HOLD_MS: i64 = 120_000;

pub const SIZES: usize = 6;
/// Each size's percentage of the units.
const STOCK: [u32; SIZES] = [8, 17, 25, 25, 17, 8];
/// The percentage of the shoppers who want it.
pub const DEMAND: [u32; SIZES] = [3, 12, 35, 28, 14, 8];

#[derive(Clone, Copy, Serialize)]
pub struct Scenario {
    pub name: &'static str,
    pub mode: Mode,
    pub waitlist: bool,
    pub admit_per_minute: Option<u32>,
    pub units: u32,
    pub shoppers: u32,
    /// The share of the shoppers who are scripts. The others are people.
    pub scripts: f64,
    pub scripts_take_any_size: bool,
    /// The share of the people who join, and are gone by the start.
    pub no_shows: f64,
    /// The share of the people whose tab sleeps for a while around the start.
    pub sleepers: f64,
    /// The share of the people who come after the shuffle, behind the crowd.
    pub stragglers: f64,
    /// When the crowd begins to gather, counted from the start.
    pub gathers_from_ms: i64,
    /// The share of the orders that are never paid.
    pub lapses: f64,
    pub isolates: usize,
    pub data_centres: usize,
}

/// The one that the targets are for.
pub const ROOM: Scenario = Scenario {
    name: "Waiting room",
    mode: Mode::WaitingRoom,
    waitlist: true,
    admit_per_minute: None,
    units: 1_000,
    shoppers: 1_000_000,
    scripts: 0.1,
    scripts_take_any_size: false,
    no_shows: 0.0,
    sleepers: 0.1,
    stragglers: 0.05,
    gathers_from_ms: -GATHERING_MS,
    lapses: 0.15,
    isolates: 2_000,
    data_centres: 100,
};

pub const NO_SHOWS: [f64; 3] = [0.0, 0.5, 0.9];

impl Scenario {
    /// The same stock, and as many shoppers to an isolate. Only the front of a line ever buys, so
    /// this shows who wins as well as the whole crowd does.
    pub const fn at_a_tenth(self) -> Self {
        Self {
            shoppers: self.shoppers / 10,
            isolates: self.isolates / 10,
            data_centres: self.data_centres / 10,
            ..self
        }
    }

    /// It ends at the sell-out, so its scripts do not even get the units that come back.
    pub const fn first_come(self) -> Self {
        Self {
            name: "First-come",
            mode: Mode::FirstCome,
            waitlist: false,
            lapses: 0.0,
            ..self
        }
    }

    pub const fn with_any_size(self) -> Self {
        Self {
            name: "Waiting room, scripts take any size",
            scripts_take_any_size: true,
            ..self
        }
    }

    pub const fn without_waitlist(self) -> Self {
        Self {
            name: "Waiting room, `waitlist` off",
            waitlist: false,
            ..self
        }
    }

    pub const fn with_late_crowd(self, name: &'static str, gathers_from_ms: i64) -> Self {
        Self {
            name,
            gathers_from_ms,
            stragglers: 0.0,
            ..self
        }
    }

    pub const fn paced(self, admit_per_minute: u32) -> Self {
        Self {
            name: "With `admit_per_minute`",
            admit_per_minute: Some(admit_per_minute),
            ..self
        }
    }

    /// Everyone is there and awake, so that everyone can hear the call.
    pub const fn with_small_crowd(self, shoppers: u32) -> Self {
        Self {
            name: "Small crowd",
            shoppers,
            no_shows: 0.0,
            sleepers: 0.0,
            stragglers: 0.0,
            lapses: 0.0,
            ..self
        }
    }

    pub fn stock(self, size: usize) -> u32 {
        self.units * STOCK[size] / 100
    }

    /// Its items are named by their positions.
    pub fn sale(self) -> Sale {
        let at = Timestamp::from_ms;
        let item = |size: usize| {
            let stock = self.stock(size);
            json!({"sku": size.to_string(), "name": "N", "price": 1, "stock": stock})
        };
        let fields = json!({
            "id": "s", "title": "T", "currency": "EUR", "mode": self.mode,
            "starts_at": at(START_MS), "ends_at": at(9 * START_MS),
            "pay_within_seconds": HOLD_MS / 1_000,
            "waitlist": self.waitlist, "admit_per_minute": self.admit_per_minute,
            "items": (0..SIZES).map(item).collect::<Vec<_>>(),
        });
        let new_sale: NewSale = serde_json::from_value(fields).unwrap();
        let (id, terms, items) = new_sale.into_parts(2).unwrap();
        Sale::new(id, terms, items, at(0))
    }
}
