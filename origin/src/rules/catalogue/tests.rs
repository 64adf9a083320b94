use doorbuster_shared::draw::Phase;
use doorbuster_shared::order_state::OrderState;
use serde_json::{Value, json};

use crate::model::samples::{self, END, at, code_of, read_at};
use crate::model::{DrawSecret, Ruling, Stop, StoredSale};
use crate::rules::items::{self, ItemChange};
use crate::rules::recount::{CountedOrder, Recount};
use crate::rules::sale::{self, SaleChange};
use crate::rules::{draw, purchase};

const BEFORE: i64 = -10;
const AFTER: i64 = 10;

/// The product `shirt`, with a limit of 2 where the sale's is 9, in the sizes `tee` and `big`.
fn shirts() -> StoredSale {
    let item = |sku, size| {
        json!({
            "sku": sku, "name": "Tee", "price": 500, "stock": 5,
            "product": "shirt", "options": {"Size": size},
        })
    };
    let terms = json!({
        "limit_per_buyer": 9,
        "products": [{"id": "shirt", "name": "Shirt", "limit_per_buyer": 2}],
        "items": [item("tee", "M"), item("big", "XL")],
    });
    samples::sale_with(0, terms)
}

/// `request` is a method and what it is for, as in `PUT tee` or `PATCH product`.
fn ask(stored: StoredSale, request: &str, body: &Value, second: i64) -> Result<Ruling<()>, Stop> {
    fn read<T: serde::de::DeserializeOwned>(body: &Value) -> T {
        serde_json::from_value(body.clone()).unwrap()
    }
    let now = at(second);
    let stored = read_at(stored, now);
    let (method, subject) = request.split_once(' ').unwrap();
    let sku = &subject.parse().unwrap();
    match (method, subject) {
        ("PATCH", "sale") => sale::change(stored, &SaleChange::Patch(&read(body)), now),
        ("PATCH", "product") => {
            let id = "shirt".parse().unwrap();
            sale::change(stored, &SaleChange::PatchProduct(&id, &read(body)), now)
        }
        ("PATCH", _) => items::change(stored, &ItemChange::Correct(sku, &read(body)), now),
        ("PUT", _) => items::change(stored, &ItemChange::Put(sku, &read(body)), now),
        _ => items::change(stored, &ItemChange::Remove(sku), now),
    }
}

fn outcome(ruling: Result<Ruling<()>, Stop>) -> &'static str {
    match ruling {
        Ok(ruling) if ruling.change.is_empty() => "unchanged",
        Ok(_) => "changed",
        Err(stop) => code_of(&stop),
    }
}

/// The body that puts `tee` as it is, but for one field.
fn tee_with(field: &str, value: Value) -> Value {
    let mut body = json!({"name": "Tee", "price": 500, "stock": 5});
    body[field] = value;
    body
}

#[test]
fn after_the_start_only_what_is_shown_can_change() {
    const ALWAYS: &str = "changed, changed";
    const EARLY: &str = "changed, wrong_state";
    const NEVER: &str = "invalid_request, invalid_request";
    const NEVER_AND_LATE: &str = "invalid_request, wrong_state";
    let picture = || json!("https://shop.example/tee.jpg");
    let shirt = || json!({"id": "shirt", "name": "Top"});
    let cap = json!({"id": "cap", "name": "Cap"});
    for (request, body, expected) in [
        ("PATCH tee", json!({"name": "T-shirt"}), ALWAYS),
        ("PATCH tee", json!({"image_url": picture()}), ALWAYS),
        ("PATCH tee", json!({"options": {"Size": "S"}}), ALWAYS),
        ("PATCH tee", json!({"options": {"Size": "XL"}}), NEVER),
        ("PATCH tee", json!({"name": "Tee"}), "unchanged, unchanged"),
        ("PATCH hat", json!({}), "not_found, not_found"),
        ("PUT tee", tee_with("name", json!("T-shirt")), ALWAYS),
        ("PUT tee", tee_with("image_url", picture()), ALWAYS),
        ("PUT tee", tee_with("options", json!({})), ALWAYS),
        ("PUT tee", tee_with("price", json!(1)), EARLY),
        ("PUT tee", tee_with("list_price", json!(900)), EARLY),
        ("PUT tee", tee_with("stock", json!(6)), EARLY),
        ("PUT tee", tee_with("limit_per_buyer", json!(1)), EARLY),
        ("PUT tee", tee_with("metadata", json!({"id": 1})), EARLY),
        ("PUT tee", tee_with("product", Value::Null), EARLY),
        ("PUT tee", tee_with("product", json!("cap")), NEVER_AND_LATE),
        ("PUT hat", tee_with("product", json!("shirt")), EARLY),
        ("DELETE tee", Value::Null, EARLY),
        ("PATCH product", json!({"images": [picture()]}), ALWAYS),
        ("PATCH product", json!({"limit_per_buyer": null}), ALWAYS),
        ("PATCH product", json!({}), "unchanged, unchanged"),
        ("PATCH sale", json!({"products": [cap, shirt()]}), ALWAYS),
        ("PATCH sale", json!({"products": [shirt(), shirt()]}), NEVER),
        ("PATCH sale", json!({"products": []}), NEVER_AND_LATE),
        ("PATCH sale", json!({"price_note": "Incl. VAT"}), ALWAYS),
    ] {
        let found = [BEFORE, AFTER].map(|second| outcome(ask(shirts(), request, &body, second)));
        assert_eq!(found.join(", "), expected, "{request} {body}");
    }
}

#[test]
fn a_put_that_says_nothing_of_products_leaves_the_item_in_its_own() {
    let put = ask(shirts(), "PUT tee", &tee_with("price", json!(1)), BEFORE);
    let item = put.unwrap().change.stored.sale.items.remove(0);
    let earlier = shirts().sale.items.remove(0);
    assert_eq!(item.price.get(), 1);
    assert_eq!(item.product, earlier.product);
    assert_eq!(item.options, earlier.options);
}

#[test]
fn a_products_limit_is_frozen_in_mid_draw_and_its_name_is_not() {
    let lower = json!({"limit_per_buyer": 1});
    let without_limit = json!({"products": [{"id": "shirt", "name": "Shirt"}]});
    let renamed = json!({"name": "Top"});
    for (phase, request, body, expected) in [
        (Phase::Open, "PATCH product", &lower, "changed"),
        (Phase::Closed, "PATCH product", &lower, "wrong_state"),
        (Phase::Drawing, "PATCH sale", &without_limit, "wrong_state"),
        (Phase::Frozen, "PATCH product", &renamed, "changed"),
        (Phase::Decided, "PATCH product", &lower, "changed"),
    ] {
        let mut stored = shirts();
        let mut draw = draw::plan(at(END), &DrawSecret([7; 32]), None);
        draw.phase = phase;
        stored.sale.draw = Some(draw);
        let found = outcome(ask(stored, request, body, AFTER));
        assert_eq!(found, expected, "{phase} {body}");
    }
}

#[test]
fn the_audit_holds_a_buyer_to_the_highest_limit_since_the_first_order() {
    let is_reported = |stored: &StoredSale| {
        let row = samples::order_of(&samples::purchase("ada", 1, 3), OrderState::Paid);
        let mut recount = Recount::new(stored, at(AFTER));
        recount.add_order(CountedOrder {
            id: row.id,
            buyer_key: row.buyer_key,
            state: row.state,
            lapses_at: None,
            lines: row.lines,
        });
        let problems = recount.problems();
        problems.iter().any(|it| it.contains("the product shirt"))
    };
    // Ada has 3. The limit was 2, and then each of these.
    for (order_count, limits, expected) in [
        (1, json!([]), true),
        (1, json!([3, 1]), false),
        (1, json!([null, 1]), false),
        (0, json!([3, 1]), true),
        (0, json!([null, 1]), true),
    ] {
        let mut stored = shirts();
        stored.sale.order_count = order_count;
        for limit in limits.as_array().unwrap() {
            let body = json!({"limit_per_buyer": limit});
            let patched = ask(stored, "PATCH product", &body, AFTER);
            stored = patched.unwrap().change.stored;
        }
        assert_eq!(is_reported(&stored), expected, "{order_count} {limits}");
    }
}

#[test]
fn a_regulars_earlier_orders_are_read_near_a_products_limit() {
    let one_more = samples::purchase("ada", 1, 1);
    let is_near = |owned| purchase::may_reach_limit(&shirts().sale, owned, &[&one_more]);
    assert!(!is_near(1));
    assert!(is_near(2));
}
