//! The whole system from outside, on real servers. `../harness` starts them.

mod links;
mod stock;
