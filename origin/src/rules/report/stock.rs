//! When an item sold out: the first moment at which all that was made was held or paid for.
//!
//! The ledger keeps when each order was placed and when a hold lapsed, so those are played again.
//! It does not keep when a hold was cancelled or a refund restocked. So a cancelled hold never
//! counts, and a sold unit always does.

use std::collections::BTreeMap;

use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::report::{ReportedLine, ReportedOrder};

/// Lapses are gathered in this many steps of a hold's length, which bounds what is kept of them.
const STEPS_IN_HOLD: i64 = 64;

pub struct Stock {
    pub made: Option<u64>,
    pub sold_out_at: Option<Timestamp>,
    taken: u64,
    /// The taken units that will lapse, by the start of the step in which they do.
    lapsing: BTreeMap<i64, u64>,
    step_ms: i64,
}

impl Stock {
    pub fn new(made: Option<u64>, hold_seconds: u32) -> Self {
        Self {
            made,
            sold_out_at: None,
            taken: 0,
            lapsing: BTreeMap::new(),
            step_ms: (i64::from(hold_seconds) * 1_000 / STEPS_IN_HOLD).max(1),
        }
    }

    pub fn add(&mut self, order: &ReportedOrder, was_sold: bool, line: &ReportedLine) {
        let (Some(made), None) = (self.made, self.sold_out_at) else {
            return;
        };
        self.lapse(order.created_at);
        match (order.state, order.pay_by) {
            (state, _) if was_sold || state == OrderState::Held => {}
            (OrderState::Expired, Some(pay_by)) => {
                let step = pay_by.ms() - pay_by.ms() % self.step_ms;
                *self.lapsing.entry(step).or_default() += line.quantity;
            }
            _ => return,
        }
        self.taken += line.quantity;
        if self.taken >= made {
            self.sold_out_at = Some(order.created_at);
        }
    }

    fn lapse(&mut self, now: Timestamp) {
        while let Some(first) = self.lapsing.first_entry()
            && *first.key() <= now.ms()
        {
            self.taken -= first.remove();
        }
    }
}
