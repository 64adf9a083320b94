//! The audit: the ledger's recount, and whether the gate agrees with the ledger.

use std::time::Duration;

use doorbuster_shared::{ids::SaleId, sale::Audit};

use crate::app::App;
use crate::error::Result;
use crate::gate::{GateDown, Shard};

/// The gate may lag by a round or two of sync, so only a difference that lasts is reported.
const LOOKS: usize = 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub async fn audit(app: &App, id: &SaleId) -> Result<Audit> {
    let mut problems = app.ledger.recount(id).await?;
    let mut gate = look_at_gate(app, id).await?;
    for _ in 1..LOOKS {
        if gate.problems.is_empty() {
            break;
        }
        tokio::time::sleep(BETWEEN_LOOKS).await;
        gate = look_at_gate(app, id).await?;
    }
    problems.extend(gate.problems);
    Ok(Audit {
        ok: problems.is_empty(),
        problems,
        warnings: gate.warnings,
    })
}

#[derive(Default)]
struct Findings {
    problems: Vec<String>,
    warnings: Vec<String>,
}

async fn look_at_gate(app: &App, id: &SaleId) -> Result<Findings> {
    let stored = app.ledger.sale(id).await?;
    let mut findings = Findings::default();
    let mut is_partly_down = false;
    for shard in Shard::all(&stored).filter(|_| stored.sale.settled_at.is_none()) {
        if look_at_shard(app, shard, &mut findings).await.is_err() {
            is_partly_down = true;
        }
    }
    if is_partly_down {
        findings
            .warnings
            .push("the gate cannot be reached, so it was not compared".into());
    }
    Ok(findings)
}

async fn look_at_shard(
    app: &App,
    shard: Shard<'_>,
    findings: &mut Findings,
) -> Result<(), GateDown> {
    let difference = app.gate.difference(shard).await?;
    findings.problems.extend(
        difference.map(|difference| format!("the gate's shard {} {difference}", shard.index)),
    );
    let set_aside = app.gate.set_aside_count(shard).await?;
    if set_aside > 0 {
        findings.warnings.push(format!(
            "{set_aside} queue entries were set aside in {}",
            shard.key("set-aside")
        ));
    }
    Ok(())
}
