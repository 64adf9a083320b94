//! What anyone may read of the sales. It all comes from the isolate's copies, so none of it needs
//! a login or a throttle.

use doorbuster_shared::page::{self, PageQuery, PublicSalePage};
use doorbuster_shared::{ids::SaleId, input::from_query, problem::Problem};

use crate::platform::{call::Call, host, snapshots};
use crate::rules::reply::Reply;

/// `GET /api/sales`
pub async fn list(call: &Call<'_>) -> Result<Reply, Problem> {
    let PageQuery { cursor, limit } = from_query(call.target.query.as_bytes())?;
    let after = page::parse_cursor::<SaleId>(cursor.as_deref())?;
    let listing = snapshots::listing(call).await?;

    let now = host::now();
    let mut sales = listing
        .sales()
        .filter(|listed| after.as_ref().is_none_or(|after| listed.sale.id > *after))
        .take(limit.get() as usize + 1)
        .map(|listed| call.isolate.store.newest_at(listed, now))
        .collect();
    let next_cursor = page::cut(&mut sales, limit, |sale| sale.id.to_string());
    Ok(Reply::json(200, &PublicSalePage { sales, next_cursor }))
}

/// `GET /api/sales/{id}`
pub async fn show(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    let view = snapshots::sale(call, id).await?;
    Ok(Reply::json(200, &view.snapshot.sale_at(host::now())))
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
