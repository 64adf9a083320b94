//! What an isolate remembers between requests. It is all plain data, and all of it can be lost.
//!
//! No `RefCell` here is borrowed across an `await`, since another request may run in between.

use std::cell::{OnceCell, RefCell};

use doorbuster_shared::secret::BadSetting;
use worker::{Env, js_sys::Reflect};

use super::{host, snapshots::Snapshots};
use crate::{origins::Origins, refusals::Refusals, settings::Settings, throttle::Throttle};

pub struct Isolate {
    pub settings: Settings,
    pub addresses: Limiter,
    pub buyers: Limiter,
    pub origins: RefCell<Origins>,
    pub snapshots: Snapshots,
    pub refusals: RefCell<Refusals>,
}

/// A count in this isolate, and the rate-limit binding that counts across the location's isolates.
pub struct Limiter {
    pub local: RefCell<Throttle>,
    pub binding: Option<&'static str>,
}

impl Isolate {
    pub fn get(env: &Env) -> Result<&'static Self, BadSetting> {
        thread_local! {
            static ISOLATE: OnceCell<&'static Isolate> = const { OnceCell::new() };
        }
        ISOLATE.with(|cell| match cell.get() {
            Some(isolate) => Ok(*isolate),
            None => Self::new(env).map(|isolate| *cell.get_or_init(|| Box::leak(Box::new(isolate)))),
        })
    }

    fn new(env: &Env) -> Result<Self, BadSetting> {
        let binding = |name: &str| Reflect::get(env, &name.into()).ok().filter(|value| !value.is_undefined());
        // wrangler.toml passes a bare number on as a number.
        let text = |name: &str| binding(name).and_then(|v| v.as_string().or(v.as_f64().map(|n| n.to_string())));
        let settings = Settings::read(&text)?;
        let limiter = |limit, name: &'static str| Limiter {
            local: Throttle::new(limit, u64::from_ne_bytes(host::random())).into(),
            binding: binding(name).map(|_| name),
        };
        let [first_turn] = host::random();
        Ok(Self {
            addresses: limiter(settings.address_limit, "ADDRESS_LIMITER"),
            buyers: limiter(settings.buyer_limit, "BUYER_LIMITER"),
            origins: Origins::new(settings.origin_urls.len(), first_turn.into()).into(),
            snapshots: Snapshots::default(),
            refusals: RefCell::default(),
            settings,
        })
    }
}
