//! Which reports are worth passing on as Stripe's. Only the origin has the secret that proves one.

use std::num::NonZeroU32;

use doorbuster_shared::{problem::Problem, timestamp::Timestamp};

use super::throttle::Throttle;

/// Room for a dozen signatures. Stripe sends one for each secret that is in use.
const SIGNATURE_BYTES: usize = 1_024;
/// Twice the five minutes that Stripe's libraries allow, so that the origin's clock decides.
const TOLERANCE_SECONDS: u64 = 600;
/// How many of one address's reports the origin may refuse in 10 seconds.
const FALSE_REPORTS: NonZeroU32 = NonZeroU32::new(50).unwrap();

/// Whether a `Stripe-Signature` could be good. The refusal is `invalid_request`.
pub fn check_signature(header: &str, now: Timestamp) -> Result<(), Problem> {
    let values_of = |name: &'static str| {
        let parts = header.split(',');
        parts.filter_map(move |part| part.trim().strip_prefix(name))
    };
    let is_near_now = |time: &str| {
        time.parse::<i64>()
            .is_ok_and(|seconds| seconds.abs_diff(now.seconds()) <= TOLERANCE_SECONDS)
    };
    let is_mac = |hex: &str| hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
    if header.len() <= SIGNATURE_BYTES
        && header.is_ascii()
        && values_of("t=").any(is_near_now)
        && values_of("v1=").any(is_mac)
    {
        return Ok(());
    }
    Err(Problem::invalid(
        "Stripe-Signature: must have a t= near the present time, and a v1= signature",
    ))
}

/// Counts the reports that the origin refused, by address. All of a drop's true reports come from
/// Stripe's few addresses, so those count against nothing.
pub struct FalseReports(Throttle);

impl FalseReports {
    /// `seed` is random, as for any [`Throttle`].
    pub fn new(seed: u64) -> Self {
        Self(Throttle::new(FALSE_REPORTS, seed))
    }

    /// The refusal is `rate_limited`.
    pub fn check(&self, address: &str, now: Timestamp) -> Result<(), Problem> {
        self.0.check(address, now).map_err(|wait_ms| {
            Problem::rate_limited("too many false reports from this address", wait_ms)
        })
    }

    pub fn count(&mut self, address: &str, now: Timestamp) {
        let _ = self.0.count(address, now);
    }
}
