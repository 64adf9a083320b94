//! Accepts connections, within a bound that slow or idle strangers cannot use up.
//!
//! A connection is a stranger's until it has sent a request with a valid key. When every place is
//! taken, the oldest stranger's connection is closed to make room.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::{Router, extract::Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

/// The time allowed for a request's head, which is also how long a connection may sit idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(20);
/// Room for the longest link and its headers.
const MAX_HEAD_BYTES: usize = 32 * 1024;
const BACKLOG: u32 = 4_096;

type Strangers = Arc<Mutex<BTreeMap<u64, CancellationToken>>>;

/// Every request carries its connection's.
#[derive(Clone)]
pub struct Peer(Arc<PeerState>);

struct PeerState {
    number: u64,
    is_trusted: AtomicBool,
    strangers: Strangers,
}

impl Peer {
    /// Call for a request that showed a valid key.
    pub fn trust(request: &Request) {
        if let Some(Self(peer)) = request.extensions().get()
            && !peer.is_trusted.swap(true, Ordering::Relaxed)
        {
            peer.strangers.lock().remove(&peer.number);
        }
    }
}

impl Drop for PeerState {
    fn drop(&mut self) {
        self.strangers.lock().remove(&self.number);
    }
}

pub fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub async fn serve(listener: TcpListener, router: Router, max_connections: u32, stopping: &CancellationToken) {
    let (places, strangers) = (Arc::new(Semaphore::new(max_connections as usize)), Strangers::default());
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
            if places.available_permits() == 0 {
                // With no stranger to close, the newcomer is turned away at once, not left to wait.
                let Some((_, oldest)) = strangers.lock().pop_first() else { continue };
                oldest.cancel();
            }
            let Ok(place) = places.clone().acquire_owned().await else { return };
            let evicted = CancellationToken::new();
            strangers.lock().insert(number, evicted.clone());
            let peer = Peer(PeerState { number, is_trusted: false.into(), strangers: strangers.clone() }.into());
            let conversation = converse(stream, router.clone(), peer, stopping.child_token());
            tokio::spawn(async move {
                evicted.run_until_cancelled(conversation).await;
                drop(place);
            });
        }
    };
    stopping.run_until_cancelled(accept_all).await;
    drop(listener);
    let _all_closed = places.acquire_many(max_connections).await;
}

async fn converse(stream: TcpStream, router: Router, peer: Peer, stopping: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        router.call(request)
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
    if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
