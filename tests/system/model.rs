//! Seeded random operations on two origins, against a model that shares no code with the product.

use harness::api::insist;
use harness::{Api, Shopper, World, item, merged, sale};
use serde_json::{Value, json};

const SKUS: [&str; 2] = ["a", "b"];
const SALE_LIMIT: i64 = 4;
const LIMIT_OF_A: i64 = 2;
/// In every other run, both items are of one product.
const PRODUCT_LIMIT: i64 = 3;
const BUYERS: usize = 4;

struct Order {
    json: Value,
    buyer: usize,
    /// Those that it has left.
    units: [i64; 2],
    refunded: [i64; 2],
    state: &'static str,
    is_barred: bool,
}

struct Model {
    total: [i64; 2],
    is_one_product: bool,
    orders: Vec<Order>,
}

impl Model {
    fn units(&self, sku: usize, states: &[&str], buyer: Option<usize>) -> i64 {
        let counted = self
            .orders
            .iter()
            .filter(|o| states.contains(&o.state) && buyer.is_none_or(|buyer| buyer == o.buyer));
        counted.map(|order| order.units[sku]).sum()
    }

    fn taken(&self, sku: usize, buyer: Option<usize>) -> i64 {
        self.units(sku, &["held", "paid", "shipped"], buyer)
    }

    fn obstacle(&self, buyer: usize, units: [i64; 2]) -> Option<&'static str> {
        let owned = [0, 1].map(|sku| self.taken(sku, Some(buyer)) + units[sku]);
        if owned[0] > LIMIT_OF_A || owned[0] + owned[1] > SALE_LIMIT {
            return Some("limit_reached");
        }
        if self.is_one_product && owned[0] + owned[1] > PRODUCT_LIMIT {
            return Some("limit_reached");
        }
        (0..2)
            .any(|sku| self.taken(sku, None) + units[sku] > self.total[sku])
            .then_some("sold_out")
    }

    /// The state that the order is left in, or the error's code.
    fn act(&mut self, at: usize, action: &str) -> &'static str {
        let Order {
            buyer,
            units,
            state,
            is_barred,
            ..
        } = self.orders[at];
        let next = match (action, state) {
            ("pay", "held") => "paid",
            ("pay", "expired" | "cancelled")
                if is_barred || self.obstacle(buyer, units).is_some() =>
            {
                "refund_due"
            }
            ("pay", "expired" | "cancelled") => "paid",
            ("pay", _) => state,
            ("expire", "held") => "expired",
            ("expire", _) => state,
            ("cancel" | "give up", "held" | "cancelled") => "cancelled",
            ("ship", "paid" | "shipped") => "shipped",
            ("restock" | "write off", "paid" | "shipped" | "refund_due" | "refunded") => "refunded",
            _ => return "wrong_state",
        };
        if action == "write off" && matches!(state, "paid" | "shipped") {
            self.total = [0, 1].map(|sku| self.total[sku] - units[sku]);
        }
        self.orders[at].is_barred |= action == "cancel" && state == "held";
        self.orders[at].state = next;
        next
    }

    /// The same for a refund of one unit.
    fn refund_unit(&mut self, at: usize, sku: usize, restock: bool) -> &'static str {
        let order = &mut self.orders[at];
        if !matches!(order.state, "paid" | "shipped") {
            return "wrong_state";
        }
        if order.units[sku] == 0 {
            return "invalid_request";
        }
        order.units[sku] -= 1;
        order.refunded[sku] += 1;
        if order.units == [0, 0] {
            order.state = "refunded";
        }
        if !restock {
            self.total[sku] -= 1;
        }
        order.state
    }
}

fn assert_lines(found: &Value, order: &Order, context: &str) {
    for line in found["lines"].as_array().unwrap() {
        let sku = SKUS.iter().position(|sku| line["sku"] == *sku).unwrap();
        let ordered = order.units[sku] + order.refunded[sku];
        let refunded = match order.state {
            "refunded" => ordered,
            _ => order.refunded[sku],
        };
        let expected = [ordered, refunded];
        let found = ["quantity", "refunded"].map(|field| line[field].as_i64().unwrap_or(0));
        assert_eq!(found, expected, "{context}");
    }
}

async fn act(
    world: &World,
    api: &Api,
    shopper: &Shopper,
    order: &Value,
    action: &str,
    payment_id: u8,
) -> String {
    let answer = match action {
        "give up" => shopper.cancel(order).await,
        "expire" => {
            let id = order["id"].as_str().unwrap().replace('-', "");
            world
                .sql(&format!(
                    "UPDATE orders SET pay_by_ms = created_at_ms WHERE id = x'{id}'"
                ))
                .await;
            harness::until("it is not held", async || {
                api.order(order).await["state"] != "held"
            })
            .await;
            return api.order(order).await["state"].as_str().unwrap().into();
        }
        "pay" => api.pay(order, &payment_id.to_string()).await,
        "restock" | "write off" => {
            api.act(order, "refund", json!({"restock": action == "restock"}))
                .await
        }
        _ => api.act(order, action, json!({})).await,
    };
    answer.outcome().into()
}

/// Gives the number of refunds that left their order some units.
async fn run(world: &World, seed: u64) -> usize {
    let mut random = fastrand::Rng::with_seed(seed);
    let is_one_product = seed.is_multiple_of(2);
    let mut terms = json!({
        "items": [merged(item("a", 4), json!({"limit_per_buyer": LIMIT_OF_A})), item("b", 5)],
        "limit_per_buyer": SALE_LIMIT, "shards": 1 + seed % 3,
    });
    if is_one_product {
        terms["products"] = json!([{"id": "p", "name": "P", "limit_per_buyer": PRODUCT_LIMIT}]);
        for item in terms["items"].as_array_mut().unwrap() {
            item["product"] = json!("p");
        }
    }
    let id = world.create(sale(0, terms)).await;
    let origins = [world.origin(0), world.origin(1)];
    let shoppers = [0, 1, 2, 3].map(|n| Shopper::new(world, &format!("{seed}-{n}")));
    let mut model = Model {
        total: [4, 5],
        is_one_product,
        orders: Vec::new(),
    };

    let mut part_refunds = 0;
    for step in 0..150 {
        let api = &origins[random.usize(..2)];
        let context = format!("seed {seed}, step {step}");
        match random.u8(..24) {
            0 => {
                let delta = random.i64(-2..=3);
                let fits = model.total[0] + delta >= model.taken(0, None);
                assert_eq!(
                    api.restock(&id, &context.replace(' ', ""), delta)
                        .await
                        .status,
                    if fits { 200 } else { 409 },
                    "{context}"
                );
                model.total[0] += if fits { delta } else { 0 };
            }
            1 => world.redis::<()>(&["FLUSHALL"]).await,
            choice if choice < 8 || model.orders.is_empty() => {
                let buyer = random.usize(..BUYERS);
                let units = [[1, 0], [2, 0], [0, 1], [0, 3], [1, 1]][random.usize(..5)];
                let lines: String = (0..2)
                    .filter(|&sku| units[sku] > 0)
                    .map(|sku| format!("{}:{} ", SKUS[sku], units[sku]))
                    .collect();
                let answer = shoppers[buyer].via(api).buy_at_origin(&id, &lines).await;
                assert_eq!(
                    answer.outcome(),
                    model.obstacle(buyer, units).unwrap_or("held"),
                    "{context}"
                );
                if answer.outcome() == "held" {
                    model.orders.push(Order {
                        json: answer.body,
                        buyer,
                        units,
                        refunded: [0, 0],
                        state: "held",
                        is_barred: false,
                    });
                }
            }
            20.. => {
                let is_sold = |order: &Order| matches!(order.state, "paid" | "shipped");
                let sold = model.orders.iter().rposition(is_sold);
                let at = sold.unwrap_or(model.orders.len() - 1);
                let sku = random.usize(..2);
                let restock = random.u8(..4) > 0;
                let expected = model.refund_unit(at, sku, restock);
                let order = &model.orders[at];
                let wanted = format!("{}:1", SKUS[sku]);
                // Its repeat, at either origin, changes nothing.
                for api in [api, &origins[0]] {
                    let key = step.to_string();
                    let answer = api.refund_lines(&order.json, &key, &wanted, restock).await;
                    assert_eq!(answer.outcome(), expected, "{context}: refund {wanted}");
                }
                assert_lines(&api.order(&order.json).await, order, &context);
                part_refunds += usize::from(matches!(expected, "paid" | "shipped"));
            }
            _ => {
                let at = model.orders.len() - 1 - random.usize(..model.orders.len().min(6));
                let action = [
                    "pay",
                    "pay",
                    "expire",
                    "cancel",
                    "give up",
                    "ship",
                    "restock",
                    "write off",
                ][random.usize(..8)];
                let order = &model.orders[at];
                let found = act(
                    world,
                    api,
                    &shoppers[order.buyer],
                    &order.json,
                    action,
                    random.u8(..2),
                )
                .await;
                assert_eq!(found, model.act(at, action), "{context}: {action}");
            }
        }
        let sale = insist(|| async { api.admin(&format!("GET /admin/sales/{id}")).await })
            .await
            .is(200);
        for sku in 0..2 {
            let held = model.units(sku, &["held"], None);
            let sold = model.units(sku, &["paid", "shipped"], None);
            let found = ["available", "held", "sold", "total"]
                .map(|field| sale["items"][sku][field].as_i64().unwrap());
            assert_eq!(
                found,
                [model.total[sku] - held - sold, held, sold, model.total[sku]],
                "{context}"
            );
        }
    }
    world.assert_clean_audit(&id).await;
    part_refunds
}

#[tokio::test]
async fn available_held_and_sold_always_add_up_to_the_total() {
    let world = World::with_stores()
        .await
        .set(&[("BUYER_LIMIT", "1000")])
        .serving(2)
        .await;
    let runs = futures_util::future::join_all((1..=6).map(|seed| run(&world, seed))).await;
    assert!(runs.iter().sum::<usize>() >= 10, "{runs:?}");
}
