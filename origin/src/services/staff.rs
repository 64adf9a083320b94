//! The staff's keys, and the list of what they have done.

use super::Stores;

pub struct Staff {
    stores: Stores,
}

impl Staff {
    pub fn new(stores: Stores) -> Self {
        Self { stores }
    }
}
