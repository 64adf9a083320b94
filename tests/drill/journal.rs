//! What the clients of one sale asked for, and what they were told, as they heard it.

use std::collections::BTreeMap;

use harness::Answer;
use serde_json::Value;

/// Units by sku.
pub type Units = BTreeMap<String, i64>;

#[derive(Clone, Default)]
pub struct Journal {
    /// By the order's id, which is in the link.
    pub links: BTreeMap<String, Told>,
    /// The payment id of every payment that was acknowledged, by its order's id.
    pub payments: BTreeMap<String, String>,
    /// What each item was given, at creation and by acknowledged restocks.
    pub stock: Units,
}

#[derive(Clone, Default)]
pub struct Told {
    pub buyer: String,
    pub units: Units,
    /// Each different order that an answer showed as won.
    pub shown: Vec<Shown>,
    /// How many answers were 201.
    pub first_times: usize,
    pub was_final_refusal: bool,
}

/// What never changes about an order.
#[derive(Clone, PartialEq, Eq)]
pub struct Shown {
    pub id: String,
    pub buyer: String,
    pub units: Units,
    pub created_at: String,
}

pub fn units_of(lines: &Value) -> Units {
    let mut units = Units::new();
    for line in lines.as_array().expect("lines are a list") {
        *units
            .entry(line["sku"].as_str().unwrap().into())
            .or_default() += line["quantity"].as_i64().unwrap();
    }
    units
}

impl Journal {
    /// `wish` is text such as `a:2 b:1`.
    pub fn issued(&mut self, order_id: &str, buyer: &str, wish: &str) {
        let told = self.links.entry(order_id.into()).or_default();
        told.buyer = buyer.into();
        told.units = units_of(&harness::shopper::lines(wish));
    }

    pub fn heard(&mut self, order_id: &str, answer: &Answer) {
        let told = self
            .links
            .get_mut(order_id)
            .expect("a link is issued before it is sent");
        if matches!(answer.status, 200 | 201) {
            let text = |field: &str| answer.body[field].as_str().unwrap_or_default().to_owned();
            let units = units_of(&answer.body["lines"]);
            let shown = Shown {
                id: text("id"),
                buyer: text("buyer"),
                units,
                created_at: text("created_at"),
            };
            if !told.shown.contains(&shown) {
                told.shown.push(shown);
            }
        }
        if answer.status == 201 {
            told.first_times += 1;
        }
        told.was_final_refusal |= answer.status == 410;
    }
}
