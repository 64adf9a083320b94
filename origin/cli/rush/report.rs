//! The result of a rush, and whether the ledger bears it out.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use doorbuster_shared::sale::{Audit, Sale};
use doorbuster_shared::{draw::Mode, ids::OrderId, order::Order, order_state::OrderState};
use hdrhistogram::Histogram;
use indicatif::HumanCount;
use serde_json::{Value, json};

use super::{crowd::Tally, entrants::Finding, room_figures::RoomFigures};
use crate::admin::{Admin, Answer};
use crate::output::{self, Output};
use crate::{audit, failure::Failure, order::Filter};

const PERCENTILES: [(&str, f64); 4] = [("p50", 0.5), ("p90", 0.9), ("p99", 0.99), ("max", 1.0)];

pub struct Report<'a> {
    /// As it was before the rush.
    sale: &'a Sale,
    pub tally: Tally,
    /// The crowd's orders that were given units.
    in_ledger: usize,
    disagreements: Vec<String>,
    audit: Answer,
    /// About the draw or the waitlist.
    pub findings: Vec<Finding>,
}

impl<'a> Report<'a> {
    pub async fn check(sale: &'a Sale, crowd: &str, tally: Tally, admin: &Admin) -> Result<Self> {
        let mut pages = Filter::default().orders(Some(&sale.id), admin).pages();
        let mut in_ledger = HashSet::new();
        while let Some(page) = pages.next().await? {
            for order in page {
                let Order {
                    id, buyer, state, ..
                } = order.read()?;
                // A hold that has lapsed since was still won.
                if state != OrderState::Rejected
                    && buyer.is_some_and(|buyer| buyer.as_str().starts_with(crowd))
                {
                    in_ledger.insert(id);
                }
            }
        }
        let disagreements = disagreements(&tally.won, &tally.in_doubt, &in_ledger);
        let audit = audit::fetch(&sale.id, admin).await?;
        Ok(Self {
            sale,
            tally,
            in_ledger: in_ledger.len(),
            disagreements,
            audit,
            findings: Vec::new(),
        })
    }

    /// Prints the report, then fails if the rush did.
    pub fn print(&self, output: Output, is_kept: bool) -> Result<()> {
        let audit: Audit = self.audit.read()?;
        output.either(&self.json(is_kept), &self.text(&audit))?;
        ensure!(
            self.disagreements.is_empty(),
            Failure::AuditFailed("the buyers and the ledger disagree".into())
        );
        if let Some(failed) = self.findings.iter().find(|finding| !finding.ok) {
            return Err(Failure::AuditFailed(failed.what.clone()).into());
        }
        ensure!(audit.ok, Failure::AuditFailed("the audit failed".into()));
        let unanswered = self.unanswered();
        ensure!(
            unanswered == 0,
            "{unanswered} of the buyers had no answer by the deadline; see --deadline"
        );
        Ok(())
    }

    fn unanswered(&self) -> u64 {
        u64::from(self.tally.buyers) - self.tally.answer_times.len()
    }

    fn units(&self) -> Option<u64> {
        self.sale.items.iter().map(|item| item.available).sum()
    }

    fn room(&self) -> Option<RoomFigures> {
        let is_room = self.sale.terms.mode == Mode::WaitingRoom;
        is_room.then(|| RoomFigures::of(&self.tally, self.units()))
    }

    fn json(&self, is_kept: bool) -> Value {
        let tally = &self.tally;
        let percentiles = |times: &Histogram<u64>| -> Value {
            let at = |(name, quantile)| {
                (
                    name,
                    (!times.is_empty()).then(|| milliseconds(times, quantile)),
                )
            };
            PERCENTILES.into_iter().map(at).collect()
        };
        json!({
            "sale": self.sale.id, "kept": is_kept, "buyers": tally.buyers, "units": self.units(),
            "elapsed_ms": tally.elapsed.as_millis() as u64,
            "winners": tally.won.len(), "refusals": tally.refusals,
            "unanswered": self.unanswered(), "retries": tally.retries,
            "latency_ms": {
                "room": percentiles(&tally.room_times),
                "link": percentiles(&tally.link_times),
                "purchase": percentiles(&tally.purchase_times),
                "answer": percentiles(&tally.answer_times),
            },
            "ledger": {"winners": self.in_ledger, "disagreements": self.disagreements},
            "audit": self.audit,
            "entries": tally.entered.len(),
            "checks": self.findings,
            "room": self.room(),
        })
    }

    fn text(&self, audit: &Audit) -> String {
        let tally = &self.tally;
        let title = format!(
            "{} buyers rushed {} units in {:.1} s (test sale {})",
            HumanCount(tally.buyers.into()),
            self.units()
                .map_or("unlimited".into(), |units| HumanCount(units).to_string()),
            tally.elapsed.as_secs_f64(),
            self.sale.id
        );
        let outcomes = output::fields([
            (
                "Winners",
                Some(HumanCount(tally.won.len() as u64).to_string()),
            ),
            (
                if self.sale.draw.is_some() {
                    "Entered"
                } else {
                    "Waitlisted"
                },
                (!tally.entered.is_empty())
                    .then(|| HumanCount(tally.entered.len() as u64).to_string()),
            ),
            ("Refused", by_kind(&tally.refusals)),
            (
                "Unanswered",
                Some(self.unanswered())
                    .filter(|&count| count > 0)
                    .map(|count| HumanCount(count).to_string()),
            ),
            ("Retried", by_kind(&tally.retries)),
        ]);
        let steps = [
            ("Ask the room", &tally.room_times),
            ("Get a link", &tally.link_times),
            ("Purchase", &tally.purchase_times),
            ("Final answer", &tally.answer_times),
        ];
        let latencies = steps
            .into_iter()
            .filter(|(_, times)| !times.is_empty())
            .map(|(step, times)| {
                let [p50, p90, p99, max] = PERCENTILES
                    .map(|(_, at)| HumanCount(milliseconds(times, at).round() as u64).to_string());
                [step.into(), p50, p90, p99, max]
            });
        let latencies = output::table(["Latency, ms", ">p50", ">p90", ">p99", ">max"], latencies);
        let mut verdicts: Vec<_> = self
            .disagreements
            .iter()
            .map(|text| format!("✗ {text}"))
            .collect();
        if verdicts.is_empty() {
            verdicts.push(
                "✓ The ledger has every winner's order, and none for a buyer who was refused"
                    .into(),
            );
        }
        for Finding { ok, what } in &self.findings {
            let mark = if *ok { '✓' } else { '✗' };
            verdicts.push(format!("{mark} {what}"));
        }
        if audit.ok {
            verdicts.push("✓ The audit is clean".into());
        } else {
            verdicts.push("✗ The audit failed".into());
        }
        verdicts.extend(audit::findings(audit).map(|finding| format!("  {finding}")));
        let mut parts = vec![title, outcomes];
        parts.extend(self.room().map(|room| room.text()));
        parts.extend([latencies, verdicts.join("\n")]);
        parts.join("\n\n")
    }
}

fn milliseconds(times: &Histogram<u64>, quantile: f64) -> f64 {
    times.value_at_quantile(quantile) as f64 / 1_000.0
}

fn by_kind(counts: &BTreeMap<String, u32>) -> Option<String> {
    let kinds: Vec<_> = counts
        .iter()
        .map(|(kind, &count)| format!("{} {kind}", HumanCount(count.into())))
        .collect();
    (!kinds.is_empty()).then(|| kinds.join(", "))
}

fn disagreements(
    won: &HashSet<OrderId>,
    in_doubt: &HashSet<OrderId>,
    in_ledger: &HashSet<OrderId>,
) -> Vec<String> {
    let lost: Vec<_> = won.difference(in_ledger).collect();
    let hidden: Vec<_> = in_ledger
        .difference(won)
        .filter(|order| !in_doubt.contains(order))
        .collect();
    let describe = |(what, orders): (&str, Vec<&OrderId>)| {
        Some(format!(
            "{what}: {}, such as {}",
            orders.len(),
            orders.first()?
        ))
    };
    let kinds = [
        ("Wins that the ledger lacks", lost),
        ("Orders of buyers who were refused", hidden),
    ];
    kinds.into_iter().filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_or_hidden_win_is_a_disagreement_and_an_unanswered_link_is_not() {
        let orders = |numbers: &[u8]| {
            numbers
                .iter()
                .map(|&number| OrderId::from_bytes([number; 16]))
                .collect()
        };
        let check = |in_ledger: &[u8]| {
            disagreements(&orders(&[1]), &orders(&[2]), &orders(in_ledger)).join("\n")
        };
        assert_eq!([check(&[1]), check(&[1, 2])], ["", ""]);
        assert!(check(&[2]).starts_with("Wins that the ledger lacks: 1, such as 01010101-"));
        assert!(
            check(&[1, 3]).starts_with("Orders of buyers who were refused: 1, such as 03030303-")
        );
    }
}
