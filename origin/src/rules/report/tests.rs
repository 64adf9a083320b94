use doorbuster_shared::interest::{Sketch, Subject};
use doorbuster_shared::order_state::OrderState::*;

use super::*;
use crate::model::report::ReportedRefund;
use crate::model::samples::{self, at, key};
use crate::model::{Refunds, Session};

fn tees(quantity: u64) -> Vec<ReportedLine> {
    vec![ReportedLine {
        sku: "tee".parse().unwrap(),
        quantity,
        price: 500,
    }]
}

/// For one tee, with a hold of 600 s.
fn order(buyer: &str, state: OrderState, second: i64) -> ReportedOrder {
    ReportedOrder {
        buyer_key: Some(key(buyer)),
        state,
        reason: None,
        created_at: at(second),
        pay_by: Some(at(second + 600)),
        lines: tees(1),
        refunds: Vec::new(),
        charge: None,
    }
}

fn outline(orders: &[ReportedOrder]) -> Outline {
    let times = orders.iter().map(|order| order.created_at);
    let buyers = orders.iter().flat_map(|order| order.buyer_key);
    let written_off = orders.iter().flat_map(written_off).map(|it| it.quantity);
    Outline {
        published_at: None,
        span: times.clone().min().zip(times.max()),
        known_buyers: buyers.collect::<std::collections::HashSet<_>>().len() as u64,
        written_off: [("tee".parse().unwrap(), written_off.sum())].into(),
        sketches: Sketches::new(),
        blocked: Vec::new(),
    }
}

fn report_with(total: u64, orders: &[ReportedOrder], outline: Outline) -> SaleReport {
    let stored = samples::sale(total);
    let mut tally = Tally::new(&stored, outline, at(samples::END));
    orders.iter().for_each(|order| tally.add(order));
    tally.finish()
}

fn report(total: u64, orders: &[ReportedOrder]) -> SaleReport {
    report_with(total, orders, outline(orders))
}

fn captured(amount: u64, by_line: u64) -> ChargeRow {
    let session = Session {
        id: "cs".into(),
        url: String::new(),
        is_live: false,
        number: 1,
        rates: Vec::new(),
    };
    ChargeRow {
        stage: Stage::Captured,
        refunds: Refunds {
            amount,
            by_line,
            failed: 0,
        },
        ..ChargeRow::new(session, at(0))
    }
}

#[test]
fn revenue_is_what_was_sold_less_what_went_back() {
    let with = |state, reason, charge| ReportedOrder {
        reason,
        charge,
        ..order("ada", state, 0)
    };
    let one_of_two_back = |charge| ReportedOrder {
        refunds: vec![ReportedRefund {
            lines: tees(1),
            restock: true,
        }],
        ..with(Shipped, None, Some(charge))
    };
    let surplus = ChargeRow {
        is_surplus: true,
        ..captured(500, 0)
    };
    let unfilled = ChargeRow {
        reason: Some(Reason::SoldOut),
        ..captured(500, 0)
    };
    let (restocked, sold_out) = (Some(Reason::Restocked), Some(Reason::SoldOut));
    #[rustfmt::skip]
    let cases = [
        ("paid", with(Paid, None, None), [500, 500, 0, 0]),
        ("held", with(Held, None, None), [0, 0, 0, 0]),
        ("refunded", with(Refunded, restocked, None), [500, 0, 0, 0]),
        ("a refund failed", with(RefundDue, restocked, None), [500, 0, 0, 500]),
        ("and was made again", with(Refunded, restocked, Some(captured(500, 0))), [500, 0, 0, 0]),
        ("paid too late", with(RefundDue, sold_out, None), [0, 0, 0, 500]),
        ("and sent back", with(Refunded, None, None), [0, 0, 0, 0]),
        ("by Stripe", with(Refunded, None, Some(unfilled)), [0, 0, 0, 0]),
        ("a part in the dashboard", with(Paid, None, Some(captured(200, 0))), [500, 300, 200, 0]),
        ("with some shipping", with(Paid, None, Some(captured(700, 0))), [500, 0, 500, 0]),
        ("a second payment", with(Paid, None, Some(surplus)), [500, 500, 0, 0]),
        ("a line, on its way", one_of_two_back(captured(0, 0)), [1_000, 500, 0, 0]),
        ("a line with its tax", one_of_two_back(captured(550, 550)), [1_000, 500, 0, 0]),
        ("a line made good", one_of_two_back(captured(500, 0)), [1_000, 500, 0, 0]),
        ("a line and more", one_of_two_back(captured(650, 550)), [1_000, 400, 100, 0]),
    ];
    for (case, order, expected) in cases {
        let it = report(9, &[order]);
        let sums = [
            it.gross,
            it.revenue,
            it.refunded_without_item,
            it.refund_due,
        ];
        assert_eq!(sums, expected, "{case}");
        assert_eq!(it.holds_paid, u64::from(it.gross > 0), "{case}");
        assert_eq!(it.timeline[0].revenue, it.revenue, "{case}");
    }
}

#[test]
fn an_item_sells_out_when_all_of_it_is_first_taken() {
    #[rustfmt::skip]
    let cases: [(&str, &[(OrderState, i64)], _); 6] = [
        ("one is left", &[(Paid, 1)], None),
        ("a hold counts", &[(Paid, 1), (Held, 2)], Some(2.0)),
        ("even if it lapses", &[(Expired, 1), (Paid, 2), (Paid, 700)], Some(2.0)),
        ("but not once it has", &[(Expired, 1), (Paid, 601)], None),
        ("until it is taken again", &[(Expired, 1), (Paid, 601), (Paid, 700)], Some(700.0)),
        ("nor if it is cancelled", &[(Cancelled, 1), (Paid, 2), (Paid, 3)], Some(3.0)),
    ];
    for (case, orders, expected) in cases {
        let orders = orders.iter().map(|&(state, at)| order("ada", state, at));
        let seconds = report(2, &orders.collect::<Vec<_>>()).seconds_to_sell_out;
        assert_eq!(seconds, expected, "{case}");
    }
}

#[test]
fn the_timeline_has_every_order_in_at_most_120_points() {
    assert_eq!(report(2, &[]).timeline, []);
    for seconds in [0, 117, 118, 119, 120, 3_599, 86_400, 100_000_000] {
        let orders = [order("ada", Paid, 7), order("bo", Paid, 7 + seconds)];
        let points = report(2, &orders).timeline;
        assert!(points.len() <= 120, "{seconds}");
        assert!(points.len() > 30 || seconds == 0, "{seconds}");
        assert_eq!(points.iter().map(|it| it.orders).sum::<u64>(), 2);
    }
}

#[test]
fn those_who_missed_out_have_no_order_and_are_neither_blocked_nor_erased() {
    let erased = ReportedOrder {
        buyer_key: None,
        ..order("erased", Paid, 0)
    };
    let orders = [
        order("ada", Expired, 0),
        order("ada", Paid, 0),
        order("unreported", Paid, 0),
        order("scalper", Cancelled, 0),
        erased,
    ];
    let mark_key = mark_key(&samples::sale(9));
    let askers = ["ada", "scalper", "erased", "bot", "bo", "cy"];
    let marks = askers.map(|buyer| mark_key.mark(&buyer.parse().unwrap()));
    let sketch = |subject: Subject| {
        let mut sketch = Sketch::new(&subject);
        sketch.merge(&marks);
        (subject, sketch)
    };
    let outline = Outline {
        sketches: ["", "tee"]
            .map(|it| sketch(Subject::named(it).unwrap()))
            .into(),
        blocked: vec![key("bot"), key("scalper")],
        ..outline(&orders)
    };
    let it = report_with(9, &orders, outline);
    assert_eq!([it.buyers, it.missed_out, it.asked], [4, 2, 6]);
    assert_eq!(it.items[0].wanted_by, 6);
}
