//! Pick lists, packing exports and tracking numbers.
