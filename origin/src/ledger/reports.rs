//! What a report reads, and the sketches that it keeps.
