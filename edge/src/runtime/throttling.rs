//! Who is asking, and whether they have asked too often.

use doorbuster_shared::{jwt::Session, problem::Problem, timestamp::Timestamp};
use worker::console_warn;

use super::{handlers::Call, host, isolate::Limiter};
use crate::{session, throttle};

impl Call<'_> {
    pub fn session(&self, now: Timestamp) -> Result<Session, Problem> {
        let authorization = host::header(self.headers, "authorization");
        let cookies = || host::header(self.headers, "cookie");
        session::authenticate(authorization.as_deref(), cookies, &self.isolate.settings.buyer_keys, now)
    }

    /// What a buyer sends past their own limit is charged to them and not to their address, so one
    /// person's flood does not shut out an office or a mobile network.
    pub async fn throttled_session(&self) -> Result<Session, Problem> {
        let (addresses, address, now) = (&self.isolate.addresses, self.address(), host::now());
        if addresses.local.borrow().is_blocked(&address, now) {
            self.count(addresses, "address", &address, now).await?;
        }
        let session = self.session(now);
        if let Ok(session) = &session {
            self.count(&self.isolate.buyers, "buyer", session.buyer.id.as_str(), now).await?;
        }
        self.count(addresses, "address", &address, now).await?;
        session
    }

    /// For a route that needs no login, and can reach the origin.
    pub async fn throttle_address(&self) -> Result<(), Problem> {
        self.count(&self.isolate.addresses, "address", &self.address(), host::now()).await
    }

    fn address(&self) -> String {
        throttle::address_key(host::header(self.headers, "cf-connecting-ip").as_deref())
    }

    async fn count(&self, limiter: &Limiter, who: &str, key: &str, now: Timestamp) -> Result<(), Problem> {
        let refuse = |wait_ms| Problem::rate_limited(format!("too many requests from this {who}"), wait_ms);
        limiter.local.borrow_mut().count(key, now).map_err(refuse)?;
        let Some(binding) = limiter.binding else { return Ok(()) };
        match async { self.env.rate_limiter(binding)?.limit(key.into()).await }.await {
            Ok(outcome) if !outcome.success => return Err(refuse(throttle::WINDOW_MS)),
            Ok(_) => {}
            // The isolate's own count still stands, so a broken binding need not stop the sale.
            Err(error) => console_warn!("the {binding} binding failed: {error}"),
        }
        Ok(())
    }
}
