use doorbuster_shared::order_state::OrderState::*;
use serde_json::json;

use super::*;
use crate::model::samples::{self, at, code_of, counters, history, now, sale_counting};

fn payment(id: &str, amount: Option<u64>) -> OrderChange {
    let request = json!({"payment_id": id, "amount": amount});
    OrderChange::Pay(serde_json::from_value(request).unwrap())
}

fn ask(row: &OrderRow, change: &OrderChange) -> OrderRequest {
    OrderRequest {
        id: row.id,
        owner: None,
        actor: None,
        change: change.clone(),
    }
}

/// A batch of one.
fn apply_with(
    stored: StoredSale,
    row: OrderRow,
    history: History,
    request: &OrderChange,
) -> Result<Ruling<OrderRow>, Stop> {
    let request = ask(&row, request);
    let mut ruling = change(stored, vec![row], history, &[&request], now())?;
    Ok(Ruling {
        value: ruling.value.remove(0)?,
        change: ruling.change,
    })
}

fn apply(
    stored: StoredSale,
    row: OrderRow,
    request: &OrderChange,
) -> Result<Ruling<OrderRow>, Stop> {
    apply_with(stored, row, History::default(), request)
}

/// A batch, with the history that the ledger would read for it.
fn apply_all(
    stored: StoredSale,
    rows: &[OrderRow],
    requests: &[OrderRequest],
) -> Ruling<Vec<OrderAnswer>> {
    let requests: Vec<_> = requests.iter().collect();
    let late = paid_late(rows, &requests);
    let mut theirs = rows.to_vec();
    theirs.retain(|row| late.iter().any(|it| it.buyer_key == row.buyer_key));
    change(
        stored,
        rows.to_vec(),
        history(&theirs, &[]),
        &requests,
        now(),
    )
    .unwrap()
}

fn outcome(answer: &OrderAnswer) -> String {
    match answer {
        Ok(row) => format!("{} {}", row.state, row.version),
        Err(refusal) => refusal.code.as_str().into(),
    }
}

fn numbered(buyer: &str, number: u8, quantity: u32, state: OrderState) -> OrderRow {
    OrderRow {
        order_no: number.into(),
        ..samples::order_of(&samples::purchase(buyer, number, quantity), state)
    }
}

#[test]
fn each_request_of_a_batch_has_its_own_answer_and_each_order_is_written_once() {
    let rows = [numbered("ada", 1, 1, Held), numbered("bo", 2, 1, Held)];
    let [ada, bo] = &rows;
    let ship = &OrderChange::Act(Action::Ship);
    let requests = [
        ask(ada, ship),
        ask(ada, &payment("p", Some(499))),
        ask(ada, &payment("p", None)),
        ask(ada, &payment("p", None)),
        ask(ada, &payment("q", None)),
        ask(ada, ship),
        ask(&numbered("cy", 3, 1, Held), ship),
        OrderRequest {
            owner: ada.buyer.clone(),
            ..ask(bo, &OrderChange::Act(Action::CancelByBuyer))
        },
    ];
    let ruling = apply_all(sale_counting([5, 2, 0, 0]), &rows, &requests);
    assert_eq!(
        ruling.value.iter().map(outcome).collect::<Vec<_>>(),
        [
            "wrong_state",
            "amount_mismatch",
            "paid 2",
            "paid 2",
            "paid 3",
            "shipped 4",
            "not_found",
            "not_found"
        ]
    );
    assert_eq!(counters(&ruling.change), [5, 1, 1, 0]);
    let [Edit::Orders(edited)] = &ruling.change.edits[..] else {
        panic!("the orders are not the only edit");
    };
    let written = |order: &EditedOrder| (order.row.version, order.new_payments().len());
    assert_eq!(edited.iter().map(written).collect::<Vec<_>>(), [(4, 2)]);
}

#[test]
fn late_payments_in_one_batch_count_toward_the_limit_together() {
    let rows = [1, 2].map(|number| numbered("ada", number, 2, Expired));
    let requests = rows.each_ref().map(|row| ask(row, &payment("p", None)));
    let ruling = apply_all(sale_counting([9, 0, 0, 0]), &rows, &requests);
    let outcomes: Vec<_> = ruling.value.iter().map(outcome).collect();
    assert_eq!(outcomes, ["paid 2", "refund_due 2"]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(12),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_batch_decides_as_its_requests_would_one_by_one(
        picks in proptest::collection::vec((0..4_usize, 0..8_usize), 1..24),
    ) {
        let changes = [
            payment("p", None),
            payment("q", None),
            OrderChange::Extend(at(900)),
            OrderChange::Act(Action::CancelByBuyer),
            OrderChange::Act(Action::CancelByOperator),
            OrderChange::Act(Action::Ship),
            OrderChange::Act(Action::Refund { restock: true }),
            OrderChange::Act(Action::Refund { restock: false }),
        ];
        let mut rows = [
            numbered("ada", 1, 1, Held),
            numbered("ada", 2, 2, Expired),
            numbered("ada", 3, 1, Held),
            numbered("bo", 4, 2, Expired),
        ];
        let request = |&(row, change): &(usize, usize)| ask(&rows[row], &changes[change]);
        let requests: Vec<_> = picks.iter().map(request).collect();
        let mut alone = Change::new(sale_counting([4, 2, 0, 0]), now());
        let together = apply_all(alone.stored.clone(), &rows, &requests);

        for ((request, (index, _)), answer) in requests.iter().zip(picks).zip(&together.value) {
            let all = history(&rows, &[]);
            let mut ruling = change(alone.stored, rows.to_vec(), all, &[request], now()).unwrap();
            assert_eq!(format!("{:?}", ruling.value[0]), format!("{answer:?}"));
            if let Ok(row) = ruling.value.remove(0) {
                rows[index] = row;
            }
            alone = ruling.change;
        }
        assert_eq!(counters(&alone), counters(&together.change));
    }
}

#[test]
fn each_step_moves_the_units_once() {
    let pay = &payment("p", None);
    let cancel = &OrderChange::Act(Action::CancelByBuyer);
    let ship = &OrderChange::Act(Action::Ship);
    let restock = &OrderChange::Act(Action::Refund { restock: true });
    let write_off = &OrderChange::Act(Action::Refund { restock: false });
    // The item has 5 in all, of which 2 are held and 2 sold.
    for (from, request, to, after, event) in [
        (Held, pay, Paid, [5, 1, 3, 0], "order.paid"),
        (Held, cancel, Cancelled, [5, 1, 2, 0], "order.cancelled"),
        (Expired, pay, Paid, [5, 2, 3, 0], "order.paid"),
        (Paid, pay, Paid, [5, 2, 2, 0], "order.duplicate_payment"),
        (Paid, ship, Shipped, [5, 2, 2, 0], "order.shipped"),
        (Shipped, restock, Refunded, [5, 2, 1, 0], "order.refunded"),
        (Paid, write_off, Refunded, [4, 2, 1, 0], "order.refunded"),
        (
            RefundDue,
            write_off,
            Refunded,
            [5, 2, 2, 0],
            "order.refunded",
        ),
        (Cancelled, cancel, Cancelled, [5, 2, 2, 0], ""),
        (Refunded, restock, Refunded, [5, 2, 2, 0], ""),
    ] {
        let ruling = apply(sale_counting([5, 2, 2, 0]), samples::order(from), request).unwrap();
        assert_eq!(ruling.value.state, to, "{from}");
        assert_eq!(counters(&ruling.change), after, "{from} to {to}");
        assert_eq!(samples::events(&ruling.change), event);
        assert_eq!(ruling.change.is_empty(), event.is_empty());
    }
}

#[test]
fn a_counter_that_would_go_below_zero_stops_the_change() {
    for (state, action) in [
        (Held, Action::CancelByOperator),
        (Held, Action::Expire),
        (Paid, Action::Refund { restock: true }),
        (Paid, Action::Refund { restock: false }),
    ] {
        let request = OrderChange::Act(action);
        let stop = apply(sale_counting([5, 0, 0, 0]), samples::order(state), &request).err();
        assert_eq!(stop.as_ref().map(code_of), Some("broken"), "{action:?}");
    }
}

#[test]
fn a_late_payment_takes_units_only_as_a_purchase_could() {
    let free = || sale_counting([5, 0, 0, 0]);
    let mut paused = free();
    paused.sale.paused = true;
    let mut settled = free();
    settled.sale.settled_at = Some(now());
    let two_more = [samples::order_of(&samples::purchase("ada", 2, 2), Paid)];
    let nothing = History::default;
    for (stored, history, obstacle) in [
        (free(), nothing(), None),
        (paused, nothing(), None),
        (settled, nothing(), Some(Reason::Settled)),
        (
            sale_counting([1, 1, 0, 0]),
            nothing(),
            Some(Reason::SoldOut),
        ),
        (
            sale_counting([1, 0, 0, 1]),
            nothing(),
            Some(Reason::SoldOut),
        ),
        (free(), history(&two_more, &[]), Some(Reason::LimitReached)),
        (free(), history(&[], &["ada"]), Some(Reason::Forbidden)),
    ] {
        let lapsed = samples::order(Expired);
        let ruling = apply_with(stored, lapsed, history, &payment("p", None)).unwrap();
        let state = if obstacle.is_some() { RefundDue } else { Paid };
        assert_eq!((ruling.value.state, ruling.value.reason), (state, obstacle));
        assert_eq!(ruling.value.payments.len(), 1);
    }
}

#[test]
fn a_payment_counts_once_and_must_be_for_the_total() {
    let holding = || sale_counting([5, 1, 0, 0]);
    let short = apply(holding(), samples::order(Held), &payment("p", Some(499)));
    assert_eq!(short.err().as_ref().map(code_of), Some("amount_mismatch"));

    let first = apply(holding(), samples::order(Held), &payment("p", Some(500))).unwrap();
    let again = apply(first.change.stored, first.value, &payment("p", Some(500))).unwrap();
    assert!(again.change.is_empty());
    assert_eq!((again.value.version, again.value.payments.len()), (2, 1));
}

#[test]
fn a_hold_is_extended_only_forward() {
    // The order is to be paid by second 600.
    for (state, version, pay_by, expected) in [
        (Held, 1, 900, "order.extended"),
        (Held, 1, 600, ""),
        (Held, 1, 500, "invalid_request"),
        (Held, 2, 500, ""),
        (Held, 2, 10, "invalid_request"),
        (Held, 1, 31 * 86_400, "invalid_request"),
        (Paid, 2, 900, "wrong_state"),
        (Paid, 3, 600, ""),
    ] {
        let mut row = samples::order(state);
        row.version = version;
        let request = OrderChange::Extend(at(pay_by));
        let outcome = match apply(sale_counting([5, 1, 1, 0]), row, &request) {
            Ok(ruling) => samples::events(&ruling.change),
            Err(stop) => code_of(&stop).into(),
        };
        assert_eq!(
            outcome, expected,
            "{state} at version {version} to {pay_by}"
        );
    }
}

#[test]
fn lapsed_units_are_kept_for_the_queue_if_anyone_waits() {
    for (waiting, after) in [(0, [5, 1, 0, 0]), (1, [5, 1, 0, 2])] {
        let mut stored = sale_counting([5, 3, 0, 0]);
        stored.sale.waiting = waiting;
        let lapsed = vec![samples::order(Held), samples::order(Held)];
        let ruling = expire(stored, lapsed, now()).unwrap();
        assert_eq!((ruling.value, counters(&ruling.change)), (2, after));
    }
}
