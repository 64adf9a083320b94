//! From leased rows to messages.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use doorbuster_shared::email::Email;
use doorbuster_shared::shopper::Look;
use doorbuster_shared::timestamp::Timestamp;

use super::Post;
use crate::error::Result;
use crate::ledger;
use crate::ledger::mail::{queue, topics};
use crate::model::StoredSale;
use crate::model::mail::{Letter, MailRow, MailState};
use crate::providers::mail::Outgoing;
use crate::rules::letter::{Desk, Occasion, one_line};
use crate::services::courier::Parcel;

impl Post {
    /// Makes the messages of leased mails, and drops those that have gone stale. One whose sale this
    /// origin cannot read comes up again when its lease has run out.
    pub(super) async fn write(
        &self,
        rows: Vec<MailRow>,
        now: Timestamp,
    ) -> Result<Vec<Parcel<Result<Outgoing, String>>>> {
        let topics = topics::of(self.ledger(), &rows).await?;
        let sales = self.sales_of(&rows).await?;
        let look = ledger::mail::look::get(self.ledger()).await?;
        let desk = Desk {
            look: &look,
            site: self.settings.site.as_ref(),
            time_zone: &self.settings.time_zone,
            code_key: self.around.link_keys.current(),
            salt: ledger::salt::get(self.ledger()).await?,
            timing: self.timing,
            now,
        };
        let mut parcels = Vec::new();
        let mut stale = Vec::new();
        for (row, found) in rows.into_iter().zip(topics) {
            let mail_no = row.delivery.position;
            let is_on = !self.settings.kinds_off.contains(&row.kind);
            let Some((to, topic)) = found.filter(|_| is_on) else {
                stale.push(mail_no);
                continue;
            };
            let stored = row.sale_no.and_then(|sale_no| sales.get(&sale_no));
            if row.sale_no.is_some() && stored.is_none() {
                continue;
            }
            let Some(letter) = desk.write(&Occasion {
                kind: row.kind,
                about: row.about,
                to: &to,
                topic: &topic,
                sale: stored.map(|stored| &stored.sale),
            }) else {
                stale.push(mail_no);
                continue;
            };
            let id = format!("{}.{}", row.kind.as_str(), const_hex::encode(row.about));
            parcels.push(Parcel {
                id: mail_no.to_string(),
                delivery: row.delivery,
                message: self.address(letter, &id, &look, &to.email),
                leased_at: now,
            });
        }
        for _ in &stale {
            self.around.metrics.count_mail(MailState::Dropped.as_str());
        }
        if !stale.is_empty() {
            queue::drop_unsent(self.ledger(), stale).await?;
        }
        Ok(parcels)
    }

    /// The ledger is asked only for those that the catalog lacks, such as one that settled long ago.
    async fn sales_of(&self, rows: &[MailRow]) -> Result<HashMap<u32, Arc<StoredSale>>> {
        let mut missing: BTreeSet<u32> = rows.iter().filter_map(|row| row.sale_no).collect();
        let mut sales = HashMap::new();
        for cached in self.around.stores.catalog.all() {
            if missing.remove(&cached.sale_no) {
                sales.insert(cached.sale_no, cached.stored());
            }
        }
        if !missing.is_empty() {
            let found = ledger::sales::by_number(self.ledger(), &Vec::from_iter(missing)).await?;
            sales.extend(found.sales.into_iter().map(|it| (it.sale_no, it.into())));
        }
        Ok(sales)
    }

    pub(super) fn address(
        &self,
        letter: Letter,
        id: &str,
        look: &Look,
        to: &Email,
    ) -> Result<Outgoing, String> {
        let shop = look.name.as_ref().map(|name| one_line(name.as_str()));
        let outgoing = self.settings.sender.address(letter, id, shop, to);
        outgoing.map_err(|error| format!("no message can be made: {error}"))
    }
}
