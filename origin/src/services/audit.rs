//! The audit: the ledger's recount, whether the gate agrees with the ledger, and which payments need
//! the staff.

use std::time::Duration;

use doorbuster_shared::checkout::{CheckoutKind, LimitBy};
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::sale::Audit;

use super::stores::Stores;
use crate::error::Result;
use crate::gate::{GateDown, Shard};
use crate::ledger::{self, charges::Trouble};

/// The gate may lag by a round or two of sync, so only a difference that lasts is reported.
const LOOKS: usize = 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub struct Auditor {
    pub stores: Stores,
}

#[derive(Default)]
struct Findings {
    problems: Vec<String>,
    warnings: Vec<String>,
}

impl Auditor {
    /// It changes nothing. A gate that is down is a warning, and a ledger that is down an error.
    pub async fn audit(&self, id: &SaleId) -> Result<Audit> {
        let mut problems = ledger::audit::recount(&self.stores.ledger, id).await?;
        let mut at_gate = self.look_at_gate(id).await?;
        for _ in 1..LOOKS {
            if at_gate.problems.is_empty() {
                break;
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
            at_gate = self.look_at_gate(id).await?;
        }
        problems.extend(at_gate.problems);
        let mut warnings = at_gate.warnings;
        warnings.extend(self.look_at_payments(id).await?);
        Ok(Audit {
            ok: problems.is_empty(),
            problems,
            warnings,
        })
    }

    async fn look_at_payments(&self, id: &SaleId) -> Result<Vec<String>> {
        let ledger = &self.stores.ledger;
        let stored = ledger::sales::by_id(ledger, id).await?;
        let troubles = ledger::charges::troubles(ledger, Some(stored.sale_no)).await?;
        let mut warnings = Vec::new();
        warnings.extend(worded(troubles.failed_refunds, "refunds that have failed"));
        warnings.extend(worded(
            troubles.overdue_calls,
            "calls to Stripe that are over a minute late",
        ));
        warnings.extend(worded(
            ledger::audit::reused_payments(ledger, &stored).await?,
            "orders with a payment id that another order has too",
        ));
        for (by, count) in ledger::shares::count_unchecked(ledger, stored.sale_no).await? {
            warnings.push(format!(
                "orders and entries that passed limit_by with no {by}: {count}"
            ));
        }
        let terms = &stored.sale.terms;
        let needs_payment = terms.limit_by.iter().filter(|by| **by != LimitBy::Email);
        for by in needs_payment.filter(|_| terms.checkout != CheckoutKind::Stripe) {
            warnings.push(format!(
                "limit_by {by} does nothing: only the checkout \"stripe\" learns it"
            ));
        }
        Ok(warnings)
    }

    async fn look_at_gate(&self, id: &SaleId) -> Result<Findings> {
        let stored = ledger::sales::by_id(&self.stores.ledger, id).await?;
        let mut findings = Findings::default();
        if stored.sale.settled_at.is_some() {
            return Ok(findings);
        }
        let mut is_partly_down = false;
        for shard in Shard::all(&stored) {
            if self.look_at_shard(shard, &mut findings).await.is_err() {
                is_partly_down = true;
            }
        }
        if is_partly_down {
            let warning = "the gate cannot be reached, so it was not compared";
            findings.warnings.push(warning.into());
        }
        Ok(findings)
    }

    async fn look_at_shard(
        &self,
        shard: Shard<'_>,
        findings: &mut Findings,
    ) -> Result<(), GateDown> {
        if let Some(difference) = self.stores.gate.difference(shard).await? {
            let problem = format!("the gate's shard {} {difference}", shard.index);
            findings.problems.push(problem);
        }
        if let count @ 1.. = self.stores.gate.set_aside_count(shard).await? {
            let key = shard.key("set-aside");
            let warning = format!("{count} queue entries were set aside in {key}");
            findings.warnings.push(warning);
        }
        Ok(())
    }
}

fn worded(Trouble { count, orders }: Trouble, what: &str) -> Option<String> {
    let named = orders.into_iter().map(|(id, cause)| match cause {
        Some(cause) => format!("{id} ({cause})"),
        None => id.to_string(),
    });
    let named = named.collect::<Vec<_>>().join(", ");
    (count > 0).then(|| format!("{what}: {count}, such as for order {named}"))
}
