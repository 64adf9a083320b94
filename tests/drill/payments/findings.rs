//! What a run of the payment drill can find wrong. It passes with none.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;

/// `ValueEnum` is derived for its list of every variant, which the control goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Finding {
    ChargedWithoutUnit,
    ChargedTwice,
    PaidWithoutCharge,
    /// A shopper or the feed was told `paid` before the money was captured.
    PaidTooSoon,
    /// What was captured is not what the page showed, or not what the order says.
    ChargeDiffers,
    RefundDiffers,
    /// A refund has failed, and the audit does not say so.
    StaffNotTold,
    AuthorisationLeft,
    PageLeftOpen,
    PastCardLimit,
    PastAddressLimit,
    Oversold,
    PaidEventsNotOne,
    AuditFailed,
    NotAtRest,
    /// An origin stopped by itself, or did not start again.
    OriginStopped,
}

impl Finding {
    /// Whether it is also true of a payment that is merely under way.
    fn may_mend(self) -> bool {
        use Finding::*;
        matches!(
            self,
            ChargedWithoutUnit
                | ChargeDiffers
                | RefundDiffers
                | StaffNotTold
                | AuthorisationLeft
                | PageLeftOpen
                | NotAtRest
        )
    }
}

/// Each kind, with a description of every case.
#[derive(Default)]
pub struct Findings(BTreeMap<Finding, Vec<String>>);

impl Findings {
    pub fn add(&mut self, finding: Finding, case: impl fmt::Display) {
        self.0.entry(finding).or_default().push(case.to_string());
    }

    pub fn count(&self, finding: Finding) -> usize {
        self.0.get(&finding).map_or(0, Vec::len)
    }

    pub fn is_clean(&self) -> bool {
        self.0.is_empty()
    }

    pub fn may_mend(&self) -> bool {
        self.0.keys().all(|finding| finding.may_mend())
    }
}

/// A line for each kind, after a line break.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (finding, cases) in &self.0 {
            write!(f, "\n    {finding:?} {}: {}", cases.len(), cases.join("; "))?;
        }
        Ok(())
    }
}
