//! One request, route by route.

use std::rc::Rc;

use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::input::{NoFields, from_json, from_query};
use doorbuster_shared::link::{IssuedLink, Link, LinkRequest};
use doorbuster_shared::page::{self, PageQuery, PublicSalePage};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::shopper::{Clock, Me};
use doorbuster_shared::{blocked, forward, jwt::Session, order::Order, snapshot::PublicSale};
use worker::{Context, Env, web_sys};

use super::{challenge, host, isolate::Isolate, proofs, self_check, snapshots, upstream};
use crate::cors::{self, Caller};
use crate::links::{self, Ask, Purpose};
use crate::route::{Route, Target};
use crate::{reply::Reply, session};

const ASSETS_TIMEOUT_MS: u32 = 8_000;
/// Far longer than any cursor that the origin gives out.
const CURSOR_BYTES: usize = 256;

pub struct Call<'a> {
    pub isolate: &'a Rc<Isolate>,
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
        let body = if self.method == "POST" {
            host::body(self.request, self.headers).await?
        } else {
            Vec::new()
        };
        let route = Route::find(self.method, self.target.path)?;
        self.caller.check(self.method)?;
        let settings = &self.isolate.settings;
        match route {
            Route::Page => self.page().await,
            Route::Preflight => Ok(cors::preflight()),
            Route::LogIn => {
                session::log_in(&body, self.target.site, &settings.buyer_keys, host::now())
            }
            Route::LogOut => Ok(session::log_out(self.target.site)),
            Route::Me => self.me(),
            Route::Time => Ok(Reply::json(
                200,
                &Clock {
                    now_ms: host::now().ms(),
                },
            )),
            Route::Shop => Ok(Reply::json(200, &settings.shop)),
            Route::Check => self_check::report(self).await,
            Route::Sales => self.sales().await,
            Route::Sale(id) => {
                snapshots::with_sale(self, &id, |sale, _| {
                    Ok(Reply::json(200, &sale.sale_at(host::now())))
                })
                .await
            }
            Route::Winners(id) => snapshots::winners(self, &id).await,
            Route::Link(id) => Ok(Reply::json(
                201,
                &self
                    .link(&id, &self.throttled_session().await?, Purpose::Buy, &body)
                    .await?,
            )),
            Route::Buy => self.buy(&body).await,
            Route::Orders => self.forward_list("/orders").await,
            Route::Order(id) => self.forward(&format!("/orders/{id}"), &body).await,
            Route::Cancel(id) => self.cancel(id, &body).await,
            Route::Join(id) => self.join(&id, &body).await,
            Route::Leave(id) => self.forward_entry(&id, "leave", &body).await,
            Route::Entry(id) => self.forward_entry(&id, "entry", &body).await,
            Route::Entries => self.forward_list("/entries").await,
            Route::Proof(id) => {
                self.throttle_public().await?;
                proofs::page(self, &id).await
            }
        }
    }

    /// The checks that can cost a request come last, so that only the admitted meet them.
    async fn link(
        &self,
        id: &SaleId,
        session: &Session,
        purpose: Purpose,
        body: &[u8],
    ) -> Result<IssuedLink, Problem> {
        let mut request: LinkRequest = from_json(body)?;
        let Session { buyer, groups, .. } = session;
        let token = request.turnstile_token.take();
        let (link, blocklist, has_challenge) =
            snapshots::with_sale(self, id, |snapshot, beside| {
                let ask = Ask {
                    buyer: &buyer.id,
                    groups,
                    purpose,
                    request,
                    now: host::now(),
                    random: host::random(),
                };
                let keys = &self.isolate.settings.link_keys;
                let link = links::issue(
                    ask,
                    snapshot,
                    beside.age,
                    &mut beside.sale.arrivals.borrow_mut(),
                    keys,
                )?;
                Ok((
                    link,
                    snapshot.blocked_at.map(|as_of| (beside.sale, as_of)),
                    snapshot.sale.turnstile,
                ))
            })
            .await?;
        if let Some((known, as_of)) = blocklist
            && snapshots::is_blocked(self, id, &known, as_of, &buyer.id).await
        {
            return Err(blocked::refusal());
        }
        if has_challenge {
            challenge::check(self, token.as_ref()).await?;
        }
        Ok(link)
    }

    /// An authentic link goes on whatever its age or the stock: it may be a winner's retry.
    async fn buy(&self, body: &[u8]) -> Result<Reply, Problem> {
        let Session { buyer, .. } = self.throttled_session().await?;
        from_json::<NoFields>(body)?;
        let link = Link::verify(
            self.target.path,
            &buyer.id,
            &self.isolate.settings.link_keys,
        )?;
        let reply = upstream::forward(self, "POST", self.target.path, &buyer).await;
        if reply.status == 409
            && serde_json::from_str::<Problem>(reply.text()).is_ok_and(|p| p.code == Code::SoldOut)
        {
            self.isolate
                .snapshots
                .doubt(&link.sale, &format!("buy {}", link.order_id));
        }
        Ok(reply)
    }

    async fn join(&self, id: &SaleId, body: &[u8]) -> Result<Reply, Problem> {
        let session = self.throttled_session().await?;
        let link = self.link(id, &session, Purpose::JoinWaitlist, body).await?;
        let path = format!("{}{}", forward::JOIN_PREFIX, link.url);
        let reply = upstream::forward(self, "POST", &path, &session.buyer).await;
        if reply.status == 409 {
            self.isolate
                .snapshots
                .doubt(id, &format!("join {id} {}", session.buyer.id));
        }
        Ok(reply)
    }

    async fn cancel(&self, id: OrderId, body: &[u8]) -> Result<Reply, Problem> {
        let reply = self.forward(&format!("/orders/{id}/cancel"), body).await?;
        if let Ok(order) = serde_json::from_str::<Order>(reply.text()) {
            self.isolate
                .snapshots
                .doubt(&order.sale, &format!("cancel {id}"));
        }
        Ok(reply)
    }

    async fn sales(&self) -> Result<Reply, Problem> {
        let PageQuery { cursor, limit } = from_query(self.target.query.as_bytes())?;
        let after = page::parse_cursor::<SaleId>(cursor.as_deref())?;
        snapshots::with_listing(self, |listing| {
            let now = host::now();
            let rest = listing
                .sales()
                .filter(|one| after.as_ref().is_none_or(|after| one.sale.id > *after));
            let shown = rest.take(limit.get() as usize + 1);
            let mut sales = shown
                .map(|one| self.isolate.snapshots.newest_at(one, now))
                .collect();
            let next_cursor = page::cut(&mut sales, limit, |sale| sale.id.to_string());
            Reply::json(200, &PublicSalePage { sales, next_cursor })
        })
        .await
    }

    fn me(&self) -> Result<Reply, Problem> {
        let Session {
            buyer,
            expires_at,
            groups,
        } = self.session(host::now())?;
        let login_url = self.isolate.settings.login_url.clone();
        Ok(Reply::json(
            200,
            &Me {
                buyer: buyer.id,
                name: buyer.name,
                expires_at,
                groups,
                login_url,
            },
        ))
    }

    /// The same document serves every page. Its script reads the address.
    async fn page(&self) -> Result<Reply, Problem> {
        let load = async {
            let mut asset = self
                .env
                .assets("ASSETS")?
                .fetch(format!("{}/index.html", self.target.site), None)
                .await?;
            if asset.status_code() == 200 {
                asset.text().await
            } else {
                Err("index.html is missing".into())
            }
        };
        match host::within(ASSETS_TIMEOUT_MS, load).await {
            Ok(html) => Ok(Reply::page(
                html,
                self.isolate
                    .settings
                    .turnstile
                    .as_ref()
                    .map(|it| it.url.as_str()),
            )),
            Err(error) => Err(Problem::new(
                Code::Internal,
                format!("the ASSETS binding failed: {error}"),
            )),
        }
    }

    /// Passes on a buyer's call that has no body.
    async fn forward(&self, path: &str, body: &[u8]) -> Result<Reply, Problem> {
        let Session { buyer, .. } = self.throttled_session().await?;
        from_json::<NoFields>(body)?;
        let method = if self.method == "POST" { "POST" } else { "GET" };
        Ok(upstream::forward(self, method, path, &buyer).await)
    }

    /// The query is written anew, so that the origin gets nothing that its HTTP server would refuse
    /// unread.
    async fn forward_list(&self, path: &str) -> Result<Reply, Problem> {
        let Session { buyer, .. } = self.throttled_session().await?;
        let PageQuery { cursor, limit } = from_query(self.target.query.as_bytes())?;
        let cursor = cursor.unwrap_or_default();
        if cursor.len() > CURSOR_BYTES {
            return Err(Problem::invalid(
                "cursor: must be a next_cursor that this list returned",
            ));
        }
        let cursor: String = form_urlencoded::byte_serialize(cursor.as_bytes()).collect();
        Ok(upstream::forward(
            self,
            "GET",
            &format!("{path}?cursor={cursor}&limit={limit}"),
            &buyer,
        )
        .await)
    }

    /// Passes on a call about the buyer's entry, unless the sale can have none.
    async fn forward_entry(
        &self,
        id: &SaleId,
        action: &str,
        body: &[u8],
    ) -> Result<Reply, Problem> {
        self.session(host::now())?;
        let can_have_entries =
            |sale: &PublicSale| sale.draw.is_some() || sale.waitlist || sale.entries > 0;
        if !snapshots::with_sale(self, id, |snapshot, _| Ok(can_have_entries(&snapshot.sale)))
            .await?
        {
            return Err(Problem::not_found("entry"));
        }
        self.forward(&format!("/sales/{id}/{action}"), body).await
    }
}
