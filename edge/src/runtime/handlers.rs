//! One request, route by route.

use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::input::{NoFields, from_json, from_query};
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::page::{self, PageQuery, PublicSalePage};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::shopper::{Clock, Me};
use doorbuster_shared::{link::Link, order::Order, timestamp::Timestamp};
use worker::{Context, Env, console_warn, web_sys};

use super::isolate::{Isolate, Limiter};
use super::{host, snapshots, upstream};
use crate::cors::{self, Caller};
use crate::links::{self, Ask};
use crate::route::{Route, Target};
use crate::{reply::Reply, session, throttle};

pub struct Call<'a> {
    pub isolate: &'a Isolate,
    pub env: &'a Env,
    pub context: &'a Context,
    pub request: &'a web_sys::Request,
    pub headers: &'a web_sys::Headers,
    pub method: &'a str,
    pub target: &'a Target<'a>,
    pub caller: Caller<'a>,
}

impl Call<'_> {
    pub async fn handle(&self) -> Result<Reply, Problem> {
        // Read first: a body left unread costs the client its connection.
        let body = if self.method == "POST" { host::body(self.request, self.headers).await? } else { Vec::new() };
        let route = Route::find(self.method, self.target.path)?;
        self.caller.check(self.method)?;
        let settings = &self.isolate.settings;
        match route {
            Route::Page => self.page().await,
            Route::Preflight => Ok(cors::preflight()),
            Route::LogIn => session::log_in(&body, self.target.site, &settings.buyer_keys, host::now()),
            Route::LogOut => Ok(session::log_out(self.target.site)),
            Route::Me => self.me(),
            Route::Time => Ok(Reply::json(200, &Clock { now_ms: host::now().ms() })),
            Route::Sales => self.sales().await,
            Route::Sale(id) => {
                snapshots::with_sale(self, &id, |sale, _| Ok(Reply::json(200, &sale.sale_at(host::now())))).await
            }
            Route::Winners(id) => snapshots::winners(self, &id).await,
            Route::Link(id) => self.link(&id, &body).await,
            Route::Buy => self.buy(&body).await,
            Route::Orders => {
                let buyer = self.throttled_buyer().await?;
                from_query::<PageQuery>(self.target.query.as_bytes())?;
                self.forward("GET", &format!("/orders?{}", self.target.query), &buyer).await
            }
            Route::Order(id) => self.forward("GET", &format!("/orders/{id}"), &self.throttled_buyer().await?).await,
            Route::Cancel(id) => self.cancel(id, &body).await,
        }
    }

    async fn link(&self, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
        let buyer = self.throttled_buyer().await?;
        let request = from_json(body)?;
        snapshots::with_sale(self, id, |snapshot, known| {
            let ask = Ask { buyer: &buyer.id, request, now: host::now(), random: host::random() };
            let age_ms = known.slot.borrow().age_ms(ask.now);
            let keys = &self.isolate.settings.link_keys;
            Ok(Reply::json(201, &links::issue(ask, snapshot, age_ms, &mut known.arrivals.borrow_mut(), keys)?))
        })
        .await
    }

    /// An authentic link goes on whatever its age or the stock: it may be a winner's retry.
    async fn buy(&self, body: &[u8]) -> Result<Reply, Problem> {
        let buyer = self.throttled_buyer().await?;
        from_json::<NoFields>(body)?;
        let link = Link::verify(self.target.path, &buyer.id, &self.isolate.settings.link_keys)?;
        let reply = self.forward("POST", self.target.path, &buyer).await?;
        if reply.status == 409 && serde_json::from_str::<Problem>(reply.text()).is_ok_and(|p| p.code == Code::SoldOut) {
            self.isolate.snapshots.doubt(&link.sale);
        }
        Ok(reply)
    }

    async fn cancel(&self, id: OrderId, body: &[u8]) -> Result<Reply, Problem> {
        let buyer = self.throttled_buyer().await?;
        from_json::<NoFields>(body)?;
        let reply = self.forward("POST", &format!("/orders/{id}/cancel"), &buyer).await?;
        if let Ok(order) = serde_json::from_str::<Order>(reply.text()) {
            self.isolate.snapshots.doubt(&order.sale);
        }
        Ok(reply)
    }

    async fn sales(&self) -> Result<Reply, Problem> {
        let PageQuery { cursor, limit } = from_query(self.target.query.as_bytes())?;
        let after = page::parse_cursor::<SaleId>(cursor.as_deref())?;
        snapshots::with_listing(self, |listing| {
            let now = host::now();
            let rest = listing.sales.iter().filter(|one| after.as_ref().is_none_or(|after| one.sale.id > *after));
            let mut sales = rest.take(limit.get() as usize + 1).map(|one| one.sale_at(now)).collect();
            let next_cursor = page::cut(&mut sales, limit, |sale| sale.id.to_string());
            Reply::json(200, &PublicSalePage { sales, next_cursor })
        })
        .await
    }

    fn me(&self) -> Result<Reply, Problem> {
        let Session { buyer, expires_at } = self.session(host::now())?;
        let login_url = self.isolate.settings.login_url.clone();
        Ok(Reply::json(200, &Me { buyer: buyer.id, name: buyer.name, expires_at, login_url }))
    }

    /// The same document serves every page. Its script reads the address.
    async fn page(&self) -> Result<Reply, Problem> {
        let load = async {
            let mut asset = self.env.assets("ASSETS")?.fetch(format!("{}/index.html", self.target.site), None).await?;
            if asset.status_code() == 200 { asset.text().await } else { Err("index.html is missing".into()) }
        };
        match load.await {
            Ok(html) => Ok(Reply::page(html)),
            Err(error) => Err(Problem::new(Code::Internal, format!("the ASSETS binding failed: {error}"))),
        }
    }

    async fn forward(&self, method: &str, path: &str, buyer: &Buyer) -> Result<Reply, Problem> {
        upstream::call(self.isolate, method, path, Some(buyer), upstream::FORWARD_TIMEOUT_MS).await
    }

    fn session(&self, now: Timestamp) -> Result<Session, Problem> {
        let authorization = host::header(self.headers, "authorization");
        let cookies = || host::header(self.headers, "cookie");
        session::authenticate(authorization.as_deref(), cookies, &self.isolate.settings.buyer_keys, now)
    }

    /// What a buyer sends past their own limit is charged to them and not to their address, so one
    /// person's flood does not shut out an office or a mobile network.
    async fn throttled_buyer(&self) -> Result<Buyer, Problem> {
        let (addresses, now) = (&self.isolate.addresses, host::now());
        let address = throttle::address_key(host::header(self.headers, "cf-connecting-ip").as_deref());
        if addresses.local.borrow().is_blocked(&address, now) {
            self.count(addresses, "address", &address, now).await?;
        }
        let session = self.session(now);
        if let Ok(session) = &session {
            self.count(&self.isolate.buyers, "buyer", session.buyer.id.as_str(), now).await?;
        }
        self.count(addresses, "address", &address, now).await?;
        Ok(session?.buyer)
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
