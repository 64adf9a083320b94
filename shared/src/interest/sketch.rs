//! The lowest marks of a crowd: a bottom-k sketch.
//!
//! Adding a mark again changes nothing, and the order does not matter. Unlike a HyperLogLog, it can
//! say how many of the crowd are outside another set, without taking one estimate from another.

use super::{Mark, Subject};

/// How many marks there can be.
const MARK_SPACE: f64 = Mark::MAX as f64 + 1.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sketch {
    capacity: usize,
    /// In rising order, each once.
    marks: Vec<Mark>,
}

impl Sketch {
    pub const fn new(subject: &Subject) -> Self {
        Self {
            capacity: subject.capacity(),
            marks: Vec::new(),
        }
    }

    /// `None` if the bytes are not whole marks.
    pub fn from_bytes(subject: &Subject, bytes: &[u8]) -> Option<Self> {
        let mut sketch = Self::new(subject);
        sketch.merge(&super::from_bytes(bytes)?);
        Some(sketch)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        super::to_bytes(&self.marks)
    }

    /// Once the sketch is full, no mark from this one up can change it.
    pub fn ceiling(&self) -> Option<Mark> {
        self.marks.get(self.capacity - 1).copied()
    }

    pub fn add(&mut self, mark: Mark) {
        if self.ceiling().is_some_and(|ceiling| mark >= ceiling) {
            return;
        }
        if let Err(position) = self.marks.binary_search(&mark) {
            self.marks.truncate(self.capacity - 1);
            self.marks.insert(position, mark);
        }
    }

    /// Adds many marks, and says whether that changed anything.
    pub fn merge(&mut self, marks: &[Mark]) -> bool {
        let before = (self.marks.len(), self.ceiling());
        self.marks.extend_from_slice(marks);
        // The stable sort is quick on what is mostly in order.
        self.marks.sort();
        self.marks.dedup();
        self.marks.truncate(self.capacity);
        before != (self.marks.len(), self.ceiling())
    }

    /// Every mark of the crowd that is below the ceiling, in rising order.
    pub fn sample(&self) -> &[Mark] {
        &self.marks[..self.marks.len().min(self.capacity - 1)]
    }

    /// How many buyers so many marks of the sample stand for. It is their own number until the
    /// sketch is full.
    pub fn scale(&self, marks: usize) -> u64 {
        match self.ceiling() {
            Some(ceiling) => (marks as f64 * MARK_SPACE / f64::from(ceiling)).round() as u64,
            None => marks as u64,
        }
    }

    /// About how many of the crowd have a mark that `counts`.
    pub fn count(&self, counts: impl Fn(Mark) -> bool) -> u64 {
        self.scale(self.sample().iter().filter(|&&mark| counts(mark)).count())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::interest::MarkKey;

    fn item() -> Subject {
        Subject::named("tee").unwrap()
    }

    fn marks(key: u64, buyers: std::ops::Range<u32>) -> Vec<Mark> {
        let mark = |buyer: u32| MarkKey(key).mark(&buyer.to_string().parse().unwrap());
        buyers.map(mark).collect()
    }

    fn sketch(subject: &Subject, marks: &[Mark]) -> Sketch {
        let mut sketch = Sketch::new(subject);
        sketch.merge(marks);
        sketch
    }

    fn assert_near(estimate: u64, truth: u32, margin: f64) {
        let error = estimate as f64 / f64::from(truth) - 1.0;
        assert!(error.abs() < margin, "{estimate} for {truth}");
    }

    #[test]
    fn a_small_crowd_is_counted_exactly_and_a_large_one_closely() {
        for truth in [0, 1, 2_047] {
            let counted = sketch(&item(), &marks(1, 0..truth)).count(|_| true);
            assert_eq!(counted, u64::from(truth));
        }
        for (key, truth) in [(1, 2_048), (2, 3_000), (3, 10_000), (4, 30_000)] {
            let counted = sketch(&item(), &marks(key, 0..truth)).count(|_| true);
            assert_near(counted, truth, 0.07);
        }
    }

    #[test]
    fn the_few_who_lost_are_counted_though_nearly_all_won() {
        let all = marks(1, 0..60_000);
        let winners: HashSet<_> = all[3_000..].iter().collect();
        let losers = sketch(&Subject::Sale, &all).count(|mark| !winners.contains(&mark));
        assert_near(losers, 3_000, 0.05);
    }

    #[test]
    fn repeats_and_the_order_change_nothing() {
        let all = marks(1, 0..5_000);
        let whole = sketch(&item(), &all);
        let mut in_parts = sketch(&item(), &all[3_000..]);
        assert!(in_parts.merge(&all[..4_000]));
        assert!(!in_parts.merge(&all));
        assert_eq!(in_parts, whole);

        let mut one_by_one = Sketch::new(&item());
        for &mark in all.iter().rev().chain(&all) {
            one_by_one.add(mark);
        }
        assert_eq!(one_by_one, whole);
    }

    #[test]
    fn only_whole_marks_are_read_back() {
        let whole = sketch(&item(), &marks(1, 0..10));
        let bytes = whole.to_bytes();
        assert_eq!(Sketch::from_bytes(&item(), &bytes), Some(whole));
        assert_eq!(Sketch::from_bytes(&item(), &bytes[1..]), None);
    }
}
