//! TOML and JSON, both read into the JSON that the API takes.

use std::{collections::HashSet, fmt};

use doorbuster_shared::input;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// A value in a document. Unlike `Value`, it keeps the order of an object's fields, which is the
/// order of an item's options. And it refuses a key that comes twice, where `Value` would keep the
/// last of two prices and say nothing.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Node {
    Scalar(Value),
    List(Vec<Node>),
    Object(Fields),
}

pub struct Fields(Vec<(String, Node)>);

impl Fields {
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let field = self.0.iter_mut().find(|(found, _)| found == key);
        field.map(|(_, node)| node)
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let at = self.0.iter().position(|(found, _)| found == key)?;
        Some(self.0.remove(at).1)
    }

    pub fn insert(&mut self, key: &str, node: Node) {
        self.remove(key);
        self.0.push((key.into(), node));
    }

    /// A fault names the field.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        let json = input::to_json(self);
        let read = input::read(&mut serde_json::Deserializer::from_str(&json));
        read.map_err(|problem| problem.detail)
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(key, node)| (key, node)))
    }
}

pub fn parse(text: &str, extension: &str) -> Result<Fields, String> {
    match extension {
        "json" => from_json(text),
        _ if text.trim_start().starts_with('{') => from_json(text),
        _ => {
            // TOML keeps the line ends within a text of several lines, such as a description.
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            let table = text.parse().map_err(|error: toml::de::Error| {
                let before = error
                    .span()
                    .and_then(|span| text.get(..span.start))
                    .unwrap_or_default();
                format!(
                    "line {} is not valid TOML: {}",
                    before.matches('\n').count() + 1,
                    error.message()
                )
            })?;
            from_table(table)
        }
    }
}

fn from_json(text: &str) -> Result<Fields, String> {
    match serde_json::from_str(text) {
        Ok(Node::Object(fields)) => Ok(fields),
        Ok(_) => Err("is not a valid JSON object".into()),
        Err(error) => Err(format!("is not a valid JSON object: {error}")),
    }
}

fn from_table(table: toml::Table) -> Result<Fields, String> {
    let field = |(key, value)| match from_toml(value) {
        Ok(value) => Ok((key, value)),
        Err(cause) => Err(format!("{key}: {cause}")),
    };
    table
        .into_iter()
        .map(field)
        .collect::<Result<_, _>>()
        .map(Fields)
}

fn from_toml(value: toml::Value) -> Result<Node, String> {
    let scalar = match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        // JSON would make these null, and a null stock is unlimited.
        toml::Value::Float(number) if !number.is_finite() => {
            return Err(format!("must not be {number}"));
        }
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::Datetime(mut moment) => {
            // TOML lets a time leave out its seconds, and RFC 3339 does not.
            if let Some(time) = &mut moment.time {
                time.second.get_or_insert(0);
            }
            moment.to_string().into()
        }
        toml::Value::Array(values) => {
            let nodes = values.into_iter().map(from_toml);
            return nodes.collect::<Result<_, _>>().map(Node::List);
        }
        toml::Value::Table(table) => return from_table(table).map(Node::Object),
    };
    Ok(Node::Scalar(scalar))
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! scalars {
    ($($method:ident($scalar:ty)),*) => {
        $(fn $method<E>(self, scalar: $scalar) -> Result<Node, E> {
            Ok(Node::Scalar(scalar.into()))
        })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Node, A::Error> {
        let mut nodes = Vec::new();
        while let Some(node) = values.next_element()? {
            nodes.push(node);
        }
        Ok(Node::List(nodes))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut seen = HashSet::new();
        let mut fields = Vec::new();
        while let Some((key, node)) = map.next_entry::<String, Node>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!("{key:?} appears twice")));
            }
            fields.push((key, node));
        }
        Ok(Node::Object(Fields(fields)))
    }
}
