//! The server's one error type.
//!
//! A [`Problem`] is an answer for the caller. Everything else is a fault, whose detail goes to the
//! log and not to the caller. The commands in `cli` and the start-up use `anyhow` instead.

use doorbuster_shared::problem::{Code, Problem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error("the ledger failed: {0}")]
    Ledger(#[from] sqlx::Error),
    #[error("the ledger did not answer in time")]
    LedgerTimeout,
    #[error("the transaction that it shared failed")]
    SharedCommit,
    #[error("the ledger holds something unreadable: {0}")]
    Corrupt(String),
}

impl Error {
    /// Whether the data is at fault, so that the same call would fail again.
    pub fn is_permanent(&self) -> bool {
        match self {
            Self::Refused(_) | Self::Corrupt(_) => true,
            // The SQLSTATE classes for bad data and for a broken constraint.
            Self::Ledger(sqlx::Error::Database(error)) => {
                error.code().is_some_and(|state| state.starts_with("22") || state.starts_with("23"))
            }
            Self::Ledger(_) | Self::LedgerTimeout | Self::SharedCommit => false,
        }
    }

    /// Logs a fault, and gives what the caller may hear of it.
    pub fn into_problem(self) -> Problem {
        match self {
            Self::Refused(problem) => problem,
            fault if fault.is_permanent() => {
                tracing::error!(%fault, "a request failed");
                Problem::new(Code::Internal, "the origin failed; its log has the cause")
            }
            fault => {
                tracing::warn!(%fault, "a request could not use the ledger");
                Problem::busy("the ledger is not answering")
            }
        }
    }
}
