//! The waiting room's tables in the report, and whether it meets its targets.

use super::figures::Figures;
use super::scenario::NO_SHOWS;
use super::{Results, Trial};

/// On Workers' Standard plan, beyond the requests that it includes.
const DOLLARS_A_MILLION_REQUESTS: f64 = 0.30;

/// A figure, how it is taken over the seeds, how it is written, and its target.
struct Row(&'static str, Field, Over, Unit, Target);

type Field = fn(&Figures) -> f64;

#[derive(Clone, Copy)]
enum Over {
    Mean,
    Least,
    Most,
}

#[derive(Clone, Copy)]
enum Unit {
    Times,
    Percent,
    Seconds,
    Dollars,
    Decimals(usize),
}

#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    AtLeast(f64),
    Unset,
}

use {Over::*, Target::*, Unit::*};

#[rustfmt::skip]
const SELLING: [Row; 14] = [
    Row("Scripts' share of orders, against those present", |it| it.scripts_vs_present, Mean, Times, AtMost(1.1)),
    Row("The same, against those awake", |it| it.scripts_vs_awake, Mean, Times, Unset),
    Row("The same, against their share in key order", |it| it.scripts_vs_key_order, Mean, Times, Unset),
    Row("Units in key order", |it| it.in_key_order, Least, Percent, AtLeast(0.95)),
    Row("The same, if key order took no time", |it| it.in_instant_key_order, Least, Percent, Unset),
    Row("Purchases at the origin, for each unit", |it| it.purchases_for_unit, Most, Decimals(2), AtMost(3.0)),
    Row("Waitlist joins at the origin", |it| it.waitlist_joins, Most, Decimals(0), Unset),
    Row("Peak snapshot reads/s", |it| it.peak_snapshots_a_second, Most, Decimals(0), Unset),
    Row("Until every size has sold out", |it| it.seconds_to_sell_out, Most, Seconds, AtMost(120.0)),
    Row("Units left after the lapses", |it| it.units_left, Most, Decimals(0), AtMost(0.0)),
    Row("Most orders in any minute", |it| it.peak_orders_a_minute, Most, Decimals(0), Unset),
    Row("People whose every place was within 20%", |it| it.good_places, Least, Percent, AtLeast(0.9)),
    Row("The report's `missed_out` is off by", |it| it.estimates.missed_out_error, Most, Percent, AtMost(0.1)),
    Row("Its worst `wanted_by` is off by", |it| it.estimates.wanted_by_error, Most, Percent, AtMost(0.1)),
];

#[rustfmt::skip]
const TELLING: [Row; 5] = [
    Row("Winners' places that were within 20%", |it| it.winners_good_places, Mean, Percent, Unset),
    Row("Winners who were ever told `unlikely`", |it| it.winners_told_unlikely, Mean, Percent, Unset),
    Row("People told `likely` who got nothing", |it| it.likely_in_vain, Mean, Percent, Unset),
    Row("First waits that were good", |it| it.good_waits, Mean, Percent, Unset),
    Row("The same, of winners", |it| it.winners_good_waits, Mean, Percent, Unset),
];

#[rustfmt::skip]
const COSTS: [Row; 4] = [
    Row("A page's requests a minute, before the start", |it| it.requests_a_minute_before_start, Mean, Decimals(1), Unset),
    Row("The same, while its size sells", |it| it.requests_a_minute_while_selling, Mean, Decimals(1), Unset),
    Row("Requests in all, in millions", |it| it.requests / 1e6, Mean, Decimals(1), Unset),
    Row("Their price on Workers", |it| it.requests / 1e6 * DOLLARS_A_MILLION_REQUESTS, Mean, Dollars, Unset),
];

#[rustfmt::skip]
const SMALL: [Row; 3] = [
    Row("Until the last page has heard its call", |it| it.seconds_to_last_call, Most, Seconds, AtMost(5.0)),
    Row("Units in key order", |it| it.in_key_order, Least, Percent, Unset),
    Row("Scripts' share of orders, against those present", |it| it.scripts_vs_present, Mean, Times, Unset),
];

impl Results {
    pub fn markdown(&self) -> String {
        let level = |trial: &Trial| format!("{}% no-shows", trial.scenario.no_shows * 100.0);
        let crowd = |trial: &Trial| format!("{} shoppers", trial.scenario.shoppers);
        let name = |trial: &Trial| trial.scenario.name.to_owned();
        let selling_and_telling = || SELLING.iter().chain(&TELLING);
        let all = selling_and_telling().chain(&COSTS);
        let mut text = table("The waiting room", &self.full, level, all, true);
        text += &self.comparison();
        text += &table("A small crowd", &self.small, crowd, SMALL.iter(), true);
        text + &table(
            "Once each",
            &self.others,
            name,
            selling_and_telling(),
            false,
        )
    }

    /// For `bench.json`, beside the other parts' figures.
    pub fn missed_targets(&self) -> usize {
        let full = SELLING.iter().filter(|row| !row.is_met(&self.full));
        let small = SMALL.iter().filter(|row| !row.is_met(&self.small));
        full.chain(small).count()
    }

    fn comparison(&self) -> String {
        let levels = NO_SHOWS.map(|share| format!("{}% no-shows", share * 100.0));
        let Row(title, ..) = SELLING[0];
        let mut text = head(title, &levels, false);
        for trials in self.compared.chunks(NO_SHOWS.len()) {
            let name = trials[0].scenario.name;
            text += &format!("| {name} | {} |\n", SELLING[0].cells(trials));
        }
        text
    }
}

fn table<'a>(
    title: &str,
    trials: &[Trial],
    column: impl Fn(&Trial) -> String,
    rows: impl Iterator<Item = &'a Row>,
    has_targets: bool,
) -> String {
    let columns: Vec<_> = trials.iter().map(column).collect();
    let mut text = head(title, &columns, has_targets);
    for row in rows {
        text += &format!("| {} | {} |", row.0, row.cells(trials));
        if has_targets {
            text += &format!(" {} | {} |", row.over(), row.verdict(trials));
        }
        text.push('\n');
    }
    text
}

fn head(title: &str, columns: &[String], has_targets: bool) -> String {
    let (more, more_rule) = if has_targets {
        (" Of the seeds | Target |", "---|---|")
    } else {
        ("", "")
    };
    let rule = "--:|".repeat(columns.len());
    let columns = columns.join(" | ");
    format!("\n| {title} | {columns} |{more}\n|---|{rule}{more_rule}\n")
}

impl Row {
    fn value(&self, trial: &Trial) -> f64 {
        let Self(_, field, over, ..) = *self;
        let values = trial.seeds.iter().map(field);
        match over {
            Mean => values.sum::<f64>() / trial.seeds.len() as f64,
            Least => values.fold(f64::NAN, f64::min),
            Most => values.fold(f64::NAN, f64::max),
        }
    }

    fn over(&self) -> &'static str {
        match *self {
            Self(_, _, Mean, ..) => "Mean",
            _ => "Worst",
        }
    }

    fn write(&self, value: f64) -> String {
        let Self(.., unit, _) = *self;
        match unit {
            Times => format!("{value:.2}×"),
            Percent => format!("{:.1}%", value * 100.0),
            Seconds => format!("{value:.1} s"),
            Dollars => format!("${value:.2}"),
            Decimals(decimals) => format!("{value:.decimals$}"),
        }
    }

    fn cells(&self, trials: &[Trial]) -> String {
        let cell = |trial| self.write(self.value(trial));
        trials.iter().map(cell).collect::<Vec<_>>().join(" | ")
    }

    fn is_met(&self, trials: &[Trial]) -> bool {
        let Self(.., target) = *self;
        trials.iter().all(|trial| match target {
            AtMost(bound) => self.value(trial) <= bound,
            AtLeast(bound) => self.value(trial) >= bound,
            Unset => true,
        })
    }

    fn verdict(&self, trials: &[Trial]) -> String {
        let verdict = if self.is_met(trials) { "met" } else { "MISSED" };
        match *self {
            Self(.., AtMost(bound)) => format!("≤ {}: {verdict}", self.write(bound)),
            Self(.., AtLeast(bound)) => format!("≥ {}: {verdict}", self.write(bound)),
            Self(.., Unset) => String::new(),
        }
    }
}
