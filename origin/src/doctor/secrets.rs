//! The secrets in this process's environment. The doctor presents some, and shows none.

use doorbuster_shared::secret;

/// Shorter values are not hidden, since they would match ordinary words. No secret that the origin
/// takes is so short.
const SHORTEST_HIDDEN: usize = 16;

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// A secret and its `_ALT`, each after its variable's name, as far as they are set.
pub fn secrets(name: &str) -> Vec<(String, String)> {
    let with_value = |name: String| {
        secret::optional(&name, &variable)
            .ok()?
            .map(|value| (name, value))
    };
    [name.into(), format!("{name}_ALT")]
        .into_iter()
        .filter_map(with_value)
        .collect()
}

/// A report gets pasted into chats, and a wrong server may quote what it was sent.
pub fn without_secrets(text: &str) -> String {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut text = text.to_owned();
    for (name, value) in variables {
        let is_secret = name.contains("_SECRET") || name.contains("_KEY");
        if name.starts_with("DOORBUSTER_") && is_secret && value.len() >= SHORTEST_HIDDEN {
            text = text.replace(value.trim(), &format!("<{name}>"));
        }
    }
    text
}
