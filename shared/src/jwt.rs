//! JWTs: the shop's buyer token (HS256, HS384 or HS512), and the checkout token that goes back to
//! the shop (HS256).
//!
//! HMAC is all that is needed, and this keeps the general JWT crates' RSA and
//! elliptic-curve code out of the Worker's bundle.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use crate::email::Email;
use crate::ids::{BuyerId, OrderId, SaleId};
use crate::input::{Invalid, from_json, to_json};
use crate::order::{BareLines, Order, OrderLine};
use crate::problem::{Code, Problem};
use crate::secret::{Hash, Key, Keyring};
use crate::values::{Currency, Name};
use crate::visit::Visit;
use crate::{claims, limits, timestamp::Timestamp};

const BUYER_AUDIENCE: &str = "doorbuster";
const CHECKOUT_AUDIENCE: &str = "doorbuster-checkout";
/// A shop's clock may run a little ahead of the edge's.
const NOT_BEFORE_LEEWAY_MS: i64 = 60_000;

/// Someone who has signed in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buyer {
    pub id: BuyerId,
    pub name: Option<Name>,
    /// Whoever signed them in vouches that it is theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<Email>,
    /// In no token. The edge adds it to a call that may lead to a mail or to a checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visit: Option<Visit>,
}

impl Buyer {
    /// One of whom nothing else is known.
    pub const fn new(id: BuyerId) -> Self {
        Self {
            id,
            name: None,
            email: None,
            visit: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    pub buyer: Buyer,
    pub expires_at: Timestamp,
    /// What the shop says the buyer belongs to. A sale may be for one group only.
    pub groups: Vec<String>,
}

#[derive(Deserialize)]
struct Header {
    alg: String,
}

#[derive(Serialize)]
struct SignedClaims<'a> {
    sub: &'a BuyerId,
    aud: &'static str,
    exp: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<&'a Email>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    groups: &'a [String],
}

/// As the shop wrote them. `claims` says what each may look like.
#[derive(Deserialize)]
struct BuyerClaims {
    sub: Box<RawValue>,
    aud: Value,
    exp: Value,
    nbf: Option<Value>,
    #[serde(default)]
    name: Value,
    #[serde(default)]
    email: Value,
    #[serde(default)]
    email_verified: Value,
    #[serde(default)]
    groups: Value,
}

impl Session {
    pub fn sign(&self, key: &Key) -> String {
        let claims = SignedClaims {
            sub: &self.buyer.id,
            aud: BUYER_AUDIENCE,
            exp: self.expires_at.seconds(),
            name: self.buyer.name.as_ref(),
            email: self.buyer.email.as_ref(),
            groups: &self.groups,
        };
        sign(&claims, key)
    }

    /// Checks the signature against each key, and then `sub`, `aud`, `exp` and `nbf`. The refusal
    /// is `unauthorized`, and names the first fault. An odd `name`, `email` or `groups` refuses
    /// nobody.
    pub fn verify(token: &str, keys: &Keyring, now: Timestamp) -> Result<Self, Problem> {
        let refuse =
            |cause: &str| Problem::new(Code::Unauthorized, format!("the buyer token {cause}"));
        let bad =
            |claim: &str, fault: Invalid| refuse(&format!("has bad claims: {claim}: {fault}"));
        let BuyerClaims {
            sub,
            aud,
            exp,
            nbf,
            name,
            email,
            email_verified,
            groups,
        } = verify(token, keys).map_err(|cause| refuse(&cause))?;
        let id = claims::buyer_id(&sub).map_err(|fault| bad("sub", fault))?;
        let audiences = claims::names(&aud);
        if !audiences.iter().any(|name| name == BUYER_AUDIENCE) {
            return Err(refuse("must have the aud \"doorbuster\""));
        }
        let expires_at = claims::time(&exp).map_err(|fault| bad("exp", fault))?;
        if now >= expires_at {
            return Err(refuse("has expired"));
        }
        if let Some(nbf) = &nbf {
            let valid_from = claims::time(nbf).map_err(|fault| bad("nbf", fault))?;
            if valid_from.ms_since(now) > NOT_BEFORE_LEEWAY_MS {
                return Err(refuse("is not valid yet (nbf)"));
            }
        }
        let name = claims::text(&name).as_deref().and_then(Name::lenient);
        let is_disowned = email_verified == false || email_verified == "false";
        let email = email.as_str().filter(|_| !is_disowned);
        let buyer = Buyer {
            name,
            email: email.and_then(|text| text.parse().ok()),
            ..Buyer::new(id)
        };
        Ok(Self {
            buyer,
            expires_at,
            groups: claims::names(&groups),
        })
    }
}

#[derive(Serialize)]
struct CheckoutClaims<'a, Lines> {
    aud: &'static str,
    sub: &'a BuyerId,
    exp: i64,
    order: CheckoutOrder<'a, Lines>,
}

#[derive(Serialize)]
struct CheckoutOrder<'a, Lines> {
    id: OrderId,
    sale: &'a SaleId,
    lines: Lines,
    total: u64,
    currency: &'a Currency,
    currency_exponent: u8,
    test: bool,
}

/// The token that tells the shop's checkout what to charge. An order with no buyer or no time to
/// pay has none.
///
/// It travels in an address, so its lines have their names and options only if there is room. The
/// buyer can read it, so they never have their items' metadata.
pub fn checkout_token(order: &Order, key: &Key) -> Option<String> {
    let without_metadata = |line: &OrderLine| OrderLine {
        metadata: None,
        ..line.clone()
    };
    let named: Vec<_> = order.lines.iter().map(without_metadata).collect();
    let token = checkout_token_with(order, named, key)?;
    if token.len() <= limits::NAMED_HAND_OFF_BYTES {
        return Some(token);
    }
    checkout_token_with(order, BareLines(&order.lines), key)
}

fn checkout_token_with(order: &Order, lines: impl Serialize, key: &Key) -> Option<String> {
    let claims = CheckoutClaims {
        aud: CHECKOUT_AUDIENCE,
        sub: order.buyer.as_ref()?,
        exp: order.pay_by?.seconds(),
        order: CheckoutOrder {
            id: order.id,
            sale: &order.sale,
            lines,
            total: order.total,
            currency: &order.currency,
            currency_exponent: order.currency_exponent,
            test: order.test,
        },
    };
    Some(sign(&claims, key))
}

fn sign(claims: &impl Serialize, key: &Key) -> String {
    let mut token = BASE64.encode(r#"{"alg":"HS256","typ":"JWT"}"#);
    token.push('.');
    BASE64.encode_string(to_json(claims), &mut token);
    let tag = key.sign(&[token.as_bytes()]);
    token.push('.');
    BASE64.encode_string(tag, &mut token);
    token
}

/// The claims of an authentic token. An error is worded to follow "the buyer token".
fn verify<T: DeserializeOwned>(token: &str, keys: &Keyring) -> Result<T, String> {
    if token.len() > limits::TOKEN_BYTES {
        return Err(format!("is longer than {} bytes", limits::TOKEN_BYTES));
    }
    let malformed = || "is not a JWT".to_owned();
    let decode = |part: &str| decode_part(part).ok_or_else(malformed);
    let (signed, tag) = token.rsplit_once('.').ok_or_else(malformed)?;
    let (header, claims) = signed.split_once('.').ok_or_else(malformed)?;
    let header: Header = serde_json::from_slice(&decode(header)?).map_err(|_| malformed())?;
    let hash = match header.alg.as_str() {
        "HS256" => Hash::Sha256,
        "HS384" => Hash::Sha384,
        "HS512" => Hash::Sha512,
        _ => return Err("must be signed with HS256, HS384 or HS512".into()),
    };
    let tag = decode(tag)?;
    let has_signed = |key: &Key| key.verifies_with(hash, signed.as_bytes(), &tag);
    if !keys.all().any(has_signed) {
        let fault = "has a wrong signature: the key is the secret's own characters, \
                     not decoded from hex or base64";
        return Err(fault.into());
    }
    from_json(&decode(claims)?).map_err(|problem| format!("has bad claims: {}", problem.detail))
}

fn decode_part(part: &str) -> Option<Vec<u8>> {
    if let Ok(bytes) = BASE64.decode(part) {
        return Some(bytes);
    }
    // Code that is written without a library often pads, or uses the standard alphabet.
    let unpadded = part.trim_end_matches('=');
    let url_safe = unpadded.replace('+', "-").replace('/', "_");
    BASE64.decode(url_safe).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(claims: Value) -> Result<Session, String> {
        let keys = Keyring::new("secret", None);
        Session::verify(
            &sign(&claims, keys.current()),
            &keys,
            Timestamp::from_ms(1_000_000),
        )
        .map_err(|p| p.detail)
    }

    #[test]
    fn claims_are_read_as_jwt_libraries_write_them() {
        let session = check(
            json!({"sub": "a", "aud": ["x", "doorbuster"], "exp": 1000.5, "iat": 1, "name": null}),
        );
        assert_eq!(session.unwrap().expires_at.ms(), 1_000_500);
    }

    #[test]
    fn groups_are_a_list_or_one_name_and_nothing_else() {
        let groups = |claim| {
            check(json!({"sub": "a", "aud": "doorbuster", "exp": 2000, "groups": claim}))
                .unwrap()
                .groups
        };
        assert_eq!(groups(json!(["vip", 7, "staff"])), ["vip", "7", "staff"]);
        assert_eq!(groups(json!("vip")), ["vip"]);
        assert_eq!(groups(json!(7)), ["7"]);
        assert_eq!(groups(json!({"1": "members", "3": "7"})), ["members", "7"]);
        assert_eq!(groups(json!({"vip": "vip"})), ["vip"]);
        for other in [
            json!({"vip": true}),
            json!({"left": "vip"}),
            json!({"12": 1}),
            json!([{"name": "vip"}]),
            json!(false),
        ] {
            assert_eq!(groups(other), [""; 0]);
        }
    }

    #[test]
    fn a_numeric_id_is_its_digits() {
        let keys = Keyring::new("secret", None);
        for (sub, expected) in [
            ("42", "42"),
            ("-7", "-7"),
            ("42.0", "42"),
            ("1.2345678E7", "12345678"),
            ("9007199254740993", "9007199254740993"),
            (
                "340282366920938463463374607431768211457",
                "340282366920938463463374607431768211457",
            ),
            (r#""042""#, "042"),
        ] {
            let claims = RawValue::from_string(format!(
                r#"{{"sub": {sub} , "aud": "doorbuster", "exp": 2000}}"#
            ));
            let session = Session::verify(
                &sign(&claims.unwrap(), keys.current()),
                &keys,
                Timestamp::default(),
            );
            assert_eq!(session.unwrap().buyer.id.as_str(), expected);
        }
    }

    #[test]
    fn each_bad_claim_is_named() {
        for (claims, cause) in [
            (
                json!({"sub": "a", "aud": "doorbuster", "exp": 1000}),
                "expired",
            ),
            (json!({"sub": "a", "aud": "doorbuster"}), "`exp`"),
            (
                json!({"sub": "a", "aud": "doorbuster-checkout", "exp": 2000}),
                "aud",
            ),
            (json!({"sub": "", "aud": "doorbuster", "exp": 2000}), "sub"),
            (
                json!({"sub": 7.5, "aud": "doorbuster", "exp": 2000}),
                "sub: must be a string",
            ),
            (
                json!({"sub": 1e21, "aud": "doorbuster", "exp": 2000}),
                "sub: must be a string",
            ),
            (
                json!({"sub": null, "aud": "doorbuster", "exp": 2000}),
                "sub: must be a string",
            ),
            (json!({"aud": "doorbuster", "exp": 2000}), "`sub`"),
            (
                json!({"sub": "a", "aud": "doorbuster", "exp": "2030-01-01T00:00:00Z"}),
                "exp: must be a number",
            ),
            (
                json!({"sub": "a", "aud": "doorbuster", "exp": "inf"}),
                "exp: must be a number",
            ),
            (
                json!({"sub": "a", "aud": "doorbuster", "exp": "999"}),
                "expired",
            ),
            (
                json!({"sub": "a", "aud": {"doorbuster": false}, "exp": 2000}),
                "aud",
            ),
            (
                json!({"sub": "a", "aud": "doorbuster", "exp": 2000, "nbf": 1900}),
                "nbf",
            ),
        ] {
            let detail = check(claims).unwrap_err();
            assert!(detail.contains(cause), "{detail}");
        }
    }

    #[test]
    fn an_unsigned_token_is_refused() {
        let token = format!(
            "{}.{}.",
            BASE64.encode(r#"{"alg":"none"}"#),
            BASE64.encode(r#"{"sub":"a"}"#)
        );
        let problem = Session::verify(&token, &Keyring::new("secret", None), Timestamp::default())
            .unwrap_err();
        assert!(problem.detail.contains("HS256"));
    }
}
