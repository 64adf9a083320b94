//! The shop's look. It is a setting of the edge, which may talk to only one of the origins, so the
//! one that hears it keeps it in the ledger.

use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::shopper::Look;
use parking_lot::Mutex;

use crate::error::Result;
use crate::ledger::{self, Ledger};

/// Meanwhile another origin may have saved another look, which the edge has since given up.
const SAVED_FOR: Duration = Duration::from_secs(60);

pub struct Looks {
    ledger: Arc<Ledger>,
    heard: Mutex<Option<Heard>>,
}

struct Heard {
    look: Look,
    /// `None` until it is saved.
    saved_at: Option<Instant>,
}

impl Looks {
    pub(super) fn new(ledger: Arc<Ledger>) -> Self {
        let heard = Mutex::default();
        Self { ledger, heard }
    }

    /// It does not wait for the ledger.
    pub fn hear(&self, look: Look) {
        let mut heard = self.heard.lock();
        let is_saved = |it: &Heard| it.saved_at.is_some_and(|at| at.elapsed() < SAVED_FOR);
        if !heard
            .as_ref()
            .is_some_and(|it| it.look == look && is_saved(it))
        {
            *heard = Some(Heard {
                look,
                saved_at: None,
            });
        }
    }

    /// Writes what was last heard, if that is news.
    pub(super) async fn save(&self) -> Result<()> {
        let look = match &*self.heard.lock() {
            Some(Heard {
                look,
                saved_at: None,
            }) => look.clone(),
            _ => return Ok(()),
        };
        ledger::mail::look::put(&self.ledger, &look).await?;
        if let Some(heard) = self.heard.lock().as_mut().filter(|it| it.look == look) {
            heard.saved_at = Some(Instant::now());
        }
        Ok(())
    }
}
