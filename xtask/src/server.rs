//! A server: how to run it, and how to tell that it is ready.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::{env::Env, ports, process::Process};

const START_TIMEOUT: Duration = Duration::from_secs(120);
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Server {
    pub name: String,
    pub folder: PathBuf,
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub env: Env,
    /// The first is the one that is probed.
    pub ports: Vec<u16>,
    pub probe: Probe,
}

#[derive(Clone, Copy)]
pub enum Probe {
    Accepts,
    /// Answers a PING with anything but "loading".
    Redis,
    /// Sends its greeting.
    Mysql,
    /// Answers 200 at this path.
    Http(&'static str),
}

impl Server {
    pub fn new(
        name: &str,
        folder: &Path,
        program: impl Into<OsString>,
        port: u16,
        probe: Probe,
    ) -> Self {
        let name = name.into();
        let folder = folder.into();
        let program = program.into();
        Self {
            name,
            folder,
            program,
            arguments: Vec::new(),
            env: Env::default(),
            ports: vec![port],
            probe,
        }
    }

    pub fn arguments<T: Into<OsString>>(mut self, arguments: impl IntoIterator<Item = T>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn port(&self) -> u16 {
        self.ports[0]
    }

    pub fn process(&self) -> Process {
        Process::new(&self.folder, &self.name)
    }

    pub fn log_file(&self) -> PathBuf {
        self.folder.join("logs").join(format!("{}.log", self.name))
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log_file()).unwrap_or_default()).into_owned()
    }

    /// Starts it unless it is running, and returns once it is ready.
    pub fn start(&self) -> Result<()> {
        let process = self.process();
        if process.is_running() && self.is_ready() {
            return Ok(());
        }
        // A server that was killed may have left children behind, holding its port.
        process.kill()?;
        for &port in &self.ports {
            ensure!(
                wait_until(Duration::from_secs(2), || ports::is_free(port)),
                "port {port}, for {}, is taken",
                self.name
            );
        }
        let mut command = crate::command(&self.program);
        self.env.apply(command.args(&self.arguments));
        let mut child = process.spawn(&mut command, &self.log_file())?;
        let mut has_exited = false;
        let is_over = wait_until(START_TIMEOUT, || {
            has_exited = !matches!(child.try_wait(), Ok(None));
            has_exited || self.is_ready()
        });
        // Reaps the child if it ends before this process does.
        std::thread::spawn(move || child.wait());
        if has_exited || !is_over {
            process.kill()?;
            let log = self.log();
            let tail: Vec<_> = log
                .lines()
                .skip(log.lines().count().saturating_sub(15))
                .collect();
            bail!(
                "{} did not start. The end of {}:\n{}",
                self.name,
                self.log_file().display(),
                tail.join("\n")
            );
        }
        Ok(())
    }

    pub fn is_ready(&self) -> bool {
        let exchange = |request: &[u8]| -> std::io::Result<[u8; 5]> {
            let mut stream = TcpStream::connect(("127.0.0.1", self.port()))?;
            let mut answer = [0; 5];
            stream.set_read_timeout(Some(PROBE_TIMEOUT))?;
            stream.write_all(request)?;
            stream.read_exact(&mut answer).map(|()| answer)
        };
        match self.probe {
            Probe::Accepts => TcpStream::connect(("127.0.0.1", self.port())).is_ok(),
            Probe::Redis => exchange(b"PING\r\n").is_ok_and(|answer| &answer != b"-LOAD"),
            // The byte after the packet's header is the protocol's version.
            Probe::Mysql => exchange(b"").is_ok_and(|answer| answer[4] == 10),
            Probe::Http(path) => http()
                .get(format!("http://127.0.0.1:{}{path}", self.port()))
                .call()
                .is_ok_and(|r| r.status() == 200),
        }
    }
}

/// A client for loopback, which no proxy setting may divert.
pub fn http() -> ureq::Agent {
    ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .timeout_global(Some(PROBE_TIMEOUT))
        .build()
        .into()
}

pub fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + limit;
    while !is_done() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(40));
    }
    true
}
