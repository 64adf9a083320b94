//! The doctor: tries everything that the origin's settings name, and leaves no trace.
//!
//! `doorbuster doctor` prints what it finds, and a running origin puts the same in each sale's
//! checklist. It asks on connections of its own, and takes no sale's lock, so it may run in a drop.

mod clocks;
mod edge;
mod mail;
mod origin;
mod probe;
mod report;
mod secrets;
mod services;
mod stores;
mod stripe;

use std::time::Duration;

use doorbuster_shared::secret::Keyring;
use doorbuster_shared::sign_in::SignInWays;
use doorbuster_shared::timestamp::Timestamp;
use futures_util::future::join_all;
use sqlx::mysql::MySqlConnectOptions;
use url::Url;

use crate::gate::Topology;
pub use crate::model::checklist::{Check, Status};
use crate::providers::drand::DrandSettings;
use crate::providers::stripe::StripeSettings;
use crate::settings::Settings;
use crate::{clock, skew::Skew};
pub use probe::{Refusal, client_for, is_loopback, root_cause};
pub use report::Needs;
pub use secrets::without_secrets;
pub use stores::Commits;

/// Long enough for the edge to give up on an origin that hangs, and say so.
const TIMEOUT_IN_AN_ORIGIN: Duration = Duration::from_secs(7);
const DEADLINE_IN_AN_ORIGIN: Duration = Duration::from_secs(9);

/// Whom the doctor calls besides those in the settings, and how long it waits.
pub struct Reach {
    pub edge_url: Option<Url>,
    pub origin_urls: Vec<Url>,
    /// For one call.
    pub timeout: Duration,
    /// For the whole examination.
    pub deadline: Option<Duration>,
}

impl Reach {
    /// It calls no origin: this one has these very settings, and the edge tries the others.
    pub fn from_an_origin(settings: &Settings) -> Self {
        Self {
            edge_url: settings.edge_url.as_ref().and_then(|url| url.parse().ok()),
            origin_urls: Vec::new(),
            timeout: TIMEOUT_IN_AN_ORIGIN,
            deadline: Some(DEADLINE_IN_AN_ORIGIN),
        }
    }
}

pub struct Doctor {
    reach: Reach,
    database: MySqlConnectOptions,
    redis: Topology,
    link_keys: Keyring,
    drand: Option<DrandSettings>,
    stripe: Option<StripeSettings>,
    mail: Option<mail::Mail>,
}

/// What an examination has found. None of it depends on which sales there are.
pub struct Findings {
    began_at: Timestamp,
    mysql: Vec<Check>,
    mysql_clock: Option<Skew>,
    redis: Vec<Check>,
    origins: Vec<Check>,
    edge: edge::Findings,
    relays: Vec<Check>,
    live_key: Vec<Check>,
    test_key: Vec<Check>,
    stripe_reports: Vec<Check>,
    mail: Vec<Check>,
}

impl Doctor {
    pub fn new(settings: &Settings, reach: Reach) -> Self {
        Self {
            reach,
            database: settings.database.clone(),
            redis: settings.redis.clone(),
            link_keys: settings.link_keys.clone(),
            drand: settings.drand.clone(),
            stripe: settings.stripe.clone(),
            mail: settings.mail.as_ref().map(|mail| mail::Mail {
                server: mail.server.clone(),
                site: mail.site.clone(),
            }),
        }
    }

    /// Tries every part at once, so that one which hangs costs no other its check.
    pub async fn examine(&self, commits: Commits) -> Findings {
        let began_at = clock::now();
        let timeout = self.reach.timeout;
        let origin_urls = self.reach.origin_urls.iter();
        let (mysql, redis, origins, edge, relays, live_key, test_key, stripe_reports, mail) = tokio::join!(
            self.mysql(commits),
            self.part("redis", stores::redis(&self.redis, timeout)),
            join_all(origin_urls.map(|url| self.part("origin", origin::check(url, timeout)))),
            self.edge(),
            self.part("drand", services::relays(self.drand.as_ref(), timeout)),
            self.part("stripe", self.stripe_key(true)),
            self.part("stripe", self.stripe_key(false)),
            self.part("stripe_reports", self.stripe_reports()),
            self.part("smtp", mail::check(self.mail.as_ref(), timeout)),
        );
        let (mysql, mysql_clock) = mysql;
        Findings {
            began_at,
            mysql,
            mysql_clock,
            redis,
            origins: origins.concat(),
            edge,
            relays,
            live_key,
            test_key,
            stripe_reports,
            mail,
        }
    }

    /// Those that the edge offers to shoppers, or `None` if it does not say.
    pub async fn ways_to_sign_in(&self) -> Option<SignInWays> {
        edge::ways_to_sign_in(self.reach.edge_url.as_ref()?, self.reach.timeout).await
    }

    async fn mysql(&self, commits: Commits) -> (Vec<Check>, Option<Skew>) {
        let origins = self.reach.origin_urls.len().max(1) as u64;
        let work = stores::mysql(&self.database, origins, commits, self.reach.timeout);
        let found = self.in_time("mysql", work).await;
        found.unwrap_or_else(|late| (vec![late], None))
    }

    async fn edge(&self) -> edge::Findings {
        let Some(url) = &self.reach.edge_url else {
            return edge::Findings::none(Check::skipped("edge", "it needs DOORBUSTER_EDGE_URL"));
        };
        let work = edge::check(
            url,
            &self.link_keys,
            self.mail.is_some(),
            self.reach.timeout,
        );
        let found = self.in_time("edge", work).await;
        found.unwrap_or_else(edge::Findings::none)
    }

    async fn stripe_key(&self, is_live: bool) -> Vec<Check> {
        let Some(settings) = &self.stripe else {
            return Vec::new();
        };
        let edge_url = self.reach.edge_url.as_ref();
        stripe::key(settings, is_live, edge_url, self.reach.timeout).await
    }

    async fn stripe_reports(&self) -> Vec<Check> {
        let Some(settings) = &self.stripe else {
            return Vec::new();
        };
        let edge_url = self.reach.edge_url.as_ref();
        vec![stripe::way_in(&settings.report_keys, edge_url, self.reach.timeout).await]
    }

    async fn part(&self, name: &'static str, work: impl Future<Output = Vec<Check>>) -> Vec<Check> {
        let found = self.in_time(name, work).await;
        found.unwrap_or_else(|late| vec![late])
    }

    /// A part makes several calls, which together can pass the deadline. It then fails as `name`.
    async fn in_time<T>(
        &self,
        name: &'static str,
        work: impl Future<Output = T>,
    ) -> Result<T, Check> {
        let Some(deadline) = self.reach.deadline else {
            return Ok(work.await);
        };
        tokio::time::timeout(deadline, work).await.map_err(|_| {
            let fault = format!("it was too slow to be checked in {} s", deadline.as_secs());
            Check::failed(name, fault, "Run `doorbuster doctor`, which waits longer.")
        })
    }
}
