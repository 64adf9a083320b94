//! Who is asking, and whether they have asked too often.

use doorbuster_shared::{jwt::Session, problem::Problem, timestamp::Timestamp};
use worker::console_warn;

use super::{handlers::Call, host, isolate::Limiter};
use crate::{session, throttle};

const BINDING_TIMEOUT_MS: u32 = 1_000;

impl Call<'_> {
    pub fn session(&self, now: Timestamp) -> Result<Session, Problem> {
        let authorization = host::header(self.headers, "authorization");
        let cookies = || host::header(self.headers, "cookie");
        session::authenticate(
            authorization.as_deref(),
            cookies,
            &self.isolate.settings.buyer_keys,
            now,
        )
    }

    /// The buyer's own limit comes first, also while their address is shut. What they send past it
    /// is charged to them alone, so one person's flood neither shuts out an office or a mobile
    /// network, nor keeps it shut.
    pub async fn throttled_session(&self) -> Result<Session, Problem> {
        let now = host::now();
        match self.session(now) {
            Ok(session) => self.count_buyer(&session, now).await.map(|()| session),
            Err(refusal) => self.count_stranger(now).await.and(Err(refusal)),
        }
    }

    /// For a route that needs no login, and can reach the origin. A login gets past a stranger's
    /// flood.
    pub async fn throttle_public(&self) -> Result<(), Problem> {
        let now = host::now();
        let Err(refusal) = self.count_stranger(now).await else {
            return Ok(());
        };
        let session = self.session(now).map_err(|_| refusal)?;
        self.count_buyer(&session, now).await
    }

    async fn count_buyer(&self, session: &Session, now: Timestamp) -> Result<(), Problem> {
        self.count(
            &self.isolate.buyers,
            "buyer",
            &format!("buyer {}", session.buyer.id),
            now,
        )
        .await?;
        self.count(&self.isolate.addresses, "address", &self.address(), now)
            .await
    }

    /// Those at an address who have no login cannot be told apart. Together they have an address's
    /// limit of their own, and use up no more of the address's than one buyer could.
    async fn count_stranger(&self, now: Timestamp) -> Result<(), Problem> {
        let address = self.address();
        let strangers = format!("strangers {address}");
        self.count(&self.isolate.addresses, "address", &strangers, now)
            .await?;
        if self
            .count(&self.isolate.buyers, "buyer", &strangers, now)
            .await
            .is_ok()
        {
            self.count(&self.isolate.addresses, "address", &address, now)
                .await?;
        }
        Ok(())
    }

    fn address(&self) -> String {
        throttle::address_key(host::header(self.headers, "cf-connecting-ip").as_deref())
    }

    async fn count(
        &self,
        limiter: &Limiter,
        who: &str,
        key: &str,
        now: Timestamp,
    ) -> Result<(), Problem> {
        let refuse =
            |wait_ms| Problem::rate_limited(format!("too many requests from this {who}"), wait_ms);
        limiter.local.borrow_mut().count(key, now).map_err(refuse)?;
        let Some(binding) = limiter.binding else {
            return Ok(());
        };
        let limit = async { self.env.rate_limiter(binding)?.limit(key.into()).await };
        match host::within(BINDING_TIMEOUT_MS, limit).await {
            Ok(outcome) if !outcome.success => return Err(refuse(throttle::WINDOW_MS)),
            Ok(_) => {}
            // The isolate's own count still stands, so a broken binding need not stop the sale.
            Err(error) => console_warn!("the {binding} binding failed: {error}"),
        }
        Ok(())
    }
}
