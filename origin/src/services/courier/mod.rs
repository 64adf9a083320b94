//! Takes one destination's deliveries to it, at least once each and in any order.
//!
//! Three things go on side by side, and none waits for another: leasing what is due, a sliding
//! window of attempts, and recording how they ended. No lock or connection to the ledger is held
//! while the destination answers. Each destination has a courier of its own, so a slow one holds up
//! no other.

mod dispatch;
mod window;

use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::event::DeliveryState;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, timeout};
use tokio_util::sync::CancellationToken;

use super::job_log::JobLog;
use crate::error::Result;
use crate::model::{DeliveryTerms, Ending};
use dispatch::{Begun, Dispatch};
pub use dispatch::{Parcel, Report};
pub use window::MAX_OPEN;

/// Attempts that end within this long share a transaction.
const RECORD_EVERY: Duration = Duration::from_millis(50);
/// When the origin stops, for the attempts under way, and again for their record.
const STOP_WITHIN: Duration = Duration::from_secs(1);

/// Where deliveries go, and where their state is kept.
pub trait Destination: Send + Sync + 'static {
    /// What is sent, made when the delivery is leased.
    type Message: Send + Sync;
    /// What the log calls one of its deliveries.
    const NAME: &str;

    fn terms(&self) -> DeliveryTerms;

    /// Up to `limit` deliveries that no other origin will attempt for `lease_ms`, or `None` if none
    /// is due.
    fn lease(
        &self,
        limit: usize,
        lease_ms: i64,
    ) -> impl Future<Output = Result<Option<Vec<Parcel<Self::Message>>>>> + Send;

    /// One attempt, which ends within the terms' time-out.
    fn send(&self, message: &Self::Message) -> impl Future<Output = Ending> + Send;

    /// Ends the leases. If this fails, they run out, and the deliveries are attempted again.
    fn record(&self, report: &Report) -> impl Future<Output = Result<()>> + Send;
}

/// Delivers until the origin stops. It then records what it can, so that little is sent twice.
pub async fn run<D: Destination>(destination: Arc<D>, stopping: CancellationToken) {
    let mut courier = Courier {
        dispatch: Dispatch::new(destination.terms()),
        destination,
        log: JobLog::new(D::NAME),
        leasing: JoinSet::new(),
        sending: JoinSet::new(),
        recording: JoinSet::new(),
    };
    let mut ticks = tokio::time::interval(RECORD_EVERY);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        courier.send_more();
        courier.lease_more();
        tokio::select! {
            biased;
            () = stopping.cancelled() => return courier.stop().await,
            _ = ticks.tick() => courier.record(),
            Some(Ok(leased)) = courier.leasing.join_next() => courier.take(leased),
            Some(Ok(sent)) = courier.sending.join_next() => courier.end(sent),
        }
    }
}

/// Does what its [`Dispatch`] says.
struct Courier<D: Destination> {
    destination: Arc<D>,
    dispatch: Dispatch<D::Message>,
    log: JobLog,
    /// One task at most.
    leasing: JoinSet<Leased<D::Message>>,
    sending: JoinSet<Sent<D::Message>>,
    /// One task at most.
    recording: JoinSet<()>,
}

struct Leased<Message> {
    parcels: Result<Option<Vec<Parcel<Message>>>>,
    asked_at: Instant,
}

struct Sent<Message> {
    ending: Ending,
    begun: Begun<Message>,
}

impl<D: Destination> Courier<D> {
    fn lease_more(&mut self) {
        let asked_at = Instant::now();
        if !self.leasing.is_empty() {
            return;
        }
        let Some(limit) = self.dispatch.wanted(asked_at) else {
            return;
        };
        let destination = self.destination.clone();
        let lease_ms = self.dispatch.lease_ms();
        self.leasing.spawn(async move {
            let parcels = destination.lease(limit, lease_ms).await;
            Leased { parcels, asked_at }
        });
    }

    fn take(&mut self, Leased { parcels, asked_at }: Leased<D::Message>) {
        self.log.note(&parcels);
        match parcels {
            Ok(Some(parcels)) => self.dispatch.take(parcels, asked_at),
            Ok(None) | Err(_) => self.dispatch.found_none(Instant::now()),
        }
    }

    fn send_more(&mut self) {
        while let Some(begun) = self.dispatch.begin(Instant::now()) {
            let destination = self.destination.clone();
            self.sending.spawn(async move {
                let ending = destination.send(&begun.parcel.message).await;
                Sent { ending, begun }
            });
        }
    }

    fn end(&mut self, Sent { ending, begun }: Sent<D::Message>) {
        let jitter = fastrand::f64();
        let attempt = self.dispatch.end(&begun, ending, jitter, Instant::now());
        if attempt.state == DeliveryState::Dead {
            let error = &attempt.error;
            tracing::error!(id = begun.parcel.id, error, "a {} was given up", D::NAME);
        }
    }

    /// While the last record is still being written, the next one waits, and grows.
    fn record(&mut self) {
        self.recording.try_join_next();
        if !self.recording.is_empty() {
            return;
        }
        let Some(report) = self.dispatch.report() else {
            return;
        };
        let destination = self.destination.clone();
        self.recording.spawn(async move {
            if let Err(error) = destination.record(&report).await {
                let job = D::NAME;
                tracing::warn!(job, %error, "attempts were not recorded, and will be made again");
            }
        });
    }

    /// What is still unrecorded in the end is attempted again once its lease has run out.
    async fn stop(mut self) {
        let finish_attempts = async {
            while let Some(Ok(leased)) = self.leasing.join_next().await {
                self.take(leased);
            }
            while let Some(Ok(sent)) = self.sending.join_next().await {
                self.end(sent);
            }
        };
        let _ = timeout(STOP_WITHIN, finish_attempts).await;

        self.dispatch.give_all_back();
        let finish_records = async {
            self.recording.join_next().await;
            self.record();
            self.recording.join_next().await;
        };
        let _ = timeout(STOP_WITHIN, finish_records).await;
    }
}

#[cfg(test)]
mod tests;
