//! Which sales a job attends to in each of its rounds.
//!
//! A sale that is in use is in every round. The idle ones take turns within a fixed budget, so a
//! few are all in every round too, and thousands cost no more than those few.

use std::collections::HashMap;

/// A sale is in use for this many rounds after its mark has changed. For the sync job, that outlasts
/// the gate's wait before it follows a restored ledger.
const ROUNDS_IN_USE: u64 = 12;
/// What the idle sales of one round may cost.
const IDLE_BUDGET: usize = 32;

/// What the rota knows a sale by.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub gate_id: u64,
    /// It differs once something has happened that the job must not wait to see.
    pub mark: (u64, u64),
    /// Of its turn. A small sale's is 1.
    pub cost: usize,
}

#[derive(Default)]
pub struct Rota {
    round: u64,
    /// By the gate id.
    sales: HashMap<u64, Turn>,
}

struct Turn {
    mark: (u64, u64),
    used_in: u64,
    chosen_in: u64,
    listed_in: u64,
}

impl Rota {
    /// Begins a round, and gives the indexes of those that are in it.
    pub fn next_round(&mut self, candidates: &[Candidate]) -> Vec<usize> {
        self.round += 1;
        let round = self.round;
        let mut chosen = Vec::new();
        let mut idle = Vec::new();
        for (index, &Candidate { gate_id, mark, .. }) in candidates.iter().enumerate() {
            let turn = self.sales.entry(gate_id).or_insert(Turn {
                mark,
                used_in: round,
                chosen_in: round,
                listed_in: round,
            });
            turn.listed_in = round;
            if turn.mark != mark {
                turn.mark = mark;
                turn.used_in = round;
            }
            if round - turn.used_in < ROUNDS_IN_USE {
                chosen.push(index);
            } else {
                idle.push((turn.chosen_in, index));
            }
        }
        self.sales.retain(|_, turn| turn.listed_in == round);

        idle.sort_unstable();
        let mut spent = 0;
        for (_, index) in idle {
            if spent >= IDLE_BUDGET {
                break;
            }
            spent += candidates[index].cost;
            chosen.push(index);
        }
        for &index in &chosen {
            let turn = self.sales.entry(candidates[index].gate_id);
            turn.and_modify(|turn| turn.chosen_in = round);
        }
        chosen
    }

    /// Call for a sale whose turn has shown that it is in use.
    pub fn note_use(&mut self, gate_id: u64) {
        if let Some(turn) = self.sales.get_mut(&gate_id) {
            turn.used_in = self.round;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// A rota whose sales have all become idle.
    fn idle(count: u64, cost: usize) -> (Rota, Vec<Candidate>) {
        let candidate = |gate_id| Candidate {
            gate_id,
            mark: (1, 0),
            cost,
        };
        let candidates: Vec<_> = (0..count).map(candidate).collect();
        let mut rota = Rota::default();
        for _ in 0..ROUNDS_IN_USE {
            assert_eq!(rota.next_round(&candidates).len(), candidates.len());
        }
        (rota, candidates)
    }

    #[test]
    fn idle_sales_take_turns_within_the_budget_and_none_is_left_out() {
        for (count, cost, in_round) in [(5, 1, 5), (2_000, 1, 32), (20, 8, 4), (3, 500, 1)] {
            let (mut rota, candidates) = idle(count, cost);
            let mut seen = HashSet::new();
            for _ in 0..candidates.len().div_ceil(in_round) {
                let chosen = rota.next_round(&candidates);
                assert_eq!(chosen.len(), in_round);
                seen.extend(chosen);
            }
            assert_eq!(seen.len(), candidates.len());
        }
    }

    #[test]
    fn a_sale_that_is_in_use_does_not_wait_for_its_turn() {
        let (mut rota, mut candidates) = idle(2_000, 1);
        candidates[1_000].mark = (2, 0);
        candidates[1_001].mark = (1, 1);
        rota.note_use(1_002);
        for _ in 1..ROUNDS_IN_USE {
            assert_eq!(rota.next_round(&candidates)[..3], [1_000, 1_001, 1_002]);
        }
        rota.next_round(&candidates);
        assert_eq!(rota.next_round(&candidates).len(), IDLE_BUDGET);
    }
}
