//! `doorbuster order`.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result};
use doorbuster::import::numbers::Money;
use doorbuster_shared::ids::{BuyerId, OrderId, PaymentId, SaleId};
use doorbuster_shared::order::{ExtendRequest, PayRequest, RefundRequest};
use doorbuster_shared::values::Amount;
use doorbuster_shared::{order_state::OrderState, timestamp::Timestamp};
use serde_json::value::{RawValue, to_raw_value};

use super::admin::{Admin, Answer, Call};
use super::order_text::{describe, row, summary};
use super::output::{self, Output};
use super::views::{Event, Order};
use super::{duration, export, failure::Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List orders, in the order they were made
    List {
        /// Only this sale's
        sale: Option<SaleId>,
        #[arg(long = "sale", hide = true, conflicts_with = "sale")]
        sale_option: Option<SaleId>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show an order with its payments and its history
    Show { order: OrderId },
    /// Record a payment
    Pay {
        order: OrderId,
        /// The payment provider's id, or any other that names this payment only
        #[arg(long, value_name = "ID")]
        payment_id: PaymentId,
        /// What was paid, in major units such as 99.00. It must be the order's total
        #[arg(long)]
        amount: Option<String>,
    },
    /// Cancel held orders, which frees their units
    Cancel {
        #[arg(required = true)]
        orders: Vec<OrderId>,
    },
    /// Mark paid orders as shipped
    Ship {
        #[arg(required_unless_present = "all_paid")]
        orders: Vec<OrderId>,
        /// Every order of this sale that is paid
        #[arg(long, value_name = "SALE", conflicts_with = "orders")]
        all_paid: Option<SaleId>,
    },
    /// Give a held order longer to be paid
    Extend {
        order: OrderId,
        /// The new deadline, such as 2027-03-01T10:30:00+01:00
        #[arg(long, value_name = "TIME", required_unless_present = "by")]
        pay_by: Option<Timestamp>,
        /// How much longer, such as 15m
        #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
        #[arg(conflicts_with = "pay_by")]
        by: Option<Duration>,
    },
    /// Refund an order. Money moves only if Stripe took it
    Refund {
        order: OrderId,
        /// Put its units on sale again. Otherwise they are written off
        #[arg(long)]
        restock: bool,
    },
    /// Write a sale's orders as CSV or JSON Lines
    Export(export::Arguments),
}

#[derive(clap::Args, Default)]
pub struct Filter {
    /// held, paid, shipped, expired, cancelled, refund_due, refunded or rejected
    #[arg(long)]
    state: Option<OrderState>,
    /// The buyer's id in the shop
    #[arg(long)]
    buyer: Option<BuyerId>,
    /// The order that has this payment
    #[arg(long, value_name = "ID")]
    payment_id: Option<PaymentId>,
}

impl Filter {
    pub fn orders(self, sale: Option<&SaleId>, admin: &Admin) -> Call {
        let call = sale.map_or_else(
            || admin.get(&["orders"]),
            |sale| admin.get(&["sales", sale.as_str(), "orders"]),
        );
        call.query("state", self.state)
            .query("buyer", self.buyer)
            .query("payment_id", self.payment_id)
    }
}

pub async fn run(command: Command, admin: &Admin, output: Output) -> Result<()> {
    let action = |order: OrderId, verb| admin.post(&["orders", &order.to_string(), verb]);
    let change = async |call: Call| output.answer(&call.send().await?, summary);
    // These stop at the first refusal. Running the command again is safe, since a repeated change
    // does nothing.
    let change_each = async |orders: Vec<OrderId>, verb| -> Result<()> {
        for order in orders {
            change(action(order, verb))
                .await
                .with_context(|| format!("order {order}"))?;
        }
        Ok(())
    };
    match command {
        Command::List {
            sale,
            sale_option,
            filter,
        } => {
            let header = ["ID", "SALE", "STATE", "BUYER", ">TOTAL", "CREATED", "LINES"];
            let list = filter.orders(sale.or(sale_option).as_ref(), admin);
            output.list("orders", list.pages(), header, row).await
        }
        Command::Show { order } => show(order, admin, output).await,
        Command::Pay {
            order,
            payment_id,
            amount,
        } => {
            let amount = match amount {
                Some(text) => Some(read_amount(&text, order, admin).await?),
                None => None,
            };
            change(action(order, "pay").body(&PayRequest {
                payment_id,
                amount,
                reference: None,
            }))
            .await
        }
        Command::Cancel { orders } => change_each(orders, "cancel").await,
        Command::Ship {
            orders,
            all_paid: None,
        } => change_each(orders, "ship").await,
        Command::Ship {
            all_paid: Some(sale),
            ..
        } => {
            let paid = Filter {
                state: Some(OrderState::Paid),
                ..Filter::default()
            };
            let mut pages = paid.orders(Some(&sale), admin).pages();
            let mut count = 0;
            while let Some(page) = pages.next().await? {
                count += page.len();
                let orders = page
                    .iter()
                    .map(|order| Ok(order.read::<Order>()?.id))
                    .collect::<Result<_>>()?;
                change_each(orders, "ship").await?;
            }
            if output.json {
                Ok(())
            } else {
                output::print(&format!("{count} shipped."))
            }
        }
        Command::Extend { order, pay_by, by } => {
            let pay_by = match pay_by {
                Some(pay_by) => pay_by,
                None => {
                    let current = fetch(order, admin).await?.read::<Order>()?.pay_by;
                    let current = current.context("the order was never held")?;
                    current.plus_ms(by.unwrap_or_default().as_millis() as i64)
                }
            };
            change(action(order, "extend").body(&ExtendRequest { pay_by })).await
        }
        Command::Refund { order, restock } => {
            change(action(order, "refund").body(&RefundRequest {
                restock,
                lines: None,
            }))
            .await
        }
        Command::Export(arguments) => export::run(arguments, admin, output).await,
    }
}

/// Reads `--amount` in the order's currency.
async fn read_amount(text: &str, order: OrderId, admin: &Admin) -> Result<Amount> {
    let order: Order = fetch(order, admin).await?.read()?;
    let money = Money {
        currency: &order.currency,
        exponent: order.currency_exponent,
        mark: None,
    };
    let amount = money.amount(text);
    amount.map_err(|cause| Failure::bad_input(format!("--amount: {cause}")))
}

async fn fetch(order: OrderId, admin: &Admin) -> Result<Answer> {
    admin.get(&["orders", &order.to_string()]).send().await
}

async fn show(id: OrderId, admin: &Admin, output: Output) -> Result<()> {
    let order = fetch(id, admin).await?;
    let mut pages = admin.get(&["events"]).query("order", Some(id)).pages();
    let mut events = Vec::new();
    while let Some(page) = pages.next().await? {
        events.extend(page);
    }
    if output.json {
        // Kept as the server wrote them, since a `Value` would sort a line's options.
        let mut fields: BTreeMap<String, Box<RawValue>> = order.read()?;
        fields.insert("events".into(), to_raw_value(&events)?);
        return output.either(&fields, "");
    }
    let events: Vec<Event> = events.iter().map(Answer::read).collect::<Result<_>>()?;
    output::print(&describe(&order.read()?, &events))
}
