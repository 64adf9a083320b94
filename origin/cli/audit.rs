//! `doorbuster audit`.

use anyhow::{Result, ensure};
use doorbuster_shared::{ids::SaleId, sale::Audit};

use super::admin::{Admin, Answer};
use super::failure::Failure;
use super::output::{Output, printable};

pub async fn fetch(sale: &SaleId, admin: &Admin) -> Result<Answer> {
    admin
        .get(&["sales", sale.as_str(), "audit"])
        .slow()
        .send()
        .await
}

pub fn findings(audit: &Audit) -> impl Iterator<Item = String> {
    let problems = audit
        .problems
        .iter()
        .map(|text| format!("problem: {}", printable(text)));
    problems.chain(
        audit
            .warnings
            .iter()
            .map(|text| format!("warning: {}", printable(text))),
    )
}

pub async fn run(sale: &SaleId, admin: &Admin, output: Output) -> Result<()> {
    let answer = fetch(sale, admin).await?;
    output.answer(&answer, |audit: Audit| {
        let verdict = audit.ok.then(|| format!("The audit of {sale} is clean."));
        verdict
            .into_iter()
            .chain(findings(&audit))
            .collect::<Vec<_>>()
            .join("\n")
    })?;
    ensure!(
        answer.read::<Audit>()?.ok,
        Failure::AuditFailed(format!("the audit of {sale} failed"))
    );
    Ok(())
}
