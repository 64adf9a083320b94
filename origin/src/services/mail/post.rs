//! The SMTP server as a courier's destination, and what an operator can do about its deliveries.

mod messages;

use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::email::Email;
use doorbuster_shared::page::{self, PageQuery};
use doorbuster_shared::problem::Problem;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Surroundings;
use super::looks::Looks;
use super::rate::Rate;
use crate::error::Result;
use crate::ledger::mail::{queue, topics};
use crate::ledger::{self, Ledger};
use crate::model::mail::{MailPage, MailState};
use crate::model::{DeliveryTerms, Ending, Failure};
use crate::providers::mail::{MailSettings, Outgoing, Smtp};
use crate::rules::letter::Desk;
use crate::rules::mail::reminders::Timing;
use crate::services::courier::{self, Destination, Parcel, Report};

/// Within what an operator's call may take.
const SAMPLE_TIMEOUT_SECONDS: u32 = 8;

pub struct Post {
    around: Surroundings,
    looks: Arc<Looks>,
    timing: Timing,
    settings: MailSettings,
    smtp: Smtp,
    rate: Mutex<Rate>,
}

impl Destination for Post {
    /// Or why no message can be made for the address.
    type Message = Result<Outgoing, String>;
    const NAME: &str = "mail";

    fn terms(&self) -> DeliveryTerms {
        self.settings.terms
    }

    /// It leases no more than may leave now. So nothing waits in memory for the rate, where a code
    /// could not pass it.
    async fn lease(
        &self,
        limit: usize,
        lease_ms: i64,
    ) -> Result<Option<Vec<Parcel<Self::Message>>>> {
        self.looks.save().await?;
        let limit = limit.min(self.rate.lock().room(Instant::now()));
        if limit == 0 {
            return Ok(None);
        }
        let (rows, now) = queue::lease(self.ledger(), limit, lease_ms).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        let parcels = self.write(rows, now).await?;
        self.rate.lock().spend(parcels.len());
        Ok(Some(parcels))
    }

    async fn send(&self, message: &Self::Message) -> Ending {
        self.send_within(self.settings.terms.timeout_seconds, message)
            .await
    }

    async fn record(&self, report: &Report) -> Result<()> {
        queue::record(self.ledger(), &report.attempts, &report.given_back).await?;
        for attempt in &report.attempts {
            self.around.metrics.count_mail(attempt.state.as_str());
        }
        Ok(())
    }
}

impl Post {
    pub(super) fn new(
        around: Surroundings,
        looks: Arc<Looks>,
        timing: Timing,
        settings: MailSettings,
    ) -> Self {
        Self {
            around,
            looks,
            timing,
            smtp: Smtp::new(settings.server.clone()),
            rate: Rate::new(settings.per_second, Instant::now()).into(),
            settings,
        }
    }

    /// Sends mail until the origin stops.
    pub async fn deliver(self: Arc<Self>, stopping: CancellationToken) {
        courier::run(self, stopping).await;
    }

    async fn send_within(&self, seconds: u32, message: &Result<Outgoing, String>) -> Ending {
        let outgoing = match message {
            Ok(outgoing) => outgoing,
            Err(cause) => return Ending::Rejected(cause.clone()),
        };
        let limit = Duration::from_secs(seconds.into());
        let ending = tokio::time::timeout(limit, self.smtp.send(outgoing)).await;
        ending.unwrap_or_else(|_| {
            Ending::Failed(Failure {
                cause: format!("the SMTP server did not answer in {seconds} s"),
                retry_after_ms: 0,
            })
        })
    }

    /// Sends a sample at once, past the queue. It gives the cause if the server did not take it.
    pub async fn send_sample(&self, to: &Email) -> Result<Option<String>> {
        let look = ledger::mail::look::get(self.ledger()).await?;
        let id = format!("sample.{:032x}", fastrand::u128(..));
        let message = self.address(Desk::write_sample(&look), &id, &look, to);
        Ok(
            match self.send_within(SAMPLE_TIMEOUT_SECONDS, &message).await {
                Ending::Delivered => None,
                Ending::Failed(Failure { cause, .. }) | Ending::Rejected(cause) => Some(cause),
            },
        )
    }

    /// Oldest first.
    pub async fn list(&self, state: Option<MailState>, page: &PageQuery) -> Result<MailPage> {
        let after = page::parse_cursor(page.cursor.as_deref())?.unwrap_or(0);
        let mut found = queue::list(self.ledger(), state, after, page.limit.get() + 1).await?;
        let next_cursor = page::cut(&mut found, page.limit, |(_, mail)| mail.id.clone());
        let (rows, mut mails): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        for (mail, found) in mails
            .iter_mut()
            .zip(topics::of(self.ledger(), &rows).await?)
        {
            mail.to = found.map(|(to, _)| to.email);
        }
        Ok(MailPage { mails, next_cursor })
    }

    /// Makes one dead mail due again, or with no id all of them, and says how many.
    pub async fn redeliver(&self, id: Option<&str>) -> Result<u64> {
        let not_found = || Problem::not_found("dead mail");
        let mail_no = id.map(str::parse).transpose().map_err(|_| not_found())?;
        match queue::redeliver_dead(self.ledger(), mail_no).await? {
            0 if id.is_some() => Err(not_found().into()),
            count => Ok(count),
        }
    }

    /// Tries at once those that are dead or waiting for a retry, and says how many.
    pub async fn redeliver_all(&self) -> Result<u64> {
        let waiting = queue::hasten_retries(self.ledger()).await?;
        Ok(waiting + self.redeliver(None).await?)
    }

    /// Brings the gauges up to date, and closes the connections that have idled.
    pub async fn tend(&self) -> Result<()> {
        self.smtp.close_unused();
        let metrics = &self.around.metrics;
        metrics
            .mail_backlog
            .set(queue::count(self.ledger(), MailState::Pending).await?);
        metrics
            .dead_mails
            .set(queue::count(self.ledger(), MailState::Dead).await?);
        Ok(())
    }

    fn ledger(&self) -> &Ledger {
        &self.around.stores.ledger
    }
}
