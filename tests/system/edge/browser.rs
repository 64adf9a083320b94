//! As much of a browser as signing in takes: cookies, and one step of a navigation.

use std::collections::BTreeMap;

use harness::{Answer, Api};
use reqwest::{RequestBuilder, Url};
use serde_json::Value;

#[derive(Clone)]
pub struct Browser {
    api: Api,
    /// By path and name. As in a real one, every port of a host shares them.
    pub cookies: BTreeMap<(String, String), String>,
    /// The one that the last step's address had.
    pub reference: Option<String>,
}

impl Browser {
    pub fn new(api: &Api) -> Self {
        Self {
            api: api.clone(),
            cookies: BTreeMap::new(),
            reference: None,
        }
    }

    /// A whole address, or one on the edge.
    fn resolve(&self, address: &str) -> Url {
        let edge = Url::parse(self.api.env.get("EDGE_URL")).unwrap();
        let url = edge.join(address).unwrap();
        assert_eq!(url.host_str(), Some("127.0.0.1"), "{url} is not the test's");
        url
    }

    pub async fn get(&mut self, address: &str) -> Answer {
        self.send(self.api.client.get(self.resolve(address))).await
    }

    pub async fn submit(&mut self, address: &str, form: &[(&str, &str)]) -> Answer {
        let request = self.api.client.post(self.resolve(address));
        self.send(request.form(form)).await
    }

    pub async fn send(&mut self, request: RequestBuilder) -> Answer {
        let request_copy = request.try_clone().unwrap().build().unwrap();
        let cookies = self.cookies.iter();
        let cookies: Vec<_> = cookies
            .filter(|((path, _), _)| request_copy.url().path().starts_with(path))
            .map(|((_, name), value)| format!("{name}={value}"))
            .collect();
        let answer = Answer::of(request.header("cookie", cookies.join("; "))).await;
        for line in answer.headers.get_all("set-cookie") {
            self.keep(line.to_str().unwrap());
        }
        answer
    }

    fn keep(&mut self, line: &str) {
        let mut parts = line.split("; ").filter_map(|part| part.split_once('='));
        let (name, value) = parts.next().unwrap();
        assert!(name.len() + value.len() < 4_096, "a browser drops {name}");
        let path = parts.find(|(name, _)| name.eq_ignore_ascii_case("path"));
        let key = (path.unwrap().1.into(), name.into());
        match value {
            "" => self.cookies.remove(&key),
            _ => self.cookies.insert(key, value.into()),
        };
    }

    /// Where this address redirects to, less the reference of a failure.
    pub async fn step(&mut self, address: &str) -> String {
        let answer = self.get(address).await;
        assert!(matches!(answer.status, 302 | 303), "{address}: {answer:?}");
        let mut parts = answer.header("location").split("&reference=");
        let location = parts.next().unwrap().into();
        self.reference = parts.next().map(Into::into);
        location
    }

    pub async fn me(&mut self) -> Option<Value> {
        let answer = self.get("/api/me").await;
        (answer.status != 401).then(|| answer.is(200))
    }

    pub async fn log_out(&mut self) {
        let request = self.api.request("EDGE_URL", "DELETE /session");
        self.send(request).await.is(204);
    }
}

pub fn parameter(url: &str, wanted: &str) -> Option<String> {
    let url = Url::parse(url).unwrap();
    let found = url.query_pairs().find(|(name, _)| name == wanted);
    found.map(|(_, value)| value.into())
}
