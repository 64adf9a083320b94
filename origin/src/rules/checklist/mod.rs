//! Judges whether a sale is ready, and what the staff should be told of now.
//!
//! A problem is what would spoil the sale. What may be meant is at most a warning, and so is what
//! could not be checked, which is never `ok`.

mod alerts;
mod deliveries;
mod doctor;
mod sale;
mod services;
mod sign_in;
mod words;

use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::checklist::{
    Check, Checklist, ChecklistItem, ChecklistState, Diagnosis, Status, Troubles,
};
pub use alerts::alerts;

pub struct Facts<'a> {
    pub sale: &'a Sale,
    pub diagnosis: &'a Diagnosis,
    pub destinations: Destinations,
    /// `None` if the ledger did not answer.
    pub troubles: Option<&'a Troubles>,
    pub now: Timestamp,
}

/// Where this origin's settings let it deliver.
#[derive(Clone, Copy)]
pub struct Destinations {
    pub has_webhook: bool,
    pub has_mail: bool,
}

/// A check that does not apply to the sale is left out.
pub fn judge(facts: &Facts<'_>) -> Checklist {
    let sale = facts.sale;
    let topics = [
        ("published", "Published", Some(sale::published(sale))),
        (
            "schedule",
            "Start and end",
            Some(sale::schedule(sale, facts.now)),
        ),
        ("paused", "Pause", sale::paused(sale)),
        ("stock", "Stock", Some(sale::stock(sale))),
        ("prices", "Prices", Some(sale::prices(sale))),
        ("sign_in", "Signing in", Some(sign_in::ways(facts))),
        ("invited", "Invited buyers", sign_in::invited(facts)),
        ("payment", "Paying", Some(services::payment(facts))),
        ("limits", "Limits", sale::limits(sale)),
        ("bot_check", "Bot check", services::bot_check(facts)),
        ("beacon", "The draw's beacon", services::beacon(facts)),
        ("waitlist", "Waitlist", sale::waitlist(sale)),
        ("webhooks", "Webhooks", Some(deliveries::webhooks(facts))),
        ("mail", "Mail", Some(deliveries::mail(facts))),
    ];
    let mut checks = Vec::new();
    for (id, title, verdict) in topics {
        checks.extend(verdict.map(|verdict| verdict.named(id, title)));
    }
    checks.extend(doctor::items(facts));
    checks.sort_by_key(|check| check.state);
    Checklist {
        ready: checks.iter().all(|it| it.state != ChecklistState::Problem),
        checked_at: facts.diagnosis.checked_at,
        checks,
    }
}

impl Facts<'_> {
    /// The doctor's checks that have one of these names.
    fn checks(&self, names: &[&str]) -> Vec<&Check> {
        let all = self.diagnosis.checks.iter();
        all.filter(|check| names.contains(&check.name)).collect()
    }

    fn failure(&self, names: &[&str]) -> Option<&Check> {
        let mut checks = self.checks(names).into_iter();
        checks.find(|check| check.status == Status::Failed)
    }

    /// For what only the edge could have told.
    fn edge_did_not_say(&self, what: &str) -> Verdict {
        if self.diagnosis.has_edge_url {
            return Verdict::warning(
                format!("{what} could not be checked: the edge did not say."),
                "Mend any problem with the edge, and see that it is of this release.",
            );
        }
        Verdict::warning(
            format!(
                "{what} could not be checked: the origin has not been told the edge's address."
            ),
            "Give every origin DOORBUSTER_EDGE_URL, such as https://sale.shop.example.",
        )
    }
}

/// A checklist's item, as yet without its name.
struct Verdict {
    state: ChecklistState,
    detail: String,
    remedy: Option<String>,
}

impl Verdict {
    fn ok(detail: impl Into<String>) -> Self {
        Self {
            state: ChecklistState::Ok,
            detail: detail.into(),
            remedy: None,
        }
    }

    fn warning(detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            state: ChecklistState::Warning,
            ..Self::problem(detail, remedy)
        }
    }

    fn problem(detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            state: ChecklistState::Problem,
            detail: detail.into(),
            remedy: Some(remedy.into()),
        }
    }

    /// The doctor's own verdict.
    fn of(check: &Check) -> Self {
        Self {
            state: match check.status {
                Status::Ok => ChecklistState::Ok,
                Status::Warning | Status::Skipped => ChecklistState::Warning,
                Status::Failed => ChecklistState::Problem,
            },
            detail: words::sentence(&check.detail),
            remedy: check.remedy.clone(),
        }
    }

    /// For a fault that the sale can do without mending.
    fn at_most_a_warning(mut self) -> Self {
        self.state = self.state.max(ChecklistState::Warning);
        self
    }

    /// Every item is made here, so none shows a viewer what another server has quoted.
    fn named(self, id: &str, title: &'static str) -> ChecklistItem {
        ChecklistItem {
            id: id.into(),
            title,
            state: self.state,
            detail: words::for_any_reader(&self.detail),
            remedy: self.remedy.as_deref().map(words::for_any_reader),
        }
    }
}

#[cfg(test)]
mod tests;
