//! Puts a call in the activity list once it has succeeded. A change to an order does not pass here:
//! its own transaction records it.

use std::sync::Arc;

use axum::RequestExt;
use axum::extract::{RawPathParams, Request};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use doorbuster_shared::ids::SaleId;

use super::signature::Described;
use crate::clock;
use crate::http::{app::App, openapi::Operation};
use crate::model::staff::{Activity, Actor};

/// What a call has changed.
#[derive(Clone, Default)]
pub struct About {
    pub sale: Option<SaleId>,
    pub subject: Option<String>,
}

impl About {
    pub fn subject(subject: &impl ToString) -> Self {
        Self {
            sale: None,
            subject: Some(subject.to_string()),
        }
    }

    async fn from_path(request: &mut Request) -> Self {
        let mut about = Self::default();
        let parameters = request.extract_parts::<RawPathParams>().await;
        for (name, value) in parameters.iter().flatten() {
            match name {
                "sale" => about.sale = value.parse().ok(),
                _ => about.subject = Some(value.into()),
            }
        }
        about
    }
}

/// The answer of a route whose path does not say what it has changed.
pub struct Recorded<T>(pub About, pub T);

impl<T: IntoResponse> IntoResponse for Recorded<T> {
    fn into_response(self) -> Response {
        let Self(about, answer) = self;
        let mut response = answer.into_response();
        response.extensions_mut().insert(about);
        response
    }
}

impl<T: Described> Described for Recorded<T> {
    fn describe(operation: Operation) -> Operation {
        T::describe(operation)
    }
}

pub async fn run_and_record(
    app: Arc<App>,
    actor: Actor,
    action: &'static str,
    mut request: Request,
    next: Next,
) -> Response {
    let in_path = About::from_path(&mut request).await;
    let mut response = next.run(request).await;
    if response.status().is_success() {
        let About { sale, subject } = response.extensions_mut().remove().unwrap_or(in_path);
        let activity = Activity {
            sale,
            subject,
            ..Activity::new(&actor, action, clock::now())
        };
        app.staff.record(activity).await;
    }
    response
}
