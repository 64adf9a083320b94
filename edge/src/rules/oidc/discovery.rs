//! What a provider publishes about itself, as in OpenID Connect Discovery 1.0.

use std::net::Ipv4Addr;

use doorbuster_shared::{input::Invalid, values::WebUrl};
use serde::Deserialize;

use super::{Client, quote};

/// Its only prompts are `none`, `consent` and `select_account`, and it does not publish that.
const GOOGLE: &str = "https://accounts.google.com";

#[derive(Debug, Default, Deserialize)]
pub struct Metadata {
    pub issuer: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    pub jwks_uri: String,
    pub userinfo_endpoint: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    prompt_values_supported: Option<Vec<String>>,
    #[serde(default)]
    authorization_response_iss_parameter_supported: bool,
}

pub fn url(client: &Client) -> String {
    format!("{}/.well-known/openid-configuration", client.issuer)
}

/// An issuer as an operator types it, without the slash that it may end in.
pub fn issuer(text: &str) -> Result<String, Invalid> {
    if text.contains('?') || !(is_https(text) || is_loopback(text)) {
        let fault = "must be an https:// address with no query; http:// is only for loopback";
        return Err(Invalid(fault.into()));
    }
    Ok(text.trim_end_matches('/').into())
}

/// An address's host, with its port.
pub fn host_of(url: &str) -> &str {
    let (_scheme, rest) = url.split_once("://").unwrap_or_default();
    rest.split(['/', '?']).next().unwrap_or_default()
}

impl Metadata {
    /// It fails unless the document is this issuer's, and offers a safe way to do all that is needed.
    pub fn parse(json: &str, client: &Client) -> Result<Self, String> {
        let metadata: Self = serde_json::from_str(json)
            .map_err(|error| format!("its discovery document cannot be read: {error}"))?;
        if metadata.issuer.trim_end_matches('/') != client.issuer {
            let own_name = quote(&metadata.issuer);
            return Err(format!(
                "it calls itself {own_name}, which is not DOORBUSTER_OIDC_ISSUER"
            ));
        }
        let endpoints = [
            &metadata.authorization_endpoint,
            &metadata.token_endpoint,
            &metadata.jwks_uri,
        ];
        for url in endpoints.into_iter().chain(&metadata.userinfo_endpoint) {
            let is_local = is_loopback(url) && is_loopback(&client.issuer);
            if !is_https(url) && !is_local {
                return Err(format!("its endpoint {} is not https", quote(url)));
            }
        }
        if !metadata.takes_basic() && !metadata.takes("client_secret_post") {
            return Err("it takes neither client_secret_basic nor client_secret_post".into());
        }
        Ok(metadata)
    }

    /// Whether the client's secret goes in a header, which is the standard's default.
    pub fn takes_basic(&self) -> bool {
        self.token_endpoint_auth_methods_supported.is_none() || self.takes("client_secret_basic")
    }

    fn takes(&self, method: &str) -> bool {
        let mut methods = self.token_endpoint_auth_methods_supported.iter().flatten();
        methods.any(|listed| listed == method)
    }

    /// The `prompt` that keeps the provider from silently answering with its last user.
    pub fn prompt_after_log_out(&self) -> &'static str {
        let prompts = self.prompt_values_supported.as_deref().unwrap_or_default();
        let lists = |prompt: &str| prompts.iter().any(|listed| listed == prompt);
        if self.issuer == GOOGLE || (lists("select_account") && !lists("login")) {
            "select_account"
        } else {
            "login"
        }
    }

    /// Checks the `iss` that a shopper came back with, as in RFC 9207.
    pub fn check_sender(&self, stated: Option<&str>) -> Result<(), String> {
        match stated {
            Some(issuer) if issuer == self.issuer => Ok(()),
            None if !self.authorization_response_iss_parameter_supported => Ok(()),
            _ => Err("a shopper came back without its `iss`".into()),
        }
    }
}

/// Whether every parser finds the same host in it, and a header can hold it.
fn is_plain(url: &str) -> bool {
    url.parse::<WebUrl>().is_ok()
        && url.is_ascii()
        && !url.contains(['#', '\\'])
        && !host_of(url).contains('@')
}

fn is_https(url: &str) -> bool {
    is_plain(url) && url.starts_with("https://")
}

fn is_loopback(url: &str) -> bool {
    let host = host_of(url);
    let with_port = host.rsplit_once(':');
    let with_port = with_port.filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = with_port.map_or(host, |(name, _)| name);
    let is_own_address = name.parse().is_ok_and(|it: Ipv4Addr| it.is_loopback());
    is_plain(url) && (is_own_address || matches!(name, "localhost" | "[::1]"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::client;
    use super::*;

    fn parse(issuer: &str, field: &str, value: Value) -> Result<Metadata, String> {
        let mut document = json!({
            "issuer": issuer, "authorization_endpoint": "https://id.example/auth?tenant=1",
            "token_endpoint": "https://id.example/token", "jwks_uri": "https://id.example/keys",
        });
        document[field] = value;
        Metadata::parse(&document.to_string(), &client(issuer))
    }

    #[test]
    fn plain_http_is_only_for_loopback() {
        for good in ["http://127.0.0.1:9", "http://localhost", "http://[::1]:9/a"] {
            assert_eq!(issuer(good).unwrap(), good);
        }
        assert_eq!(issuer("https://a.example/").unwrap(), "https://a.example");
        for bad in [
            "id.example",
            "http://id.example",
            "http://127.0.0.1.id.example",
            "http://localhost:1@id.example",
            "https://id.example?a",
            "https://id.example#a",
        ] {
            assert!(issuer(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_document_must_be_the_issuers_and_safe_to_follow() {
        let issuer = "https://id.example";
        assert!(parse(issuer, "issuer", json!("https://id.example/")).is_ok());
        for (field, value) in [
            ("issuer", json!("https://id.example/other")),
            ("token_endpoint", json!("http://id.example/token")),
            ("jwks_uri", json!("http://127.0.0.1/keys")),
            ("jwks_uri", Value::Null),
            ("userinfo_endpoint", json!("http://id.example/me")),
            ("authorization_endpoint", json!("javascript:x")),
            ("token_endpoint_auth_methods_supported", json!(["none"])),
        ] {
            assert!(parse(issuer, field, value).is_err(), "{field}");
        }
    }

    #[test]
    fn the_prompt_after_a_log_out_is_one_that_the_provider_has() {
        for (issuer, listed, prompt) in [
            ("https://id.example", Value::Null, "login"),
            (GOOGLE, Value::Null, "select_account"),
            (
                "https://id.example",
                json!(["select_account"]),
                "select_account",
            ),
            (
                "https://id.example",
                json!(["select_account", "login"]),
                "login",
            ),
        ] {
            let metadata = parse(issuer, "prompt_values_supported", listed).unwrap();
            assert_eq!(metadata.prompt_after_log_out(), prompt);
        }
    }
}
