//! A sale as the ledger keeps it.

use std::sync::Arc;

use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::room::RoomSnapshot;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;

use super::catalogue::HighestLimits;
use super::draw_secret::DrawSecret;

/// A sale, with what the ledger keeps beside it and shows nobody.
#[derive(Clone, Debug)]
pub struct StoredSale {
    /// The sale's key in every table. Unlike its id, it is not used again after a deletion.
    pub sale_no: u32,
    /// Random, and part of the gate's keys, so that they differ even from a restored ledger's.
    pub gate_id: u64,
    /// The highest `limit_per_buyer` that the sale has had, which is what the audit holds buyers
    /// to.
    pub highest_limit: u32,
    pub highest_product_limits: HighestLimits,
    /// When the list of blocked buyers last changed. `None` if it is empty.
    pub blocked_at: Option<Timestamp>,
    pub draw_secret: Option<DrawSecret>,
    /// `None` unless the sale is a waiting room.
    pub room: Option<Box<RoomSnapshot>>,
    pub sale: Sale,
}

/// What stands for a mode where the first release reads it. That release fails on one that it does
/// not know, in its other work too, and so could never be gone back to.
pub fn released_mode(mode: Mode) -> Mode {
    match mode {
        Mode::WaitingRoom => Mode::FirstCome,
        known => known,
    }
}

/// Enough to tell whether a sale has changed.
#[derive(Clone, PartialEq, Eq)]
pub struct Heading {
    pub sale_no: u32,
    pub id: SaleId,
    pub version: u64,
}

/// What a call to the ledger gave, and the sale as that call left it.
pub struct Changed<T> {
    pub value: T,
    pub stored: Arc<StoredSale>,
}
