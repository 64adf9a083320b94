//! What the rules need from outside: workerd, its cache and bindings, the origin, Turnstile and
//! the OpenID Connect provider.
//!
//! Each file imports only those on the lines below its own:
//!
//! 1. `rosters`, `throttling`, `challenge`, `provider`: with `snapshots`, the steps that routes take
//! 2. `snapshots`
//! 3. `interest`
//! 4. `refresh`
//! 5. `upstream`, `later`
//! 6. `call`, `exchange`
//! 7. `isolate`
//! 8. `cache`
//! 9. `host`, `promise`

pub mod cache;
pub mod call;
pub mod census;
pub mod challenge;
pub mod exchange;
pub mod host;
mod interest;
pub mod isolate;
mod later;
pub mod promise;
pub mod provider;
mod refresh;
pub mod rosters;
pub mod snapshots;
pub mod throttling;
pub mod upstream;
