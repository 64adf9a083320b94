//! Reading sales.

use std::collections::HashMap;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::page::{self, PageQuery, SalePage};
use doorbuster_shared::sale::{Item, Sale, Status};
use doorbuster_shared::{problem::Problem, timestamp::Timestamp};

use super::sql::{Columns, Results, Sql, sql};
use super::{Ledger, now_ms};
use crate::draw::secret::DrawSecret;
use crate::error::{Error, Result};

/// How long shoppers can still see a sale after it has settled.
const SHOWN_MS: i64 = 30 * 86_400_000;

/// A sale, with what the ledger keeps beside it.
#[derive(Clone, Debug)]
pub struct StoredSale {
    pub sale_no: u32,
    pub gate_id: u64,
    pub highest_limit: u32,
    pub blocked_at: Option<Timestamp>,
    pub draw_secret: Option<DrawSecret>,
    pub sale: Sale,
}

/// Enough to tell whether a sale has changed.
#[derive(Clone, PartialEq, Eq)]
pub struct Heading {
    pub sale_no: u32,
    pub id: SaleId,
    pub version: u64,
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

/// Two statements, for [`take`]: the sales, and then their items with the time.
pub(super) fn select(sale_nos: &[u32], locking: Locking) -> Sql {
    let sale_nos = Sql::list(sale_nos);
    let suffix = match locking {
        Locking::None => Sql::default(),
        Locking::Wait => sql!("FOR UPDATE"),
        Locking::Refuse => sql!("FOR UPDATE NOWAIT"),
        Locking::Skip => sql!("FOR UPDATE SKIP LOCKED"),
    };
    sql!(
        "SELECT sale_no, gate_id, highest_limit, blocked_at_ms, draw_secret, id, terms, paused, version, created_at_ms, \
                settled_at_ms, order_count, blocked_count, entry_count, waiting, draw \
           FROM sales WHERE sale_no IN ({0}) ORDER BY sale_no {1}; \
         SELECT {2}, sale_no, position, sku, name, price, list_price, limit_per_buyer, metadata, total, held, sold, \
                for_waitlist FROM items WHERE sale_no IN ({0})",
        sale_nos,
        suffix,
        now_ms()
    )
}

/// What [`select`] found.
pub struct Found {
    pub sales: Vec<StoredSale>,
    /// Why each of the others cannot be read, by its number: a newer origin wrote it, or it is
    /// damaged.
    pub unreadable: HashMap<u32, String>,
    pub(super) now: Timestamp,
}

/// A sale that cannot be read is set apart, and fails no other.
pub(super) fn take(results: &mut Results) -> Result<Found> {
    let mut sales = Vec::new();
    let mut unreadable = HashMap::new();
    results.all(|row| {
        let sale_no = row.get()?;
        match read_sale(sale_no, row) {
            Ok(stored) => sales.push(stored),
            Err(cause) => drop(unreadable.insert(sale_no, cause.to_string())),
        }
        Ok(())
    })?;

    // Every sale has an item, so the time is there whenever it is needed.
    let mut now = Timestamp::default();
    let mut rows = Vec::new();
    results.all(|row| {
        now = row.time()?;
        let sale_no: u32 = row.get()?;
        let position: u32 = row.get()?;
        match read_item(row) {
            Ok(item) => rows.push((sale_no, position, item)),
            Err(cause) => drop(unreadable.insert(sale_no, cause.to_string())),
        }
        Ok(())
    })?;

    rows.sort_unstable_by_key(|&(_, position, _)| position);
    let mut items: HashMap<u32, Vec<Item>> = HashMap::new();
    for (sale_no, _, item) in rows {
        items.entry(sale_no).or_default().push(item);
    }
    // Without its lock, a sale can be deleted between the two statements.
    sales.retain(|stored| {
        items.contains_key(&stored.sale_no) && !unreadable.contains_key(&stored.sale_no)
    });
    for stored in &mut sales {
        stored.sale.items = items.remove(&stored.sale_no).unwrap_or_default();
        stored.sale.status = stored.sale.status_at(now);
    }
    Ok(Found {
        sales,
        unreadable,
        now,
    })
}

/// For a [`select`] of one sale.
pub(super) fn take_one(results: &mut Results) -> Result<(StoredSale, Timestamp)> {
    let Found {
        mut sales,
        unreadable,
        now,
    } = take(results)?;
    if let Some(cause) = unreadable.into_values().next() {
        return Err(Error::UnreadableSale(cause));
    }
    Ok((sales.pop().ok_or_else(|| Problem::not_found("sale"))?, now))
}

/// Without its items, and so without its status.
fn read_sale(sale_no: u32, row: &mut Columns<'_>) -> Result<StoredSale> {
    Ok(StoredSale {
        sale_no,
        gate_id: row.get()?,
        highest_limit: row.get()?,
        blocked_at: row.optional_time()?,
        draw_secret: row.optional_bytes()?.map(DrawSecret),
        sale: Sale {
            id: row.get()?,
            terms: row.json()?,
            paused: row.flag()?,
            version: row.get()?,
            created_at: row.time()?,
            settled_at: row.optional_time()?,
            order_count: row.get()?,
            blocked_count: row.get()?,
            entries: row.get()?,
            waiting: row.get()?,
            draw: row.optional_json()?,
            status: Status::Upcoming,
            items: Vec::new(),
        },
    })
}

fn read_item(row: &mut Columns<'_>) -> Result<Item> {
    let mut item = Item {
        sku: row.get()?,
        name: row.get()?,
        price: row.get()?,
        list_price: row.optional()?,
        limit_per_buyer: row.optional()?,
        metadata: row.optional_json()?,
        total: row.optional()?,
        held: row.get()?,
        sold: row.get()?,
        for_waitlist: row.get()?,
        available: None,
    };
    item.recount();
    Ok(item)
}

impl Ledger {
    pub async fn sale_no(&self, id: &SaleId) -> Result<u32> {
        let found = self
            .look_up(sql!("SELECT sale_no FROM sales WHERE id = {}", id))
            .await?
            .first(|row| row.get())?;
        Ok(found.ok_or_else(|| Problem::not_found("sale"))?)
    }

    pub async fn sale(&self, id: &SaleId) -> Result<StoredSale> {
        let query = select(&[self.sale_no(id).await?], Locking::None);
        Ok(take_one(&mut self.look_up(query).await?)?.0)
    }

    pub async fn sales(&self, sale_nos: &[u32]) -> Result<Found> {
        take(&mut self.look_up(select(sale_nos, Locking::None)).await?)
    }

    /// Oldest first, without those that this origin cannot read.
    pub async fn sale_page(&self, query: &PageQuery) -> Result<SalePage> {
        let after = page::parse_cursor::<u32>(query.cursor.as_deref())?.unwrap_or(0);
        let select = sql!(
            "SELECT sale_no FROM sales WHERE sale_no > {} ORDER BY sale_no LIMIT {}",
            after,
            query.limit.get() + 1
        );
        let mut sale_nos = self.read(select).await?.all(|row| row.get())?;
        let next_cursor = page::cut(&mut sale_nos, query.limit, u32::to_string);
        let found = take(&mut self.read(self::select(&sale_nos, Locking::None)).await?)?;
        let sales = found.sales.into_iter().map(|stored| stored.sale).collect();
        Ok(SalePage { sales, next_cursor })
    }

    /// The sales that shoppers can see.
    pub async fn headings(&self) -> Result<Vec<Heading>> {
        let query = sql!(
            "SELECT sale_no, id, version FROM sales WHERE settled_at_ms IS NULL OR settled_at_ms > {} - {}",
            now_ms(),
            SHOWN_MS
        );
        self.look_up(query).await?.all(|row| {
            Ok(Heading {
                sale_no: row.get()?,
                id: row.get()?,
                version: row.get()?,
            })
        })
    }
}
