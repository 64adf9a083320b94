//! Accepts connections, within a bound that slow or idle strangers cannot use up.
//!
//! A connection is a stranger's until it has sent a request with a valid key. When every permit is
//! taken, the oldest stranger's connection is closed to make room.
//!
//! Only so many of the others are kept open between requests. The rest are closed after their
//! answer, so the spare permits turn over, and a caller with a key always gets an answer, if only
//! `busy`.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::http::{HeaderValue, header::CONNECTION};
use axum::{Router, body::Body, extract::Request, response::Response};
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

/// The time allowed for a request's head, which is also how long a connection may sit idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(20);
/// Room for the longest link and its headers.
const MAX_HEAD_BYTES: usize = 32 * 1024;
const BACKLOG: u32 = 4_096;

#[derive(Clone, Copy)]
pub struct Capacity {
    /// How many connections that have shown a key stay open between requests.
    pub kept: u32,
    /// How many more can be open at once.
    pub spare: u32,
    /// How long a new connection has to show its key before it can be closed to make room. A burst
    /// of callers with keys are all strangers for a moment.
    pub grace: Duration,
}

/// What answers a listener's requests.
pub trait Site: Send + Sync + 'static {
    fn answer(self: Arc<Self>, request: Request) -> impl Future<Output = Response> + Send;
}

impl Site for Router {
    fn answer(self: Arc<Self>, request: Request) -> impl Future<Output = Response> + Send {
        let answered = TowerToHyperService::new(Self::clone(&self)).call(request);
        answered.map(|Ok(response)| response)
    }
}

/// What a listener's connections share.
struct Permits {
    grace: Duration,
    open: Arc<Semaphore>,
    kept: Arc<Semaphore>,
    /// By the connection's number, so the oldest is first.
    strangers: Mutex<BTreeMap<u64, Stranger>>,
}

struct Stranger {
    accepted_at: Instant,
    evicted: CancellationToken,
}

impl Permits {
    /// A permit for a newcomer, who waits for it rather than be closed with no answer.
    async fn make_room(&self) -> Option<OwnedSemaphorePermit> {
        loop {
            let oldest = self
                .strangers
                .lock()
                .first_key_value()
                .map(|(&number, it)| (number, it.accepted_at));
            let free = self.open.clone().acquire_owned();
            let Some((number, accepted_at)) = oldest else {
                return free.await.ok();
            };
            tokio::select! {
                biased;
                permit = free => return permit.ok(),
                () = sleep_until(accepted_at + self.grace) => {}
            }
            let still_a_stranger = self.strangers.lock().remove(&number);
            if let Some(stranger) = still_a_stranger {
                stranger.evicted.cancel();
                return self.open.clone().acquire_owned().await.ok();
            }
        }
    }
}

/// Every request carries its connection's.
#[derive(Clone)]
pub struct Peer(Arc<PeerState>);

struct PeerState {
    number: u64,
    is_trusted: AtomicBool,
    kept: OnceLock<OwnedSemaphorePermit>,
    permits: Arc<Permits>,
}

impl Peer {
    /// Call for a request that showed a valid key.
    pub fn trust(request: &Request) {
        if let Some(Self(peer)) = request.extensions().get()
            && !peer.is_trusted.swap(true, Ordering::Relaxed)
        {
            peer.permits.strangers.lock().remove(&peer.number);
        }
    }

    /// Whether the connection may stay open after an answer. A stranger's may, since it can be
    /// closed at any time.
    fn may_stay(&self) -> bool {
        let Self(peer) = self;
        if peer.kept.get().is_some() || !peer.is_trusted.load(Ordering::Relaxed) {
            return true;
        }
        peer.permits
            .kept
            .clone()
            .try_acquire_owned()
            .is_ok_and(|permit| peer.kept.set(permit).is_ok())
    }
}

impl Drop for PeerState {
    fn drop(&mut self) {
        self.permits.strangers.lock().remove(&self.number);
    }
}

pub fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub async fn serve(
    listener: TcpListener,
    site: Arc<impl Site>,
    capacity: Capacity,
    stopping: &CancellationToken,
) {
    let max_connections = capacity.kept + capacity.spare;
    let permits = Arc::new(Permits {
        grace: capacity.grace,
        open: Semaphore::new(max_connections as usize).into(),
        kept: Semaphore::new(capacity.kept as usize).into(),
        strangers: Mutex::default(),
    });
    let accept_all = async {
        for number in 0.. {
            let stream = match listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    continue;
                }
            };
            let Some(permit) = permits.make_room().await else {
                return;
            };
            let evicted = CancellationToken::new();
            permits.strangers.lock().insert(
                number,
                Stranger {
                    accepted_at: Instant::now(),
                    evicted: evicted.clone(),
                },
            );
            let state = PeerState {
                number,
                is_trusted: false.into(),
                kept: OnceLock::new(),
                permits: permits.clone(),
            };
            let peer = Peer(state.into());
            let conversation = converse(stream, site.clone(), peer, stopping.child_token());
            tokio::spawn(async move {
                evicted.run_until_cancelled(conversation).await;
                drop(permit);
            });
        }
    };
    stopping.run_until_cancelled(accept_all).await;
    drop(listener);
    let _all_closed = permits.open.acquire_many(max_connections).await;
}

async fn converse(
    stream: TcpStream,
    site: Arc<impl Site>,
    peer: Peer,
    stopping: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        let peer = peer.clone();
        let answered = site.clone().answer(request.map(Body::new));
        answered.map(move |mut response| {
            if !peer.may_stay() {
                response
                    .headers_mut()
                    .insert(CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        })
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        // Watching for a hang-up during a request would cost each connection a second read buffer.
        .half_close(true)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = std::pin::pin!(connection);
    // A connection's errors are its client's doing, and there is nobody left to tell.
    if stopping
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
