//! The question before what cannot be undone. Only a person at a terminal is asked.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use super::output;

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask first, even at a terminal
    #[arg(long, short)]
    yes: bool,
}

impl Consent {
    pub fn is_needed(&self) -> bool {
        !self.yes && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Fails unless the answer is yes, or none is needed.
    pub fn ask(&self, question: &str) -> Result<()> {
        if !self.is_needed() {
            return Ok(());
        }
        let question = output::printable(question);
        output::note(&format!("{question} This cannot be undone. [y/N]"));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        let answer = answer.trim().to_lowercase();
        ensure!(answer == "y" || answer == "yes", "nothing was changed");
        Ok(())
    }
}
