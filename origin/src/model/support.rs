//! What support is shown of a buyer, and of a search.
