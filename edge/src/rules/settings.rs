//! The Worker's variables and secrets, checked once for each isolate and again when one changes.

use std::num::NonZeroU32;

use doorbuster_shared::secret::{self, BadSetting, Key, Keyring};
use doorbuster_shared::shopper::{Look, Shop};
use doorbuster_shared::sign_in::SignInWays;
use doorbuster_shared::{input::Invalid, values::Name, values::WebUrl};

use super::cookies::MAX_DAYS;
use super::oidc::{Client, discovery};
use super::turnstile::{self, Turnstile};

const MAX_ORIGINS: usize = 64;
/// Of a client's id, its secret, or its scopes. Apple's secrets, which are JWTs, are the longest.
const CLIENT_TEXT_BYTES: usize = 2_000;

pub struct Settings {
    /// With no slash at the end.
    pub origin_urls: Vec<String>,
    pub edge_secret: String,
    pub link_keys: Keyring,
    pub buyer_keys: Keyring,
    /// The site that mails and Stripe lead back to, if not the one that a request names.
    pub edge_url: Option<String>,
    pub login_url: Option<String>,
    pub logout_url: Option<String>,
    /// The other sites whose pages may call the edge.
    pub allowed_origins: Vec<String>,
    pub address_limit: NonZeroU32,
    pub buyer_limit: NonZeroU32,
    /// Its `sign_in.email` is false here: only the origin knows that.
    pub shop: Shop,
    pub turnstile: Option<Turnstile>,
    pub sign_in: SignIn,
    pub oidc: Option<Client>,
}

/// For the sessions that the edge itself begins.
pub struct SignIn {
    pub session_days: u32,
    /// How many codes one address may ask for in 10 seconds, and how many it may try.
    pub limit: NonZeroU32,
    pub needs_turnstile: bool,
}

impl Settings {
    /// It fails on the first variable that is missing or bad, and names it.
    pub fn read(lookup: &impl Fn(&str) -> Option<String>) -> Result<Self, BadSetting> {
        let text = |variable: &str| lookup(variable).filter(|value| !value.trim().is_empty());
        let url = |variable: &str, url: &str| match url.trim().parse::<WebUrl>() {
            Ok(url) => Ok(url.to_string()),
            Err(fault) => Err(BadSetting::new(variable, fault)),
        };
        let urls = |variable: &str| -> Result<Vec<String>, BadSetting> {
            let list = text(variable).unwrap_or_default();
            list.split_terminator(',')
                .map(|one| url(variable, one.trim().trim_end_matches('/')))
                .collect()
        };
        let limit = |variable: &str, default: &str| {
            let value = text(variable).unwrap_or_else(|| default.into());
            value
                .parse()
                .map_err(|_| BadSetting::new(variable, "must be a whole number, 1 or more"))
        };

        let origin_urls = urls("DOORBUSTER_ORIGIN_URL")?;
        if !(1..=MAX_ORIGINS).contains(&origin_urls.len()) {
            return Err(BadSetting::new(
                "DOORBUSTER_ORIGIN_URL",
                format!("must list 1 to {MAX_ORIGINS} addresses"),
            ));
        }
        let turnstile = read_turnstile(&text)?;
        let login_url = optional(&text, "DOORBUSTER_LOGIN_URL", page)?;
        let sign_in = SignIn {
            session_days: optional(&text, "DOORBUSTER_SESSION_DAYS", days)?.unwrap_or(30),
            limit: limit("DOORBUSTER_LOGIN_LIMIT", "10")?,
            needs_turnstile: optional(&text, "DOORBUSTER_LOGIN_TURNSTILE", flag)?.unwrap_or(false),
        };
        if sign_in.needs_turnstile && turnstile.is_none() {
            return Err(BadSetting::new(
                "DOORBUSTER_LOGIN_TURNSTILE",
                "needs DOORBUSTER_TURNSTILE_SITE_KEY and DOORBUSTER_TURNSTILE_SECRET",
            ));
        }
        let oidc = read_client(&text)?;
        let provider_name = optional(&text, "DOORBUSTER_OIDC_NAME", str::parse::<Name>)?;
        let provider = oidc.as_ref().map(|client| match provider_name {
            Some(name) => name.to_string(),
            None => discovery::host_of(&client.issuer).into(),
        });
        let shop = Shop {
            name: optional(&text, "DOORBUSTER_SHOP_NAME", str::parse)?,
            logo_url: optional(&text, "DOORBUSTER_SHOP_LOGO_URL", str::parse)?,
            color: optional(&text, "DOORBUSTER_SHOP_COLOR", color)?,
            turnstile: turnstile.as_ref().map(Turnstile::widget),
            sign_in: SignInWays {
                login_url: login_url.clone(),
                email: false,
                turnstile: sign_in.needs_turnstile,
                provider,
            },
        };
        Ok(Self {
            shop,
            turnstile,
            origin_urls,
            edge_secret: secret::required("DOORBUSTER_EDGE_SECRET", lookup)?,
            link_keys: Keyring::from_settings("DOORBUSTER_LINK_SECRET", lookup)?,
            buyer_keys: Keyring::from_settings("DOORBUSTER_BUYER_SECRET", lookup)?,
            login_url,
            sign_in,
            oidc,
            edge_url: optional(&text, "DOORBUSTER_EDGE_URL", site)?,
            logout_url: optional(&text, "DOORBUSTER_LOGOUT_URL", page)?,
            allowed_origins: urls("DOORBUSTER_ALLOWED_ORIGINS")?,
            address_limit: limit("DOORBUSTER_ADDRESS_LIMIT", "600")?,
            buyer_limit: limit("DOORBUSTER_BUYER_LIMIT", "20")?,
        })
    }

    pub fn look(&self) -> Look {
        Look {
            name: self.shop.name.clone(),
            logo_url: self.shop.logo_url.clone(),
            color: self.shop.color.clone(),
        }
    }
}

fn optional<T>(
    text: &impl Fn(&str) -> Option<String>,
    variable: &str,
    parse: impl Fn(&str) -> Result<T, Invalid>,
) -> Result<Option<T>, BadSetting> {
    let Some(value) = text(variable) else {
        return Ok(None);
    };
    match parse(value.trim()) {
        Ok(parsed) => Ok(Some(parsed)),
        Err(fault) => Err(BadSetting::new(variable, fault)),
    }
}

fn flag(text: &str) -> Result<bool, Invalid> {
    text.parse()
        .map_err(|_| Invalid("must be true or false".into()))
}

fn days(text: &str) -> Result<u32, Invalid> {
    match text.parse() {
        Ok(days @ 1..=MAX_DAYS) => Ok(days),
        _ => Err(Invalid(format!(
            "must be a whole number from 1 to {MAX_DAYS}"
        ))),
    }
}

/// A page of the shop, to which shoppers are sent.
fn page(text: &str) -> Result<String, Invalid> {
    text.parse::<WebUrl>().map(|url| url.to_string())
}

/// The `#` may be left out, since it begins a comment in a `.env` file.
fn color(text: &str) -> Result<String, Invalid> {
    let hex = text.strip_prefix('#').unwrap_or(text);
    let is_hex = hex.len() == 6 && hex.bytes().all(|c| c.is_ascii_hexdigit());
    if !is_hex {
        return Err(Invalid("must be a colour such as #c2410c".into()));
    }
    Ok(format!("#{hex}"))
}

/// A scheme and a host, which can stand in a content security policy as they are.
fn site(text: &str) -> Result<String, Invalid> {
    let site = text.trim_end_matches('/').parse::<WebUrl>()?.to_string();
    let (_scheme, host) = site.split_once("://").unwrap_or_default();
    let is_host = host
        .bytes()
        .all(|c| c.is_ascii_alphanumeric() || b".-:".contains(&c));
    if !is_host {
        return Err(Invalid("must be a scheme and a host, with no path".into()));
    }
    Ok(site)
}

fn read_turnstile(text: &impl Fn(&str) -> Option<String>) -> Result<Option<Turnstile>, BadSetting> {
    let key = "DOORBUSTER_TURNSTILE_SITE_KEY";
    let secret = "DOORBUSTER_TURNSTILE_SECRET";
    let url = optional(text, "DOORBUSTER_TURNSTILE_URL", site)?
        .unwrap_or_else(|| turnstile::DEFAULT_URL.into());
    match (text(key), text(secret)) {
        (Some(site_key), Some(secret)) => Ok(Some(Turnstile {
            url,
            site_key,
            secret,
        })),
        (None, None) => Ok(None),
        (None, Some(_)) => Err(BadSetting::new(key, format!("must be set if {secret} is"))),
        (Some(_), None) => Err(BadSetting::new(secret, format!("must be set if {key} is"))),
    }
}

fn read_client(text: &impl Fn(&str) -> Option<String>) -> Result<Option<Client>, BadSetting> {
    let variables @ [issuer, id, secret] = [
        "DOORBUSTER_OIDC_ISSUER",
        "DOORBUSTER_OIDC_CLIENT_ID",
        "DOORBUSTER_OIDC_CLIENT_SECRET",
    ];
    let salt = secret::optional("DOORBUSTER_ID_SALT", text)?;
    let Some(one_set) = variables.into_iter().find(|name| text(name).is_some()) else {
        return Ok(None);
    };
    let required = |variable: &str, parse: fn(&str) -> Result<String, Invalid>| {
        optional(text, variable, parse)?
            .ok_or_else(|| BadSetting::new(variable, format!("must be set if {one_set} is")))
    };
    Ok(Some(Client {
        issuer: required(issuer, discovery::issuer)?,
        id: required(id, client_text)?,
        secret: required(secret, client_text)?,
        scopes: optional(text, "DOORBUSTER_OIDC_SCOPES", scopes)?
            .unwrap_or_else(|| "openid email profile".into()),
        salt: salt.map(|salt| Key::new(salt.as_bytes())),
    }))
}

fn client_text(text: &str) -> Result<String, Invalid> {
    if text.len() > CLIENT_TEXT_BYTES || text.contains(char::is_control) {
        let fault = format!("must be one line of at most {CLIENT_TEXT_BYTES} bytes");
        return Err(Invalid(fault));
    }
    Ok(text.into())
}

fn scopes(text: &str) -> Result<String, Invalid> {
    if !text.split(' ').any(|scope| scope == "openid") {
        let fault = "must have openid among them, with spaces between";
        return Err(Invalid(fault.into()));
    }
    client_text(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(changed: &str, value: &str) -> Result<Settings, BadSetting> {
        Settings::read(&|variable| match variable {
            _ if variable == changed => Some(value.into()),
            "DOORBUSTER_ORIGIN_URL" => Some("http://a.example/, http://b.example".into()),
            "DOORBUSTER_TURNSTILE_SITE_KEY" => Some("key".into()),
            "DOORBUSTER_OIDC_ISSUER" => Some("https://id.example/shop/".into()),
            "DOORBUSTER_OIDC_CLIENT_ID" => Some("shop".into()),
            _ if variable.ends_with("_SECRET") => Some("0123456789abcdef0123456789abcdef".into()),
            _ => None,
        })
    }

    #[test]
    fn defaults_and_lists_are_read() {
        let settings = read("", "").unwrap();
        assert_eq!(
            settings.origin_urls,
            ["http://a.example", "http://b.example"]
        );
        assert_eq!(
            (settings.address_limit.get(), settings.buyer_limit.get()),
            (600, 20)
        );
    }

    #[test]
    fn a_provider_is_called_by_its_host_unless_it_is_named() {
        let called = |name| {
            read("DOORBUSTER_OIDC_NAME", name)
                .unwrap()
                .shop
                .sign_in
                .provider
        };
        assert_eq!(called("").unwrap(), "id.example");
        assert_eq!(called("Club").unwrap(), "Club");
    }

    #[test]
    fn a_bad_value_is_refused_by_its_name() {
        for (variable, value) in [
            ("DOORBUSTER_ORIGIN_URL", ""),
            ("DOORBUSTER_LINK_SECRET", ""),
            ("DOORBUSTER_BUYER_SECRET_ALT", "short"),
            ("DOORBUSTER_LOGIN_URL", "javascript:x"),
            ("DOORBUSTER_LOGOUT_URL", "javascript:x"),
            ("DOORBUSTER_BUYER_LIMIT", "0"),
            ("DOORBUSTER_SHOP_COLOR", "red; x"),
            ("DOORBUSTER_SHOP_LOGO_URL", "logo.png"),
            ("DOORBUSTER_TURNSTILE_SITE_KEY", ""),
            ("DOORBUSTER_TURNSTILE_SECRET", ""),
            ("DOORBUSTER_TURNSTILE_URL", "https://a.example;script-src"),
            ("DOORBUSTER_EDGE_URL", "https://a.example/sale"),
            ("DOORBUSTER_SESSION_DAYS", "0"),
            ("DOORBUSTER_SESSION_DAYS", "401"),
            ("DOORBUSTER_LOGIN_LIMIT", "0"),
            ("DOORBUSTER_LOGIN_TURNSTILE", "yes"),
            ("DOORBUSTER_ID_SALT", "short"),
            ("DOORBUSTER_OIDC_ISSUER", ""),
            ("DOORBUSTER_OIDC_ISSUER", "http://id.example"),
            ("DOORBUSTER_OIDC_CLIENT_ID", ""),
            ("DOORBUSTER_OIDC_CLIENT_SECRET", ""),
            ("DOORBUSTER_OIDC_SCOPES", "openid,email"),
        ] {
            assert_eq!(read(variable, value).err().unwrap().variable, variable);
        }
    }
}
