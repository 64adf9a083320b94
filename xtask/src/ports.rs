//! Loopback ports.

use std::net::TcpListener;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result};

/// Below the range that the system gives to outgoing connections, so a stopped server can have its
/// port back.
const FIRST: u32 = 12_000;
const COUNT: u32 = 20_000;

pub fn is_free(port: u16) -> bool {
    TcpListener::bind(("127.0.0.1", port)).is_ok()
}

/// A free port that this process has not been given before.
pub fn free() -> Result<u16> {
    static NEXT: LazyLock<AtomicU32> =
        LazyLock::new(|| AtomicU32::new(getrandom::u32().unwrap_or(0) % COUNT));
    let candidates =
        (0..COUNT).map(|_| (FIRST + NEXT.fetch_add(1, Ordering::Relaxed) % COUNT) as u16);
    candidates
        .into_iter()
        .find(|&port| is_free(port))
        .context("no port is free")
}
