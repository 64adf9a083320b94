//! How the marks of those who asked get from an isolate to the origin.
//!
//! They ride on a request for the snapshot, but not on one that a shopper waits for: the origin
//! answers it only once the ledger has them. So while an isolate has news it refreshes the snapshot
//! by itself, round the data centre's cache, whether or not another request comes.

use std::time::Duration;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::interest::Receipt;
use worker::Delay;

use super::call::Call;
use super::refresh::{self, Source};
use super::{host, later};
use crate::rules::{interest::Sender, store::SaleSlot};

/// How the snapshot is asked for, with whatever else rides on that.
pub type SourceOf = fn(&Call<'_>, &SaleId, &SaleSlot) -> Source;

/// Sees to it that the sale's news is sent, if it has any.
pub fn pass_on_soon(call: &Call<'_>, id: &SaleId, source_of: SourceOf) {
    let askers = &call.isolate.askers;
    let Some(sender) = askers.borrow_mut().begin_sending(id, host::now()) else {
        return;
    };
    let id = id.clone();
    later::run(
        call,
        async move |call| {
            while send_next(call, &id, sender, source_of).await {}
        },
    );
}

/// Says whether to go on.
async fn send_next(call: &Call<'_>, id: &SaleId, sender: Sender, source_of: SourceOf) -> bool {
    let askers = &call.isolate.askers;
    let [jitter] = host::random();
    let gap_ms = askers.borrow().gap_ms(id, jitter);
    Delay::from(Duration::from_millis(gap_ms.unsigned_abs())).await;
    let Some(news) = askers.borrow_mut().news(id, sender, host::now()) else {
        return false;
    };

    let slot = call.isolate.store.make_slot(id, host::now());
    let source = source_of(call, id, &slot);
    let text = news.to_string();
    let Some(answer) = refresh::with_news(call, &slot.snapshot, &source, &text).await else {
        askers.borrow_mut().hear(id, &news, None);
        return true;
    };
    if answer.is_missing {
        askers.borrow_mut().forget(id);
        return false;
    }
    let receipt = answer.receipt.as_deref().map(Receipt::read);
    askers.borrow_mut().hear(id, &news, receipt);
    true
}
