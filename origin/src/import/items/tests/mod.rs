mod plain;
mod products;
mod shopify;
mod woocommerce;
mod workbook;

use serde_json::{Value, json};

use super::*;

fn load_with(file: File<'_>, choices: &Choices) -> Result<ImportedItems, String> {
    read(file, &"EUR".parse().unwrap(), choices)
}

fn load(bytes: impl AsRef<[u8]>, choices: Choices) -> Result<ImportedItems, String> {
    load_with(File::new(bytes.as_ref()), &choices)
}

#[track_caller]
fn loaded(bytes: impl AsRef<[u8]>) -> ImportedItems {
    load(bytes, Choices::default()).unwrap()
}

#[track_caller]
fn assert_refused(outcome: Result<ImportedItems, String>, words: &str) {
    let message = outcome.unwrap_err();
    assert!(message.contains(words), "expected {words}, found {message}");
}

#[track_caller]
fn assert_noted(found: &ImportedItems, words: &str) {
    let notes = found.notes.join("\n");
    assert!(notes.contains(words), "expected {words}, found {notes}");
}

fn picking(picks: &[&str]) -> Choices {
    Choices {
        picks: picks.iter().map(ToString::to_string).collect(),
        ..Choices::default()
    }
}

fn with_default_stock(stock: &str) -> Choices {
    Choices {
        default_stock: Some(stock.parse().unwrap()),
        ..Choices::default()
    }
}

/// For each of `list`: the fields that `names` has, with spaces between them.
fn fields(list: &[impl Serialize], names: &str) -> Value {
    let of_one = |one| {
        let one = json!(one);
        let values = names.split(' ').map(|name| one[name].clone());
        values.collect::<Value>()
    };
    list.iter().map(of_one).collect()
}
