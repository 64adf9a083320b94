use doorbuster_shared::order_state::{OrderState, Reason};

use super::*;
use crate::model::samples::{self, END, at, counters, history, name_of, now, order_of, purchase};

fn decide_all(
    stored: StoredSale,
    history: History,
    purchases: Vec<Purchase>,
    route: Route,
) -> (String, Change) {
    let batch: Vec<_> = purchases
        .into_iter()
        .map(|it| (Arc::new(it), route))
        .collect();
    let ruling = decide(stored, history, &batch, now()).unwrap();
    let names: Vec<_> = ruling.value.iter().map(name_of).collect();
    (names.join(" "), ruling.change)
}

fn reviewed(sale: &Sale, history: &History, purchase: &Purchase, now: Timestamp) -> &'static str {
    let stored = StoredSale {
        sale: sale.clone(),
        ..samples::sale(0)
    };
    match review(&stored, history, purchase, now) {
        Review::Known(decision) => name_of(&decision),
        Review::WouldRefuse(refusal) => refusal.code.as_str(),
        Review::WouldAccept => "accept",
    }
}

#[test]
fn the_window_and_the_links_time_are_by_the_ledgers_clock() {
    for (second, link_ends, is_paused, expected) in [
        (-1, 60, false, "not_started"),
        (0, 60, false, "accept"),
        (0, 60, true, "paused"),
        (59, 60, false, "accept"),
        (60, 60, false, "link_expired"),
        (END - 1, END + 9, false, "accept"),
        (END, END + 9, false, "ended"),
        (END, END, false, "link_expired"),
    ] {
        let mut sale = samples::sale(1).sale;
        sale.paused = is_paused;
        let mut purchase = purchase("ada", 1, 1);
        purchase.link.expires_at = at(link_ends);
        let outcome = reviewed(&sale, &History::default(), &purchase, at(second));
        assert_eq!(outcome, expected, "at {second}");
    }
}

#[test]
fn only_orders_that_have_their_units_count_toward_the_limit() {
    use OrderState::*;
    for (earlier, quantity, expected) in [
        (Held, 1, "accept"),
        (Held, 2, "limit_reached"),
        (Paid, 2, "limit_reached"),
        (Shipped, 2, "limit_reached"),
        (Expired, 2, "accept"),
        (Cancelled, 2, "accept"),
        (Refunded, 2, "accept"),
        (RefundDue, 2, "accept"),
    ] {
        let history = history(&[samples::order(earlier)], &[]);
        let purchase = purchase("ada", 2, quantity);
        let outcome = reviewed(&samples::sale(9).sale, &history, &purchase, now());
        assert_eq!(outcome, expected, "{earlier} and {quantity} more");
    }
}

#[test]
fn a_used_link_leads_back_to_its_order_whatever_has_happened_since() {
    let used = purchase("ada", 1, 1);
    let history = history(&[order_of(&used, OrderState::Expired)], &["ada"]);
    let sale = samples::sale(0).sale;
    assert_eq!(reviewed(&sale, &history, &used, at(END)), "again");
    let unused = purchase("ada", 2, 1);
    assert_eq!(reviewed(&sale, &history, &unused, now()), "forbidden");
}

#[test]
fn each_purchase_in_a_batch_sees_those_before_it() {
    for (stock, batch, expected, held) in [
        (2, "ada:1:1 bob:2:1 eve:3:1", "won won sold_out", 2),
        (3, "ada:1:2 bob:2:2 eve:3:1", "won sold_out won", 3),
        (9, "ada:1:2 ada:2:1", "won limit_reached", 2),
        (9, "ada:1:1 ada:1:1", "won again", 1),
    ] {
        let parse = |text: &str| {
            let parts: Vec<_> = text.split(':').collect();
            purchase(
                parts[0],
                parts[1].parse().unwrap(),
                parts[2].parse().unwrap(),
            )
        };
        let purchases = batch.split(' ').map(parse).collect();
        let (names, change) = decide_all(
            samples::sale(stock),
            History::default(),
            purchases,
            Route::Direct,
        );
        assert_eq!(names, expected, "{batch}");
        assert_eq!(counters(&change), [stock, held, 0, 0], "{batch}");
    }
}

#[test]
fn a_win_is_a_held_order_with_its_buyer_its_event_and_a_new_version() {
    let purchases = vec![purchase("ada", 1, 2)];
    let (_, change) = decide_all(
        samples::sale(5),
        History::default(),
        purchases,
        Route::Stream,
    );
    let [row] = &change.new_orders[..] else {
        panic!("{:?}", change.new_orders)
    };
    assert_eq!((row.order_no, row.state), (1, OrderState::Held));
    assert_eq!(row.pay_by, Some(now().plus_seconds(600)));
    assert_eq!(doorbuster_shared::order::total(&row.lines), 1_000);
    assert!(change.buyers.contains_key(&samples::key("ada")));
    assert_eq!(samples::events(&change), "order.held");
    assert_eq!((change.sale().version, change.sale().order_count), (2, 1));
}

#[test]
fn a_refusal_is_stored_only_if_the_stream_could_deliver_it_again() {
    for (route, has_settled, stored_reason) in [
        (Route::Stream, false, Some(Reason::SoldOut)),
        (Route::Stream, true, None),
        (Route::Direct, false, None),
    ] {
        let mut stored = samples::sale(0);
        stored.sale.settled_at = has_settled.then(now);
        let purchases = vec![purchase("ada", 1, 1)];
        let (_, change) = decide_all(stored, History::default(), purchases, route);
        let reason = change.new_orders.first().and_then(|row| row.reason);
        assert_eq!(reason, stored_reason, "{route:?}");
        assert_eq!(change.is_empty(), stored_reason.is_none());
        assert_eq!(samples::events(&change), "");
    }
}

#[test]
fn a_stored_refusal_stands_after_a_restock() {
    let once = || vec![purchase("ada", 1, 1)];
    let (_, first) = decide_all(samples::sale(0), History::default(), once(), Route::Stream);
    let history = history(&first.new_orders, &[]);
    let (names, second) = decide_all(samples::sale(5), history, once(), Route::Stream);
    assert_eq!(names, "sold_out");
    assert!(second.is_empty());
}

#[test]
fn units_that_are_kept_for_the_queue_are_not_on_offer() {
    let purchases = vec![purchase("ada", 1, 1), purchase("bob", 2, 1)];
    let stored = samples::sale_counting([3, 0, 0, 2]);
    let (names, change) = decide_all(stored, History::default(), purchases, Route::Direct);
    assert_eq!(names, "won sold_out");
    assert_eq!(counters(&change), [3, 1, 0, 2]);
}
