//! The settings that the origin and the edge read. One is shown to be read by a bad value, which is
//! refused by name.

use std::net::TcpListener;
use std::process::Stdio;

use harness::{Api, PATIENCE, blocking};
use xtask::env::{Env, PREFIX};
use xtask::server::wait_until;
use xtask::{ports, servers::loopback};

use super::Surface;
use crate::rig::{Rig, Version};

const ORIGIN_SETTINGS: [&str; 28] = [
    "ADMIN_KEY",
    "ADMIN_KEY_ALT",
    "ADMIN_LISTEN",
    "BUYER_SECRET",
    "CHECKOUT_SECRET",
    "DATABASE_URL",
    "DEGRADED_RATE",
    "DRAND_DELAY_SECONDS",
    "DRAND_URL",
    "EDGE_SECRET",
    "EDGE_SECRET_ALT",
    "EVENT_RETENTION_DAYS",
    "LINK_SECRET",
    "LINK_SECRET_ALT",
    "LISTEN",
    "LOG",
    "MAX_CONNECTIONS",
    "MAX_PENDING",
    "MAX_PURCHASES",
    "REDIS_URL",
    "SHOP_KEY",
    "SHOP_KEY_ALT",
    "WEBHOOK_RETRY_SECONDS",
    "WEBHOOK_SECRET",
    "WEBHOOK_SECRET_ALT",
    "WEBHOOK_TIMEOUT_SECONDS",
    "WEBHOOK_URL",
    // The control: no version reads it.
    "NO_SUCH_SETTING",
];

const EDGE_SETTINGS: [&str; 16] = [
    "ADDRESS_LIMIT",
    "ALLOWED_ORIGINS",
    "BUYER_LIMIT",
    "BUYER_SECRET",
    "BUYER_SECRET_ALT",
    "EDGE_SECRET",
    "LINK_SECRET",
    "LINK_SECRET_ALT",
    "LOGIN_URL",
    "ORIGIN_URL",
    "SHOP_COLOR",
    "SHOP_LOGO_URL",
    "SHOP_NAME",
    "TURNSTILE_SECRET",
    "TURNSTILE_SITE_KEY",
    "TURNSTILE_URL",
];

/// No number, address, secret, name or log level. As one of Turnstile's keys, it lacks the other.
const BAD_VALUE: &str = "x=\u{7}y";

pub async fn add(surface: &mut Surface, rig: &Rig, version: &Version) {
    // An origin that accepts its settings stops at this port, which is taken, before it touches a
    // store.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken_address = taken.local_addr().unwrap();
    let free_address = format!("127.0.0.1:{}", ports::free().unwrap());
    let good = rig
        .world
        .env
        .clone()
        .with("WEBHOOK_URL", format!("http://{taken_address}"));
    let good = good
        .with("LISTEN", &free_address)
        .with("ADMIN_LISTEN", taken_address);
    let usual_complaint = complaint_of_origin(rig, version, &good).await;

    for name in ORIGIN_SETTINGS {
        let complaint =
            complaint_of_origin(rig, version, &good.clone().with(name, BAD_VALUE)).await;
        let is_read = complaint != usual_complaint && names(&complaint, name);
        surface.add(&format!("origin setting {name}"), [verdict(is_read)]);
    }
    // With no address of its own, a listener takes the one that its clients are given.
    for (name, listener, other) in [
        ("ORIGIN_URL", "LISTEN", "ADMIN_LISTEN"),
        ("ADMIN_URL", "ADMIN_LISTEN", "LISTEN"),
    ] {
        let env = good.clone().with(name, format!("http://{taken_address}"));
        let complaint = complaint_of_origin(
            rig,
            version,
            &env.with(listener, "").with(other, &free_address),
        )
        .await;
        surface.add(
            &format!("origin setting {name}"),
            [verdict(complaint.contains(&taken_address.to_string()))],
        );
    }
    for name in EDGE_SETTINGS {
        let complaint = complaint_of_edge(rig, version, name).await;
        surface.add(
            &format!("edge setting {name}"),
            [verdict(names(&complaint, name))],
        );
    }
}

fn verdict(is_read: bool) -> String {
    if is_read { "read" } else { "ignored" }.into()
}

fn names(complaint: &str, setting: &str) -> bool {
    complaint
        .split(|c: char| !c.is_ascii_uppercase() && c != '_')
        .any(|word| word == format!("{PREFIX}{setting}"))
}

/// What `doorbuster serve` says as it refuses to start. One that does start is stopped.
async fn complaint_of_origin(rig: &Rig, version: &Version, env: &Env) -> String {
    let mut command = version.command(&rig.folder, env, "serve");
    blocking(move || {
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        if !wait_until(PATIENCE, || !matches!(child.try_wait(), Ok(None))) {
            child.kill()?;
        }
        let said = String::from_utf8(child.wait_with_output()?.stderr)?;
        // Lines of the log have their time in them.
        Ok(said.lines().filter(|line| !line.starts_with('{')).collect())
    })
    .await
}

/// What an edge with a bad value for this setting answers.
async fn complaint_of_edge(rig: &Rig, version: &Version, name: &str) -> String {
    let port = ports::free().unwrap();
    let env = Env::clone(&rig.api.env)
        .with("EDGE_PORT", port)
        .with("EDGE_URL", loopback(port));
    let server = version.edge_server(
        &rig.folder,
        "misconfigured-edge",
        &env.clone().with(name, BAD_VALUE),
        rig.clock,
    );
    let process = server.process();
    blocking(move || server.start()).await;
    let answer = Api::new(env).edge("GET /api/time").await;
    blocking(move || process.kill()).await;
    answer.body.to_string()
}
