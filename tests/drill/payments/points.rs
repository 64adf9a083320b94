//! Where in a payment an origin can be killed.

use clap::ValueEnum;

/// An exchange between an origin and Stripe. A *look* is a call that only asks, and is named after
/// the news that it brings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Step {
    OpenPage,
    Report,
    FindAuthorisation,
    Capture,
    FindCapture,
    Expire,
    FindExpiry,
    Release,
    FindRelease,
    Refund,
    FindRefund,
    /// One that was made in the dashboard, or has failed.
    FindOtherRefund,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Moment {
    /// The request is on its way, and never arrives.
    Before,
    /// The work is done, and the answer is never read.
    After,
    /// The answer was handed over a few milliseconds ago, so a commit may be under way.
    Answered,
}

pub type Point = (Step, Moment);

const AIMS_IN_RUN: usize = 6;

pub fn all() -> Vec<Point> {
    let at_each_moment = |&step| Moment::value_variants().iter().map(move |&it| (step, it));
    let steps = Step::value_variants().iter();
    steps.flat_map(at_each_moment).collect()
}

/// The points at which a run kills. The seeds 0 to 5, 6 to 11 and so on have every point among
/// them, each time in other company.
pub fn aims(seed: u64) -> Vec<Point> {
    let mut points = all();
    let runs_in_round = (points.len() / AIMS_IN_RUN) as u64;
    fastrand::Rng::with_seed(seed / runs_in_round).shuffle(&mut points);
    let first = (seed % runs_in_round) as usize * AIMS_IN_RUN;
    points[first..first + AIMS_IN_RUN].to_vec()
}
