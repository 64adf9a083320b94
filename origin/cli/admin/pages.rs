//! A list of the admin API, page by page.

use anyhow::{Context, Result};
use doorbuster_shared::{limits, values::PageSize};
use serde::Deserialize;
use tokio::task::JoinHandle;

use super::{Answer, Call};

#[derive(Deserialize)]
struct Page {
    #[serde(
        alias = "sales",
        alias = "orders",
        alias = "events",
        alias = "webhooks",
        alias = "mails",
        alias = "entries",
        alias = "buyers",
        alias = "activity"
    )]
    rows: Vec<Answer>,
    next_cursor: Option<String>,
}

/// A list, followed to its end. The server prepares one page while the caller works on the one
/// before.
pub struct Pages {
    /// `None` if only the first page is wanted.
    list: Option<Call>,
    cursor: Option<String>,
    ahead: Option<JoinHandle<Result<Page>>>,
}

impl Pages {
    pub(super) fn all(list: Call) -> Self {
        let list = list.query("limit", Some(limits::PAGE));
        Self {
            ahead: Some(Self::fetch(list.clone())),
            list: Some(list),
            cursor: None,
        }
    }

    pub(super) fn only_first(list: Call, size: PageSize) -> Self {
        Self {
            ahead: Some(Self::fetch(list.query("limit", Some(size)))),
            list: None,
            cursor: None,
        }
    }

    fn fetch(call: Call) -> JoinHandle<Result<Page>> {
        tokio::spawn(async move {
            serde_json::from_str(&call.text().await?).with_context(|| call.not_the_api("no list"))
        })
    }

    /// Never an empty page.
    pub async fn next(&mut self) -> Result<Option<Vec<Answer>>> {
        while let Some(ahead) = self.ahead.take() {
            let Page { rows, next_cursor } = ahead.await??;
            // The event feed's cursor is never null. It stands still at the end.
            if let Some(list) = &self.list
                && next_cursor.is_some()
                && next_cursor != self.cursor
            {
                let call = list.clone().query("cursor", next_cursor.as_ref());
                self.ahead = Some(Self::fetch(call));
                self.cursor = next_cursor;
            }
            if !rows.is_empty() {
                return Ok(Some(rows));
            }
        }
        Ok(None)
    }
}
