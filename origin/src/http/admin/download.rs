//! A file that is sent while it is read. The next page is fetched whenever the reader has taken the
//! one before, so the file's size does not matter.

use axum::body::Body;
use doorbuster_shared::problem::Problem;
use futures_util::{Stream, StreamExt, stream};

use crate::{error::Result, export, http::app::App};

/// Where a page begins.
#[derive(Default)]
struct Position {
    /// `None` on the first page.
    cursor: Option<String>,
    orders_before: usize,
}

/// One page of orders, as it stands in the file.
pub struct Part {
    pub bytes: Vec<u8>,
    pub orders: usize,
    /// `None` on the last page.
    pub next_cursor: Option<String>,
}

/// The parts that `fetch` gives, from the first cursor, which is `None`, to the last. With
/// `has_end_line`, a whole file ends in `EXPORT COMPLETE` and the number of its orders.
///
/// The first page is read before the answer begins, so that its failure is an ordinary refusal.
pub async fn body<Fetching>(
    app: &App,
    has_end_line: bool,
    fetch: impl Fn(Option<String>) -> Fetching + Send + 'static,
) -> Result<Body>
where
    Fetching: Future<Output = Result<Part>> + Send + 'static,
{
    let stopping = app.stopping.clone();
    let read = move |position: Position| {
        let is_stopping = stopping.is_cancelled();
        let fetching = fetch(position.cursor);
        async move {
            // A stop waits for the calls under way, and this one could take minutes.
            if is_stopping {
                return Err(Problem::busy("the origin is stopping").into());
            }
            let mut part = fetching.await?;
            let orders_before = position.orders_before + part.orders;
            let next = part.next_cursor.map(|cursor| Position {
                cursor: Some(cursor),
                orders_before,
            });
            if next.is_none() && has_end_line {
                let end_line = format!("EXPORT COMPLETE {orders_before}\r\n");
                part.bytes.extend(end_line.as_bytes());
            }
            Ok((part.bytes, next))
        }
    };
    let (first, next) = read(Position::default()).await?;
    let later = stream::try_unfold(next, move |next| {
        let reading = next.map(&read);
        async move {
            match reading {
                Some(reading) => reading.await.map(Some),
                None => Ok(None),
            }
        }
    });
    Ok(body_of(stream::iter([Ok(first)]).chain(later)))
}

/// When a page fails, the status has been sent already. So the body gets [`export::INCOMPLETE`] and
/// then an error, on which the server closes the connection without ending the body.
fn body_of(pages: impl Stream<Item = Result<Vec<u8>>> + Send + 'static) -> Body {
    let chunks = pages.flat_map(|page| match page {
        Ok(bytes) => stream::iter(vec![Ok(bytes)]),
        Err(error) => {
            let cause = error.into_problem().detail;
            tracing::warn!(cause, "an export broke off");
            stream::iter(vec![Ok(export::INCOMPLETE.into()), Err(cause)])
        }
    });
    // On an error the server drops what it has not flushed, and it flushes when it has to wait.
    Body::from_stream(chunks.then(|chunk| async {
        tokio::task::yield_now().await;
        chunk
    }))
}
