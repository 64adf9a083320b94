//! The rows that a change adds.

use std::collections::BTreeMap;

use doorbuster_shared::entry::EntryState;
use doorbuster_shared::order::BareLines;
use doorbuster_shared::sale::Item;

use crate::ledger::literal::Json;
use crate::ledger::sql::{NewRow, Sql, insert, new_row, sql, upsert};
use crate::model::{Change, EntryRow, OrderRow};

/// They are sorted by key, so that two commits lock the buyers whom they share in the same order.
pub fn buyers(changes: &[&Change]) -> Vec<Sql> {
    let buyers: BTreeMap<_, _> = changes.iter().flat_map(|change| &change.buyers).collect();
    let rows = buyers
        .into_iter()
        .map(|(buyer_key, buyer)| new_row!(buyer_key, id = buyer.id, name = buyer.name));
    let keeping_name = |insert: Sql| {
        sql!(
            "{insert} ON DUPLICATE KEY UPDATE name = COALESCE(VALUES(name), name)",
            insert
        )
    };
    insert("buyers", rows)
        .into_iter()
        .map(keeping_name)
        .collect()
}

/// A buyer who brings no e-mail keeps the one that they had.
pub fn contacts(changes: &[&Change]) -> Vec<Sql> {
    let buyers = changes.iter().flat_map(|change| &change.buyers);
    let rows = buyers.filter_map(|(buyer_key, buyer)| {
        let visit = buyer.visit.as_ref();
        Some(new_row!(
            buyer_key,
            email = buyer.email.as_ref()?,
            language = visit.map(|visit| visit.language),
            site = visit.map(|visit| &visit.site),
        ))
    });
    upsert("contacts", rows)
}

pub fn limit_keys(change: &Change) -> impl Iterator<Item = NewRow> {
    let sale_no = change.stored.sale_no;
    let keys = change.new_limit_keys.iter();
    keys.map(move |(id, key)| new_row!(id, kind = key.by, sale_no, digest = key.digest))
}

/// MySQL's parser takes as long over a `NULL` as over a value, and most orders have three.
pub fn orders(changes: &[&Change]) -> Vec<Sql> {
    let is_plain =
        |row: &&OrderRow| row.reason.is_none() && row.metadata.is_none() && row.refusal.is_none();
    let rows = changes.iter().flat_map(|change| &change.new_orders);
    let (plain, others): (Vec<_>, Vec<_>) = rows.partition(is_plain);
    let mut statements = insert("orders", plain.into_iter().map(plain_order));
    statements.extend(insert("orders", others.into_iter().map(order)));
    statements
}

fn plain_order(row: &OrderRow) -> NewRow {
    new_row!(
        sale_no = row.sale_no,
        order_no = row.order_no,
        id = row.id,
        buyer_key = row.buyer_key,
        state = row.state,
        version = row.version,
        created_at_ms = row.created_at,
        pay_by_ms = row.pay_by,
        order_lines = Json(BareLines(&row.lines)),
    )
}

fn order(row: &OrderRow) -> NewRow {
    plain_order(row).and(new_row!(
        reason = row.reason,
        metadata = row.metadata,
        refusal = row.refusal.as_ref().map(Json),
    ))
}

pub fn entry(row: &EntryRow) -> NewRow {
    new_row!(
        sale_no = row.sale_no,
        entry_no = row.entry_no,
        id = row.id,
        buyer_key = row.buyer_key,
        created_at_ms = row.created_at,
        entry_lines = Json(&row.lines),
        metadata = row.metadata,
    )
}

pub fn places(change: &Change) -> impl Iterator<Item = NewRow> {
    change.new_places.iter().map(|place| {
        let state = if place.has_won {
            EntryState::Won
        } else {
            EntryState::Waiting
        };
        new_row!(
            sale_no = change.stored.sale_no,
            entry_no = place.entry_no,
            rank_no = place.rank,
            state,
            won_draw = place.has_won,
            item = place.first_line.item,
            quantity = place.first_line.quantity,
        )
    })
}

pub fn item(sale_no: u32, position: usize, item: &Item) -> NewRow {
    new_row!(
        sale_no,
        position,
        sku = item.sku,
        name = item.name,
        price = item.price,
        list_price = item.list_price,
        limit_per_buyer = item.limit_per_buyer,
        metadata = item.metadata,
        total = item.total,
        held = item.held,
        sold = item.sold,
    )
}

/// One row, however many events the change has.
pub fn outbox(change: &Change) -> NewRow {
    new_row!(
        sale_no = change.stored.sale_no,
        at_ms = change.now,
        notes = Json(&change.notes),
    )
}
