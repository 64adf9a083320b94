//! The count of who asked, as the edge's `interest.rs` sends it and the origin stores it, beside the
//! true count. Some news is lost on its way, and so are some receipts.

use std::collections::{BTreeMap, HashSet};

use doorbuster_edge::rules::interest::{Askers, Sender};
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::interest::{Mark, MarkKey, News, Receipt, Sketch, Subject};
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::{sale::Sale, snapshot::Snapshot, timestamp::Timestamp};
use serde::Serialize;

use super::copies::ROUND_TRIP_MS;

/// The longest that news waits for the origin's next batch.
const BATCH_MS: i64 = 250;
/// The share of the news that is lost, and the share of the receipts.
const LOST: f64 = 0.05;

pub struct Interest {
    pub key: MarkKey,
    id: SaleId,
    random: fastrand::Rng,
    isolates: Vec<Askers>,
    senders: usize,
    ledger: BTreeMap<Subject, Sketch>,
    /// The truth: each buyer with the position of each item that they asked for.
    asked: HashSet<(u32, usize)>,
    winners: HashSet<u32>,
}

/// What an isolate's sender does next.
pub enum Step {
    Send(Sender),
    Hear(Sender, Box<(News, Option<Receipt>)>),
}

/// How far the report's estimates are from the truth, as shares of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Errors {
    pub missed_out_error: f64,
    /// Of the item that is furthest off.
    pub wanted_by_error: f64,
}

impl Step {
    /// Whether a request for the snapshot has just left.
    pub fn is_under_way(&self) -> bool {
        matches!(self, Self::Hear(..))
    }
}

impl Errors {
    pub fn worst(a: Self, b: Self) -> Self {
        Self {
            missed_out_error: a.missed_out_error.max(b.missed_out_error),
            wanted_by_error: a.wanted_by_error.max(b.wanted_by_error),
        }
    }
}

impl Interest {
    pub fn new(isolates: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            key: MarkKey(random.u64(..)),
            id: "s".parse().unwrap(),
            random,
            isolates: (0..isolates).map(|_| Askers::default()).collect(),
            senders: 0,
            ledger: BTreeMap::new(),
            asked: HashSet::new(),
            winners: HashSet::new(),
        }
    }

    /// Gives the step to plan, and its time, if this request becomes the sender.
    pub fn count(
        &mut self,
        isolate: usize,
        buyer: u32,
        item: usize,
        snapshot: &Snapshot,
        now: Timestamp,
    ) -> Option<(i64, Step)> {
        self.asked.insert((buyer, item));
        let session = Session {
            buyer: Buyer::new(buyer_id(buyer)),
            expires_at: snapshot.sale.ends_at,
            groups: Vec::new(),
        };
        let askers = &mut self.isolates[isolate];
        askers.count(snapshot, &session, [&snapshot.sale.items[item].sku], now);
        let sender = askers.begin_sending(&self.id, now)?;
        self.senders += 1;
        Some(self.after_gap(isolate, sender, now))
    }

    pub fn note_order(&mut self, buyer: u32) {
        self.winners.insert(buyer);
    }

    /// Takes a step, and gives the next with its time.
    pub fn take(&mut self, isolate: usize, step: Step, now: Timestamp) -> Option<(i64, Step)> {
        match step {
            Step::Send(sender) => {
                let Some(news) = self.isolates[isolate].news(&self.id, sender, now) else {
                    self.senders -= 1;
                    return None;
                };
                let receipt = self.deliver(&news.to_string());
                let receipt = receipt.as_deref().map(Receipt::read);
                let at_ms = now.ms() + ROUND_TRIP_MS + self.random.i64(0..BATCH_MS);
                Some((at_ms, Step::Hear(sender, Box::new((news, receipt)))))
            }
            Step::Hear(sender, answer) => {
                let (news, receipt) = *answer;
                self.isolates[isolate].hear(&self.id, &news, receipt);
                Some(self.after_gap(isolate, sender, now))
            }
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.senders == 0
    }

    fn after_gap(&mut self, isolate: usize, sender: Sender, now: Timestamp) -> (i64, Step) {
        let gap_ms = self.isolates[isolate].gap_ms(&self.id, self.random.u8(..));
        (now.ms() + gap_ms, Step::Send(sender))
    }

    /// From the request's header to the answer's.
    fn deliver(&mut self, header: &str) -> Option<String> {
        if self.random.f64() < LOST {
            return None;
        }
        let mut receipt = Receipt::default();
        for (subject, marks) in header.parse::<News>().unwrap().parts {
            let sketch = self.ledger.entry(subject.clone());
            let sketch = sketch.or_insert_with(|| Sketch::new(&subject));
            for mark in marks {
                sketch.add(mark);
            }
            receipt.0.extend(sketch.ceiling().map(|it| (subject, it)));
        }
        (self.random.f64() >= LOST).then(|| receipt.to_string())
    }

    pub fn errors(&self, sale: &Sale) -> Errors {
        let estimate = |subject: Subject, counts: &dyn Fn(Mark) -> bool| {
            let sketch = self.ledger.get(&subject);
            sketch.map_or(0, |sketch| sketch.count(counts))
        };
        let mark = |&buyer: &u32| self.key.mark(&buyer_id(buyer));
        let won: HashSet<_> = self.winners.iter().map(mark).collect();
        let askers: HashSet<_> = self.asked.iter().map(|&(buyer, _)| buyer).collect();
        let missed_out = estimate(Subject::Sale, &|mark| !won.contains(&mark));

        let of_items = sale.items.iter().enumerate().map(|(position, item)| {
            let wanted_by = estimate(Subject::Item(item.sku.clone()), &|_| true);
            let truth = self.asked.iter().filter(|&&(_, it)| it == position);
            error(wanted_by, truth.count())
        });
        Errors {
            missed_out_error: error(missed_out, askers.difference(&self.winners).count()),
            wanted_by_error: of_items.fold(0.0, f64::max),
        }
    }
}

fn buyer_id(buyer: u32) -> BuyerId {
    buyer.to_string().parse().unwrap()
}

fn error(estimate: u64, truth: usize) -> f64 {
    estimate.abs_diff(truth as u64) as f64 / truth.max(1) as f64
}
