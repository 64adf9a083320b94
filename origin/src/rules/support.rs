//! Why an order, an entry or a mail ended as it did.
