//! Stripe's smallest unit of a currency, which is not always ISO 4217's.

use doorbuster_shared::problem::Problem;
use doorbuster_shared::values::Currency;

/// How many of Stripe's units make one of the sale's minor units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Units(u64);

impl Units {
    /// It refuses a currency in which a price could be charged wrongly.
    pub fn of(currency: &Currency) -> Result<Self, Problem> {
        match currency.as_str() {
            // It has no decimal places, and Stripe still writes two.
            "ISK" => Ok(Self(100)),
            // Stripe has fewer places for MGA than ISO does, and documents both 0 and 2 for UGX.
            "MGA" | "UGX" => Err(Problem::invalid(format!(
                "currency: the checkout \"stripe\" does not take {currency}, whose decimal places \
                 at Stripe are not ISO 4217's"
            ))),
            _ => Ok(Self(1)),
        }
    }

    pub fn for_stripe(self, minor: u64) -> u64 {
        minor * self.0
    }

    pub fn for_sale(self, amount: u64) -> u64 {
        amount / self.0
    }
}
