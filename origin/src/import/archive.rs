//! What a workbook may unpack to. An `.xlsx` file is a zip archive of XML, and a small one can hold
//! gigabytes. `calamine` sets no limit, so it is given only what has passed here.

use std::io::{self, Cursor, Read};

use quick_xml::events::Event;
use zip::ZipArchive;

use super::numbers::quoted;

const MIB: u64 = 1024 * 1024;
const MAX_PARTS: usize = 5_000;
const MAX_UNPACKED_BYTES: u64 = 64 * MIB;
/// For the texts and the styles, which `calamine` holds whole. Sheets are read a cell at a time.
const MAX_HELD_BYTES: u64 = 16 * MIB;
/// How many times a part of over 1 MiB may have shrunk. Real sheets reach about 30.
const MAX_RATIO: u64 = 200;
/// About what `calamine` needs for a style with no texts.
const STYLE_BYTES: u64 = 512;
const MAX_STYLES_IN_MEMORY: u64 = 128 * MIB;

pub fn check(bytes: &[u8]) -> Result<(), String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() > MAX_PARTS {
        return Err(too_large(format!("it has over {MAX_PARTS} parts")));
    }

    // What the archive says of itself, which costs nothing to read.
    let mut parts = Vec::new();
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let size = part.size();
        total = total.saturating_add(size);
        if total > MAX_UNPACKED_BYTES {
            let limit = MAX_UNPACKED_BYTES / MIB;
            return Err(too_large(format!("it unpacks to over {limit} MiB")));
        }
        let is_held = name.ends_with("sharedstrings.xml") || name.ends_with("styles.xml");
        if is_held && size > MAX_HELD_BYTES {
            let limit = MAX_HELD_BYTES / MIB;
            return Err(too_large(format!(
                "its texts or styles are over {limit} MiB"
            )));
        }
        if size > MIB && size / MAX_RATIO > part.compressed_size() {
            let name = quoted(&name);
            return Err(too_large(format!(
                "its part {name} is compressed over {MAX_RATIO} times"
            )));
        }
        parts.push((name, size));
    }
    if !parts.iter().any(|(name, _)| name.ends_with(".rels")) {
        let fix = "unpack it, or save the spreadsheet as .xlsx or as \"CSV UTF-8\"";
        return Err(format!("is an archive, but no .xlsx workbook; {fix}"));
    }

    // Whether that is true. A part is unpacked only one byte past its stated size.
    for (index, (name, size)) in parts.into_iter().enumerate() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(size + 1);
        if name.ends_with("styles.xml") {
            check_styles(&mut part)?;
        }
        io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        if part.limit() == 0 {
            let name = quoted(&name);
            return Err(damaged(format!("its part {name} is larger than it says")));
        }
    }
    Ok(())
}

/// `calamine` copies a font's name and a number's format into each style that uses them, so a long
/// one and many styles multiply.
fn check_styles(part: impl Read) -> Result<(), String> {
    let mut reader = quick_xml::Reader::from_reader(io::BufReader::new(part));
    let mut buffer = Vec::new();
    let mut elements = 0;
    let mut longest = STYLE_BYTES;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(_) | Event::Empty(_) => elements += 1,
            _ => {}
        }
        longest = longest.max(buffer.len() as u64);
        if elements * longest > MAX_STYLES_IN_MEMORY {
            return Err(too_large("it has too many styles"));
        }
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is a workbook that is damaged, or is not .xlsx: {cause}")
}

pub fn too_large(cause: impl std::fmt::Display) -> String {
    format!("is a workbook that is too large: {cause}. Save the sheet as \"CSV UTF-8\"")
}
