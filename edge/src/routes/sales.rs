//! What anyone may read of the sales. It all comes from the isolate's copies, so none of it needs
//! a login or a throttle.

use doorbuster_shared::page::{self, PageQuery, PublicSalePage, SaleSummaryPage};
use doorbuster_shared::summary::{LightSnapshot, SaleSummary};
use doorbuster_shared::{ids::SaleId, input::from_query, problem::Problem};
use doorbuster_shared::{snapshot::Snapshot, values::PageSize};

use crate::platform::{call::Call, host, snapshots};
use crate::rules::listing::{Form, Listing};
use crate::rules::{audience, reply::Reply};

/// `GET /api/sales`
pub async fn list(call: &Call<'_>) -> Result<Reply, Problem> {
    let page = Page::asked_by(call)?;
    let listing = snapshots::full_listing(call).await?;

    let now = host::now();
    let newest = |listed: &Snapshot| match call.isolate.store.ahead_of(listed, now) {
        Some(own) => own.sale_at(now),
        None => listed.sale_at(now),
    };
    let mut sales = page.and_one_more(&listing).map(newest).collect();
    let next_cursor = page::cut(&mut sales, page.limit, |sale| sale.id.to_string());
    Ok(Reply::json(200, &PublicSalePage { sales, next_cursor }))
}

/// `GET /api/sale-summaries`
pub async fn summaries(call: &Call<'_>) -> Result<Reply, Problem> {
    let page = Page::asked_by(call)?;
    let listing = snapshots::light_listing(call).await?;

    let now = host::now();
    let newest = |listed: &LightSnapshot| match call.isolate.store.ahead_of(&listed.snapshot, now) {
        Some(own) => SaleSummary::of(&own, now),
        None => listed.summary_at(now),
    };
    let mut sales = page.and_one_more(&listing).map(newest).collect();
    let next_cursor = page::cut(&mut sales, page.limit, |sale| sale.id.to_string());
    Ok(Reply::json(200, &SaleSummaryPage { sales, next_cursor }))
}

/// The part of a listing that a request asks for.
struct Page {
    after: Option<SaleId>,
    limit: PageSize,
}

impl Page {
    fn asked_by(call: &Call<'_>) -> Result<Self, Problem> {
        let PageQuery { cursor, limit } = from_query(call.target.query.as_bytes())?;
        let after = page::parse_cursor(cursor.as_deref())?;
        Ok(Self { after, limit })
    }

    /// The page's sales, and the next if there is one, as [`page::cut`] wants them.
    fn and_one_more<'a, T: Form>(&self, listing: &'a Listing<T>) -> impl Iterator<Item = &'a T> {
        let is_after = |listed: &&T| Some(&listed.snapshot().sale.id) > self.after.as_ref();
        let sales = listing.sales().filter(is_after);
        sales.take(self.limit.get() as usize + 1)
    }
}

/// `GET /api/sales/{id}`. The sale's page keeps asking this, so the audience is counted here.
pub async fn show(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let view = snapshots::sale(call, id).await?;
    let now = host::now();
    audience::count_reader(
        &mut view.memory.audience.borrow_mut(),
        &view.snapshot,
        || call.session(now).ok(),
        call.settings().link_keys.current(),
        now,
    );
    Ok(Reply::json(200, &view.snapshot.sale_at(now)))
}

/// `GET /api/sales/{id}/winners`
pub async fn winners(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let view = snapshots::sale(call, id).await?;
    if !view.snapshot.sale.show_winners {
        return Err(Problem::not_found("winners board"));
    }
    let winners = snapshots::winners(call, id, &view).await?;
    Ok(Reply::json(200, &*winners))
}
