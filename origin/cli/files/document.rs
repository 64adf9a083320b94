//! TOML and JSON, both read into the JSON that the API takes.

use std::{collections::HashSet, fmt};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

pub fn parse(text: &str, extension: &str) -> Result<Map<String, Value>, String> {
    match extension {
        "csv" | "tsv" => {
            Err("a CSV holds items only: give a TOML or JSON file, and the CSV with --items".into())
        }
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

fn from_json(text: &str) -> Result<Map<String, Value>, String> {
    let fields = serde_json::from_str::<UniqueKeys>(text).and_then(|_| serde_json::from_str(text));
    fields.map_err(|error| format!("is not a valid JSON object: {error}"))
}

fn from_table(table: toml::Table) -> Result<Map<String, Value>, String> {
    let field = |(key, value)| match from_toml(value) {
        Ok(value) => Ok((key, value)),
        Err(cause) => Err(format!("{key}: {cause}")),
    };
    table.into_iter().map(field).collect()
}

fn from_toml(value: toml::Value) -> Result<Value, String> {
    Ok(match value {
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
        toml::Value::Array(values) => values
            .into_iter()
            .map(from_toml)
            .collect::<Result<_, _>>()?,
        toml::Value::Table(table) => from_table(table)?.into(),
    })
}

/// Any JSON in which no object has a key twice. `Value` would keep the last of two prices and say
/// nothing.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($scalar:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Self, A::Error> {
        while values.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, Self)) = fields.next_entry::<String, Self>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format!("{key:?} appears twice")));
            }
        }
        Ok(self)
    }
}
