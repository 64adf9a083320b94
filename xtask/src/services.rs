//! How the services that a shop would rent are run on loopback: mailpit for a mail server, the
//! stand-in for Stripe, and an OpenID Connect provider.

use std::{fs, path::Path};

use anyhow::Result;
use clap::ValueEnum;

use crate::env::{Env, random_hex};
use crate::server::{Probe, Server};
use crate::servers::loopback;
use crate::{ports, root};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Service {
    Mail,
    Stripe,
    Oidc,
}

impl Service {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Mail => "mail",
            Self::Stripe => "stripe",
            Self::Oidc => "oidc",
        }
    }

    /// Gives it free ports, and then the settings that `env` lacks.
    pub fn set_up_on_free_ports(self, env: &mut Env) -> Result<()> {
        let names: &[&str] = match self {
            Self::Mail => &["MAILBOX_PORT", "SMTP_PORT"],
            Self::Stripe => &["STRIPE_PORT"],
            Self::Oidc => &["OIDC_PORT"],
        };
        for name in names {
            env.set(name, ports::free()?);
        }
        self.add_settings(env, &Env::default())
    }

    /// Adds the settings that make the origin and the edge use it. One that is there already is
    /// kept, unless it is the address that the service had by the ports in `before`.
    pub fn add_settings(self, env: &mut Env, before: &Env) -> Result<()> {
        let old_addresses = self.addresses(before).unwrap_or_default();
        for (name, address) in self.addresses(env)? {
            if !env.has(name) || old_addresses.contains(&(name, env.get(name).to_owned())) {
                env.set(name, address);
            }
        }
        let others = match self {
            // With no display name, so that a shell can read the `env` file.
            Self::Mail => vec![("MAIL_FROM", "sales@shop.example".into())],
            Self::Stripe => vec![
                ("STRIPE_KEY", format!("sk_test_{}", random_hex()?)),
                ("STRIPE_WEBHOOK_SECRET", format!("whsec_{}", random_hex()?)),
            ],
            Self::Oidc => vec![
                ("OIDC_CLIENT_ID", "doorbuster".into()),
                ("OIDC_CLIENT_SECRET", random_hex()?),
            ],
        };
        for (name, value) in others {
            if !env.has(name) {
                env.set(name, value);
            }
        }
        Ok(())
    }

    fn addresses(self, env: &Env) -> Result<Vec<(&'static str, String)>> {
        Ok(match self {
            Self::Mail => vec![
                (
                    "SMTP_URL",
                    format!("smtp://127.0.0.1:{}", env.port("SMTP")?),
                ),
                ("MAILBOX_URL", loopback(env.port("MAILBOX")?)),
            ],
            Self::Stripe => vec![("STRIPE_URL", loopback(env.port("STRIPE")?))],
            Self::Oidc => vec![("OIDC_ISSUER", loopback(env.port("OIDC")?))],
        })
    }

    /// The stand-in reports to `EDGE_URL`, and the provider sends shoppers back there.
    pub fn server(self, folder: &Path, env: &Env) -> Result<Server> {
        let (script, port, probe) = match self {
            Self::Mail => return mailpit(folder, env),
            Self::Stripe => ("tests/stripe/server.js", "STRIPE", "/healthz"),
            Self::Oidc => ("tests/oidc/server.js", "OIDC", "/jwks"),
        };
        let port = env.port(port)?;
        let mut server = Server::new(self.name(), folder, "node", port, Probe::Http(probe))
            .arguments([root().join(script)]);
        server.env = env.clone();
        Ok(server)
    }
}

fn mailpit(folder: &Path, env: &Env) -> Result<Server> {
    let name = Service::Mail.name();
    let port = env.port("MAILBOX")?;
    let smtp_port = env.port("SMTP")?;
    let data = folder.join(name);
    fs::create_dir_all(&data)?;
    let mut server = Server::new(name, folder, "mailpit", port, Probe::Http("/readyz"))
        // Left alone, it listens on every interface and calls other hosts.
        .arguments([
            format!("--listen=127.0.0.1:{port}"),
            format!("--smtp=127.0.0.1:{smtp_port}"),
        ])
        .arguments(["--disable-version-check", "--smtp-disable-rdns"])
        // By default it keeps only the latest 500 mails.
        .arguments(["--max=100000", "--enable-chaos"])
        .arguments([format!("--database={}", data.join("mail.db").display())]);
    server.ports.push(smtp_port);
    Ok(server)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_follows_its_port_unless_it_was_changed() {
        let mut before = Env::default()
            .with("SMTP_PORT", 1)
            .with("MAILBOX_PORT", 2)
            .with("SMTP_URL", "smtps://mail.shop.example");
        Service::Mail
            .add_settings(&mut before, &Env::default())
            .unwrap();
        assert_eq!(before.get("MAILBOX_URL"), loopback(2));

        let mut env = before.clone().with("SMTP_PORT", 3).with("MAILBOX_PORT", 4);
        Service::Mail.add_settings(&mut env, &before).unwrap();
        assert_eq!(env.get("MAILBOX_URL"), loopback(4));
        assert_eq!(env.get("SMTP_URL"), "smtps://mail.shop.example");
    }
}
