//! Turning values and errors into responses.

use axum::body::Body;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use doorbuster_shared::input::to_json;
use doorbuster_shared::problem::{self, Code, Problem};
use serde::Serialize;

use crate::error::{Error, Result};

pub fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
        .headers_mut()
        .insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

pub fn json(status: StatusCode, value: &impl Serialize) -> Response {
    respond(status, "application/json", to_json(value))
}

pub fn ok(value: &impl Serialize) -> Result<Response> {
    Ok(json(StatusCode::OK, value))
}

/// Answers 200 with JSON. A handler that returns it shows in its signature what it answers.
pub struct Reply<T>(pub T);
/// Answers 201 with JSON.
pub struct Created<T>(pub T);
pub struct PrometheusText(pub String);

impl<T: Serialize> IntoResponse for Reply<T> {
    fn into_response(self) -> Response {
        json(StatusCode::OK, &self.0)
    }
}

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        json(StatusCode::CREATED, &self.0)
    }
}

impl IntoResponse for PrometheusText {
    fn into_response(self) -> Response {
        let content_type = "text/plain; version=0.0.4; charset=utf-8";
        respond(StatusCode::OK, content_type, self.0)
    }
}

pub fn refuse(problem: &Problem) -> Response {
    let status = StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let mut response = respond(status, problem::CONTENT_TYPE, to_json(problem));
    if let Some(seconds) = problem.extra.retry_after_seconds {
        response.headers_mut().insert(RETRY_AFTER, seconds.into());
    }
    if problem.code == Code::Unauthorized {
        response
            .headers_mut()
            .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        refuse(&self.into_problem())
    }
}

pub async fn no_such_route() -> Response {
    refuse(&Problem::not_found("route"))
}

pub async fn wrong_method(method: Method) -> Response {
    refuse(&Problem::new(
        Code::MethodNotAllowed,
        format!("this route does not take {method}"),
    ))
}
