//! An answer as plain data.

use doorbuster_shared::input::to_json;
use doorbuster_shared::problem::{self, Problem};
use serde::Serialize;

const PAGE_POLICY: &str = "default-src 'none'; style-src 'self'; connect-src 'self'; \
    img-src 'self' https: http: data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Nearly every answer is personal or goes stale within seconds, so each is sent with
/// `Cache-Control: no-store` unless it has that header itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub status: u16,
    pub body: Option<(Format, String)>,
    pub headers: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Problem,
    Html,
}

impl Format {
    pub const fn content_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Problem => problem::CONTENT_TYPE,
            Self::Html => "text/html; charset=utf-8",
        }
    }
}

impl Reply {
    pub const fn empty(status: u16) -> Self {
        Self {
            status,
            body: None,
            headers: Vec::new(),
        }
    }

    pub fn json(status: u16, value: &impl Serialize) -> Self {
        Self::from_json_text(status, to_json(value))
    }

    pub fn from_json_text(status: u16, json: String) -> Self {
        let format = if status < 400 {
            Format::Json
        } else {
            Format::Problem
        };
        Self {
            body: Some((format, json)),
            ..Self::empty(status)
        }
    }

    /// `widget_site` is the one other site whose script and frame the page may load.
    pub fn page(html: String, widget_site: Option<&str>) -> Self {
        let widget = widget_site
            .map(|site| format!(" {site}; frame-src {site}"))
            .unwrap_or_default();
        let policy = format!("{PAGE_POLICY}; script-src 'self'{widget}");
        let page = Self {
            body: Some((Format::Html, html)),
            ..Self::empty(200)
        };
        page.with("content-security-policy", policy)
            .with("referrer-policy", "strict-origin-when-cross-origin")
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Adds to a refusal's JSON object. Any other body is left as it is.
    pub fn add_field(&mut self, name: &str, value: &str) {
        if let Some((Format::Problem, json)) = &mut self.body
            && let Some(fields) = json.trim_end().strip_suffix('}')
            && fields.contains(':')
        {
            *json = format!("{fields},{}:{}}}", to_json(&name), to_json(&value));
        }
    }

    pub fn text(&self) -> &str {
        self.body.as_ref().map_or("", |(_, text)| text)
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        let reply = Self::json(problem.status, &problem);
        match problem.extra.retry_after_seconds {
            Some(seconds) => reply.with("retry-after", seconds.to_string()),
            None if problem.status == 401 => reply.with("www-authenticate", "Bearer"),
            None => reply,
        }
    }
}
