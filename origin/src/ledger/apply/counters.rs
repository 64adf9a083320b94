//! Writes the counters of many items and sales in few statements, and only those that have changed.

use std::collections::BTreeMap;

use crate::ledger::sql::{Sql, sql};
use crate::model::{Change, Counters};

/// A `CASE` is searched from its start for every row, so it is kept short.
const ROWS_IN_UPDATE: usize = 32;

/// New values for one row.
struct Update {
    matching: Sql,
    values: Vec<(&'static str, Option<u64>)>,
}

pub fn of_items(changes: &[&Change]) -> Vec<Sql> {
    let mut updates = Vec::new();
    for change in changes {
        for (item, before) in change.counted_items() {
            let pairs = columns(Counters::of(item)).into_iter().zip(columns(before));
            let changed = pairs.filter(|(now, before)| now != before);
            updates.push(Update {
                matching: sql!(
                    "(sale_no = {sale_no} AND sku = {sku})",
                    sale_no = change.stored.sale_no,
                    sku = item.sku,
                ),
                values: changed.map(|(now, _)| now).collect(),
            });
        }
    }
    updates.retain(|update| !update.values.is_empty());
    statements("items", &updates)
}

fn columns(counters: Counters) -> [(&'static str, Option<u64>); 4] {
    [
        ("total", counters.total),
        ("held", Some(counters.held)),
        ("sold", Some(counters.sold)),
        ("for_waitlist", Some(counters.for_waitlist)),
    ]
}

pub fn of_sales(changes: &[&Change]) -> Vec<Sql> {
    let update = |change: &&Change| Update {
        matching: Sql::assignment("sale_no", &change.stored.sale_no),
        values: vec![
            ("version", Some(change.sale().version)),
            ("order_count", Some(change.sale().order_count)),
        ],
    };
    let updates: Vec<Update> = changes.iter().map(update).collect();
    statements("sales", &updates)
}

fn statements(table: &'static str, updates: &[Update]) -> Vec<Sql> {
    let statement = |updates: &[Update]| {
        sql!(
            "UPDATE {table} SET {assignments} WHERE {matching}",
            table = Sql::name(table),
            assignments = assignments(updates),
            matching = Sql::joined(" OR ", updates.iter().map(|update| &update.matching)),
        )
    };
    updates.chunks(ROWS_IN_UPDATE).map(statement).collect()
}

fn assignments(updates: &[Update]) -> Sql {
    // Less for MySQL to parse, which a lone buyer waits for.
    if let [only] = updates {
        let values = only.values.iter();
        return Sql::list(values.map(|(column, value)| Sql::assignment(column, value)));
    }
    let mut cases: BTreeMap<&'static str, Vec<Sql>> = BTreeMap::new();
    for Update { matching, values } in updates {
        for (column, value) in values {
            let case = sql!("WHEN {matching} THEN {value}", matching, value);
            cases.entry(column).or_default().push(case);
        }
    }
    Sql::list(cases.into_iter().map(|(column, cases)| {
        sql!(
            "{column} = CASE {cases} ELSE {column} END",
            column = Sql::name(column),
            cases = Sql::joined(" ", cases),
        )
    }))
}
