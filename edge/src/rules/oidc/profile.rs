//! What a provider says of a person, in an ID token or at its userinfo endpoint, and the buyer that
//! this makes.

use doorbuster_shared::{ids::BuyerId, jwt::Buyer, limits, secret::Key, values::Name};
use serde::Deserialize;
use serde_json::Value;

use super::Client;

/// For an edge with no salt. Whoever knows a person's subject can then work out their id.
const NO_SALT: &[u8] = b"doorbuster has no id salt";

/// An odd claim, other than `sub`, refuses nobody.
#[derive(Debug, Deserialize)]
pub struct Profile {
    pub sub: String,
    name: Option<Value>,
    email: Option<Value>,
    email_verified: Option<Value>,
    groups: Option<Value>,
}

impl Profile {
    /// An address says nothing without word of whether it is verified.
    pub const fn lacks_email(&self) -> bool {
        self.email.is_none() || self.email_verified.is_none()
    }

    pub const fn is_whole(&self) -> bool {
        !self.lacks_email() && self.name.is_some()
    }

    /// Takes what it lacks from the userinfo endpoint's answer, which must be about the same person.
    pub fn fill_from(&mut self, userinfo: &str) -> Result<(), String> {
        let other: Self = serde_json::from_str(userinfo)
            .map_err(|_| "its userinfo is not JSON with a sub".to_owned())?;
        if other.sub != self.sub {
            return Err("its userinfo is about another person".into());
        }
        // Both together, so that one address is never taken on word of another.
        if self.lacks_email() {
            self.email = other.email;
            self.email_verified = other.email_verified;
        }
        self.name = self.name.take().or(other.name);
        self.groups = self.groups.take().or(other.groups);
        Ok(())
    }

    /// It has an e-mail address only if the provider has verified that.
    pub fn buyer(&self, client: &Client) -> Result<Buyer, String> {
        // Amazon Cognito writes it as text.
        let is_verified = self
            .email_verified
            .as_ref()
            .is_some_and(|it| it == true || it == "true");
        let email = self.email.as_ref().and_then(Value::as_str);
        let name = self.name.as_ref().and_then(Value::as_str);
        Ok(Buyer {
            name: name.and_then(Name::lenient),
            email: email.filter(|_| is_verified).and_then(|it| it.parse().ok()),
            ..Buyer::new(buyer_id(client, &self.sub)?)
        })
    }

    /// From one name or number, or a list of them. One that no sale could name is left out.
    pub fn groups(&self) -> Vec<String> {
        let listed = match &self.groups {
            Some(Value::Array(list)) => list,
            one => one.as_slice(),
        };
        let name = |group: &Value| match group {
            Value::String(name) if name.len() <= limits::GROUP_BYTES => Some(name.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        listed.iter().filter_map(name).collect()
    }
}

/// Orders are stored under this, so the recipe can never change. An issuer has no NUL, so no two
/// pairs of issuer and subject are joined alike.
fn buyer_id(client: &Client, subject: &str) -> Result<BuyerId, String> {
    let salt = client.salt.clone().unwrap_or_else(|| Key::new(NO_SALT));
    let hash = salt.sign(&[
        b"oidc\0",
        client.issuer.as_bytes(),
        b"\0",
        subject.as_bytes(),
    ]);
    let first_half = u128::from_be_bytes(std::array::from_fn(|index| hash[index]));
    let id = format!("oidc_{first_half:032x}").parse();
    id.map_err(|fault| format!("the buyer's id {fault}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::client;
    use super::*;
    use crate::rules::sign_in::is_own_id;

    fn profile(claims: Value) -> Profile {
        serde_json::from_value(claims).unwrap()
    }

    #[test]
    fn an_id_is_fixed_by_the_issuer_the_subject_and_the_salt() {
        let id = buyer_id(&client("https://id.example"), "ada").unwrap();
        assert_eq!(id.as_str(), "oidc_798ba4dfcbff2c9b30bb4140536e9b65");
        assert!(is_own_id(&id));
        let salted = Client {
            salt: Some(Key::new(b"salt")),
            ..client("https://id.example")
        };
        for (client, subject) in [
            (client("https://id.example"), "Ada"),
            (client("https://id.example/other"), "ada"),
            (client("https://id.examplea"), "da"),
            (salted, "ada"),
        ] {
            assert_ne!(buyer_id(&client, subject).unwrap(), id);
        }
    }

    #[test]
    fn an_address_counts_only_with_its_own_verification() {
        let email_of = |token: Value, userinfo: Value| {
            let mut profile = profile(token);
            profile.fill_from(&userinfo.to_string()).unwrap();
            let buyer = profile.buyer(&client("https://id.example")).unwrap();
            buyer.email.map(|email| email.to_string())
        };
        let silent = json!({"sub": "s", "email": "a@a.example"});
        let disowned = json!({"sub": "s", "email": "a@a.example", "email_verified": false});
        let verified = json!({"sub": "s", "email": "b@b.example", "email_verified": "true"});
        let no_address = json!({"sub": "s", "email_verified": true});
        assert_eq!(email_of(silent.clone(), silent.clone()), None);
        assert_eq!(email_of(silent.clone(), no_address), None);
        assert_eq!(email_of(disowned, verified.clone()), None);
        assert_eq!(email_of(silent, verified).unwrap(), "b@b.example");
    }

    #[test]
    fn groups_are_a_name_or_a_list() {
        let groups = |claim: Value| profile(json!({"sub": "s", "groups": claim})).groups();
        assert_eq!(groups(json!("members")), ["members"]);
        assert_eq!(groups(json!(["a", 7, null, "g".repeat(129)])), ["a", "7"]);
        assert_eq!(groups(Value::Null), [""; 0]);
    }
}
