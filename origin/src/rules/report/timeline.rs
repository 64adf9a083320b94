//! A report's timeline, in steps of a round length.

use doorbuster_shared::timestamp::Timestamp;

use crate::model::report::TimelinePoint;

const MAX_POINTS: i64 = 120;
const DAY_SECONDS: i64 = 86_400;
const STEP_SECONDS: [i64; 16] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 21_600, 43_200,
];

pub struct Timeline {
    step_ms: i64,
    points: Vec<TimelinePoint>,
}

impl Timeline {
    /// `span` is from the first order to the last.
    pub fn new(span: Option<(Timestamp, Timestamp)>) -> Self {
        let (first, last) = span.unwrap_or_default();
        let last = last.max(first);
        // Steps begin at round times, so the two ends may each take a point more.
        let least_seconds = last.ms_since(first) / 1_000 / (MAX_POINTS - 2) + 1;
        let round = STEP_SECONDS.into_iter().find(|&step| step >= least_seconds);
        let whole_days = (least_seconds / DAY_SECONDS + 1) * DAY_SECONDS;
        let step_ms = round.unwrap_or(whole_days) * 1_000;

        let point = |step| TimelinePoint {
            at: Timestamp::from_ms(step * step_ms),
            ..TimelinePoint::default()
        };
        let steps = first.ms() / step_ms..=last.ms() / step_ms;
        Self {
            step_ms,
            points: steps.map(point).collect(),
        }
    }

    /// A time outside the span, from a clock that was set back, has the nearest point.
    pub fn point(&mut self, at: Timestamp) -> &mut TimelinePoint {
        let step = at.ms_since(self.points[0].at).max(0) / self.step_ms;
        let last = self.points.len() - 1;
        &mut self.points[last.min(step as usize)]
    }

    pub fn step_seconds(&self) -> u64 {
        self.step_ms.unsigned_abs() / 1_000
    }

    /// None if there were no holds.
    pub fn into_points(mut self) -> Vec<TimelinePoint> {
        while self.points.last().is_some_and(|point| point.holds == 0) {
            self.points.pop();
        }
        self.points
    }
}
