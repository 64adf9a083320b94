//! What an isolate remembers between requests. It is all plain data, and all of it can be lost.
//!
//! No `RefCell` here is borrowed across an `await`, since another request may run in between.

use std::{cell::RefCell, rc::Rc};

use doorbuster_shared::secret::BadSetting;
use worker::js_sys::{Array, Reflect};
use worker::{Env, wasm_bindgen::JsValue};

use super::{cache::CacheSpace, host};
use crate::rules::{interest::Askers, store::Store, throttle::Throttle};
use crate::rules::{oidc::kept::Kept, sign_in::CodeRequests, stripe::FalseReports};
use crate::rules::{origins::Origins, refusals::Refusals, settings::Settings};

pub struct Isolate {
    pub settings: Settings,
    pub addresses: Limiter,
    pub buyers: Limiter,
    pub logins: Limiter,
    pub code_requests: RefCell<CodeRequests>,
    pub false_reports: RefCell<FalseReports>,
    pub provider: RefCell<Kept>,
    pub origins: RefCell<Origins>,
    pub store: Store,
    pub askers: RefCell<Askers>,
    pub cache_space: CacheSpace,
    pub refusals: RefCell<Refusals>,
    /// Everything that was read from the environment to make this, set or not, as pairs of name and
    /// value. A binding's value is only `true`: the object is taken from each request's environment.
    /// They stay in JavaScript, which compares them.
    sources: Array,
}

/// A count in this isolate, and the rate-limit binding that counts across the location's isolates.
pub struct Limiter {
    /// Whose requests it counts, as a refusal names them.
    pub subject: &'static str,
    pub local: RefCell<Throttle>,
    pub binding: Option<&'static str>,
}

impl Isolate {
    /// A deploy that changes only settings may keep the isolate. Then it starts afresh, so that
    /// nothing made with the old ones stays. Requests that are under way end with the state that
    /// they began with.
    ///
    /// It fails on a bad setting, and then keeps nothing, so the next request reads them again.
    pub fn get(env: &Env) -> Result<Rc<Self>, BadSetting> {
        thread_local! {
            static ISOLATE: RefCell<Option<Rc<Isolate>>> = const { RefCell::new(None) };
        }
        ISOLATE.with_borrow_mut(|kept| {
            let isolate = match kept.take() {
                Some(isolate) if host::has_values(env, &isolate.sources) => isolate,
                _ => Rc::new(Self::new(env)?),
            };
            Ok(kept.insert(isolate).clone())
        })
    }

    fn new(env: &Env) -> Result<Self, BadSetting> {
        let sources = Array::new();
        let read = |name: &str| {
            let name = JsValue::from_str(name);
            let value = Reflect::get(env, &name).unwrap_or_default();
            let value = if value.is_object() {
                JsValue::TRUE
            } else {
                value
            };
            sources.push(&Array::of2(&name, &value));
            value
        };
        let text = |name: &str| {
            let value = read(name);
            // wrangler.toml passes a bare number or `true` on as it is, not as text.
            value
                .as_string()
                .or(value.as_f64().map(|number| number.to_string()))
                .or(value.as_bool().map(|flag| flag.to_string()))
        };
        let settings = Settings::read(&text)?;
        let limiter = |subject, limit, name: &'static str| Limiter {
            subject,
            local: Throttle::new(limit, u64::from_ne_bytes(host::random())).into(),
            binding: read(name).is_truthy().then_some(name),
        };
        let [first_turn] = host::random();
        Ok(Self {
            addresses: limiter("address", settings.address_limit, "ADDRESS_LIMITER"),
            buyers: limiter("buyer", settings.buyer_limit, "BUYER_LIMITER"),
            logins: limiter("address", settings.sign_in.limit, "LOGIN_LIMITER"),
            code_requests: RefCell::default(),
            false_reports: FalseReports::new(u64::from_ne_bytes(host::random())).into(),
            provider: RefCell::default(),
            origins: Origins::new(settings.origin_urls.len(), first_turn.into()).into(),
            store: Store::new(u64::from_ne_bytes(host::random())),
            askers: RefCell::default(),
            cache_space: CacheSpace::new(&settings),
            refusals: RefCell::default(),
            settings,
            sources,
        })
    }
}
