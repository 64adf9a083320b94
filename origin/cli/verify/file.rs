//! Reads a proof from a file, straight into the JSON parser and from there into the checker.
//!
//! A file is one JSON object with all entries, or the pages one after the other.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::{fmt, fs::File, path::Path};

use anyhow::Result;
use doorbuster_shared::draw::{Proof, ProofEntry};
use doorbuster_shared::input::to_json;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::checker::{Checker, SignedReceipt};
use crate::files::{self, text};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// Fails as bad input if the file is not a whole proof. Whether it is a true one is for the checker
/// to say.
pub fn check(path: &Path, receipt: Option<SignedReceipt>) -> Result<Checker> {
    let file = File::open(path).map_err(|error| files::fault(path, unreadable(error)))?;
    let mut limited = file.take(MAX_FILE_BYTES + 1);
    let outcome = read(&mut limited, receipt);
    if limited.limit() == 0 {
        return Err(files::fault(path, "is over the limit of 1 GiB"));
    }
    outcome.map_err(|cause| files::fault(path, cause))
}

fn unreadable(error: impl fmt::Display) -> String {
    format!("cannot be read: {error}")
}

fn read(bytes: impl Read, receipt: Option<SignedReceipt>) -> Result<Checker, String> {
    let text = decoded(bytes).map_err(unreadable)?;
    let mut json = serde_json::Deserializer::from_reader(text);
    let mut reading = Reading {
        receipt,
        checker: None,
        early_entries: Vec::new(),
    };
    let mut next_cursor = None;
    while json.end().is_err() {
        next_cursor = match json.deserialize_map(Page(&mut reading)) {
            Ok(head) => head.next_cursor,
            Err(error) if error.is_io() => return Err(unreadable(error)),
            Err(error) => return Err(format!("is not a draw's proof: {error}")),
        };
    }
    if next_cursor.is_some() {
        return Err("lacks the proof's later pages; give the proof's address instead".into());
    }
    reading.checker.ok_or_else(|| "is empty".into())
}

/// As UTF-8. PowerShell saves what it downloads as UTF-16.
fn decoded(bytes: impl Read) -> io::Result<impl Read> {
    let mut bytes = BufReader::new(bytes);
    let text = DecodeReaderBytesBuilder::new()
        .encoding(text::unmarked_utf_16(bytes.fill_buf()?))
        .bom_override(true)
        .build(bytes);
    Ok(BufReader::new(text))
}

struct Reading {
    /// Until the checker takes it.
    receipt: Option<SignedReceipt>,
    /// There is one as soon as a page's head, which is all of it but the entries, has been read.
    checker: Option<Checker>,
    /// The origin and the console write the head first. Only if a tool has sorted the keys do
    /// entries come before it, and have to be kept.
    early_entries: Vec<ProofEntry>,
}

impl Reading {
    fn begin(&mut self, head: &Proof) {
        if self.checker.is_none() {
            let mut checker = Checker::new(head.clone(), self.receipt.take());
            checker.add(std::mem::take(&mut self.early_entries));
            self.checker = Some(checker);
        }
    }

    fn add(&mut self, entry: ProofEntry) {
        match &mut self.checker {
            Some(checker) => checker.add([entry]),
            None => self.early_entries.push(entry),
        }
    }
}

/// Reads one page, and gives its head.
struct Page<'a>(&'a mut Reading);

impl<'de> Visitor<'de> for Page<'_> {
    type Value = Proof;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Proof, A::Error> {
        let Self(reading) = self;
        let mut head = BTreeMap::<String, Box<RawValue>>::new();
        let parse = |head: &BTreeMap<_, _>| serde_json::from_str::<Proof>(&to_json(head));
        let mut begun_with = None;
        while let Some(name) = fields.next_key::<String>()? {
            // Another reader might go by the other of the two, and so show what was never checked.
            if head.contains_key(&name) {
                return Err(de::Error::custom(format!("duplicate field `{name}`")));
            }
            if name != "entries" {
                head.insert(name, fields.next_value()?);
                continue;
            }
            let no_entries = RawValue::from_string("[]".into()).map_err(de::Error::custom)?;
            head.insert(name, no_entries);
            if let Ok(head) = parse(&head) {
                reading.begin(&head);
                begun_with = Some(head.prizes);
            }
            fields.next_value_seed(Entries(reading))?;
        }
        let head = parse(&head).map_err(de::Error::custom)?;
        // A proof is whole without `products`, so the entries would have been checked without them.
        if begun_with.is_some_and(|prizes| prizes != head.prizes) {
            return Err(de::Error::custom("`products` must come before `entries`"));
        }
        reading.begin(&head);
        Ok(head)
    }
}

/// Hands each entry on as soon as it is read.
struct Entries<'a>(&'a mut Reading);

impl<'de> DeserializeSeed<'de> for Entries<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element()? {
            self.0.add(entry);
        }
        Ok(())
    }
}
