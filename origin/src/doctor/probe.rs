//! Single calls to the edge or to an origin, with each failure put in words.

use std::time::Duration;

use reqwest::{Client, ClientBuilder, Method, RequestBuilder, StatusCode, redirect};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Far more than any answer that is asked for.
const MAX_ANSWER_BYTES: usize = 4 * 1024 * 1024;

pub struct Probe {
    client: Client,
    /// With no slash at the end.
    pub base: String,
}

pub struct Heard {
    pub status: StatusCode,
    body: Vec<u8>,
}

/// A problem, with room for codes of a newer release.
#[derive(Deserialize)]
pub struct Refusal {
    pub code: String,
    pub detail: String,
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

pub fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error).root_cause().to_string()
}

impl Probe {
    pub fn new(url: &Url, timeout: Duration) -> Result<Self, String> {
        let client = client_for(url)
            .timeout(timeout)
            .build()
            .map_err(root_cause)?;
        Ok(Self {
            client,
            base: url.as_str().trim_end_matches('/').into(),
        })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.base))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Heard, String> {
        let lost = |error| format!("{} does not answer: {}", self.base, root_cause(error));
        let mut response = request.send().await.map_err(lost)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            body.extend(chunk);
            if body.len() > MAX_ANSWER_BYTES {
                return Err(format!(
                    "{} answers with more than {MAX_ANSWER_BYTES} bytes",
                    self.base
                ));
            }
        }
        Ok(Heard {
            status: response.status(),
            body,
        })
    }

    /// The JSON of a 200.
    pub fn read<T: DeserializeOwned>(&self, heard: &Heard) -> Result<T, String> {
        let value = serde_json::from_slice(&heard.body)
            .ok()
            .filter(|_| heard.status == StatusCode::OK);
        value.ok_or_else(|| self.unexpected(heard))
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, String> {
        self.read(&self.send(self.request(Method::GET, path)).await?)
    }

    pub fn unexpected(&self, heard: &Heard) -> String {
        let words = heard
            .refusal()
            .map_or("which is not Doorbuster's answer".into(), |refusal| {
                refusal.detail
            });
        format!("{} answers {}, {words}", self.base, heard.status.as_u16())
    }
}

impl Heard {
    pub fn refusal(&self) -> Option<Refusal> {
        serde_json::from_slice(&self.body).ok()
    }
}
