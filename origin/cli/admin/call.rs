//! One call to the admin API, with its time-out and its retries.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use doorbuster_shared::{input::to_json, values::PageSize};
use reqwest::{Method, RequestBuilder, Response, StatusCode, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use url::Url;

use super::{Admin, Download, Pages, Refusal, retry_after, root_cause};
use crate::failure::Failure;

/// For calls that walk all of a sale's orders, which can be a million.
const LONG_TIMEOUT: Duration = Duration::from_secs(600);
const ATTEMPTS: u32 = 5;
/// Before another attempt, unless the server names a time.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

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
        if error.is_connect() {
            Self {
                cause: format!("cannot be reached: {}", root_cause(error)),
                retry_in: None,
                was_sent: false,
            }
        } else if error.is_timeout() {
            Self::silent(timeout)
        } else {
            Self {
                cause: format!("broke off: {}", root_cause(error)),
                retry_in: Some(RETRY_PAUSE),
                was_sent: true,
            }
        }
    }

    fn silent(timeout: Duration) -> Self {
        Self {
            cause: format!("did not answer within {} s", timeout.as_secs()),
            retry_in: None,
            was_sent: true,
        }
    }
}

impl Call {
    pub(super) fn new(admin: Admin, method: Method, url: Url) -> Self {
        Self {
            admin,
            method,
            url,
            body: None,
            idempotency_key: None,
            attempts: ATTEMPTS,
        }
    }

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
        Pages::all(self)
    }

    pub fn first_page(self, size: PageSize) -> Pages {
        Pages::only_first(self, size)
    }

    /// For an answer of any length. Only its start is tried again, and the time-out is for each
    /// part.
    pub async fn download(&self) -> Result<Download> {
        let start = || async {
            let timeout = self.admin.timeout;
            let started = tokio::time::timeout(timeout, self.start(self.request())).await;
            started.unwrap_or_else(|_| Err(Undecided::silent(timeout)))
        };
        let response = self.insist(start).await?;
        Ok(Download::new(response, self.admin.clone()))
    }

    pub(super) async fn text(&self) -> Result<String> {
        let attempt = || async {
            match self
                .start(self.request().timeout(self.admin.timeout))
                .await?
            {
                Ok(response) => Ok(Ok(self.body_of(response).await?)),
                Err(refusal) => Ok(Err(refusal)),
            }
        };
        self.insist(attempt).await
    }

    async fn insist<T, Attempt>(&self, make_attempt: impl Fn() -> Attempt) -> Result<T>
    where
        Attempt: Future<Output = Result<Result<T>, Undecided>>,
    {
        let mut attempt = 1;
        let mut may_have_acted = false;
        loop {
            let undecided = match make_attempt().await {
                Ok(decided) => return decided,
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

    fn request(&self) -> RequestBuilder {
        let client = &self.admin.client;
        let mut request = client.request(self.method.clone(), self.url.clone());
        if let Some(body) = &self.body {
            request = request
                .header(CONTENT_TYPE, "application/json")
                .body(body.clone());
        }
        if let Some(key) = &self.idempotency_key {
            request = request.header("idempotency-key", key);
        }
        request
    }

    /// A success with its body still to be read, or a refusal.
    async fn start(&self, request: RequestBuilder) -> Result<Result<Response>, Undecided> {
        let lost = |error| Undecided::lost(error, self.admin.timeout);
        let response = request.send().await.map_err(lost)?;
        let status = response.status();
        if status.is_success() {
            return Ok(Ok(response));
        }
        let wait = retry_after(response.headers());
        let body = self.body_of(response).await?;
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
        Ok(Err(self.refusal(status, body)))
    }

    async fn body_of(&self, response: Response) -> Result<String, Undecided> {
        let lost = |error| Undecided::lost(error, self.admin.timeout);
        response.text().await.map_err(lost)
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

    pub(super) fn not_the_api(&self, found: impl std::fmt::Display) -> String {
        format!(
            "{} answered with {found}; is it the origin's admin listener?",
            self.admin.base
        )
    }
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
