//! A purchase on its way down a lane, and the buyer who waits for its answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::oneshot;

use crate::model::{Decision, Purchase, Verdict};
use crate::services::bounds::{ANSWER_WITHIN, Permit};

/// Dropping it unanswered tells the listener at once that no decision will come.
pub struct Request {
    pub purchase: Arc<Purchase>,
    verdict: Verdict,
    is_in_stream: Arc<AtomicBool>,
    answer: oneshot::Sender<Decision>,
    /// Bounds the lanes' batchers.
    _permit: Permit,
}

pub struct Listener {
    is_in_stream: Arc<AtomicBool>,
    answered: oneshot::Receiver<Decision>,
}

pub enum Heard {
    Decided(Decision),
    /// No decision, but the gate has it, so some origin will commit it.
    InStream,
    Nothing,
}

impl Request {
    pub fn new(purchase: Arc<Purchase>, permit: Permit) -> (Self, Listener) {
        let is_in_stream = Arc::new(AtomicBool::new(false));
        let (answer, answered) = oneshot::channel();
        let request = Self {
            purchase,
            verdict: Verdict::Unheard,
            is_in_stream: is_in_stream.clone(),
            answer,
            _permit: permit,
        };
        let listener = Listener {
            is_in_stream,
            answered,
        };
        (request, listener)
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn set_verdict(&mut self, verdict: Verdict) {
        self.verdict = verdict;
        let is_in_stream = matches!(verdict, Verdict::Passed | Verdict::Seen);
        self.is_in_stream.store(is_in_stream, Ordering::Relaxed);
    }

    /// Whoever has stopped waiting has been told `pending` or `busy`, and will come again.
    pub fn is_awaited(&self) -> bool {
        !self.answer.is_closed()
    }

    pub fn answer(self, decision: Decision) {
        // Nobody may be listening any more. They will send the link again.
        let _ = self.answer.send(decision);
    }
}

impl Listener {
    pub async fn wait(self) -> Heard {
        match tokio::time::timeout(ANSWER_WITHIN, self.answered).await {
            Ok(Ok(decision)) => Heard::Decided(decision),
            _ if self.is_in_stream.load(Ordering::Relaxed) => Heard::InStream,
            _ => Heard::Nothing,
        }
    }
}
