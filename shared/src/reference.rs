//! The signed reference that a refused shopper can quote to support.
