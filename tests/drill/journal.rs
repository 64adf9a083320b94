//! What the clients were told, as they heard it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use harness::Answer;

#[derive(Default)]
pub struct Journal {
    /// By the link's path.
    pub links: RefCell<BTreeMap<String, Told>>,
    /// The order and the payment id of every payment that was acknowledged.
    pub payments: RefCell<Vec<(String, String)>>,
    /// The units that each item was given, at creation and by acknowledged restocks.
    pub stock: RefCell<BTreeMap<String, i64>>,
}

#[derive(Default)]
pub struct Told {
    pub order_id: String,
    /// The `created_at` of every answer that showed the order as won.
    pub won_at: Vec<String>,
    /// How many answers were 201.
    pub first_times: usize,
    pub was_final_refusal: bool,
}

impl Journal {
    pub fn issued(&self, link: &str, order_id: &str) {
        self.links.borrow_mut().entry(link.into()).or_default().order_id = order_id.into();
    }

    pub fn heard(&self, link: &str, answer: &Answer) {
        let mut links = self.links.borrow_mut();
        let told = links.get_mut(link).expect("a link is issued before it is sent");
        if matches!(answer.status, 200 | 201) {
            told.won_at.push(answer.body["created_at"].to_string());
        }
        told.first_times += usize::from(answer.status == 201);
        told.was_final_refusal |= answer.status == 410;
    }
}
