//! A sale's report, and the count of who asked.

use super::Stores;

pub struct Reports {
    stores: Stores,
}

impl Reports {
    pub fn new(stores: Stores) -> Self {
        Self { stores }
    }
}
