//! What the rules need from outside: workerd, its cache and bindings, the origin and Turnstile.
//!
//! Each file imports only those on the lines below its own:
//!
//! 1. `snapshots`, `throttling`, `challenge`: the steps that routes take
//! 2. `refresh`
//! 3. `upstream`
//! 4. `call`
//! 5. `isolate`
//! 6. `cache`
//! 7. `host`, `promise`

pub mod cache;
pub mod call;
pub mod challenge;
pub mod host;
pub mod isolate;
pub mod promise;
mod refresh;
pub mod snapshots;
pub mod throttling;
pub mod upstream;
