//! Puts an OpenAPI document together from routes and their types.

use doorbuster_shared::ids::{OrderId, SaleId, Sku};
use doorbuster_shared::problem::{self, Code, Problem};
use schemars::generate::{Contract, SchemaSettings};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

/// Who may call a route, which also says which listener serves it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Public,
    Buyer,
    Probe,
    Shop,
    Admin,
}

pub struct Document {
    root: Value,
    /// What a request may leave out, an answer still has, so each direction gets its own schemas.
    requests: SchemaGenerator,
    answers: SchemaGenerator,
}

pub struct Route<'a> {
    document: &'a mut Document,
    path: &'static str,
    method: String,
}

impl Document {
    pub fn new() -> Self {
        let generator = |contract: Contract, inline: bool| {
            let mut settings = SchemaSettings::draft2020_12();
            settings.definitions_path = "/components/schemas".into();
            (settings.contract, settings.inline_subschemas) = (contract, inline);
            settings.into_generator()
        };
        let bearer = |description: &str| json!({"type": "http", "scheme": "bearer", "description": description});
        let root = json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Doorbuster",
                "version": env!("CARGO_PKG_VERSION"),
                "description": "Routes tagged `shopper` are the edge's, and those tagged `operator` are on the origin's \
                    admin listener. Answers may gain fields, states, codes and event types.",
            },
            "tags": [{"name": "shopper"}, {"name": "operator"}],
            "components": {"securitySchemes": {
                "buyerToken": bearer("An HS256 JWT that the shop signs with DOORBUSTER_BUYER_SECRET"),
                "buyerCookie": {"type": "apiKey", "in": "cookie", "name": "doorbuster_session"},
                "adminKey": bearer("DOORBUSTER_ADMIN_KEY"),
                "shopKey": bearer("DOORBUSTER_SHOP_KEY"),
            }},
        });
        Self {
            root,
            requests: generator(Contract::Deserialize, true),
            answers: generator(Contract::Serialize, false),
        }
    }

    /// `line` is a method, a space and a path. The errors that any such route can give are added
    /// here.
    pub fn route(
        &mut self,
        line: &'static str,
        id: &str,
        access: Access,
        summary: &str,
    ) -> Route<'_> {
        let (method, path) = line.split_once(' ').unwrap_or_default();
        let (tag, server) = match access {
            Access::Public | Access::Buyer => ("shopper", "http://127.0.0.1:8787"),
            Access::Probe | Access::Shop | Access::Admin => ("operator", "http://127.0.0.1:8781"),
        };
        let (security, codes): (_, &[Code]) = match access {
            Access::Public | Access::Probe => (json!([]), &[]),
            Access::Buyer => (
                json!([{"buyerToken": []}, {"buyerCookie": []}]),
                &[Code::Unauthorized, Code::RateLimited],
            ),
            Access::Shop => (
                json!([{"adminKey": []}, {"shopKey": []}]),
                &[Code::Unauthorized],
            ),
            Access::Admin => (
                json!([{"adminKey": []}]),
                &[Code::Unauthorized, Code::Forbidden],
            ),
        };
        let servers = json!([{"url": "{base}", "variables": {"base": {"default": server}}}]);
        let mut route = Route {
            document: self,
            path,
            method: method.to_lowercase(),
        };
        *route.operation() = json!({"operationId": id, "summary": summary, "tags": [tag], "servers": servers, "security": security, "parameters": []});
        route = route.refuses(codes).refuses(&[Code::Busy]);
        if method != "GET" {
            route = route.refuses(&[Code::InvalidRequest, Code::TooLarge]);
            route = route.refuses(if tag == "shopper" {
                &[Code::Forbidden]
            } else {
                &[]
            });
        }
        for name in path
            .split('/')
            .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
        {
            route = match name {
                "sale" => route.required::<SaleId>("path", name),
                "order" => route.required::<OrderId>("path", name),
                "sku" => route.required::<Sku>("path", name),
                _ => route.required::<String>("path", name),
            }
            .refuses(&[Code::NotFound]);
        }
        route
    }

    pub fn webhook<T: JsonSchema>(&mut self) {
        self.root["webhooks"]["event"]["post"] = json!({
            "operationId": "receive_event",
            "summary": "Sent to DOORBUSTER_WEBHOOK_URL as Standard Webhooks: at least once, in any order",
            "requestBody": {"content": {"application/json": {"schema": self.answers.subschema_for::<T>()}}},
            "responses": {"2XX": {"description": "Delivered. Anything else is retried."}},
        });
    }

    pub fn finish(mut self) -> Value {
        self.root["components"]["schemas"] = self.answers.take_definitions(true).into();
        self.root
    }
}

impl Route<'_> {
    fn operation(&mut self) -> &mut Value {
        &mut self.document.root["paths"][self.path][&self.method]
    }

    fn parameter(&mut self, parameter: Value) {
        if let Some(parameters) = self.operation()["parameters"].as_array_mut() {
            parameters.push(parameter);
        }
    }

    fn required<T: JsonSchema>(mut self, place: &str, name: &str) -> Self {
        let schema = self.document.requests.subschema_for::<T>();
        self.parameter(json!({"name": name, "in": place, "required": true, "schema": schema}));
        self
    }

    pub fn header<T: JsonSchema>(self, name: &str) -> Self {
        self.required::<T>("header", name)
    }

    /// Each field of `T` is an optional parameter.
    pub fn query<T: JsonSchema>(mut self) -> Self {
        let fields = self.document.requests.subschema_for::<T>();
        for (name, mut schema) in fields
            .get("properties")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default()
        {
            // A query has no null: an unset parameter is left out.
            for keyword in ["type", "enum"] {
                if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
                    choices.retain(|choice| !choice.is_null() && choice != "null");
                }
            }
            self.parameter(json!({"name": name, "in": "query", "schema": schema}));
        }
        self.refuses(&[Code::InvalidRequest])
    }

    fn takes<T: JsonSchema>(mut self, media_type: &str) -> Self {
        let schema = self.document.requests.subschema_for::<T>();
        self.operation()["requestBody"] =
            json!({"required": true, "content": {media_type: {"schema": schema}}});
        self
    }

    pub fn body<T: JsonSchema>(self) -> Self {
        self.takes::<T>("application/json")
    }

    pub fn form<T: JsonSchema>(self) -> Self {
        self.takes::<T>("application/x-www-form-urlencoded")
    }

    fn response(mut self, status: u16, description: &str, content: Value) -> Self {
        self.operation()["responses"][status.to_string()] =
            json!({"description": description, "content": content});
        self
    }

    pub fn answers<T: JsonSchema>(self, status: u16) -> Self {
        let schema = self.document.answers.subschema_for::<T>();
        self.response(
            status,
            &T::schema_name(),
            json!({"application/json": {"schema": schema}}),
        )
    }

    pub fn text(self) -> Self {
        self.response(
            200,
            "Text",
            json!({"text/plain": {"schema": {"type": "string"}}}),
        )
    }

    pub fn empty(mut self, status: u16) -> Self {
        self.operation()["responses"][status.to_string()] = json!({"description": "No body"});
        self
    }

    /// Each status is described by the codes that come with it.
    pub fn refuses(self, codes: &[Code]) -> Self {
        codes.iter().fold(self, |mut route, code| {
            let earlier =
                route.operation()["responses"][code.status().to_string()]["description"].take();
            let mut names: Vec<_> = earlier
                .as_str()
                .into_iter()
                .flat_map(|names| names.split(", "))
                .collect();
            if !names.contains(&code.as_str()) {
                names.push(code.as_str());
            }
            let schema = route.document.answers.subschema_for::<Problem>();
            route.response(
                code.status(),
                &names.join(", "),
                json!({problem::CONTENT_TYPE: {"schema": schema}}),
            )
        })
    }
}
