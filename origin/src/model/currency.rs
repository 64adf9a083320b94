//! Currencies, by ISO 4217.

use doorbuster_shared::{problem::Problem, values::Currency};

/// How many decimal places the currency's minor unit is.
pub fn exponent(currency: &Currency) -> Result<u8, Problem> {
    let known = iso_currency::Currency::from_code(currency.as_str());
    let known = known
        .ok_or_else(|| Problem::invalid(format!("currency: {currency} is not an ISO 4217 code")))?;
    Ok(known.exponent().map_or(0, |exponent| exponent as u8))
}
