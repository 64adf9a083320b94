//! Finding an order or a buyer, and all that is known of them.

use super::Orders;
use super::Stores;
use std::sync::Arc;

pub struct Support {
    stores: Stores,
    orders: Arc<Orders>,
}

impl Support {
    pub fn new(stores: Stores, orders: Arc<Orders>) -> Self {
        Self { stores, orders }
    }
}
