//! The server's one error type.
//!
//! A [`Problem`] is an answer for the caller. Everything else is a fault, whose detail goes to the
//! log and not to the caller. The start-up uses `anyhow` instead.

use doorbuster_shared::problem::{Code, Problem};

use crate::model::Stop;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error("the ledger failed: {0}")]
    Ledger(#[from] sqlx::Error),
    #[error("the ledger did not answer in time")]
    LedgerTimeout,
    #[error("the connection to the ledger was given up")]
    ConnectionLost,
    #[error("the ledger is read-only, so it may not be the primary")]
    ReadOnly,
    /// A newer origin may be able to, so this is not permanent.
    #[error("this origin cannot read the sale: {0}")]
    UnreadableSale(String),
    #[error("the transaction that it shared failed")]
    SharedCommit,
    #[error("the ledger holds something unreadable: {0}")]
    Corrupt(String),
    #[error("the ledger's figures do not add up, so nothing was committed: {0}")]
    Broken(String),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Refused(problem) => Self::Refused(problem),
            Stop::Broken(fault) => Self::Broken(fault),
        }
    }
}

impl Error {
    /// Whether the data is at fault, so that the same call would fail again.
    pub fn is_permanent(&self) -> bool {
        match self {
            Self::Refused(_) | Self::Corrupt(_) | Self::Broken(_) => true,
            // The SQLSTATE classes for bad data and for a broken constraint. MySQL puts a broken
            // `CHECK` in neither.
            Self::Ledger(sqlx::Error::Database(error)) => {
                let state = error.code().unwrap_or_default();
                state.starts_with("22") || state.starts_with("23") || error.is_check_violation()
            }
            _ => false,
        }
    }

    /// Whether the ledger gave no answer, so that any other call would have failed too.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Ledger(error) => error.as_database_error().is_none(),
            Self::LedgerTimeout | Self::ConnectionLost | Self::ReadOnly => true,
            Self::Refused(_)
            | Self::UnreadableSale(_)
            | Self::SharedCommit
            | Self::Corrupt(_)
            | Self::Broken(_) => false,
        }
    }

    /// Logs a fault, and gives what the caller may hear of it.
    pub fn into_problem(self) -> Problem {
        match self {
            Self::Refused(problem) => problem,
            Self::UnreadableSale(_) => {
                Problem::busy("this origin cannot read the sale; a newer one may have made it")
            }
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
