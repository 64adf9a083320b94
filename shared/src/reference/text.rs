//! A hundred bits as characters that survive a telephone call.

const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const CHARACTERS: usize = 20;
const IN_GROUP: usize = 4;

pub fn write(bits: u128) -> String {
    let mut text = String::with_capacity(CHARACTERS + CHARACTERS / IN_GROUP);
    for index in 0..CHARACTERS {
        if index > 0 && index % IN_GROUP == 0 {
            text.push('-');
        }
        let digit = (bits >> (5 * (CHARACTERS - 1 - index))) % 32;
        text.push(ALPHABET[digit as usize].into());
    }
    text
}

pub fn read(typed: &str) -> Option<u128> {
    let mut characters = typed.chars().filter(|&it| !is_separator(it));
    let mut bits = 0;
    for _ in 0..CHARACTERS {
        bits = bits << 5 | digit(characters.next()?)?;
    }
    characters.next().is_none().then_some(bits)
}

/// A mail program may have made dashes of the hyphens.
fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, '-' | '\u{2010}'..='\u{2015}')
}

fn digit(character: char) -> Option<u128> {
    let meant = match character.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        other => other,
    };
    let position = ALPHABET.iter().position(|&it| char::from(it) == meant)?;
    Some(position as u128)
}
