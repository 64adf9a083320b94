//! Where an export goes. A part of one never passes for the whole.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use doorbuster::export::INCOMPLETE;
use serde_json::Value;

use super::output::{self, Output, write_failed};
use super::{failure::Failure, interrupt::Interrupt};

#[derive(clap::Args)]
pub struct Destination {
    /// Write this file, which appears only once it is complete [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    /// `None` for standard output.
    pub fn path(&self) -> Option<&Path> {
        let path = self.output.as_deref();
        path.filter(|path| *path != Path::new("-"))
    }

    pub fn is_terminal(&self) -> bool {
        self.path().is_none() && io::stdout().is_terminal()
    }

    /// For lines of a CSV that the server wrote, whose control characters must not reach a
    /// terminal.
    pub fn bytes_of(&self, lines: String) -> Vec<u8> {
        if !self.is_terminal() {
            return lines.into();
        }
        let escaped = lines.lines().map(|line| output::printable(line) + "\n");
        escaped.collect::<String>().into()
    }

    /// Writes parts until there is none.
    pub async fn write(
        &self,
        next_part: impl AsyncFnMut() -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        match self.path() {
            Some(path) => write_file(next_part, path).await,
            None => {
                let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
                write_all(next_part, &mut stdout).await
            }
        }
    }

    /// Says what was written, unless standard output has the export itself.
    pub fn confirm(&self, what: &str, json: &Value, output: Output) -> Result<()> {
        match self.path() {
            Some(path) => output.either(json, &format!("Wrote {what} to {}.", path.display())),
            None => Ok(()),
        }
    }
}

/// After a failure, a file that was at `path` is as it was, and no new one is left.
async fn write_file(
    next_part: impl AsyncFnMut() -> Result<Option<Vec<u8>>>,
    path: &Path,
) -> Result<()> {
    let cannot_write =
        |error| Failure::bad_input(format!("cannot write {}: {error}", path.display()));
    let existing = fs::metadata(path).ok();
    // Renaming onto a pipe or a device would replace it.
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        let mut device = File::create(path).map_err(cannot_write)?;
        return write_all(next_part, &mut device).await;
    }

    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let partial = target.with_added_extension(format!("{:08x}.partial", fastrand::u32(..)));
    let mut file = File::create_new(&partial).map_err(cannot_write)?;
    let write = async {
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        write_all(next_part, &mut file).await?;
        file.sync_all()?;
        fs::rename(&partial, &target)?;
        anyhow::Ok(())
    };
    let outcome = write.await;
    if outcome.is_err() {
        let _ = fs::remove_file(&partial);
    }
    outcome.with_context(|| format!("{} was not written", path.display()))
}

/// If it fails after writing some, it adds [`INCOMPLETE`].
async fn write_all(
    mut next_part: impl AsyncFnMut() -> Result<Option<Vec<u8>>>,
    out: &mut File,
) -> Result<()> {
    // A write to a pipe can block for good, so there a signal has to keep its power to end the
    // process.
    let interrupt = if out.metadata()?.is_file() {
        Some(Interrupt::catch()?)
    } else {
        None
    };
    let mut has_begun = false;
    let copy = async {
        while let Some(part) = next_part().await? {
            out.write_all(&part).map_err(write_failed)?;
            has_begun = true;
        }
        Ok(())
    };
    let outcome = match interrupt {
        Some(mut interrupt) => interrupt.unless_signalled(copy).await,
        None => copy.await,
    };
    if outcome.is_err() && has_begun {
        let _ = out.write_all(INCOMPLETE);
    }
    outcome
}
