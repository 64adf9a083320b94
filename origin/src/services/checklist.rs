//! Whether a sale is ready, and what is failing now.

use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sign_in::SignInWays;
use tokio::sync::Mutex;

use super::Stores;
use crate::doctor::{Commits, Doctor, Findings};
use crate::error::Result;
use crate::model::StoredSale;
use crate::model::checklist::{AlertList, Checklist};
use crate::rules::checklist::{Destinations, Facts};
use crate::{clock, ledger, rules};

/// However many consoles are open, the doctor rests this long between examinations.
const REMEMBERED_FOR: Duration = Duration::from_secs(5);
const DELIVERIES_WITHIN: Duration = Duration::from_secs(8);

pub struct Checklists {
    stores: Stores,
    doctor: Arc<Doctor>,
    destinations: Destinations,
    /// Locked while the doctor is at work, so callers share what it finds.
    last: Arc<Mutex<Option<Arc<Examination>>>>,
}

struct Examination {
    findings: Findings,
    sign_in: Option<SignInWays>,
    ended_at: Instant,
}

impl Checklists {
    pub fn new(stores: Stores, doctor: Doctor, has_webhook: bool, has_mail: bool) -> Self {
        Self {
            stores,
            doctor: doctor.into(),
            destinations: Destinations {
                has_webhook,
                has_mail,
            },
            last: Arc::default(),
        }
    }

    pub async fn of_sale(&self, id: &SaleId) -> Result<Checklist> {
        let stored = self.find(id).await?;
        let troubles = ledger::alerts::troubles(&self.stores.ledger);
        let troubles = tokio::time::timeout(DELIVERIES_WITHIN, troubles);
        let (examination, troubles) = tokio::join!(self.examination(), troubles);
        let examination = examination?;
        let troubles = troubles.ok().and_then(Result::ok);

        let sale = &stored.sale;
        let sign_in = examination.sign_in.clone();
        Ok(rules::checklist::judge(&Facts {
            sale,
            diagnosis: &self.doctor.diagnose(&examination.findings, sign_in, sale),
            destinations: self.destinations,
            troubles: troubles.as_ref(),
            now: clock::now(),
        }))
    }

    pub async fn alerts(&self) -> Result<AlertList> {
        let troubles = ledger::alerts::troubles(&self.stores.ledger).await?;
        let alerts = rules::checklist::alerts(&troubles, self.destinations);
        Ok(AlertList { alerts })
    }

    /// The catalog comes first, so that there is a list even while MySQL is what is wrong. Its own
    /// `find` is for shoppers, and hides drafts.
    async fn find(&self, id: &SaleId) -> Result<Arc<StoredSale>> {
        let mut known = self.stores.catalog.all().into_iter().map(|it| it.stored());
        match known.find(|stored| stored.sale.id == *id) {
            Some(stored) => Ok(stored),
            None => Ok(ledger::sales::by_id(&self.stores.ledger, id).await?.into()),
        }
    }

    async fn examination(&self) -> Result<Arc<Examination>> {
        let mut last = self.last.clone().lock_owned().await;
        if let Some(examination) = &*last
            && examination.ended_at.elapsed() < REMEMBERED_FOR
        {
            return Ok(examination.clone());
        }
        let doctor = self.doctor.clone();
        let commits = if self.stores.ledger.is_writable() {
            Commits::ToBeTried
        } else {
            Commits::Failing
        };
        // In a task of its own, or a caller who hung up would make the next begin again.
        let examining = tokio::spawn(async move {
            let (findings, sign_in) =
                tokio::join!(doctor.examine(commits), doctor.ways_to_sign_in());
            let examination = Examination {
                findings,
                sign_in,
                ended_at: Instant::now(),
            };
            last.insert(examination.into()).clone()
        });
        let broke_off = |_| Problem::busy("the checks broke off").into();
        examining.await.map_err(broke_off)
    }
}
