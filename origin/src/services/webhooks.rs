//! Delivers the feed to the shop. No lock or connection is held while the shop answers.

use std::sync::Arc;

use doorbuster_shared::event::{DeliveryState, Event, Webhook};
use doorbuster_shared::page::{self, PageQuery};
use doorbuster_shared::timestamp::Timestamp;
use futures_util::future::join_all;
use reqwest::Client;
use serde::Serialize;
use serde_json::json;

use super::events::{Events, Shown};
use crate::error::Result;
use crate::ledger::events::EventFilter;
use crate::ledger::{self, Ledger, deliveries};
use crate::metrics::Metrics;
use crate::model::{Attempt, EventRow};
use crate::providers::webhooks::{self, WebhookSettings};
use crate::rules;

/// How many requests one origin has open to the shop.
const AT_ONCE: usize = 32;
/// How long a lease outlasts the request's time-out.
const LEASE_MARGIN_MS: i64 = 5_000;
/// How long an event that this origin does not know is left for one that does, before it comes up
/// here again.
const LEFT_FOR_MS: i64 = 5_000;

pub struct Webhooks {
    pub ledger: Arc<Ledger>,
    pub events: Arc<Events>,
    pub client: Client,
    /// With none, nothing is sent.
    pub settings: Option<WebhookSettings>,
    pub metrics: Arc<Metrics>,
}

/// [`page::WebhookPage`], with room for newer events.
#[derive(Serialize)]
pub struct Deliveries {
    webhooks: Vec<Shown<Webhook>>,
    next_cursor: Option<String>,
}

/// An event that is this origin's to send, until its lease runs out.
struct Claimed {
    row: EventRow,
    event: Event,
    at: Timestamp,
}

impl Webhooks {
    /// Sends all that are due. One whose attempt is not recorded is sent again later, so the shop
    /// gets each at least once.
    pub async fn send_due(&self) -> Result<()> {
        let Some(settings) = &self.settings else {
            return Ok(());
        };
        let lease_ms = i64::from(settings.timeout_seconds) * 1_000 + LEASE_MARGIN_MS;
        loop {
            let leased = deliveries::lease(&self.ledger, AT_ONCE, lease_ms).await?;
            if leased.rows.is_empty() {
                return Ok(());
            }
            let claimed = self.claim(leased).await?;
            if claimed.is_empty() {
                continue;
            }

            let attempts = join_all(claimed.iter().map(|it| self.attempt(settings, it))).await;
            deliveries::record(&self.ledger, &attempts).await?;
            for attempt in &attempts {
                self.metrics.count_webhook(attempt.state.as_str());
            }
            // A shop that refuses everything at once would otherwise be asked as fast as the ledger
            // can lease.
            if attempts.iter().all(|attempt| attempt.error.is_some()) {
                return Ok(());
            }
        }
    }

    /// Keeps the events that this origin can put together. It leaves those that only a newer origin
    /// can, and deletes those whose sale has gone.
    async fn claim(&self, leased: deliveries::Leased) -> Result<Vec<Claimed>> {
        let deliveries::Leased { rows, at } = leased;
        let events = self.events.show(&rows).await?;
        let mut claimed = Vec::new();
        let mut newer = Vec::new();
        let mut orphans = Vec::new();
        for (row, event) in rows.into_iter().zip(events) {
            match event {
                Some(Shown::Known(event)) => claimed.push(Claimed { row, event, at }),
                Some(Shown::Newer(_)) => newer.push(row.position),
                None => orphans.push(row.position),
            }
        }
        if !orphans.is_empty() {
            deliveries::delete(&self.ledger, &orphans).await?;
        }
        if !newer.is_empty() {
            deliveries::put_off(&self.ledger, &newer, at.plus_ms(LEFT_FOR_MS)).await?;
        }
        Ok(claimed)
    }

    async fn attempt(&self, settings: &WebhookSettings, claimed: &Claimed) -> Attempt {
        let Claimed { row, event, at } = claimed;
        let outcome = webhooks::send(&self.client, settings, event).await;
        let jitter = fastrand::f64();
        let attempt =
            rules::delivery::after_attempt(row, outcome, settings.retry_seconds, jitter, *at);
        if attempt.state == DeliveryState::Dead {
            tracing::error!(
                id = event.id,
                error = attempt.error,
                "a webhook ran out of retries"
            );
        }
        attempt
    }

    /// Oldest first.
    pub async fn list(&self, state: Option<DeliveryState>, page: &PageQuery) -> Result<Deliveries> {
        let after = page::parse_cursor(page.cursor.as_deref())?.unwrap_or(0);
        let filter = state.map_or(EventFilter::All, EventFilter::Delivery);
        let limit = page.limit.get() + 1;
        let mut rows = ledger::events::list(&self.ledger, filter, after, limit).await?;
        let next_cursor = page::cut(&mut rows, page.limit, |row| row.position.to_string());
        let events = self.events.show(&rows).await?;
        let pairs = rows.into_iter().zip(events);
        let webhooks = pairs.filter_map(|(row, event)| Some(webhook(row, event?)));
        Ok(Deliveries {
            webhooks: webhooks.collect(),
            next_cursor,
        })
    }

    /// Says how many it has made due.
    pub async fn redeliver(&self, id: &str) -> Result<u64> {
        deliveries::redeliver(&self.ledger, id).await
    }

    /// Says how many it has made due.
    pub async fn redeliver_dead(&self) -> Result<u64> {
        deliveries::redeliver_dead(&self.ledger).await
    }

    pub async fn count_dead(&self) -> Result<()> {
        let count = deliveries::count_dead(&self.ledger).await?;
        self.metrics.dead_webhooks.set(count);
        Ok(())
    }
}

fn webhook(row: EventRow, event: Shown<Event>) -> Shown<Webhook> {
    match event {
        Shown::Known(event) => Shown::Known(Webhook {
            id: row.id(),
            state: row.delivery,
            attempts: row.attempts,
            next_attempt_at: row.next_attempt_at(),
            last_error: row.last_error,
            event,
        }),
        Shown::Newer(event) => Shown::Newer(json!({
            "id": row.id(),
            "state": row.delivery,
            "attempts": row.attempts,
            "next_attempt_at": row.next_attempt_at(),
            "last_error": row.last_error,
            "event": event,
        })),
    }
}
