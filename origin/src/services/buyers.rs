//! Buyers as the staff name them: by id, or by e-mail.

use std::collections::BTreeSet;
use std::sync::Arc;

use doorbuster_shared::email::Email;
use doorbuster_shared::ids::BuyerId;

use crate::error::Result;
use crate::ledger::{self, Ledger};
use crate::model::BuyerKey;

pub struct Buyers {
    pub ledger: Arc<Ledger>,
    /// Whether shoppers can sign in by e-mail, so that an address is a buyer before it has bought.
    pub has_mail: bool,
}

impl Buyers {
    /// The ids that each name stands for. A shop may use addresses as ids, so a name always stands
    /// for itself. An address also stands for those that [`Self::with_emails`] gives.
    pub async fn named(&self, names: &[BuyerId]) -> Result<Vec<Vec<BuyerId>>> {
        let as_email = |name: &BuyerId| name.as_str().parse::<Email>().ok();
        let emails: Vec<Email> = names.iter().filter_map(as_email).collect();
        let others = self.with_emails(&emails).await?;
        let ids_of = |name: &BuyerId| {
            let email = as_email(name);
            let theirs = others.iter().filter(|(it, _)| Some(it) == email.as_ref());
            let mut ids: Vec<_> = theirs.map(|(_, id)| id).chain([name]).cloned().collect();
            ids.sort();
            ids.dedup();
            ids
        };
        Ok(names.iter().map(ids_of).collect())
    }

    /// Everyone who has signed in with one of these addresses, would by e-mail, or has paid with
    /// it on Stripe's page.
    pub async fn with_emails(&self, emails: &[Email]) -> Result<Vec<(Email, BuyerId)>> {
        if emails.is_empty() {
            return Ok(Vec::new());
        }
        let mut buyers = Vec::new();
        if self.has_mail {
            let salt = ledger::salt::get(&self.ledger).await?;
            buyers.extend(emails.iter().map(|it| (it.clone(), salt.email_buyer(it))));
        }
        buyers.extend(ledger::buyers::with_emails(&self.ledger, emails).await?);
        Ok(buyers)
    }

    /// For a list's filter, which has one name or none.
    pub async fn matching(&self, name: Option<BuyerId>) -> Result<Option<Vec<BuyerId>>> {
        match name {
            Some(name) => Ok(self.named(&[name]).await?.pop()),
            None => Ok(None),
        }
    }

    /// Of what [`Self::named`] gave, how many names stand for nobody with an order or an entry.
    pub async fn count_unknown(&self, named: &[Vec<BuyerId>]) -> Result<u64> {
        let known = ledger::blocked::known(&self.ledger, &named.concat()).await?;
        let is_known = |id: &BuyerId| known.contains(&BuyerKey::of(id));
        let unknown = named.iter().filter(|ids| !ids.iter().any(is_known));
        Ok(unknown.collect::<BTreeSet<_>>().len() as u64)
    }

    /// It stops at the first who cannot be erased yet, and can be repeated.
    pub async fn erase(&self, name: &BuyerId) -> Result<()> {
        for buyer in self.named(std::slice::from_ref(name)).await?.concat() {
            ledger::buyers::erase(&self.ledger, &buyer).await?;
        }
        // Someone who has only asked for a code or a reminder is in no contact.
        if let Ok(email) = name.as_str().parse::<Email>() {
            ledger::mail::erasure::erase_address(&self.ledger, &email).await?;
        }
        Ok(())
    }
}
