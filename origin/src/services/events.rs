//! The event feed: filling it from the outbox, showing it, and pruning it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::event::{DeliveryState, Event, EventData};
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::page::{self, PageQuery};
use serde::Serialize;
use serde_json::{Value, json};

use super::bounds::Bounds;
use super::checkout::Checkout;
use crate::error::Result;
use crate::ledger::outbox::Relayed;
use crate::ledger::{self, Ledger};
use crate::model::{EventRow, Subject};

/// In a rush, purchases come first. Events lose nothing by waiting in the outbox, so the relay
/// gives way for up to this long before each round.
const RELAY_GIVES_WAY: Duration = Duration::from_secs(5);
const RUSH_IN_FLIGHT: usize = 256;
const RUSH_LOOK_EVERY: Duration = Duration::from_millis(100);
/// A courier that keeps up relays events itself, at less cost, so they are left to it for this long.
const LEFT_TO_COURIER_MS: u64 = 400;

pub struct Events {
    pub ledger: Arc<Ledger>,
    pub checkout: Arc<Checkout>,
    pub bounds: Arc<Bounds>,
    pub retention_days: u32,
    pub has_webhooks: bool,
    pub has_mail: bool,
}

/// An event, or its webhook, as callers see it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown<T> {
    Known(T),
    /// The same fields, as far as this origin can fill them in: its type or its sale is of a kind
    /// that it does not know.
    Newer(Value),
}

/// [`page::EventPage`], with room for newer events.
#[derive(Serialize)]
pub struct Feed {
    events: Vec<Shown<Event>>,
    next_cursor: String,
}

impl Events {
    /// Oldest first. A reader who follows the cursor misses none.
    pub async fn feed(&self, order: Option<OrderId>, page: &PageQuery) -> Result<Feed> {
        let after = page::parse_cursor(page.cursor.as_deref())?.unwrap_or(0);
        let rows = ledger::events::list(&self.ledger, order, after, page.limit.get()).await?;
        Ok(Feed {
            events: self.show(&rows).await?.into_iter().flatten().collect(),
            next_cursor: rows.last().map_or(after, |row| row.position).to_string(),
        })
    }

    /// Each row's event, or `None` for one whose sale has just been deleted.
    pub(super) async fn show(&self, rows: &[EventRow]) -> Result<Vec<Option<Shown<Event>>>> {
        let subjects = ledger::events::subjects(&self.ledger, rows).await?;
        let show = |(row, subject)| self.show_one(row, subject);
        Ok(rows.iter().zip(subjects).map(show).collect())
    }

    fn show_one(&self, row: &EventRow, subject: Subject) -> Option<Shown<Event>> {
        let data = match subject {
            Subject::Gone => return None,
            Subject::Unreadable => None,
            Subject::Order(order, billing) => {
                let order = self.checkout.present_to_shop(*order, billing);
                Some(EventData::Order(order.into()))
            }
            Subject::Entry(entry) => Some(EventData::Entry(entry)),
            Subject::Sale(sale) => Some(EventData::Sale(sale)),
        };
        let newer = |kind: Value, data: Value| {
            Shown::Newer(json!({"id": row.id(), "type": kind, "timestamp": row.at, "data": data}))
        };
        let note = match &row.note {
            Ok(note) => note,
            Err(plain) => return Some(newer(plain["type"].clone(), plain["sale"].clone())),
        };
        Some(match (note.kind.parse(), data) {
            (Ok(kind), Some(data)) => Shown::Known(Event {
                id: row.id(),
                kind,
                timestamp: row.at,
                data,
                who: note.who.clone(),
            }),
            (_, data) => newer(json!(note.kind), json!(data)),
        })
    }

    /// Moves what is in the outbox to the feed.
    pub async fn relay(&self) -> Result<()> {
        let least_age_ms = if self.has_webhooks {
            LEFT_TO_COURIER_MS
        } else {
            0
        };
        loop {
            self.give_way_to_rush().await;
            if ledger::outbox::relay(&self.ledger, least_age_ms).await? == Relayed::All {
                return Ok(());
            }
        }
    }

    pub(super) fn is_rush(&self) -> bool {
        self.bounds.purchases_in_flight() > RUSH_IN_FLIGHT
    }

    pub(super) async fn give_way_to_rush(&self) {
        let since = Instant::now();
        while self.is_rush() && since.elapsed() < RELAY_GIVES_WAY {
            tokio::time::sleep(RUSH_LOOK_EVERY).await;
        }
    }

    /// Dead webhooks are kept until they are redelivered. With no webhook address, events stay
    /// pending and age out so. None goes before it has been turned into mail.
    pub async fn prune(&self) -> Result<()> {
        let mut up_to = u64::MAX;
        if self.has_mail {
            let cursor = ledger::mail::feed::cursor(&self.ledger).await?;
            up_to = cursor.map_or(0, |cursor| cursor.position);
        }
        let days = self.retention_days;
        let prune = |state| ledger::webhooks::prune(&self.ledger, state, days, up_to);
        if !self.has_webhooks {
            prune(DeliveryState::Pending).await?;
        }
        prune(DeliveryState::Delivered).await
    }
}
