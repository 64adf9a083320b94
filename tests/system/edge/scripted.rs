//! The real edge in front of origins that say what a test tells them to: old copies, broken ones,
//! or another release's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use doorbuster_shared::forward;
use harness::{Answer, Api, World, in_seconds};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{RwLock, RwLockWriteGuard};
use xtask::{root, servers};

/// The status with which an origin does not answer at all: a proxy in front of it does.
pub const TURNED_AWAY: u16 = 414;

#[derive(Clone)]
pub struct Origin {
    pub url: String,
    script: Arc<Mutex<Script>>,
    may_answer: Arc<RwLock<()>>,
}

#[derive(Default)]
struct Script {
    /// By the start of the path. Anything else is a 404.
    answers: HashMap<String, (u16, Value)>,
    stale_ms: Option<u64>,
    /// Each request, as its head and then its body.
    heard: Vec<String>,
}

impl Origin {
    pub async fn start(snapshots: &[Value]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let origin = Self {
            url,
            script: Arc::default(),
            may_answer: Arc::default(),
        };
        origin.has(snapshots);
        let serving = origin.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serving.clone().serve(BufReader::new(stream)));
            }
        });
        origin
    }

    async fn serve(self, mut stream: BufReader<TcpStream>) -> std::io::Result<()> {
        let mut request = String::new();
        while stream.read_line(&mut request).await? > 2 {}
        let length = header(&request, "content-length").parse().unwrap_or(0);
        let mut body = (&mut stream).take(length);
        body.read_to_string(&mut request).await?;
        let response = self.script.lock().unwrap().respond(request);
        drop(self.may_answer.read().await);
        stream.write_all(response.as_bytes()).await
    }

    /// Requests are heard, but not answered until the result is dropped.
    pub async fn hold_answers(&self) -> RwLockWriteGuard<'_, ()> {
        self.may_answer.write().await
    }

    /// Serves these snapshots, which are sorted by id, with their index and their listing.
    pub fn has(&self, snapshots: &[Value]) {
        let ids: Vec<_> = snapshots
            .iter()
            .map(|snapshot| snapshot["sale"]["id"].as_str().unwrap())
            .collect();
        for (id, snapshot) in ids.iter().zip(snapshots) {
            self.answers(
                &format!("{}{id}", forward::SNAPSHOT_PREFIX),
                200,
                snapshot.clone(),
            );
        }
        self.answers(forward::INDEX_PATH, 200, json!({"sales": ids}));
        self.answers(forward::LISTING_PATH, 200, json!({"sales": snapshots}));
    }

    /// Says in its index that it sends mail, and has these sales.
    pub fn has_mail(&self, ids: &[&str]) {
        self.answers(
            forward::INDEX_PATH,
            200,
            json!({"sales": ids, "has_mail": true}),
        );
    }

    pub fn answers(&self, path: &str, status: u16, body: Value) {
        self.script
            .lock()
            .unwrap()
            .answers
            .insert(path.into(), (status, body));
    }

    pub fn set_stale(&self, stale_ms: Option<u64>) {
        self.script.lock().unwrap().stale_ms = stale_ms;
    }

    /// The requests that had these words.
    pub fn heard(&self, words: &str) -> Vec<String> {
        self.script
            .lock()
            .unwrap()
            .heard
            .iter()
            .filter(|head| head.contains(words))
            .cloned()
            .collect()
    }
}

impl Script {
    fn respond(&mut self, request: String) -> String {
        let path = request.split(' ').nth(1).unwrap_or_default();
        let scripted = self
            .answers
            .iter()
            .filter(|(start, _)| path.starts_with(*start))
            .max_by_key(|it| it.0.len());
        let (status, body) = scripted.map_or_else(
            || (404, problem(404, "not_found")),
            |(_, answer)| answer.clone(),
        );
        self.heard.push(request);
        let body = match status {
            204 => String::new(),
            _ => body.to_string(),
        };
        let mut headers = format!("Content-Length: {}\r\nConnection: close\r\n", body.len());
        if status != TURNED_AWAY {
            headers += &format!("{}: 1\r\n", forward::ORIGIN_HEADER);
        }
        if let Some(stale_ms) = self.stale_ms {
            headers += &format!("{}: {stale_ms}\r\n", forward::STALE_HEADER);
        }
        format!("HTTP/1.1 {status} X\r\n{headers}\r\n{body}")
    }
}

/// A header of a request that an origin heard, or nothing.
pub fn header<'a>(request: &'a str, name: &str) -> &'a str {
    let mut headers = request.lines().filter_map(|line| line.split_once(": "));
    let found = headers.find(|(it, _)| it.eq_ignore_ascii_case(name));
    found.unwrap_or_default().1
}

pub fn body(request: &str) -> &str {
    request.split_once("\r\n\r\n").unwrap().1
}

pub fn problem(status: u16, code: &str) -> Value {
    json!({"title": code, "status": status, "code": code, "detail": code})
}

/// An open sale with one item, `a`.
pub fn snapshot(id: &str, version: u64, available: u64) -> Value {
    let sale = json!({
        "id": id, "created_at": "2020-01-01T00:00:00Z", "title": "A sale", "currency": "EUR",
        "currency_exponent": 2,
        "starts_at": in_seconds(-60), "ends_at": in_seconds(3_600), "status": "open",
        "limit_per_buyer": 1,
        "pay_within_seconds": 900, "show_winners": true, "test": false, "turnstile": false,
        "mode": "first_come",
        "waitlist": false, "waitlist_size": 1, "waitlist_open": false, "entries": 0, "waiting": 0,
        "items": [{"sku": "a", "name": "A", "price": 1, "available": available,
        "may_return": false}],
    });
    json!({
        "sale": sale, "paused": false, "settled": false, "waitlist_room": 0, "crowd": [0.0],
        "version": version, "age_ms": 0,
    })
}

/// The edge's bundle in workerd, inside `platform.js`.
pub async fn edge_before(origins: &[&Origin], settings: &[(&str, &str)]) -> World {
    with_edge(World::empty().set(settings), origins).await
}

/// The same, in a world that may have other servers.
pub async fn with_edge(mut world: World, origins: &[&Origin]) -> World {
    let port = world.edge_port();
    let urls: Vec<_> = origins.iter().map(|origin| origin.url.as_str()).collect();
    world.env.set("EDGE_URL", servers::loopback(port));
    let env = world.env.clone().with("ORIGIN_URL", urls.join(","));
    let platform = root().join("tests/system/edge/platform.js");
    let script = root().join("edge/build/index.js");
    let wasm = root().join("edge/build/index_bg.wasm");
    let modules = [
        ("esModule", &*platform),
        ("esModule", &*script),
        ("wasm", &*wasm),
    ];
    world
        .add(servers::workerd_with(&world.folder, "edge", &env, &modules).unwrap())
        .await;
    world.api = Api::new(env);
    world
}

/// Changes settings under the running isolate. `platform.js` says what else this can set.
pub async fn deploy(api: &Api, changes: Value) {
    Answer::of(
        api.request("EDGE_URL", "POST /platform/deploy")
            .json(&changes),
    )
    .await
    .is(204);
}
