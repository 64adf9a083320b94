//! What a version offers to the programs around it, found by asking the running system.

mod commands;
mod document;
mod settings;
pub mod tour;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use harness::{World, eventually, mock::Mock};
use serde_json::Value;

use crate::clock::Clock;
use crate::rig::{Rig, Version};

const OBSERVED: &str = "surface.tsv";
const DOCUMENT: &str = "openapi.json";

/// Label values that every tour produces. Most others come and go with timing.
const STEADY_LABEL_VALUES: [&str; 7] = [
    "total",
    "held",
    "sold",
    "available",
    "again",
    "link_expired",
    "delivered",
];

/// Subjects, such as a route or a command, each with facts of one word, such as a field or a flag.
#[derive(Clone, Default)]
pub struct Surface(BTreeMap<String, BTreeSet<String>>);

impl Surface {
    pub fn add(&mut self, subject: &str, facts: impl IntoIterator<Item = String>) {
        let words = facts.into_iter().map(|fact| fact.replace(' ', "_"));
        self.0.entry(subject.into()).or_default().extend(words);
    }

    pub fn facts(&self, subject: &str) -> impl Iterator<Item = &str> {
        self.0
            .get(subject)
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    /// What this has and `newer` lacks. Whatever `newer` has gained is fine.
    pub fn lost_in(&self, newer: &Self) -> Vec<String> {
        let mut lost = Vec::new();
        for (subject, facts) in &self.0 {
            match newer.0.get(subject) {
                Some(kept) => lost.extend(
                    facts
                        .difference(kept)
                        .map(|fact| format!("{subject}: {fact}")),
                ),
                None => lost.push(subject.clone()),
            }
        }
        // The edge refuses this by itself once its snapshot has caught up, and then has no id to give.
        lost.retain(|it| !it.ends_with("waitlist_full: x-request-id"));
        lost
    }

    /// A subject to a line, with its facts after a tab.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for (subject, facts) in &self.0 {
            let facts: Vec<&str> = facts.iter().map(String::as_str).collect();
            text += format!("{subject}\t{}", facts.join(" ")).trim_end();
            text.push('\n');
        }
        text
    }

    pub fn from_text(text: &str) -> Self {
        let mut surface = Self::default();
        for line in text.lines() {
            let (subject, facts) = line.split_once('\t').unwrap_or((line, ""));
            surface.add(subject, facts.split_whitespace().map(String::from));
        }
        surface
    }

    /// Adds what an OpenAPI document declares.
    pub fn with_document(mut self, document: &Value) -> Self {
        document::add(&mut self, document);
        self
    }
}

/// Starts `version` on empty stores. Returns what it was seen to do, and its OpenAPI document.
pub async fn observe(world: World, version: &Version) -> (Surface, Value) {
    let shop = Mock::start(200).await;
    let mut rig = Rig::with_stores(world, Clock::REAL).await;
    rig.start_origin(0, version, &[("WEBHOOK_URL", &shop.url)])
        .await;
    rig.start_edge(version, 1).await;

    let mut surface = tour::take(&rig).await;
    add_metrics(&mut surface, &rig).await;
    add_webhook_headers(&mut surface, &shop);
    add_migrations(&mut surface, &rig).await;
    commands::add(&mut surface, &rig, version).await;
    settings::add(&mut surface, &rig, version).await;
    (surface, rig.admin("GET /openapi.json").await.is(200))
}

/// Writes the version's surface into `folder`. Fails if the tour leaves out a documented route.
pub async fn record(scratch: &Path, version: &Version, folder: &Path) {
    let (observed, document) = observe(World::in_folder(scratch, &version.origin), version).await;
    for route in document::routes(&document) {
        let works = |subject: &String| {
            ["2", "3"]
                .iter()
                .any(|class| subject.contains(&format!(" {route} {class}")))
        };
        assert!(
            observed.0.keys().any(works),
            "the tour never succeeds at {route}"
        );
    }
    fs::write(folder.join(OBSERVED), observed.to_text()).unwrap();
    fs::write(folder.join(DOCUMENT), format!("{document}\n")).unwrap();
}

/// The surface in a release's record.
pub fn read(folder: &Path) -> Surface {
    Surface::from_text(&fs::read_to_string(folder.join(OBSERVED)).unwrap())
        .with_document(&read_document(folder))
}

pub fn read_document(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join(DOCUMENT)).unwrap()).unwrap()
}

/// The path to every field in a JSON value, as in `.items[].sku`.
fn fields(value: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    match value {
        Value::Object(object) => {
            for (name, inner) in object {
                paths.push(format!(".{name}"));
                paths.extend(
                    fields(inner)
                        .into_iter()
                        .map(|rest| format!(".{name}{rest}")),
                );
            }
        }
        Value::Array(elements) => paths.extend(
            elements
                .iter()
                .flat_map(fields)
                .map(|rest| format!("[]{rest}")),
        ),
        _ => {}
    }
    paths
}

async fn add_metrics(surface: &mut Surface, rig: &Rig) {
    // These two are counted a moment after the tour's calls, and have no labels to show until then.
    let late = [
        "doorbuster_webhook_attempts_total{",
        "doorbuster_edge_refusals_total{",
    ];
    let scrape = async || {
        let text = rig
            .admin("GET /metrics")
            .await
            .is(200)
            .as_str()
            .unwrap()
            .to_owned();
        late.iter()
            .all(|sample| text.contains(sample))
            .then_some(text)
    };
    for line in eventually(&format!("the metrics have {late:?}"), scrape)
        .await
        .lines()
    {
        if let Some((name, kind)) = line
            .strip_prefix("# TYPE ")
            .and_then(|rest| rest.split_once(' '))
        {
            surface.add(&format!("metric {name}"), [format!("type={kind}")]);
        } else if !line.starts_with('#') {
            let (series, _value) = line.rsplit_once(' ').unwrap();
            let (name, labels) = series
                .trim_end_matches('}')
                .split_once('{')
                .unwrap_or((series, ""));
            surface.add(
                &format!("metric {name}"),
                labels.split_terminator(',').flat_map(label_facts),
            );
        }
    }
}

/// For a pair such as `state="held"`.
fn label_facts(pair: &str) -> Vec<String> {
    let (label, quoted) = pair.split_once('=').unwrap();
    let value = quoted.trim_matches('"');
    let mut facts = vec![label.to_owned()];
    if label != "code" && STEADY_LABEL_VALUES.contains(&value) {
        facts.push(format!("{label}={value}"));
    }
    facts
}

fn add_webhook_headers(surface: &mut Surface, shop: &Mock) {
    let head = shop.received()[0].head.to_lowercase();
    let names = head
        .lines()
        .filter_map(|line| Some(line.split_once(": ")?.0));
    surface.add(
        "webhook headers",
        names
            .filter(|name| name.starts_with("webhook-"))
            .map(String::from),
    );
}

/// The checksums are those of the files that the binary has just applied.
async fn add_migrations(surface: &mut Surface, rig: &Rig) {
    for row in rig
        .sql("SELECT version, LOWER(HEX(checksum)) FROM _sqlx_migrations WHERE success")
        .await
    {
        surface.add(
            &format!("migration {:0>4}", row[0]),
            [format!("checksum={}", row[1])],
        );
    }
}
