//! The audit: the ledger's recount, and whether the gate agrees with the ledger.

use std::time::Duration;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::sale::Audit;

use super::stores::Stores;
use crate::error::Result;
use crate::gate::{GateDown, Shard};
use crate::ledger;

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
        Ok(Audit {
            ok: problems.is_empty(),
            problems,
            warnings: at_gate.warnings,
        })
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
