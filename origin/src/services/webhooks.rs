//! The shop's webhook: a destination for every event, and what an operator can do about its
//! deliveries.

use std::sync::Arc;

use doorbuster_shared::event::{DeliveryState, Event, Webhook};
use doorbuster_shared::page::{self, PageQuery};
use doorbuster_shared::problem::Problem;
use reqwest::Client;
use serde::Serialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::courier::{self, Destination, Parcel, Report};
use super::events::{Events, Shown};
use crate::error::Result;
use crate::ledger::{self, Ledger};
use crate::metrics::Metrics;
use crate::model::{Delivery, DeliveryTerms, Ending, EventRow};
use crate::providers::webhooks::{self, WebhookSettings};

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
    /// `next_attempt_at` stays as released without an address, so this says whether it holds.
    is_sending: bool,
}

struct Shop {
    webhooks: Arc<Webhooks>,
    settings: WebhookSettings,
}

impl Destination for Shop {
    type Message = Event;
    const NAME: &str = "webhook";

    fn terms(&self) -> DeliveryTerms {
        self.settings.terms
    }

    /// Gives the events that this origin can put together. It leaves those that only a newer origin
    /// can, and deletes those whose sale has gone.
    async fn lease(&self, limit: usize, lease_ms: i64) -> Result<Option<Vec<Parcel<Event>>>> {
        let Webhooks { ledger, events, .. } = &*self.webhooks;
        let mut leased = ledger::webhooks::lease(ledger, limit, lease_ms).await?;
        if leased.rows.is_empty() && !events.is_rush() {
            leased = ledger::outbox::relay_and_lease(ledger, limit, lease_ms).await?;
        }
        if leased.rows.is_empty() {
            return Ok(None);
        }
        let (rows, deliveries): (Vec<_>, Vec<_>) = leased.rows.into_iter().unzip();
        let mut parcels = Vec::new();
        let mut newer = Vec::new();
        let mut orphans = Vec::new();
        for (delivery, event) in deliveries.into_iter().zip(events.show(&rows).await?) {
            match event {
                Some(Shown::Known(message)) => parcels.push(Parcel {
                    id: message.id.clone(),
                    delivery,
                    message,
                    leased_at: leased.at,
                }),
                Some(Shown::Newer(_)) => newer.push(delivery.position),
                None => orphans.push(delivery.position),
            }
        }
        if !orphans.is_empty() {
            ledger::webhooks::delete(ledger, &orphans).await?;
        }
        if !newer.is_empty() {
            ledger::webhooks::put_off(ledger, &newer, LEFT_FOR_MS).await?;
        }
        Ok(Some(parcels))
    }

    async fn send(&self, event: &Event) -> Ending {
        let outcome = webhooks::send(&self.webhooks.client, &self.settings, event).await;
        outcome.into()
    }

    async fn record(&self, report: &Report) -> Result<()> {
        let Webhooks {
            ledger, metrics, ..
        } = &*self.webhooks;
        if !report.attempts.is_empty() {
            ledger::webhooks::record(ledger, &report.attempts).await?;
        }
        for attempt in &report.attempts {
            metrics.count_webhook(attempt.state.as_str());
        }
        if !report.given_back.is_empty() {
            ledger::webhooks::put_off(ledger, &report.given_back, 0).await?;
        }
        Ok(())
    }
}

impl Webhooks {
    /// Sends events to the shop until the origin stops.
    pub async fn deliver(self: Arc<Self>, stopping: CancellationToken) {
        if let Some(settings) = self.settings.clone() {
            let shop = Shop {
                webhooks: self,
                settings,
            };
            courier::run(shop.into(), stopping).await;
        }
    }

    /// Oldest first.
    pub async fn list(&self, state: Option<DeliveryState>, page: &PageQuery) -> Result<Deliveries> {
        let after = page::parse_cursor(page.cursor.as_deref())?.unwrap_or(0);
        let limit = page.limit.get() + 1;
        let mut found = ledger::webhooks::list(&self.ledger, state, after, limit).await?;
        let next_cursor = page::cut(&mut found, page.limit, |(row, _)| row.position.to_string());
        let (rows, deliveries): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let events = self.events.show(&rows).await?;
        let all = rows.iter().zip(deliveries).zip(events);
        let webhooks = all.filter_map(|((row, it), event)| Some(webhook(row, it, event?)));
        Ok(Deliveries {
            webhooks: webhooks.collect(),
            next_cursor,
            is_sending: self.settings.is_some(),
        })
    }

    /// Says how many it has made due.
    pub async fn redeliver(&self, id: &str) -> Result<u64> {
        ledger::webhooks::redeliver(&self.ledger, id).await
    }

    /// Says how many it has made due.
    pub async fn redeliver_dead(&self) -> Result<u64> {
        ledger::webhooks::redeliver_dead(&self.ledger).await
    }

    /// The dead ones, and those that wait for a retry. Says how many it has made due.
    pub async fn redeliver_all(&self) -> Result<u64> {
        if self.settings.is_none() {
            let detail = "there is nowhere to send them: DOORBUSTER_WEBHOOK_URL is not set";
            return Err(Problem::wrong_state(detail).into());
        }
        let waiting = ledger::webhooks::hasten_retries(&self.ledger).await?;
        Ok(waiting + self.redeliver_dead().await?)
    }

    pub async fn count_dead(&self) -> Result<()> {
        let count = ledger::webhooks::count_dead(&self.ledger).await?;
        self.metrics.dead_webhooks.set(count);
        Ok(())
    }
}

fn webhook(row: &EventRow, delivery: Delivery, event: Shown<Event>) -> Shown<Webhook> {
    match event {
        Shown::Known(event) => Shown::Known(Webhook {
            id: row.id(),
            state: delivery.state,
            attempts: delivery.attempts,
            next_attempt_at: delivery.next_attempt_at(),
            last_error: delivery.last_error,
            event,
        }),
        Shown::Newer(event) => Shown::Newer(json!({
            "id": row.id(),
            "state": delivery.state,
            "attempts": delivery.attempts,
            "next_attempt_at": delivery.next_attempt_at(),
            "last_error": delivery.last_error,
            "event": event,
        })),
    }
}
