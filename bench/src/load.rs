//! The load generator: one thread that writes prepared bytes to loopback, so that it takes little
//! of the machine from what it measures.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::{JoinSet, LocalSet};

/// Makes the next request on a connection from the last one, and the body of the 201 that it got.
pub type FollowUp = fn(&[u8], &[u8]) -> Option<Vec<u8>>;

#[derive(Clone, Copy)]
pub struct Load {
    pub port: u16,
    pub connections: usize,
    /// No request starts after this long.
    pub duration: Duration,
    /// Requests a second. With none, a connection sends its next request as soon as it has an
    /// answer.
    pub pace: Option<f64>,
    pub follow_up: FollowUp,
}

#[derive(Default)]
pub struct Outcome {
    /// Until the last answer.
    pub seconds: f64,
    /// By status, sorted, in milliseconds.
    latencies: BTreeMap<u16, Vec<f64>>,
    /// The requests whose last answer was `busy`.
    pub busy: Vec<Vec<u8>>,
    pub used_every_request: bool,
}

/// What the connections of one run share.
struct Run {
    requests: Vec<Vec<u8>>,
    /// The first request that no connection has taken.
    next: Cell<usize>,
    outcome: RefCell<Outcome>,
    started: Instant,
}

/// An answer that has been read into a buffer.
struct Answer {
    status: u16,
    body_at: usize,
}

impl Outcome {
    fn record(&mut self, request: &[u8], status: u16, latency: Duration) {
        let latency_ms = latency.as_secs_f64() * 1e3;
        self.latencies.entry(status).or_default().push(latency_ms);
        if matches!(status, 202 | 503) {
            self.busy.push(request.to_vec());
        }
    }

    pub fn count(&self, status: u16) -> usize {
        self.latencies.get(&status).map_or(0, Vec::len)
    }

    pub fn answers(&self) -> usize {
        self.latencies.values().map(Vec::len).sum()
    }

    pub fn latency_ms(&self, status: u16, quantile: f64) -> f64 {
        self.latencies.get(&status).map_or(f64::NAN, |sorted| {
            sorted[((sorted.len() - 1) as f64 * quantile) as usize]
        })
    }

    #[track_caller]
    pub fn expect_only(&self, statuses: &[u16]) {
        let found: Vec<_> = self
            .latencies
            .iter()
            .map(|(status, all)| (*status, all.len()))
            .collect();
        assert!(
            found.iter().all(|(status, _)| statuses.contains(status)),
            "answers by status: {found:?}"
        );
    }
}

impl Load {
    pub fn new(port: u16, connections: usize, duration: Duration) -> Self {
        Self {
            port,
            connections,
            duration,
            pace: None,
            follow_up: |_, _| None,
        }
    }

    /// Sends each request at most once. It panics if a connection breaks or the server hangs.
    pub async fn run(self, requests: Vec<Vec<u8>>) -> Outcome {
        harness::blocking(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            let limit = self.duration + harness::PATIENCE;
            LocalSet::new().block_on(&runtime, async {
                tokio::time::timeout(limit, self.drive(requests)).await
            })?
        })
        .await
    }

    async fn drive(self, requests: Vec<Vec<u8>>) -> Result<Outcome> {
        let mut streams = Vec::new();
        for _ in 0..self.connections {
            let stream = TcpStream::connect(("127.0.0.1", self.port)).await?;
            stream.set_nodelay(true)?;
            streams.push(stream);
        }
        let run = Rc::new(Run {
            requests,
            next: Cell::new(0),
            outcome: RefCell::default(),
            started: Instant::now(),
        });
        let mut tasks = JoinSet::new();
        for stream in streams {
            tasks.spawn_local(self.keep_sending(stream, run.clone()));
        }
        for ended in tasks.join_all().await {
            ended?;
        }

        let mut outcome = run.outcome.take();
        outcome.seconds = run.started.elapsed().as_secs_f64();
        outcome.used_every_request = run.next.get() > run.requests.len();
        for latencies in outcome.latencies.values_mut() {
            latencies.sort_by(f64::total_cmp);
        }
        Ok(outcome)
    }

    /// One connection's part: it takes the next request until the time or the requests run out.
    async fn keep_sending(self, mut stream: TcpStream, run: Rc<Run>) -> Result<()> {
        let mut buffer = Vec::with_capacity(4_096);
        while run.started.elapsed() < self.duration {
            let index = run.next.get();
            run.next.set(index + 1);
            let Some(first) = run.requests.get(index) else {
                break;
            };
            if let Some(pace) = self.pace {
                let due = run.started + Duration::from_secs_f64(index as f64 / pace);
                tokio::time::sleep_until(due.into()).await;
            }

            let mut request = Cow::Borrowed(first.as_slice());
            loop {
                let sent = Instant::now();
                let Answer { status, body_at } =
                    exchange(&mut stream, &request, &mut buffer).await?;
                run.outcome
                    .borrow_mut()
                    .record(&request, status, sent.elapsed());
                if status != 201 {
                    break;
                }
                let Some(following) = (self.follow_up)(&request, &buffer[body_at..]) else {
                    break;
                };
                request = Cow::Owned(following);
            }
        }
        Ok(())
    }
}

/// Leaves the answer in `buffer`.
async fn exchange(stream: &mut TcpStream, request: &[u8], buffer: &mut Vec<u8>) -> Result<Answer> {
    stream.write_all(request).await?;
    buffer.clear();
    loop {
        ensure!(
            stream.read_buf(buffer).await? > 0,
            "the server closed a connection"
        );
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        if let httparse::Status::Complete(body_at) = response.parse(buffer)? {
            let length = response
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case("content-length"));
            let length: usize =
                str::from_utf8(length.context("an answer has no Content-Length")?.value)?
                    .parse()?;
            if buffer.len() >= body_at + length {
                let status = response.code.unwrap_or_default();
                return Ok(Answer { status, body_at });
            }
        }
    }
}
