//! A set of environment variables, and its file of unquoted `KEY=value` lines.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};

/// Doorbuster's own names are given to [`Env::get`] and [`Env::set`] without this.
pub const PREFIX: &str = "DOORBUSTER_";

pub const SECRETS: [&str; 8] = [
    "ADMIN_KEY",
    "SHOP_KEY",
    "EDGE_SECRET",
    "LINK_SECRET",
    "BUYER_SECRET",
    "CHECKOUT_SECRET",
    "REDIS_PASSWORD",
    "MYSQL_PASSWORD",
];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Env(pub BTreeMap<String, String>);

impl Env {
    /// A missing file is an empty one.
    pub fn load(file: &Path) -> Result<Self> {
        let text = if file.exists() {
            fs::read_to_string(file)?
        } else {
            String::new()
        };
        let lines = text
            .lines()
            .map(str::trim)
            .enumerate()
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let pair = |(index, line): (usize, &str)| {
            let (key, value) = line.split_once('=').with_context(|| {
                format!("{}, line {}: expected KEY=value", file.display(), index + 1)
            })?;
            Ok((key.into(), value.into()))
        };
        lines.map(pair).collect::<Result<_>>().map(Self)
    }

    /// Doorbuster's variables in this process's own environment.
    pub fn inherited() -> Self {
        let pairs = std::env::vars_os()
            .filter_map(|(key, value)| Some((key.into_string().ok()?, value.into_string().ok()?)));
        Self(pairs.filter(|(key, _)| key.starts_with(PREFIX)).collect())
    }

    /// Only its owner can read the file.
    pub fn save(&self, file: &Path) -> Result<()> {
        fs::create_dir_all(file.parent().context("a file has a folder")?)?;
        let text: String = self
            .0
            .iter()
            .map(|(key, value)| format!("{key}={value}\n"))
            .collect();
        // wrangler reloads when the file is touched.
        if fs::read_to_string(file).ok().as_ref() != Some(&text) {
            fs::OpenOptions::new()
                .write(true)
                .create(true)
                .truncate(true)
                .mode(0o600)
                .open(file)?
                .write_all(text.as_bytes())?;
        }
        Ok(())
    }

    /// Empty if it is not set.
    pub fn get(&self, name: &str) -> &str {
        self.0
            .get(&format!("{PREFIX}{name}"))
            .map_or("", String::as_str)
    }

    /// True even if it is set to nothing.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(&format!("{PREFIX}{name}"))
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(format!("{PREFIX}{name}"), value.to_string());
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    pub fn port(&self, name: &str) -> Result<u16> {
        let port = self
            .get(&format!("{name}_PORT"))
            .parse()
            .ok()
            .filter(|&port| port > 0);
        port.with_context(|| format!("{PREFIX}{name}_PORT must be a port, from 1 to 65535"))
    }

    /// Makes up each secret that is not set.
    pub fn add_secrets(&mut self) -> Result<()> {
        for name in SECRETS {
            if self.get(name).is_empty() {
                self.set(name, random_hex()?);
            }
        }
        if self.get("WEBHOOK_SECRET").is_empty() {
            self.set(
                "WEBHOOK_SECRET",
                format!("whsec_{}", BASE64_STANDARD.encode(random_bytes()?)),
            );
        }
        Ok(())
    }

    /// Gives the command these variables, and none of Doorbuster's that this process has.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for key in Self::inherited()
            .0
            .keys()
            .filter(|key| !matches!(&key[PREFIX.len()..], "CACHE_DIR" | "SYSTEM_TOOLS"))
        {
            command.env_remove(key);
        }
        command.envs(&self.0)
    }
}

fn random_bytes() -> Result<[u8; 24]> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(anyhow::Error::msg)?;
    Ok(bytes)
}

pub(crate) fn random_hex() -> Result<String> {
    Ok(random_bytes()?.map(|byte| format!("{byte:02x}")).concat())
}
