//! Cloudflare Turnstile: what to ask of `siteverify`, and what its answer means. Anything but a clear yes is a no.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::shopper::TurnstileWidget;
use doorbuster_shared::values::TurnstileToken;
use serde::Deserialize;

pub const DEFAULT_URL: &str = "https://challenges.cloudflare.com";

pub struct Turnstile {
    /// With no slash at the end.
    pub url: String,
    pub site_key: String,
    pub secret: String,
}

#[derive(Deserialize)]
struct Verdict {
    success: bool,
    #[serde(default, rename = "error-codes")]
    error_codes: Vec<String>,
}

impl Turnstile {
    pub fn widget(&self) -> TurnstileWidget {
        TurnstileWidget { site_key: self.site_key.clone(), script_url: format!("{}/turnstile/v0/api.js", self.url) }
    }

    /// The address to post to, and the form.
    pub fn question(&self, token: &TurnstileToken, address: Option<&str>) -> (String, String) {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("secret", &self.secret).append_pair("response", token.as_str());
        form.extend_pairs(address.map(|address| ("remoteip", address)));
        (format!("{}/turnstile/v0/siteverify", self.url), form.finish())
    }
}

pub fn failed(cause: &str) -> Problem {
    Problem::new(Code::ChallengeFailed, cause)
}

/// `body` is `None` if no answer came.
pub fn judge(body: Option<&str>) -> Result<(), Problem> {
    match body.and_then(|body| serde_json::from_str::<Verdict>(body).ok()) {
        Some(Verdict { success: true, .. }) => Ok(()),
        Some(Verdict { error_codes, .. }) if error_codes.iter().all(|code| code != "internal-error") => {
            Err(failed(&format!("Turnstile refused the token ({})", error_codes.join(", "))))
        }
        _ => {
            let mut problem = Problem::new(Code::Busy, "Turnstile is not answering; ask again with a new token");
            problem.extra.challenge_spent = Some(true);
            Err(problem.retry_after(1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_yes_passes() {
        for (body, expected) in [
            (Some(r#"{"success": true, "hostname": "a.example", "error-codes": []}"#), None),
            (Some(r#"{"success": false, "error-codes": ["timeout-or-duplicate"]}"#), Some(Code::ChallengeFailed)),
            (Some(r#"{"success": false}"#), Some(Code::ChallengeFailed)),
            (Some(r#"{"success": false, "error-codes": ["internal-error"]}"#), Some(Code::Busy)),
            (Some(r#"{"success": "true"}"#), Some(Code::Busy)),
            (Some("<html>"), Some(Code::Busy)),
            (None, Some(Code::Busy)),
        ] {
            assert_eq!(judge(body).err().map(|problem| problem.code), expected, "{body:?}");
        }
    }

    #[test]
    fn a_token_cannot_add_fields_to_the_form() {
        let turnstile = Turnstile { url: DEFAULT_URL.into(), site_key: "k".into(), secret: "s".into() };
        let (_, form) = turnstile.question(&"t&secret=x".parse().unwrap(), Some("192.0.2.1"));
        assert_eq!(form, "secret=s&response=t%26secret%3Dx&remoteip=192.0.2.1");
    }
}
