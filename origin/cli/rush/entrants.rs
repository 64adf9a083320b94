//! The part of a rehearsal that follows the crowd in a draw, or in a sale with a waitlist.

use std::collections::HashSet;
use std::{ops::ControlFlow, time::Duration};

use anyhow::{Result, bail};
use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::sale::Sale;
use doorbuster_shared::{draw::Phase, ids::OrderId, order::Order, problem::Code};
use serde::Serialize;
use tokio::time::{Instant, sleep};
use url::Url;

use super::crowd::Tally;
use crate::{admin::Admin, failure::Failure, verify};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// What was checked, in words, and whether it held.
#[derive(Serialize)]
pub struct Finding {
    pub ok: bool,
    pub what: String,
}

impl Finding {
    fn passed(what: &str) -> Self {
        Self {
            ok: true,
            what: what.into(),
        }
    }

    fn failed(what: String) -> Self {
        Self { ok: false, what }
    }
}

pub struct Entrants<'a> {
    pub sale: &'a Sale,
    pub admin: &'a Admin,
    pub edge: &'a Url,
    /// How long any one thing may take to happen.
    pub patience: Duration,
}

impl Entrants<'_> {
    /// Waits for the draw, if it is one, and adds its winners to the tally.
    pub async fn check(&self, tally: &mut Tally) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        if let Some(draw) = &self.sale.draw {
            super::sleep_until(draw.draws_at).await;
            findings.push(self.verify_draw().await?);
        }
        let mut missing = tally.entered.clone();
        self.each_entry("entries", |entry| {
            let is_known = missing.remove(&entry.id) || tally.in_doubt.contains(&entry.id);
            if is_known && let Some(order) = entry.order_id {
                tally.won.insert(order);
            }
            ControlFlow::Continue(())
        })
        .await?;
        findings.push(match missing.iter().next() {
            None => Finding::passed("The ledger has every entry that was acknowledged"),
            Some(id) => Finding::failed(format!(
                "Entries that the ledger lacks: {}, such as {id}",
                missing.len()
            )),
        });
        Ok(findings)
    }

    async fn verify_draw(&self) -> Result<Finding> {
        let proof = Url::parse(&format!(
            "{}/api/sales/{}/proof",
            self.edge.as_str().trim_end_matches('/'),
            self.sale.id
        ))?;
        let decided = self.until(async || {
            let sale: Sale = self
                .admin
                .get(&["sales", self.sale.id.as_str()])
                .fetch()
                .await?;
            if sale.draw.is_none_or(|draw| draw.phase != Phase::Decided) {
                return Ok(None);
            }
            // The edge may not have heard yet.
            match verify::check_url(&proof, None, &mut std::io::sink()).await {
                Err(error) if Failure::is_refusal(&error, Code::WrongState) => Ok(None),
                checked => {
                    Ok(Some(checked?.finish(None)).filter(|it| it.winners.is_some() || !it.ok))
                }
            }
        });
        let Some(verdict) = decided.await? else {
            bail!("the draw was not decided by the deadline; see --deadline")
        };
        if verdict.ok {
            Ok(Finding::passed("The draw's proof verifies"))
        } else {
            Ok(Finding::failed(verdict.problems.join("; ")))
        }
    }

    /// Cancels one winner's order, to see that the unit goes to the first who waits for it.
    pub async fn check_an_offer(&self, won: &HashSet<OrderId>) -> Result<Option<Finding>> {
        let Some(id) = won.iter().next().map(OrderId::to_string) else {
            return Ok(None);
        };
        let order: Order = self.admin.get(&["orders", &id]).fetch().await?;
        let lines: Vec<_> = order.lines.iter().map(|line| line.unpriced()).collect();
        let mut next = None;
        self.each_entry("waitlist", |entry| {
            if entry.state == EntryState::Waiting && *entry.lines == *lines {
                next = Some(entry.id);
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })
        .await?;
        let Some(next) = next.map(|id| id.to_string()) else {
            return Ok(None);
        };
        self.admin.post(&["orders", &id, "cancel"]).send().await?;
        let offered = self.until(
            async || match self.admin.get(&["orders", &next]).send().await {
                Err(error) if Failure::is_refusal(&error, Code::NotFound) => Ok(None),
                answer => answer.map(Some),
            },
        );
        Ok(Some(match offered.await? {
            Some(_) => Finding::passed("A cancelled unit went to the next in line"),
            None => Finding::failed(format!(
                "A cancelled unit did not go to the next in line, {next}"
            )),
        }))
    }

    /// Goes through one of the sale's lists for as long as `visit` says.
    async fn each_entry(
        &self,
        list: &str,
        mut visit: impl FnMut(Entry) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut pages = self
            .admin
            .get(&["sales", self.sale.id.as_str(), list])
            .pages();
        while let Some(page) = pages.next().await? {
            for entry in page {
                if visit(entry.read()?).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    async fn until<T>(&self, look: impl AsyncFn() -> Result<Option<T>>) -> Result<Option<T>> {
        let give_up_at = Instant::now() + self.patience;
        loop {
            match look().await? {
                None if Instant::now() < give_up_at => sleep(POLL_INTERVAL).await,
                found => return Ok(found),
            }
        }
    }
}
