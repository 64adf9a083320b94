//! Who has asked for a sale and for each of its items, as the edge counts them.
