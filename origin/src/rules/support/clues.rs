//! Reading a search's text as people paste it.

use doorbuster_shared::email::Email;
use doorbuster_shared::ids::{BuyerId, OrderId};

use crate::model::support::{Clues, FoundBuyer};

const UUID_CHARS: usize = 36;
/// Copying from a page, a mail or a chat brings these along unseen.
const INVISIBLE: [char; 8] = [
    '\u{200b}', '\u{200e}', '\u{200f}', '\u{202a}', '\u{202c}', '\u{2066}', '\u{2069}', '\u{feff}',
];
/// What stands round a value in a sentence, a mail's header or a CSV file.
const WRAPPING: [char; 16] = [
    '\'', '"', '`', '‘', '’', '“', '”', '<', '>', '(', ')', '#', '.', ',', ';', '…',
];

/// Nothing is ruled out by its shape: a shop's buyer ids and references can look like anything.
pub fn read(text: &str) -> Clues {
    let trimmed = text.trim_matches(is_blank);
    // An export puts one apostrophe before text that a spreadsheet would change.
    let from_cell = trimmed.strip_prefix('\'').unwrap_or(trimmed);
    let bare = trimmed.trim_matches(|c| is_blank(c) || WRAPPING.contains(&c));

    let mut spellings: Vec<String> = Vec::new();
    // Shops write their order numbers with the sign or without it, and so do shoppers.
    let numbered = (!bare.is_empty()).then(|| format!("#{bare}"));
    let likely = [text, trimmed, from_cell, bare];
    let others = [numbered.as_deref(), last_of_path(bare)];
    for spelling in likely.into_iter().chain(others.into_iter().flatten()) {
        if !spelling.is_empty() && !spellings.iter().any(|it| it == spelling) {
            spellings.push(spelling.into());
        }
    }
    let order_id = bare.parse().ok().or_else(|| order_id_within(bare));
    Clues {
        order_id,
        id_tail: id_tail(bare).filter(|_| order_id.is_none()),
        email: email(bare),
        spellings,
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || INVISIBLE.contains(&c)
}

/// The address of a payment at its provider ends in the payment's id.
fn last_of_path(text: &str) -> Option<&str> {
    let (_scheme, rest) = text.split_once("://")?;
    let path = rest.split(['?', '#']).next()?.trim_end_matches('/');
    path.rsplit_once('/').map(|(_, last)| last)
}

/// In the address of an order's page, or in a line from a mail.
fn order_id_within(text: &str) -> Option<OrderId> {
    (0..text.len()).find_map(|at| text.get(at..at + UUID_CHARS)?.parse().ok())
}

/// The last word, as in "Order …0123456789ab".
fn id_tail(text: &str) -> Option<[u8; 6]> {
    let is_break = |c: char| is_blank(c) || WRAPPING.contains(&c) || c == '-';
    const_hex::decode_to_array(text.rsplit(is_break).next()?).ok()
}

/// Bare, in a `mailto:` link, or after a name and a `<`.
fn email(text: &str) -> Option<Email> {
    let address = text.rsplit('<').next()?;
    let address = address.strip_prefix("mailto:").unwrap_or(address);
    address.parse().ok()
}

/// Blocking an address also blocks it as an id, in case the shop's ids are addresses. That leaves
/// a buyer who is nobody, and who would stand in front of the real one.
pub fn drop_stand_ins(buyers: &mut Vec<FoundBuyer>) {
    let is_stand_in =
        |buyer: &FoundBuyer| !buyer.has_taken_part && buyer.id.as_str().parse::<Email>().is_ok();
    if !buyers.iter().all(is_stand_in) {
        buyers.retain(|buyer| !is_stand_in(buyer));
    }
}

/// The spellings that can be a buyer's id.
pub fn buyer_ids(clues: &Clues) -> Vec<BuyerId> {
    let ids = clues.spellings.iter().map(|spelling| spelling.parse());
    ids.flatten().collect()
}
