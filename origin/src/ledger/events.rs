//! Reading the event feed.

use std::collections::{BTreeMap, HashMap};

use doorbuster_shared::event::{DeliveryState, Event, EventData, Webhook};
use doorbuster_shared::page::{self, PageQuery};
use doorbuster_shared::{entry::Entry, ids::OrderId, timestamp::Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::Ledger;
use super::entries::{EntryRow, Presenter};
use super::orders::{Billing, By};
use super::outbox::Note;
use super::sql::{Columns, Sql, sql};
use crate::error::Result;

/// How far a reader drives the relay, so that it sees what has just committed.
const RELAY_ROUNDS: usize = 4;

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

/// [`page::WebhookPage`], with room for newer events.
#[derive(Serialize)]
pub struct Deliveries {
    webhooks: Vec<Shown<Webhook>>,
    next_cursor: Option<String>,
}

/// What an event is about.
enum Subject {
    Known(EventData),
    Unreadable,
    /// Its sale has just been deleted.
    Gone,
}

pub(super) struct EventRow {
    pub position: u64,
    sale_no: u32,
    at: Timestamp,
    /// The note's JSON, if it is none that this origin can read.
    note: Result<Note<String>, Value>,
    delivery: DeliveryState,
    due_at: Timestamp,
    attempts: u32,
    pub first_attempt_at: Option<Timestamp>,
    last_error: Option<String>,
}

impl EventRow {
    /// `rest` follows `WHERE`.
    pub fn select(rest: Sql) -> Sql {
        sql!(
            "SELECT position, sale_no, at_ms, note, delivery, due_at_ms, attempts, first_attempt_ms, last_error \
               FROM events WHERE {}",
            rest
        )
    }

    pub fn read(row: &mut Columns<'_>) -> Result<Self> {
        Ok(Self {
            position: row.get()?,
            sale_no: row.get()?,
            at: row.time()?,
            note: read_note(&row.get::<String>()?),
            delivery: row.get()?,
            due_at: row.time()?,
            attempts: row.get()?,
            first_attempt_at: row.optional_time()?,
            last_error: row.optional()?,
        })
    }

    /// The time keeps ids apart if the database is ever restored, and positions are given out
    /// again.
    fn id(&self) -> String {
        format!("evt_{}_{}", self.position, self.at.ms())
    }

    fn event(&self, subject: Subject) -> Option<Shown<Event>> {
        let newer = |kind: Value, data: Value| {
            Shown::Newer(json!({"id": self.id(), "type": kind, "timestamp": self.at, "data": data}))
        };
        Some(match (&self.note, subject) {
            (_, Subject::Gone) => return None,
            (Ok(note), Subject::Known(data)) => match note.kind.parse() {
                Ok(kind) => Shown::Known(Event {
                    id: self.id(),
                    kind,
                    timestamp: self.at,
                    data,
                }),
                Err(_) => newer(json!(note.kind), json!(data)),
            },
            (Ok(note), Subject::Unreadable) => newer(json!(note.kind), Value::Null),
            (Err(note), _) => newer(note["type"].clone(), note["sale"].clone()),
        })
    }

    pub fn webhook(&self, event: Event) -> Webhook {
        Webhook {
            id: self.id(),
            state: self.delivery,
            attempts: self.attempts,
            next_attempt_at: self.next_attempt_at(),
            last_error: self.last_error.clone(),
            event,
        }
    }

    fn shown_webhook(&self, event: Shown<Event>) -> Shown<Webhook> {
        match event {
            Shown::Known(event) => Shown::Known(self.webhook(event)),
            Shown::Newer(event) => Shown::Newer(json!({
                "id": self.id(),
                "state": self.delivery,
                "attempts": self.attempts,
                "next_attempt_at": self.next_attempt_at(),
                "last_error": self.last_error,
                "event": event,
            })),
        }
    }

    fn next_attempt_at(&self) -> Option<Timestamp> {
        Some(self.due_at).filter(|_| self.delivery == DeliveryState::Pending)
    }
}

fn read_note(json: &str) -> Result<Note<String>, Value> {
    serde_json::from_str(json).map_err(|_| serde_json::from_str(json).unwrap_or_default())
}

/// The rows that can be read, each with its sale's number and its note.
fn notes(rows: &[EventRow]) -> impl Iterator<Item = (u32, &Note<String>)> {
    rows.iter()
        .filter_map(|row| Some((row.sale_no, row.note.as_ref().ok()?)))
}

/// The condition that matches the event with this id.
pub(super) fn with_id(id: &str) -> Option<Sql> {
    let (position, at_ms) = id.strip_prefix("evt_")?.split_once('_')?;
    Some(sql!(
        "position = {} AND at_ms = {}",
        position.parse::<u64>().ok()?,
        at_ms.parse::<i64>().ok()?
    ))
}

impl Ledger {
    /// Fills in each event's order or entry. It is `None` for one whose sale has just been deleted.
    pub(super) async fn events_of(&self, rows: &[EventRow]) -> Result<Vec<Option<Shown<Event>>>> {
        let mut wanted: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        for (sale_no, note) in notes(rows) {
            wanted
                .entry(sale_no)
                .or_default()
                .extend(note.order.as_ref().map(|then| then.no));
        }
        let matching = wanted
            .iter()
            .fold(sql!("FALSE"), |so_far, (sale_no, order_nos)| {
                sql!(
                    "{} OR (o.sale_no = {} AND o.order_no IN ({}))",
                    so_far,
                    sale_no,
                    Sql::list(order_nos)
                )
            });
        let orders = self.order_rows(By::Place, matching).await?;
        let sales = Billing::take(&mut self.read(Billing::select(&orders)).await?)?;
        let orders: HashMap<_, _> = orders
            .into_iter()
            .map(|order| ((order.sale_no, order.order_no), order))
            .collect();
        let entries = self.entries_in(rows).await?;

        let subject = |row: &EventRow| match &row.note {
            Ok(Note {
                entry: Some(then), ..
            }) => match entries.get(&(row.sale_no, then.no)) {
                Some(Some(entry)) => {
                    let entry = Entry {
                        state: then.state,
                        place: then.place,
                        order_id: None,
                        ..entry.clone()
                    };
                    Subject::Known(EventData::Entry(entry.into()))
                }
                Some(None) => Subject::Unreadable,
                None => Subject::Gone,
            },
            Ok(Note {
                order: Some(then), ..
            }) => match (orders.get(&(row.sale_no, then.no)), sales.get(&row.sale_no)) {
                (Some(order), Some(Some(billing))) => Subject::Known(EventData::Order(
                    self.present(then.restore(order.clone()), billing).into(),
                )),
                (Some(_), Some(None)) => Subject::Unreadable,
                _ => Subject::Gone,
            },
            Ok(Note {
                sale: Some(sale), ..
            }) => Subject::Known(EventData::Sale(sale.clone())),
            _ => Subject::Unreadable,
        };
        Ok(rows.iter().map(|row| row.event(subject(row))).collect())
    }

    /// The entries that these events are about, by sale and number. `None` is one whose sale cannot
    /// be read.
    async fn entries_in(&self, rows: &[EventRow]) -> Result<HashMap<(u32, u64), Option<Entry>>> {
        let mut wanted: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        for (sale_no, then) in
            notes(rows).filter_map(|(sale_no, note)| Some((sale_no, note.entry.as_ref()?)))
        {
            wanted.entry(sale_no).or_default().push(then.no);
        }
        let mut entries = HashMap::new();
        for (sale_no, entry_nos) in wanted {
            let mut found = self.sales(&[sale_no]).await?;
            if !found.unreadable.is_empty() {
                entries.extend(
                    entry_nos
                        .iter()
                        .map(|&entry_no| ((sale_no, entry_no), None)),
                );
            }
            let Some(stored) = found.sales.pop() else {
                continue;
            };
            let rows = self
                .read(EntryRow::select_numbered(sale_no, entry_nos))
                .await?
                .all(EntryRow::read)?;
            let presenter = Presenter::new(&stored);
            entries.extend(
                rows.into_iter()
                    .map(|row| ((sale_no, row.entry_no), Some(presenter.present(row, None)))),
            );
        }
        Ok(entries)
    }

    async fn event_rows(&self, matching: Sql, after: u64, limit: u32) -> Result<Vec<EventRow>> {
        for _ in 0..RELAY_ROUNDS {
            if !self.relay().await? {
                break;
            }
        }
        let query = EventRow::select(sql!(
            "{} AND position > {} ORDER BY position LIMIT {}",
            matching,
            after,
            limit
        ));
        self.read(query).await?.all(EventRow::read)
    }

    /// Oldest first.
    pub async fn events(&self, order: Option<OrderId>, query: &PageQuery) -> Result<Feed> {
        let after = page::parse_cursor(query.cursor.as_deref())?.unwrap_or(0);
        let matching = match order {
            Some(id) => sql!(
                "(sale_no, order_no) IN (SELECT sale_no, order_no FROM orders WHERE id = {})",
                id
            ),
            None => sql!("TRUE"),
        };
        let rows = self.event_rows(matching, after, query.limit.get()).await?;
        let events = self.events_of(&rows).await?.into_iter().flatten().collect();
        Ok(Feed {
            events,
            next_cursor: rows.last().map_or(after, |row| row.position).to_string(),
        })
    }

    /// Oldest first.
    pub async fn webhooks(
        &self,
        state: Option<DeliveryState>,
        query: &PageQuery,
    ) -> Result<Deliveries> {
        let after = page::parse_cursor(query.cursor.as_deref())?.unwrap_or(0);
        let matching = state.map_or_else(|| sql!("TRUE"), |state| sql!("delivery = {}", state));
        let mut rows = self
            .event_rows(matching, after, query.limit.get() + 1)
            .await?;
        let next_cursor = page::cut(&mut rows, query.limit, |row| row.position.to_string());
        let events = self.events_of(&rows).await?;
        let webhooks = rows
            .iter()
            .zip(events)
            .filter_map(|(row, event)| Some(row.shown_webhook(event?)))
            .collect();
        Ok(Deliveries {
            webhooks,
            next_cursor,
        })
    }
}
