//! Probes, open to all on both listeners. They read what the jobs last saw, so they cost the stores
//! nothing.

use std::sync::Arc;

use axum::{Router, extract::State, routing::get};
use doorbuster_shared::problem::Problem;
use schemars::JsonSchema;
use serde::Serialize;

use super::answer::Reply;
use super::app::App;
use crate::error::Result;

#[derive(Serialize, JsonSchema)]
pub struct Health {
    /// Whether MySQL answers and commits.
    ledger: bool,
    /// Whether every Redis master takes purchases. Without them the origin is slower, but still
    /// ready.
    gate: bool,
}

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/healthz", get(alive))
        .route("/readyz", get(ready))
}

fn health(app: &App) -> Health {
    Health {
        ledger: app.health.has_ledger(),
        gate: app.health.has_gate(),
    }
}

pub async fn alive(State(app): State<Arc<App>>) -> Reply<Health> {
    Reply(health(&app))
}

pub async fn ready(State(app): State<Arc<App>>) -> Result<Reply<Health>> {
    match health(&app) {
        Health { ledger: false, .. } => {
            Err(Problem::busy("the ledger does not answer, or does not commit").into())
        }
        health => Ok(Reply(health)),
    }
}
