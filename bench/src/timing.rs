//! Times a contender: the load, the work that the load leaves behind, and the CPU time of both.

use std::time::Instant;

use harness::world::run_sql;
use harness::{PATIENCE, sleep_ms};

use crate::baselines::{Kind, batches};
use crate::contender::{Contender, Running};
use crate::load::{Load, Outcome};
use crate::report::Sample;
use crate::stand::Stand;
use crate::usage;

/// How often a clock that runs on after the last answer looks whether the work is done.
const LOOK_EVERY_MS: u64 = 15;

/// Seconds of CPU time so far.
#[derive(Clone, Copy)]
pub struct Cpu {
    /// Of the contender and both stores.
    pub all: f64,
    pub mysql: f64,
}

impl Running {
    pub fn cpu(&self, stand: &Stand) -> Cpu {
        Cpu {
            all: stand.cpu_seconds(self.server),
            mysql: usage::cpu_seconds(stand.world.server("mysql")),
        }
    }

    /// Runs a load whose every answer must be `status`, and then the clock until what that load
    /// began is stored and in the feed. It also gives the number of answers.
    pub async fn time(
        &self,
        stand: &Stand,
        load: Load,
        requests: Vec<Vec<u8>>,
        status: u16,
    ) -> (Sample, usize) {
        let before = self.cpu(stand);
        let mut outcome = load.run(requests).await;
        match status {
            // A purchase that was sent again may hear 200.
            201 => outcome.expect_only(&[200, 201]),
            _ => outcome.expect_only(&[status]),
        }
        let count = outcome.answers();
        if let Contender::Baseline(kind) = self.contender
            && !kind.is_durable()
        {
            until_stored(stand, kind, count).await;
            outcome.seconds = outcome.started.elapsed().as_secs_f64();
        }
        let mut drained_seconds = outcome.seconds;
        if self.origin.is_some() && outcome.has_successes() {
            until_outbox_is_empty(stand).await;
            drained_seconds = outcome.started.elapsed().as_secs_f64();
        }
        let sample = Sample {
            drained_rate: count as f64 / drained_seconds,
            ..self.sample(stand, before, &outcome, status)
        };
        (sample, count)
    }

    /// With the CPU time since `before` shared among the outcome's answers.
    pub fn sample(&self, stand: &Stand, before: Cpu, outcome: &Outcome, status: u16) -> Sample {
        let now = self.cpu(stand);
        let count = outcome.answers();
        Sample {
            mysql_cpu_us: (now.mysql - before.mysql) * 1e6 / count as f64,
            ..Sample::new(count, outcome, status, now.all - before.all)
        }
    }
}

/// For a baseline that answers first. It asks whichever store can say so most cheaply.
async fn until_stored(stand: &Stand, kind: Kind, count: usize) {
    if kind == Kind::BatchedQueue {
        let length = async || stand.world.redis::<usize>(&["XLEN", batches::STREAM]).await;
        return soon_after("the stream is empty", async || length().await == 0).await;
    }
    let mut mysql = stand.world.mysql().await;
    let last = format!("SELECT 1 FROM orders WHERE sale_no = 1 AND order_no = {count}");
    let is_stored = async || !run_sql(&mut mysql, &last).await.is_empty();
    soon_after("the last order is stored", is_stored).await;
}

/// At an origin, every event is then in the feed.
pub async fn until_outbox_is_empty(stand: &Stand) {
    let mut mysql = stand.world.mysql().await;
    let any = "SELECT 1 FROM outbox LIMIT 1";
    let is_empty = async || run_sql(&mut mysql, any).await.is_empty();
    soon_after("the outbox is empty", is_empty).await;
}

/// As [`harness::until`], but it looks often enough to stop a clock by.
async fn soon_after(what: &str, mut is_so: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_so().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep_ms(LOOK_EVERY_MS).await;
    }
}
