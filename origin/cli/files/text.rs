//! From a file's bytes to text, whichever way it was saved.

use std::io::{self, Read};
use std::{fs::File, path::Path};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Room for the largest sale that the API takes, even in UTF-16.
const FILE_BYTES: u64 = 8 * 1024 * 1024;
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
const UTF_32_STARTS: [&[u8]; 2] = [b"\xff\xfe\0\0", b"\0\0\xfe\xff"];

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let outcome = if path == Path::new("-") {
        io::stdin().take(FILE_BYTES + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes))
    };
    match outcome {
        Err(error) => Err(format!("cannot be read: {error}")),
        Ok(size) if size as u64 > FILE_BYTES => {
            Err(format!("is over the limit of {} MiB", FILE_BYTES >> 20))
        }
        Ok(_) => Ok(bytes),
    }
}

/// Gives text whose lines end in `\n`.
///
/// An old code page is never guessed: the same bytes are French in one and Chinese in another, and
/// both decode.
pub fn decode(bytes: &[u8], stated: Option<&'static Encoding>) -> Result<String, String> {
    if WORKBOOK_STARTS.iter().any(|start| bytes.starts_with(start)) {
        return Err(
            "is a workbook or an archive; in the spreadsheet, save it as \"CSV UTF-8\"".into(),
        );
    }
    if UTF_32_STARTS.iter().any(|start| bytes.starts_with(start)) {
        return Err("is UTF-32; save it as UTF-8".into());
    }
    let (encoding, mark_bytes) =
        Encoding::for_bom(bytes).unwrap_or_else(|| (stated.unwrap_or_else(|| unmarked(bytes)), 0));
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark_bytes..]);
    // Some editors add a byte-order mark to one that is there, and DOS tools end a file with
    // Ctrl-Z.
    let text = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if is_malformed {
        let line = text
            .chars()
            .take_while(|&c| c != char::REPLACEMENT_CHARACTER)
            .filter(|&c| c == '\n')
            .count()
            + 1;
        return Err(format!(
            "line {line} is not {}. Save the file as UTF-8, or for a CSV name its encoding: --encoding windows-1252 \
             (Western Excel), gbk (Chinese Excel) or another",
            encoding.name()
        ));
    }
    if text.trim().is_empty() {
        Err("is empty".into())
    } else {
        Ok(text)
    }
}

/// Text has no zero bytes, unless it is UTF-16, where each delimiter and digit has one.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    let zeros_from = |first| {
        bytes
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    match (zeros_from(0), zeros_from(1)) {
        (even, odd) if (even + odd) * 10 <= bytes.len() => UTF_8,
        (even, odd) if even > odd => UTF_16BE,
        _ => UTF_16LE,
    }
}
