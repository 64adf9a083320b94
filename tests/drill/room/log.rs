//! What a waiting room has said, and whether each new answer goes back on an earlier one.
//!
//! Two answers are compared only if the first had come before the second was asked for. An edge
//! keeps its thresholds in memory, so after a restart it is held only to what is older than its
//! first copy can be. The ledger gets no such allowance: no fault in the drill loses a commit.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use harness::Answer;

use crate::findings::{Finding::*, Findings};

/// The time in which a server worked out an answer.
#[derive(Clone, Copy)]
pub struct Span {
    sent_at: Instant,
    answered_at: Instant,
}

impl Span {
    pub async fn of(call: impl Future<Output = Answer>) -> (Self, Answer) {
        let sent_at = Instant::now();
        let answer = call.await;
        let span = Self {
            sent_at,
            answered_at: Instant::now(),
        };
        (span, answer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Ledger,
    Edge,
}

struct Reading {
    source: Source,
    span: Span,
    threshold: u64,
}

/// The first answer of each kind that let one ticket through, for one item.
#[derive(Default)]
struct Passage {
    called: Option<Span>,
    given_link: Option<Span>,
}

pub struct Log {
    stale_for: Duration,
    /// Each is a moment at which one edge was dead, and the next had not started.
    edge_restarts: RefCell<Vec<Instant>>,
    /// By sku.
    readings: RefCell<HashMap<String, Vec<Reading>>>,
    /// By buyer and sku.
    passages: RefCell<HashMap<(String, String), Passage>>,
    pub findings: RefCell<Findings>,
}

impl Log {
    pub fn new(stale_for: Duration) -> Self {
        Self {
            stale_for,
            edge_restarts: RefCell::default(),
            readings: RefCell::default(),
            passages: RefCell::default(),
            findings: RefCell::default(),
        }
    }

    /// Call while the edge is dead.
    pub fn edge_restarts(&self) {
        self.edge_restarts.borrow_mut().push(Instant::now());
    }

    pub(super) fn joined(&self) {
        self.findings.borrow_mut().tickets += 1;
    }

    /// Whether the edge, when it gave the `later` answer, had to know what it did at the `earlier`.
    fn binds_edge(&self, earlier: Span, later: Span) -> bool {
        let restarts = self.edge_restarts.borrow();
        let between = earlier.sent_at..later.answered_at;
        if restarts.iter().any(|at| between.contains(at)) {
            earlier.answered_at + self.stale_for < later.sent_at
        } else {
            earlier.answered_at < later.sent_at
        }
    }

    /// The edge may lag the ledger, but the ledger can be behind neither itself nor the edge.
    pub(super) fn read_line(&self, source: Source, span: Span, answer: &Answer) {
        let is_binding = |earlier: &&Reading| match (earlier.source, source) {
            (_, Source::Ledger) => earlier.span.answered_at < span.sent_at,
            (Source::Edge, Source::Edge) => self.binds_edge(earlier.span, span),
            (Source::Ledger, Source::Edge) => false,
        };
        let mut readings = self.readings.borrow_mut();
        for item in answer.body["items"].as_array().into_iter().flatten() {
            let sku = item["sku"].as_str().unwrap();
            let threshold = item["threshold"].as_u64().unwrap();
            let earlier = readings.entry(sku.into()).or_default();
            let mut binding = earlier.iter().filter(is_binding);
            if let Some(higher) = binding.find(|earlier| earlier.threshold > threshold) {
                let example = format!(
                    "{sku}: {} at the {:?}, and {:.1?} later {threshold} at the {source:?}",
                    higher.threshold,
                    higher.source,
                    span.sent_at - higher.span.answered_at,
                );
                self.findings.borrow_mut().add(ThresholdFell, example);
            }
            earlier.push(Reading {
                source,
                span,
                threshold,
            });
        }
    }

    /// A sold-out item's state says nothing of the call, but a called ticket's place is still 0.
    pub(super) fn heard_turn(&self, buyer: &str, sku: &str, span: Span, answer: &Answer) {
        self.check_ticket_is_taken(buyer, answer);
        let is_called = match answer.outcome() {
            "called" => true,
            "sold_out" => answer.body["place"] == 0,
            "before_start" | "waiting" => false,
            _ => return,
        };
        if !is_called {
            return self.heard_not_called(buyer, sku, span);
        }
        let mut passages = self.passages.borrow_mut();
        let passage = passages.entry((buyer.into(), sku.into())).or_default();
        if passage.called.is_none() {
            passage.called = Some(span);
            self.findings.borrow_mut().calls += 1;
        }
    }

    /// A link may come before the ticket has heard of its call. Its next poll shows whether it had
    /// one.
    pub(super) fn heard_link(&self, buyer: &str, sku: &str, span: Span, answer: &Answer) {
        self.check_ticket_is_taken(buyer, answer);
        if answer.status == 201 {
            let mut passages = self.passages.borrow_mut();
            let passage = passages.entry((buyer.into(), sku.into())).or_default();
            passage.given_link.get_or_insert(span);
        } else if answer.outcome() == "not_your_turn" {
            self.heard_not_called(buyer, sku, span);
        }
    }

    fn heard_not_called(&self, buyer: &str, sku: &str, span: Span) {
        let passages = self.passages.borrow();
        let Some(passage) = passages.get(&(buyer.into(), sku.into())) else {
            return;
        };
        let binds = |earlier: Option<Span>| earlier.is_some_and(|it| self.binds_edge(it, span));
        let mut findings = self.findings.borrow_mut();
        if binds(passage.called) {
            findings.add(CallWithdrawn, format!("{buyer}, for {sku}"));
        } else if binds(passage.given_link) {
            findings.add(LinkWithoutCall, format!("{buyer} still waits for {sku}"));
        }
    }

    pub(super) fn heard_without_own_ticket(&self, buyer: &str, answer: &Answer) {
        if answer.status == 201 {
            let example = format!("{buyer} has no ticket of their own");
            self.findings.borrow_mut().add(LinkWithoutCall, example);
        }
    }

    /// For a request with the buyer's own ticket. A 404 says that the room itself is gone.
    pub(super) fn check_ticket_is_taken(&self, buyer: &str, answer: &Answer) {
        if matches!(answer.status, 403 | 404) {
            let example = format!("{buyer} heard {}", answer.body);
            self.findings.borrow_mut().add(TicketRefused, example);
        }
    }
}
