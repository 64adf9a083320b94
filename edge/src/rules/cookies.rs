//! The edge's cookies. No script can read one, and no other site's POST carries one.

/// Browsers keep no cookie for longer.
pub const MAX_DAYS: u32 = 400;
pub const DAY_SECONDS: i64 = 24 * 3_600;
pub const MAX_SECONDS: i64 = MAX_DAYS as i64 * DAY_SECONDS;

/// The names and values in a `Cookie` header.
pub fn all(header: &str) -> impl Iterator<Item = (&str, &str)> {
    let cookies = header.split(';');
    cookies.filter_map(|cookie| cookie.trim().split_once('='))
}

pub fn find<'a>(header: &'a str, wanted: &str) -> Option<&'a str> {
    all(header).find_map(|(name, value)| (name == wanted).then_some(value))
}

/// A `Set-Cookie` header.
pub fn set(name: &str, value: &str, path: &str, seconds: i64, site: &str) -> String {
    let secure = if site.starts_with("https:") {
        "; Secure"
    } else {
        ""
    };
    format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
}

/// The `Set-Cookie` header that deletes one.
pub fn clear(name: &str, path: &str, site: &str) -> String {
    set(name, "", path, 0, site)
}
