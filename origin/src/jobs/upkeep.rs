//! Expires lapsed holds, offers freed units to the queue, and settles ended sales. It works from
//! the ledger alone, so a restart loses nothing.

use std::sync::Arc;

use crate::catalog::LiveSale;
use crate::error::Result;
use crate::{app::App, clock, ledger::Round};

pub async fn tick(app: Arc<App>) -> Result<()> {
    let sales = app.catalog.unsettled();
    let has_holds =
        |live: &&Arc<LiveSale>| live.stored().sale.items.iter().any(|item| item.held > 0);
    let holding: Vec<u32> = sales
        .iter()
        .filter(has_holds)
        .map(|live| live.sale_no)
        .collect();
    let lapsed = if holding.is_empty() {
        holding
    } else {
        app.ledger.sales_with_lapsed_holds(&holding).await?
    };
    for live in sales {
        let has_lapsed = lapsed.contains(&live.sale_no);
        let sale = &live.stored().sale;
        let now = clock::now();
        if (has_lapsed || sale.has_offers_due(now) || sale.can_settle(now))
            && let Ok(turn) = live.upkeep.clone().try_lock_owned()
        {
            // In a task of its own, so that one sale's lock holds up no other sale.
            let app = app.clone();
            tokio::spawn(async move {
                if let Err(error) = tend(&app, &live, has_lapsed).await {
                    tracing::warn!(%error, sale = %live.stored().sale.id, "upkeep failed, and will be tried again");
                }
                drop(turn);
            });
        }
    }
    Ok(())
}

async fn tend(app: &App, live: &LiveSale, mut has_lapsed: bool) -> Result<()> {
    while has_lapsed {
        let expired = app.publish(app.ledger.expire(live.sale_no).await?).await;
        app.metrics.expired.inc_by(expired as u64);
        has_lapsed = expired > 0;
    }
    let sale = &live.stored().sale;
    let mut round = sale.has_offers_due(clock::now()).then(|| Round::new(sale));
    while let Some(so_far) = &round {
        round = app
            .publish(app.ledger.offer(live.sale_no, so_far).await?)
            .await;
    }
    if live.stored().sale.can_settle(clock::now()) {
        app.publish(app.ledger.settle(live.sale_no).await?).await;
    }
    Ok(())
}
