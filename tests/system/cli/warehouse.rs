//! The warehouse's commands, with the warehouse's key.

use harness::{World, mock::Mock};
use serde_json::{Value, json};

use super::{Cli, assert_has_row};
use crate::fulfilment::{paid_order, two_items};
use crate::payments::id;

#[tokio::test]
async fn the_warehouse_picks_packs_and_ships_from_its_own_packing_list() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("warehouse").await;
    let sale = two_items(&world).await;
    let order = paid_order(&world.shopper(), &sale, "a:2 007:1").await;
    let order = id(&order);
    let pick_list = format!("sale pick-list {sale}");
    let picks = cli.text(&pick_list).await;
    assert_has_row(&picks, "007 1 1 =Tee Size: L");
    assert_has_row(&picks, "3 units in 1 order.");

    let wrote = cli
        .text(&format!("sale packing {sale} -o packing.csv"))
        .await;
    assert_eq!(wrote, "Wrote 1 order to packing.csv.\n");
    let packing = cli.read("packing.csv");
    let served = world
        .admin(&format!("GET /admin/sales/{sale}/packing"))
        .await;
    assert_eq!(
        served
            .is(200)
            .as_str()
            .unwrap()
            .trim_start_matches('\u{feff}'),
        &packing[3..]
    );
    assert_eq!(cli.text(&format!("sale packing {sale}")).await, packing);

    let ship = "order ship --file packing.csv --carrier DHL";
    cli.run(ship)
        .await
        .failed(2, "packing.csv: has no tracking number");
    cli.write("packing.csv", packing.replacen(",,,", ",,9.99E+17,", 1));
    let ran = cli
        .run(ship)
        .await
        .failed(2, "1 row refused, so nothing was shipped");
    assert!(
        ran.stdout
            .contains(&format!("2  {order}  tracking_number: ")),
        "{ran:?}"
    );
    let ran = cli
        .run(&format!("{ship} --json"))
        .await
        .failed(2, "bad_input");
    assert_eq!(
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["applied"],
        false
    );

    cli.write("packing.csv", packing.replacen(",,,", ",,00123,", 1));
    for (line, expected) in [
        (
            &*format!("{ship} --dry-run"),
            "1 order would be shipped, 0 corrected, and 0 unchanged.\n",
        ),
        (ship, "1 order shipped, 0 corrected, and 0 unchanged.\n"),
        (ship, "0 orders shipped, 0 corrected, and 1 unchanged.\n"),
    ] {
        assert_eq!(cli.text(line).await, expected);
    }
    assert_eq!(
        cli.text(&pick_list).await,
        "Nothing is waiting to be shipped.\n"
    );
    assert_has_row(
        &cli.text(&format!("order show {order}")).await,
        "Tracking DHL 00123",
    );
    assert!(
        cli.text(&format!("order export {sale} --test false"))
            .await
            .contains(order)
    );
    cli.run(&format!("sale pause {sale}"))
        .await
        .failed(1, "forbidden");
}

#[tokio::test]
async fn one_order_is_shipped_with_its_details_and_a_dry_run_needs_a_file() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("warehouse").await;
    let sale = two_items(&world).await;
    let paid = paid_order(&world.shopper(), &sale, "a:1").await;
    let order = id(&paid);
    for line in [
        format!("order ship {order} --dry-run"),
        format!("order ship --all-paid {sale} --dry-run"),
        format!("order ship --all-paid {sale} --tracking-number 1"),
    ] {
        cli.run(&line).await.failed(2, "cannot be used with");
    }
    assert_eq!(world.order(&paid).await["state"], json!("paid"));

    let link = "https://courier.example/0042";
    let details = format!("--carrier Bike --tracking-number '0042 --tracking-url {link}");
    let text = cli.text(&format!("order ship {order} {details}")).await;
    assert_eq!(text, format!("{order} is shipped. Tracking: Bike 0042.\n"));
    let shown = cli.text(&format!("order show {order}")).await;
    assert_has_row(&shown, &format!("Tracking link {link}"));
    harness::until("the history names who shipped it", async || {
        cli.text(&format!("order show {order}"))
            .await
            .contains("the-warehouse")
    })
    .await;
}

#[tokio::test]
async fn a_packing_list_with_no_end_is_not_taken_for_whole() {
    let world = World::empty();
    let proxy = Mock::start(200).await;
    proxy.answer_by(|_| (200, "order_id\r\nfirst\r\nsec".into()));
    let cli = Cli::of(&world).with("ADMIN_URL", &proxy.url);
    let ran = cli.run("sale packing drop").await.failed(3, "has no end");
    assert_eq!(ran.stdout, "order_id\r\nfirst\r\nEXPORT INCOMPLETE\r\n");
    let ran = cli.run("sale packing drop -o packing.csv").await;
    ran.failed(3, "packing.csv was not written");
    assert_eq!(std::fs::read_dir(&cli.folder).unwrap().count(), 0);
}
