//! Where a proof's pages come from: the edge, or a file.

use std::io::{Read, Write};
use std::{fs::File, path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use doorbuster_shared::draw::Proof;
use reqwest::{Client, StatusCode};
use url::Url;

use super::checker::{Checker, SignedReceipt};
use crate::admin::{self, Refusal};
use crate::{failure::Failure, files};

/// Room for a thousand entries with the most lines that one can have.
const PAGE_BYTES: usize = 32 << 20;
const FILE_BYTES: u64 = 1 << 30;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const ATTEMPTS: u32 = 10;

/// One JSON object with all entries, or the pages one after the other.
pub fn check_file(path: &Path, receipt: Option<SignedReceipt>) -> Result<Checker> {
    let bad = |fault: String| Failure::bad_input(format!("{}: {fault}", path.display()));
    let mut bytes = Vec::new();
    let size = File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes));
    if size.map_err(|error| bad(format!("cannot be read: {error}")))? as u64 > FILE_BYTES {
        return Err(bad("is over the limit of 1 GiB".into()));
    }
    let text = files::text::decode(&std::mem::take(&mut bytes), None).map_err(bad)?;
    let pages = serde_json::Deserializer::from_str(&text).into_iter::<Proof>();
    let mut pages =
        pages.map(|page| page.map_err(|error| bad(format!("is not a draw's proof: {error}"))));
    let first = pages
        .next()
        .unwrap_or_else(|| Err(bad("is empty".into())))?;
    let mut is_whole = first.next_cursor.is_none();
    let mut checker = Checker::new(first, receipt);
    for page in pages {
        let page = page?;
        is_whole = page.next_cursor.is_none();
        checker.add(page.entries);
    }
    if is_whole {
        Ok(checker)
    } else {
        Err(bad(
            "lacks the proof's later pages; give the proof's address instead".into(),
        ))
    }
}

/// Follows the cursor to the end. `copy` gets each page on a line of its own.
pub async fn check_url(
    url: &Url,
    receipt: Option<SignedReceipt>,
    copy: &mut impl Write,
) -> Result<Checker> {
    let client = admin::client_for(url).timeout(REQUEST_TIMEOUT).build()?;
    let mut get = async |cursor: &str| -> Result<Proof> {
        let mut url = url.clone();
        url.query_pairs_mut().clear().append_pair("cursor", cursor);
        let body = fetch(&client, &url).await?;
        copy.write_all(&body)
            .and_then(|()| copy.write_all(b"\n"))
            .context("cannot save the proof")?;
        serde_json::from_slice(&body)
            .with_context(|| format!("{url} did not answer with a draw's proof"))
    };
    let first = get("").await?;
    let mut cursor = first.next_cursor.clone();
    let mut checker = Checker::new(first, receipt);
    while let Some(next) = cursor.filter(|_| !checker.has_failed()) {
        let page = get(&next).await?;
        cursor = page.next_cursor.filter(|_| !page.entries.is_empty());
        checker.add(page.entries);
    }
    Ok(checker)
}

async fn fetch(client: &Client, url: &Url) -> Result<Vec<u8>> {
    let unreachable = |error| {
        Failure::Unreachable(format!(
            "{url} cannot be reached: {}",
            admin::root_cause(error)
        ))
    };
    for _ in 0..ATTEMPTS {
        let mut response = client.get(url.clone()).send().await.map_err(unreachable)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend(chunk);
            anyhow::ensure!(
                body.len() <= PAGE_BYTES,
                "{url} answered with over {} MiB",
                PAGE_BYTES >> 20
            );
        }
        match (response.status(), admin::retry_after(response.headers())) {
            (StatusCode::OK, _) => return Ok(body),
            (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE, Some(wait)) => {
                tokio::time::sleep(wait).await
            }
            (status, _) => match serde_json::from_slice(&body) {
                Ok(Refusal { code, detail }) => {
                    bail!(Failure::Refused {
                        code,
                        detail,
                        body: String::from_utf8(body)?
                    })
                }
                Err(_) => bail!("{url} answered with {status}"),
            },
        }
    }
    bail!(Failure::Unreachable(format!("{url} stays busy")))
}
