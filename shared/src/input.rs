//! Reading what callers send, so that every refusal names the field at fault.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

use crate::problem::Problem;

/// Why a value was refused, worded to follow the field's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

/// The body of a request that takes no fields.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// Reads a JSON object. An empty body counts as `{}`. The refusal is `invalid_request`.
pub fn from_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let body = match body.trim_ascii() {
        [] => b"{}",
        body @ [b'{', ..] => body,
        _ => return Err(Problem::invalid("the body must be a JSON object")),
    };
    // Tracking the path costs time, so only a body that failed is read that way.
    serde_json::from_slice(body).map_err(|plain| {
        let tracked = read::<T, _>(&mut serde_json::Deserializer::from_slice(body)).err();
        match tracked {
            Some(problem) if plain.is_data() => problem,
            _ => Problem::invalid(format!("the body is not valid JSON: {plain}")),
        }
    })
}

/// Reads a query string or a form's body.
pub fn from_query<T: DeserializeOwned>(query: &[u8]) -> Result<T, Problem> {
    let pairs = form_urlencoded::parse(query);
    read(serde_urlencoded::Deserializer::new(pairs))
}

/// Reads from any serde format.
pub fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<T, Problem> {
    serde_path_to_error::deserialize(input).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = cause
            .rsplit_once(" at line ")
            .map_or(cause.as_str(), |(cause, _)| cause);
        match error.path().iter().next() {
            None => Problem::invalid(cause),
            Some(_) => Problem::invalid(format!("{}: {cause}", error.path())),
        }
    })
}

/// Writes one of Doorbuster's own types.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value)
        .expect("wire types have string keys only, so they always serialise")
}

/// For `deserialize_with`: makes an `Option` field one that may be null but not left out.
pub(crate) fn nullable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    Option::deserialize(input)
}

/// For `deserialize_with`, beside `default`: tells a field that was sent from one that was left
/// out.
pub(crate) fn sent<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}
