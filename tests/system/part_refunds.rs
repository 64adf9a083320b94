//! Refunds of some of an order's units.
