//! Shipments and the shop's references.
