//! What the shoppers typed and were told.

use std::collections::{BTreeMap, HashMap, HashSet};

use clap::ValueEnum;

#[derive(Clone, Default)]
pub struct Journal {
    /// The sessions whose address a shopper was given.
    pub pages: HashSet<String>,
    /// By payment.
    pub payers: HashMap<String, Payer>,
    /// By order: when its shopper first heard that it is paid.
    pub told_paid_at_ms: HashMap<String, i64>,
    pub tallies: Tallies,
}

#[derive(Clone)]
pub struct Payer {
    pub card: String,
    /// The same for every spelling of one address.
    pub house: usize,
    /// What the page showed, with shipping.
    pub total: u64,
}

/// What a run came to try. These show that the drill was not idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Tally {
    /// Those that a shopper heard of.
    Wins,
    Orders,
    Pages,
    Authorisations,
    Captures,
    /// For an order that had lapsed or been cancelled, and took its unit again.
    LateAuthorisationsTaken,
    ReleasedAsSoldOut,
    ReleasedForCard,
    ReleasedForAddress,
    ReleasedAfterStaffCancelled,
    Declined,
    PaidAfterDecline,
    Refunds,
    RefundsFailedLater,
    LeftWithStaff,
    ToldPaid,
    ReportsLost,
    ReportsDelivered,
    Outages,
    KillsAtRandom,
}

pub type Tallies = BTreeMap<Tally, u64>;

impl Journal {
    pub fn count(&mut self, tally: Tally, number: u64) {
        *self.tallies.entry(tally).or_default() += number;
    }
}
