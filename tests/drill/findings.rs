//! What a run can find wrong. Each kind of finding adds to one count, and a run passes with zero in
//! every count.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;

/// `ValueEnum` is derived for its list of every variant, which the control goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Finding {
    /// Units past an item's stock, in the orders as they are now.
    PastStock,
    /// The same, at the worst moment of the replayed events.
    PastStockEarlier,
    PastBuyersLimit,
    WinNotStored,
    PaymentNotStored,
    RestockNotStored,
    EntryOutOfTurn,
    ThresholdFell,
    /// A ticket that had been told of its call was later told to wait for the same item.
    CallWithdrawn,
    TicketRefused,
    /// For a ticket that still waits, for another buyer's, or for none.
    LinkWithoutCall,
    WonTwice,
    WonAfterFinalRefusal,
    OrderNotAskedFor,
    PaymentStoredTwice,
    RestockAppliedTwice,
    EventTwice,
    /// The ledger's order has another buyer than its link.
    OtherBuyerStored,
    OtherLinesStored,
    /// An answer showed another id, buyer or lines than its link.
    OtherOrderShown,
    EventMissing,
    /// The last event shows another state than the order has.
    EventOutOfDate,
    UnitNotOnOffer,
    /// A buyer heard `sold_out` after an earlier one had seen the restock.
    StaleSellOut,
    EntryNotServed,
    PaymentNotFound,
    OrderPageNotFound,
    PaymentLate,
    SellingNotBack,
    PayingNotBack,
    PauseNotBack,
    GateNotBack,
    ReadinessUntrue,
    /// The sales list failed, and with it every sale's shop window.
    ListingDown,
    /// Shoppers wait for an item that has free units, and nobody is called.
    LineStalled,
    /// A large crowd's batches met none of the faults.
    NoOverlap,
    /// Nobody in a waiting room bought when they were called.
    NoWinFromCall,
}

pub const COUNTS: [&str; 10] = [
    "oversold",
    "lost",
    "jumped",
    "doubled",
    "altered",
    "unannounced",
    "stranded",
    "unpaid",
    "unrecovered",
    "untried",
];

impl Finding {
    pub fn count(self) -> &'static str {
        use Finding::*;
        match self {
            PastStock | PastStockEarlier | PastBuyersLimit => "oversold",
            WinNotStored | PaymentNotStored | RestockNotStored | EntryOutOfTurn => "lost",
            ThresholdFell | CallWithdrawn | TicketRefused => "lost",
            LinkWithoutCall => "jumped",
            WonTwice | WonAfterFinalRefusal | OrderNotAskedFor => "doubled",
            PaymentStoredTwice | RestockAppliedTwice | EventTwice => "doubled",
            OtherBuyerStored | OtherLinesStored | OtherOrderShown => "altered",
            EventMissing | EventOutOfDate => "unannounced",
            UnitNotOnOffer | StaleSellOut | EntryNotServed => "stranded",
            PaymentNotFound | OrderPageNotFound | PaymentLate => "unpaid",
            SellingNotBack | PayingNotBack | PauseNotBack | GateNotBack | ReadinessUntrue
            | ListingDown | LineStalled => "unrecovered",
            NoOverlap | NoWinFromCall => "untried",
        }
    }
}

#[derive(Clone, Default)]
pub struct Findings {
    /// How many of each kind, with a description of the first.
    found: BTreeMap<Finding, (i64, String)>,
    pub wins: usize,
    /// The wins that came from a draw or a waitlist.
    pub from_entries: usize,
    pub rejected: usize,
    pub payments: usize,
    /// Of a waiting room: those who joined, those who heard that they were called, and their wins.
    pub tickets: usize,
    pub calls: usize,
    pub from_calls: usize,
}

impl Findings {
    pub fn add(&mut self, finding: Finding, example: impl fmt::Display) {
        self.add_many(finding, 1, example);
    }

    /// Adds nothing unless `number` is above zero.
    pub fn add_many(&mut self, finding: Finding, number: i64, example: impl fmt::Display) {
        if number > 0 {
            self.found
                .entry(finding)
                .or_insert_with(|| (0, example.to_string()))
                .0 += number;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (&finding, (number, example)) in &other.found {
            self.add_many(finding, *number, example);
        }
        self.wins += other.wins;
        self.from_entries += other.from_entries;
        self.rejected += other.rejected;
        self.payments += other.payments;
        self.tickets += other.tickets;
        self.calls += other.calls;
        self.from_calls += other.from_calls;
    }

    pub fn has(&self, finding: Finding) -> bool {
        self.found.contains_key(&finding)
    }

    /// One of [`COUNTS`].
    pub fn count(&self, name: &str) -> i64 {
        self.found
            .iter()
            .filter(|(finding, _)| finding.count() == name)
            .map(|(_, (number, _))| number)
            .sum()
    }

    pub fn is_clean(&self) -> bool {
        self.found.is_empty()
    }
}

/// One line of totals, and one more for each kind of finding.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            found,
            wins,
            from_entries,
            rejected,
            payments,
            tickets,
            calls,
            from_calls,
        } = self;
        let verdict = if self.is_clean() {
            "zero in every count"
        } else {
            "not zero"
        };
        write!(
            f,
            "{verdict} ({wins} wins, {from_entries} of them by entry, {rejected} rejected, \
             {payments} payments)"
        )?;
        if *tickets > 0 {
            write!(
                f,
                "; in a waiting room, {tickets} tickets, {calls} called, {from_calls} bought"
            )?;
        }
        for (finding, (number, example)) in found {
            write!(
                f,
                "\n    {} {number}, {finding:?}: {example}",
                finding.count()
            )?;
        }
        Ok(())
    }
}
