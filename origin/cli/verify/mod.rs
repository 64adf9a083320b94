//! `doorbuster verify`: checks a draw from its public proof. It needs no key and no setting.

mod checker;
mod file;
mod pages;

use std::fs::{self, File};
use std::{io, path::Path, path::PathBuf};

use anyhow::{Context, Result, ensure};
use doorbuster_shared::draw::{Beacon, ProofEntry};
use url::Url;

use self::checker::{Checker, SignedReceipt, Verdict};
use super::output::{self, Output, printable};
use super::{failure::Failure, files};
pub use pages::check_url;

#[derive(clap::Args)]
pub struct Arguments {
    /// The address of the proof or of the sale's page, or a file with the proof
    proof: String,
    /// Also check that this entry was in the draw: a receipt, or a file with one
    #[arg(long)]
    receipt: Option<String>,
    /// The list's hash as you noted it before the draw
    #[arg(long, value_name = "HEX")]
    list_hash: Option<String>,
    /// Keep a copy of the proof that is fetched. The file must not exist
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub async fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Arguments {
        proof,
        receipt,
        list_hash,
        save,
    } = arguments;
    let receipt = receipt.as_deref().map(read_receipt).transpose()?;
    let checker = match (proof_url(&proof), save) {
        (Some(url), Some(path)) => check_and_save(&url, receipt, &path).await?,
        (Some(url), None) => check_url(&url, receipt, &mut io::sink()).await?,
        (None, None) => file::check(Path::new(&proof), receipt)?,
        (None, Some(_)) => {
            let message = "--save is for a proof that is given by its address";
            return Err(Failure::bad_input(message));
        }
    };
    let verdict = checker.finish(list_hash.as_deref());
    output.either(&serde_json::to_value(&verdict)?, &describe(&verdict))?;
    ensure!(
        verdict.ok,
        Failure::AuditFailed(format!("the draw of {} does not verify", verdict.sale))
    );
    Ok(())
}

/// `None` if `given` is not an address, and so names a file.
fn proof_url(given: &str) -> Option<Url> {
    let mut url = Url::parse(given).ok()?;
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    if let Some(id) = url.path().strip_prefix("/sales/") {
        url.set_path(&format!("/api/sales/{id}/proof"));
    }
    Some(url)
}

/// If the proof cannot be fetched, no file is left.
async fn check_and_save(url: &Url, receipt: Option<SignedReceipt>, path: &Path) -> Result<Checker> {
    let mut copy =
        File::create_new(path).with_context(|| format!("cannot make {}", path.display()))?;
    let outcome = check_url(url, receipt, &mut copy).await;
    if outcome.is_err() {
        let _ = fs::remove_file(path);
    }
    outcome
}

/// A file may hold the receipt alone, or the entry's JSON.
fn read_receipt(given: &str) -> Result<SignedReceipt> {
    if let Some(receipt) = SignedReceipt::parse(given.trim()) {
        return Ok(receipt);
    }
    let bad = |fault: String| {
        Failure::bad_input(format!(
            "--receipt: {given:.80} is no receipt, and as a file it {fault}"
        ))
    };
    let text = files::text::read(Path::new(given))
        .and_then(|bytes| files::text::decode(&bytes, None))
        .map_err(bad)?;
    let json: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    // Mail programs wrap long lines.
    let jws: String = json["receipt"]
        .as_str()
        .or(json.as_str())
        .unwrap_or(&text)
        .split_whitespace()
        .collect();
    SignedReceipt::parse(&jws).ok_or_else(|| bad("holds none".into()))
}

fn describe(verdict: &Verdict) -> String {
    let beacon = match &verdict.beacon {
        Beacon::Drand { round, .. } => format!("drand round {round}"),
        Beacon::Seed { commitment } => format!("the seed whose SHA-256 is {commitment}"),
    };
    let own = |entry: &ProofEntry| match (entry.rank, entry.won) {
        _ if entry.excluded => "excluded".into(),
        (Some(rank), Some(true)) => format!("rank {rank}, won"),
        (Some(rank), _) => format!("rank {rank}, did not win in the draw itself"),
        (None, _) => "in the list".into(),
    };
    let facts = output::fields([
        ("Sale", Some(verdict.sale.to_string())),
        (
            "Entries",
            Some(format!(
                "{}, of which {} excluded",
                verdict.entries, verdict.excluded
            )),
        ),
        ("List hash", Some(verdict.list_hash.clone())),
        ("Beacon", Some(beacon)),
        (
            "Winners",
            verdict.winners.map(|winners| winners.to_string()),
        ),
        (
            "Your entry",
            verdict.own_entry.as_ref().filter(|_| verdict.ok).map(own),
        ),
    ]);
    let success = match verdict.winners {
        Some(_) => "✓ Every rank and every winner follows from the list and the beacon",
        None => {
            "✓ The list has its published hash. The draw is not decided yet: note the hash, and \
             check again"
        }
    };
    let mut findings = Vec::new();
    if verdict.ok {
        findings.push(success.to_owned());
    }
    for problem in &verdict.problems {
        findings.push(format!("✗ {}", printable(problem)));
    }
    for warning in &verdict.warnings {
        findings.push(format!("warning: {warning}"));
    }
    format!("{facts}\n\n{}", findings.join("\n"))
}
