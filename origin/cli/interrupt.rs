//! Ctrl-C and SIGTERM, for commands that have something to clean up.

use anyhow::{Result, bail};
use tokio::signal::unix::{Signal, SignalKind, signal};

pub struct Interrupt {
    ctrl_c: Signal,
    terminate: Signal,
}

impl Interrupt {
    /// From here on, these signals no longer end the process.
    pub fn catch() -> Result<Self> {
        Ok(Self {
            ctrl_c: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
        })
    }

    pub async fn unless_signalled<T>(
        &mut self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::select! {
            outcome = work => return outcome,
            _ = self.ctrl_c.recv() => {}
            _ = self.terminate.recv() => {}
        }
        bail!("interrupted")
    }
}
