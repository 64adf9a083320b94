//! From a paid order to a parcel.

use super::Orders;
use super::Stores;
use std::sync::Arc;

pub struct Fulfilment {
    stores: Stores,
    orders: Arc<Orders>,
}

impl Fulfilment {
    pub fn new(stores: Stores, orders: Arc<Orders>) -> Self {
        Self { stores, orders }
    }
}
