//! Cloudflare Turnstile: what to ask of `siteverify`, and what its answer means. Anything but a
//! clear yes is a no.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::shopper::TurnstileWidget;
use doorbuster_shared::values::TurnstileToken;
use serde::Deserialize;

pub const DEFAULT_URL: &str = "https://challenges.cloudflare.com";

/// What the pages' widget calls itself. `pages/state/challenge.js` has it too.
const ACTION: &str = "doorbuster";
/// Cloudflare's published secret for trying a set-up. It passes any token, and its answers name a
/// made-up host.
const ALWAYS_PASSES: &str = "1x0000000000000000000000000000000AA";
/// Refusals of the edge's own request, which no other token would mend.
const SET_UP_FAULTS: [&str; 4] = [
    "missing-input-secret",
    "invalid-input-secret",
    "invalid-parsed-secret",
    "bad-request",
];

pub struct Turnstile {
    /// With no slash at the end.
    pub url: String,
    pub site_key: String,
    pub secret: String,
}

/// A request to `siteverify`: the address to post to, and the form.
pub struct Question {
    pub url: String,
    pub form: String,
}

#[derive(Deserialize)]
struct Verdict {
    success: bool,
    #[serde(default, rename = "error-codes")]
    error_codes: Vec<String>,
    hostname: Option<String>,
    action: Option<String>,
}

impl Turnstile {
    pub fn widget(&self) -> TurnstileWidget {
        TurnstileWidget {
            site_key: self.site_key.clone(),
            script_url: format!("{}/turnstile/v0/api.js", self.url),
        }
    }

    #[deprecated = "use `siteverify`"]
    pub fn question(&self, token: &TurnstileToken, address: Option<&str>) -> (String, String) {
        let Question { url, form } = self.siteverify(token.as_str(), address);
        (url, form)
    }

    /// `address` is that of the shopper who earned the token.
    pub fn siteverify(&self, token: &str, address: Option<&str>) -> Question {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("secret", &self.secret);
        form.append_pair("response", token);
        if let Some(address) = address {
            form.append_pair("remoteip", address);
        }
        Question {
            url: format!("{}/turnstile/v0/siteverify", self.url),
            form: form.finish(),
        }
    }

    /// `body` is `None` if no answer came. `sites` are those on whose pages a token may have been
    /// earned.
    ///
    /// The refusal is `challenge_failed` if the fault is the token's, and `busy` if it is
    /// Cloudflare's or this edge's.
    pub fn judge<'a>(
        &self,
        body: Option<&str>,
        sites: impl Iterator<Item = &'a str>,
    ) -> Result<(), Problem> {
        let Some(verdict) = body.and_then(|body| serde_json::from_str::<Verdict>(body).ok()) else {
            return Err(unchecked("Turnstile is not answering"));
        };
        if !verdict.success {
            return Err(verdict.refusal());
        }
        if self.secret == ALWAYS_PASSES {
            return Ok(());
        }
        verdict.check_source(sites)
    }
}

impl Verdict {
    /// What a no means for the shopper, by whose fault it is.
    fn refusal(&self) -> Problem {
        let has_code = |wanted: &str| self.error_codes.iter().any(|code| code == wanted);
        let codes = self.error_codes.join(", ");
        if SET_UP_FAULTS.into_iter().any(has_code) {
            unchecked(&format!(
                "Turnstile refuses this edge ({codes}): check DOORBUSTER_TURNSTILE_SECRET"
            ))
        } else if has_code("internal-error") {
            unchecked("Turnstile is not answering")
        } else {
            failed(&format!("Turnstile refused the token ({codes})"))
        }
    }

    /// One widget can serve several hosts and forms, and a token from any of them is genuine.
    fn check_source<'a>(&self, mut sites: impl Iterator<Item = &'a str>) -> Result<(), Problem> {
        let hostname = self.hostname.as_deref().unwrap_or_default();
        if !sites.any(|site| host_of(site).eq_ignore_ascii_case(hostname)) {
            let cause = format!(
                "the token is from the host {hostname:?}, \
                 not this site or one in DOORBUSTER_ALLOWED_ORIGINS"
            );
            return Err(failed(&cause));
        }
        match self.action.as_deref() {
            // A shop's own widget need not name an action.
            None | Some("" | ACTION) => Ok(()),
            Some(action) => Err(failed(&format!(
                "the token is for the action {action:?}, not {ACTION:?}"
            ))),
        }
    }
}

/// A site without its scheme and port.
fn host_of(site: &str) -> &str {
    let host = site.split_once("://").map_or(site, |(_, host)| host);
    host.rsplit_once(':')
        .filter(|(_, port)| !port.ends_with(']'))
        .map_or(host, |(host, _)| host)
}

pub fn failed(cause: &str) -> Problem {
    Problem::new(Code::ChallengeFailed, cause)
}

fn unchecked(cause: &str) -> Problem {
    let mut problem = Problem::new(Code::Busy, format!("{cause}; ask again with a new token"));
    problem.extra.challenge_unavailable = Some(true);
    problem.extra.challenge_spent = Some(true);
    problem.retry_after(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(secret: &str, body: Option<&str>) -> Option<Code> {
        let turnstile = Turnstile {
            url: DEFAULT_URL.into(),
            site_key: "k".into(),
            secret: secret.into(),
        };
        let sites = ["https://a.example:8443", "https://Shop.example"];
        turnstile
            .judge(body, sites.into_iter())
            .err()
            .map(|problem| problem.code)
    }

    #[test]
    fn a_refusal_says_when_turnstile_could_not_check_the_token() {
        let turnstile = Turnstile {
            url: DEFAULT_URL.into(),
            site_key: "key".into(),
            secret: "secret".into(),
        };
        for (code, expected) in [
            ("internal-error", Some(true)),
            ("invalid-input-secret", Some(true)),
            ("invalid-input-response", None),
        ] {
            let body = format!(r#"{{"success": false, "error-codes": ["{code}"]}}"#);
            let refusal = turnstile.judge(Some(&body), [].into_iter()).unwrap_err();
            assert_eq!(refusal.extra.challenge_unavailable, expected, "{code}");
        }
    }

    #[test]
    fn only_a_clear_yes_for_this_site_passes() {
        let failed = Some(Code::ChallengeFailed);
        for (body, expected) in [
            (
                Some(
                    r#"{"success": true, "hostname": "a.example", "action": "doorbuster",
                        "error-codes": []}"#,
                ),
                None,
            ),
            (
                Some(r#"{"success": true, "hostname": "shop.example", "action": ""}"#),
                None,
            ),
            (
                Some(r#"{"success": true, "hostname": "a.example", "action": "newsletter"}"#),
                failed,
            ),
            (
                Some(r#"{"success": true, "hostname": "blog.a.example"}"#),
                failed,
            ),
            (Some(r#"{"success": true}"#), failed),
            (
                Some(r#"{"success": false, "error-codes": ["timeout-or-duplicate"]}"#),
                failed,
            ),
            (Some(r#"{"success": false}"#), failed),
            (
                Some(r#"{"success": false, "error-codes": ["invalid-input-secret"]}"#),
                Some(Code::Busy),
            ),
            (
                Some(r#"{"success": false, "error-codes": ["bad-request"]}"#),
                Some(Code::Busy),
            ),
            (
                Some(r#"{"success": false, "error-codes": ["internal-error"]}"#),
                Some(Code::Busy),
            ),
            (Some(r#"{"success": "true"}"#), Some(Code::Busy)),
            (Some("<html>"), Some(Code::Busy)),
            (None, Some(Code::Busy)),
        ] {
            assert_eq!(judge("s", body), expected, "{body:?}");
        }
    }

    #[test]
    fn cloudflares_testing_secret_works_on_any_host() {
        assert_eq!(
            judge(
                ALWAYS_PASSES,
                Some(r#"{"success": true, "hostname": "example.com"}"#)
            ),
            None
        );
    }

    #[test]
    fn a_token_cannot_add_fields_to_the_form() {
        let turnstile = Turnstile {
            url: DEFAULT_URL.into(),
            site_key: "k".into(),
            secret: "s".into(),
        };
        let Question { form, .. } = turnstile.siteverify("t&secret=x", Some("192.0.2.1"));
        assert_eq!(form, "secret=s&response=t%26secret%3Dx&remoteip=192.0.2.1");
    }
}
