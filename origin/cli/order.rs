//! `doorbuster order`.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result};
use doorbuster::import::numbers::Money;
use doorbuster_shared::ids::{BuyerId, OrderId, PaymentId, SaleId};
use doorbuster_shared::order::{ExtendRequest, PayRequest, Reference};
use doorbuster_shared::values::Amount;
use doorbuster_shared::{order_state::OrderState, timestamp::Timestamp};
use serde_json::value::{RawValue, to_raw_value};

use super::admin::{Admin, Answer, Call};
use super::order_text::{HEADER, describe, row, summary};
use super::output::{self, Output};
use super::views::{Event, Order};
use super::{duration, export, failure::Failure, refund, ship};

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
        /// Begin with the latest
        #[arg(long)]
        newest_first: bool,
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
        /// The shop's own number for the order
        #[arg(long, value_name = "TEXT")]
        reference: Option<Reference>,
    },
    /// Cancel held orders, which frees their units
    Cancel {
        #[arg(required = true)]
        orders: Vec<OrderId>,
    },
    /// Mark paid orders as shipped, or correct how one was shipped
    Ship(ship::Arguments),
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
    /// Refund an order, or some of its units. Money moves only if Stripe took it
    Refund(refund::Arguments),
    /// Ask Stripe again for a refund that has failed
    RetryRefund { order: OrderId },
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
    /// The order that has this number in the shop
    #[arg(long, value_name = "TEXT")]
    reference: Option<Reference>,
    /// Only the orders of rehearsals, or with `false` only the others
    #[arg(long, value_name = "BOOL")]
    test: Option<bool>,
}

impl Filter {
    pub fn in_state(state: OrderState) -> Self {
        Self {
            state: Some(state),
            ..Self::default()
        }
    }

    pub fn orders(self, sale: Option<&SaleId>, admin: &Admin) -> Call {
        let call = sale.map_or_else(
            || admin.get(&["orders"]),
            |sale| admin.get(&["sales", sale.as_str(), "orders"]),
        );
        call.query("state", self.state)
            .query("buyer", self.buyer)
            .query("payment_id", self.payment_id)
            .query("reference", self.reference)
            .query("test", self.test)
    }
}

/// `verb` is the route's last part, such as `pay`.
pub fn action(order: OrderId, verb: &str, admin: &Admin) -> Call {
    admin.post(&["orders", &order.to_string(), verb])
}

/// Stops at the first refusal. Running the command again is safe, since a repeated change does
/// nothing.
pub async fn change_each(
    orders: &[OrderId],
    call_for: impl Fn(OrderId) -> Call,
    output: Output,
) -> Result<()> {
    for &order in orders {
        let answer = call_for(order).send().await;
        output.answer(&answer.with_context(|| format!("order {order}"))?, summary)?;
    }
    Ok(())
}

pub async fn run(command: Command, admin: &Admin, output: Output) -> Result<()> {
    let action = |order, verb| action(order, verb, admin);
    let change = async |call: Call| output.answer(&call.send().await?, summary);
    match command {
        Command::List {
            sale,
            sale_option,
            filter,
            newest_first,
        } => {
            let list = filter.orders(sale.or(sale_option).as_ref(), admin);
            let list = list.query("newest_first", newest_first.then_some(true));
            output.list("orders", list.pages(), HEADER, row).await
        }
        Command::Show { order } => show(order, admin, output).await,
        Command::Pay {
            order,
            payment_id,
            amount,
            reference,
        } => {
            let amount = match amount {
                Some(text) => Some(read_amount(&text, order, admin).await?),
                None => None,
            };
            let request = PayRequest {
                payment_id,
                amount,
                reference,
            };
            change(action(order, "pay").body(&request)).await
        }
        Command::Cancel { orders } => {
            change_each(&orders, |order| action(order, "cancel"), output).await
        }
        Command::Ship(arguments) => ship::run(arguments, admin, output).await,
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
        Command::Refund(arguments) => refund::run(arguments, admin, output).await,
        Command::RetryRefund { order } => {
            change(admin.post(&["orders", &order.to_string(), "refund", "retry"])).await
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

pub async fn fetch(order: OrderId, admin: &Admin) -> Result<Answer> {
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
