//! `doorbuster rush`: a rehearsal. A crowd buys through the edge, and what it was told is checked
//! against the ledger.

mod crowd;
mod entrants;
mod line;
mod report;
mod room_figures;

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use doorbuster_shared::sale::{Sale, Status};
use doorbuster_shared::values::{AdmitPerMinute, Stock};
use doorbuster_shared::{draw::Mode, ids::SaleId, timestamp::Timestamp};
use serde_json::json;

use self::{crowd::Crowd, entrants::Entrants, report::Report};
use super::admin::{self, Admin};
use super::{duration, failure::Failure, interrupt::Interrupt, output::Output, sale, token};
use doorbuster::clock;

const LONGEST_DEADLINE: Duration = Duration::from_secs(3_600);
/// A sale of the rush's own outlasts the crowd by this much, then ends by itself even if the
/// command is killed.
const SPARE_SECONDS: u32 = 600;

#[derive(clap::Args)]
pub struct Arguments {
    /// A sale that was created with `test = true` [default: a new one, deleted afterwards]
    sale: Option<SaleId>,
    #[arg(long = "sale", hide = true)]
    #[arg(conflicts_with_all = ["sale", "stock", "keep", "draw", "waitlist", "waiting_room"])]
    sale_option: Option<SaleId>,
    /// How many buyers. Each wants one unit
    #[arg(long, default_value_t = 1_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    buyers: u32,
    /// The new sale's units
    #[arg(long, default_value = "100", conflicts_with = "sale")]
    stock: Stock,
    /// Make the new sale a draw that is open for this long
    #[arg(long, value_name = "DURATION", value_parser = deadline)]
    #[arg(conflicts_with_all = ["sale", "waitlist"])]
    draw: Option<Duration>,
    /// Make the new sale a waiting room, which the buyers join just before its start
    #[arg(long, conflicts_with_all = ["sale", "draw"])]
    waiting_room: bool,
    /// The new waiting room's pace
    #[arg(long, value_name = "COUNT", requires = "waiting_room")]
    #[arg(conflicts_with_all = ["sale", "sale_option", "draw"])]
    admit_per_minute: Option<AdmitPerMinute>,
    /// Give the new sale a waitlist, which buyers who hear sold_out join
    #[arg(long, conflicts_with = "sale")]
    waitlist: bool,
    /// Keep the new sale and its orders
    #[arg(long, conflicts_with = "sale")]
    keep: bool,
    /// The edge that the buyers go to
    #[arg(
        long,
        value_name = "URL",
        env = "DOORBUSTER_EDGE_URL",
        hide_env_values = true
    )]
    #[arg(default_value = "http://127.0.0.1:8787")]
    edge_url: String,
    /// The most requests in flight at once
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=5_000))]
    concurrency: u32,
    /// When buyers who have no answer give up, at most 1h
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = deadline)]
    deadline: Duration,
    /// Give each buyer its own CF-Connecting-IP even if the edge is not on loopback. Cloudflare
    /// refuses that
    #[arg(long)]
    send_addresses: bool,
}

fn deadline(text: &str) -> Result<Duration, String> {
    duration::parse(text)
        .ok()
        .filter(|&deadline| deadline <= LONGEST_DEADLINE)
        .ok_or("must be from 1s to 1h".into())
}

/// A sale that the rush made is deleted afterwards, even after a failure or a signal. Only if a
/// check failed is it closed and kept.
pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    let edge = admin::base_url("--edge-url or DOORBUSTER_EDGE_URL", &arguments.edge_url)?;
    let name = format!("rush-{:08x}", fastrand::u32(..));
    let crowd = Crowd::new(&name, edge.clone(), token::buyer_key()?, &arguments)?;
    let mut interrupt = Interrupt::catch()?;
    let named = arguments.sale.as_ref().or(arguments.sale_option.as_ref());
    let sale = match named {
        Some(id) => existing_sale(id, arguments.deadline, admin).await?,
        None => new_sale(&name, &arguments, admin).await?,
    };
    let rehearsal = async {
        let mut tally = crowd.release(&sale, !output.json).await?;
        let entrants = Entrants {
            sale: &sale,
            admin,
            edge: &edge,
            patience: arguments.deadline,
        };
        let has_entries = sale.draw.is_some() || sale.terms.waitlist;
        let findings = if has_entries {
            entrants.check(&mut tally).await?
        } else {
            Vec::new()
        };
        let mut report = Report::check(&sale, &name, tally, admin).await?;
        report.findings.extend(findings);
        if has_entries {
            let offer = entrants.check_an_offer(&report.tally.won).await?;
            report.findings.extend(offer);
        }
        report.print(output, named.is_some() || arguments.keep)
    };
    let outcome = interrupt.unless_signalled(rehearsal).await;
    if named.is_some() || arguments.keep {
        return outcome;
    }
    if outcome
        .as_ref()
        .is_err_and(|error| matches!(error.downcast_ref(), Some(Failure::AuditFailed(_))))
    {
        // The orders are the evidence. If closing fails too, the sale still ends by itself.
        let _ = admin
            .post(&["sales", sale.id.as_str(), "close"])
            .send()
            .await;
        return outcome.with_context(|| format!("the sale {} is kept for a closer look", sale.id));
    }
    let deleted = interrupt
        .unless_signalled(sale::delete(&sale.id, admin))
        .await;
    outcome.and(deleted.with_context(|| format!("the test sale {} was not deleted", sale.id)))
}

async fn existing_sale(id: &SaleId, deadline: Duration, admin: &Admin) -> Result<Sale> {
    let sale: Sale = admin.get(&["sales", id.as_str()]).fetch().await?;
    ensure!(
        sale.terms.test,
        "{id} is not a test sale, and a rush would take its real stock; rehearse on a copy with \
         test = true"
    );
    let starts_at = sale.terms.starts_at;
    let is_too_late = |at: Timestamp| at.ms_since(clock::now()) > deadline.as_millis() as i64;
    ensure!(sale.status != Status::Ended, "{id} has ended");
    ensure!(!sale.paused, "{id} is paused");
    if sale.terms.turnstile {
        bail!("{id} needs Turnstile, which a rush cannot pass; rehearse without it");
    }
    if let Some(draw) = &sale.draw
        && is_too_late(draw.draws_at)
    {
        bail!("{id} is drawn further off than --deadline");
    }
    if is_too_late(starts_at) {
        bail!("{id} starts at {starts_at}, which is further off than --deadline");
    }
    Ok(sale)
}

/// Returns at once if `at` is past.
async fn sleep_until(at: Timestamp) {
    let wait_ms = at.ms_since(clock::now()).max(0).unsigned_abs();
    tokio::time::sleep(Duration::from_millis(wait_ms)).await;
}

async fn new_sale(name: &str, arguments: &Arguments, admin: &Admin) -> Result<Sale> {
    let now = clock::now();
    let seconds = arguments.deadline.as_secs() as u32 + SPARE_SECONDS;
    let open_seconds = arguments
        .draw
        .map_or(seconds, |window| window.as_secs() as u32);
    let mode = if arguments.draw.is_some() {
        Mode::Draw
    } else if arguments.waiting_room {
        Mode::WaitingRoom
    } else {
        Mode::FirstCome
    };
    // A room starts once its crowd has joined. Any other sale starts in the past, so that it is
    // open even by a clock that is behind this one.
    let starts_at = match mode {
        Mode::WaitingRoom => now.plus_ms(line::lead_ms(arguments.buyers)),
        _ => now.plus_ms(-60_000),
    };
    let stock = arguments.stock;
    let item = json!({"sku": "unit", "name": "Rehearsal unit", "price": 100, "stock": stock});
    let mut sale = json!({
        "id": name, "title": "Rehearsal", "currency": "EUR", "test": true, "listed": false,
        "starts_at": starts_at, "ends_at": now.plus_seconds(open_seconds),
        "mode": mode, "waitlist": arguments.waitlist,
        "pay_within_seconds": seconds, "items": [item],
    });
    if arguments.waiting_room {
        sale["admit_per_minute"] = json!(arguments.admit_per_minute);
    } else {
        sale["expected_buyers"] = json!(arguments.buyers);
    }
    admin.post(&["sales"]).body(&sale).only_once().fetch().await
}
