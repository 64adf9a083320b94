//! Fetches a proof from the edge. One page is in memory at a time.

use std::{io::Write, time::Duration};

use anyhow::{Context, Result, bail};
use doorbuster_shared::draw::Proof;
use reqwest::{Client, StatusCode};
use url::Url;

use super::checker::{Checker, SignedReceipt};
use crate::admin::{self, Refusal};
use crate::failure::Failure;

/// Room for a thousand entries with the most lines that one can have.
const MAX_PAGE_BYTES: usize = 32 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const ATTEMPTS: u32 = 10;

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
                body.len() <= MAX_PAGE_BYTES,
                "{url} answered with over {} MiB",
                MAX_PAGE_BYTES >> 20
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
