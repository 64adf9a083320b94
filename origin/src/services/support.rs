//! Finding an order or a buyer, and all that is known of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use doorbuster_shared::entry::Entry;
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId};
use doorbuster_shared::order::Order;
use doorbuster_shared::page::{BuyerPage, PageQuery};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::values::PageSize;

use super::{Buyers, Entries, Orders, Stores};
use crate::error::Result;
use crate::ledger::support::past;
use crate::ledger::{self, Ledger};
use crate::model::BuyerKey;
use crate::model::support::{
    BuyerRecord, Clues, ExplainedBlock, ExplainedEntry, ExplainedMail, ExplainedOrder, FoundBuyer,
    MailPast, SearchResults, SearchText,
};
use crate::rules::support::{clues, why_block, why_entry, why_mail, why_order};

/// Of orders, and of buyers.
const RESULTS: usize = 20;
/// Of each list on a buyer's page.
const ROWS: usize = 50;
/// How many of the buyers whom an address stands for are looked at.
const CANDIDATES: usize = 100;

pub struct Support {
    stores: Stores,
    orders: Arc<Orders>,
}

impl Support {
    pub fn new(stores: Stores, orders: Arc<Orders>) -> Self {
        Self { stores, orders }
    }

    pub async fn search(&self, names: &Buyers, text: &SearchText) -> Result<SearchResults> {
        let clues = clues::read(text.as_str());
        let mut buyers = self.find_buyers(names, &clues).await?;
        let keys: Vec<_> = buyers.iter().map(|it| BuyerKey::of(&it.id)).collect();
        let mut ids = ledger::support::orders(self.ledger(), &clues, &keys, RESULTS + 1).await?;
        let cuts = [cut(&mut buyers, RESULTS), cut(&mut ids, RESULTS)];
        Ok(SearchResults {
            orders: self.orders.show_all(&ids).await?,
            buyers,
            more: cuts.contains(&true),
        })
    }

    /// `text` is a buyer's id, or an e-mail that only one buyer has.
    pub async fn buyer(
        &self,
        names: &Buyers,
        entries: &Entries,
        text: &SearchText,
    ) -> Result<BuyerRecord> {
        let buyer = self.find_one_buyer(names, text).await?;
        let key = BuyerKey::of(&buyer.id);
        let no_clues = Clues::default();
        let mut ids = ledger::support::orders(self.ledger(), &no_clues, &[key], ROWS + 1).await?;
        let has_more_orders = cut(&mut ids, ROWS);
        let orders = self.explain_orders(&ids).await?;

        let page = PageQuery {
            cursor: None,
            limit: PageSize::try_from(ROWS as u32).unwrap_or_default(),
        };
        let entered = entries.of_buyer(&buyer.id, &page).await?;
        ids.extend(entered.entries.iter().map(|entry| entry.id));
        let mut mails = past::mails(self.ledger(), key, &ids, ROWS + 1).await?;
        let mut blocks = past::blocks(self.ledger(), key, ROWS + 1).await?;
        let cuts = [
            has_more_orders,
            entered.next_cursor.is_some(),
            cut(&mut mails, ROWS),
            cut(&mut blocks, ROWS),
        ];
        let blocks = blocks.into_iter().map(|block| ExplainedBlock {
            why: why_block(&block),
            sale: block.sale,
        });
        Ok(BuyerRecord {
            buyer,
            orders,
            entries: self.explain_entries(key, entered.entries).await?,
            blocks: blocks.collect(),
            mails: mails.into_iter().map(explain_mail).collect(),
            more: cuts.contains(&true),
        })
    }

    /// Those of a sale's blocked buyers whom the text names.
    pub async fn blocked(
        &self,
        names: &Buyers,
        sale: &SaleId,
        text: &SearchText,
        page: &PageQuery,
    ) -> Result<BuyerPage> {
        let ids = named_by(names, &clues::read(text.as_str())).await?;
        ledger::blocked::list_among(self.ledger(), sale, &ids, page).await
    }

    async fn find_buyers(&self, names: &Buyers, clues: &Clues) -> Result<Vec<FoundBuyer>> {
        let mut ids = named_by(names, clues).await?;
        ids.truncate(CANDIDATES);
        let mut buyers = ledger::support::buyers(self.ledger(), &ids).await?;
        clues::drop_stand_ins(&mut buyers);
        // An address that was blocked before it ever signed in is stored only as a hash.
        for buyer in buyers.iter_mut().filter(|buyer| buyer.email.is_none()) {
            buyer.email.clone_from(&clues.email);
        }
        Ok(buyers)
    }

    /// An id comes before an address, and the text as it came before any other spelling.
    async fn find_one_buyer(&self, names: &Buyers, text: &SearchText) -> Result<FoundBuyer> {
        let clues = clues::read(text.as_str());
        let buyers = self.find_buyers(names, &clues).await?;
        let is_named_by_id = |buyer: &FoundBuyer| clues::buyer_ids(&clues).contains(&buyer.id);
        match &buyers[..] {
            [] => Err(Problem::not_found("buyer").into()),
            [first, others @ ..] if others.is_empty() || is_named_by_id(first) => Ok(first.clone()),
            _ => {
                let detail = "id: several buyers have this e-mail; search for it, and pick one";
                Err(Problem::invalid(detail).into())
            }
        }
    }

    async fn explain_orders(&self, ids: &[OrderId]) -> Result<Vec<ExplainedOrder>> {
        // The orders first, so that the events are no older than the states that they explain.
        let orders = self.orders.show_all(ids).await?;
        let mut pasts = past::of_orders(self.ledger(), ids).await?;
        let explain = |order: Order| ExplainedOrder {
            why: why_order(&order, &pasts.remove(&order.id).unwrap_or_default()),
            order,
        };
        Ok(orders.into_iter().map(explain).collect())
    }

    async fn explain_entries(
        &self,
        buyer: BuyerKey,
        entries: Vec<Entry>,
    ) -> Result<Vec<ExplainedEntry>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = entries.iter().map(|entry| entry.id).collect();
        let pasts = past::of_entries(self.ledger(), buyer, &ids).await?;
        let sale_nos: Vec<_> = pasts.values().map(|past| past.sale_no).collect();
        let found = ledger::sales::by_number(self.ledger(), &sale_nos).await?;
        let explain = |entry: Entry| {
            let past = *pasts.get(&entry.id)?;
            let stored = found.sales.iter().find(|it| it.sale_no == past.sale_no)?;
            let why = why_entry(&entry, &stored.sale, past);
            Some(ExplainedEntry { entry, why })
        };
        Ok(entries.into_iter().filter_map(explain).collect())
    }

    fn ledger(&self) -> &Ledger {
        &self.stores.ledger
    }
}

/// The ids that the text may spell, and then those that its e-mail stands for.
async fn named_by(names: &Buyers, clues: &Clues) -> Result<Vec<BuyerId>> {
    let mut ids = clues::buyer_ids(clues);
    // Where a shop's ids are addresses, it mostly keeps them in lower case.
    let as_id = clues.email.iter().flat_map(|email| email.as_str().parse());
    let others = names.with_emails(clues.email.as_slice()).await?;
    let mut seen: BTreeSet<_> = ids.iter().cloned().collect();
    let all = as_id.chain(others.into_iter().map(|(_, id)| id));
    ids.extend(all.filter(|id: &BuyerId| seen.insert(id.clone())));
    Ok(ids)
}

fn explain_mail(mail: MailPast) -> ExplainedMail {
    ExplainedMail {
        why: why_mail(&mail),
        id: mail.mail_no.to_string(),
        kind: mail.kind,
        sale: mail.sale,
        order: mail.order,
        state: mail.state,
        at: mail.created_at,
    }
}

/// Cuts rows that were read with one more than `limit`, and says whether there were more.
fn cut<T>(rows: &mut Vec<T>, limit: usize) -> bool {
    let has_more = rows.len() > limit;
    rows.truncate(limit);
    has_more
}
