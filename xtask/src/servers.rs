//! How Redis, the origin, the edge and the example shop are run.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use crate::env::{Env, PREFIX};
use crate::server::{Probe, Server};
use crate::{ports, root};

const EDGE_VARIABLES: &[&str] = &[
    "ORIGIN_URL",
    "EDGE_SECRET",
    "LINK_SECRET",
    "LINK_SECRET_ALT",
    "BUYER_SECRET",
    "BUYER_SECRET_ALT",
    "LOGOUT_URL",
    "SESSION_DAYS",
    "ID_SALT",
    "ALLOWED_ORIGINS",
    "ADDRESS_LIMIT",
    "BUYER_LIMIT",
    "SHOP_NAME",
    "SHOP_LOGO_URL",
    "SHOP_COLOR",
    "TURNSTILE_SITE_KEY",
    "TURNSTILE_SECRET",
    "TURNSTILE_URL",
];

/// Every variable that starts with one of these is the edge's too.
const EDGE_FAMILIES: [&str; 2] = ["LOGIN_", "OIDC_"];

pub fn loopback(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

pub fn redis_url(port: u16, password: &str) -> String {
    format!("redis://default:{password}@127.0.0.1:{port}")
}

/// `extra` is more lines for its configuration file, which keeps the password out of the process
/// list.
pub fn redis(folder: &Path, name: &str, port: u16, password: &str, extra: &str) -> Result<Server> {
    let data = folder.join(name);
    fs::create_dir_all(&data)?;
    let config = data.join("redis.conf");
    let common = format!("bind 127.0.0.1\nport {port}\ndir {data:?}\nset-proc-title no\nsave \"\"");
    fs::write(
        &config,
        format!("{common}\nrequirepass {password}\nmasterauth {password}\n{extra}\n"),
    )?;
    let server = Server::new(name, folder, "redis-server", port, Probe::Redis).arguments([config]);
    Ok(server.arguments(extra.contains("sentinel monitor").then_some("--sentinel")))
}

/// Listens where `ORIGIN_PORT` and `ADMIN_PORT` say.
pub fn origin(folder: &Path, name: &str, binary: &Path, env: &Env) -> Result<Server> {
    let port = env.port("ORIGIN")?;
    let admin_port = env.port("ADMIN")?;
    let mut server =
        Server::new(name, folder, binary, port, Probe::Http("/readyz")).arguments(["serve"]);
    server.ports.push(admin_port);
    server.env = env
        .clone()
        .with("LISTEN", format!("127.0.0.1:{port}"))
        .with("ADMIN_LISTEN", format!("127.0.0.1:{admin_port}"));
    Ok(server)
}

/// The part of the settings that the Worker reads.
pub fn edge_env(env: &Env) -> Env {
    let is_for_edge = |key: &str| {
        key.strip_prefix(PREFIX).is_some_and(|name| {
            EDGE_VARIABLES.contains(&name)
                || EDGE_FAMILIES.iter().any(|family| name.starts_with(family))
        })
    };
    Env(env
        .0
        .clone()
        .into_iter()
        .filter(|(key, _)| is_for_edge(key))
        .collect())
}

/// The edge under `wrangler dev`, with static files and the rate-limit bindings.
pub fn wrangler(folder: &Path, name: &str, env: &Env) -> Result<Server> {
    let port = env.port("EDGE")?;
    let variables = folder.join(format!("{name}.env"));
    edge_env(env).save(&variables)?;
    let mut server = Server::new(name, folder, "node", port, Probe::Http("/api/time"))
        // Not the `wrangler` script, which would run this as its child and leave the pid file
        // naming the wrong process.
        .arguments([root().join("node_modules/wrangler/wrangler-dist/cli.js")])
        .arguments([
            "dev",
            "--ip=127.0.0.1",
            "--show-interactive-dev-session=false",
        ])
        // At the default level every address is logged, links too.
        .arguments(["--log-level=warn"])
        .arguments([
            format!("--port={port}"),
            format!("--inspector-port={}", ports::free()?),
        ])
        .arguments([
            format!("--env-file={}", variables.display()),
            format!("--persist-to={}", folder.join(name).display()),
        ]);
    let quiet = [
        ("WRANGLER_SEND_METRICS", "false"),
        ("CLOUDFLARE_CF_FETCH_ENABLED", "false"),
        ("WRANGLER_WRITE_LOGS", "false"),
    ];
    server
        .env
        .0
        .extend(quiet.map(|(key, value)| (key.into(), value.into())));
    Ok(server)
}

/// The same bundle in workerd alone. It starts at once and takes ten times the load, but has no
/// rate-limit binding, serves no static files, and believes any `CF-Connecting-IP`.
pub fn workerd(folder: &Path, name: &str, env: &Env) -> Result<Server> {
    let build = root().join("edge/build");
    workerd_with(
        folder,
        name,
        env,
        &[
            ("esModule", &build.join("index.js")),
            ("wasm", &build.join("index_bg.wasm")),
        ],
    )
}

/// Runs these modules, each after its kind in workerd's words. The first is the entry point.
pub fn workerd_with(
    folder: &Path,
    name: &str,
    env: &Env,
    modules: &[(&str, &Path)],
) -> Result<Server> {
    let port = env.port("EDGE")?;
    let own_folder = folder.join(name);
    let env = edge_env(env);
    fs::create_dir_all(&own_folder)?;
    let mut listed = String::new();
    for (kind, path) in modules {
        let file = path.file_name().context("a module is a file")?;
        fs::copy(path, own_folder.join(file))
            .with_context(|| format!("cannot read {}; build the edge first", path.display()))?;
        listed += &format!("(name = {file:?}, {kind} = embed {file:?}), ");
    }
    let wrangler_toml = fs::read_to_string(root().join("wrangler.toml"))?;
    let date = wrangler_toml
        .lines()
        .find_map(|line| line.strip_prefix("compatibility_date = "))
        .context("no compatibility_date")?;
    let bindings: String = env
        .0
        .keys()
        .map(|key| format!("(name = {key:?}, fromEnvironment = {key:?}), "))
        .collect();
    let public = root().join("edge/public");
    let config = own_folder.join("config.capnp");
    let text = format!(
        r#"using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "edge", worker = (
      modules = [{listed}], compatibilityDate = {date}, globalOutbound = "loopback",
      bindings = [{bindings}(name = "ASSETS", service = "assets")])),
    (name = "assets", disk = {public:?}),
    (name = "loopback", network = (allow = ["127.0.0.0/8"])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:{port}", http = (), service = "edge")],
);
"#
    );
    fs::write(&config, text)?;
    let binary = crate::tools::node_output("require('workerd').default")?;
    let mut server = Server::new(name, folder, binary, port, Probe::Accepts)
        .arguments(["serve"])
        .arguments([config]);
    server.env = env;
    Ok(server)
}

pub fn shop(folder: &Path, env: &Env) -> Result<Server> {
    let script = root().join("examples/shop/server.js");
    let mut server = Server::new(
        "shop",
        folder,
        "node",
        env.port("SHOP")?,
        Probe::Http("/healthz"),
    )
    .arguments([script]);
    server.env = env.clone();
    Ok(server)
}
