//! What is printed: each run as it ends, and a table of all their faults.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::faults::Fault;
use crate::findings::{COUNTS, Findings};
use crate::rig::Topology;

pub struct Recovery {
    pub fault: Fault,
    pub met_overlap: bool,
    /// The longest time, from the fault's start on, in which nobody won through the edge.
    pub selling_gap: Duration,
    /// The same for a payment, at either origin.
    pub paying_gap: Duration,
    /// From a writable MySQL being in reach until selling was steady, at the slowest of the origins
    /// and the edge.
    pub selling_back: Duration,
    pub paying_back: Duration,
    /// From the fault's end until a pause at each origin was known to both.
    pub pause_back: Duration,
    /// From the fault's end until the edge had a new call, in a run with a waiting room.
    pub line_back: Option<Duration>,
}

const COLUMNS: [&str; 5] = [
    "Selling gap",
    "Paying gap",
    "Selling back",
    "Paying back",
    "Pause back",
];

impl Recovery {
    fn seconds(&self) -> [f64; COLUMNS.len()] {
        let times = [
            self.selling_gap,
            self.paying_gap,
            self.selling_back,
            self.paying_back,
            self.pause_back,
        ];
        times.map(|time| time.as_secs_f64())
    }
}

pub struct Report {
    pub seed: u64,
    pub took: Duration,
    pub recoveries: Vec<Recovery>,
    pub findings: Findings,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seed,
            took,
            recoveries,
            findings,
        } = self;
        let verdict = if findings.is_clean() { "ok" } else { "FAILED" };
        write!(
            f,
            "seed {seed}, {}, {took:.0?}: {verdict}, {findings}",
            Topology::of(*seed).name()
        )?;
        for recovery in recoveries {
            let [selling_gap, paying_gap, selling, paying, pause] = recovery.seconds();
            write!(f, "\n    {:<22}", format!("{:?}", recovery.fault))?;
            write!(
                f,
                " gap: selling {selling_gap:.1} s, paying {paying_gap:.1} s;"
            )?;
            write!(
                f,
                " back: selling {selling:.1} s, paying {paying:.1} s, pause {pause:.1} s"
            )?;
            if let Some(line) = recovery.line_back {
                write!(f, ", line {:.1} s", line.as_secs_f64())?;
            }
            if recovery.met_overlap {
                write!(f, "; met overlapping batches")?;
            }
        }
        Ok(())
    }
}

/// Empty if there are no times.
fn median_and_longest(seconds: impl Iterator<Item = f64>) -> String {
    let mut times: Vec<f64> = seconds.collect();
    times.sort_by(f64::total_cmp);
    match times.last() {
        Some(longest) => format!("{:.1} / {longest:.1}", times[times.len() / 2]),
        None => String::new(),
    }
}

/// The table is Markdown, as `docs/drill.md` has it.
pub fn summarise(reports: &[Report]) {
    let mut by_fault = BTreeMap::<Fault, Vec<&Recovery>>::new();
    let mut sum = Findings::default();
    for report in reports {
        sum.merge(&report.findings);
        for recovery in &report.recoveries {
            by_fault.entry(recovery.fault).or_default().push(recovery);
        }
    }
    println!("\nSeconds, as median / longest:\n");
    println!(
        "| Fault | Times | With overlapping batches | {} | Line back |",
        COLUMNS.join(" | ")
    );
    println!("|---|{}", "--:|".repeat(3 + COLUMNS.len()));
    for (fault, recoveries) in &by_fault {
        let cell =
            |column: usize| median_and_longest(recoveries.iter().map(|it| it.seconds()[column]));
        let mut cells: Vec<String> = (0..COLUMNS.len()).map(cell).collect();
        let lines_back = recoveries.iter().filter_map(|it| it.line_back);
        cells.push(median_and_longest(lines_back.map(|it| it.as_secs_f64())));
        let with_overlap = recoveries
            .iter()
            .filter(|recovery| recovery.met_overlap)
            .count();
        println!(
            "| `{fault:?}` | {} | {with_overlap} | {} |",
            recoveries.len(),
            cells.join(" | ")
        );
    }
    let faults: usize = by_fault.values().map(Vec::len).sum();
    println!("\n{} runs, {faults} faults: {sum}", reports.len());
    println!(
        "{}",
        COUNTS
            .map(|name| format!("{name} {}", sum.count(name)))
            .join(", ")
    );
}
