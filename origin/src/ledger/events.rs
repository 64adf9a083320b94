//! Reading the event feed.

use std::collections::{BTreeMap, HashMap};

use doorbuster_shared::event::{DeliveryState, Event, EventData, Webhook};
use doorbuster_shared::page::{self, EventPage, PageQuery, WebhookPage};
use doorbuster_shared::{entry::Entry, ids::OrderId, timestamp::Timestamp};

use super::Ledger;
use super::entries::{EntryRow, Presenter};
use super::orders::By;
use super::outbox::Note;
use super::sql::{Columns, Sql, sql};
use crate::error::Result;

/// How far a reader drives the relay, so that it sees what has just committed.
const RELAY_ROUNDS: usize = 4;

pub(super) struct EventRow {
    pub position: u64,
    sale_no: u32,
    at: Timestamp,
    note: Note,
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
            note: row.json()?,
            delivery: row.get()?,
            due_at: row.time()?,
            attempts: row.get()?,
            first_attempt_at: row.optional_time()?,
            last_error: row.optional()?,
        })
    }

    /// The time keeps ids apart if the database is ever restored, and positions are given out again.
    fn id(&self) -> String {
        format!("evt_{}_{}", self.position, self.at.ms())
    }
}

/// The condition that matches the event with this id.
pub(super) fn with_id(id: &str) -> Option<Sql> {
    let (position, at_ms) = id.strip_prefix("evt_")?.split_once('_')?;
    Some(sql!("position = {} AND at_ms = {}", position.parse::<u64>().ok()?, at_ms.parse::<i64>().ok()?))
}

impl Ledger {
    /// Fills in each event's order or entry. It is `None` for one whose sale has just been deleted.
    pub(super) async fn webhooks_of(&self, rows: &[EventRow]) -> Result<Vec<Option<Webhook>>> {
        let mut wanted: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        for row in rows {
            wanted.entry(row.sale_no).or_default().extend(row.note.order.as_ref().map(|then| then.no));
        }
        let matching = wanted.iter().fold(sql!("FALSE"), |so_far, (sale_no, order_nos)| {
            sql!("{} OR (o.sale_no = {} AND o.order_no IN ({}))", so_far, sale_no, Sql::list(order_nos))
        });
        let orders = self.order_rows(By::Place, matching).await?;
        let sales = self.terms_for(&orders).await?;
        let orders: HashMap<_, _> = orders.into_iter().map(|order| ((order.sale_no, order.order_no), order)).collect();
        let entries = self.entries_in(rows).await?;

        let webhook = |row: &EventRow| {
            let data = match (&row.note.order, &row.note.entry) {
                (_, Some(then)) => {
                    let entry = entries.get(&(row.sale_no, then.no))?.clone();
                    EventData::Entry(Entry { state: then.state, place: then.place, order_id: None, ..entry }.into())
                }
                (Some(then), _) => {
                    let (order, (id, terms)) = (orders.get(&(row.sale_no, then.no))?, sales.get(&row.sale_no)?);
                    EventData::Order(self.present(then.restore(order.clone()), id, terms).into())
                }
                (None, None) => EventData::Sale(row.note.sale.clone()?),
            };
            Some(Webhook {
                id: row.id(),
                state: row.delivery,
                attempts: row.attempts,
                next_attempt_at: Some(row.due_at).filter(|_| row.delivery == DeliveryState::Pending),
                last_error: row.last_error.clone(),
                event: Event { id: row.id(), kind: row.note.kind, timestamp: row.at, data },
            })
        };
        Ok(rows.iter().map(webhook).collect())
    }

    /// The entries that these events are about, by sale and number.
    async fn entries_in(&self, rows: &[EventRow]) -> Result<HashMap<(u32, u64), Entry>> {
        let mut wanted: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        for (sale_no, then) in rows.iter().filter_map(|row| Some((row.sale_no, row.note.entry.as_ref()?))) {
            wanted.entry(sale_no).or_default().push(then.no);
        }
        let mut entries = HashMap::new();
        for (sale_no, entry_nos) in wanted {
            let Some(stored) = self.sales(&[sale_no]).await?.pop() else { continue };
            let rows = self.read(EntryRow::select_numbered(sale_no, entry_nos)).await?.all(EntryRow::read)?;
            let presenter = Presenter::new(&stored);
            entries.extend(rows.into_iter().map(|row| ((sale_no, row.entry_no), presenter.present(row, None))));
        }
        Ok(entries)
    }

    async fn event_rows(&self, matching: Sql, after: u64, limit: u32) -> Result<Vec<EventRow>> {
        for _ in 0..RELAY_ROUNDS {
            if !self.relay().await? {
                break;
            }
        }
        let query = EventRow::select(sql!("{} AND position > {} ORDER BY position LIMIT {}", matching, after, limit));
        self.read(query).await?.all(EventRow::read)
    }

    /// Oldest first.
    pub async fn events(&self, order: Option<OrderId>, query: &PageQuery) -> Result<EventPage> {
        let after = page::parse_cursor(query.cursor.as_deref())?.unwrap_or(0);
        let matching = match order {
            Some(id) => sql!("(sale_no, order_no) IN (SELECT sale_no, order_no FROM orders WHERE id = {})", id),
            None => sql!("TRUE"),
        };
        let rows = self.event_rows(matching, after, query.limit.get()).await?;
        let events = self.webhooks_of(&rows).await?.into_iter().flatten().map(|webhook| webhook.event).collect();
        Ok(EventPage { events, next_cursor: rows.last().map_or(after, |row| row.position).to_string() })
    }

    /// Oldest first.
    pub async fn webhooks(&self, state: Option<DeliveryState>, query: &PageQuery) -> Result<WebhookPage> {
        let after = page::parse_cursor(query.cursor.as_deref())?.unwrap_or(0);
        let matching = state.map_or_else(|| sql!("TRUE"), |state| sql!("delivery = {}", state));
        let mut rows = self.event_rows(matching, after, query.limit.get() + 1).await?;
        let next_cursor = page::cut(&mut rows, query.limit, |row| row.position.to_string());
        Ok(WebhookPage { webhooks: self.webhooks_of(&rows).await?.into_iter().flatten().collect(), next_cursor })
    }
}
