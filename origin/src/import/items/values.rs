//! An item's values from a file's texts, and the ones that a file leaves to be made up.

use std::str::FromStr;

use doorbuster_shared::values::{Metadata, Name};
use doorbuster_shared::{ids::Sku, input::Invalid, limits, product::Options};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

pub fn parse<T: FromStr<Err = Invalid>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|Invalid(cause)| cause)
}

pub fn options(pairs: Vec<(Name, Name)>) -> Result<Options, String> {
    Options::try_from(pairs).map_err(|Invalid(cause)| format!("options: {cause}"))
}

/// Blank values are left out.
pub fn metadata<'a>(
    pairs: impl IntoIterator<Item = (&'a str, String)>,
) -> Result<Option<Metadata>, String> {
    let filled = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    let fields: Map<_, _> = filled
        .map(|(key, value)| (key.into(), Value::from(value)))
        .collect();
    let metadata = (!fields.is_empty()).then(|| fields.try_into()).transpose();
    metadata.map_err(|Invalid(cause)| format!("metadata: {cause}"))
}

/// Such as `Hoodie, Black, M`.
pub fn item_name(product: &Name, options: &Options) -> Result<Name, String> {
    let mut name = product.to_string();
    for (_, value) in options.iter() {
        name = format!("{name}, {value}");
    }
    parse(&name).map_err(|cause| format!("the name, with its options, {cause}"))
}

/// A sku for a row that has none, such as `hoodie_black_m`. It depends on nothing but its
/// arguments, so it is the same whatever else the file holds. Where spelling a value out loses
/// something of it, as of `10.5` or `S/M`, a few digits of a hash keep it apart from its neighbours.
pub fn made_sku<'a>(stem: &str, values: impl IntoIterator<Item = &'a Name>) -> Result<Sku, String> {
    const HASH_BYTES: usize = 3;
    let mut sku = stem.to_owned();
    let mut hash = Sha256::new_with_prefix(stem);
    let mut is_lossy = false;
    for value in values {
        let value = value.as_str().to_lowercase();
        let words = value.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        is_lossy |= words.join(" ") != value;
        sku = format!("{sku}_{}", words.join("-"));
        hash.update(format!("\n{value}"));
    }
    if is_lossy || sku.len() > limits::SKU_BYTES {
        let suffix = const_hex::encode(&hash.finalize()[..HASH_BYTES]);
        sku.truncate(sku.floor_char_boundary(limits::SKU_BYTES - suffix.len() - 1));
        sku = format!("{sku}_{suffix}");
    }
    parse(&sku).map_err(|cause| format!("sku: {cause}"))
}
