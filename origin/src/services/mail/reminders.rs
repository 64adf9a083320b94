//! "Remind me": a mail shortly before a sale opens.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sign_in::Reminder;
use parking_lot::Mutex;

use super::batched::Batched;
use crate::clock;
use crate::error::Result;
use crate::ledger::mail::feed::Step;
use crate::ledger::mail::reminders::Wish;
use crate::ledger::{self, Ledger};
use crate::model::BuyerKey;
use crate::model::mail::Recipient;
use crate::rules::mail::reminders::{self, Timing};
use crate::services::{CachedSale, Stores};

/// Counting reads every reminder, so the more there are, the longer a count is kept.
const COUNTED_IN_SECOND: u64 = 10_000;

pub struct Reminders {
    stores: Stores,
    timing: Timing,
    per_sale: u32,
    wishes: Batched<Wish, ()>,
    counts: Mutex<Counts>,
}

/// Each sale's reminders at the last count, and those that this origin has set since.
struct Counts {
    by_sale: HashMap<u32, u64>,
    kept_until: Instant,
}

impl Reminders {
    pub(super) fn new(stores: Stores, timing: Timing, per_sale: u32) -> Self {
        let ledger = stores.ledger.clone();
        let wishes = Batched::new(move |wishes: Vec<Wish>| {
            let ledger = ledger.clone();
            async move {
                ledger::mail::reminders::grant(&ledger, &wishes).await?;
                Ok(vec![(); wishes.len()])
            }
        });
        let counts = Counts {
            by_sale: HashMap::new(),
            kept_until: Instant::now(),
        };
        Self {
            stores,
            timing,
            per_sale,
            wishes,
            counts: counts.into(),
        }
    }

    pub async fn show(&self, sale: &CachedSale, buyer: &Buyer) -> Result<Reminder> {
        let key = BuyerKey::of(&buyer.id);
        let is_set = ledger::mail::reminders::is_set(self.ledger(), sale.sale_no, key).await?;
        Ok(Reminder { is_set })
    }

    /// A repeat only brings the address and the language up to date.
    pub async fn set(&self, sale: &CachedSale, buyer: Buyer) -> Result<Reminder> {
        let Some(email) = buyer.email.clone() else {
            return Err(Problem::invalid("a reminder needs an e-mail address").into());
        };
        if !reminders::is_upcoming(&sale.stored().sale.terms, clock::now()) {
            return Err(Problem::wrong_state("the sale has already started").into());
        }
        let sale_no = sale.sale_no;
        if !self.take_room(sale_no) && !self.show(sale, &buyer).await?.is_set {
            return Err(Problem::busy("the sale has all the reminders it can take")
                .retry_after(600)
                .into());
        }
        let recipient = Recipient {
            email,
            language: buyer.visit.as_ref().map(|visit| visit.language),
            site: buyer.visit.map(|visit| visit.site),
        };
        let key = BuyerKey::of(&buyer.id);
        self.wishes.call(Wish::Set(sale_no, key, recipient)).await?;
        Ok(Reminder { is_set: true })
    }

    pub async fn end(&self, sale: &CachedSale, buyer: &Buyer) -> Result<()> {
        let wish = Wish::End(sale.sale_no, BuyerKey::of(&buyer.id));
        Ok(self.wishes.call(wish).await?)
    }

    /// Ends all the reminders of the token's address. It can be repeated.
    pub async fn unsubscribe(&self, token: &str) -> Result<()> {
        let salt = ledger::salt::get(self.ledger()).await?;
        let subscriber = reminders::read_token(salt, token);
        let subscriber = subscriber.ok_or_else(|| Problem::not_found("subscription"))?;
        Ok(self.wishes.call(Wish::Unsubscribe(subscriber)).await?)
    }

    /// Queues the mails of the sales whose time has come, by their terms as they are now.
    pub async fn queue_due(&self) -> Result<()> {
        self.recount().await?;
        let now = clock::now();
        for sale in self.stores.catalog.unsettled() {
            let count = self.counts.lock().by_sale.get(&sale.sale_no).copied();
            let opening = reminders::opening(&sale.stored().sale.terms, now);
            let (Some(count), Some(opening)) = (count, opening) else {
                continue;
            };
            if now < self.timing.begins_at(opening, count) {
                continue;
            }
            let outdated_before = self.timing.outdated_before(opening);
            let step = || {
                ledger::mail::reminders::queue_next(
                    self.ledger(),
                    sale.sale_no,
                    opening,
                    outdated_before,
                )
            };
            while step().await? == Step::More {}
        }
        Ok(())
    }

    /// Deletes those of the sales that have opened.
    pub(super) async fn prune(&self) -> Result<()> {
        let counts = ledger::mail::reminders::count(self.ledger()).await?;
        let mut over = Vec::new();
        for sale_no in counts.into_keys() {
            let found = ledger::sales::by_number(self.ledger(), &[sale_no]).await?;
            let terms = found.sales.first().map(|stored| &stored.sale.terms);
            if terms.is_some_and(|terms| reminders::opening(terms, clock::now()).is_none()) {
                over.push(sale_no);
            }
        }
        ledger::mail::reminders::prune(self.ledger(), over).await
    }

    fn take_room(&self, sale_no: u32) -> bool {
        let mut counts = self.counts.lock();
        let count = counts.by_sale.entry(sale_no).or_default();
        let has_room = *count < self.per_sale.into();
        if has_room {
            *count += 1;
        }
        has_room
    }

    async fn recount(&self) -> Result<()> {
        if Instant::now() < self.counts.lock().kept_until {
            return Ok(());
        }
        let by_sale = ledger::mail::reminders::count(self.ledger()).await?;
        let kept_for = Duration::from_secs(by_sale.values().sum::<u64>() / COUNTED_IN_SECOND);
        *self.counts.lock() = Counts {
            by_sale,
            kept_until: Instant::now() + kept_for,
        };
        Ok(())
    }

    fn ledger(&self) -> &Arc<Ledger> {
        &self.stores.ledger
    }
}
