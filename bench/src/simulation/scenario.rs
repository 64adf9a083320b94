//! The sales and crowds that are simulated.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Scenario {
    pub name: &'static str,
    pub expected_buyers: Option<u32>,
    pub shoppers: u32,
    /// Shared evenly among the items.
    pub units: u32,
    /// The first is wanted twice as often as the second, three times as often as the third, and so
    /// on.
    pub items: u32,
    /// The share of the shoppers who have the page open. The others are scripts.
    pub on_page: f64,
    /// The share of the shoppers who try to buy.
    pub buying: f64,
    /// Buyers who ask for links as fast as the throttle lets them, and never use one.
    pub hoarders: u32,
    /// Clients that each read the sale 1,000 times a second, through every isolate. Every other one
    /// has a login.
    pub flooders: u32,
    /// Whether the shoppers are the public of a sale that opened to members long before.
    pub is_second_start: bool,
    pub origins: usize,
    pub isolates: usize,
    pub data_centres: usize,
}

/// The one that `origin_share_unsized` is from.
pub const UNSIZED: Scenario = Scenario {
    name: "As above",
    expected_buyers: None,
    shoppers: 1_000_000,
    units: 1_000,
    items: 1,
    on_page: 1.0,
    buying: 1.0,
    hoarders: 0,
    flooders: 0,
    is_second_start: false,
    origins: 1,
    isolates: 2_000,
    data_centres: 100,
};

pub const SMALL: Scenario = Scenario {
    name: "150 shoppers, 100 units",
    shoppers: 150,
    units: 100,
    ..UNSIZED
};

pub fn all() -> Vec<Scenario> {
    let hinted = |buyers, scenario| Scenario {
        expected_buyers: Some(buyers),
        ..scenario
    };
    let scripts = Scenario {
        name: "All are scripts",
        on_page: 0.0,
        ..UNSIZED
    };
    vec![
        UNSIZED,
        hinted(1_000_000, UNSIZED),
        hinted(10_000, UNSIZED),
        hinted(100_000_000, UNSIZED),
        Scenario {
            name: "200 hoarders, 10 flooders",
            hoarders: 200,
            flooders: 10,
            ..UNSIZED
        },
        Scenario {
            name: "4 origins",
            origins: 4,
            ..UNSIZED
        },
        Scenario {
            name: "The public, after early access",
            is_second_start: true,
            ..UNSIZED
        },
        Scenario {
            name: "50 items, unevenly wanted",
            items: 50,
            ..UNSIZED
        },
        Scenario {
            name: "1 in 100 buys",
            buying: 0.01,
            ..UNSIZED
        },
        Scenario {
            name: "4 in 5 are scripts",
            on_page: 0.2,
            ..UNSIZED
        },
        scripts,
        hinted(1_000_000, scripts),
        Scenario {
            name: "100,000 shoppers, 95,000 units",
            shoppers: 100_000,
            units: 95_000,
            ..UNSIZED
        },
        SMALL,
        hinted(15_000, SMALL),
        Scenario {
            name: "150 shoppers, 100 units, 10 flooders",
            flooders: 10,
            ..SMALL
        },
    ]
}
