//! Whether a sale is ready, and what is failing now.

use super::Stores;

pub struct Checklists {
    stores: Stores,
}

impl Checklists {
    pub fn new(stores: Stores) -> Self {
        Self { stores }
    }
}
