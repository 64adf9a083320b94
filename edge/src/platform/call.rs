//! One request to the edge, with all that is at hand to answer it.

use std::rc::Rc;

use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::visit::{Language, Visit};
use doorbuster_shared::{problem::Problem, timestamp::Timestamp};
use worker::web_sys::Request;
use worker::{Context, Env};

use super::host::{self, RequestHeader};
use super::isolate::Isolate;
use crate::rules::{route::Target, session, settings::Settings};

pub struct Call<'a> {
    pub isolate: &'a Rc<Isolate>,
    pub env: &'a Env,
    pub context: &'a Context,
    pub request: &'a Request,
    pub method: &'a str,
    pub target: &'a Target<'a>,
}

impl Call<'_> {
    pub fn settings(&self) -> &Settings {
        &self.isolate.settings
    }

    pub fn is_post(&self) -> bool {
        self.method == "POST"
    }

    pub fn is_read(&self) -> bool {
        matches!(self.method, "GET" | "HEAD")
    }

    pub fn header(&self, name: RequestHeader) -> Option<String> {
        host::request_header(self.request, name)
    }

    /// The client's IP address, as Cloudflare or a proxy states it.
    pub fn address(&self) -> Option<String> {
        self.header(RequestHeader::Address)
    }

    /// Who is asking, or `unauthorized`. It counts against no throttle.
    pub fn session(&self, now: Timestamp) -> Result<Session, Problem> {
        let authorization = self.header(RequestHeader::Authorization);
        let cookies = || self.header(RequestHeader::Cookie);
        let keys = &self.settings().buyer_keys;
        session::authenticate(authorization.as_deref(), cookies, keys, now)
    }

    /// What a mail or a checkout needs to know of this request. It is `None` only for a host too
    /// long to be one.
    pub fn visit(&self) -> Option<Visit> {
        let languages = self.header(RequestHeader::AcceptLanguage);
        let site = self.settings().edge_url.as_deref();
        Some(Visit {
            language: Language::preferred(&languages.unwrap_or_default()),
            site: site.unwrap_or(self.target.site).parse().ok()?,
        })
    }

    /// The buyer, with this visit.
    pub fn visitor(&self, buyer: &Buyer) -> Buyer {
        Buyer {
            visit: self.visit(),
            ..buyer.clone()
        }
    }

    /// Where the data centre's cache keeps this deployment's copy of `path`.
    pub fn cache_key(&self, path: &str) -> String {
        self.isolate.cache_space.key(self.target.site, path)
    }
}
