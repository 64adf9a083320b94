//! The client of the admin API: its key, time-outs, retries and pages.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use doorbuster_shared::{input::to_json, limits};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Method, StatusCode, redirect};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::task::JoinHandle;
use url::{Host, Url};

use super::{duration, failure::Failure};

const KEY_VARIABLES: [&str; 2] = ["DOORBUSTER_ADMIN_KEY", "DOORBUSTER_SHOP_KEY"];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For calls that walk all of a sale's orders, which can be a million.
const LONG_TIMEOUT: Duration = Duration::from_secs(600);
const ATTEMPTS: u32 = 5;
/// Before another attempt, unless the server names a time.
const RETRY_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_RETRY_AFTER_SECONDS: u64 = 10;

#[derive(clap::Args)]
pub struct Connection {
    /// The origin's admin listener
    #[arg(
        long,
        global = true,
        help_heading = "Global options",
        value_name = "URL"
    )]
    #[arg(
        env = "DOORBUSTER_ADMIN_URL",
        hide_env_values = true,
        default_value = "http://127.0.0.1:8781"
    )]
    admin_url: String,
    /// How long to wait for each answer
    #[arg(
        long,
        global = true,
        help_heading = "Global options",
        value_name = "DURATION"
    )]
    #[arg(default_value = "30s", value_parser = duration::parse)]
    pub timeout: Duration,
}

impl Connection {
    pub fn open(&self) -> Result<Admin> {
        let base = base_url("--admin-url or DOORBUSTER_ADMIN_URL", &self.admin_url)?;
        let with_key = |name| {
            let key = std::env::var(name).ok()?;
            (!key.trim().is_empty()).then_some((name, key))
        };
        let Some((name, key)) = KEY_VARIABLES.into_iter().find_map(with_key) else {
            return Err(Failure::bad_input(
                "DOORBUSTER_ADMIN_KEY is not set; it must be the key that the origin was started \
                 with",
            ));
        };
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", key.trim())).map_err(|_| {
            Failure::bad_input(format!("{name} holds a character that no key can have"))
        })?;
        bearer.set_sensitive(true);
        let client = client_for(&base)
            .default_headers(HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
            .build()?;
        Ok(Admin {
            client,
            base,
            timeout: self.timeout,
        })
    }
}

pub fn base_url(source: &str, text: &str) -> Result<Url> {
    let is_plain =
        |url: &Url| url.username().is_empty() && url.password().is_none() && url.query().is_none();
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url));
    url.ok_or_else(|| {
        Failure::bad_input(format!(
            "{source} must be an http:// or https:// address, with no password or query"
        ))
    })
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Credentials go to the address that was named and no further, so redirects are not followed.
pub fn client_for(base: &Url) -> ClientBuilder {
    let mut builder = Client::builder()
        .user_agent(concat!("doorbuster/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none());
    if is_loopback(base) {
        builder = builder.no_proxy();
    }
    // Plain HTTP needs no root certificates, and a slim container may have none to load.
    if base.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    retry_after_up_to(LONGEST_RETRY_AFTER_SECONDS, headers)
}

pub fn retry_after_up_to(longest_seconds: u64, headers: &HeaderMap) -> Option<Duration> {
    let seconds: u64 = headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds.min(longest_seconds)))
}

pub fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error).root_cause().to_string()
}

#[derive(Clone)]
pub struct Admin {
    client: Client,
    base: Url,
    timeout: Duration,
}

impl Admin {
    /// `path` is the segments after `/admin`, not yet escaped.
    pub fn call(&self, method: Method, path: &[&str]) -> Call {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("admin").extend(path);
        }
        Call {
            admin: self.clone(),
            method,
            url,
            body: None,
            idempotency_key: None,
            attempts: ATTEMPTS,
        }
    }

    pub fn get(&self, path: &[&str]) -> Call {
        self.call(Method::GET, path)
    }

    pub fn post(&self, path: &[&str]) -> Call {
        self.call(Method::POST, path)
    }
}

#[derive(Clone)]
pub struct Call {
    admin: Admin,
    method: Method,
    url: Url,
    body: Option<String>,
    idempotency_key: Option<String>,
    attempts: u32,
}

/// Why an attempt settled nothing.
struct Undecided {
    cause: String,
    /// `None` if another attempt is not worth the wait.
    retry_in: Option<Duration>,
    was_sent: bool,
}

impl Undecided {
    fn lost(error: reqwest::Error, timeout: Duration) -> Self {
        let was_sent = !error.is_connect();
        let mut retry_in = None;
        let cause = if !was_sent {
            format!("cannot be reached: {}", root_cause(error))
        } else if error.is_timeout() {
            format!("did not answer within {} s", timeout.as_secs())
        } else {
            retry_in = Some(RETRY_PAUSE);
            format!("broke off: {}", root_cause(error))
        };
        Self {
            cause,
            retry_in,
            was_sent,
        }
    }
}

impl Call {
    pub fn body(self, body: &impl Serialize) -> Self {
        Self {
            body: Some(to_json(body)),
            ..self
        }
    }

    pub fn query(mut self, name: &str, value: Option<impl ToString>) -> Self {
        if let Some(value) = value {
            self.url
                .query_pairs_mut()
                .append_pair(name, &value.to_string());
        }
        self
    }

    pub fn idempotency_key(self, key: &str) -> Self {
        Self {
            idempotency_key: Some(key.into()),
            ..self
        }
    }

    /// For a call whose repeat would be refused, or would act twice, if the first attempt went
    /// through unseen.
    pub fn only_once(self) -> Self {
        Self {
            attempts: 1,
            ..self
        }
    }

    pub fn slow(mut self) -> Self {
        self.admin.timeout = self.admin.timeout.max(LONG_TIMEOUT);
        self
    }

    /// Tries again after `busy` or a broken connection. It fails with [`Failure::Refused`] if the
    /// server said no, and with [`Failure::Unreachable`] if no attempt settled anything. That
    /// message says whether a change may have been made all the same.
    pub async fn send(&self) -> Result<Answer> {
        let body = self.text().await?;
        serde_json::from_str(if body.is_empty() { "{}" } else { &body })
            .with_context(|| self.not_the_api("no JSON"))
    }

    /// [`Self::send`], for a caller that does not pass the server's JSON on.
    pub async fn fetch<T: DeserializeOwned>(&self) -> Result<T> {
        self.send().await?.read()
    }

    pub fn pages(self) -> Pages {
        let list = self.query("limit", Some(limits::PAGE));
        Pages {
            ahead: Some(Pages::fetch(list.clone())),
            list,
            cursor: None,
        }
    }

    async fn text(&self) -> Result<String> {
        let mut attempt = 1;
        let mut may_have_acted = false;
        loop {
            let undecided = match self.attempt().await {
                Ok((status, body)) if status.is_success() => return Ok(body),
                Ok((status, body)) => return Err(self.refusal(status, body)),
                Err(undecided) => undecided,
            };
            if undecided.was_sent && !self.method.is_safe() {
                may_have_acted = true;
            }
            let Some(wait) = undecided.retry_in.filter(|_| attempt < self.attempts) else {
                let doubt = if may_have_acted {
                    "; the change may or may not have been made"
                } else {
                    ""
                };
                let message = format!(
                    "the admin API at {} {}{doubt}",
                    self.admin.base, undecided.cause
                );
                return Err(Failure::Unreachable(message).into());
            };
            tokio::time::sleep(wait.mul_f64(1.0 + fastrand::f64() / 2.0)).await;
            attempt += 1;
        }
    }

    async fn attempt(&self) -> Result<(StatusCode, String), Undecided> {
        let Admin {
            client, timeout, ..
        } = &self.admin;
        let mut request = client
            .request(self.method.clone(), self.url.clone())
            .timeout(*timeout);
        if let Some(body) = &self.body {
            request = request
                .header(CONTENT_TYPE, "application/json")
                .body(body.clone());
        }
        if let Some(key) = &self.idempotency_key {
            request = request.header("idempotency-key", key);
        }
        let lost = |error| Undecided::lost(error, *timeout);
        let response = request.send().await.map_err(lost)?;
        let status = response.status();
        let wait = retry_after(response.headers());
        let body = response.text().await.map_err(lost)?;
        // 502 and 504 are how a proxy says that the origin is away.
        if matches!(status.as_u16(), 502..=504) {
            let detail = serde_json::from_str::<Refusal>(&body)
                .map_or(status.to_string(), |busy| busy.detail);
            return Err(Undecided {
                cause: format!("is busy: {detail}"),
                retry_in: wait.or(Some(RETRY_PAUSE)),
                was_sent: true,
            });
        }
        Ok((status, body))
    }

    fn refusal(&self, status: StatusCode, body: String) -> anyhow::Error {
        match serde_json::from_str(&body) {
            Ok(Refusal { code, detail }) if status == StatusCode::UNAUTHORIZED => {
                let detail = format!("{} does not accept the key: {detail}", self.admin.base);
                Failure::Refused { code, detail, body }.into()
            }
            Ok(Refusal { code, detail }) => Failure::Refused { code, detail, body }.into(),
            Err(_) => anyhow!(self.not_the_api(status)),
        }
    }

    fn not_the_api(&self, found: impl std::fmt::Display) -> String {
        format!(
            "{} answered with {found}; is it the origin's admin listener?",
            self.admin.base
        )
    }
}

/// The part of a problem that is read here. Its code may be one that this binary does not know.
#[derive(Deserialize)]
pub struct Refusal {
    pub code: String,
    pub detail: String,
}

/// JSON exactly as the server wrote it.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Answer(Box<RawValue>);

impl Answer {
    pub fn json(&self) -> &str {
        self.0.get()
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.json())
            .context("cannot read the server's answer; is the server a newer version?")
    }
}

#[derive(Deserialize)]
struct Page {
    #[serde(
        alias = "sales",
        alias = "orders",
        alias = "events",
        alias = "webhooks",
        alias = "mails",
        alias = "entries",
        alias = "buyers"
    )]
    rows: Vec<Answer>,
    next_cursor: Option<String>,
}

/// A list, followed to its end. The server prepares one page while the caller works on the one
/// before.
pub struct Pages {
    list: Call,
    cursor: Option<String>,
    ahead: Option<JoinHandle<Result<Page>>>,
}

impl Pages {
    fn fetch(call: Call) -> JoinHandle<Result<Page>> {
        tokio::spawn(async move {
            serde_json::from_str(&call.text().await?).with_context(|| call.not_the_api("no list"))
        })
    }

    /// Never an empty page.
    pub async fn next(&mut self) -> Result<Option<Vec<Answer>>> {
        while let Some(ahead) = self.ahead.take() {
            let Page { rows, next_cursor } = ahead.await??;
            // The event feed's cursor is never null. It stands still at the end.
            if next_cursor.is_some() && next_cursor != self.cursor {
                let call = self.list.clone().query("cursor", next_cursor.as_ref());
                self.ahead = Some(Self::fetch(call));
                self.cursor = next_cursor;
            }
            if !rows.is_empty() {
                return Ok(Some(rows));
            }
        }
        Ok(None)
    }
}
