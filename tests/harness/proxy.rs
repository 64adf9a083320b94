//! A TCP proxy on loopback that can lose a reply after the request has had its effect.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

/// How long the server may go on answering a client that has been cut off.
const DRAIN_FOR: Duration = Duration::from_secs(10);

pub struct Proxy {
    port: u16,
    trap: Arc<Trap>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Trap {
    /// What a request has to hold to spring the trap.
    bait: Mutex<Option<Vec<u8>>>,
    sprung: AtomicUsize,
}

impl Proxy {
    async fn to(target_port: u16) -> Self {
        let (port, trap) = (xtask::ports::free().unwrap(), Arc::new(Trap::default()));
        let (listener, shared) = (TcpListener::bind(("127.0.0.1", port)).await.unwrap(), trap.clone());
        let task = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, target_port, shared.clone()));
            }
        });
        Self { port, trap, task }
    }

    /// Lets the next request that holds `bait` through, and cuts its connection when the reply comes.
    pub fn lose_reply_to(&self, bait: &str) {
        *self.trap.bait.lock().unwrap() = Some(bait.into());
    }

    pub fn replies_lost(&self) -> usize {
        self.trap.sprung.load(SeqCst)
    }
}

impl crate::World {
    /// Points the address in the setting `name` at a proxy for what it pointed at. Call before starting the origins.
    pub async fn put_proxy_in(&mut self, name: &str) -> Proxy {
        let mut url: reqwest::Url = self.env.get(name).parse().unwrap();
        let proxy = Proxy::to(url.port().unwrap()).await;
        url.set_port(Some(proxy.port)).unwrap();
        self.env.set(name, url);
        proxy
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(mut client: TcpStream, target_port: u16, trap: Arc<Trap>) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", target_port)).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) = (client.split(), server.split());
    let is_doomed = AtomicBool::new(false);
    let requests = async {
        let mut buffer = vec![0; 65_536];
        while let length @ 1.. = from_client.read(&mut buffer).await? {
            let has_bait = |bait: &mut Vec<u8>| buffer[..length].windows(bait.len()).any(|window| window == bait);
            is_doomed.fetch_or(trap.bait.lock().unwrap().take_if(has_bait).is_some(), SeqCst);
            to_server.write_all(&buffer[..length]).await?;
        }
        Ok(false)
    };
    let replies = async {
        let mut buffer = vec![0; 65_536];
        while let length @ 1.. = from_server.read(&mut buffer).await? {
            if is_doomed.load(SeqCst) {
                trap.sprung.fetch_add(1, SeqCst);
                return Ok(true);
            }
            to_client.write_all(&buffer[..length]).await?;
        }
        Ok(false)
    };
    let ended: std::io::Result<bool> = tokio::select! {
        ended = requests => ended,
        ended = replies => ended,
    };
    if ended? {
        // A request of several statements is answered in parts, and MySQL gives up on the rest if it cannot send one.
        drop(client);
        server.shutdown().await?;
        let _ = tokio::time::timeout(DRAIN_FOR, tokio::io::copy(&mut server, &mut tokio::io::sink())).await;
    }
    Ok(())
}
