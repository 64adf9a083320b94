//! Stripe Checkout, against the stand-in.
