//! The isolate's copies of the origin's sales.

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use doorbuster_shared::snapshot::{Index, Listing, Snapshot};
use doorbuster_shared::{blocked::BlockList, ids::BuyerId, shopper::Winners};
use doorbuster_shared::{forward, ids::SaleId, problem::Problem, timestamp::Timestamp};
use serde::de::DeserializeOwned;
use worker::{Delay, console_warn};

use super::{handlers::Call, host, shared_cache, upstream};
use crate::links::Arrivals;
use crate::reply::Reply;
use crate::slot::{FETCH_TIMEOUT_MS, Next, Slot};

const MAX_SALES: usize = 1_000;
const SHARED_SECONDS: u32 = 2;
const POLL: Duration = Duration::from_millis(15);
const MAX_POLLS: u128 = FETCH_TIMEOUT_MS as u128 / POLL.as_millis();

/// `None` inside a slot is the origin's 404.
type Cached<T> = RefCell<Slot<Option<T>>>;

#[derive(Default)]
pub struct Snapshots {
    index: Cached<Index>,
    listing: Cached<Listing>,
    sales: RefCell<HashMap<SaleId, Rc<KnownSale>>>,
}

#[derive(Default)]
pub struct KnownSale {
    pub slot: Cached<Snapshot>,
    winners: Cached<Winners>,
    blocked: Cached<BlockList>,
    pub arrivals: RefCell<Arrivals>,
}

impl Snapshots {
    /// Call when an answer from the origin shows that the sale's stock has moved.
    pub fn doubt(&self, id: &SaleId) {
        if let Some(sale) = self.sales.borrow().get(id) {
            sale.slot.borrow_mut().doubt();
        }
    }

    fn remember(&self, id: &SaleId) -> Rc<KnownSale> {
        let mut sales = self.sales.borrow_mut();
        if sales.len() >= MAX_SALES && !sales.contains_key(id) {
            let now = host::now();
            let oldest = sales.iter().max_by_key(|(_, sale)| sale.slot.borrow().age_ms(now)).map(|(id, _)| id.clone());
            sales.retain(|id, _| Some(id) != oldest.as_ref());
        }
        sales.entry(id.clone()).or_default().clone()
    }
}

pub async fn with_listing<R>(call: &Call<'_>, read: impl FnOnce(&Listing) -> R) -> Result<R, Problem> {
    let listing = load(call, &call.isolate.snapshots.listing, forward::LISTING_PATH, "").await?;
    (*listing).as_ref().map(read).ok_or_else(|| Problem::not_found("list"))
}

pub async fn with_sale<R>(
    call: &Call<'_>,
    id: &SaleId,
    read: impl FnOnce(&Snapshot, &Rc<KnownSale>) -> Result<R, Problem>,
) -> Result<R, Problem> {
    let known = call.isolate.snapshots.sales.borrow().get(id).cloned();
    let sale = match known.filter(|sale| sale.slot.borrow().value().is_some_and(|snapshot| snapshot.is_some())) {
        Some(sale) => sale,
        None if exists(call, id).await? => call.isolate.snapshots.remember(id),
        None => return Err(Problem::not_found("sale")),
    };
    match &*load(call, &sale.slot, forward::SNAPSHOT_PREFIX, id.as_str()).await? {
        Some(snapshot) => read(snapshot, &sale),
        None => Err(Problem::not_found("sale")),
    }
}

pub async fn winners(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let none = || Problem::not_found("winners board");
    let sale =
        with_sale(call, id, |snapshot, sale| snapshot.sale.show_winners.then(|| sale.clone()).ok_or_else(none)).await?;
    let winners = load(call, &sale.winners, forward::WINNERS_PREFIX, id.as_str()).await?;
    (*winners).as_ref().map(|winners| Reply::json(200, winners)).ok_or_else(none)
}

/// The list is fetched only when the snapshot says that it has changed. Without it, the ledger decides.
pub async fn is_blocked(call: &Call<'_>, id: &SaleId, sale: &KnownSale, as_of: Timestamp, buyer: &BuyerId) -> bool {
    let look = |list: Rc<Option<BlockList>>| {
        (*list).as_ref().filter(|list| list.as_of == Some(as_of)).map(|list| list.has(buyer))
    };
    if let Some(is_blocked) = sale.blocked.borrow().value().and_then(look) {
        return is_blocked;
    }
    load(call, &sale.blocked, forward::BLOCKED_PREFIX, id.as_str()).await.ok().and_then(look).unwrap_or(false)
}

async fn exists(call: &Call<'_>, id: &SaleId) -> Result<bool, Problem> {
    let lists = |index: Rc<Option<Index>>| (*index).as_ref().is_some_and(|index| index.sales.binary_search(id).is_ok());
    let slot = &call.isolate.snapshots.index;
    if slot.borrow().value().is_some_and(lists) {
        return Ok(true);
    }
    // The sale may be brand new.
    slot.borrow_mut().doubt();
    load(call, slot, forward::INDEX_PATH, "").await.map(lists)
}

async fn load<T: DeserializeOwned>(
    call: &Call<'_>,
    slot: &Cached<T>,
    path: &str,
    id: &str,
) -> Result<Rc<Option<T>>, Problem> {
    for _ in 0..MAX_POLLS {
        let now = host::now();
        let next = slot.borrow_mut().next(now);
        match next {
            Next::Serve => break,
            Next::Wait => Delay::from(POLL).await,
            Next::Refresh => {
                let [jitter] = host::random();
                match fetch(call, slot, &format!("{path}{id}")).await {
                    Some((value, asked_at)) => slot.borrow_mut().fill(value, asked_at, jitter),
                    None => slot.borrow_mut().fail(host::now(), jitter),
                }
                break;
            }
        }
    }
    slot.borrow().value().ok_or_else(|| Problem::busy("the origin cannot be reached"))
}

/// From the data centre's cache if another isolate has just fetched it, and else from the origin.
async fn fetch<T: DeserializeOwned>(call: &Call<'_>, slot: &Cached<T>, path: &str) -> Option<(Option<T>, Timestamp)> {
    let parse = |json: &str| {
        serde_json::from_str(json).inspect_err(|error| console_warn!("{path} is unreadable: {error}")).ok()
    };
    let key = shared_cache::key(call.target.site, &call.isolate.settings, path);
    if let Some((json, asked_at)) = shared_cache::get(&key).await
        && slot.borrow().would_take(asked_at, host::now())
    {
        return Some((parse(&json)?, asked_at));
    }
    let asked_at = host::now();
    let reply = upstream::call(call.isolate, "GET", path, None, FETCH_TIMEOUT_MS).await.ok()?;
    let json = match reply.status {
        200 => reply.text(),
        404 => "null",
        _ => return None,
    };
    call.context.wait_until(shared_cache::put(key, json.into(), asked_at, SHARED_SECONDS));
    Some((parse(json)?, asked_at))
}
