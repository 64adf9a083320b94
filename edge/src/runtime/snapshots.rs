//! The isolate's copies of the origin's sales.

use std::{
    cell::RefCell, cmp::Ordering, collections::HashMap, num::NonZeroU32, rc::Rc, time::Duration,
};

use doorbuster_shared::snapshot::{Index, PublicSale, Snapshot};
use doorbuster_shared::{blocked::BlockList, ids::BuyerId, shopper::Winners};
use doorbuster_shared::{forward, ids::SaleId, problem::Problem, timestamp::Timestamp};
use worker::{Delay, console_warn};

use super::shared_cache::{self, SharedCache};
use super::{handlers::Call, host, upstream};
use crate::copies::{Content, Document, Fetched, Held, Listing, OUT_OF_DATE_MS, Reading};
use crate::slot::{FETCH_TIMEOUT_MS, Next, Slot};
use crate::{arrivals::Arrivals, links::Age, reply::Reply, settings::Settings, throttle::Throttle};

const MAX_SALES: usize = 1_000;
const SHARED_SECONDS: u32 = 2;
const POLL: Duration = Duration::from_millis(15);
const MAX_POLLS: u128 = FETCH_TIMEOUT_MS as u128 / POLL.as_millis();

type Cached<T> = RefCell<Slot<Held<T>>>;

pub struct Snapshots {
    pub shared: SharedCache,
    index: Cached<Index>,
    listing: Cached<Listing>,
    sales: RefCell<HashMap<SaleId, Rc<KnownId>>>,
    /// What has lately hastened a refresh.
    causes: RefCell<Throttle>,
}

/// What is kept under a sale's id, which may outlive the sale and name another.
#[derive(Default)]
struct KnownId {
    slot: Cached<Snapshot>,
    sale: RefCell<Rc<KnownSale>>,
}

/// What is kept for one sale, and goes with it.
#[derive(Default)]
pub struct KnownSale {
    created_at: Option<Timestamp>,
    winners: Cached<Winners>,
    blocked: Cached<BlockList>,
    pub arrivals: RefCell<Arrivals>,
}

/// What comes with a snapshot.
pub struct Beside {
    pub sale: Rc<KnownSale>,
    pub age: Age,
}

impl Snapshots {
    pub fn new(settings: &Settings) -> Self {
        Self {
            shared: SharedCache::new(settings),
            index: Cached::default(),
            listing: Cached::default(),
            sales: RefCell::default(),
            causes: Throttle::new(NonZeroU32::MIN, u64::from_ne_bytes(host::random())).into(),
        }
    }

    /// Call when an answer from the origin shows that the sale's stock has moved. `cause` names the
    /// request, so that one which is sent again and again hastens a single refresh.
    pub fn doubt(&self, id: &SaleId, cause: &str) {
        if let Some(known) = self.sales.borrow().get(id)
            && self.causes.borrow_mut().count(cause, host::now()).is_ok()
        {
            known.slot.borrow_mut().doubt();
        }
    }

    /// A listed sale as shoppers see it. The sale's own snapshot is used if that is ahead of the
    /// list.
    pub fn newest_at(&self, listed: &Snapshot, now: Timestamp) -> PublicSale {
        let held = self.sales.borrow().get(&listed.sale.id).and_then(|known| {
            let slot = known.slot.borrow();
            // One that nobody has asked for lately may be from before a restore.
            slot.value().filter(|_| slot.age_ms(now) < OUT_OF_DATE_MS)
        });
        let own = held.as_deref().and_then(Held::found);
        own.filter(|own| own.compare(listed) == Some(Ordering::Greater))
            .unwrap_or(listed)
            .sale_at(now)
    }

    fn remember(&self, id: &SaleId) -> Rc<KnownId> {
        let mut sales = self.sales.borrow_mut();
        if sales.len() >= MAX_SALES && !sales.contains_key(id) {
            let now = host::now();
            let oldest = sales
                .iter()
                .max_by_key(|(_, sale)| sale.slot.borrow().age_ms(now))
                .map(|(id, _)| id.clone());
            sales.retain(|id, _| Some(id) != oldest.as_ref());
        }
        sales.entry(id.clone()).or_default().clone()
    }
}

impl KnownId {
    /// Starts afresh if the snapshot is of another sale than the last one was.
    fn sale_of(&self, snapshot: &Snapshot) -> Rc<KnownSale> {
        let created_at = snapshot.sale.created_at;
        let mut sale = self.sale.borrow_mut();
        if created_at.is_some() && created_at != sale.created_at {
            *sale = Rc::new(KnownSale {
                created_at,
                ..KnownSale::default()
            });
        }
        sale.clone()
    }
}

impl KnownSale {
    /// The origin ignores the query. It keeps a deleted sale's copies in the shared cache apart
    /// from this one's.
    fn path(&self, prefix: &str, id: &SaleId) -> String {
        format!(
            "{prefix}{id}?created={}",
            self.created_at.unwrap_or_default().ms()
        )
    }
}

pub async fn with_listing<R>(
    call: &Call<'_>,
    read: impl FnOnce(&Listing) -> R,
) -> Result<R, Problem> {
    let slot = &call.isolate.snapshots.listing;
    let held = load(call, slot, || forward::LISTING_PATH.into()).await?;
    held.found()
        .map(read)
        .ok_or_else(|| absence(slot, &held, "list"))
}

pub async fn with_sale<R>(
    call: &Call<'_>,
    id: &SaleId,
    read: impl FnOnce(&Snapshot, Beside) -> Result<R, Problem>,
) -> Result<R, Problem> {
    let known = call.isolate.snapshots.sales.borrow().get(id).cloned();
    let known = match known.filter(|known| {
        known
            .slot
            .borrow()
            .value()
            .is_some_and(|held| held.found().is_some())
    }) {
        Some(known) => known,
        None => {
            check_exists(call, id).await?;
            call.isolate.snapshots.remember(id)
        }
    };
    let held = load(call, &known.slot, || {
        format!("{}{id}", forward::SNAPSHOT_PREFIX)
    })
    .await?;
    let Some(snapshot) = held.found() else {
        known.sale.take();
        return Err(absence(&known.slot, &held, "sale"));
    };
    let fetched_at = known.slot.borrow().fetched_at();
    let at_edge_ms = known.slot.borrow().silence_ms(host::now());
    let age = Age {
        at_edge_ms,
        at_origin_ms: held.unconfirmed_ms(fetched_at),
    };
    read(
        snapshot,
        Beside {
            sale: known.sale_of(snapshot),
            age,
        },
    )
}

pub async fn winners(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let shown = |snapshot: &Snapshot, beside: Beside| {
        snapshot
            .sale
            .show_winners
            .then_some(beside.sale)
            .ok_or_else(|| Problem::not_found("winners board"))
    };
    let sale = with_sale(call, id, shown).await?;
    let held = load(call, &sale.winners, || {
        sale.path(forward::WINNERS_PREFIX, id)
    })
    .await?;
    held.found()
        .map(|winners| Reply::json(200, winners))
        .ok_or_else(|| absence(&sale.winners, &held, "winners board"))
}

/// The list is fetched only when the snapshot says that it has changed. Without it, the ledger
/// decides.
pub async fn is_blocked(
    call: &Call<'_>,
    id: &SaleId,
    sale: &KnownSale,
    as_of: Timestamp,
    buyer: &BuyerId,
) -> bool {
    let look = |held: Rc<Held<BlockList>>| {
        held.found()
            .filter(|list| list.as_of == Some(as_of))
            .map(|list| list.has(buyer))
    };
    if let Some(is_blocked) = sale.blocked.borrow().value().and_then(look) {
        return is_blocked;
    }
    let held = load(call, &sale.blocked, || {
        sale.path(forward::BLOCKED_PREFIX, id)
    })
    .await;
    held.ok().and_then(look).unwrap_or(false)
}

async fn check_exists(call: &Call<'_>, id: &SaleId) -> Result<(), Problem> {
    let lists = |held: &Held<Index>| {
        held.found()
            .is_some_and(|index| index.sales.binary_search(id).is_ok())
    };
    let slot = &call.isolate.snapshots.index;
    if slot.borrow().value().is_some_and(|held| lists(&held)) {
        return Ok(());
    }
    // The sale may be brand new.
    slot.borrow_mut().doubt();
    let held = load(call, slot, || forward::INDEX_PATH.into()).await?;
    if lists(&held) {
        Ok(())
    } else {
        Err(absence(slot, &held, "sale"))
    }
}

/// The refusal for something that a copy does not have. Only an origin that is up to date can say
/// `not_found`.
fn absence<T>(slot: &Cached<T>, held: &Held<T>, what: &str) -> Problem {
    if matches!(held.content, Content::Unreadable) {
        Problem::busy(&format!(
            "the edge cannot read this {what}, and may be older than the origin"
        ))
    } else if held.unconfirmed_ms(slot.borrow().fetched_at()) > OUT_OF_DATE_MS {
        Problem::busy("the origin cannot reach its ledger")
    } else {
        Problem::not_found(what)
    }
}

/// The slot's copy, refreshed if that is due. It fails only if there has never been one.
async fn load<T: Document>(
    call: &Call<'_>,
    slot: &Cached<T>,
    path: impl FnOnce() -> String,
) -> Result<Rc<Held<T>>, Problem> {
    for _ in 0..MAX_POLLS {
        let now = host::now();
        let next = slot.borrow_mut().next(now);
        match next {
            Next::Serve => break,
            Next::Wait => Delay::from(POLL).await,
            Next::Refresh => {
                refresh(call, slot, &path()).await;
                break;
            }
        }
    }
    slot.borrow()
        .value()
        .ok_or_else(|| Problem::busy("the origin cannot be reached"))
}

/// From the data centre's cache if another isolate has just fetched something no older, and else
/// from the origin.
async fn refresh<T: Document>(call: &Call<'_>, slot: &Cached<T>, path: &str) {
    let [jitter] = host::random();
    let take = |fetched: &Fetched| {
        let warn = |error| console_warn!("{path} has something unreadable: {error}");
        let new = Held::read(&Reading {
            fetched,
            now: host::now(),
            warn: &warn,
        });
        let mut slot = slot.borrow_mut();
        let Some(new) = new.replacing(slot.value().as_deref()) else {
            return false;
        };
        slot.fill(new, fetched.asked_at, jitter);
        true
    };
    let key = call.isolate.snapshots.shared.key(call.target.site, path);
    let shared = shared_cache::get(&key)
        .await
        .filter(|copy| slot.borrow().would_take(copy.asked_at, host::now()));
    if shared.is_some_and(|copy| take(&copy)) {
        return;
    }
    let Some(fetched) = fetch(call, path).await else {
        slot.borrow_mut().fail(host::now(), jitter);
        return;
    };
    slot.borrow_mut().answered(host::now());
    if take(&fetched) {
        call.context
            .wait_until(shared_cache::put(key, fetched, SHARED_SECONDS));
    } else {
        slot.borrow_mut().keep(fetched.asked_at, jitter);
    }
}

async fn fetch(call: &Call<'_>, path: &str) -> Option<Fetched> {
    let asked_at = host::now();
    let answer = upstream::call(call, "GET", path, None, FETCH_TIMEOUT_MS)
        .await
        .ok()?;
    let json = match answer.reply.status {
        200 => answer.reply.body.map(|(_, json)| json),
        404 => None,
        _ => return None,
    };
    Some(Fetched {
        json,
        asked_at,
        stale_ms: answer.stale_ms.unwrap_or(0),
    })
}
