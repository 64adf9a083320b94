//! What an OpenAPI document means, apart from how it is laid out.
//!
//! | Fact | Means |
//! |---|---|
//! | `.items[].sku` | The field exists. |
//! | `.price:integer` | It can have this type. |
//! | `.state=held` | It can have this value. |
//! | `.listed?` | A request may leave it out. |
//! | `.id!` | An answer always has it. |

use serde_json::Value;

use super::Surface;

const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];
/// No released type is nested this deep. It ends the walk through a schema that refers to itself.
const MAX_DEPTH: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Request,
    Answer,
}

/// Such as `GET /admin/sales/{}`. What a path's parameters are called is not part of a route.
pub fn routes(document: &Value) -> Vec<String> {
    operations(document)
        .into_iter()
        .map(|(route, _)| route)
        .collect()
}

pub fn without_parameter_names(path: &str) -> String {
    let segments = path.split('/').map(|segment| {
        if segment.starts_with('{') {
            "{}"
        } else {
            segment
        }
    });
    segments.collect::<Vec<_>>().join("/")
}

pub fn add(surface: &mut Surface, document: &Value) {
    for (route, operation) in operations(document) {
        let subject = format!("documented {route}");
        let schemes = elements(&operation["security"]).flat_map(members);
        surface.add(
            &subject,
            schemes.map(|(scheme, _)| format!("opened-by={scheme}")),
        );
        for parameter in elements(&operation["parameters"]) {
            surface.add(
                &subject,
                parameter_facts(document, resolve(document, parameter)),
            );
        }
        surface.add(
            &subject,
            body_facts(document, &operation["requestBody"], Direction::Request),
        );

        for (status, response) in members(&operation["responses"]) {
            let subject = format!("{subject} {status}");
            surface.add(&subject, body_facts(document, response, Direction::Answer));
            if status.starts_with(['4', '5']) {
                // An error's description lists its codes.
                let description = resolve(document, response)["description"]
                    .as_str()
                    .unwrap_or_default();
                let words = description.split(|c: char| !c.is_ascii_lowercase() && c != '_');
                surface.add(
                    &subject,
                    words
                        .filter(|word| !word.is_empty())
                        .map(|code| format!("code={code}")),
                );
            }
        }
    }
    for (_, webhook) in members(&document["webhooks"]) {
        surface.add(
            "documented webhook",
            body_facts(document, &webhook["post"]["requestBody"], Direction::Answer),
        );
    }
}

fn operations(document: &Value) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (path, item) in members(&document["paths"]) {
        for (method, operation) in
            members(item).filter(|(method, _)| METHODS.contains(&method.as_str()))
        {
            found.push((
                format!(
                    "{} {}",
                    method.to_uppercase(),
                    without_parameter_names(path)
                ),
                operation,
            ));
        }
    }
    found
}

fn parameter_facts(document: &Value, parameter: &Value) -> Vec<String> {
    let place = parameter["in"].as_str().unwrap();
    if place == "path" {
        return Vec::new();
    }
    let path = format!(
        "{place}.{}",
        parameter["name"].as_str().unwrap().to_lowercase()
    );
    let mut facts = schema_facts(document, &parameter["schema"], Direction::Request, &path, 0);
    if parameter["required"] != true {
        facts.push(format!("{path}?"));
    }
    facts.push(path);
    facts
}

fn body_facts(document: &Value, body: &Value, direction: Direction) -> Vec<String> {
    let mut facts = Vec::new();
    for (media_type, content) in members(&resolve(document, body)["content"]) {
        facts.push(media_type.clone());
        facts.extend(schema_facts(document, &content["schema"], direction, "", 0));
    }
    facts
}

fn schema_facts(
    document: &Value,
    schema: &Value,
    direction: Direction,
    path: &str,
    depth: usize,
) -> Vec<String> {
    if depth > MAX_DEPTH {
        return Vec::new();
    }
    let inner =
        |schema: &Value, path: &str| schema_facts(document, schema, direction, path, depth + 1);
    let mut facts = Vec::new();
    if schema.get("$ref").is_some() {
        facts.extend(inner(resolve(document, schema), path));
    }
    for alternative in ["oneOf", "anyOf", "allOf"]
        .iter()
        .flat_map(|keyword| elements(&schema[keyword]))
    {
        facts.extend(inner(alternative, path));
    }
    for kind in elements(&schema["type"])
        .chain([&schema["type"]])
        .filter_map(Value::as_str)
    {
        facts.push(format!("{path}:{kind}"));
    }
    for value in elements(&schema["enum"])
        .chain([&schema["const"]])
        .filter_map(Value::as_str)
    {
        facts.push(format!("{path}={value}"));
    }
    if let Some(items) = schema.get("items") {
        facts.extend(inner(items, &format!("{path}[]")));
    }
    for (name, property) in members(&schema["properties"]) {
        let path = format!("{path}.{name}");
        let is_required = elements(&schema["required"]).any(|required| required == name);
        match direction {
            Direction::Request if !is_required => facts.push(format!("{path}?")),
            Direction::Answer if is_required => facts.push(format!("{path}!")),
            _ => {}
        }
        facts.extend(inner(property, &path));
        facts.push(path);
    }
    facts
}

/// What a `$ref` points to, or the value itself if it has none.
fn resolve<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    let Some(reference) = value["$ref"].as_str() else {
        return value;
    };
    document
        .pointer(reference.trim_start_matches('#'))
        .unwrap_or_else(|| panic!("{reference} leads nowhere"))
}

fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
