//! The `doorbuster` binary: the origin server, and the operator's commands.

mod app;
mod audit;
mod catalog;
mod cli;
mod clock;
mod currency;
mod demand;
mod draw;
mod entry_lane;
mod error;
mod gate;
mod http;
mod jobs;
mod ledger;
mod metrics;
mod purchase;
mod serve;
mod settings;
mod skew;

/// A purchase makes many small allocations on one thread and frees them on another, which the
/// system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> std::process::ExitCode {
    // Fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in a fraction of the time"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    cli::run().await
}
