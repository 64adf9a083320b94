//! Who is asking: the buyer token, and the cookie that carries it for the pages.

use doorbuster_shared::jwt::Session;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::secret::Keyring;
use doorbuster_shared::shopper::LoginForm;
use doorbuster_shared::{input::from_query, limits, timestamp::Timestamp};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{cookies, reply::Reply};

const COOKIE: &str = "doorbuster_session";
/// What a `Location` header cannot have as it is, beside all that is not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ');

pub fn bearer(authorization: Option<&str>) -> Option<&str> {
    let (scheme, token) = authorization?.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(token.trim())
}

/// A bearer token wins over the cookie, which is read only if there is none. The refusal is
/// `unauthorized`, and says what is wrong with the token.
pub fn authenticate(
    authorization: Option<&str>,
    cookies: impl FnOnce() -> Option<String>,
    keys: &Keyring,
    now: Timestamp,
) -> Result<Session, Problem> {
    if let Some(token) = bearer(authorization) {
        return Session::verify(token, keys, now);
    }
    let cookies = cookies().unwrap_or_default();
    match cookies::find(&cookies, COOKIE) {
        Some(token) => Session::verify(token, keys, now),
        None => Err(Problem::new(
            Code::Unauthorized,
            "there is no buyer token: log in first",
        )),
    }
}

/// Puts the form's token in the cookie, and redirects to its `next`. A bad form or `next` is
/// `invalid_request`, and a bad token `unauthorized`. Neither touches the cookie.
pub fn log_in(form: &[u8], site: &str, keys: &Keyring, now: Timestamp) -> Result<Reply, Problem> {
    let LoginForm { token, next } = from_query(form)?;
    let next = local_path(next.as_deref().unwrap_or("/"))?;
    // A template can leave a line break after it.
    let token = token.trim();
    let session = Session::verify(token, keys, now)?;
    Ok(Reply::empty(303)
        .with("location", next)
        .with("set-cookie", cookie_for(token, &session, site, now)))
}

/// The `Set-Cookie` that keeps a session's token for as long as it is good.
pub fn cookie_for(token: &str, session: &Session, site: &str, now: Timestamp) -> String {
    let seconds = (session.expires_at.ms_since(now) / 1_000).max(1);
    cookies::set(COOKIE, token, "/", seconds, site)
}

/// A login form's `next`, if that is a path on this site, whatever is wrong with the rest.
pub fn next_of(form: &[u8]) -> Option<String> {
    let (_, next) = form_urlencoded::parse(form).find(|(name, _)| name == "next")?;
    local_path(&next).ok()
}

pub fn log_out(site: &str) -> Reply {
    Reply::empty(204).with("set-cookie", cookies::clear(COOKIE, "/", site))
}

/// Browsers read `//host` as another site, take `\` for `/`, and skip tabs and newlines.
pub fn local_path(next: &str) -> Result<String, Problem> {
    let is_local = next.starts_with('/')
        && !next.starts_with("//")
        && !next.contains(|c: char| c == '\\' || c.is_control());
    if !is_local || next.len() > limits::URL_BYTES {
        let limit = limits::URL_BYTES;
        return Err(Problem::invalid(format!(
            "next: must be a path on this site, of at most {limit} bytes"
        )));
    }
    Ok(utf8_percent_encode(next, ESCAPED).to_string())
}

#[cfg(test)]
mod tests {
    use doorbuster_shared::jwt::Buyer;

    use super::*;

    #[test]
    fn next_cannot_leave_the_site() {
        for bad in [
            "",
            "sales",
            "https://a.example",
            "//a.example",
            "/\\a.example",
            "/\t/a.example",
            "/a\r\nX: y",
        ] {
            assert!(local_path(bad).is_err(), "{bad:?}");
        }
        assert_eq!(
            local_path("/sales/a?q=é b").unwrap(),
            "/sales/a?q=%C3%A9%20b"
        );
    }

    #[test]
    fn the_cookie_lives_as_long_as_the_token_and_is_secure_on_https() {
        let keys = Keyring::new("k", None);
        let session = Session {
            buyer: Buyer::new("a".parse().unwrap()),
            expires_at: Timestamp::from_ms(90_000),
            groups: Vec::new(),
        };
        let token = session.sign(keys.current());
        let now = Timestamp::from_ms(30_000);
        let reply = log_in(
            format!("token={token}").as_bytes(),
            "https://a.example",
            &keys,
            now,
        )
        .unwrap();
        let expected =
            format!("{COOKIE}={token}; Path=/; Max-Age=60; HttpOnly; SameSite=Lax; Secure");
        assert_eq!(
            reply.headers,
            [("location", "/".into()), ("set-cookie", expected)]
        );
        assert_eq!(
            authenticate(None, || Some(format!("a=b; {COOKIE}={token}")), &keys, now),
            Ok(session)
        );
    }
}
