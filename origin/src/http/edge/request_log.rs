//! A log line for each shopper's call, under the id that the edge gave it and showed the shopper.

use std::time::Instant;

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode};
use doorbuster_shared::forward;
use parking_lot::Mutex;

/// For answers, and again for failures, so that a rush neither floods the log nor hides what goes
/// wrong in it.
const LINES_IN_SECOND: u32 = 200;

static BUDGETS: [Mutex<Budget>; 2] = [const {
    Mutex::new(Budget {
        second: 0,
        lines: 0,
        left_out: 0,
    })
}; 2];

struct Budget {
    second: i64,
    lines: u32,
    left_out: u64,
}

impl Budget {
    /// If there is room for a line, how many were left out since the last.
    fn spend(&mut self, second: i64) -> Option<u64> {
        if second != self.second {
            self.second = second;
            self.lines = 0;
        }
        if self.lines == LINES_IN_SECOND {
            self.left_out += 1;
            return None;
        }
        self.lines += 1;
        Some(std::mem::take(&mut self.left_out))
    }
}

pub struct Call<'a> {
    id: HeaderValue,
    /// Not the path, which may be a link.
    route: &'a str,
    started: Instant,
}

impl<'a> Call<'a> {
    pub fn of(route: &'a str, request: &Request) -> Option<Self> {
        let id = request.headers().get(forward::REQUEST_ID_HEADER)?.clone();
        Some(Self {
            id,
            route,
            started: Instant::now(),
        })
    }

    pub fn log(self, status: StatusCode) {
        let room = BUDGETS[usize::from(status.is_server_error())]
            .lock()
            .spend(crate::clock::now().seconds());
        if let Some(left_out) = room {
            let request_id = self.id.to_str().unwrap_or_default();
            let route = self.route;
            let elapsed_ms = self.started.elapsed().as_millis() as u64;
            tracing::info!(
                request_id,
                route,
                status = status.as_u16(),
                elapsed_ms,
                left_out,
                "shopper call"
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_after_a_flood_says_how_many_were_left_out() {
        let mut budget = Budget {
            second: 0,
            lines: 0,
            left_out: 0,
        };
        assert_eq!((0..250).filter_map(|_| budget.spend(1)).count(), 200);
        assert_eq!([budget.spend(2), budget.spend(2)], [Some(50), Some(0)]);
    }
}
