//! A whole system in one folder: Redis, MySQL, the origin, the edge and the example shop, and for
//! `./dev up` also mailpit and the Stripe stand-in.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

use crate::env::{Env, PREFIX};
use crate::servers::{self, loopback};
use crate::services::Service;
use crate::{mysql, ports, process::Process, server::Server};

pub const DEFAULT_PORTS: [(Part, &str, u16); 9] = [
    (Part::Redis, "REDIS", 6390),
    (Part::Mysql, "MYSQL", 3390),
    (Part::Origin, "ORIGIN", 8780),
    (Part::Origin, "ADMIN", 8781),
    (Part::Edge, "EDGE", 8787),
    (Part::Shop, "SHOP", 8790),
    (Part::Mail, "MAILBOX", 8791),
    (Part::Mail, "SMTP", 8792),
    (Part::Stripe, "STRIPE", 8793),
];

/// In the order that they start.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Part {
    Redis,
    Mysql,
    Mail,
    Stripe,
    Origin,
    Shop,
    Edge,
}

impl Part {
    /// What the tests share. Mail would add a way to sign in, so a test asks for it.
    pub const WITHOUT_SERVICES: [Self; 5] = [
        Self::Redis,
        Self::Mysql,
        Self::Origin,
        Self::Shop,
        Self::Edge,
    ];

    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Redis => "redis",
            Self::Mysql => "mysql",
            Self::Mail => Service::Mail.name(),
            Self::Stripe => Service::Stripe.name(),
            Self::Origin => "origin",
            Self::Shop => "shop",
            Self::Edge => "edge",
        }
    }
}

pub struct Stack {
    pub folder: PathBuf,
    pub env: Env,
}

impl Stack {
    /// Opens a stack that has been set up.
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(
            folder.join("env").exists(),
            "there is nothing in {} yet: run ./dev up first",
            folder.display()
        );
        Ok(Self {
            folder: folder.into(),
            env: Env::load(&folder.join("env"))?,
        })
    }

    /// Adds what the folder's `env` file lacks. `port_of` may move a server to another port.
    pub fn set_up(folder: &Path, port_of: impl Fn(&str) -> Result<Option<String>>) -> Result<Self> {
        let mut env = Env::load(&folder.join("env"))?;
        env.add_secrets()?;
        for (_, name, default) in DEFAULT_PORTS {
            let key = format!("{name}_PORT");
            match port_of(&key)? {
                Some(port) => env.set(&key, port),
                None if env.get(&key).is_empty() => env.set(&key, default),
                None => {}
            }
        }
        // Whoever has pointed these at a shop of their own keeps that.
        let old_shop = env.get("SHOP_URL").to_owned();
        let shop = loopback(env.port("SHOP")?);
        // A file from before this setting gets it only if the login is still the example shop's.
        if !env.has("LOGOUT_URL") && env.get("LOGIN_URL") == format!("{old_shop}/login") {
            env.set("LOGOUT_URL", format!("{old_shop}/logout"));
        }
        for (name, path) in [
            ("LOGIN_URL", "/login"),
            ("LOGOUT_URL", "/logout"),
            ("WEBHOOK_URL", "/webhooks"),
            ("ALLOWED_ORIGINS", ""),
        ] {
            if old_shop.is_empty() || env.get(name) == format!("{old_shop}{path}") {
                env.set(name, format!("{shop}{path}"));
            }
        }
        for name in ["EDGE", "ORIGIN", "ADMIN", "SHOP"] {
            env.set(&format!("{name}_URL"), loopback(env.port(name)?));
        }
        env.set(
            "REDIS_URL",
            servers::redis_url(env.port("REDIS")?, env.get("REDIS_PASSWORD")),
        );
        env.set(
            "DATABASE_URL",
            mysql::url(env.port("MYSQL")?, env.get("MYSQL_PASSWORD"), "doorbuster"),
        );
        Ok(Self {
            folder: folder.into(),
            env,
        })
    }

    /// Makes the origin use mailpit and the stand-in, unless the `env` file names others.
    pub fn with_services(mut self) -> Result<Self> {
        let before = Env::load(&self.folder.join("env"))?;
        for service in [Service::Mail, Service::Stripe] {
            service.add_settings(&mut self.env, &before)?;
        }
        Ok(self)
    }

    pub fn save(&self) -> Result<()> {
        self.env.save(&self.folder.join("env"))
    }

    /// Fails, saying what to do, if another program has a port that one of these parts needs.
    pub fn check_ports(&self, parts: &[Part]) -> Result<()> {
        for (index, &(part, name, _)) in DEFAULT_PORTS
            .iter()
            .enumerate()
            .filter(|(_, (part, ..))| parts.contains(part))
        {
            let port = self.env.port(name)?;
            if let Some((_, twin, _)) = DEFAULT_PORTS[..index]
                .iter()
                .find(|(_, other, _)| self.env.port(other).ok() == Some(port))
            {
                bail!("{PREFIX}{name}_PORT and {PREFIX}{twin}_PORT are both {port}");
            }
            if !self.process(part).is_running() {
                self.process(part).kill()?;
                ensure!(
                    ports::is_free(port),
                    "port {port}, for {}, is taken. \
                     Free it, or choose another: {PREFIX}{name}_PORT=<port> ./dev up",
                    part.name()
                );
            }
        }
        Ok(())
    }

    pub fn process(&self, part: Part) -> Process {
        Process::new(&self.folder, part.name())
    }

    /// A copy, so that a build does not replace the file under a running server.
    pub fn origin_binary(&self) -> PathBuf {
        self.folder.join("bin/doorbuster")
    }

    pub fn server(&self, part: Part) -> Result<Server> {
        let folder = &self.folder;
        let name = part.name();
        let env = &self.env;
        match part {
            Part::Redis => servers::redis(
                folder,
                name,
                env.port("REDIS")?,
                env.get("REDIS_PASSWORD"),
                "appendonly yes",
            ),
            Part::Mysql => {
                mysql::server(folder, name, env.port("MYSQL")?, env.get("MYSQL_PASSWORD"))
            }
            Part::Mail => Service::Mail.server(folder, env),
            Part::Stripe => Service::Stripe.server(folder, env),
            Part::Origin => servers::origin(folder, name, &self.origin_binary(), env),
            Part::Shop => servers::shop(folder, env),
            Part::Edge => servers::wrangler(folder, name, env),
        }
    }
}
