//! Who counts as having asked for a sale, and what the isolate has yet to tell the origin of them.
//!
//! A mark waits here until an origin's receipt says that the ledger has it. The receipt's ceilings
//! keep most of a large crowd out from then on, so the news dries up however many more come.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::BuildHasher;

use doorbuster_shared::ids::{SaleId, Sku};
use doorbuster_shared::interest::{Mark, MarkKey, News, Receipt, Subject};
use doorbuster_shared::problem::Code;
use doorbuster_shared::{jwt::Session, snapshot::Snapshot, timestamp::Timestamp};

const MAX_SALES: usize = 1_000;
/// Of all sales together, about 3 MB. Beyond it a buyer is not counted until they ask again.
const MAX_WAITING: usize = 262_144;
/// About 1 MB. To forget a mark only has it sent twice.
const MAX_MET: usize = 100_000;

/// News gathers for this long and up to five seconds more. All the isolates have some as a sale
/// opens, and the origin should not hear from them at once.
const LEAST_GATHERING_MS: i64 = 1_000;
const MS_FOR_JITTER: i64 = 20;
/// Between two parts of more news than one header takes.
const BACKLOG_GAP_MS: i64 = 250;
/// A Worker may go on for 30 s after its answer, and the last call has to end by then.
const SENDING_MS: i64 = 22_000;
/// From then on a new request takes over the sending, so that its buyer has time to be sent.
const HAND_OVER_MS: i64 = 8_000;
// Or a steady crowd would replace every sender before it had sent anything.
const _: () = assert!(HAND_OVER_MS > LEAST_GATHERING_MS + MS_FOR_JITTER * u8::MAX as i64);

#[derive(Default)]
pub struct Askers {
    sales: HashMap<SaleId, Unsent>,
    /// Hashes of the marks that wait or have been stored, with their sales and subjects.
    met: HashSet<u64>,
    /// The sum of the sales' own.
    waiting: usize,
}

struct Unsent {
    created_at: Option<Timestamp>,
    key: MarkKey,
    /// No set is empty.
    marks: BTreeMap<Subject, BTreeSet<Mark>>,
    ceilings: HashMap<Subject, Mark>,
    sender: Option<Sender>,
    /// Whether the last news could not take all that waited, and has not failed.
    has_backlog: bool,
}

/// The one request that sends a sale's news, known by when it began to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sender(Timestamp);

impl Askers {
    /// Counts a buyer who asks for these items, whatever they then hear, if the sale is on for
    /// them. A pause does not end that, and in a waiting room it begins when the room opens.
    pub fn count<'a>(
        &mut self,
        snapshot: &Snapshot,
        session: &Session,
        skus: impl IntoIterator<Item = &'a Sku>,
        now: Timestamp,
    ) {
        if !is_on(snapshot, &session.groups, now) {
            return;
        }
        let Some(key) = self.key_of(snapshot) else {
            return;
        };
        let mark = key.mark(&session.buyer.id);
        let id = &snapshot.sale.id;
        self.add(id, Subject::Sale, mark);
        for sku in skus {
            if snapshot.position(sku).is_some() {
                self.add(id, Subject::Item(sku.clone()), mark);
            }
        }
        // In a waiting room, nobody has to name the only item.
        if let [only] = &snapshot.sale.items[..] {
            self.add(id, Subject::Item(only.sku.clone()), mark);
        }
    }

    /// A released origin's snapshot has no key, so the last one that was seen for the sale serves.
    fn key_of(&mut self, snapshot: &Snapshot) -> Option<MarkKey> {
        let sale = &snapshot.sale;
        if let Some(kept) = self.sales.get(&sale.id)
            && kept.created_at == sale.created_at
            && snapshot.mark_key.is_none_or(|key| key == kept.key)
        {
            return Some(kept.key);
        }
        self.forget(&sale.id);
        let key = snapshot.mark_key?;
        if self.sales.len() == MAX_SALES {
            self.sales.retain(|_, unsent| !unsent.marks.is_empty());
        }
        if self.sales.len() == MAX_SALES {
            return None;
        }
        let unsent = Unsent::new(sale.created_at, key);
        self.sales.insert(sale.id.clone(), unsent);
        Some(key)
    }

    fn add(&mut self, id: &SaleId, subject: Subject, mark: Mark) {
        let Some(unsent) = self.sales.get_mut(id) else {
            return;
        };
        let ceiling = unsent.ceilings.get(&subject);
        if ceiling.is_some_and(|&ceiling| mark >= ceiling) || self.waiting == MAX_WAITING {
            return;
        }
        if self.met.len() == MAX_MET {
            self.met.clear();
        }
        let hash = self.met.hasher().hash_one((unsent.key, &subject, mark));
        if !self.met.insert(hash) {
            return;
        }

        let capacity = subject.capacity();
        let marks = unsent.marks.entry(subject).or_default();
        let is_new = marks.insert(mark);
        // The ledger's sketch will keep no more than these.
        if marks.len() > capacity {
            marks.pop_last();
        } else if is_new {
            self.waiting += 1;
        }
    }

    /// Call when the id names no sale any more.
    pub fn forget(&mut self, id: &SaleId) {
        if let Some(unsent) = self.sales.remove(id) {
            self.waiting -= unsent.waiting();
        }
    }

    /// Makes the caller the sale's sender, if there is news and no other has lately become that. It
    /// should then wait for [`Self::gap_ms`] and send [`Self::news`], until there is none.
    pub fn begin_sending(&mut self, id: &SaleId, now: Timestamp) -> Option<Sender> {
        let unsent = self.sales.get_mut(id)?;
        let is_recent = |Sender(since)| now.ms_since(since) < HAND_OVER_MS;
        if unsent.marks.is_empty() || unsent.sender.is_some_and(is_recent) {
            return None;
        }
        unsent.sender = Some(Sender(now));
        unsent.sender
    }

    pub fn gap_ms(&self, id: &SaleId, jitter: u8) -> i64 {
        if self.sales.get(id).is_some_and(|unsent| unsent.has_backlog) {
            BACKLOG_GAP_MS
        } else {
            LEAST_GATHERING_MS + MS_FOR_JITTER * i64::from(jitter)
        }
    }

    /// What to send next. `None` ends the sender's work: all is stored, its time is up, or another
    /// has taken over.
    pub fn news(&mut self, id: &SaleId, sender: Sender, now: Timestamp) -> Option<News> {
        let unsent = self.sales.get_mut(id)?;
        if unsent.sender != Some(sender) {
            return None;
        }
        if unsent.marks.is_empty() || now.ms_since(sender.0) > SENDING_MS {
            unsent.sender = None;
            return None;
        }
        let news = News::first_of(unsent.key, &unsent.marks);
        let sent: usize = news.parts.iter().map(|(_, marks)| marks.len()).sum();
        unsent.has_backlog = sent < unsent.waiting();
        Some(news)
    }

    /// Call when the news has been sent. Without a receipt, it stays to be sent again.
    pub fn hear(&mut self, id: &SaleId, news: &News, receipt: Option<Receipt>) {
        let Some(unsent) = self.sales.get_mut(id).filter(|it| it.key == news.key) else {
            return;
        };
        let Some(receipt) = receipt else {
            unsent.has_backlog = false;
            return;
        };
        self.waiting -= unsent.waiting();
        unsent.drop_stored(news, receipt);
        self.waiting += unsent.waiting();
    }
}

impl Unsent {
    fn new(created_at: Option<Timestamp>, key: MarkKey) -> Self {
        Self {
            created_at,
            key,
            marks: BTreeMap::new(),
            ceilings: HashMap::new(),
            sender: None,
            has_backlog: false,
        }
    }

    fn waiting(&self) -> usize {
        self.marks.values().map(BTreeSet::len).sum()
    }

    fn drop_stored(&mut self, news: &News, Receipt(ceilings): Receipt) {
        for (subject, stored) in &news.parts {
            if let Some(marks) = self.marks.get_mut(subject) {
                for mark in stored {
                    marks.remove(mark);
                }
            }
        }
        for (subject, ceiling) in ceilings {
            if let Some(marks) = self.marks.get_mut(&subject) {
                marks.split_off(&ceiling);
            }
            self.ceilings.insert(subject, ceiling);
        }
        self.marks.retain(|_, marks| !marks.is_empty());
        self.has_backlog &= !self.marks.is_empty();
    }
}

fn is_on(snapshot: &Snapshot, groups: &[String], now: Timestamp) -> bool {
    let room_opens_at = snapshot.sale.room_opens_at;
    match snapshot.check_window(groups, now).map_err(|it| it.code) {
        Ok(()) | Err(Code::Paused) => true,
        Err(Code::NotStarted) => room_opens_at.is_some_and(|at| at <= now),
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests;
