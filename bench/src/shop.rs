//! The shop's webhook receiver: one thread that checks each signature and notes what it has heard,
//! so that it takes little of the machine from what it measures.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use doorbuster_shared::{event::EventType, ids::OrderId, secret::Key};
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::oneshot;
use xtask::env::Env;

const TAKEN: &[u8] = b"HTTP/1.1 204 No Content\r\n\r\n";

/// How the shop answers.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub delay: Duration,
    /// It never answers one event in this many, however often that event is sent.
    pub hangs_on_one_in: Option<usize>,
}

/// It stops when it is dropped.
pub struct Shop {
    pub url: String,
    receiver: Arc<Receiver>,
    _stop: oneshot::Sender<()>,
}

struct Receiver {
    key: Key,
    manner: Manner,
    heard: Mutex<Heard>,
}

#[derive(Default)]
struct Heard {
    /// Each distinct event, and whether the shop hangs on it.
    events: HashMap<(EventType, OrderId), bool>,
    progress: Progress,
    /// What was wrong with the first request that was not a signed event of an order.
    fault: Option<String>,
}

/// Of the events that the shop does not hang on.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub count: usize,
    pub first_at: Option<Instant>,
    pub last_at: Option<Instant>,
}

/// All that is read of a webhook's body.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: EventType,
    data: Order,
}

#[derive(Deserialize)]
struct Order {
    id: OrderId,
}

pub fn webhook_key(env: &Env) -> Key {
    let secret = env.get("WEBHOOK_SECRET").trim_start_matches("whsec_");
    Key::new(&BASE64_STANDARD.decode(secret).unwrap())
}

impl Shop {
    pub fn open(env: &Env, manner: Manner) -> Self {
        let receiver = Arc::new(Receiver {
            key: webhook_key(env),
            manner,
            heard: Mutex::default(),
        });
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}/webhooks", socket.local_addr().unwrap());
        let listener = socket.listen(4_096).unwrap().into_std().unwrap();
        let (stop, stopped) = oneshot::channel();
        let serving = receiver.clone().serve(listener);
        std::thread::spawn(move || {
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            runtime.enable_all().build().unwrap().block_on(async {
                tokio::select! {
                    failed = serving => failed.unwrap(),
                    _ = stopped => {}
                }
            });
        });
        Self {
            url,
            receiver,
            _stop: stop,
        }
    }

    /// Waits until `count` distinct events have come that the shop does not hang on, or until
    /// `limit` has passed. It panics if the shop was sent anything but signed events of orders.
    pub async fn until_heard(&self, count: usize, limit: Duration) -> Progress {
        let deadline = Instant::now() + limit;
        loop {
            let progress = {
                let heard = self.receiver.heard.lock().unwrap();
                assert_eq!(heard.fault, None);
                heard.progress
            };
            if progress.count >= count || Instant::now() >= deadline {
                return progress;
            }
            harness::sleep_ms(50).await;
        }
    }

    /// The orders of which an event of this type has come.
    pub fn orders_heard(&self, kind: EventType) -> HashSet<OrderId> {
        let heard = self.receiver.heard.lock().unwrap();
        let of_kind = heard.events.keys().filter(|event| event.0 == kind);
        of_kind.map(|event| event.1).collect()
    }
}

impl Receiver {
    async fn serve(self: Arc<Self>, listener: std::net::TcpListener) -> Result<()> {
        let listener = TcpListener::from_std(listener)?;
        loop {
            let (stream, _) = listener.accept().await?;
            stream.set_nodelay(true)?;
            // A sender may hang up at any time, and that is no fault.
            tokio::spawn(self.clone().keep_answering(stream));
        }
    }

    async fn keep_answering(self: Arc<Self>, mut stream: TcpStream) -> std::io::Result<()> {
        let mut buffer = Vec::with_capacity(4_096);
        while stream.read_buf(&mut buffer).await? > 0 {
            let event = match self.read(&buffer) {
                Ok(Some(event)) => event,
                Ok(None) => continue,
                Err(fault) => {
                    let mut heard = self.heard.lock().unwrap();
                    heard.fault.get_or_insert(format!("{fault:#}"));
                    break;
                }
            };
            buffer.clear();
            let hangs = self.note(event);
            if hangs {
                // The next read ends when the sender gives up.
                continue;
            }
            if !self.manner.delay.is_zero() {
                tokio::time::sleep(self.manner.delay).await;
            }
            stream.write_all(TAKEN).await?;
        }
        Ok(())
    }

    /// `None` until `bytes` is a whole request.
    fn read(&self, bytes: &[u8]) -> Result<Option<Event>> {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut request = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(body_at) = request.parse(bytes)? else {
            return Ok(None);
        };
        let header = |name: &str| {
            let mut headers = request.headers.iter();
            let found = headers.find(|header| header.name.eq_ignore_ascii_case(name));
            Ok::<_, anyhow::Error>(found.with_context(|| format!("no {name}"))?.value)
        };
        let length: usize = str::from_utf8(header("content-length")?)?.parse()?;
        let Some(body) = bytes.get(body_at..body_at + length) else {
            return Ok(None);
        };

        let signature = header("webhook-signature")?.strip_prefix(b"v1,");
        let tag = BASE64_STANDARD.decode(signature.context("no v1 signature")?)?;
        let id = header("webhook-id")?;
        let signed = [id, b".", header("webhook-timestamp")?, b".", body];
        ensure!(self.key.verifies(&signed, &tag), "a wrong signature");
        Ok(Some(serde_json::from_slice(body)?))
    }

    /// Says whether the shop hangs on this event.
    fn note(&self, event: Event) -> bool {
        let key = (event.kind, event.data.id);
        let mut heard = self.heard.lock().unwrap();
        if let Some(&hangs) = heard.events.get(&key) {
            return hangs;
        }
        let earlier = heard.events.len();
        let one_in = self.manner.hangs_on_one_in;
        let hangs = one_in.is_some_and(|one_in| earlier.is_multiple_of(one_in));
        heard.events.insert(key, hangs);
        if !hangs {
            let now = Instant::now();
            heard.progress.count += 1;
            heard.progress.first_at.get_or_insert(now);
            heard.progress.last_at = Some(now);
        }
        hangs
    }
}
