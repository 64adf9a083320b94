//! The whole system from outside, on real servers. `../harness` starts them.

mod bot_checks;
mod cli;
mod console_api;
mod deploy;
mod draw;
mod edge;
mod events;
mod fault_tools;
mod faults;
mod finality;
mod idle_sales;
mod input;
mod links;
mod migrations;
mod model;
mod newer;
mod openapi;
mod order_batches;
mod order_life;
mod regulars;
mod running_a_sale;
mod server;
mod stock;
mod waitlist;
