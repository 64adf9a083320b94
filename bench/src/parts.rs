//! The parts of the benchmark, and which of them a run takes.

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::lineup::Lineup;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Part {
    /// Short for hot-item, refusals and lone
    Orders,
    /// Orders a second on one item, against every baseline
    HotItem,
    /// Sold-out refusals a second
    Refusals,
    /// A lone buyer's latency
    Lone,
    /// Payments a second, against purchases
    Payments,
    /// Purchases and payments at once
    Mixed,
    /// Orders bought, paid and announced by webhook
    WholeLife,
    /// Webhooks to a shop that hangs on one in 50
    Hangs,
    /// The CPU time of 2,000 idle sales
    Idle,
    /// The latency of a buyer who has 4,000 orders
    Regular,
    /// Short for stored and many-sales
    Scale,
    /// Orders a second with 1,000,000 stored, and searching, listing and exporting those
    Stored,
    /// Orders a second in 100 sales at once
    ManySales,
    /// Entries a second, and deciding and verifying a draw of 1,000,000
    Draw,
    /// Links a second against a JavaScript Worker, and the share of a crowd that reaches the origin
    Edge,
    /// The edge's memory over 1,000,000 requests
    Memory,
    /// Overload, mass expiry, and how soon an outage or a freed unit shows
    Operations,
    /// Admission across 2,000 simulated isolates
    Simulation,
    /// The waiting room, with 1,000,000 simulated shoppers
    Room,
}

use Part::*;

/// What `--against` compares unless `--only` says otherwise.
const COMPARED: [Part; 5] = [HotItem, Lone, Payments, WholeLife, ManySales];
/// These run only this checkout's binary.
const NEVER_COMPARED: [Part; 7] = [Stored, Draw, Edge, Memory, Operations, Simulation, Room];

/// The parts that `only` names, with its short forms spelled out.
pub fn choose(only: &[Part], lineup: Lineup) -> Result<Vec<Part>> {
    let is_comparing = lineup == Lineup::OtherBinary;
    let named = match only {
        [] if is_comparing => &COMPARED,
        [] => Part::value_variants(),
        _ => only,
    };
    let mut parts = Vec::new();
    for &part in named {
        match part {
            Orders => parts.extend([HotItem, Refusals, Lone]),
            Scale => parts.extend([Stored, ManySales]),
            _ => parts.push(part),
        }
    }
    let uncompared = parts.iter().find(|part| NEVER_COMPARED.contains(part));
    if is_comparing && let Some(part) = uncompared.and_then(Part::to_possible_value) {
        bail!("--against cannot compare the part `{}`", part.get_name());
    }
    Ok(parts)
}
