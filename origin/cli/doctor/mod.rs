//! `doorbuster doctor`: checks a deployment against the origin's settings in this environment. It
//! leaves no trace.

mod edge;
mod mail;
mod origin;
mod probe;
mod report;
mod services;
mod stores;
mod stripe;

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use doorbuster_shared::secret;
use url::Url;

use self::report::Check;
use super::admin::{self, Connection};
use super::output::Output;
use doorbuster::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    /// The edge, as shoppers reach it
    #[arg(
        long,
        value_name = "URL",
        env = "DOORBUSTER_EDGE_URL",
        hide_env_values = true
    )]
    #[arg(default_value = "http://127.0.0.1:8787")]
    edge_url: String,
    /// The origins' listeners for the edge, with commas between [default: where these settings make
    /// one listen]
    #[arg(
        long,
        value_name = "URLS",
        env = "DOORBUSTER_ORIGIN_URL",
        hide_env_values = true
    )]
    origin_url: Option<String>,
}

pub async fn run(arguments: Arguments, connection: &Connection, output: Output) -> Result<()> {
    let edge_url = admin::base_url("--edge-url or DOORBUSTER_EDGE_URL", &arguments.edge_url)?;
    let settings = match Settings::read(&variable) {
        Ok(settings) => settings,
        Err(bad) => {
            let remedy =
                "Run this with the origin's own DOORBUSTER_* variables. Nothing else was checked.";
            return report::print(vec![Check::failed("settings", bad, remedy)], output);
        }
    };
    let origin_urls = origin_urls(arguments.origin_url.as_deref(), settings.listen)?;
    let admin = connection.open()?;
    let timeout = connection.timeout;
    let ((mysql, mysql_clock), redis, origins, (admin, needs), edge, mut drand) = tokio::join!(
        stores::mysql(&settings.database, origin_urls.len() as u64, timeout),
        stores::redis(&settings.redis, timeout),
        futures_util::future::join_all(origin_urls.iter().map(|url| origin::check(url, timeout))),
        origin::needs_of_sales(&admin),
        edge::check(&edge_url, &settings, timeout),
        services::relays(settings.drand.as_ref(), timeout),
    );
    if drand.is_empty() {
        drand.push(services::no_relays(
            needs.as_ref().map(|needs| needs.drand.as_slice()),
        ));
    }
    let for_stripe = needs.as_ref().map(|needs| &needs.stripe);
    let stripe = stripe::check(settings.stripe.as_ref(), for_stripe, &edge_url, timeout).await;
    let mail = mail::check(settings.mail.as_ref(), timeout).await;
    let checks = [
        vec![Check::passed(
            "settings",
            "the origin's settings are complete",
        )],
        mysql,
        redis,
        origins.concat(),
        vec![admin],
        edge.checks,
        vec![edge::clock_against_mysql(edge.clock, mysql_clock)],
        vec![services::turnstile(
            edge.report.as_ref(),
            needs.as_ref().map(|needs| needs.turnstile.as_slice()),
        )],
        drand,
        stripe,
        mail,
    ];
    report::print(checks.concat(), output)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// A secret and its `_ALT`, each after its variable's name, as far as they are set.
fn secrets(name: &str) -> Vec<(String, String)> {
    let with_value = |name: String| {
        secret::optional(&name, &variable)
            .ok()?
            .map(|value| (name, value))
    };
    [name.into(), format!("{name}_ALT")]
        .into_iter()
        .filter_map(with_value)
        .collect()
}

fn origin_urls(list: Option<&str>, mut listen: SocketAddr) -> Result<Vec<Url>> {
    if listen.ip().is_unspecified() {
        listen.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let own = format!("http://{listen}");
    let list = list.filter(|list| !list.trim().is_empty()).unwrap_or(&own);
    list.split_terminator(',')
        .map(|url| admin::base_url("--origin-url or DOORBUSTER_ORIGIN_URL", url.trim()))
        .collect()
}
