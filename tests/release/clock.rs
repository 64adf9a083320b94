//! The time that MySQL, the origin and the edge believe it is.

use doorbuster_shared::timestamp::Timestamp;
use xtask::{debian, env::Env};

/// It runs at the usual speed. Redis keeps the real time, which it uses only for ages.
#[derive(Clone, Copy)]
pub struct Clock {
    offset_seconds: i64,
}

impl Clock {
    pub const REAL: Self = Self { offset_seconds: 0 };

    /// A clock that shows this time now, or up to a second more.
    pub fn showing(time: Timestamp) -> Self {
        Self { offset_seconds: time.ms_since(harness::now()).div_euclid(1_000) + 1 }
    }

    pub fn now(self) -> Timestamp {
        harness::now().plus_ms(self.offset_seconds * 1_000)
    }

    /// A module that runs the edge's bundle on this clock. Under libfaketime, workerd hangs as it starts.
    pub fn worker_module(self) -> String {
        format!(
            "const realNow = Date.now;\nDate.now = () => realNow() + {};\nexport {{ default }} from './index.js';\n",
            self.offset_seconds * 1_000
        )
    }

    /// Adds the variables that make libfaketime show a process this clock.
    pub fn apply(self, env: &mut Env) {
        if self.offset_seconds == 0 {
            return;
        }
        let library = format!("usr/lib/{}-linux-gnu/faketime/libfaketime.so.1", std::env::consts::ARCH);
        let library = debian::unpack(&["libfaketime"]).unwrap().join(library);
        env.0.insert("LD_PRELOAD".into(), library.display().to_string());
        env.0.insert("FAKETIME".into(), format!("{:+}", self.offset_seconds));
        env.0.insert("FAKETIME_DONT_FAKE_MONOTONIC".into(), "1".into());
        // Its workaround for old versions of glibc ends every timed wait at once, and the servers would spin.
        env.0.insert("FAKETIME_FORCE_MONOTONIC_FIX".into(), "0".into());
    }
}
