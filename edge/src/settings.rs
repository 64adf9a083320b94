//! The Worker's variables and secrets, checked once for each isolate.

use std::num::NonZeroU32;

use doorbuster_shared::secret::{self, BadSetting, Keyring};
use doorbuster_shared::values::WebUrl;

const MAX_ORIGINS: usize = 64;

pub struct Settings {
    /// With no slash at the end.
    pub origin_urls: Vec<String>,
    pub edge_secret: String,
    pub link_keys: Keyring,
    pub buyer_keys: Keyring,
    pub login_url: Option<String>,
    pub allowed_origins: Vec<String>,
    pub address_limit: NonZeroU32,
    pub buyer_limit: NonZeroU32,
}

impl Settings {
    pub fn read(lookup: &impl Fn(&str) -> Option<String>) -> Result<Self, BadSetting> {
        let text = |variable: &str| lookup(variable).filter(|value| !value.trim().is_empty());
        let url = |variable: &str, url: &str| match url.trim().parse::<WebUrl>() {
            Ok(url) => Ok(url.to_string()),
            Err(fault) => Err(BadSetting::new(variable, fault)),
        };
        let urls = |variable: &str| -> Result<Vec<String>, BadSetting> {
            let list = text(variable).unwrap_or_default();
            list.split_terminator(',').map(|one| url(variable, one.trim().trim_end_matches('/'))).collect()
        };
        let limit = |variable: &str, default: &str| {
            let value = text(variable).unwrap_or_else(|| default.into());
            value.parse().map_err(|_| BadSetting::new(variable, "must be a whole number, 1 or more"))
        };

        let origin_urls = urls("DOORBUSTER_ORIGIN_URL")?;
        if !(1..=MAX_ORIGINS).contains(&origin_urls.len()) {
            return Err(BadSetting::new("DOORBUSTER_ORIGIN_URL", format!("must list 1 to {MAX_ORIGINS} addresses")));
        }
        Ok(Self {
            origin_urls,
            edge_secret: secret::required("DOORBUSTER_EDGE_SECRET", lookup)?,
            link_keys: Keyring::from_settings("DOORBUSTER_LINK_SECRET", lookup)?,
            buyer_keys: Keyring::from_settings("DOORBUSTER_BUYER_SECRET", lookup)?,
            login_url: text("DOORBUSTER_LOGIN_URL").map(|value| url("DOORBUSTER_LOGIN_URL", &value)).transpose()?,
            allowed_origins: urls("DOORBUSTER_ALLOWED_ORIGINS")?,
            address_limit: limit("DOORBUSTER_ADDRESS_LIMIT", "600")?,
            buyer_limit: limit("DOORBUSTER_BUYER_LIMIT", "20")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(changed: &str, value: &str) -> Result<Settings, BadSetting> {
        Settings::read(&|variable| match variable {
            _ if variable == changed => Some(value.into()),
            "DOORBUSTER_ORIGIN_URL" => Some("http://a.example/, http://b.example".into()),
            _ if variable.ends_with("_SECRET") => Some("0123456789abcdef0123456789abcdef".into()),
            _ => None,
        })
    }

    #[test]
    fn defaults_and_lists_are_read() {
        let settings = read("", "").unwrap();
        assert_eq!(settings.origin_urls, ["http://a.example", "http://b.example"]);
        assert_eq!((settings.address_limit.get(), settings.buyer_limit.get()), (600, 20));
    }

    #[test]
    fn a_bad_value_is_refused_by_its_name() {
        for (variable, value) in [
            ("DOORBUSTER_ORIGIN_URL", ""),
            ("DOORBUSTER_LINK_SECRET", ""),
            ("DOORBUSTER_BUYER_SECRET_ALT", "short"),
            ("DOORBUSTER_LOGIN_URL", "javascript:x"),
            ("DOORBUSTER_BUYER_LIMIT", "0"),
        ] {
            assert_eq!(read(variable, value).err().unwrap().variable, variable);
        }
    }
}
