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

/// How long a caller who insists waits before sending a request again.
const RETRY_AFTER: Duration = Duration::from_millis(50);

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
    /// Whether a request that hears `pending` or `busy` is sent again, until it has a definite
    /// answer. Its latency then counts from the first attempt.
    pub insists: bool,
}

/// For each of a run's requests, one to another port, which is sent once the first has succeeded.
pub struct Sequels {
    pub port: u16,
    pub requests: Vec<Vec<u8>>,
}

pub struct Outcome {
    pub started: Instant,
    /// Until the last answer.
    pub seconds: f64,
    /// By status, sorted, in milliseconds.
    latencies: BTreeMap<u16, Vec<f64>>,
    /// The requests whose last answer was `busy`.
    pub busy: Vec<Vec<u8>>,
    pub used_every_request: bool,
    /// When each request that succeeded had its answer, earliest first.
    successes: Vec<Instant>,
    /// When the time or the requests ran out.
    pub sending_ended: Option<Instant>,
}

/// What the connections of one run share.
struct Run {
    requests: Vec<Vec<u8>>,
    sequels: Option<Sequels>,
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
    fn new(started: Instant) -> Self {
        Self {
            started,
            seconds: 0.0,
            latencies: BTreeMap::new(),
            busy: Vec::new(),
            used_every_request: false,
            successes: Vec::new(),
            sending_ended: None,
        }
    }

    fn record(&mut self, request: &[u8], status: u16, latency: Duration) {
        let latency_ms = latency.as_secs_f64() * 1e3;
        self.latencies.entry(status).or_default().push(latency_ms);
        if matches!(status, 202 | 503) {
            self.busy.push(request.to_vec());
        }
        if is_success(status) {
            self.successes.push(Instant::now());
        }
    }

    pub fn has_successes(&self) -> bool {
        !self.successes.is_empty()
    }

    /// Successes a second, counting only those that were answered by `end`.
    pub fn rate_until(&self, end: Instant) -> f64 {
        let count = self.successes.partition_point(|&at| at <= end);
        count as f64 / (end - self.started).as_secs_f64()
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
            insists: false,
        }
    }

    pub fn insisting(port: u16, connections: usize, duration: Duration) -> Self {
        Self {
            insists: true,
            ..Self::new(port, connections, duration)
        }
    }

    /// Takes the requests in order. It panics if a connection breaks or the server hangs.
    pub async fn run(self, requests: Vec<Vec<u8>>) -> Outcome {
        on_one_thread(self.duration, move || self.drive(requests, None)).await
    }

    /// The outcome has one answer for each pair: the last, with the latency of both.
    pub async fn run_with_sequels(self, requests: Vec<Vec<u8>>, sequels: Sequels) -> Outcome {
        on_one_thread(self.duration, move || self.drive(requests, Some(sequels))).await
    }

    /// Runs two loads at once, on the same thread.
    pub async fn run_both(loads: [(Self, Vec<Vec<u8>>); 2]) -> (Outcome, Outcome) {
        let [(one, its_requests), (other, others_requests)] = loads;
        on_one_thread(one.duration.max(other.duration), move || async move {
            tokio::try_join!(
                one.drive(its_requests, None),
                other.drive(others_requests, None)
            )
        })
        .await
    }

    async fn drive(self, requests: Vec<Vec<u8>>, sequels: Option<Sequels>) -> Result<Outcome> {
        let mut callers = Vec::new();
        for _ in 0..self.connections {
            let first = Connection::open(self.port).await?;
            let second = match &sequels {
                Some(sequels) => Some(Connection::open(sequels.port).await?),
                None => None,
            };
            callers.push((first, second));
        }
        let started = Instant::now();
        let run = Rc::new(Run {
            requests,
            sequels,
            next: Cell::new(0),
            outcome: RefCell::new(Outcome::new(started)),
            started,
        });
        let mut tasks = JoinSet::new();
        for (first, second) in callers {
            tasks.spawn_local(self.keep_sending(first, second, run.clone()));
        }
        for ended in tasks.join_all().await {
            ended?;
        }

        let run = Rc::into_inner(run).context("every connection has ended")?;
        let mut outcome = run.outcome.into_inner();
        outcome.seconds = started.elapsed().as_secs_f64();
        outcome.used_every_request = run.next.get() > run.requests.len();
        for latencies in outcome.latencies.values_mut() {
            latencies.sort_by(f64::total_cmp);
        }
        Ok(outcome)
    }

    /// One caller's part: it takes the next request until the time or the requests run out.
    async fn keep_sending(
        self,
        mut connection: Connection,
        mut for_sequels: Option<Connection>,
        run: Rc<Run>,
    ) -> Result<()> {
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
                let Answer {
                    mut status,
                    body_at,
                } = self.ask(&mut connection, &request).await?;
                if let (Some(second), Some(sequels)) = (&mut for_sequels, &run.sequels)
                    && is_success(status)
                {
                    status = self.ask(second, &sequels.requests[index]).await?.status;
                }
                run.outcome
                    .borrow_mut()
                    .record(&request, status, sent.elapsed());
                if status != 201 {
                    break;
                }
                let body = &connection.buffer[body_at..];
                let Some(following) = (self.follow_up)(&request, body) else {
                    break;
                };
                request = Cow::Owned(following);
            }
        }
        let mut outcome = run.outcome.borrow_mut();
        outcome.sending_ended.get_or_insert_with(Instant::now);
        Ok(())
    }

    async fn ask(self, connection: &mut Connection, request: &[u8]) -> Result<Answer> {
        loop {
            let answer = exchange(&mut connection.stream, request, &mut connection.buffer).await?;
            if !(self.insists && matches!(answer.status, 202 | 503)) {
                return Ok(answer);
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }
}

struct Connection {
    stream: TcpStream,
    /// The last answer.
    buffer: Vec<u8>,
}

impl Connection {
    async fn open(port: u16) -> Result<Self> {
        let stream = TcpStream::connect(("127.0.0.1", port)).await?;
        stream.set_nodelay(true)?;
        let buffer = Vec::with_capacity(4_096);
        Ok(Self { stream, buffer })
    }
}

fn is_success(status: u16) -> bool {
    matches!(status, 200 | 201)
}

/// Runs `work` on a thread of its own, and panics if it fails or goes on long after `duration`.
async fn on_one_thread<T: Send + 'static, F: Future<Output = Result<T>>>(
    duration: Duration,
    work: impl FnOnce() -> F + Send + 'static,
) -> T {
    harness::blocking(move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let limit = duration + harness::PATIENCE;
        LocalSet::new().block_on(&runtime, async {
            tokio::time::timeout(limit, work()).await
        })?
    })
    .await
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
