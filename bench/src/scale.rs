//! Orders a second with many orders stored and with many sales at once, and the back office's reads
//! and exports with many stored.

mod exports;
mod ledger;
mod reads;

use crate::contender::{Contender, Setup};
use crate::lineup::Lineup;
use crate::orders::{self, Traffic};
use crate::report::{RATE, Report};
use crate::stand::Stand;
use ledger::Ledger;

/// Enough for a full page of a list at either end.
pub const FEWEST_STORED: u32 = 200;
const SCALE: &str = "Orders at scale";
const PLAIN: &str = "One sale, nothing stored";
const FULL: &str = "Many orders stored";
const MANY_SALES: &str = "100 sales at once";

/// The ways to be large that a run measures.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// How many orders.
    pub stored: Option<u32>,
    pub many_sales: bool,
}

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup, sizes: Sizes) {
    let many = Setup {
        sales: 100,
        ..Setup::default()
    };
    if lineup == Lineup::OtherBinary {
        for contender in lineup.turns(stand.rounds, &[]) {
            let sample = orders::round(stand, contender, &many, Traffic::Crowd).await;
            report.add(MANY_SALES, contender.title(), sample);
        }
        lineup.compare_binaries(report, "vs_other_100_sales", MANY_SALES, RATE);
        return;
    }

    let mut larger = Vec::new();
    if let Some(orders) = sizes.stored {
        fill_and_read(stand, report, orders).await;
        report.figure("stored_orders", orders.into());
        let full = Setup {
            database: "full",
            ..Setup::default()
        };
        larger.push((FULL, "at_scale_stored", full));
    }
    if sizes.many_sales {
        larger.push((MANY_SALES, "at_scale_sales", many));
    }
    let plain = Setup::default();
    for _ in 0..stand.rounds {
        let rows = larger.iter().map(|(row, _, setup)| (*row, setup));
        for (row, setup) in [(PLAIN, &plain)].into_iter().chain(rows) {
            let sample = orders::round(stand, Contender::Product, setup, Traffic::Crowd).await;
            report.add(SCALE, row, sample);
        }
    }
    let mut lowest = f64::MAX;
    for (row, key, _) in larger {
        let ratio = report.median(SCALE, row, RATE) / report.median(SCALE, PLAIN, RATE);
        report.figure(key, ratio);
        lowest = lowest.min(ratio);
    }
    if sizes.stored.is_some() && sizes.many_sales {
        report.figure("at_scale", lowest);
    }
}

/// Leaves the large ledger in the database `full`.
async fn fill_and_read(stand: &mut Stand, report: &mut Report, orders: u32) {
    let small = Ledger::fill(stand, "small", (orders / 100).max(FEWEST_STORED)).await;
    let large = Ledger::fill(stand, "full", orders).await;
    reads::run(stand, report, small, large).await;
    exports::run(stand, report, small, large).await;
}
