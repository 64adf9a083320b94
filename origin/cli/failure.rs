//! How a command fails: the message, and the exit code that a script can act on.

use std::process::ExitCode;

use doorbuster_shared::problem::Code;
use serde_json::json;

use super::output;

/// The failures that scripts tell apart. Any other error exits with 1.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The server said no. `code` is a string because a newer server may have new ones.
    #[error("{detail} ({code})")]
    Refused {
        code: String,
        detail: String,
        body: String,
    },
    #[error("{0}")]
    BadInput(String),
    /// No answer came, or only `busy`.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    AuditFailed(String),
    #[error("{0}")]
    CheckFailed(String),
    /// The reader has seen enough, as `head` does.
    #[error("the output was closed")]
    OutputClosed,
}

impl Failure {
    pub fn bad_input(message: impl ToString) -> anyhow::Error {
        Self::BadInput(message.to_string()).into()
    }

    pub fn is_refusal(error: &anyhow::Error, expected: Code) -> bool {
        match error.downcast_ref() {
            Some(Self::Refused { code, .. }) => code == expected.as_str(),
            _ => false,
        }
    }
}

/// Prints the error to standard error, and gives the exit code.
pub fn report(error: &anyhow::Error, json: bool) -> ExitCode {
    let failure = error.downcast_ref();
    let (status, code) = match failure {
        Some(Failure::OutputClosed) => return ExitCode::SUCCESS,
        Some(Failure::Refused { .. }) | None => (1, "failed"),
        Some(Failure::BadInput(_)) => (2, "bad_input"),
        Some(Failure::Unreachable(_)) => (3, "unreachable"),
        Some(Failure::AuditFailed(_)) => (4, "audit_failed"),
        Some(Failure::CheckFailed(_)) => (4, "check_failed"),
    };
    let message = format!("{error:#}");
    if json {
        let problem = match failure {
            Some(Failure::Refused { body, .. }) => body.clone(),
            _ => json!({"code": code, "detail": message}).to_string(),
        };
        output::note(&output::printable_json(&problem));
    } else {
        let lines: Vec<_> = message.lines().map(output::printable).collect();
        output::note(&format!("error: {}", lines.join("\n")));
    }
    ExitCode::from(status)
}
