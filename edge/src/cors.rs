//! Which other sites may call the edge from a browser.

use doorbuster_shared::problem::{Code, Problem};

use crate::reply::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller<'a> {
    /// One of this site's pages, or no browser at all.
    Own,
    Allowed(&'a str),
    Foreign(&'a str),
}

impl<'a> Caller<'a> {
    pub fn identify(origin: Option<&'a str>, site: &str, allowed: &[String]) -> Self {
        match origin {
            Some(origin) if origin == site => Self::Own,
            Some(origin) if allowed.iter().any(|one| one.eq_ignore_ascii_case(origin)) => {
                Self::Allowed(origin)
            }
            Some(origin) => Self::Foreign(origin),
            None => Self::Own,
        }
    }

    /// Stops another site from acting with a shopper's cookie.
    pub fn check(self, method: &str) -> Result<(), Problem> {
        match self {
            Self::Foreign(origin) if !matches!(method, "GET" | "HEAD") => Err(Problem::new(
                Code::Forbidden,
                format!("the Origin {origin} is not in DOORBUSTER_ALLOWED_ORIGINS"),
            )),
            _ => Ok(()),
        }
    }

    /// Credentials are never allowed, so another site's script needs a bearer token to read
    /// anything personal.
    pub fn share(self, reply: Reply) -> Reply {
        let Self::Allowed(origin) = self else {
            return reply;
        };
        reply
            .with("access-control-allow-origin", origin)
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
