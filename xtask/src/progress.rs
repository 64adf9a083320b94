//! Says what cargo is building and how far along it is, in whole lines, so that two builds can
//! share a terminal or a log.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::step;

const REPORT_EVERY: Duration = Duration::from_secs(10);
/// The first words of the lines that cargo prints for each crate, which the count stands in for.
const ROUTINE: [&str; 5] = [
    "Compiling",
    "Downloading",
    "Downloaded",
    "Blocking",
    "Finished",
];

/// Runs a `cargo build`. Its warnings and errors are passed on.
pub fn build(what: &str, cargo: &mut Command) -> Result<()> {
    step(&format!("Building {what}"));
    let started = Instant::now();
    let mut child = cargo
        .env("CARGO_TERM_PROGRESS_WHEN", "always")
        .env("CARGO_TERM_PROGRESS_WIDTH", "100")
        .env("CARGO_TERM_COLOR", "never")
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot run cargo")?;

    let mut reported_at = started;
    let output = BufReader::new(child.stderr.take().context("cargo has no output")?);
    // Cargo ends its progress bar with a carriage return, and its other lines as usual.
    for part in output.split(b'\r') {
        // It clears the bar with this before it prints anything else.
        let part = String::from_utf8_lossy(&part?).replace("\x1b[K", "");
        for line in part.lines() {
            match Line::read(line) {
                Line::Bar { done, total } if reported_at.elapsed() >= REPORT_EVERY => {
                    let seconds = started.elapsed().as_secs();
                    eprintln!("    {what}: {done} of {total} parts, after {seconds} s");
                    reported_at = Instant::now();
                }
                Line::Bar { .. } | Line::Routine => {}
                Line::Message => eprintln!("{line}"),
            }
        }
    }

    let status = child.wait()?;
    ensure!(status.success(), "cannot build {what} ({status})");
    if started.elapsed() >= REPORT_EVERY {
        eprintln!("    {what}: compiled in {} s", started.elapsed().as_secs());
    }
    Ok(())
}

#[derive(Debug, PartialEq, Eq)]
enum Line {
    Bar { done: u32, total: u32 },
    Routine,
    Message,
}

impl Line {
    fn read(line: &str) -> Self {
        if let Some(bar) = Self::read_bar(line) {
            return bar;
        }
        match line.split_whitespace().next() {
            Some(word) if !ROUTINE.contains(&word) => Self::Message,
            _ => Self::Routine,
        }
    }

    fn read_bar(line: &str) -> Option<Self> {
        let bar = line.trim_start().strip_prefix("Building [")?;
        let (_, counts) = bar.split_once("] ")?;
        let (done, rest) = counts.split_once('/')?;
        let total = rest.split([':', ' ']).next()?;
        Some(Self::Bar {
            done: done.trim().parse().ok()?,
            total: total.parse().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_is_counted_and_only_routine_lines_are_dropped() {
        let bar = |done, total| Line::Bar { done, total };
        for (line, expected) in [
            (
                "    Building [==>   ] 41/230: syn, ring(build)",
                bar(41, 230),
            ),
            ("    Building [      ] 0/7    ", bar(0, 7)),
            ("   Compiling serde v1.0.0", Line::Routine),
            ("", Line::Routine),
            ("error[E0308]: mismatched types", Line::Message),
            ("  --> origin/src/lib.rs:1:1", Line::Message),
        ] {
            assert_eq!(Line::read(line), expected, "{line}");
        }
    }
}
