//! Which other sites may call the edge from a browser.

use doorbuster_shared::problem::{Code, Problem};

use super::reply::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller<'a> {
    /// One of this site's pages, or no browser at all.
    Own,
    Allowed(&'a str),
    Foreign(&'a str),
}

impl<'a> Caller<'a> {
    /// `calling_site` is the request's `Origin` header.
    pub fn identify(calling_site: Option<&'a str>, own_site: &str, allowed: &[String]) -> Self {
        let Some(site) = calling_site else {
            return Self::Own;
        };
        if site == own_site {
            Self::Own
        } else if allowed.iter().any(|one| one.eq_ignore_ascii_case(site)) {
            Self::Allowed(site)
        } else {
            Self::Foreign(site)
        }
    }

    /// Stops another site from acting with a shopper's cookie: all but a read is `forbidden`.
    pub fn check(self, method: &str) -> Result<(), Problem> {
        match self {
            Self::Foreign(site) if !matches!(method, "GET" | "HEAD") => Err(Problem::new(
                Code::Forbidden,
                format!("the Origin {site} is not in DOORBUSTER_ALLOWED_ORIGINS"),
            )),
            _ => Ok(()),
        }
    }

    /// Credentials are never allowed, so another site's script needs a bearer token to read
    /// anything personal.
    pub fn share(self, reply: Reply) -> Reply {
        let Self::Allowed(site) = self else {
            return reply;
        };
        reply
            .with("access-control-allow-origin", site)
            .with("access-control-expose-headers", "retry-after, x-request-id")
            .with("vary", "origin")
    }
}

pub fn preflight() -> Reply {
    Reply::empty(204)
        .with("access-control-allow-methods", "GET, POST, DELETE")
        .with(
            "access-control-allow-headers",
            "authorization, content-type",
        )
        .with("access-control-max-age", "7200")
}
