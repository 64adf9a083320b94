//! The admin route for a refused shopper's reference.

use axum::extract::State;
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId};
use doorbuster_shared::page::PageQuery;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::reference::{Mark, Refusal, Verified};
use doorbuster_shared::timestamp::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::route::{Route, Shared};
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::app::App;
use crate::http::extract::{Path, Query};
use crate::model::staff::Role;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/references/{reference}", read)
            .named("read_reference", "When and why a shopper was refused")
            .also_for(&[Role::Support]),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReferenceQuery {
    /// Who is thought to have been refused.
    buyer: Option<BuyerId>,
}

#[derive(Serialize, JsonSchema)]
struct ExplainedRefusal {
    /// As the shopper saw it, however it was typed.
    reference: String,
    /// To the second, by the edge's clock.
    at: Timestamp,
    /// Null if the call named no sale that exists now. That of a call about an order is known only
    /// with `order`.
    sale: Option<SaleId>,
    /// For a call about an order, if that is among the latest of `buyer`.
    order: Option<OrderId>,
    /// What the shopper was trying to do, such as `link`, `buy` or `checkout`.
    action: &'static str,
    code: Code,
    /// An English sentence.
    why: String,
    /// Null without `buyer`, or if nobody was logged in. False is certain. True is wrong for one
    /// other buyer in 255.
    is_this_buyer: Option<bool>,
}

async fn read(
    State(app): Shared,
    Path(typed): Path<String>,
    Query(ReferenceQuery { buyer }): Query<ReferenceQuery>,
) -> Result<Reply<ExplainedRefusal>> {
    let verified = Verified::read(&typed, &app.keys.link).ok_or_else(not_ours)?;
    let refusal = verified.refusal;
    let (sale, order) = find_subject(&app, &refusal, buyer.as_ref()).await?;
    Ok(Reply(ExplainedRefusal {
        at: refusal.at,
        why: explain(&refusal, sale.as_ref()),
        sale,
        order,
        action: refusal.action.as_str(),
        code: refusal.cause.code(),
        is_this_buyer: buyer.and_then(|buyer| verified.was_for(&buyer)),
        reference: verified.text,
    }))
}

fn not_ours() -> Problem {
    let detail = "there is no such reference: it is mistyped, or from before \
                  DOORBUSTER_LINK_SECRET was changed";
    Problem::new(Code::NotFound, detail)
}

async fn find_subject(
    app: &App,
    refusal: &Refusal,
    buyer: Option<&BuyerId>,
) -> Result<(Option<SaleId>, Option<OrderId>)> {
    let Some(mark) = refusal.mark else {
        return Ok((None, None));
    };
    if !refusal.action.is_about_an_order() {
        return Ok((app.sales.with_mark(mark, refusal.at).await?, None));
    }
    let Some(buyer) = buyer else {
        return Ok((None, None));
    };
    let latest = app.orders.of_buyer(buyer, &PageQuery::default()).await?;
    let mut orders = latest.orders.into_iter();
    let order = orders.find(|order| Mark::of_order(order.id) == mark);
    Ok(order.map(|order| (order.sale, order.id)).unzip())
}

fn explain(refusal: &Refusal, sale: Option<&SaleId>) -> String {
    let subject = match (refusal.mark, sale) {
        (Some(mark), _) if refusal.action.is_about_an_order() => {
            format!(" whose id ends in {}", mark.ending())
        }
        (_, Some(sale)) => format!(" in the sale {sale}"),
        (Some(_), None) => " in a sale that does not exist now".into(),
        (None, None) => String::new(),
    };
    let action = refusal.action.words();
    let cause = refusal.cause.words();
    format!("The shopper tried to {action}{subject}, but {cause}.")
}
