//! The buyers of a rush. Each does what the shopper's page does.

use std::collections::{BTreeMap, HashSet};
use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, bail};
use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::{OrderId, Sku};
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::link::{self, IssuedLink};
use doorbuster_shared::sale::{Sale, Status};
use doorbuster_shared::{entry::Entry, problem::Code, secret::Key, snapshot::PublicSale};
use hdrhistogram::Histogram;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout_at};
use tokio::{sync::Semaphore, task::JoinSet};
use url::Url;

use super::{Arguments, line};
use crate::admin::{self, Refusal};
use crate::failure::Failure;
use doorbuster::clock;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
/// The edge's copy of a sale may be 2 s old.
const EDGE_PATIENCE: Duration = Duration::from_secs(10);
/// Those at the back of a large room are told to stay away for longer than any refusal asks.
const LONGEST_ROOM_GAP_SECONDS: u64 = 60;
/// 198.18.0.0/15, which RFC 2544 sets aside for benchmarks.
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);
const ADDRESS_COUNT: u32 = 1 << 17;

/// What the buyers were told. Times are in microseconds.
#[derive(Clone)]
pub struct Tally {
    pub buyers: u32,
    pub won: HashSet<OrderId>,
    /// In the draw, or on the waitlist.
    pub entered: HashSet<OrderId>,
    /// Links that were sent and have no final answer, so the ledger may or may not have their
    /// orders.
    pub in_doubt: HashSet<OrderId>,
    pub refusals: BTreeMap<String, u32>,
    pub retries: BTreeMap<String, u32>,
    /// The buyers who got into a waiting room.
    pub tickets: u32,
    /// The links that were sent, each once however often it was repeated.
    pub purchases: u32,
    /// From the release.
    pub last_win: Option<Duration>,
    pub room_times: Histogram<u64>,
    pub link_times: Histogram<u64>,
    pub purchase_times: Histogram<u64>,
    /// From the release to each buyer's final answer.
    pub answer_times: Histogram<u64>,
    pub elapsed: Duration,
}

pub struct Crowd {
    name: String,
    client: Client,
    edge: String,
    key: Key,
    buyers: u32,
    deadline: Duration,
    /// Where the buyers' addresses start, if they send any. It is random so that two rushes do not
    /// share throttles.
    address_offset: Option<u32>,
    in_flight: Semaphore,
    /// A room's polls get only half of the connections. Otherwise a buyer who is called would wait
    /// behind them all for each step, and the line would take that buyer to have left.
    polls_in_flight: Semaphore,
    pub(super) tally: Mutex<Tally>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Room,
    Link,
    Purchase,
}

pub struct Heard {
    status: StatusCode,
    pub retry_after: Option<Duration>,
    pub body: Vec<u8>,
}

pub enum Gain {
    Order(OrderId),
    Entry(OrderId),
}

pub fn is_one_of(code: &str, codes: &[Code]) -> bool {
    codes.iter().any(|it| code == it.as_str())
}

impl Crowd {
    pub fn new(name: &str, edge: Url, key: Key, arguments: &Arguments) -> Result<Arc<Self>> {
        let &Arguments {
            buyers,
            deadline,
            concurrency,
            send_addresses,
            ..
        } = arguments;
        // If this fails, connections over the limit count as lost replies and are tried again.
        let _ = rlimit::increase_nofile_limit(u64::from(concurrency) * 2 + 64);
        let times = Histogram::new_with_max(2 * super::LONGEST_DEADLINE.as_micros() as u64, 3)?;
        Ok(Arc::new(Self {
            name: name.into(),
            client: admin::client_for(&edge).timeout(REQUEST_TIMEOUT).build()?,
            edge: edge.as_str().trim_end_matches('/').into(),
            key,
            buyers,
            deadline,
            address_offset: (send_addresses || admin::is_loopback(&edge))
                .then(|| fastrand::u32(..ADDRESS_COUNT)),
            in_flight: Semaphore::new(concurrency as usize),
            polls_in_flight: Semaphore::new(concurrency.div_ceil(2) as usize),
            tally: Mutex::new(Tally {
                buyers,
                won: HashSet::new(),
                entered: HashSet::new(),
                in_doubt: HashSet::new(),
                refusals: BTreeMap::new(),
                retries: BTreeMap::new(),
                tickets: 0,
                purchases: 0,
                last_win: None,
                room_times: times.clone(),
                link_times: times.clone(),
                purchase_times: times.clone(),
                answer_times: times,
                elapsed: Duration::ZERO,
            }),
        }))
    }

    /// Waits for the sale to open, lets all buyers go at once, and returns by the deadline. A
    /// waiting room's buyers join before the start, and their times count from it.
    pub async fn release(self: &Arc<Self>, sale: &Sale, shows_progress: bool) -> Result<Tally> {
        let bar = if shows_progress {
            ProgressBar::new(self.buyers.into())
        } else {
            ProgressBar::hidden()
        };
        let style = ProgressStyle::with_template(
            "{bar:36.green/dim} {human_pos}/{human_len} buyers answered, {msg}",
        )?;
        let bar = bar
            .with_style(style.progress_chars("━╸─"))
            .with_finish(ProgressFinish::AndClear);
        bar.set_message("waiting for the sale to open");
        self.wait_until_open(sale).await?;
        self.check_login().await?;
        bar.set_message("0 won");

        let groups = Vec::from_iter(sale.terms.invited_group.as_ref().map(ToString::to_string));
        let tokens = (0..self.buyers)
            .map(|number| self.token(number, &groups))
            .collect::<Result<Vec<_>>>()?;
        let shared = Arc::new(sale.clone());
        let mut released = Instant::now();
        if sale.terms.mode == Mode::WaitingRoom {
            let early_ms = sale.terms.starts_at.ms_since(clock::now()).max(0);
            released += Duration::from_millis(early_ms.unsigned_abs());
        }
        let mut buyers = JoinSet::new();
        for ((number, token), item) in (0..).zip(tokens).zip(sale.items.iter().cycle()) {
            let crowd = self.clone();
            let sale = shared.clone();
            let sku = item.sku.clone();
            buyers.spawn(async move {
                let outcome = crowd.buy(number, &token, &sale, &sku).await;
                let mut tally = crowd.tally.lock();
                tally
                    .answer_times
                    .saturating_record(released.elapsed().as_micros() as u64);
                match outcome {
                    Ok(Gain::Order(id)) => {
                        tally.won.insert(id);
                        tally.last_win = Some(released.elapsed());
                    }
                    Ok(Gain::Entry(id)) => _ = tally.entered.insert(id),
                    Err(code) => *tally.refusals.entry(code).or_default() += 1,
                }
            });
        }
        while let Ok(Some(finished)) =
            timeout_at(released + self.deadline, buyers.join_next()).await
        {
            finished?;
            let tally = self.tally.lock();
            bar.set_position(tally.answer_times.len());
            bar.set_message(format!("{} won", tally.won.len()));
        }
        buyers.shutdown().await;
        Ok(Tally {
            elapsed: released.elapsed(),
            ..self.tally.lock().clone()
        })
    }

    fn token(&self, number: u32, groups: &[String]) -> Result<String> {
        let buyer = Buyer::new(format!("{}-{number}", self.name).parse()?);
        let expires_at =
            clock::now().plus_seconds(self.deadline.as_secs() as u32 + super::SPARE_SECONDS);
        Ok(Session {
            buyer,
            expires_at,
            groups: groups.into(),
        }
        .sign(&self.key))
    }

    fn unreachable(&self, error: reqwest::Error) -> Failure {
        Failure::Unreachable(format!(
            "the edge at {} cannot be reached: {}",
            self.edge,
            admin::root_cause(error)
        ))
    }

    async fn wait_until_open(&self, sale: &Sale) -> Result<()> {
        let is_room = sale.terms.mode == Mode::WaitingRoom;
        let opens_at = if is_room {
            line::joins_at(&sale.terms, self.buyers)
        } else {
            sale.terms.starts_at
        };
        super::sleep_until(opens_at).await;
        let give_up_at = Instant::now() + EDGE_PATIENCE;
        loop {
            let response = self
                .client
                .get(format!("{}/api/sales/{}", self.edge, sale.id))
                .send()
                .await;
            let response = response.map_err(|error| self.unreachable(error))?;
            let status = response.status();
            let public = response.json::<PublicSale>().await;
            let seen = match public.map(|public| public.status) {
                Ok(Status::Open) => return Ok(()),
                Ok(Status::Upcoming) if is_room => return Ok(()),
                // After a restock, the edge's `sold_out` may be out of date.
                Ok(Status::SoldOut) if sale.status != Status::Open => return Ok(()),
                Ok(other) => other.to_string(),
                Err(_) => status.to_string(),
            };
            if Instant::now() >= give_up_at {
                bail!(
                    "the edge at {} still answers {seen} for the sale {}; is it in front of this \
                     origin?",
                    self.edge,
                    sale.id
                );
            }
            sleep(Duration::from_millis(100)).await;
        }
    }

    /// A wrong secret is better said once than as a thousand refusals.
    async fn check_login(&self) -> Result<()> {
        let response = self
            .client
            .get(format!("{}/api/me", self.edge))
            .bearer_auth(self.token(0, &[])?)
            .send()
            .await;
        match response.map_err(|error| self.unreachable(error))?.status() {
            StatusCode::UNAUTHORIZED => Err(anyhow!(
                "the edge does not accept tokens signed with this DOORBUSTER_BUYER_SECRET"
            )),
            _ => Ok(()),
        }
    }

    /// Gives what the buyer got, or the code of the refusal.
    async fn buy(&self, number: u32, token: &str, sale: &Sale, sku: &Sku) -> Result<Gain, String> {
        let post = |path: &str| {
            let request = self
                .client
                .post(format!("{}{path}", self.edge))
                .bearer_auth(token);
            let Some(offset) = self.address_offset else {
                return request;
            };
            let address =
                Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + (offset + number) % ADDRESS_COUNT);
            request.header("cf-connecting-ip", address.to_string())
        };
        if sale.terms.mode == Mode::WaitingRoom {
            return self.buy_in_turn(sale, sku, post).await;
        }
        let wish = json!({"lines": [{"sku": sku, "quantity": 1}]});
        let ask_for = |what: &str| post(&format!("/api/sales/{}/{what}", sale.id)).json(&wish);
        loop {
            let outcome = match self.use_a_link(|| ask_for("links"), post).await {
                Ok(id) => Ok(if sale.draw.is_some() {
                    Gain::Entry(id)
                } else {
                    Gain::Order(id)
                }),
                Err(code) if code == Code::SoldOut.as_str() && sale.terms.waitlist => {
                    self.join_waitlist(|| ask_for("waitlist")).await
                }
                Err(code) => Err(code),
            };
            match outcome {
                // `wrong_state` is from an edge that still has the units on offer.
                Err(code) if is_one_of(&code, &[Code::LinkExpired, Code::WrongState]) => {
                    self.back_off(code, 0, None).await;
                }
                outcome => return outcome,
            }
        }
    }

    pub(super) async fn join_waitlist(
        &self,
        ask: impl Fn() -> RequestBuilder,
    ) -> Result<Gain, String> {
        let heard = self.until_decided(Step::Purchase, ask).await?;
        let entry: Entry = serde_json::from_slice(&heard.body).map_err(|_| "unreadable_entry")?;
        Ok(Gain::Entry(entry.id))
    }

    pub(super) async fn use_a_link(
        &self,
        ask: impl Fn() -> RequestBuilder,
        post: impl Fn(&str) -> RequestBuilder,
    ) -> Result<OrderId, String> {
        let heard = self.until_decided(Step::Link, ask).await?;
        let issued = serde_json::from_slice::<IssuedLink>(&heard.body).ok();
        // Anything but a path could send the buyer's token to another host.
        let issued = issued
            .filter(|issued| issued.url.starts_with(link::PATH_PREFIX))
            .ok_or("unreadable_link")?;
        self.tally.lock().purchases += 1;
        self.tally.lock().in_doubt.insert(issued.order_id);
        let outcome = self
            .until_decided(Step::Purchase, || post(&issued.url))
            .await;
        self.tally.lock().in_doubt.remove(&issued.order_id);
        outcome.map(|_| issued.order_id)
    }

    /// Sends the same request until the answer is a success or a refusal's code.
    pub(super) async fn until_decided(
        &self,
        step: Step,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<Heard, String> {
        let mut attempt = 0;
        loop {
            let (cause, retry_after) = match self.timed(step, &request).await {
                Err(_) => ("lost_reply".into(), None),
                Ok(heard) if heard.status == StatusCode::ACCEPTED => {
                    ("pending".into(), heard.retry_after)
                }
                Ok(heard) if heard.status.is_success() => return Ok(heard),
                Ok(Heard {
                    status,
                    retry_after,
                    body,
                }) => {
                    let code = serde_json::from_slice::<Refusal>(&body);
                    let code = code.map_or_else(
                        |_| format!("http_{}", status.as_u16()),
                        |refusal| refusal.code,
                    );
                    if !status.is_server_error() && status != StatusCode::TOO_MANY_REQUESTS {
                        return Err(code);
                    }
                    (code, retry_after)
                }
            };
            self.back_off(cause, attempt, retry_after).await;
            attempt += 1;
        }
    }

    /// The wait for a free connection is this program's own, so it is not part of a request's time.
    async fn timed(&self, step: Step, request: impl Fn() -> RequestBuilder) -> Result<Heard> {
        let _poll_permit = match step {
            Step::Room => Some(self.polls_in_flight.acquire().await?),
            Step::Link | Step::Purchase => None,
        };
        let _permit = self.in_flight.acquire().await?;
        let sent = Instant::now();
        let response = request().send().await?;
        let status = response.status();
        let retry_after = match step {
            Step::Room => admin::retry_after_up_to(LONGEST_ROOM_GAP_SECONDS, response.headers()),
            Step::Link | Step::Purchase => admin::retry_after(response.headers()),
        };
        let body = response.bytes().await?;
        let mut tally = self.tally.lock();
        let times = match step {
            Step::Room => &mut tally.room_times,
            Step::Link => &mut tally.link_times,
            Step::Purchase => &mut tally.purchase_times,
        };
        times.saturating_record(sent.elapsed().as_micros() as u64);
        Ok(Heard {
            status,
            retry_after,
            body: body.into(),
        })
    }

    /// At least a second and never sooner than asked, with jitter so that the crowd does not come
    /// back in step.
    pub(super) async fn back_off(
        &self,
        cause: String,
        attempt: i32,
        retry_after: Option<Duration>,
    ) {
        *self.tally.lock().retries.entry(cause).or_default() += 1;
        let own = Duration::from_secs_f64(1.5_f64.powi(attempt).min(4.0));
        let wait = own.max(retry_after.unwrap_or_default());
        sleep(wait.mul_f64(1.0 + fastrand::f64() / 2.0)).await;
    }
}
