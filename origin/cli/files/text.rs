//! From a path to a file's bytes, and from those to text.

use std::io::{self, Read};
use std::{fs::File, path::Path};

pub use doorbuster::import::text::{decode, unmarked_utf_16};
use doorbuster::import::{MAX_FILE_BYTES, check_size};

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(unreadable)?)
    };
    let mut bytes = Vec::new();
    let mut limited = source.take(MAX_FILE_BYTES as u64 + 1);
    limited.read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(&bytes)?;
    Ok(bytes)
}
