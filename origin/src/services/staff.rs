//! The staff's keys, and the list of what they have done.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::page::PageQuery;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::values::Name;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until, timeout};

use super::Stores;
use crate::clock;
use crate::error::{Error, Result};
use crate::ledger::{self, Ledger};
use crate::model::staff::{
    self, Activity, ActivityFilter, ActivityPage, Actor, KeyHash, Member, Role,
};

/// How long a key goes on working at other origins after it is revoked.
const TRUSTED_FOR: Duration = Duration::from_secs(2);
/// So that a flood of wrong keys costs the ledger ten reads a second.
const BETWEEN_READS: Duration = Duration::from_millis(100);

pub struct Staff {
    ledger: Arc<Ledger>,
    /// `None` until it is needed, and after this origin has revoked a key.
    directory: Mutex<Option<Arc<Directory>>>,
    /// Held for a read, so that callers share one. It keeps the earliest time for the next.
    reading: tokio::sync::Mutex<Instant>,
}

/// This origin's copy of all the keys.
struct Directory {
    /// When its read began. It has every change that was committed by then.
    as_of: Instant,
    members: HashMap<KeyHash, Member>,
}

impl Staff {
    pub fn new(stores: Stores) -> Self {
        Self {
            ledger: stores.ledger,
            directory: Mutex::default(),
            reading: Instant::now().into(),
        }
    }

    /// Whose key this is. While the ledger cannot be read it fails, since the key may be revoked.
    pub async fn identify(&self, key: &[u8]) -> Result<Option<Actor>> {
        if !staff::may_be_key(key) {
            return Ok(None);
        }
        let hash = KeyHash::of(key);
        let asked_at = Instant::now();
        let is_trusted = |it: &Arc<Directory>| asked_at - it.as_of < TRUSTED_FOR;
        let copy = self.directory.lock().clone().filter(is_trusted);
        // A key that the copy lacks may have just been made at another origin.
        let directory = match copy.filter(|it| it.members.contains_key(&hash)) {
            Some(directory) => directory,
            None => timeout(ledger::TIMEOUT, self.directory_as_of(asked_at))
                .await
                .unwrap_or(Err(Error::LedgerTimeout))?,
        };
        Ok(directory.members.get(&hash).map(|member| Actor {
            name: member.name.to_string(),
            role: member.role,
        }))
    }

    async fn directory_as_of(&self, earliest: Instant) -> Result<Arc<Directory>> {
        let mut next_read_at = self.reading.lock().await;
        let copy = self.directory.lock().clone();
        if let Some(directory) = copy.filter(|it| it.as_of >= earliest) {
            return Ok(directory);
        }
        sleep_until(*next_read_at).await;
        let as_of = Instant::now();
        *next_read_at = as_of + BETWEEN_READS;
        let members = HashMap::from_iter(ledger::staff::all(&self.ledger).await?);
        let directory = Arc::new(Directory { as_of, members });
        *self.directory.lock() = Some(directory.clone());
        Ok(directory)
    }

    /// Oldest first.
    pub async fn list(&self) -> Result<Vec<Member>> {
        let found = ledger::staff::all(&self.ledger).await?;
        Ok(found.into_iter().map(|(_, member)| member).collect())
    }

    /// Gives the member with their key, which nobody can learn again.
    pub async fn add(&self, name: &Name, role: Role) -> Result<(Member, String)> {
        if !Role::OF_STAFF.contains(&role) {
            let roles = Role::OF_STAFF.map(Role::as_str).join(", ");
            return Err(Problem::invalid(format!("role: must be one of {roles}")).into());
        }
        let name = Name::lenient(name.as_str().trim()).unwrap_or_else(|| name.clone());
        let is_named = |role: Role| name.as_str().eq_ignore_ascii_case(role.as_str());
        if is_named(Role::Owner) || is_named(Role::Shop) {
            let detail = "name: \"owner\" and \"shop\" stand for the admin key and the shop's";
            return Err(Problem::invalid(detail).into());
        }
        let key = staff::new_key();
        let hash = KeyHash::of(key.as_bytes());
        let created_at = clock::now();
        let member = Member {
            id: ledger::staff::add(&self.ledger, &name, role, hash, created_at).await?,
            name,
            role,
            created_at,
        };
        Ok((member, key))
    }

    /// Gives the member's name. Their key stops working here at once, and at the other origins
    /// within [`TRUSTED_FOR`].
    pub async fn revoke(&self, id: u32) -> Result<Name> {
        let name = ledger::staff::remove(&self.ledger, id).await?;
        // A read that is under way may still have the key.
        let _no_read = self.reading.lock().await;
        *self.directory.lock() = None;
        Ok(name)
    }

    /// The change stands whatever happens here, so a failure is only logged.
    pub async fn record(&self, activity: Activity) {
        if let Err(error) = ledger::activity::record(&self.ledger, activity.clone()).await {
            tracing::error!(%error, ?activity, "a change may be missing from the activity list");
        }
    }

    pub async fn activity(
        &self,
        filter: &ActivityFilter,
        page: &PageQuery,
    ) -> Result<ActivityPage> {
        ledger::activity::list(&self.ledger, filter, page).await
    }
}
