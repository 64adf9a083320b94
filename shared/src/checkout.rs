//! How a sale's orders are paid for, and what Doorbuster knows of a payment that it takes itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checked::{chars_within, checked_string};
use crate::email::Email;
use crate::limits;
use crate::order_state::{Reason, named_enum};
use crate::problem::Problem;
use crate::values::{Name, Price};

/// Stripe reports to this path on the edge, which passes the report on to the same at the origin.
pub const STRIPE_HOOK_PATH: &str = "/hooks/stripe";
pub const STRIPE_SIGNATURE_HEADER: &str = "stripe-signature";

named_enum!(
    /// Who takes the money: the shop's own checkout, Stripe Checkout, or nobody, so that a win is
    /// `paid` at once.
    CheckoutKind {
        Shop = "shop",
        Stripe = "stripe",
        None = "none",
    }
);

#[expect(clippy::derivable_impls, reason = "the macro takes no attribute")]
impl Default for CheckoutKind {
    fn default() -> Self {
        Self::Shop
    }
}

impl CheckoutKind {
    pub fn is_shop(&self) -> bool {
        *self == Self::Shop
    }
}

named_enum!(
    /// What a sale's limits are counted over, besides the buyer's account.
    LimitBy {
        Email = "email",
        Card = "card",
        Address = "address",
    }
);

checked_string!(
    /// An ISO 3166-1 code.
    Country,
    |text| {
        if text.len() == 2 && text.bytes().all(|c| c.is_ascii_uppercase()) {
            Ok(())
        } else {
            Err("must be an ISO 3166-1 code in capitals, such as DE".into())
        }
    },
    { "type": "string", "pattern": "^[A-Z]{2}$", "examples": ["DE"] }
);

/// Where a sale ships to, and for how much. Stripe's page asks for the address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shipping {
    #[schemars(length(min = 1, max = limits::COUNTRIES))]
    pub countries: Vec<Country>,
    /// The shopper chooses one, for the whole order. With none, shipping is free.
    #[serde(default)]
    #[schemars(length(max = limits::SHIPPING_RATES))]
    pub rates: Vec<ShippingRate>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShippingRate {
    pub name: Name,
    pub price: Price,
}

impl Shipping {
    pub(crate) fn check(&self) -> Result<(), Problem> {
        if !(1..=limits::COUNTRIES).contains(&self.countries.len()) {
            return Err(Problem::invalid(format!(
                "shipping.countries: must hold 1 to {} countries",
                limits::COUNTRIES
            )));
        }
        if self.rates.len() > limits::SHIPPING_RATES {
            return Err(Problem::invalid(format!(
                "shipping.rates: must hold at most {} rates",
                limits::SHIPPING_RATES
            )));
        }
        for (index, rate) in self.rates.iter().enumerate() {
            chars_within(rate.name.as_str(), limits::RATE_NAME_CHARS).map_err(|fault| {
                Problem::invalid(format!("shipping.rates[{index}].name: {fault}"))
            })?;
        }
        Ok(())
    }
}

named_enum!(
    /// `open`: Stripe's page can take a payment. `authorised`: the order cannot lapse, and the
    /// money is being captured. `expired`: the page closed unpaid. `declined`: the capture failed.
    /// `released`: the order could not be filled, so nothing is charged.
    ChargeState {
        Open = "open",
        Expired = "expired",
        Authorised = "authorised",
        Declined = "declined",
        Released = "released",
        Captured = "captured",
        Refunding = "refunding",
        Refunded = "refunded",
        RefundFailed = "refund_failed",
    }
);

/// How an order's latest visit to Stripe stands. Amounts are in the currency's minor unit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Charge {
    pub state: ChargeState,
    /// With `released`: why the order could not be filled.
    pub reason: Option<Reason>,
    /// With the reason `limit_reached`: what the order shares with others, unless its buyer alone
    /// is past the limit.
    pub limit_by: Option<LimitBy>,
    /// The part of `charged` that is for shipping.
    pub shipping: u64,
    /// The name of the rate that the shopper chose.
    pub shipping_rate: Option<String>,
    /// The tax in `charged`.
    pub tax: u64,
    /// How much of `charged` has gone back.
    pub refunded: u64,
    /// What Stripe said, with `declined` and `refund_failed`. Only at the admin listener and in
    /// events.
    pub failure: Option<String>,
    /// What the shopper typed on Stripe's page, which nobody has verified. Null once erased.
    pub email: Option<Email>,
}

/// The name and address to ship to, as the shopper typed them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShipTo {
    pub name: Option<String>,
    pub line1: Option<String>,
    pub line2: Option<String>,
    pub city: Option<String>,
    pub state: Option<String>,
    pub postal_code: Option<String>,
    pub country: Option<String>,
}

/// `POST /api/orders/{id}/checkout`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckoutPage {
    /// Where the shopper pays.
    pub url: String,
}
