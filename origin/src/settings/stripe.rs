//! The settings for Stripe Checkout.

use doorbuster_shared::secret::{BadSetting, Key};
use doorbuster_shared::values::WebUrl;

use super::Variables;
use crate::providers::stripe::{DEFAULT_URL, StripeSettings};

const KEY: &str = "DOORBUSTER_STRIPE_KEY";
const TEST_KEY: &str = "DOORBUSTER_STRIPE_TEST_KEY";
const SECRET: &str = "DOORBUSTER_STRIPE_WEBHOOK_SECRET";
const URL: &str = "DOORBUSTER_STRIPE_URL";

struct ApiKey {
    text: String,
    is_live: bool,
}

impl<F: Fn(&str) -> Option<String>> Variables<'_, F> {
    pub(super) fn stripe(&self) -> Result<Option<StripeSettings>, BadSetting> {
        let for_test_sales = self.stripe_key(TEST_KEY)?;
        if for_test_sales.as_ref().is_some_and(|key| key.is_live) {
            return Err(BadSetting::new(TEST_KEY, "must not be a live key"));
        }
        let for_test_sales = for_test_sales.map(|key| key.text);
        let (live_key, test_key) = match self.stripe_key(KEY)? {
            Some(key) if key.is_live => (Some(key.text), for_test_sales),
            Some(key) if for_test_sales.is_none() => (None, Some(key.text)),
            None if for_test_sales.is_none() => return Ok(None),
            _ => {
                return Err(BadSetting::new(
                    TEST_KEY,
                    format!("is for use beside a live {KEY}"),
                ));
            }
        };
        let url = self.text(URL).unwrap_or_else(|| DEFAULT_URL.into());
        let url = url.trim().trim_end_matches('/').parse::<WebUrl>();
        Ok(Some(StripeSettings {
            url: url
                .map_err(|fault| BadSetting::new(URL, fault))?
                .to_string(),
            live_key,
            test_key,
            report_keys: self.report_keys()?,
        }))
    }

    fn stripe_key(&self, variable: &str) -> Result<Option<ApiKey>, BadSetting> {
        let Some(text) = self.text(variable) else {
            return Ok(None);
        };
        let text = text.trim().to_owned();
        let is_live = match text.get(..8) {
            Some("sk_live_" | "rk_live_") => true,
            Some("sk_test_" | "rk_test_") => false,
            _ => {
                let fault = "must be a secret or restricted key, such as sk_live_… or sk_test_…, \
                             and not the publishable one";
                return Err(BadSetting::new(variable, fault));
            }
        };
        Ok(Some(ApiKey { text, is_live }))
    }

    /// Stripe signs with a secret's own characters. A live and a test endpoint each have their own.
    fn report_keys(&self) -> Result<Vec<Key>, BadSetting> {
        let key = |secret: &str| match secret.trim() {
            secret if secret.starts_with("whsec_") => Ok(Key::new(secret.as_bytes())),
            _ => Err(BadSetting::new(
                SECRET,
                "must be the endpoint's signing secret, whsec_…, or several with commas between",
            )),
        };
        self.required(SECRET)?.split(',').map(key).collect()
    }
}
