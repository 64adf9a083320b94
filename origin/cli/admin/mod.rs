//! The client of the admin API: its key, time-outs, retries and pages.

mod call;
mod download;
mod pages;

use std::time::Duration;

use anyhow::Result;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method};
use url::Url;

use super::{duration, failure::Failure};
pub use call::{Answer, Call};
pub use doorbuster::doctor::{Refusal, client_for, is_loopback, root_cause};
pub use download::Download;
pub use pages::Pages;

const KEY_VARIABLES: [&str; 2] = ["DOORBUSTER_ADMIN_KEY", "DOORBUSTER_SHOP_KEY"];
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
                 with, or a staff key",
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

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    retry_after_up_to(LONGEST_RETRY_AFTER_SECONDS, headers)
}

pub fn retry_after_up_to(longest_seconds: u64, headers: &HeaderMap) -> Option<Duration> {
    let seconds: u64 = headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds.min(longest_seconds)))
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
        Call::new(self.clone(), method, url)
    }

    pub fn get(&self, path: &[&str]) -> Call {
        self.call(Method::GET, path)
    }

    pub fn post(&self, path: &[&str]) -> Call {
        self.call(Method::POST, path)
    }
}
