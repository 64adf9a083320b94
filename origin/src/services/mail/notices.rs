//! The mails about orders and draws. They follow from the event feed, so a purchase or a payment
//! writes nothing for them.

use doorbuster_shared::timestamp::Timestamp;

use super::Surroundings;
use crate::clock;
use crate::error::Result;
use crate::ledger::mail::feed::{self, Step};
use crate::model::mail::MailKind;

pub struct Notices {
    around: Surroundings,
    kinds_off: Vec<MailKind>,
    started_at: Timestamp,
}

impl Notices {
    pub(super) fn new(around: Surroundings, kinds_off: Vec<MailKind>) -> Self {
        Self {
            around,
            kinds_off,
            started_at: clock::now(),
        }
    }

    /// Queues the mails of all new events. In a rush it gives way to purchases, as the relay does.
    pub async fn follow_feed(&self) -> Result<()> {
        let Surroundings { stores, events, .. } = &self.around;
        while feed::follow(&stores.ledger, self.started_at, &self.kinds_off).await? == Step::More {
            events.give_way_to_rush().await;
        }
        Ok(())
    }

    pub async fn tell_losers(&self) -> Result<()> {
        let Surroundings { stores, events, .. } = &self.around;
        while feed::tell_losers(&stores.ledger).await? == Step::More {
            events.give_way_to_rush().await;
        }
        Ok(())
    }
}
