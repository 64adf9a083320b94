//! HS256 tokens: the shop's buyer token, and the checkout token that goes back to the shop.
//!
//! One algorithm is all that is needed, and this keeps the general JWT crates' RSA and
//! elliptic-curve code out of the Worker's bundle.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::ids::{BuyerId, OrderId, SaleId};
use crate::input::{from_json, to_json};
use crate::order::{Order, OrderLine};
use crate::problem::{Code, Problem};
use crate::secret::{Key, Keyring};
use crate::values::{Currency, Name};
use crate::{limits, timestamp::Timestamp};

const BUYER_AUDIENCE: &str = "doorbuster";
const CHECKOUT_AUDIENCE: &str = "doorbuster-checkout";
/// A shop's clock may run a little ahead of the edge's.
const NOT_BEFORE_LEEWAY_MS: i64 = 60_000;

/// Someone the shop vouches for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buyer {
    pub id: BuyerId,
    pub name: Option<Name>,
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

#[derive(Serialize, Deserialize)]
struct BuyerClaims {
    sub: BuyerId,
    aud: Value,
    exp: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    nbf: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// A list of names, or one. Anything else is some other use of the claim, and names no group.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    groups: Value,
}

fn one_or_many(claim: &Value) -> impl Iterator<Item = &str> {
    claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice).iter().filter_map(Value::as_str)
}

impl Session {
    pub fn sign(&self, key: &Key) -> String {
        let claims = BuyerClaims {
            sub: self.buyer.id.clone(),
            aud: BUYER_AUDIENCE.into(),
            exp: self.expires_at.seconds().into(),
            nbf: None,
            name: self.buyer.name.as_ref().map(Name::to_string),
            groups: if self.groups.is_empty() { Value::Null } else { self.groups.clone().into() },
        };
        sign(&claims, key)
    }

    pub fn verify(token: &str, keys: &Keyring, now: Timestamp) -> Result<Self, Problem> {
        let refuse = |cause: &str| Problem::new(Code::Unauthorized, format!("the buyer token {cause}"));
        let claims: BuyerClaims = verify(token, keys).map_err(|cause| refuse(&cause))?;
        if !one_or_many(&claims.aud).any(|audience| audience == BUYER_AUDIENCE) {
            return Err(refuse("must have the aud \"doorbuster\""));
        }
        let at = |seconds: f64| Timestamp::from_ms((seconds * 1_000.0) as i64);
        let expires_at = at(claims.exp.as_f64().unwrap_or_default());
        if now >= expires_at {
            return Err(refuse("has expired"));
        }
        if claims.nbf.is_some_and(|nbf| at(nbf).ms_since(now) > NOT_BEFORE_LEEWAY_MS) {
            return Err(refuse("is not valid yet (nbf)"));
        }
        let buyer = Buyer { id: claims.sub, name: claims.name.as_deref().and_then(Name::lenient) };
        Ok(Self { buyer, expires_at, groups: one_or_many(&claims.groups).map(String::from).collect() })
    }
}

#[derive(Serialize)]
struct CheckoutClaims<'a> {
    aud: &'static str,
    sub: &'a BuyerId,
    exp: i64,
    order: CheckoutOrder<'a>,
}

#[derive(Serialize)]
struct CheckoutOrder<'a> {
    id: OrderId,
    sale: &'a SaleId,
    lines: &'a [OrderLine],
    total: u64,
    currency: &'a Currency,
    currency_exponent: u8,
    test: bool,
}

/// The token that tells the shop's checkout what to charge. An order with no buyer or no time to pay has none.
pub fn checkout_token(order: &Order, key: &Key) -> Option<String> {
    let claims = CheckoutClaims {
        aud: CHECKOUT_AUDIENCE,
        sub: order.buyer.as_ref()?,
        exp: order.pay_by?.seconds(),
        order: CheckoutOrder {
            id: order.id,
            sale: &order.sale,
            lines: &order.lines,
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

fn verify<T: DeserializeOwned>(token: &str, keys: &Keyring) -> Result<T, String> {
    if token.len() > limits::TOKEN_BYTES {
        return Err(format!("is longer than {} bytes", limits::TOKEN_BYTES));
    }
    let malformed = || "is not a JWT".to_owned();
    let decode = |part: &str| BASE64.decode(part).map_err(|_| malformed());
    let (signed, tag) = token.rsplit_once('.').ok_or_else(malformed)?;
    let (header, claims) = signed.split_once('.').ok_or_else(malformed)?;
    let header: Header = serde_json::from_slice(&decode(header)?).map_err(|_| malformed())?;
    if header.alg != "HS256" {
        return Err("must be signed with HS256".into());
    }
    let tag = decode(tag)?;
    if !keys.all().any(|key| key.verifies(&[signed.as_bytes()], &tag)) {
        return Err("has a wrong signature".into());
    }
    from_json(&decode(claims)?).map_err(|problem| format!("has bad claims: {}", problem.detail))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(claims: Value) -> Result<Session, String> {
        let keys = Keyring::new("secret", None);
        Session::verify(&sign(&claims, keys.current()), &keys, Timestamp::from_ms(1_000_000)).map_err(|p| p.detail)
    }

    #[test]
    fn claims_are_read_as_jwt_libraries_write_them() {
        let session = check(json!({"sub": "a", "aud": ["x", "doorbuster"], "exp": 1000.5, "iat": 1, "name": null}));
        assert_eq!(session.unwrap().expires_at.ms(), 1_000_500);
    }

    #[test]
    fn groups_are_a_list_or_one_name_and_nothing_else() {
        let groups =
            |claim| check(json!({"sub": "a", "aud": "doorbuster", "exp": 2000, "groups": claim})).unwrap().groups;
        assert_eq!(groups(json!(["vip", 7, "staff"])), ["vip", "staff"]);
        assert_eq!(groups(json!("vip")), ["vip"]);
        assert!(groups(json!({"vip": true})).is_empty());
    }

    #[test]
    fn each_bad_claim_is_named() {
        for (claims, cause) in [
            (json!({"sub": "a", "aud": "doorbuster", "exp": 1000}), "expired"),
            (json!({"sub": "a", "aud": "doorbuster"}), "`exp`"),
            (json!({"sub": "a", "aud": "doorbuster-checkout", "exp": 2000}), "aud"),
            (json!({"sub": "", "aud": "doorbuster", "exp": 2000}), "sub"),
            (json!({"sub": 7, "aud": "doorbuster", "exp": 2000}), "sub"),
            (json!({"sub": "a", "aud": "doorbuster", "exp": 2000, "nbf": 1900}), "nbf"),
        ] {
            let detail = check(claims).unwrap_err();
            assert!(detail.contains(cause), "{detail}");
        }
    }

    #[test]
    fn an_unsigned_token_is_refused() {
        let token = format!("{}.{}.", BASE64.encode(r#"{"alg":"none"}"#), BASE64.encode(r#"{"sub":"a"}"#));
        let problem = Session::verify(&token, &Keyring::new("secret", None), Timestamp::default()).unwrap_err();
        assert!(problem.detail.contains("HS256"));
    }
}
