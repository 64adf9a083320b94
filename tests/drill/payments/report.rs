//! What the payment drill prints.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;

use super::evidence::{Event, Evidence};
use super::findings::{Finding, Findings};
use super::journal::{Journal, Tallies, Tally, Tally::*};
use super::points::{self, Moment, Point, Step};

pub struct Report {
    pub seed: u64,
    pub took: Duration,
    pub kills: Vec<Point>,
    pub tallies: Tallies,
    pub findings: Findings,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.findings.is_clean() {
            "the books agree"
        } else {
            "FAILED"
        };
        let tally = |tally| self.tallies.get(&tally).unwrap_or(&0);
        write!(
            f,
            "seed {}, {:.0} s: {verdict} ({} orders, {} captures, {} refunds, {} aimed kills){}",
            self.seed,
            self.took.as_secs_f64(),
            tally(Orders),
            tally(Captures),
            tally(Refunds),
            self.kills.len(),
            self.findings,
        )
    }
}

/// Adds what became of the run's orders and payments to its tallies.
pub fn count_outcomes(evidence: &Evidence, journal: &mut Journal) {
    let orders_with = |test: &dyn Fn(&Event) -> bool| {
        let has_one = |id: &String| evidence.events.iter().any(|it| it.order == *id && test(it));
        evidence.orders.iter().filter(|it| has_one(&it.id)).count()
    };
    let released = |field: &str, value: &str| {
        orders_with(&|it| it.charge["stage"] == "released" && it.charge[field] == value)
    };
    let is_declined =
        |it: &Event| it.charge["stage"] == "released" && it.charge["failure"].is_string();
    let is_late = |it: &Event| it.kind == "order.held" && it.charge["stage"] == "authorised";
    let is_paid_anew = |it: &Event| it.kind == "order.paid" && it.charge["session"]["number"] != 1;
    let captures = evidence.payments.iter().filter(|it| it.captured > 0);
    let refunds = evidence.payments.iter().flat_map(|it| &it.refunds);
    let failed_refunds = refunds.clone().filter(|it| it.status == "failed");
    let with_staff = evidence.orders.iter().filter(|it| it.has_failed_refund());
    for (tally, number) in [
        (Orders, evidence.orders.len()),
        (Pages, evidence.pages.len()),
        (Authorisations, journal.payers.len()),
        (Captures, captures.count()),
        (LateAuthorisationsTaken, orders_with(&is_late)),
        (ReleasedAsSoldOut, released("reason", "sold_out")),
        (ReleasedForCard, released("limit_by", "card")),
        (ReleasedForAddress, released("limit_by", "address")),
        (
            ReleasedAfterStaffCancelled,
            released("reason", "cancelled_by_operator"),
        ),
        (Declined, orders_with(&is_declined)),
        (PaidAfterDecline, orders_with(&is_paid_anew)),
        (Refunds, refunds.count()),
        (RefundsFailedLater, failed_refunds.count()),
        (LeftWithStaff, with_staff.count()),
        (ToldPaid, journal.told_paid_at_ms.len()),
    ] {
        journal.count(tally, number as u64);
    }
}

fn kills_at(reports: &[Report], point: Point) -> usize {
    let kills = reports.iter().flat_map(|report| &report.kills);
    kills.filter(|&&kill| kill == point).count()
}

fn sum_of(reports: &[Report], tally: Tally) -> u64 {
    reports.iter().filter_map(|it| it.tallies.get(&tally)).sum()
}

/// The points with no kill, and the tallies that are zero.
pub fn untried(reports: &[Report]) -> Vec<String> {
    let mut untried = Vec::new();
    for point in points::all() {
        if kills_at(reports, point) == 0 {
            untried.push(format!("a kill at {point:?}"));
        }
    }
    for &tally in Tally::value_variants() {
        if sum_of(reports, tally) == 0 {
            untried.push(format!("{tally:?}"));
        }
    }
    untried
}

pub fn summarise(reports: &[Report]) {
    println!("\n| Kills | Before | After | Answered |\n|---|--:|--:|--:|");
    for &step in Step::value_variants() {
        print!("| `{step:?}` |");
        for &moment in Moment::value_variants() {
            print!(" {} |", kills_at(reports, (step, moment)));
        }
        println!();
    }

    println!("\nTried in {} runs:", reports.len());
    for &tally in Tally::value_variants() {
        println!("{:>8} {tally:?}", sum_of(reports, tally));
    }

    println!("\nFound:");
    for &finding in Finding::value_variants() {
        let counts = reports.iter().map(|it| it.findings.count(finding));
        println!("{:>8} {finding:?}", counts.sum::<usize>());
    }
    println!();
}
