//! A TCP proxy on loopback, for the faults of a network: a lost reply, silence, and an address that
//! moves.

use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use xtask::env::Env;

/// How long the server may go on answering a client that has been cut off.
const DRAIN_FOR: Duration = Duration::from_secs(10);

pub struct Proxy {
    port: u16,
    wire: Arc<Wire>,
    task: JoinHandle<()>,
}

/// What the proxy shares with its connections.
#[derive(Default)]
struct Wire {
    target_port: AtomicU16,
    /// What a request has to hold for its reply to be lost.
    bait: Mutex<Option<Vec<u8>>>,
    replies_lost: AtomicUsize,
    /// Each send silences the connections that are open. The value says whether new ones are silent
    /// too.
    is_cut: watch::Sender<bool>,
    /// Kept so that they stay open. Nothing reads or writes them.
    silent: Mutex<Vec<TcpStream>>,
}

impl Proxy {
    /// Points the address in the setting `name` at a new proxy for what it pointed at.
    pub async fn in_front_of(env: &mut Env, name: &str) -> Self {
        let mut url: reqwest::Url = env.get(name).parse().unwrap();
        let port = xtask::ports::free().unwrap();
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        let wire = Arc::new(Wire {
            target_port: url.port().unwrap().into(),
            ..Wire::default()
        });
        let task = tokio::spawn(accept(listener, wire.clone()));
        url.set_port(Some(port)).unwrap();
        env.set(name, url);
        Self { port, wire, task }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Lets the next request that holds `bait` through, and cuts its connection when the reply
    /// comes.
    pub fn lose_reply_to(&self, bait: &str) {
        *self.wire.bait.lock().unwrap() = Some(bait.into());
    }

    pub fn replies_lost(&self) -> usize {
        self.wire.replies_lost.load(SeqCst)
    }

    /// The connections that are open carry no more bytes either way, and neither side learns that
    /// the other has closed. New connections work as before.
    pub fn silence(&self) {
        self.wire.is_cut.send_modify(|_| {});
    }

    /// Silences the open connections, and every new one until [`Self::mend`].
    pub fn cut(&self) {
        self.wire.is_cut.send_replace(true);
    }

    /// New connections work again. Those that are silent stay so.
    pub fn mend(&self) {
        self.wire.is_cut.send_if_modified(|is_cut| {
            *is_cut = false;
            false
        });
    }

    /// How many sockets are silent: two for a connection that had reached the server.
    pub fn silent_sockets(&self) -> usize {
        self.wire.silent.lock().unwrap().len()
    }

    /// Closes the silent connections, so that a server which outlives many faults does not run out
    /// of them.
    pub fn close_silent(&self) {
        self.wire.silent.lock().unwrap().clear();
    }

    /// New connections go to this port. Open ones stay where they are, as when a name moves to
    /// another host.
    pub fn point_at(&self, port: u16) {
        self.wire.target_port.store(port, SeqCst);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
        self.close_silent();
    }
}

async fn accept(listener: TcpListener, wire: Arc<Wire>) {
    while let Ok((client, _)) = listener.accept().await {
        let mut silenced = wire.is_cut.subscribe();
        if *silenced.borrow_and_update() {
            wire.silent.lock().unwrap().push(client);
        } else {
            tokio::spawn(serve(client, wire.clone(), silenced));
        }
    }
}

async fn serve(
    mut client: TcpStream,
    wire: Arc<Wire>,
    mut silenced: watch::Receiver<bool>,
) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", wire.target_port.load(SeqCst))).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let end = tokio::select! {
        biased;
        _ = silenced.changed() => End::Silenced,
        end = relay(&mut client, &mut server, &wire) => end?,
    };
    match end {
        End::Closed => {}
        End::Silenced => wire.silent.lock().unwrap().extend([client, server]),
        End::ReplyLost => {
            // A request of several statements is answered in parts, and MySQL gives up on the rest
            // if it cannot send one.
            drop(client);
            server.shutdown().await?;
            let _ = tokio::time::timeout(
                DRAIN_FOR,
                tokio::io::copy(&mut server, &mut tokio::io::sink()),
            )
            .await;
        }
    }
    Ok(())
}

/// Why a connection carries no more.
enum End {
    Closed,
    Silenced,
    ReplyLost,
}

async fn relay(
    client: &mut TcpStream,
    server: &mut TcpStream,
    wire: &Wire,
) -> std::io::Result<End> {
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let is_doomed = AtomicBool::new(false);
    let requests = async {
        let mut buffer = vec![0; 65_536];
        while let length @ 1.. = from_client.read(&mut buffer).await? {
            let has_bait = |bait: &mut Vec<u8>| {
                buffer[..length]
                    .windows(bait.len())
                    .any(|window| window == bait)
            };
            is_doomed.fetch_or(
                wire.bait.lock().unwrap().take_if(has_bait).is_some(),
                SeqCst,
            );
            to_server.write_all(&buffer[..length]).await?;
        }
        Ok(End::Closed)
    };
    let replies = async {
        let mut buffer = vec![0; 65_536];
        while let length @ 1.. = from_server.read(&mut buffer).await? {
            if is_doomed.load(SeqCst) {
                wire.replies_lost.fetch_add(1, SeqCst);
                return Ok(End::ReplyLost);
            }
            to_client.write_all(&buffer[..length]).await?;
        }
        Ok(End::Closed)
    };
    tokio::select! {
        end = requests => end,
        end = replies => end,
    }
}
