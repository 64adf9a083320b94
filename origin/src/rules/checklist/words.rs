//! Puts findings in words that any of the staff may read.

const NAMES_SHOWN: usize = 5;
/// How Stripe's secrets begin. Its refusals quote a part of the key.
const KEY_PREFIXES: [&str; 5] = ["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"];

/// One of the doctor's phrases, as a sentence. An address at its start keeps its case.
pub fn sentence(phrase: &str) -> String {
    let mut text = format!("{}.", phrase.trim_end_matches('.'));
    let first_word = phrase.split(' ').next().unwrap_or_default();
    if first_word.bytes().all(|c| c.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    text
}

/// "1 mail", or "2 mails".
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// The first few, and how many more there are.
pub fn listed(names: &[&str]) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// Without e-mail addresses, keys, and the password or the query of any URL.
pub fn for_any_reader(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().map(shown).collect();
    words.join(" ")
}

fn shown(word: &str) -> String {
    if KEY_PREFIXES.iter().any(|prefix| word.contains(prefix)) {
        return "<key>".into();
    }
    if let Some((scheme, rest)) = word.split_once("://") {
        let place = rest.rsplit('@').next().unwrap_or_default();
        let path = place.split('?').next().unwrap_or_default();
        return format!("{scheme}://{path}");
    }
    // The remedy for Redis's ACL has words such as `+@read`.
    if word.contains('@') && !word.starts_with("+@") {
        return "<address>".into();
    }
    word.into()
}
