//! Scripts against people, a few hundred of them, in a waiting room and in a first-come sale.

use doorbuster_shared::room::key::{LineKey, Pool};
use doorbuster_shared::room::{RoomSnapshot, ticket::Doorkeeper};
use doorbuster_shared::timestamp::Timestamp;

use super::*;

const CLIENTS: usize = 480;
const UNITS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Script,
    Person,
    NoShow,
}

/// A third have left, and of the rest one in four is a script.
fn kind(index: usize) -> Kind {
    use Kind::{NoShow, Person, Script};
    [Person, NoShow, Person, Script, NoShow, Person][index % 6]
}

/// The scripts' share of the wins, against their share of those present.
fn advantage(won: &[bool]) -> f64 {
    let winners = || (0..CLIENTS).filter(|&index| won[index]);
    assert_eq!(winners().count(), UNITS);
    let scripts = winners()
        .filter(|&index| kind(index) == Kind::Script)
        .count();
    scripts as f64 / UNITS as f64 * 4.0
}

/// The kinds are dealt along the line, by the secret that only an edge is told. So the luck of the
/// shuffle is taken out, and all that is left of a script's share is what its speed has gained.
async fn in_key_order(world: &World, id: &str) -> Vec<Shopper> {
    let own: RoomSnapshot =
        serde_json::from_value(world.snapshot(id).await.is(200)["room"].take()).unwrap();
    let door = Doorkeeper::new(&own.secret);
    let mut shoppers = world.shoppers(CLIENTS);
    shoppers.sort_by_cached_key(|shopper| {
        LineKey::of(
            &own.room,
            Pool::First,
            door.lot(&shopper.buyer, false),
            Timestamp::default(),
        )
    });
    shoppers
}

/// It ignores `Retry-After`, and asks five times a second.
async fn script(waiter: &Waiter) -> bool {
    loop {
        match waiter.turn("a").await.outcome() {
            "called" => return waiter.buy("a:1").await.status < 300,
            "sold_out" => return false,
            _ => sleep_ms(200).await,
        }
    }
}

/// A page, on a phone whose network takes a while.
async fn person(waiter: &Waiter) -> bool {
    let turn = waiter.wait_for("a", &["called", "sold_out"]).await;
    sleep_ms(300).await;
    turn["state"] == "called" && waiter.buy("a:1").await.status < 300
}

#[tokio::test]
async fn a_script_gains_nothing_in_the_room_and_much_in_a_first_come_sale() {
    let world = World::start().await;
    let id = world.create(room(UNITS as u32, json!({}))).await;
    let shoppers = in_key_order(&world, &id).await;
    let line = join_all_of(&world, &id, &shoppers).await;
    start(&world, &id).await;
    let won = join_all(
        line.iter()
            .enumerate()
            .map(async |(index, waiter)| match kind(index) {
                Kind::Script => script(waiter).await,
                Kind::Person => person(waiter).await,
                Kind::NoShow => false,
            }),
    )
    .await;
    let in_room = advantage(&won);
    let present = (0..CLIENTS).filter(|&index| kind(index) != Kind::NoShow);
    let in_order = present.take(UNITS).filter(|&index| won[index]).count();
    let purchases = world.metric("purchase_seconds_count").await;

    let id = world.create(sale(UNITS as u32, json!({}))).await;
    let won = join_all(shoppers.iter().enumerate().map(async |(index, shopper)| {
        match kind(index) {
            Kind::Script => {}
            // People see the button, and press it, within two seconds.
            Kind::Person => sleep_ms(300 + index as u64 * 7 % 1_700).await,
            Kind::NoShow => return false,
        }
        shopper.buy(&id, "a:1").await.status < 300
    }))
    .await;
    let first_come = advantage(&won);

    let figures = format!(
        "scripts {in_room:.2}x in the room and {first_come:.2}x first-come, \
         {in_order} of {UNITS} units in key order, {purchases} purchases"
    );
    println!("{figures}");
    assert!(in_room <= 1.1 && first_come > 1.5, "{figures}");
    assert!(
        in_order >= 95 && purchases <= 3.0 * UNITS as f64,
        "{figures}"
    );
}
