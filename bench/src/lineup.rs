//! Who takes part in a run, and in what order.

use crate::contender::Contender;
use crate::report::{Field, Report};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lineup {
    /// The product, and each measure's own rivals.
    Rivals,
    /// Only the product, to profile it.
    Alone,
    /// The product, and another build of it.
    OtherBinary,
}

impl Lineup {
    pub fn contenders(self, rivals: &[Contender]) -> Vec<Contender> {
        let others = match self {
            Self::Rivals => rivals,
            Self::Alone => &[],
            Self::OtherBinary => &[Contender::OtherBinary],
        };
        [&[Contender::Product], others].concat()
    }

    /// Every turn of every round. Every other round goes backwards, so that a machine that is
    /// slowing down favours nobody.
    pub fn turns(self, rounds: u8, rivals: &[Contender]) -> Vec<Contender> {
        let mut round = self.contenders(rivals);
        let mut turns = Vec::new();
        for _ in 0..rounds {
            turns.extend(&round);
            round.reverse();
        }
        turns
    }

    /// If the other binary has taken part, reports the product's median over its median.
    pub fn compare_binaries(self, report: &mut Report, key: &str, table: &str, field: Field) {
        if self == Self::OtherBinary {
            let median = |contender: Contender| report.median(table, contender.title(), field);
            let ratio = median(Contender::Product) / median(Contender::OtherBinary);
            report.figure(key, ratio);
        }
    }
}
