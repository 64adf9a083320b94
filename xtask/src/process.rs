//! A background process, known by its pid file.
//!
//! Each leads a process group, so its children stop with it. A pid can be reused after a reboot,
//! so a group counts as ours only while one of its command lines names the checkout.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process, kill_process_group};

#[derive(Clone)]
pub struct Process {
    pid_file: PathBuf,
}

impl Process {
    pub fn new(folder: &Path, name: &str) -> Self {
        Self {
            pid_file: folder.join("run").join(format!("{name}.pid")),
        }
    }

    pub fn spawn(&self, command: &mut Command, log: &Path) -> Result<Child> {
        for file in [&self.pid_file, log] {
            fs::create_dir_all(file.parent().context("a file has a folder")?)?;
        }
        let log = fs::OpenOptions::new().create(true).append(true).open(log)?;
        let spawned = command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn();
        let child =
            spawned.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        fs::write(&self.pid_file, format!("{}\n", child.id()))?;
        Ok(child)
    }

    pub fn pid(&self) -> Option<i32> {
        fs::read_to_string(&self.pid_file).ok()?.trim().parse().ok()
    }

    /// The live members of the group, if it is ours.
    pub fn members(&self) -> Vec<i32> {
        let Some(leader) = self.pid() else {
            return Vec::new();
        };
        let listing = Command::new("ps")
            .args(["-A", "-ww", "-o", "pid=,pgid=,stat=,args="])
            .output();
        let listing = listing
            .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
            .unwrap_or_default();
        let member = |line: &str| {
            let mut words = line.split_whitespace();
            let pid = words.next()?.parse::<i32>().ok()?;
            let group = words.next()?.parse::<i32>().ok()?;
            (group == leader && !words.next()?.starts_with('Z'))
                .then(|| (pid, line.contains(&*crate::root().to_string_lossy())))
        };
        let members: Vec<_> = listing.lines().filter_map(member).collect();
        let is_ours = members.iter().any(|(_, names_checkout)| *names_checkout);
        members
            .into_iter()
            .filter(|_| is_ours)
            .map(|(pid, _)| pid)
            .collect()
    }

    pub fn is_running(&self) -> bool {
        self.pid().is_some_and(|pid| self.members().contains(&pid))
    }

    /// Signals the server itself, and not its children.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        let pid = self
            .pid()
            .filter(|_| self.is_running())
            .and_then(Pid::from_raw)
            .context("it is not running")?;
        Ok(kill_process(pid, signal)?)
    }

    /// Asks the group to stop, and kills what is left after 30 seconds.
    pub fn stop(&self) -> Result<()> {
        self.end(Signal::TERM).or_else(|_| self.kill())
    }

    pub fn kill(&self) -> Result<()> {
        self.end(Signal::KILL)
    }

    fn end(&self, signal: Signal) -> Result<()> {
        if let Some(group) = self
            .pid()
            .and_then(Pid::from_raw)
            .filter(|_| !self.members().is_empty())
        {
            // It may have gone by itself since it was listed. CONT lets a frozen one act on the
            // signal.
            let _ = kill_process_group(group, signal).and(kill_process_group(group, Signal::CONT));
            let deadline = Instant::now() + Duration::from_secs(30);
            while !self.members().is_empty() {
                if Instant::now() > deadline {
                    bail!("the process in {} does not stop", self.pid_file.display());
                }
                std::thread::sleep(Duration::from_millis(30));
            }
        }
        let _ = fs::remove_file(&self.pid_file);
        Ok(())
    }
}

/// Kills whatever the pid files anywhere under `folder` name.
pub fn kill_all_under(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            kill_all_under(&path)?;
        } else if folder.ends_with("run")
            && path.extension().is_some_and(|extension| extension == "pid")
        {
            Process { pid_file: path }.kill()?;
        }
    }
    Ok(())
}
