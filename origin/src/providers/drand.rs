//! Asking drand's relays for a round. What a relay says is verified before it is believed.

use std::time::Duration;

use anyhow::Context;
use doorbuster_shared::timestamp::Timestamp;
use reqwest::Client;
use serde::Deserialize;

use crate::model::beacon::{CHAIN, time_of, verify};

/// Any would do: a relay serves the whole chain.
const PAST_ROUND: u64 = 1_000;

const RELAY_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: usize = 4_096;

#[derive(Clone)]
pub struct DrandSettings {
    /// Relays, with no slash at the end.
    pub urls: Vec<String>,
    /// How long after a draw's close its round lies. The list has to be frozen within this.
    pub delay_seconds: u32,
}

/// The round's signature in hex, from the first relay that has the true one.
pub async fn fetch(client: &Client, relays: &[String], round: u64) -> Result<String, String> {
    let mut faults = Vec::new();
    for relay in relays {
        match ask(client, relay, round).await {
            Ok(signature) => return Ok(const_hex::encode(signature)),
            Err(fault) => faults.push(format!("{fault:#}")),
        }
    }
    Err(if faults.is_empty() {
        "DOORBUSTER_DRAND_URL is not set".into()
    } else {
        faults.join("; ")
    })
}

/// Fails unless the relay gives the true signature of a round that is long past.
pub async fn try_relay(client: &Client, relay: &str) -> anyhow::Result<()> {
    ask(client, relay, PAST_ROUND).await.map(drop)
}

/// When the newest round that the relay has was due.
pub async fn newest_round_at(client: &Client, relay: &str) -> anyhow::Result<Timestamp> {
    let Answer { round, signature } = get(client, relay, "latest").await?;
    verify(CHAIN, round, &signature).map_err(anyhow::Error::msg)?;
    Ok(time_of(round))
}

async fn ask(client: &Client, relay: &str, round: u64) -> anyhow::Result<Vec<u8>> {
    let Answer { signature, .. } = get(client, relay, &round.to_string()).await?;
    verify(CHAIN, round, &signature).map_err(anyhow::Error::msg)?;
    Ok(signature)
}

/// A relay's word, not yet verified.
#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    round: u64,
    #[serde(with = "const_hex")]
    signature: Vec<u8>,
}

async fn get(client: &Client, relay: &str, round: &str) -> anyhow::Result<Answer> {
    let request = client
        .get(format!("{relay}/{CHAIN}/public/{round}"))
        .timeout(RELAY_TIMEOUT);
    let mut response = request.send().await?.error_for_status()?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        anyhow::ensure!(
            body.len() <= MAX_ANSWER_BYTES,
            "the answer is over {MAX_ANSWER_BYTES} bytes"
        );
    }
    serde_json::from_slice(&body).context("the answer is not a drand round")
}
