//! The server's settings. They come from the environment only, so that no secret shows in a process
//! list.

mod mail;
mod stripe;

use std::net::SocketAddr;
use std::ops::RangeInclusive;

use base64::{Engine, prelude::BASE64_STANDARD};
use doorbuster_shared::secret::{self, BadSetting, Key, Keyring};
use doorbuster_shared::values::WebUrl;
use sqlx::mysql::MySqlConnectOptions;
use url::Url;

use crate::gate::Topology;
use crate::model::DeliveryTerms;
use crate::providers::drand::DrandSettings;
use crate::providers::mail::MailSettings;
use crate::providers::stripe::StripeSettings;
use crate::providers::webhooks::WebhookSettings;

pub struct Settings {
    pub listen: SocketAddr,
    pub admin_listen: SocketAddr,
    pub database: MySqlConnectOptions,
    pub redis: Topology,
    pub edge_keys: Keyring,
    pub link_keys: Keyring,
    pub admin_keys: Keyring,
    pub shop_keys: Option<Keyring>,
    pub checkout_key: Key,
    pub webhooks: Option<WebhookSettings>,
    pub drand: Option<DrandSettings>,
    pub stripe: Option<StripeSettings>,
    pub mail: Option<MailSettings>,
    /// Where shoppers reach the edge, with no slash at the end.
    pub edge_url: Option<String>,
    pub event_retention_days: u32,
    pub max_connections: u32,
    pub max_purchases: u32,
    pub max_pending: u32,
    pub degraded_rate: u32,
}

impl Settings {
    pub fn read(lookup: &impl Fn(&str) -> Option<String>) -> Result<Self, BadSetting> {
        let env = Variables(lookup);
        let admin_keys = Keyring::from_settings("DOORBUSTER_ADMIN_KEY", lookup)?;
        let edge_keys = Keyring::from_settings("DOORBUSTER_EDGE_SECRET", lookup)?;
        let link_keys = Keyring::from_settings("DOORBUSTER_LINK_SECRET", lookup)?;
        let checkout_key =
            Key::new(secret::required("DOORBUSTER_CHECKOUT_SECRET", lookup)?.as_bytes());
        let shop_keys = env
            .text("DOORBUSTER_SHOP_KEY")
            .map(|_| Keyring::from_settings("DOORBUSTER_SHOP_KEY", lookup));
        // Only the edge uses it, but a weak one is best found out at once.
        secret::optional("DOORBUSTER_BUYER_SECRET", lookup)?;
        env.check_secrets_differ()?;
        Ok(Self {
            listen: env.listen("DOORBUSTER_LISTEN", "DOORBUSTER_ORIGIN_URL", 8780)?,
            admin_listen: env.listen("DOORBUSTER_ADMIN_LISTEN", "DOORBUSTER_ADMIN_URL", 8781)?,
            database: env.database()?,
            redis: env
                .required("DOORBUSTER_REDIS_URL")?
                .parse()
                .map_err(|f| BadSetting::new("DOORBUSTER_REDIS_URL", f))?,
            edge_keys,
            link_keys,
            admin_keys,
            shop_keys: shop_keys.transpose()?,
            checkout_key,
            webhooks: env.webhooks()?,
            drand: env.drand()?,
            stripe: env.stripe()?,
            mail: env.mail()?,
            edge_url: env.edge_url(),
            event_retention_days: env.number("DOORBUSTER_EVENT_RETENTION_DAYS", 30, 1..=36_500)?,
            max_connections: env.number("DOORBUSTER_MAX_CONNECTIONS", 8_192, 16..=1_000_000)?,
            max_purchases: env.number("DOORBUSTER_MAX_PURCHASES", 4_096, 1..=1_000_000)?,
            max_pending: env.number("DOORBUSTER_MAX_PENDING", 20_000, 1..=1_000_000)?,
            degraded_rate: env.number("DOORBUSTER_DEGRADED_RATE", 2_000, 1..=1_000_000)?,
        })
    }
}

struct Variables<'a, F>(&'a F);

impl<F: Fn(&str) -> Option<String>> Variables<'_, F> {
    fn text(&self, variable: &str) -> Option<String> {
        self.0(variable).filter(|value| !value.is_empty())
    }

    fn required(&self, variable: &str) -> Result<String, BadSetting> {
        self.text(variable)
            .ok_or_else(|| BadSetting::new(variable, "is not set"))
    }

    fn number(
        &self,
        variable: &str,
        default: u32,
        range: RangeInclusive<u32>,
    ) -> Result<u32, BadSetting> {
        let Some(text) = self.text(variable) else {
            return Ok(default);
        };
        text.parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| {
                BadSetting::new(
                    variable,
                    format!(
                        "must be a whole number from {} to {}",
                        range.start(),
                        range.end()
                    ),
                )
            })
    }

    /// Unless told where, a listener is on loopback, at the port by which clients know it there.
    fn listen(
        &self,
        variable: &str,
        url_variable: &str,
        default_port: u16,
    ) -> Result<SocketAddr, BadSetting> {
        if let Some(text) = self.text(variable) {
            return text.parse().map_err(|_| {
                BadSetting::new(
                    variable,
                    "must be an address and port, such as 0.0.0.0:8780",
                )
            });
        }
        let url = self
            .text(url_variable)
            .unwrap_or_default()
            .replace("//localhost:", "//127.0.0.1:");
        let known_at = url
            .strip_prefix("http://")
            .and_then(|rest| rest.trim_end_matches('/').parse::<SocketAddr>().ok());
        Ok(known_at
            .filter(|address| address.ip().is_loopback())
            .unwrap_or(([127, 0, 0, 1], default_port).into()))
    }

    /// Only mail depends on it, so without mail a bad one counts as none: the first release started
    /// whatever it held.
    fn edge_url(&self) -> Option<String> {
        let url = Url::parse(self.text("DOORBUSTER_EDGE_URL")?.trim()).ok()?;
        let is_plain = matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none();
        is_plain.then(|| url.as_str().trim_end_matches('/').to_owned())
    }

    fn database(&self) -> Result<MySqlConnectOptions, BadSetting> {
        let variable = "DOORBUSTER_DATABASE_URL";
        let url = self.required(variable)?;
        let options = url
            .parse::<MySqlConnectOptions>()
            .ok()
            .filter(|options| options.get_database().is_some());
        options
            .filter(|_| url.starts_with("mysql://") || url.starts_with("mariadb://"))
            .ok_or_else(|| {
                BadSetting::new(
                    variable,
                    "must look like mysql://user:password@host:3306/database",
                )
            })
    }

    fn webhooks(&self) -> Result<Option<WebhookSettings>, BadSetting> {
        let keys = [
            self.webhook_key("DOORBUSTER_WEBHOOK_SECRET")?,
            self.webhook_key("DOORBUSTER_WEBHOOK_SECRET_ALT")?,
        ];
        let Some(url) = self.text("DOORBUSTER_WEBHOOK_URL") else {
            return Ok(None);
        };
        let url = Url::parse(&url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        self.required("DOORBUSTER_WEBHOOK_SECRET")?;
        Ok(Some(WebhookSettings {
            url: url.ok_or_else(|| {
                BadSetting::new(
                    "DOORBUSTER_WEBHOOK_URL",
                    "must be an http:// or https:// address",
                )
            })?,
            keys: keys.into_iter().flatten().collect(),
            terms: DeliveryTerms {
                at_once: self.number("DOORBUSTER_WEBHOOK_AT_ONCE", 32, 1..=256)? as usize,
                timeout_seconds: self.number("DOORBUSTER_WEBHOOK_TIMEOUT_SECONDS", 10, 1..=60)?,
                retry_seconds: self.number(
                    "DOORBUSTER_WEBHOOK_RETRY_SECONDS",
                    3 * 86_400,
                    0..=30 * 86_400,
                )?,
            },
        }))
    }

    fn drand(&self) -> Result<Option<DrandSettings>, BadSetting> {
        let variable = "DOORBUSTER_DRAND_URL";
        let delay_seconds = self.number("DOORBUSTER_DRAND_DELAY_SECONDS", 60, 1..=86_400)?;
        let Some(list) = self.text(variable) else {
            return Ok(None);
        };
        let url = |url: &str| {
            url.trim()
                .trim_end_matches('/')
                .parse::<WebUrl>()
                .map(|url| url.to_string())
        };
        let urls = list
            .split_terminator(',')
            .map(url)
            .collect::<Result<_, _>>();
        Ok(Some(DrandSettings {
            urls: urls.map_err(|fault| BadSetting::new(variable, fault))?,
            delay_seconds,
        }))
    }

    fn webhook_key(&self, variable: &str) -> Result<Option<Key>, BadSetting> {
        let Some(text) = secret::optional(variable, self.0)? else {
            return Ok(None);
        };
        match text
            .strip_prefix("whsec_")
            .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
        {
            Some(bytes) if bytes.len() >= 24 => Ok(Some(Key::new(&bytes))),
            _ => Err(BadSetting::new(
                variable,
                "must be whsec_ and then 24 or more random bytes in base64",
            )),
        }
    }

    /// The shop holds some of these and the edge others, and neither should gain the other's
    /// powers.
    fn check_secrets_differ(&self) -> Result<(), BadSetting> {
        let mut seen: Vec<(String, String)> = Vec::new();
        for name in [
            "ADMIN_KEY",
            "SHOP_KEY",
            "EDGE_SECRET",
            "LINK_SECRET",
            "CHECKOUT_SECRET",
            "BUYER_SECRET",
        ] {
            let variable = format!("DOORBUSTER_{name}");
            let Some(value) = self.text(&variable) else {
                continue;
            };
            if let Some((twin, _)) = seen.iter().find(|(_, other)| *other == value) {
                return Err(BadSetting::new(
                    &variable,
                    format!("must differ from {twin}"),
                ));
            }
            seen.push((variable, value));
        }
        Ok(())
    }
}
