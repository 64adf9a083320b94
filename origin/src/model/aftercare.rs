//! What an order gains after its purchase: the shop's reference, its shipment and its part refunds.

use doorbuster_shared::ids::IdempotencyKey;
use doorbuster_shared::order::{OrderLine, PartRefund, Reference, Shipment};
use serde::{Deserialize, Serialize};

/// It is stored as JSON, and only ever grows, so that an event can show it as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Aftercare {
    pub reference: Option<Since<Reference>>,
    /// The last one holds. Each has a link only if one was given.
    pub shipments: Vec<Since<Shipment>>,
    pub refunds: Vec<Since<KeyedRefund>>,
    /// The lines as they were ordered, once a part refund has taken units out of the order's own.
    pub ordered: Option<Vec<OrderLine>>,
}

/// A fact, with the version of the order that first had it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Since<T> {
    pub version: u32,
    pub value: T,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyedRefund {
    pub key: Option<IdempotencyKey>,
    pub refund: PartRefund,
}

impl Aftercare {
    pub fn reference(&self) -> Option<&Reference> {
        self.reference.as_ref().map(|since| &since.value)
    }

    /// With the carrier's own page as its link, unless another was given.
    pub fn shipment(&self) -> Option<Shipment> {
        let mut shipment = self.shipments.last()?.value.clone();
        if shipment.tracking_url.is_none() {
            shipment.tracking_url = shipment.carriers_page();
        }
        Some(shipment)
    }

    pub fn part_refunds(&self) -> impl Iterator<Item = &PartRefund> {
        self.refunds.iter().map(|since| &since.value.refund)
    }

    pub fn take_back_to(&mut self, version: u32) {
        self.reference.take_if(|since| since.version > version);
        self.shipments.retain(|since| since.version <= version);
        self.refunds.retain(|since| since.version <= version);
    }
}
