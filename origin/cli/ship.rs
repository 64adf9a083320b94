//! `doorbuster order ship`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use doorbuster::import::text::encoding;
use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::order::{Carrier, TrackingNumber};
use doorbuster_shared::{order_state::OrderState, problem::Code, values::WebUrl};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::admin::{Admin, Answer};
use super::order::{self, Filter, change_each};
use super::output::{self, Output, counted, or_blank};
use super::{consent::Consent, failure::Failure, files, views::Order};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required_unless_present_any = ["all_paid", "file"])]
    orders: Vec<OrderId>,
    /// Every order of this sale that is paid
    #[arg(long, value_name = "SALE", conflicts_with = "orders")]
    all_paid: Option<SaleId>,
    #[command(flatten)]
    details: Details,
    #[command(flatten)]
    upload: Upload,
    #[command(flatten)]
    consent: Consent,
}

/// What is not given is left out, since a released origin takes none of these.
#[derive(clap::Args, Serialize)]
struct Details {
    /// Such as DHL. With --file, for the rows that name none
    #[arg(long, value_name = "NAME")]
    #[serde(skip_serializing_if = "Option::is_none")]
    carrier: Option<Carrier>,
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["all_paid", "file"])]
    #[serde(skip_serializing_if = "Option::is_none")]
    tracking_number: Option<TrackingNumber>,
    /// Where the shopper follows the parcel, if the origin does not know the carrier
    #[arg(long, value_name = "URL", conflicts_with_all = ["all_paid", "file"])]
    #[serde(skip_serializing_if = "Option::is_none")]
    tracking_url: Option<WebUrl>,
}

// These also conflict with orders, because clap excuses a requirement that conflicts with another
// argument.
#[derive(clap::Args)]
#[group(conflicts_with_all = ["orders", "all_paid"])]
struct Upload {
    /// A CSV or workbook with the columns order_id, tracking_number and perhaps carrier, such as
    /// `sale packing` writes. All of it is shipped, or none. `-` is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// Check the file against the orders, but change nothing
    #[arg(long, requires = "file")]
    dry_run: bool,
    /// The workbook's sheet, if several have tracking numbers
    #[arg(long, requires = "file", value_name = "NAME")]
    sheet: Option<String>,
    /// The CSV's encoding if it is neither UTF-8 nor UTF-16, such as windows-1252 or gbk
    #[arg(long, requires = "file", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

#[derive(Deserialize)]
struct Uploaded {
    applied: bool,
    shipped: u64,
    corrected: u64,
    unchanged: u64,
    refused: Vec<RefusedRow>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct RefusedRow {
    row: u64,
    order: Option<String>,
    why: String,
}

pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    if let Some(path) = &arguments.upload.file {
        return ship_file(path, &arguments, admin, output).await;
    }
    let call_for = |order| order::action(order, "ship", admin).body(&arguments.details);
    let Some(sale) = &arguments.all_paid else {
        return change_each(&arguments.orders, call_for, output).await;
    };
    let paid = Filter::in_state(OrderState::Paid);
    let mut pages = paid.orders(Some(sale), admin).pages();
    let mut count = 0;
    while let Some(page) = pages.next().await? {
        count += page.len();
        let ids = page.iter().map(|order| Ok(order.read::<Order>()?.id));
        change_each(&ids.collect::<Result<Vec<_>>>()?, call_for, output).await?;
    }
    if output.json {
        Ok(())
    } else {
        output::print(&format!("{count} shipped."))
    }
}

async fn ship_file(
    path: &Path,
    arguments: &Arguments,
    admin: &Admin,
    output: Output,
) -> Result<()> {
    let bytes = files::text::read(path).map_err(|cause| files::fault(path, cause))?;
    let upload = &arguments.upload;
    let send = async |is_dry_run: bool| {
        let request = json!({
            "file": STANDARD.encode(&bytes),
            "dry_run": is_dry_run,
            "sheet": upload.sheet,
            "encoding": upload.encoding.map(Encoding::name),
            "carrier": arguments.details.carrier,
        });
        let call = admin.post(&["shipments"]).body(&request).slow();
        call.send().await.map_err(|error| of_file(error, path))
    };

    if !upload.dry_run && arguments.consent.is_needed() {
        let trial = send(true).await?;
        let found: Uploaded = trial.read()?;
        if !found.refused.is_empty() {
            return show(&trial, path, output);
        }
        output::notes(&found.warnings);
        let question = format!("{} Go on?", describe(&found));
        arguments.consent.ask(&question)?;
    }
    show(&send(upload.dry_run).await?, path, output)
}

/// The origin reads the file, so its refusal of one is the command's bad input.
fn of_file(error: anyhow::Error, path: &Path) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Failure::Refused { detail, .. })
            if Failure::is_refusal(&error, Code::InvalidRequest) =>
        {
            files::fault(path, detail.trim_start_matches("file: "))
        }
        _ => error,
    }
}

/// Fails if any row is refused.
fn show(answer: &Answer, path: &Path, output: Output) -> Result<()> {
    let found: Uploaded = answer.read()?;
    output.either(answer, &describe(&found))?;
    if !output.json {
        output::notes(&found.warnings);
    }
    let rows = counted(found.refused.len() as u64, "row");
    ensure!(
        found.refused.is_empty(),
        files::fault(path, format!("{rows} refused, so nothing was shipped"))
    );
    Ok(())
}

fn describe(found: &Uploaded) -> String {
    if !found.refused.is_empty() {
        let row = |it: &RefusedRow| {
            [
                it.row.to_string(),
                or_blank(it.order.as_ref()),
                it.why.clone(),
            ]
        };
        return output::table([">ROW", "?ORDER", "WHY"], found.refused.iter().map(row));
    }
    let orders = counted(found.shipped, "order");
    let tense = if found.applied { "" } else { " would be" };
    format!(
        "{orders}{tense} shipped, {} corrected, and {} unchanged.",
        found.corrected, found.unchanged
    )
}
