//! What the rules need from outside: workerd, its cache and bindings, the origin, Turnstile and
//! the OpenID Connect provider.
//!
//! Each file imports only those on the lines below its own:
//!
//! 1. `rosters`, `throttling`, `challenge`, `provider`: with `snapshots`, the steps that routes take
//! 2. `snapshots`
//! 3. `refresh`
//! 4. `upstream`
//! 5. `call`, `exchange`
//! 6. `isolate`
//! 7. `cache`
//! 8. `host`, `promise`

pub mod cache;
pub mod call;
pub mod census;
pub mod challenge;
pub mod exchange;
pub mod host;
pub mod isolate;
pub mod promise;
pub mod provider;
mod refresh;
pub mod rosters;
pub mod snapshots;
pub mod throttling;
pub mod upstream;
