//! The time that MySQL, the origin and the edge believe it is.

use doorbuster_shared::timestamp::Timestamp;
use xtask::env::Env;

/// It runs at the usual speed. Redis keeps the real time, which it uses only for ages.
#[derive(Clone, Copy)]
pub struct Clock {
    offset_seconds: i64,
}

impl Clock {
    pub const REAL: Self = Self { offset_seconds: 0 };

    /// A clock that shows this time now, or up to a second more.
    pub fn showing(time: Timestamp) -> Self {
        Self {
            offset_seconds: time.ms_since(harness::now()).div_euclid(1_000) + 1,
        }
    }

    pub fn now(self) -> Timestamp {
        harness::now().plus_ms(self.offset_seconds * 1_000)
    }

    /// A module that runs the edge's bundle on this clock. Under libfaketime, workerd hangs as it
    /// starts.
    pub fn worker_module(self) -> String {
        format!(
            "const realNow = Date.now;\nDate.now = () => realNow() + {};\nexport {{ default }} \
             from './index.js';\n",
            self.offset_seconds * 1_000
        )
    }

    /// Adds the variables that make libfaketime show a process this clock.
    pub fn apply(self, env: &mut Env) {
        if self.offset_seconds != 0 {
            harness::clock::set_to(env, &format!("{:+}", self.offset_seconds));
        }
    }
}
