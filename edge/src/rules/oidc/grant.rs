//! The trade of a code for tokens, at the provider's token endpoint.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;

use super::{Client, Failure, discovery::Metadata, form, quote, redirect_uri};

/// Microsoft's are among the longest, at about 2,000.
pub const CODE_BYTES: usize = 8_192;

pub struct Question {
    /// The `Authorization` header, unless the form has the client's secret.
    pub authorization: Option<String>,
    pub form: String,
}

#[derive(Deserialize)]
pub struct Tokens {
    pub id_token: String,
    pub access_token: Option<String>,
}

#[derive(Default, Deserialize)]
struct Refusal {
    error: String,
    error_description: Option<String>,
}

pub fn question(
    client: &Client,
    metadata: &Metadata,
    site: &str,
    code: &str,
    verifier: &str,
) -> Question {
    let redirect_uri = redirect_uri(site);
    let mut fields = vec![
        ("grant_type", "authorization_code"),
        ("code", code),
        ("redirect_uri", &redirect_uri),
        ("code_verifier", verifier),
    ];
    let authorization = metadata.takes_basic().then(|| basic(client));
    if authorization.is_none() {
        fields.push(("client_id", &client.id));
        fields.push(("client_secret", &client.secret));
    }
    Question {
        authorization,
        form: form(&fields),
    }
}

/// RFC 6749 has both parts escaped as in a form, unlike plain HTTP Basic.
fn basic(client: &Client) -> String {
    let escape = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let pair = format!("{}:{}", escape(&client.id), escape(&client.secret));
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

/// The failure is `Expired` only if the provider accepted the client, and refused the code.
pub fn read_answer(status: u16, body: &str) -> Result<Tokens, Failure> {
    if status == 200 {
        // The parser's own words could quote a token.
        return serde_json::from_str(body)
            .map_err(|_| Failure::Unavailable("its token endpoint gave no ID token".into()));
    }
    let refusal: Refusal = serde_json::from_str(body).unwrap_or_default();
    if refusal.error == "invalid_grant" {
        return Err(Failure::Expired);
    }
    let description = refusal.error_description.unwrap_or_default();
    let words = quote(format!("{} {description}", refusal.error).trim());
    let is_about_client = matches!(&*refusal.error, "invalid_client" | "unauthorized_client");
    Err(Failure::Unavailable(if is_about_client || status == 401 {
        format!("it refuses DOORBUSTER_OIDC_CLIENT_ID or DOORBUSTER_OIDC_CLIENT_SECRET: {words}")
    } else {
        format!("its token endpoint answered {status} {words}")
    }))
}

#[cfg(test)]
mod tests {
    use super::super::client;
    use super::*;

    #[test]
    fn the_secret_is_escaped_before_it_is_encoded() {
        let expected = format!("Basic {}", BASE64_STANDARD.encode("shop:a%2Bb%3Ac"));
        assert_eq!(basic(&client("https://id.example")), expected);
    }
}
