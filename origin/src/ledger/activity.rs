//! Who changed what.

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::page::{self, PageQuery};

use super::Ledger;
use super::rows::Row;
use super::sql::{Sql, insert, new_row, sql};
use crate::error::Result;
use crate::model::staff::{Activity, ActivityFilter, ActivityPage};

pub(super) fn statements(activities: &[Activity]) -> Vec<Sql> {
    let rows = activities.iter().map(|activity| {
        new_row!(
            at_ms = activity.at,
            who = activity.who,
            role = activity.role,
            action = activity.action,
            sale = activity.sale,
            order_id = activity.order,
            subject = activity.subject,
        )
    });
    insert("activity", rows)
}

/// For a change that has been committed already.
pub async fn record(ledger: &Ledger, activity: Activity) -> Result<()> {
    let statement = Sql::joined(";", statements(&[activity]));
    ledger.writes.run(statement).await.map(drop)
}

pub async fn list(
    ledger: &Ledger,
    filter: &ActivityFilter,
    page: &PageQuery,
) -> Result<ActivityPage> {
    let before = page::parse_cursor(page.cursor.as_deref())?.unwrap_or(u64::MAX);
    let mut conditions = vec![sql!("id < {before}", before)];
    // Each filter picks out fewer rows than the one before, so the last one names the index.
    let mut index = "PRIMARY";
    if let Some(who) = &filter.who {
        conditions.push(sql!("who = {who}", who));
        index = "by_who";
    }
    if let Some(sale) = &filter.sale {
        conditions.push(sql!("sale = {sale}", sale));
        index = "by_sale";
    }
    if let Some(order) = filter.order {
        conditions.push(sql!("order_id = {order}", order));
        index = "by_order";
    }
    let query = sql!(
        "SELECT id, at_ms, who, role, action, sale, order_id, subject \
           FROM activity FORCE INDEX ({index}) WHERE {matching} ORDER BY id DESC LIMIT {limit}",
        index = Sql::name(index),
        matching = Sql::joined(" AND ", conditions),
        limit = page.limit.get() + 1,
    );
    let mut results = ledger.read(query).await?;
    let mut rows = results.all(|row| Ok((row.get::<u64>("id")?, read(row)?)))?;
    let next_cursor = page::cut(&mut rows, page.limit, |(id, _)| id.to_string());
    Ok(ActivityPage {
        activity: rows.into_iter().map(|(_, activity)| activity).collect(),
        next_cursor,
    })
}

fn read(row: Row<'_>) -> Result<Activity> {
    let order = row.optional_bytes("order_id")?;
    Ok(Activity {
        at: row.time("at_ms")?,
        who: row.get("who")?,
        role: row.get("role")?,
        action: row.get("action")?,
        sale: row.optional("sale")?,
        order: order.map(OrderId::from_bytes),
        subject: row.optional("subject")?,
    })
}
