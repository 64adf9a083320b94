//! What the doctor finds.

use doorbuster_shared::sign_in::SignInWays;
use doorbuster_shared::timestamp::Timestamp;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Warning,
    Failed,
    Skipped,
}

#[derive(Clone, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    pub fn passed(name: &'static str, detail: impl ToString) -> Self {
        Self {
            name,
            status: Status::Ok,
            detail: detail.to_string(),
            remedy: None,
        }
    }

    pub fn warning(name: &'static str, detail: impl ToString, remedy: &str) -> Self {
        Self {
            status: Status::Warning,
            ..Self::failed(name, detail, remedy)
        }
    }

    pub fn failed(name: &'static str, detail: impl ToString, remedy: &str) -> Self {
        Self {
            status: Status::Failed,
            remedy: Some(remedy.into()),
            ..Self::passed(name, detail)
        }
    }

    pub fn skipped(name: &'static str, reason: &str) -> Self {
        Self {
            status: Status::Skipped,
            ..Self::passed(name, reason)
        }
    }

    /// This failure, and the checks that it rules out.
    pub fn ruling_out(self, names: &[&'static str]) -> Vec<Self> {
        let reason = format!("the {} check failed", self.name);
        std::iter::once(self)
            .chain(names.iter().map(|name| Self::skipped(name, &reason)))
            .collect()
    }
}

/// The doctor's findings, as they bear on one sale.
pub struct Diagnosis {
    pub checked_at: Timestamp,
    /// Of Stripe's keys, only the one that the sale would use.
    pub checks: Vec<Check>,
    /// Without it, nothing was asked of the edge.
    pub has_edge_url: bool,
    /// `None` if the edge did not say.
    pub sign_in: Option<SignInWays>,
    /// The one that the sale would use.
    pub stripe_key: Option<StripeKey>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StripeKey {
    Live,
    Test,
}
