use doorbuster_shared::entry::EntryState;
use doorbuster_shared::order::Order;
use doorbuster_shared::problem::Problem;
use serde_json::{Value, json};

use super::*;
use crate::model::mail::MailKind;
use crate::model::samples::{self, at};
use crate::model::support::{EntryPast, OrderPast, PastEvent};
use crate::model::{DrawSecret, Presenter};
use crate::rules::draw::plan;

const ID: &str = "019b7a3c-11aa-7bbb-8ccc-0123456789ab";

/// Puts `@n` in place of the moment `at(n)`, for the few that these tests use.
fn shortened(mut sentence: String) -> String {
    for second in [0, 5, 9] {
        sentence = sentence.replace(&moment(at(second)), &format!("@{second}"));
    }
    sentence
}

#[test]
fn a_moment_is_told_to_the_second() {
    assert_eq!(moment(at(5).plus_ms(999)), "on 2027-01-15 at 08:00:05 UTC");
}

#[test]
fn pasted_text_gives_up_its_order() {
    let tail = Some([0x01, 0x23, 0x45, 0x67, 0x89, 0xab]);
    for (text, is_whole, id_tail) in [
        (ID.to_owned(), true, None),
        (ID.replace('-', "").to_uppercase(), true, None),
        (format!("订单号：{ID}。"), true, None),
        (format!("<https://a.example/orders/{ID}#top>"), true, None),
        ("0123456789ab".into(), false, tail),
        ("\u{200e}...0123456789AB\t".into(), false, tail),
        ("Order …0123456789ab.".into(), false, tail),
        ("8ccc-0123456789ab".into(), false, tail),
        ("123456789ab".into(), false, None),
        ("f0123456789ab".into(), false, None),
    ] {
        let clues = clues::read(&text);
        let expected = (ID.parse().ok().filter(|_| is_whole), id_tail);
        assert_eq!((clues.order_id, clues.id_tail), expected, "{text}");
    }
}

#[test]
fn pasted_text_is_tried_as_it_came_and_then_with_less_round_it() {
    for (text, spellings) in [
        ("ada", "ada|#ada"),
        (" '007 ", " '007 |'007|007|#007"),
        ("''Tis", "''Tis|'Tis|Tis|#Tis"),
        ("#1001", "#1001|1001"),
        ("  ", "  "),
    ] {
        assert_eq!(clues::read(text).spellings.join("|"), spellings);
    }
    for text in [
        "O'Hara@a.example",
        "'o'hara@a.example",
        "mailto:o'hara@a.example",
        "O <o'hara@a.example>,",
    ] {
        assert_eq!(clues::read(text).email, "o'hara@a.example".parse().ok());
    }
}

/// `state` may be followed by a space and a reason.
fn order(state: &str, changes: Value) -> Order {
    let (state, reason) = state
        .split_once(' ')
        .map_or((state, None), |(a, b)| (a, Some(b)));
    let mut order = json!({
        "id": ID, "version": 1, "sale": "drop", "state": state, "reason": reason, "lines": [],
        "total": 0, "currency": "EUR", "currency_exponent": 2, "created_at": at(0),
        "pay_by": at(9), "payments": [], "test": false,
    });
    for (name, value) in changes.as_object().unwrap() {
        order[name] = value.clone();
    }
    serde_json::from_value(order).unwrap()
}

/// `event` is a type without its `order.`, perhaps followed by a space and who caused it.
fn past(event: &str) -> OrderPast {
    let (kind, who) = event
        .split_once(' ')
        .map_or((event, None), |(a, b)| (a, Some(b)));
    let event = PastEvent {
        kind: format!("order.{kind}"),
        at: at(5),
        who: who.map(Into::into),
    };
    OrderPast {
        events: vec![event],
        refusal: None,
    }
}

#[test]
fn each_state_of_an_order_has_its_sentence() {
    let table = "
        held | held | Its units are held, and payment is due @9.
        expired | expired | The hold lapsed: payment was due @9, and none came.
        paid | paid | It counted as paid at once, with no payment to take here.
        shipped | shipped Packing | It was marked as shipped by Packing @5.
        shipped | paid owner | It was marked as shipped.
        cancelled cancelled_by_buyer | cancelled | The buyer cancelled it @5.
        cancelled cancelled_by_operator | cancelled shop | It was cancelled by the shop's system @5.
        cancelled cancelled_by_operator | cancelled | The shop cancelled it @5.
        cancelled limit_reached | held | It was cancelled: it would have taken the buyer past a limit.
        refunded restocked | refunded owner | It was refunded by the owner @5. Its units were put back in stock.
        refunded | refunded | It was refunded @5. Its payment had come too late for it to be filled.
        rejected sold_out | - | The purchase was refused @0: too few units were free.
        rejected forbidden | - | The purchase was refused @0: the buyer was blocked.
        rejected paused | - | The purchase was refused @0: the sale was paused.
        refund_due settled | refund_due | A payment came after the hold had ended, and the order \
            could not be filled: the sale was over for good. The money is owed back.";
    for row in table.trim().lines() {
        let cells: Vec<_> = row.trim().split(" | ").collect();
        let why = why_order(&order(cells[0], json!({})), &past(cells[1]));
        assert_eq!(shortened(why), cells[2]);
    }
}

#[test]
fn an_order_also_tells_of_its_money_and_of_a_shared_limit() {
    let payment = json!({"payment_id": "p", "received_at": at(5)});
    let charge = |state: &str| json!({"state": state, "shipping": 0, "tax": 0, "refunded": 0, "failure": "No"});
    let part_refund = json!({
        "lines": [{"sku": "tee", "quantity": 3, "price": 5, "refunded": 1}],
        "refunds": [{"at": at(5), "lines": [], "amount": 5, "restock": true}],
    });
    for (state, changes, ending) in [
        (
            "shipped",
            part_refund.clone(),
            "1 of its 3 units was refunded @5.",
        ),
        (
            "refunded written_off",
            part_refund,
            "That left it no units.",
        ),
        (
            "paid",
            json!({"payments": [payment]}),
            "Its payment was recorded @5.",
        ),
        (
            "paid",
            json!({"payments": [payment, payment]}),
            "It has 2 payments, and needed only one.",
        ),
        (
            "held",
            json!({"charge": charge("declined")}),
            "Stripe took nothing. Stripe said: “No”.",
        ),
        (
            "expired",
            json!({"charge": charge("expired")}),
            "Stripe's page closed unpaid.",
        ),
        (
            "refunded",
            json!({"charge": charge("refund_failed")}),
            "has not gone back. Stripe said: “No”.",
        ),
    ] {
        let why = shortened(why_order(&order(state, changes), &OrderPast::default()));
        assert!(why.ends_with(ending), "{why}");
    }

    let mut refusal = Problem::limit_reached(Default::default());
    refusal.extra.limit_by = "email".parse().ok();
    let past = OrderPast {
        events: Vec::new(),
        refusal: Some(refusal),
    };
    let why = why_order(&order("rejected limit_reached", json!({})), &past);
    assert!(
        why.contains("another account with the same e-mail"),
        "{why}"
    );
}

/// `facts` has `d` for a draw, `u` for an entry with no rank, `w` for a win in the draw itself, `c`
/// for a queue that closed on it, and `o` for a buyer with an order.
fn why_of_entry(state: EntryState, facts: &str) -> String {
    let mut stored = samples::sale(1);
    stored.sale.entries = 40;
    if facts.contains('d') {
        let mut draw = plan(at(9), &DrawSecret([7; 32]), None);
        draw.draws_at = at(9);
        stored.sale.draw = Some(draw);
    }
    let mut row = samples::entry("ada", 7, 1, state);
    row.rank = row.rank.filter(|_| !facts.contains('u'));
    let entry = Presenter::new(&stored).present(row, Some(3));
    let past = EntryPast {
        sale_no: 1,
        won_draw: facts.contains('w'),
        was_left_waiting: facts.contains('c'),
        has_orders: facts.contains('o'),
    };
    shortened(why_entry(&entry, &stored.sale, past))
}

#[test]
fn each_state_of_an_entry_has_its_sentence() {
    let table = "
        entered | du | It is in the draw, whose result is due @9.
        excluded | du | It was left out of the draw: at the close, the buyer was blocked.
        won | dw | It won the draw, at rank 7 of 40 entries.
        won | d | LOST Units came free later, and it got them.
        waiting | d | LOST It is waiting for freed units, in place 3.
        left | d | LOST The buyer then left the queue for freed units.
        excluded | d | LOST When units came free for it, the buyer was blocked.
        lost | dc | LOST The queue closed before units came free for it.
        lost | d | LOST When units came free for it, it would have taken the buyer past a limit.
        waiting | - | It is waiting for freed units, in place 3.
        won | o | Its turn on the waitlist came, and it got its units.
        left | - | The buyer left the waitlist.
        excluded | - | When its turn on the waitlist came, the buyer was blocked.
        lost | - | The sale ended before units came free for it.
        lost | o | The sale ended before units came free for it, or else it would have taken the \
            buyer past a limit when they did.";
    for row in table.trim().lines() {
        let cells: Vec<_> = row.trim().split(" | ").collect();
        let expected = cells[2].replace("LOST", "It lost the draw, at rank 7 of 40 entries.");
        assert_eq!(why_of_entry(cells[0].parse().unwrap(), cells[1]), expected);
    }
}

#[test]
fn each_state_of_a_mail_has_its_sentence() {
    for (state, attempts, error, beginning) in [
        (
            MailState::Pending,
            0,
            None,
            "It is waiting its turn, and is due @5.",
        ),
        (
            MailState::Pending,
            2,
            Some("451"),
            "It is unsent after 2 attempts, and is due again @5. The cause: “451”.",
        ),
        (MailState::Delivered, 1, None, "The mail server took it @5."),
        (
            MailState::Dead,
            1,
            Some("550 No"),
            "It failed for good @5, after 1 attempt. The cause: “550 No”.",
        ),
        (MailState::Dropped, 0, None, "It was dropped unsent @5"),
    ] {
        let why = shortened(why_mail(&MailPast {
            mail_no: 1,
            kind: MailKind::Paid,
            sale: None,
            order: None,
            state,
            created_at: at(0),
            due_at: at(5),
            attempts,
            last_error: error.map(Into::into),
        }));
        assert!(why.starts_with(beginning), "{why}");
    }
}
