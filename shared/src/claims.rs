//! A buyer token's claims, in the shapes that shops' languages and JWT libraries give them.
//!
//! A shape is taken only where it has one meaning. Each error is worded to follow the claim's name.

use serde_json::{Value, value::RawValue};

use crate::{ids::BuyerId, input::Invalid, timestamp::Timestamp};

/// From here on, a floating-point number may stand for either of two integers.
const FIRST_INEXACT: f64 = (1_u64 << 53) as f64;

/// A string, or a whole number. An integer is taken by its digits, so that no size of id is rounded
/// into another's.
pub fn buyer_id(claim: &RawValue) -> Result<BuyerId, Invalid> {
    let json = claim.get();
    let unsigned = json.strip_prefix('-').unwrap_or(json);
    if unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
        return json.parse();
    }
    let value = serde_json::from_str(json).ok();
    match value.as_ref().and_then(text) {
        Some(text) => text.parse(),
        None => Err(Invalid(
            "must be a string, or a whole number that is written exactly".into(),
        )),
    }
}

/// Seconds since 1970, as a number or as a number in a string.
pub fn time(claim: &Value) -> Result<Timestamp, Invalid> {
    let seconds = claim
        .as_f64()
        .or_else(|| claim.as_str()?.parse().ok())
        .filter(|seconds| seconds.is_finite());
    let seconds =
        seconds.ok_or_else(|| Invalid("must be a number of seconds since 1970".into()))?;
    Ok(Timestamp::from_ms((seconds * 1_000.0) as i64))
}

/// One name, or a list of them. Anything else is some other use of the claim, and names nothing.
///
/// PHP writes a list as an object if its positions have gaps, or if each name is its own key.
/// Numbers in an object could as well be flags or levels, by group id.
pub fn names(claim: &Value) -> Vec<String> {
    let is_listed = |(key, value): (&String, &Value)| {
        value
            .as_str()
            .is_some_and(|name| key == name || key.parse::<u64>().is_ok())
    };
    match claim {
        Value::Array(list) => list.iter().filter_map(text).collect(),
        Value::Object(list) if list.iter().all(is_listed) => {
            list.values().filter_map(text).collect()
        }
        one => text(one).into_iter().collect(),
    }
}

/// A string as it is, and a whole number in decimal. Some libraries write every number as a float.
pub fn text(claim: &Value) -> Option<String> {
    match claim {
        Value::String(text) => Some(text.clone()),
        Value::Number(integer) if !integer.is_f64() => Some(integer.to_string()),
        other => {
            let whole = other
                .as_f64()
                .filter(|float| float.fract() == 0.0 && float.abs() < FIRST_INEXACT)?;
            Some((whole as i64).to_string())
        }
    }
}
