//! The deliveries and refunds that are failing.

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::timestamp::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct AlertList {
    pub alerts: Vec<Alert>,
}

/// Something that the staff should know of now. It goes by itself once that is mended.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Alert {
    pub kind: AlertKind,
    /// Of webhooks, mails or refunds.
    pub count: u64,
    /// Counting stopped at `count`, so there may be more.
    pub more: bool,
    pub since: Option<Timestamp>,
    pub detail: String,
    pub remedy: String,
    /// For `refunds_failed`, the first few.
    pub orders: Vec<OrderId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    WebhooksFailing,
    WebhooksDead,
    WebhooksUnset,
    MailFailing,
    MailDead,
    RefundsFailed,
}

/// What the ledger knows, and so the same at every origin.
#[derive(Default)]
pub struct Troubles {
    pub webhooks: Backlog,
    /// Mails with a code to sign in.
    pub codes: Backlog,
    pub other_mails: Backlog,
    pub failed_refunds: u64,
    /// The first few of those.
    pub unrefunded_orders: Vec<OrderId>,
}

/// How one destination's deliveries stand.
#[derive(Clone, Default)]
pub struct Backlog {
    /// First tried a while ago, and not yet delivered.
    pub failing: Tally,
    /// Due a while ago, and not taken up.
    pub overdue: Tally,
    /// Given up.
    pub dead: Tally,
    pub last_death_at: Option<Timestamp>,
    pub last_delivery_at: Option<Timestamp>,
    /// Whether that delivery was a moment ago.
    pub is_moving: bool,
}

/// Some deliveries, counted up to a limit.
#[derive(Clone, Default)]
pub struct Tally {
    pub count: u64,
    pub more: bool,
    pub since: Option<Timestamp>,
    /// Why one of them failed.
    pub error: Option<String>,
}

impl Backlog {
    pub fn and(&self, other: &Self) -> Self {
        Self {
            failing: self.failing.and(&other.failing),
            overdue: self.overdue.and(&other.overdue),
            dead: self.dead.and(&other.dead),
            last_death_at: self.last_death_at.max(other.last_death_at),
            last_delivery_at: self.last_delivery_at.max(other.last_delivery_at),
            is_moving: self.is_moving || other.is_moving,
        }
    }
}

impl Tally {
    pub fn and(&self, other: &Self) -> Self {
        Self {
            count: self.count + other.count,
            more: self.more || other.more,
            since: self.since.into_iter().chain(other.since).min(),
            error: self.error.clone().or_else(|| other.error.clone()),
        }
    }
}
