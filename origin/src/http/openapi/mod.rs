//! OpenAPI 3.1 for the shoppers' and the operators' routes. Every schema is generated from the type
//! that the route reads or writes.

mod operation;
mod shopper;

use std::collections::BTreeMap;

use axum::http::Method;
use doorbuster_shared::event::Event;
use doorbuster_shared::ids::{OrderId, ProductId, SaleId, Sku};
use doorbuster_shared::problem::{self, Code, Problem};
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::model::staff::Role;
pub use operation::{Access, Operation};

/// Any object. A `Value` would have the schema `true`, which is valid, but which client generators
/// cannot read.
pub type Document = Map<String, Value>;

/// Describes the edge's routes, the admin listener's, and the webhook.
pub fn document(admin_operations: impl Iterator<Item = Operation>) -> Document {
    let mut writer = Writer::new();
    let mut paths = json!({});
    for operation in shopper::operations().chain(admin_operations) {
        let method = operation.method.as_str().to_lowercase();
        paths[operation.path][method] = writer.operation(&operation);
    }
    let webhooks = json!({"event": {"post": writer.webhook()}});
    let info = json!({
        "title": "Doorbuster",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Routes tagged `shopper` are the edge's, and those tagged `operator` are on \
            the origin's admin listener. Answers may gain fields, states, codes and event types.",
    });
    let tags = json!([{"name": "shopper"}, {"name": "operator"}]);
    let components = json!({
        "securitySchemes": security_schemes(),
        "schemas": writer.answers.take_definitions(true),
    });
    Map::from_iter([
        ("openapi".into(), "3.1.0".into()),
        ("info".into(), info),
        ("tags".into(), tags),
        ("paths".into(), paths),
        ("webhooks".into(), webhooks),
        ("components".into(), components),
    ])
}

/// What a request may leave out, an answer still has, so each direction gets its own schemas.
struct Writer {
    /// Writes each schema in place.
    requests: SchemaGenerator,
    /// Refers to the document's components, and collects them.
    answers: SchemaGenerator,
}

impl Writer {
    fn new() -> Self {
        let mut settings = SchemaSettings::draft2020_12();
        settings.definitions_path = "/components/schemas".into();
        let mut for_requests = settings.clone().for_deserialize();
        for_requests.inline_subschemas = true;
        Self {
            requests: for_requests.into_generator(),
            answers: settings.for_serialize().into_generator(),
        }
    }

    fn operation(&mut self, operation: &Operation) -> Value {
        let (tag, server) = if is_at_the_edge(operation) {
            ("shopper", "http://127.0.0.1:8787")
        } else {
            ("operator", "http://127.0.0.1:8781")
        };
        let mut described = json!({
            "operationId": operation.id,
            "summary": operation.summary,
            "tags": [tag],
            "servers": [{"url": "{base}", "variables": {"base": {"default": server}}}],
            "security": security(operation),
            "parameters": self.parameters(operation),
            "responses": self.responses(operation),
        });
        if matches!(operation.access, Access::Admin | Access::Shop) {
            described["x-roles"] = json!(operation.roles);
        }
        if let Some(body) = &operation.body {
            let schema = (body.schema)(&mut self.requests);
            let content = json!({body.media_type: {"schema": schema}});
            // An empty body counts as `{}`.
            let is_required = schema.get("required").is_some();
            described["requestBody"] = json!({"required": is_required, "content": content});
        }
        described
    }

    fn parameters(&mut self, operation: &Operation) -> Vec<Value> {
        let mut parameters = Vec::new();
        for name in path_parameters(operation) {
            let schema = match name {
                "sale" => self.requests.subschema_for::<SaleId>(),
                "order" => self.requests.subschema_for::<OrderId>(),
                "sku" => self.requests.subschema_for::<Sku>(),
                "product" => self.requests.subschema_for::<ProductId>(),
                "staff" => self.requests.subschema_for::<u32>(),
                _ => self.requests.subschema_for::<String>(),
            };
            parameters.push(required_parameter("path", name, &schema));
        }
        for (name, schema_of) in &operation.headers {
            let schema = schema_of(&mut self.requests);
            parameters.push(required_parameter("header", name, &schema));
        }
        for (name, schema_of) in &operation.optional_headers {
            let schema = schema_of(&mut self.requests);
            parameters.push(json!({"name": name, "in": "header", "schema": schema}));
        }
        if let Some(schema_of) = operation.query {
            parameters.extend(query_parameters(&schema_of(&mut self.requests)));
        }
        parameters
    }

    fn responses(&mut self, operation: &Operation) -> Value {
        let mut responses = json!({});
        for success in &operation.successes {
            let mut response = json!({"description": success.description});
            for content in &success.contents {
                let schema = (content.schema)(&mut self.answers);
                response["content"][content.media_type] = json!({"schema": schema});
            }
            responses[success.status.to_string()] = response;
        }

        // A refusal's status is described by the codes that come with it.
        let mut codes_by_status = BTreeMap::<u16, Vec<&str>>::new();
        for code in refusals(operation) {
            let codes = codes_by_status.entry(code.status()).or_default();
            if !codes.contains(&code.as_str()) {
                codes.push(code.as_str());
            }
        }
        let schema = self.answers.subschema_for::<Problem>();
        for (status, codes) in codes_by_status {
            responses[status.to_string()] = json!({
                "description": codes.join(", "),
                "content": {problem::CONTENT_TYPE: {"schema": schema}},
            });
        }
        responses
    }

    fn webhook(&mut self) -> Value {
        let schema = self.answers.subschema_for::<Event>();
        json!({
            "operationId": "receive_event",
            "summary": "Sent to DOORBUSTER_WEBHOOK_URL as Standard Webhooks: at least once, in any \
                order",
            "requestBody": {"content": {"application/json": {"schema": schema}}},
            "responses": {"2XX": {"description": "Delivered. Anything else is retried."}},
        })
    }
}

fn is_at_the_edge(operation: &Operation) -> bool {
    matches!(operation.access, Access::Public | Access::Buyer)
}

fn security_schemes() -> Value {
    let bearer = |about: &str| json!({"type": "http", "scheme": "bearer", "description": about});
    json!({
        "buyerToken": bearer("An HS256 JWT that the shop signs with DOORBUSTER_BUYER_SECRET"),
        "buyerCookie": {"type": "apiKey", "in": "cookie", "name": "doorbuster_session"},
        "adminKey": bearer("DOORBUSTER_ADMIN_KEY"),
        "staffKey": bearer("From POST /admin/staff. An operation's x-roles says whose it takes"),
        "shopKey": bearer("DOORBUSTER_SHOP_KEY"),
    })
}

fn security(operation: &Operation) -> Value {
    match operation.access {
        Access::Public | Access::Probe => json!([]),
        Access::Buyer => json!([{"buyerToken": []}, {"buyerCookie": []}]),
        Access::Shop => json!([{"adminKey": []}, {"shopKey": []}, {"staffKey": []}]),
        Access::Admin if operation.roles == [Role::Owner] => json!([{"adminKey": []}]),
        Access::Admin => json!([{"adminKey": []}, {"staffKey": []}]),
    }
}

/// Those that any route of this kind can give, and then its own. A code may come twice.
fn refusals(operation: &Operation) -> Vec<Code> {
    let mut codes = match operation.access {
        Access::Public | Access::Probe => vec![],
        Access::Buyer => vec![Code::Unauthorized, Code::RateLimited],
        Access::Shop | Access::Admin => vec![Code::Unauthorized, Code::Forbidden],
    };
    codes.push(Code::Busy);
    if operation.method != Method::GET {
        codes.extend([Code::InvalidRequest, Code::TooLarge]);
        // The edge refuses a change that another site asks for.
        if is_at_the_edge(operation) {
            codes.push(Code::Forbidden);
        }
    }
    if path_parameters(operation).next().is_some() {
        codes.push(Code::NotFound);
    }
    if operation.query.is_some() {
        codes.push(Code::InvalidRequest);
    }
    codes.extend(&operation.refusals);
    codes
}

fn path_parameters(operation: &Operation) -> impl Iterator<Item = &'static str> {
    let segments = operation.path.split('/');
    segments.filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
}

fn required_parameter(location: &str, name: &str, schema: &Schema) -> Value {
    json!({"name": name, "in": location, "required": true, "schema": schema})
}

fn query_parameters(query: &Schema) -> Vec<Value> {
    let fields = query.get("properties").and_then(Value::as_object);
    let mut parameters = Vec::new();
    for (name, mut schema) in fields.cloned().unwrap_or_default() {
        // A query has no null: an unset parameter is left out.
        for keyword in ["type", "enum"] {
            if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
                choices.retain(|choice| !choice.is_null() && choice != "null");
            }
        }
        parameters.push(json!({"name": name, "in": "query", "schema": schema}));
    }
    parameters
}
