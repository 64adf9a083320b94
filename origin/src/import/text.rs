//! From a file's bytes to text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("must be an encoding such as windows-1252, gbk or shift_jis")
}

/// A byte-order mark overrides `stated`. Refuses bytes that are not text in that encoding, and a
/// text that is blank.
///
/// An old code page is never guessed: the same bytes are French in one and Chinese in another, and
/// both decode.
pub fn decode(bytes: &[u8], stated: Option<&'static Encoding>) -> Result<String, String> {
    let assumed = stated.or_else(|| unmarked_utf_16(bytes)).unwrap_or(UTF_8);
    let (text, encoding, is_malformed) = assumed.decode(bytes);
    // UTF-32 passes for UTF-16, with a null beside each character.
    let is_utf_32 = [UTF_16LE, UTF_16BE].contains(&encoding) && text.contains('\0');
    if is_malformed || is_utf_32 {
        let good_start = text.split([char::REPLACEMENT_CHARACTER, '\0']).next();
        let line = good_start.unwrap_or_default().matches('\n').count() + 1;
        return Err(format!(
            "line {line} is not {}. Save the file as UTF-8, or for a CSV name its encoding: \
             --encoding windows-1252 (Western Excel), gbk (Chinese Excel) or another",
            encoding.name()
        ));
    }
    if text.trim().is_empty() {
        return Err("is empty".into());
    }
    Ok(text.into_owned())
}

/// Files in UTF-16 with no byte-order mark must be read, and `encoding_rs` and its detector never
/// guess that encoding. Other text has no zero bytes, and there each delimiter and digit has one.
pub fn unmarked_utf_16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (units, _) = bytes.as_chunks::<2>();
    let zeros_at = |half: usize| units.iter().filter(|unit| unit[half] == 0).count();
    let leading = zeros_at(0);
    let trailing = zeros_at(1);
    if (leading + trailing) * 10 <= bytes.len() {
        None
    } else if leading > trailing {
        Some(UTF_16BE)
    } else {
        Some(UTF_16LE)
    }
}
