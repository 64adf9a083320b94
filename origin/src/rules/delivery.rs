//! When a delivery that has failed is tried again, and when it is given up.

use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::{Attempt, Delivery, Ending, LONGEST_RETRY_MS};

const FIRST_RETRY_MS: f64 = 2_000.0;
/// What the ledger has room for.
const ERROR_CHARS: usize = 255;

/// What an attempt that began at `now` makes of the delivery.
///
/// It is tried for `retry_seconds` from its first attempt. `jitter` is a random number from 0 to 1.
pub fn after_attempt(
    delivery: &Delivery,
    ending: Ending,
    retry_seconds: u32,
    jitter: f64,
    now: Timestamp,
) -> Attempt {
    let mut attempt = Attempt {
        position: delivery.position,
        state: DeliveryState::Delivered,
        retry_in_ms: 0,
        error: None,
    };
    let shortened = |cause: &str| Some(cause.chars().take(ERROR_CHARS).collect());
    let failure = match ending {
        Ending::Delivered => return attempt,
        Ending::Failed(failure) => failure,
        Ending::Rejected(cause) => {
            attempt.state = DeliveryState::Dead;
            attempt.error = shortened(&cause);
            return attempt;
        }
    };
    attempt.error = shortened(&failure.cause);

    let trying_for_ms = now.ms_since(delivery.first_attempt_at.unwrap_or(now));
    let left_ms = i64::from(retry_seconds) * 1_000 - trying_for_ms;
    if left_ms <= 0 {
        attempt.state = DeliveryState::Dead;
        return attempt;
    }
    attempt.state = DeliveryState::Pending;
    let usual_ms = back_off_ms(delivery.attempts, jitter).min(left_ms);
    // The shop's wish may put the last attempt past the end of the retries. Made any sooner, it
    // would be wasted.
    attempt.retry_in_ms = usual_ms.max(failure.retry_after_ms);
    attempt
}

/// Doubles with each failure. `jitter` takes off up to a quarter.
fn back_off_ms(earlier_failures: u32, jitter: f64) -> i64 {
    let doubled_ms = FIRST_RETRY_MS * f64::from(earlier_failures).exp2();
    (doubled_ms.min(LONGEST_RETRY_MS) * (1.0 - jitter / 4.0)) as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Failure;

    #[test]
    fn retries_start_soon_and_level_off() {
        assert_eq!(
            [0, 1, 2, 30, u32::MAX].map(|n| back_off_ms(n, 0.0)),
            [2_000, 4_000, 8_000, 14_400_000, 14_400_000]
        );
        assert_eq!(back_off_ms(0, 1.0), 1_500);
    }

    #[test]
    fn a_failure_is_tried_again_until_its_time_is_up() {
        let first_attempt_at = Timestamp::from_ms(0);
        let delivery = Delivery {
            position: 1,
            state: DeliveryState::Pending,
            due_at: first_attempt_at,
            attempts: 2,
            first_attempt_at: Some(first_attempt_at),
            last_error: None,
        };
        for (now_ms, retry_after_ms, state, retry_in_ms) in [
            (10_000, None, DeliveryState::Delivered, 0),
            (10_000, Some(0), DeliveryState::Pending, 8_000),
            (57_000, Some(0), DeliveryState::Pending, 3_000),
            (57_000, Some(30_000), DeliveryState::Pending, 30_000),
            (60_000, Some(0), DeliveryState::Dead, 0),
        ] {
            let failure = retry_after_ms.map(|retry_after_ms| Failure {
                cause: "down".into(),
                retry_after_ms,
            });
            let now = Timestamp::from_ms(now_ms);
            let ending = failure.map_or(Ending::Delivered, Ending::Failed);
            let attempt = after_attempt(&delivery, ending, 60, 0.0, now);
            assert_eq!((attempt.state, attempt.retry_in_ms), (state, retry_in_ms));
        }
    }
}
