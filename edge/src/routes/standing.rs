//! What a buyer has in a sale.

use doorbuster_shared::standing::StandingQuery;
use doorbuster_shared::{ids::SaleId, input::from_query, problem::Problem};

use super::forwarding;
use crate::platform::{call::Call, host, snapshots};
use crate::rules::reply::Reply;

/// `GET /api/sales/{id}/mine`
pub async fn show(call: &Call<'_>, id: &SaleId) -> Result<Reply, Problem> {
    call.session(host::now())?;
    from_query::<StandingQuery>(call.target.query.as_bytes())?;
    snapshots::sale(call, id).await?;
    forwarding::one(call, &format!("/sales/{id}/mine"), &[]).await
}
