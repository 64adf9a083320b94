use doorbuster_shared::order_state::{Action, OrderState::*, Reason};
use serde_json::json;

use super::*;
use crate::model::samples::{self, at, counters, events, now};
use crate::model::{
    LimitKey, OrderChange, OrderRequest, Paid, Payer, Refunds, StoredSale, Sums, Units,
};
use crate::rules::order;

/// One order in a sale of one unit, and all that happens to it.
struct Story {
    stored: StoredSale,
    row: OrderRow,
    /// The cards of other orders that have their units.
    other_cards: Vec<&'static str>,
}

impl Story {
    /// The order has an open page.
    fn of(state: OrderState, reason: Option<Reason>) -> Self {
        let terms = json!({"checkout": "stripe", "limit_by": ["card"], "limit_per_buyer": 1});
        let mut stored = samples::sale_with(1, terms);
        let item = &mut stored.sale.items[0];
        item.held = (Units::of(state) == Units::Held).into();
        item.sold = state.is_sold().into();
        let row = OrderRow {
            reason,
            charge: Some(ChargeRow::new(session(1), at(0)).into()),
            ..samples::order(state)
        };
        Self {
            stored: samples::read_at(stored, now()),
            row,
            other_cards: Vec::new(),
        }
    }

    /// Says how the request leaves the order: its state, its charge's, the call that is owed, and
    /// the events.
    fn then(&mut self, change: OrderChange) -> String {
        let mut history = History::default();
        for (number, card) in (2..).zip(&self.other_cards) {
            let other = samples::order_of(&samples::purchase("bo", number, 1), Paid);
            let keys = LimitKey::of_payment(&self.stored, &paid(Some(card)));
            history.shares.add(other.id, keys[0]);
            history.add(other);
        }
        let request = OrderRequest {
            id: self.row.id,
            owner: None,
            actor: None,
            change,
        };
        let rows = vec![self.row.clone()];
        let mut ruling =
            order::change(self.stored.clone(), rows, history, &[&request], now()).unwrap();
        self.row = match ruling.value.remove(0) {
            Ok(row) => row,
            Err(refusal) => return refusal.code.as_str().into(),
        };
        let charge = self.row.charge.as_ref().unwrap().present(None);
        let owed = owed_call(&self.row, now()).map_or("-".into(), |call| format!("{call:?}"));
        let events = events(&ruling.change).replace("order.", "");
        let [_, held, sold, _] = counters(&ruling.change);
        self.stored = ruling.change.stored;
        format!(
            "{} {} {owed} {held}/{sold} {events}",
            self.row.state, charge.state
        )
        .trim()
        .into()
    }

    fn sees(&mut self, seen: Seen) -> String {
        let session_id = "cs_1".into();
        self.then(OrderChange::Charge(ChargeNews::Seen { session_id, seen }))
    }

    fn is_refused(&mut self, call: Call) -> String {
        let session_id = "cs_1".into();
        let cause = "No.".into();
        self.then(OrderChange::Charge(ChargeNews::Refused {
            session_id,
            call,
            cause,
        }))
    }

    fn opens(&mut self, number: u32) -> String {
        self.then(OrderChange::Charge(ChargeNews::Opened(session(number))))
    }

    fn paid() -> Self {
        let mut story = Self::of(Held, None);
        story.sees(authorised());
        story.sees(captured(0, 0));
        story
    }
}

fn session(number: u32) -> Session {
    Session {
        id: format!("cs_{number}"),
        url: format!("https://stripe.example/{number}"),
        is_live: false,
        number,
        rates: Vec::new(),
    }
}

fn paid(card: Option<&str>) -> Box<Paid> {
    Box::new(Paid {
        payment_id: "pi_1".parse().unwrap(),
        sums: Sums {
            total: 700,
            ..Sums::default()
        },
        payer: Payer::default(),
        billed_to: None,
        card: card.map(str::to_owned),
    })
}

fn authorised() -> Seen {
    Seen::Authorised(paid(Some("visa")))
}

fn captured(amount: u64, failed: u32) -> Seen {
    Seen::Captured(
        paid(Some("visa")),
        Refunds {
            amount,
            by_line: 0,
            failed,
        },
    )
}

const REFUND: OrderChange = OrderChange::Act(Action::Refund { restock: true });

#[test]
fn an_authorisation_pins_what_can_be_filled_and_is_released_otherwise() {
    let by_buyer = Some(Reason::CancelledByBuyer);
    let by_operator = Some(Reason::CancelledByOperator);
    for (state, reason, is_sold_out, other_card, expected, why) in [
        (
            Held,
            None,
            false,
            "amex",
            "held authorised Capture 1/0 charge_changed",
            None,
        ),
        (
            Held,
            None,
            false,
            "visa",
            "cancelled released Release 0/0 cancelled",
            Some("limit_reached"),
        ),
        (
            Expired,
            None,
            false,
            "amex",
            "held authorised Capture 1/0 held",
            None,
        ),
        (
            Expired,
            None,
            true,
            "amex",
            "expired released Release 0/1 charge_changed",
            Some("sold_out"),
        ),
        (
            Expired,
            None,
            false,
            "visa",
            "expired released Release 0/0 charge_changed",
            Some("limit_reached"),
        ),
        (
            Cancelled,
            by_buyer,
            false,
            "amex",
            "held authorised Capture 1/0 held",
            None,
        ),
        (
            Cancelled,
            by_operator,
            false,
            "amex",
            "cancelled released Release 0/0 charge_changed",
            Some("cancelled_by_operator"),
        ),
        (
            Paid,
            None,
            false,
            "amex",
            "paid released Release 0/1 charge_changed",
            None,
        ),
    ] {
        let mut story = Story::of(state, reason);
        story.other_cards.push(other_card);
        if is_sold_out {
            story.stored.sale.items[0].sold = 1;
            story.stored.sale.items[0].recount();
        }
        assert_eq!(story.sees(authorised()), expected);
        assert_eq!(
            story.row.charge.unwrap().reason.map(Reason::as_str),
            why,
            "{expected}"
        );
    }
}

#[test]
fn an_order_is_paid_only_by_a_capture_and_old_news_changes_nothing() {
    let mut story = Story::of(Held, None);
    story.sees(authorised());
    for old in [Seen::Open, Seen::Expired, authorised()] {
        assert_eq!(story.sees(old), "held authorised Capture 1/0");
    }
    assert_eq!(story.sees(captured(0, 0)), "paid captured - 0/1 paid");
    for old in [Seen::Open, Seen::Cancelled, authorised(), captured(0, 0)] {
        assert_eq!(story.sees(old), "paid captured - 0/1");
    }
    assert_eq!(story.is_refused(Call::Capture), "paid captured - 0/1");
    assert_eq!(story.row.payments.len(), 1);
}

#[test]
fn a_pinned_order_cannot_lapse_or_be_changed_by_anyone() {
    let mut story = Story::of(Held, None);
    let terms = story.stored.sale.terms.clone();
    assert_eq!(keeps_until(&terms, &story.row), Some(at(1_200)));
    story.sees(authorised());
    assert!(keeps_until(&terms, &story.row) > Some(at(1_000_000_000)));
    let pay = serde_json::from_value(json!({"payment_id": "cash"})).unwrap();
    for change in [
        OrderChange::Act(Action::CancelByBuyer),
        OrderChange::Act(Action::CancelByOperator),
        OrderChange::Pay(pay),
    ] {
        assert_eq!(story.then(change), "wrong_state");
    }
}

#[test]
fn a_failed_capture_unpins_and_a_new_page_waits_for_the_release() {
    let mut story = Story::of(Held, None);
    story.sees(authorised());
    assert_eq!(
        story.is_refused(Call::Capture),
        "held declined Release 1/0 charge_changed"
    );
    assert_eq!(keeps_until(&story.stored.sale.terms, &story.row), None);
    assert_eq!(story.opens(2), "held declined Release 1/0");
    assert_eq!(
        story.sees(Seen::Cancelled),
        "held declined - 1/0 charge_changed"
    );
    assert_eq!(story.opens(1), "held declined - 1/0");
    assert_eq!(story.opens(2), "held open - 1/0 charge_changed");
    assert_eq!(story.sees(authorised()), "held open - 1/0");
}

#[test]
fn only_the_first_page_extends_the_hold() {
    let mut story = Story::of(Held, None);
    story.row.charge = None;
    assert_eq!(story.opens(1), "held open - 1/0 extended");
    assert_eq!(story.row.pay_by, Some(now().plus_seconds(600)));
    story.row.pay_by = Some(at(20));
    story.sees(Seen::Expired);
    story.opens(2);
    assert_eq!(story.row.pay_by, Some(at(20)));
    assert_eq!(Story::of(Expired, None).opens(2), "wrong_state");
}

#[test]
fn an_outage_keeps_a_hold_that_is_near_its_end_for_an_hour_at_most() {
    let Story {
        stored, mut row, ..
    } = Story::of(Held, None);
    for (pay_by, second, expected) in [
        (600, 10, None),
        (600, 590, Some(710)),
        (4_190, 4_180, Some(4_200)),
        (4_200, 4_199, None),
    ] {
        row.pay_by = Some(at(pay_by));
        let later = pay_by_in_outage(&stored.sale.terms, &row, at(second));
        assert_eq!(later, expected.map(at), "at {second}");
    }
}

#[test]
fn money_that_was_captured_with_no_pin_goes_back_unless_the_order_can_be_filled() {
    assert_eq!(
        Story::of(Expired, None).sees(captured(0, 0)),
        "paid captured - 0/1 paid"
    );

    let mut story = Story::of(Held, None);
    story.other_cards.push("visa");
    assert_eq!(
        story.sees(captured(0, 0)),
        "refund_due refunding Refund 0/0 cancelled refund_due"
    );
    assert_eq!(
        story.sees(captured(700, 0)),
        "refunded refunded - 0/0 refunded"
    );

    let mut story = Story::of(Paid, None);
    assert_eq!(
        story.sees(captured(0, 0)),
        "paid refunding Refund 0/1 duplicate_payment"
    );
    assert_eq!(
        story.sees(captured(700, 0)),
        "paid refunded - 0/1 charge_changed"
    );
}

#[test]
fn a_refund_that_fails_waits_for_the_staff() {
    let mut story = Story::paid();
    assert_eq!(story.then(REFUND), "refunded refunding Refund 0/0 refunded");
    assert_eq!(
        story.is_refused(Call::Refund),
        "refund_due refund_failed - 0/0 refund_due"
    );
    assert_eq!(story.then(REFUND), "refunded refunding Refund 0/0 refunded");
    assert_eq!(
        story.sees(captured(700, 0)),
        "refunded refunded - 0/0 charge_changed"
    );
    assert_eq!(
        story.sees(captured(0, 1)),
        "refund_due refund_failed - 0/0 refund_due"
    );
    assert_eq!(
        story.sees(captured(700, 0)),
        "refund_due refund_failed - 0/0"
    );
    assert_eq!(
        story.sees(captured(700, 1)),
        "refunded refunded - 0/0 refunded"
    );
}

#[test]
fn a_refund_in_the_dashboard_moves_units_only_once_it_is_whole() {
    let mut story = Story::paid();
    assert_eq!(
        story.sees(captured(200, 0)),
        "paid captured - 0/1 charge_changed"
    );
    assert_eq!(story.sees(captured(0, 0)), "paid captured - 0/1");
    assert_eq!(
        story.sees(captured(0, 1)),
        "paid refund_failed - 0/1 charge_changed"
    );
    assert_eq!(
        story.sees(captured(200, 1)),
        "paid captured - 0/1 charge_changed"
    );
    assert_eq!(
        story.sees(captured(700, 1)),
        "refunded refunded - 0/0 refunded"
    );
    assert_eq!(story.stored.sale.items[0].total, Some(0));
}

#[test]
fn a_card_that_a_wallet_hides_passes_and_is_flagged() {
    let mut story = Story::of(Held, None);
    story.other_cards.push("visa");
    let outcome = story.sees(Seen::Authorised(paid(None)));
    assert_eq!(outcome, "held authorised Capture 1/0 charge_changed");
    assert_eq!(json!(story.row.unchecked), json!(["card"]));
}
