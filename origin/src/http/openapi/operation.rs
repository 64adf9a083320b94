//! What the document says of one route.

use axum::http::Method;
use doorbuster_shared::problem::Code;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::model::staff::Role;

const JSON: &str = "application/json";

/// Who may call a route, which also says which listener serves it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Anyone, at the edge.
    Public,
    /// A buyer who is logged in, at the edge.
    Buyer,
    /// Anyone, at the admin listener.
    Probe,
    /// The shop's key, and those of the route's roles.
    Shop,
    /// The keys of the route's roles.
    Admin,
}

/// Gives one type's schema.
pub(super) type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

pub(super) struct Content {
    pub media_type: &'static str,
    pub schema: SchemaOf,
}

impl Content {
    fn of<T: JsonSchema>(media_type: &'static str) -> Self {
        Self {
            media_type,
            schema: SchemaGenerator::subschema_for::<T>,
        }
    }
}

/// An answer that is not a refusal.
pub(super) struct Success {
    pub status: u16,
    pub description: String,
    /// The forms that its body can have.
    pub contents: Vec<Content>,
}

pub struct Operation {
    pub method: Method,
    /// A parameter is named for what it identifies: `{sale}`, `{order}` or `{sku}`. That gives it
    /// its schema, and any other is plain text.
    pub path: &'static str,
    pub id: &'static str,
    pub access: Access,
    /// Whose keys open it, if it is at the admin listener and needs one.
    pub roles: Vec<Role>,
    pub(super) summary: &'static str,
    pub(super) headers: Vec<(&'static str, SchemaOf)>,
    pub(super) optional_headers: Vec<(&'static str, SchemaOf)>,
    pub(super) query: Option<SchemaOf>,
    pub(super) body: Option<Content>,
    pub(super) successes: Vec<Success>,
    pub(super) refusals: Vec<Code>,
}

impl Operation {
    pub fn new(method: Method, path: &'static str, access: Access) -> Self {
        Self {
            method,
            path,
            id: "",
            access,
            roles: vec![Role::Owner, Role::Manager],
            summary: "",
            headers: Vec::new(),
            optional_headers: Vec::new(),
            query: None,
            body: None,
            successes: Vec::new(),
            refusals: Vec::new(),
        }
    }

    /// Generated clients name a function after `id`, so a released one never changes.
    pub fn named(mut self, id: &'static str, summary: &'static str) -> Self {
        self.id = id;
        self.summary = summary;
        self
    }

    /// A header that the call must have.
    pub fn header<T: JsonSchema>(mut self, name: &'static str) -> Self {
        let schema = SchemaGenerator::subschema_for::<T>;
        self.headers.push((name, schema));
        self
    }

    pub fn optional_header<T: JsonSchema>(mut self, name: &'static str) -> Self {
        let schema = SchemaGenerator::subschema_for::<T>;
        self.optional_headers.push((name, schema));
        self
    }

    /// Each field of `T` is an optional parameter.
    pub fn query<T: JsonSchema>(mut self) -> Self {
        self.query = Some(SchemaGenerator::subschema_for::<T>);
        self
    }

    pub fn body<T: JsonSchema>(mut self) -> Self {
        self.body = Some(Content::of::<T>(JSON));
        self
    }

    pub fn form<T: JsonSchema>(mut self) -> Self {
        self.body = Some(Content::of::<T>("application/x-www-form-urlencoded"));
        self
    }

    pub fn answers<T: JsonSchema>(mut self, status: u16) -> Self {
        self.successes.push(Success {
            status,
            description: T::schema_name().into(),
            contents: vec![Content::of::<T>(JSON)],
        });
        self
    }

    /// Answers 200, with text of one of these types.
    pub fn answers_text(mut self, media_types: &[&'static str]) -> Self {
        let contents = media_types.iter().copied().map(Content::of::<String>);
        self.successes.push(Success {
            status: 200,
            description: "Text".into(),
            contents: contents.collect(),
        });
        self
    }

    pub fn answers_nothing(mut self, status: u16) -> Self {
        self.successes.push(Success {
            status,
            description: "No body".into(),
            contents: Vec::new(),
        });
        self
    }

    /// The route's own refusals. The document adds those that follow from its access, its method
    /// and its parameters.
    pub fn refuses(mut self, codes: &[Code]) -> Self {
        self.refusals.extend(codes);
        self
    }
}
