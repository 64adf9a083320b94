//! When each try to buy or to pay set out, and how it ended. Gaps and recoveries are read from
//! this.

use std::cell::RefCell;
use std::time::{Duration, Instant};

/// One success proves little, since the next call may draw a dead connection. A service is back
/// once every try has worked for this long.
pub const STEADY_FOR: Duration = Duration::from_millis(1_500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// A new buyer wins, and hears nothing worse than `pending` on the way.
    Selling,
    /// A winner's order page opens and, at an origin, their payment is acknowledged.
    Paying,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Edge,
    Origin(usize),
}

#[derive(Clone, Copy)]
enum Outcome {
    UnderWay,
    Failed,
    WorkedAt(Instant),
}

struct Try {
    service: Service,
    place: Place,
    sent_at: Instant,
    outcome: Outcome,
}

pub struct Timeline {
    /// A client gives up on one try after this long.
    pub try_for: Duration,
    /// In the order that they set out.
    tries: RefCell<Vec<Try>>,
}

impl Timeline {
    pub fn new(try_for: Duration) -> Self {
        Self {
            try_for,
            tries: RefCell::default(),
        }
    }

    /// Runs one try, which gives `None` if it fails.
    pub async fn record<T>(
        &self,
        service: Service,
        place: Place,
        call: impl Future<Output = Option<T>>,
    ) -> Option<T> {
        let index = self.tries.borrow().len();
        self.tries.borrow_mut().push(Try {
            service,
            place,
            sent_at: Instant::now(),
            outcome: Outcome::UnderWay,
        });
        let value = tokio::time::timeout(self.try_for, call)
            .await
            .ok()
            .flatten();
        self.tries.borrow_mut()[index].outcome = value
            .as_ref()
            .map_or(Outcome::Failed, |_| Outcome::WorkedAt(Instant::now()));
        value
    }

    /// The time from `since` to the first success of the first steady stretch, if there has been
    /// one.
    pub fn back_after(&self, service: Service, place: Place, since: Instant) -> Option<Duration> {
        let tries = self.tries.borrow();
        let mut first_of_stretch = None;
        for one in tries
            .iter()
            .filter(|one| one.service == service && one.place == place && one.sent_at >= since)
        {
            match one.outcome {
                Outcome::UnderWay => return None,
                Outcome::Failed => first_of_stretch = None,
                Outcome::WorkedAt(worked_at) => {
                    let (sent_at, worked_at) =
                        *first_of_stretch.get_or_insert((one.sent_at, worked_at));
                    if one.sent_at - sent_at >= STEADY_FOR {
                        return Some(worked_at - since);
                    }
                }
            }
        }
        None
    }

    /// The longest time between `since` and now in which the service worked at none of these
    /// places.
    pub fn longest_gap(&self, service: Service, places: &[Place], since: Instant) -> Duration {
        let mut moments = vec![since, Instant::now()];
        for one in self
            .tries
            .borrow()
            .iter()
            .filter(|one| one.service == service && places.contains(&one.place))
        {
            if let Outcome::WorkedAt(worked_at) = one.outcome {
                moments.push(worked_at.max(since));
            }
        }
        moments.sort();
        moments
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .max()
            .unwrap_or_default()
    }
}
