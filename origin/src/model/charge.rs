//! An order's visit to Stripe: what the ledger keeps of it, and what Stripe can say of it.
//! Amounts are in the sale's minor unit.

use doorbuster_shared::checkout::{Charge, ChargeState, LimitBy, ShipTo};
use doorbuster_shared::email::Email;
use doorbuster_shared::ids::PaymentId;
use doorbuster_shared::order_state::Reason;
use doorbuster_shared::timestamp::Timestamp;
use serde::{Deserialize, Serialize};

/// One of Stripe's hosted pages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub url: String,
    /// Whether it was made with a live key. Later calls about it need the same kind.
    pub is_live: bool,
    /// Counts from 1 for each order. A new page is opened only when the last can take no money.
    pub number: u32,
    /// The names of the shipping rates that it offers, in order.
    pub rates: Vec<String>,
}

/// It is stored as JSON, in events too, so it names no person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChargeRow {
    pub session: Session,
    pub opened_at: Timestamp,
    pub stage: Stage,
    pub payment_id: Option<PaymentId>,
    pub sums: Sums,
    pub refunds: Refunds,
    pub refund: Option<Refund>,
    /// What `refunds.by_line` is to come to, after each of the order's part refunds in turn.
    #[serde(default)]
    pub parts: Vec<u64>,
    /// How often the staff have asked again for a refund that had failed.
    #[serde(default)]
    pub retries: u32,
    /// The order had been paid some other way, so its state does not follow this money.
    pub is_surplus: bool,
    /// Why the order could not be filled.
    pub reason: Option<Reason>,
    pub limit_by: Option<LimitBy>,
    /// Stripe's words for a capture or a refund that failed.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Open,
    Expired,
    /// The order is pinned, and the money is to be captured.
    Authorised,
    /// The authorisation is to be given up.
    Releasing,
    Released,
    Captured,
}

/// How a refund of all that is left stands. A part refund is `Failed` too, but never `Due`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refund {
    Due,
    /// It waits for the staff.
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sums {
    pub total: u64,
    pub shipping: u64,
    pub tax: u64,
    /// The position of the chosen one among the session's rates.
    pub rate: Option<usize>,
}

/// All of a payment's refunds, whoever made them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refunds {
    /// Of those that have succeeded or are under way.
    pub amount: u64,
    /// The share of that which Doorbuster has made for part refunds.
    #[serde(default)]
    pub by_line: u64,
    /// How many have failed.
    pub failed: u32,
}

/// What the shopper typed on Stripe's page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Payer {
    pub email: Option<Email>,
    pub ship_to: Option<ShipTo>,
}

/// A page that a shopper has filled in.
#[derive(Clone, Debug)]
pub struct Paid {
    pub payment_id: PaymentId,
    pub sums: Sums,
    pub payer: Payer,
    pub billed_to: Option<ShipTo>,
    /// Stripe's fingerprint of the card's number.
    pub card: Option<String>,
}

/// What Stripe says of a session when it is asked.
#[derive(Clone, Debug)]
pub enum Seen {
    Open,
    Expired,
    Authorised(Box<Paid>),
    /// It was paid, and the authorisation has gone without a capture.
    Cancelled,
    Captured(Box<Paid>, Refunds),
}

/// What Stripe can be told to do about a session. Each is safe to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Expire,
    Capture,
    Release,
    /// All that has not gone back yet.
    Refund,
    RefundPart(PartDue),
}

/// The money for the oldest part refund that Stripe does not show yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartDue {
    pub amount: u64,
    /// What Stripe shows of those before it.
    pub after: u64,
}

/// What the ledger is told of an order's dealings with Stripe.
#[derive(Clone, Debug)]
pub enum ChargeNews {
    Opened(Session),
    /// The shopper wants to pay, and Stripe gives no page.
    Unavailable,
    Seen {
        session_id: String,
        seen: Seen,
    },
    /// Stripe will not make the call, however often it is asked.
    Refused {
        session_id: String,
        call: Call,
        cause: String,
    },
}

impl ChargeNews {
    pub fn paid(&self) -> Option<&Paid> {
        match self {
            Self::Seen {
                seen: Seen::Authorised(paid) | Seen::Captured(paid, _),
                ..
            } => Some(paid),
            _ => None,
        }
    }
}

impl ChargeRow {
    pub fn new(session: Session, opened_at: Timestamp) -> Self {
        Self {
            session,
            opened_at,
            stage: Stage::Open,
            payment_id: None,
            sums: Sums::default(),
            refunds: Refunds::default(),
            refund: None,
            parts: Vec::new(),
            retries: 0,
            is_surplus: false,
            reason: None,
            limit_by: None,
            failure: None,
        }
    }

    /// Whether its page has not taken any money, and never can.
    pub fn is_closed(&self) -> bool {
        matches!(self.stage, Stage::Expired | Stage::Released)
    }

    pub fn charged(&self) -> Option<u64> {
        (self.stage == Stage::Captured).then_some(self.sums.total)
    }

    pub fn is_wholly_refunded(&self) -> bool {
        self.refunds.amount >= self.sums.total
    }

    /// The parts go back one at a time, so that a repeat of a call always has the same amount.
    pub fn part_due(&self) -> Option<PartDue> {
        let after = self.refunds.by_line;
        let next = self.parts.iter().find(|sum| **sum > after)?;
        let left = self.sums.total.saturating_sub(self.refunds.amount);
        let amount = left.min(next - after);
        (amount > 0).then_some(PartDue { amount, after })
    }

    pub fn present(&self, email: Option<Email>) -> Charge {
        let rate = self.sums.rate.and_then(|at| self.session.rates.get(at));
        Charge {
            state: self.state(),
            reason: self.reason,
            limit_by: self.limit_by,
            shipping: self.sums.shipping,
            shipping_rate: rate.cloned(),
            tax: self.sums.tax,
            refunded: self.refunds.amount,
            failure: self.failure.clone(),
            email,
        }
    }

    fn state(&self) -> ChargeState {
        match (self.stage, self.refund) {
            (Stage::Open, _) => ChargeState::Open,
            (Stage::Expired, _) => ChargeState::Expired,
            (Stage::Authorised, _) => ChargeState::Authorised,
            (Stage::Releasing | Stage::Released, _) if self.failure.is_some() => {
                ChargeState::Declined
            }
            (Stage::Releasing | Stage::Released, _) => ChargeState::Released,
            (Stage::Captured, Some(Refund::Due)) => ChargeState::Refunding,
            (Stage::Captured, Some(Refund::Failed)) => ChargeState::RefundFailed,
            (Stage::Captured, None) if self.refunds.amount > 0 && self.is_wholly_refunded() => {
                ChargeState::Refunded
            }
            (Stage::Captured, None) if self.part_due().is_some() => ChargeState::Refunding,
            (Stage::Captured, None) => ChargeState::Captured,
        }
    }
}
