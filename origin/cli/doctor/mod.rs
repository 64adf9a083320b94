//! `doorbuster doctor`: checks a deployment against the origin's settings in this environment. It
//! leaves no trace.

mod report;
mod sales;

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use url::Url;

use super::admin::{self, Connection};
use super::output::Output;
use doorbuster::doctor::{Check, Commits, Doctor, Reach, without_secrets};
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
    let settings = match Settings::read(&|name| std::env::var(name).ok()) {
        Ok(settings) => settings,
        Err(bad) => {
            let remedy =
                "Run this with the origin's own DOORBUSTER_* variables. Nothing else was checked.";
            let fault = without_secrets(&bad.to_string());
            return report::print(vec![Check::failed("settings", fault, remedy)], output);
        }
    };
    let origin_urls = origin_urls(arguments.origin_url.as_deref(), settings.listen)?;
    let admin = connection.open()?;
    let reach = Reach {
        edge_url: Some(edge_url),
        origin_urls,
        timeout: connection.timeout,
        deadline: None,
    };
    let doctor = Doctor::new(&settings, reach);
    let (findings, (admin, needs)) =
        tokio::join!(doctor.examine(Commits::ToBeTried), sales::needs(&admin));
    report::print(doctor.report(&findings, admin, needs.as_ref()), output)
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
