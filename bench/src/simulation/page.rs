//! When a sale's page asks the edge, as `pace.js`, `sale-page.js` and `asker.js` decide it.

/// The page's wait for its next read of the sale. `unchanged` counts the reads in a row that
/// brought nothing new.
pub fn poll_gap_ms(unchanged: u8, until_start_ms: i64, random: &mut fastrand::Rng) -> i64 {
    let longest_ms = if until_start_ms > 60_000 {
        30_000.0
    } else {
        5_000.0
    };
    back_off_ms(unchanged.saturating_add(2), longest_ms, random)
}

/// Its wait before it asks for a link again, after `busy`. Attempts are counted from 0.
pub fn retry_gap_ms(attempt: u8, random: &mut fastrand::Rng) -> i64 {
    back_off_ms(attempt, 3_000.0, random)
}

/// Its wait for its next read of the sale, while the shopper is in a waiting room's line.
pub fn rest_ms(random: &mut fastrand::Rng) -> i64 {
    random.i64(48_000..72_000)
}

fn back_off_ms(attempt: u8, longest_ms: f64, random: &mut fastrand::Rng) -> i64 {
    let ms = (1_000.0 * 1.5_f64.powi(attempt.into())).min(longest_ms);
    (ms * (1.0 + random.f64() / 2.0)) as i64
}
