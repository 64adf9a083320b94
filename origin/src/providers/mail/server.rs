//! An SMTP server's URL, in the form that lettre documents.

use std::net::IpAddr;

use lettre::transport::smtp::extension::ClientId;
use lettre::transport::smtp::{SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT};
use percent_encoding::percent_decode_str;
use url::Url;

const FORM: &str = "must look like smtps://user:password@host, or \
                    smtp://user:password@host:587?tls=required, with the signs in the user and the \
                    password percent-encoded";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encryption {
    None,
    /// By STARTTLS, or not at all.
    Upgraded,
    FromTheStart,
}

/// It has no `Debug`, and shows as its host and port, so its password cannot end up in a log.
#[derive(Clone)]
pub struct Server {
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) encryption: Encryption,
    /// The user and the password.
    pub(super) credentials: Option<(String, String)>,
    /// What the origin calls itself in `EHLO`: the URL's path.
    pub(super) hello_name: ClientId,
}

impl std::str::FromStr for Server {
    type Err = &'static str;

    /// A password always gets TLS, unless the server is on loopback.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).ok().filter(|url| url.fragment().is_none());
        let url = url.ok_or(FORM)?;
        let host = url.host_str().ok_or(FORM)?.trim_matches(['[', ']']);
        let decoded = |part| percent_decode_str(part).decode_utf8().map_err(|_| FORM);
        let credentials = match (url.username(), url.password()) {
            ("", None) => None,
            (user, Some(password)) => Some((decoded(user)?.into(), decoded(password)?.into())),
            (_, None) => return Err(FORM),
        };
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let needs_tls = credentials.is_some() && !is_loopback;
        let (encryption, usual_port) = match (url.scheme(), url.query()) {
            ("smtps", None | Some("tls=required")) => (Encryption::FromTheStart, SUBMISSIONS_PORT),
            ("smtp", None) if !needs_tls => (Encryption::None, SMTP_PORT),
            ("smtp", None | Some("tls=required")) => (Encryption::Upgraded, SUBMISSION_PORT),
            _ => return Err(FORM),
        };
        Ok(Self {
            host: host.into(),
            port: url.port().unwrap_or(usual_port),
            encryption,
            credentials,
            hello_name: match url.path().trim_matches('/') {
                "" => ClientId::default(),
                name => ClientId::Domain(name.into()),
            },
        })
    }
}

impl std::fmt::Display for Server {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::Encryption::*;
    use super::*;

    #[test]
    fn a_password_goes_in_the_clear_only_to_loopback() {
        for (url, encryption, port) in [
            ("smtp://relay.example", None, 25),
            ("smtp://a:b@127.0.0.1:1025", None, 1025),
            ("smtp://a:b@[::1]:1025", None, 1025),
            ("smtp://a:b@relay.example", Upgraded, 587),
            ("smtp://a:b@localhost.example:25", Upgraded, 25),
            ("smtp://localhost?tls=required", Upgraded, 587),
            ("smtps://a:b@relay.example", FromTheStart, 465),
        ] {
            let server: Server = url.parse().unwrap();
            assert_eq!(
                (server.encryption, server.port),
                (encryption, port),
                "{url}"
            );
        }
        let server: Server = "smtps://a%40b:c%23d@relay.example".parse().unwrap();
        assert_eq!(server.credentials, Some(("a@b".into(), "c#d".into())));
    }

    #[test]
    fn anything_else_is_refused() {
        for url in [
            "relay.example:25",
            "https://relay.example",
            "smtp://a@relay.example",
            "smtp://a:1#b@relay.example",
            "smtp://a:b@relay.example?tls=opportunistic",
        ] {
            assert!(url.parse::<Server>().is_err(), "{url}");
        }
    }
}
