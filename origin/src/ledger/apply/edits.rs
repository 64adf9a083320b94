//! The statements for each kind of [`Edit`].

use std::collections::BTreeSet;

use doorbuster_shared::draw::Prizes;
use doorbuster_shared::room::RoomSnapshot;
use doorbuster_shared::sale::Item;
use serde_json::json;

use super::{aftercare, catalogue, charges, new_rows, orders};
use crate::ledger::literal::Json;
use crate::ledger::sql::{Sql, insert, merged_into, new_row, set, sql};
use crate::ledger::{activity, buyers, forgetting};
use crate::model::{BuyerKey, Catalogue, Change, Edit, StoredSale};

/// A sale's rows, in the order that they are deleted. The mails, the outbox and the events come last, so that
/// what has just been added to them is locked only for a moment.
const TABLES_OF_A_SALE: [&str; 21] = [
    "entries",
    "places",
    "blocked_buyers",
    "orders",
    "payment_ids",
    "aftercare",
    "interest",
    "charges",
    "limit_keys",
    "stock_changes",
    "items",
    "variants",
    "products",
    "catalogues",
    "rooms",
    "reminders",
    "draws_to_mail",
    "mails",
    "outbox",
    "events",
    "sales",
];

pub fn statements(change: &Change, edit: &Edit) -> Vec<Sql> {
    let stored = &change.stored;
    let StoredSale { sale_no, sale, .. } = stored;
    let update_sale = |assignments| vec![update_sale(*sale_no, assignments)];
    match edit {
        Edit::Terms => update_sale(set!(
            terms = merged_into("terms", &catalogue::terms_without(&sale.terms)),
            paused = sale.paused,
            highest_limit = stored.highest_limit,
        )),
        Edit::Catalogue(before) => catalogue::statements(*sale_no, before, &Catalogue::of(stored)),
        Edit::EntryState => update_sale(set!(
            entry_count = sale.entries,
            waiting = sale.waiting,
            draw = sale.draw.as_ref().map(|draw| merged_into("draw", draw)),
        )),
        Edit::Published => update_sale(set!(published_at_ms = change.now)),
        Edit::Settled => update_sale(set!(settled_at_ms = sale.settled_at)),
        Edit::Room => Vec::from_iter(stored.room.as_ref().map(|own| update_room(*sale_no, own))),
        Edit::Orders(edited) => {
            let mut statements = orders::statements(*sale_no, edited);
            statements.extend(charges::statements(change, edited));
            statements.extend(aftercare::statements(edited));
            statements
        }
        Edit::Activity(done) => activity::statements(done),
        Edit::PaymentKeysDropped(id) => vec![sql!(
            "DELETE FROM limit_keys WHERE id = {id} AND kind IN ('card', 'address')",
            id,
        )],
        Edit::Expired { order_nos } => vec![sql!(
            "UPDATE orders FORCE INDEX (PRIMARY) SET state = 'expired', version = version + 1 \
              WHERE sale_no = {sale_no} AND order_no IN ({order_nos})",
            sale_no,
            order_nos = Sql::list(order_nos),
        )],
        Edit::Dequeued { entry_nos, state } => vec![sql!(
            "UPDATE places FORCE INDEX (PRIMARY) SET state = {state} \
              WHERE sale_no = {sale_no} AND entry_no IN ({entry_nos})",
            state,
            sale_no,
            entry_nos = Sql::list(entry_nos),
        )],
        Edit::WaitlistLost => vec![sql!(
            "UPDATE places FORCE INDEX (by_rank) SET state = 'lost' \
              WHERE sale_no = {sale_no} AND state = 'waiting'",
            sale_no,
        )],
        Edit::DrawClosed(prizes) => close_draw(*sale_no, prizes),
        Edit::DrawLimited(products) => update_sale(set!(
            draw_prizes = merged_into("draw_prizes", &json!({"products": products})),
        )),
        Edit::ItemAdded { item, position } => add_item(*sale_no, *position, item),
        Edit::ItemReplaced(item) => vec![replace_item(*sale_no, item)],
        Edit::ItemRemoved { sku, position } => vec![sql!(
            "DELETE FROM items WHERE sale_no = {sale_no} AND sku = {sku}; \
             UPDATE items SET position = position - 1 \
              WHERE sale_no = {sale_no} AND position > {position}",
            sale_no,
            sku,
            position,
        )],
        Edit::Restocked { key, request } => {
            let row = new_row!(
                sale_no,
                idempotency_key = key,
                sku = request.sku,
                delta = request.delta,
                at_ms = change.now,
            );
            insert("stock_changes", [row])
        }
        Edit::Blocked(keys) => block(stored, keys),
        Edit::Unblocked(keys) => unblock(stored, keys),
        Edit::Deleted => delete_sale(*sale_no),
    }
}

fn update_sale(sale_no: u32, assignments: Sql) -> Sql {
    sql!(
        "UPDATE sales SET {assignments} WHERE sale_no = {sale_no}",
        assignments,
        sale_no
    )
}

fn update_room(sale_no: u32, own: &RoomSnapshot) -> Sql {
    let assignments = set!(
        state = merged_into("state", &own.room),
        census = own.census.to_string(),
    );
    sql!(
        "UPDATE rooms SET {assignments} WHERE sale_no = {sale_no}",
        assignments,
        sale_no
    )
}

fn close_draw(sale_no: u32, prizes: &Prizes) -> Vec<Sql> {
    let exclude_blocked = sql!(
        "UPDATE blocked_buyers k STRAIGHT_JOIN entries e FORCE INDEX (by_buyer) \
             ON e.buyer_key = k.buyer_key AND e.sale_no = k.sale_no \
            SET e.excluded = TRUE WHERE k.sale_no = {sale_no}",
        sale_no,
    );
    let keep_prizes = update_sale(sale_no, set!(draw_prizes = Json(prizes)));
    vec![keep_prizes, exclude_blocked]
}

/// A released origin that has removed an item of this sku has left its variant behind.
fn add_item(sale_no: u32, position: usize, item: &Item) -> Vec<Sql> {
    let mut statements = insert("items", [new_rows::item(sale_no, position, item)]);
    statements.push(sql!(
        "DELETE FROM variants WHERE sale_no = {sale_no} AND sku = {sku}",
        sale_no,
        sku = item.sku,
    ));
    statements.push(catalogue::new_tag(sale_no));
    statements
}

fn replace_item(sale_no: u32, item: &Item) -> Sql {
    let assignments = set!(
        name = item.name,
        price = item.price,
        list_price = item.list_price,
        limit_per_buyer = item.limit_per_buyer,
        metadata = item.metadata,
        total = item.total,
    );
    sql!(
        "UPDATE items SET {assignments} WHERE sale_no = {sale_no} AND sku = {sku}",
        assignments,
        sale_no,
        sku = item.sku,
    )
}

/// Some of them may be blocked already.
fn block(stored: &StoredSale, keys: &BTreeSet<BuyerKey>) -> Vec<Sql> {
    let theirs = buyers::in_sale(stored.sale_no, keys);
    let row = |buyer_key| new_row!(sale_no = stored.sale_no, buyer_key);
    let mut statements = vec![sql!("DELETE FROM blocked_buyers WHERE {theirs}", theirs)];
    statements.extend(insert("blocked_buyers", keys.iter().map(row)));
    statements.push(count_blocked(stored));
    statements
}

fn unblock(stored: &StoredSale, keys: &BTreeSet<BuyerKey>) -> Vec<Sql> {
    let theirs = buyers::in_sale(stored.sale_no, keys);
    vec![
        forgetting::list_buyers_of("blocked_buyers", &theirs),
        sql!("DELETE FROM blocked_buyers WHERE {theirs}", theirs),
        count_blocked(stored),
    ]
}

fn count_blocked(stored: &StoredSale) -> Sql {
    let assignments = set!(
        blocked_count = stored.sale.blocked_count,
        blocked_at_ms = stored.blocked_at,
    );
    update_sale(stored.sale_no, assignments)
}

fn delete_sale(sale_no: u32) -> Vec<Sql> {
    let its_own = Sql::assignment("sale_no", &sale_no);
    let lists = buyers::REFERRERS.map(|it| forgetting::list_buyers_of(it.table, &its_own));
    let deletes = TABLES_OF_A_SALE.map(|table| {
        sql!(
            "DELETE FROM {table} WHERE {its_own}",
            table = Sql::name(table),
            its_own
        )
    });
    lists.into_iter().chain(deletes).collect()
}
