//! Killing an origin at a chosen instant, and starting it again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use harness::{blocking, sleep_ms};
use rustix::process::{Pid, Signal, kill_process};
use tokio::sync::{Mutex, OwnedMutexGuard};
use xtask::server::Server;

const LONGEST_DOWN_MS: u64 = 1_000;

#[derive(Clone)]
pub struct Origin {
    /// Locked from the moment that it is a [`Target`] until it is spared or ready again.
    server: Arc<Mutex<Server>>,
    /// It stopped by itself, or did not start again.
    has_failed: Arc<AtomicBool>,
}

/// A running origin that nobody else will kill. Dropping this spares it.
pub struct Target {
    server: OwnedMutexGuard<Server>,
    has_failed: Arc<AtomicBool>,
    pid: Pid,
}

impl Origin {
    pub fn new(server: Server) -> Self {
        Self {
            server: Arc::new(Mutex::new(server)),
            has_failed: Arc::default(),
        }
    }

    /// `None` while it is down or another's target. Making sure that a pid is ours is slow, so that
    /// is done here, ahead of the instant.
    pub async fn target(&self) -> Option<Target> {
        let server = self.server.clone().try_lock_owned().ok()?;
        let pid = running_pid(&server).await;
        self.has_failed.fetch_or(pid.is_none(), Ordering::Relaxed);
        Some(Target {
            server,
            has_failed: self.has_failed.clone(),
            pid: pid?,
        })
    }

    pub fn is_up(&self) -> bool {
        self.server.try_lock().is_ok()
    }

    /// Waits for a restart that is under way, and says whether only the drill has ever stopped it.
    pub async fn is_sound(&self) -> bool {
        let server = self.server.lock().await;
        running_pid(&server).await.is_some() && !self.has_failed.load(Ordering::Relaxed)
    }
}

async fn running_pid(server: &Server) -> Option<Pid> {
    let process = server.process();
    let pid = blocking(move || Ok(process.pid().filter(|_| process.is_running()))).await;
    pid.and_then(Pid::from_raw)
}

impl Target {
    /// `kill -9`, at once. The restart goes on in the background.
    pub fn kill(self) {
        let was_running = kill_process(self.pid, Signal::KILL).is_ok();
        tokio::spawn(async move {
            sleep_ms(fastrand::u64(50..LONGEST_DOWN_MS)).await;
            let server = self.server.clone();
            let started = blocking(move || Ok(server.start())).await;
            if let Err(error) = &started {
                eprintln!("{error:#}");
            }
            if !was_running || started.is_err() {
                self.has_failed.store(true, Ordering::Relaxed);
            }
            drop(self.server);
        });
    }
}
