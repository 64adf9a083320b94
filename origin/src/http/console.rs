//! The operator console's files. They hold no data, so they need no key: the page calls the admin
//! API with one.

use std::collections::BTreeMap;

use axum::http::{HeaderValue, StatusCode};
use axum::response::{Redirect, Response};
use axum::{Router, middleware, routing::get};

use super::answer;

/// The route, content type and text of each file in `console/`.
const FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/console_files.rs"));

const SECURITY_HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub fn router() -> Router {
    // Relative, so that it also holds behind a proxy that adds a prefix.
    let to_console = get(async || Redirect::temporary("console/"));
    let mut router = Router::new()
        .route("/", to_console.clone())
        .route("/console", to_console)
        .route(
            "/console/currencies.json",
            get(async || answer::json(StatusCode::OK, &exponents())),
        );
    for &(route, content_type, text) in FILES {
        let file = get(move || async move { answer::respond(StatusCode::OK, content_type, text) });
        router = router.route(route.trim_end_matches("index.html"), file);
    }
    router
        .method_not_allowed_fallback(answer::wrong_method)
        .route_layer(middleware::map_response(secure))
}

async fn secure(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A browser's own table is of the decimal places in everyday use, which for HUF, IDR and others
/// are not ISO 4217's.
fn exponents() -> BTreeMap<String, u8> {
    let mut exponents = BTreeMap::new();
    for known in (0..1_000).filter_map(iso_currency::Currency::from_numeric) {
        if let Ok(currency) = known.code().parse()
            && let Ok(places) = crate::model::currency::exponent(&currency)
        {
            exponents.insert(known.code().to_owned(), places);
        }
    }
    exponents
}
