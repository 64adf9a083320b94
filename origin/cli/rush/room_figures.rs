//! What a rush's report says of a waiting room: what the line cost, and how fast it sold.

use indicatif::HumanCount;
use serde::Serialize;

use super::crowd::Tally;
use crate::output;

#[derive(Serialize)]
pub struct RoomFigures {
    tickets: u32,
    /// Joins and polls that the edge answered.
    requests: u64,
    requests_per_buyer: f64,
    purchases: u32,
    /// `None` if nothing was sold.
    purchases_per_unit: Option<f64>,
    /// From the start, or from the release if that came later. `None` if units are left.
    sold_out_after_ms: Option<u64>,
}

impl RoomFigures {
    /// `units` are those that were on offer, or `None` if they have no limit.
    pub fn of(tally: &Tally, units: Option<u64>) -> Self {
        let sold = tally.won.len() as u64;
        let requests = tally.room_times.len();
        let is_sold_out = units.is_some_and(|units| sold >= units);
        let sold_out_after = tally.last_win.filter(|_| is_sold_out);
        Self {
            tickets: tally.tickets,
            requests,
            requests_per_buyer: requests as f64 / f64::from(tally.buyers),
            purchases: tally.purchases,
            purchases_per_unit: (sold > 0).then(|| f64::from(tally.purchases) / sold as f64),
            sold_out_after_ms: sold_out_after.map(|after| after.as_millis() as u64),
        }
    }

    pub fn text(&self) -> String {
        let requests = format!(
            "{}, or {:.1} for each buyer",
            HumanCount(self.requests),
            self.requests_per_buyer
        );
        let mut purchases = HumanCount(self.purchases.into()).to_string();
        if let Some(per_unit) = self.purchases_per_unit {
            purchases += &format!(", or {per_unit:.2} for each unit sold");
        }
        let seconds = |ms: u64| format!("{:.1} s", ms as f64 / 1_000.0);
        output::fields([
            ("Tickets", Some(HumanCount(self.tickets.into()).to_string())),
            ("Room requests", Some(requests)),
            ("Purchases", Some(purchases)),
            ("Sold out after", self.sold_out_after_ms.map(seconds)),
        ])
    }
}
