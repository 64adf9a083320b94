//! Shows that each kind of finding about a waiting room can fire. A few shoppers go through a room,
//! which must be clean. Then its rows are spoiled under the running system, and the same calls that
//! the crowd makes must find that.

use std::time::Duration;

use futures_util::future::join_all;
use harness::world::run_sql;
use harness::{Waiter, World, eventually, sleep_ms, until};
use serde_json::json;

use super::checks::{line_moves, take_findings};
use super::{Room, Source};
use crate::checker::{Tables, of_sale};
use crate::findings::{Finding::*, Findings};
use crate::rig::Rig;
use crate::run::{Limits, check_sale};
use crate::sabotage::{SHORT_LIMIT, Tally};
use crate::watch::{PROBE, Watch};

const STALE_MS: u64 = 1_000;

/// Gives what the room had before it was spoiled. It leaves the rig sound.
pub async fn run(rig: &Rig, limits: Limits, tally: &mut Tally) -> Findings {
    let world = &rig.world;
    let room = &Room::open(world, 900, Duration::from_millis(STALE_MS)).await;
    tally.expect(&[NoWinFromCall], &take_findings(room));

    let watch = Watch::new(world, limits.recover_within);
    let entry = serve_two_entries(world, room).await;
    let (told, untold) = pass_two_tickets(world, room).await;
    line_moves(room, &watch, PROBE).await;
    room.look(world, Source::Ledger).await;
    room.look(world, Source::Edge).await;
    room.push_in(&world.shopper(), "a", None).await;
    let mut untouched = check_sale(rig, &room.sale).await;
    untouched.merge(&take_findings(room));
    untouched.merge(&watch.findings.take());

    serve_out_of_turn(world, room, &entry, tally).await;
    take_calls_back(world, room, &told, &untold, tally).await;
    lose_the_secret(world, room, &told, tally).await;
    room.sale.delete().await;
    untouched
}

async fn join(world: &World, room: &Room) -> Waiter {
    let shopper = world.shopper();
    eventually("a shopper joins", async || room.join(&shopper).await).await
}

async fn until_called(room: &Room, waiter: &Waiter, sku: &str) {
    let is_called = async || room.poll(waiter, sku).await.outcome() == "called";
    until("a ticket is called", is_called).await;
}

/// Sells `b` out, and has two who join after the shuffle get the units that are then cancelled.
/// Gives the first one's entry.
async fn serve_two_entries(world: &World, room: &Room) -> String {
    let win = async |_| {
        let waiter = join(world, room).await;
        until_called(room, &waiter, "b").await;
        let link = eventually("a link comes", async || room.ask(&waiter, "b").await).await;
        until("a buyer wins", async || {
            room.buy(&link).await.outcome() == "held"
        })
        .await;
        json!({"id": link.order_id})
    };
    let orders = join_all((0..3).map(win)).await;

    let mut entries = Vec::new();
    for _ in 0..2 {
        let waiter = join(world, room).await;
        let apply = async || {
            Some(
                room.apply(&waiter, "b").await.body["id"]
                    .as_str()?
                    .to_owned(),
            )
        };
        entries.push(eventually("a buyer waits", apply).await);
    }
    for order in &orders[..2] {
        let cancel = async || world.act(order, "cancel", json!({})).await.status == 200;
        until("a hold is cancelled", cancel).await;
    }
    entries.remove(0)
}

/// The first has been told of its call for `a`. The second has only been given a link.
async fn pass_two_tickets(world: &World, room: &Room) -> (Waiter, Waiter) {
    let told = join(world, room).await;
    let untold = join(world, room).await;
    let behind_them = join(world, room).await;
    until_called(room, &behind_them, "a").await;
    until_called(room, &told, "a").await;
    eventually("a link comes", async || room.ask(&untold, "a").await).await;
    (told, untold)
}

/// The change is made in a transaction that the checker reads in, and that is then rolled back.
async fn serve_out_of_turn(world: &World, room: &Room, entry: &str, tally: &mut Tally) {
    let mut mysql = world.mysql().await;
    let change = format!("UPDATE orders SET order_no = 1000 WHERE id = UUID_TO_BIN('{entry}')");
    run_sql(&mut mysql, &format!("BEGIN; {change}")).await;
    let tables = Tables::read(&mut mysql, &room.sale.id).await;
    run_sql(&mut mysql, "ROLLBACK").await;
    let findings = tables.check(&room.sale.journal.borrow(), room.sale.limit_per_buyer);
    tally.expect(&[EntryOutOfTurn], &findings);
}

/// The ledger loses the threshold of `a`, and takes no further round.
async fn take_calls_back(
    world: &World,
    room: &Room,
    told: &Waiter,
    untold: &Waiter,
    tally: &mut Tally,
) {
    let id = &room.sale.id;
    let spoil = format!(
        "BEGIN; UPDATE sales SET version = version + 1 WHERE id = '{id}'; \
         UPDATE rooms SET state = JSON_SET(state, '$.items[0].threshold', 1, \
                                           '$.items[0].round.at', '2200-01-01T00:00:00.000Z') \
          WHERE {}; COMMIT",
        of_sale(id)
    );
    world.sql(&spoil).await;
    let found = || room.log.findings.take();
    until("the ledger is read", async || {
        room.look(world, Source::Ledger).await.status == 200
    })
    .await;
    tally.expect(&[ThresholdFell], &found());

    // A running edge would keep the threshold that it has.
    for origin in [world.origin(0), world.origin(1)] {
        let pointer = "/room/room/items/0/threshold";
        let has_heard = async || origin.snapshot(id).await.body.pointer(pointer) == Some(&json!(1));
        until("the origin has the spoiled room", has_heard).await;
    }
    world.kill("edge").await;
    room.log.edge_restarts();
    sleep_ms(STALE_MS).await;
    world.revive("edge").await;

    until("the edge is read", async || {
        room.look(world, Source::Edge).await.status == 200
    })
    .await;
    tally.expect(&[ThresholdFell], &found());
    room.poll(told, "a").await;
    tally.expect(&[CallWithdrawn], &found());
    room.ask(told, "a").await;
    tally.expect(&[CallWithdrawn], &found());
    room.poll(untold, "a").await;
    tally.expect(&[LinkWithoutCall], &found());

    let watch = Watch::new(world, SHORT_LIMIT);
    line_moves(room, &watch, "a").await;
    tally.expect(&[LineStalled], &watch.findings.take());
    found();
}

/// With another secret the tickets are void, and with none the sale is first-come.
async fn lose_the_secret(world: &World, room: &Room, waiter: &Waiter, tally: &mut Tally) {
    let id = &room.sale.id;
    let set_secret = async |value: &str| {
        let set = format!("draw_secret = {value}, version = version + 1");
        world
            .sql(&format!("UPDATE sales SET {set} WHERE id = '{id}'"))
            .await;
    };
    set_secret("RANDOM_BYTES(32)").await;
    let is_refused = async || room.poll(waiter, "a").await.outcome() == "invalid_ticket";
    until("the edge has the other secret", is_refused).await;
    tally.expect(&[TicketRefused], &room.log.findings.take());

    set_secret("NULL").await;
    let is_let_in = async || room.push_in(&world.shopper(), "a", None).await.status == 201;
    until("the edge takes the sale for first-come", is_let_in).await;
    tally.expect(&[LinkWithoutCall], &room.log.findings.take());
}
