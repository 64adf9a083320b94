//! Takes each draw from its close to its result. It works from the ledger alone, so a restart loses
//! nothing.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use doorbuster_shared::draw::{Beacon, Draw, Phase};
use doorbuster_shared::ranking::EntryList;
use reqwest::Client;
use tokio::sync::Semaphore;

use crate::catalog::LiveSale;
use crate::draw::{self, drand};
use crate::ledger::{Outcome, StoredSale};
use crate::{app::App, clock};

const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Bounds the memory that lists take.
static LISTS_AT_ONCE: Semaphore = Semaphore::const_new(2);

pub async fn tick(app: Arc<App>, client: Client) -> crate::error::Result<()> {
    for live in app.catalog.unsettled() {
        if live
            .stored()
            .sale
            .draw_due_at()
            .is_some_and(|due_at| clock::now() >= due_at)
            && let Ok(turn) = live.drawing.clone().try_lock_owned()
        {
            let app = app.clone();
            let client = client.clone();
            tokio::spawn(app.stopping.clone().run_until_cancelled_owned(async move {
                if let Err(error) = advance(&app, &client, &live).await {
                    tracing::warn!(error = format!("{error:#}"), sale = %live.stored().sale.id, "a draw has to wait");
                    tokio::time::sleep(RETRY_AFTER).await;
                }
                drop(turn);
            }));
        }
    }
    Ok(())
}

/// Takes the next step.
async fn advance(app: &App, client: &Client, live: &LiveSale) -> Result<()> {
    let stored = live.stored();
    let draw = stored.sale.draw.as_ref().context("the sale is no draw")?;
    match draw.phase {
        Phase::Open => {
            app.publish(app.ledger.close_draw(live.sale_no).await?)
                .await
        }
        Phase::Closed => {
            let _room = LISTS_AT_ONCE.acquire().await?;
            let hash = app.ledger.entry_list(&stored, draw).await?.hash();
            app.publish(app.ledger.freeze_draw(live.sale_no, &hash).await?)
                .await;
        }
        Phase::Frozen | Phase::Drawing => {
            let reveal = reveal(app, client, &stored, draw).await?;
            let _room = LISTS_AT_ONCE.acquire().await?;
            let outcome = decide(draw, reveal, app.ledger.entry_list(&stored, draw).await?).await?;
            let mut next = Some(draw.ranked);
            while let Some(ranked) = next {
                next = app
                    .publish(
                        app.ledger
                            .write_ranks(live.sale_no, &outcome, ranked)
                            .await?,
                    )
                    .await;
            }
        }
        _ => {}
    }
    Ok(())
}

async fn reveal(app: &App, client: &Client, stored: &StoredSale, draw: &Draw) -> Result<String> {
    match (&draw.reveal, &draw.beacon) {
        (Some(reveal), _) => Ok(reveal.clone()),
        (None, Beacon::Seed { .. }) => Ok(const_hex::encode(
            stored.draw_secret.as_ref().context("no secret")?.seed(),
        )),
        (None, Beacon::Drand { round, .. }) => {
            let relays = app
                .settings
                .drand
                .as_ref()
                .map_or(&[][..], |settings| &settings.urls);
            drand::fetch(client, relays, *round)
                .await
                .map_err(|fault| anyhow!("no drand round {round}: {fault}"))
        }
    }
}

async fn decide(draw: &Draw, reveal: String, list: EntryList) -> Result<Outcome> {
    ensure!(
        draw.list_hash == Some(list.hash()),
        "the entries in the ledger are not those that were frozen"
    );
    let randomness = draw::randomness(&draw.beacon, &reveal).map_err(anyhow::Error::msg)?;
    Ok(tokio::task::spawn_blocking(move || Outcome {
        ranking: list.rank(&randomness),
        reveal,
        list,
    })
    .await?)
}
