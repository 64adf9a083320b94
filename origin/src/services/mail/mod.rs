//! Mail to shoppers. `codes`, `notices` and `reminders` fill one queue in the ledger, and `post`
//! empties it. An origin with no SMTP server has none of them.

mod batched;
mod codes;
mod looks;
mod notices;
mod post;
mod rate;
mod reminders;

use std::sync::Arc;

use doorbuster_shared::secret::Keyring;

use super::events::Events;
use super::stores::Stores;
use crate::error::Result;
use crate::ledger;
use crate::metrics::Metrics;
use crate::providers::mail::MailSettings;
use crate::rules::mail::reminders::Timing;
use codes::Codes;
use looks::Looks;
use notices::Notices;
use post::Post;
use reminders::Reminders;

/// What mail needs of the rest of the origin.
#[derive(Clone)]
pub struct Surroundings {
    pub stores: Stores,
    pub events: Arc<Events>,
    pub metrics: Arc<Metrics>,
    /// Login codes are made with these too, since the database does not have them.
    pub link_keys: Keyring,
}

pub struct Mailer {
    pub codes: Codes,
    pub looks: Arc<Looks>,
    pub notices: Notices,
    pub post: Arc<Post>,
    pub reminders: Reminders,
    around: Surroundings,
}

impl Mailer {
    pub fn new(settings: MailSettings, around: Surroundings) -> Self {
        let looks = Arc::new(Looks::new(around.stores.ledger.clone()));
        let timing = Timing {
            lead_seconds: settings.reminder_lead_seconds,
            per_second: settings.per_second,
        };
        Self {
            codes: Codes::new(&around, looks.clone(), settings.code_limits),
            notices: Notices::new(around.clone(), settings.kinds_off.clone()),
            reminders: Reminders::new(around.stores.clone(), timing, settings.reminders_per_sale),
            post: Post::new(around.clone(), looks.clone(), timing, settings).into(),
            looks,
            around,
        }
    }

    /// Mails are kept as long as events are.
    pub async fn prune(&self) -> Result<()> {
        let ledger = &self.around.stores.ledger;
        ledger::mail::codes::prune(ledger).await?;
        self.reminders.prune().await?;
        ledger::mail::queue::prune(ledger, self.around.events.retention_days).await
    }
}
