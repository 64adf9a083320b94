//! What is waiting to be shipped.
