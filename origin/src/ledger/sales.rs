//! Reading sales.

use std::collections::HashMap;

use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::page::{self, PageQuery, SalePage};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::product::Options;
use doorbuster_shared::room::{RoomSnapshot, ticket::RoomSecret};
use doorbuster_shared::sale::{Item, Sale, Status, Terms};
use doorbuster_shared::timestamp::Timestamp;

use super::rows::{Results, Row};
use super::sql::{Sql, now_ms, sql};
use super::{Ledger, rooms};
use crate::error::{Error, Result};
use crate::model::{DrawSecret, Heading, HighestLimits, StoredSale};

/// How long shoppers can still see a sale after it has settled.
const SHOWN_MS: i64 = 30 * 86_400_000;

/// What a read of several sales has found.
pub struct Found {
    pub sales: Vec<StoredSale>,
    /// Why each of the others cannot be read, by its number: a newer origin wrote it, or it is
    /// damaged.
    pub unreadable: HashMap<u32, String>,
    pub(super) now: Timestamp,
    /// The tag of each catalogue that its sale has yet to be given, by the sale's number.
    pub(super) missing_catalogues: HashMap<u32, u64>,
}

impl Found {
    /// For a read of one sale. It fails if the sale is not there, or cannot be read.
    pub(super) fn only(mut self) -> Result<(StoredSale, Timestamp)> {
        if let Some(cause) = self.unreadable.into_values().next() {
            return Err(Error::UnreadableSale(cause));
        }
        let stored = self.sales.pop().ok_or_else(|| Problem::not_found("sale"))?;
        Ok((stored, self.now))
    }
}

pub async fn number_of(ledger: &Ledger, id: &SaleId) -> Result<u32> {
    let query = sql!("SELECT sale_no FROM sales WHERE id = {id}", id);
    let found = ledger
        .look_up(query)
        .await?
        .first(|row| row.get("sale_no"))?;
    Ok(found.ok_or_else(|| Problem::not_found("sale"))?)
}

pub async fn by_id(ledger: &Ledger, id: &SaleId) -> Result<StoredSale> {
    let sale_no = number_of(ledger, id).await?;
    let (stored, _) = by_number(ledger, &[sale_no]).await?.only()?;
    Ok(stored)
}

pub async fn by_number(ledger: &Ledger, sale_nos: &[u32]) -> Result<Found> {
    let mut results = ledger.look_up(select(sale_nos, Locking::None)).await?;
    take(ledger, &mut results, |query| ledger.look_up(query)).await
}

/// Oldest first, without those that this origin cannot read.
pub async fn list(ledger: &Ledger, page: &PageQuery) -> Result<SalePage> {
    let query = sql!(
        "SELECT sale_no FROM sales WHERE sale_no > {after} ORDER BY sale_no LIMIT {limit}",
        after = page::parse_cursor::<u32>(page.cursor.as_deref())?.unwrap_or(0),
        limit = page.limit.get() + 1,
    );
    let mut sale_nos = ledger.read(query).await?.all(|row| row.get("sale_no"))?;
    let next_cursor = page::cut(&mut sale_nos, page.limit, u32::to_string);
    let mut results = ledger.read(select(&sale_nos, Locking::None)).await?;
    let found = take(ledger, &mut results, |query| ledger.read(query)).await?;
    let sales = found.sales.into_iter().map(|stored| stored.sale).collect();
    Ok(SalePage { sales, next_cursor })
}

/// Of every sale that had been created by then, the newest first.
pub async fn ids_as_of(ledger: &Ledger, at: Timestamp) -> Result<Vec<SaleId>> {
    let query = sql!(
        "SELECT id FROM sales WHERE created_at_ms <= {at} ORDER BY sale_no DESC",
        at,
    );
    ledger.read(query).await?.all(|row| row.get("id"))
}

fn is_shown() -> Sql {
    sql!(
        "settled_at_ms IS NULL OR settled_at_ms > {now} - {shown_ms}",
        now = now_ms(),
        shown_ms = SHOWN_MS,
    )
}

/// What [`headings`] would come to. Versions and numbers only rise, so a change shows in this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Totals {
    pub sales: usize,
    sale_nos: u64,
    versions: u64,
}

impl Totals {
    pub fn of(headings: &[Heading]) -> Self {
        Self {
            sales: headings.len(),
            sale_nos: headings.iter().map(|it| u64::from(it.sale_no)).sum(),
            versions: headings.iter().map(|it| it.version).sum(),
        }
    }
}

/// `None` if there are no sales.
pub async fn totals(ledger: &Ledger) -> Result<Option<Totals>> {
    let query = sql!(
        "SELECT COUNT(*) AS sales, SUM(sale_no) AS sale_nos, SUM(version) AS versions \
           FROM sales WHERE {is_shown} HAVING COUNT(*) > 0",
        is_shown = is_shown(),
    );
    ledger.look_up(query).await?.first(|row| {
        Ok(Totals {
            sales: row.get("sales")?,
            sale_nos: row.get("sale_nos")?,
            versions: row.get("versions")?,
        })
    })
}

/// The sales that shoppers can see.
pub async fn headings(ledger: &Ledger) -> Result<Vec<Heading>> {
    let query = sql!(
        "SELECT sale_no, id, version FROM sales WHERE {is_shown}",
        is_shown = is_shown(),
    );
    ledger.look_up(query).await?.all(|row| {
        Ok(Heading {
            sale_no: row.get("sale_no")?,
            id: row.get("id")?,
            version: row.get("version")?,
        })
    })
}

#[derive(Clone, Copy)]
pub(super) enum Locking {
    None,
    Wait,
    /// Fails at once if another transaction has the lock.
    Refuse,
    /// Leaves out the sales that another transaction has locked.
    Skip,
}

/// Two statements, for [`take`]: the sales, and then their items with the time and the catalogues'
/// tags. So those are read once the locks are held.
pub(super) fn select(sale_nos: &[u32], locking: Locking) -> Sql {
    let locking = match locking {
        Locking::None => Sql::default(),
        Locking::Wait => sql!("FOR UPDATE"),
        Locking::Refuse => sql!("FOR UPDATE NOWAIT"),
        Locking::Skip => sql!("FOR UPDATE SKIP LOCKED"),
    };
    sql!(
        "SELECT sale_no, gate_id, highest_limit, blocked_at_ms, draw_secret, id, terms, paused, \
                version, created_at_ms, settled_at_ms, order_count, blocked_count, entry_count, \
                waiting, draw \
           FROM sales WHERE sale_no IN ({sale_nos}) ORDER BY sale_no {locking}; \
         SELECT {now} AS now_ms, sale_no, position, sku, name, price, list_price, \
                limit_per_buyer, metadata, total, held, sold, for_waitlist, tag \
           FROM items LEFT JOIN catalogues FORCE INDEX (PRIMARY) USING (sale_no) \
          WHERE sale_no IN ({sale_nos})",
        sale_nos = Sql::list(sale_nos),
        locking,
        now = now_ms(),
    )
}

/// The sales of a [`select`], each with its catalogue and its room. `run` is called only for a
/// waiting room, or a catalogue that is new to this origin. A sale that cannot be read is set apart,
/// and fails no other.
pub(super) async fn take<Running: Future<Output = Result<Results>>>(
    ledger: &Ledger,
    results: &mut Results,
    run: impl FnOnce(Sql) -> Running,
) -> Result<Found> {
    let mut found = take_rows(results)?;
    let catalogues = ledger.catalogues.add_kept(&mut found);
    let rooms = rooms::select(&found);
    let queries = catalogues.iter().chain(&rooms).cloned();
    let Some(query) = queries.reduce(Sql::then) else {
        return Ok(found);
    };
    let mut results = run(query).await?;
    if catalogues.is_some() {
        ledger.catalogues.add_read(&mut found, &mut results)?;
    }
    if rooms.is_some() {
        rooms::add(&mut found, &mut results)?;
    }
    Ok(found)
}

/// Without their catalogues, and with their rooms as if new.
fn take_rows(results: &mut Results) -> Result<Found> {
    let mut sales = Vec::new();
    let mut unreadable = HashMap::new();
    results.all(|row| {
        match read_sale(row) {
            Ok(stored) => sales.push(stored),
            Err(cause) => {
                unreadable.insert(row.get("sale_no")?, cause.to_string());
            }
        }
        Ok(())
    })?;

    // Every sale has an item, so the time is there whenever it is needed.
    let mut now = Timestamp::default();
    let mut items: HashMap<u32, Vec<(u32, Item)>> = HashMap::new();
    let mut missing_catalogues = HashMap::new();
    results.all(|row| {
        now = row.time("now_ms")?;
        let sale_no = row.get("sale_no")?;
        if let Some(tag) = row.optional("tag")? {
            missing_catalogues.insert(sale_no, tag);
        }
        let position = row.get("position")?;
        match read_item(row) {
            Ok(item) => items.entry(sale_no).or_default().push((position, item)),
            Err(cause) => {
                unreadable.insert(sale_no, cause.to_string());
            }
        }
        Ok(())
    })?;

    // Without its lock, a sale can be deleted between the two statements.
    sales.retain(|it| items.contains_key(&it.sale_no) && !unreadable.contains_key(&it.sale_no));
    for StoredSale { sale_no, sale, .. } in &mut sales {
        let mut own = items.remove(sale_no).unwrap_or_default();
        own.sort_unstable_by_key(|&(position, _)| position);
        sale.items = own.into_iter().map(|(_, item)| item).collect();
        sale.status = sale.status_at(now);
    }
    // A sale that another transaction has locked may be left out, and its items not.
    missing_catalogues.retain(|sale_no, _| sales.iter().any(|it| it.sale_no == *sale_no));
    Ok(Found {
        sales,
        unreadable,
        now,
        missing_catalogues,
    })
}

/// For a [`select`] of one sale, whose catalogue and room do not matter: they are left out. So it
/// must not be ruled on, or shown. It fails if the sale is not there, or cannot be read.
pub(super) fn take_one(results: &mut Results) -> Result<(StoredSale, Timestamp)> {
    take_rows(results)?.only()
}

/// Without its items, and so without its status.
fn read_sale(row: Row<'_>) -> Result<StoredSale> {
    let mut terms: Terms = row.json("terms")?;
    let draw = row.optional_json("draw")?;
    let secret = row.optional_bytes("draw_secret")?;
    // A secret with no draw marks a waiting room, in columns that no release writes anew.
    let room = secret
        .filter(|_| draw.is_none() && terms.mode == Mode::FirstCome)
        .map(|secret| {
            terms.mode = Mode::WaitingRoom;
            RoomSnapshot::new(RoomSecret(secret), &terms).into()
        });
    Ok(StoredSale {
        sale_no: row.get("sale_no")?,
        gate_id: row.get("gate_id")?,
        highest_limit: row.get("highest_limit")?,
        highest_product_limits: HighestLimits::default(),
        blocked_at: row.optional_time("blocked_at_ms")?,
        draw_secret: secret.filter(|_| draw.is_some()).map(DrawSecret),
        room,
        sale: Sale {
            id: row.get("id")?,
            terms,
            paused: row.flag("paused")?,
            version: row.get("version")?,
            created_at: row.time("created_at_ms")?,
            settled_at: row.optional_time("settled_at_ms")?,
            order_count: row.get("order_count")?,
            blocked_count: row.get("blocked_count")?,
            entries: row.get("entry_count")?,
            waiting: row.get("waiting")?,
            draw,
            status: Status::Upcoming,
            items: Vec::new(),
        },
    })
}

fn read_item(row: Row<'_>) -> Result<Item> {
    let mut item = Item {
        sku: row.get("sku")?,
        name: row.get("name")?,
        price: row.get("price")?,
        list_price: row.optional("list_price")?,
        limit_per_buyer: row.optional("limit_per_buyer")?,
        metadata: row.optional_json("metadata")?,
        product: None,
        options: Options::default(),
        image_url: None,
        total: row.optional("total")?,
        held: row.get("held")?,
        sold: row.get("sold")?,
        for_waitlist: row.get("for_waitlist")?,
        available: None,
    };
    item.recount();
    Ok(item)
}
