//! `docs/first-drop.md`, from its sale file on.

use harness::api::insist;
use harness::{Answer, Shopper, World, until};
use serde_json::json;

use super::page;
use crate::cli::Cli;

const ADDRESS: &str = "stranger@example.com";

async fn sign_in(world: &World) -> Shopper {
    let post = |path: &str, body| Answer::of(world.request("EDGE_URL", path).json(&body));
    until("a code is on its way", async || {
        post("POST /api/login/email", json!({"email": ADDRESS}))
            .await
            .status
            == 202
    })
    .await;
    let mail = world.mailbox().wait_for(ADDRESS, "").await;
    let code = mail.code();
    let signed_in = insist(|| {
        post(
            "POST /api/login/code",
            json!({"email": ADDRESS, "code": code}),
        )
    });
    let signed_in = signed_in.await;
    let cookie = signed_in.header("set-cookie").split(';').next().unwrap();
    Shopper {
        token: cookie.split_once('=').unwrap().1.into(),
        ..world.shopper()
    }
}

#[tokio::test]
async fn the_guides_file_and_commands_lead_to_a_paid_order() {
    let guide = std::fs::read_to_string(xtask::root().join("docs/first-drop.md")).unwrap();
    let (_, from_the_file) = guide.split_once("```toml\n").unwrap();
    let (file, rest) = from_the_file.split_once("```").unwrap();
    let commands = rest
        .lines()
        .filter_map(|line| line.strip_prefix("doorbuster "));
    let [create, export, ship, copy, delete, doctor] = commands.collect::<Vec<_>>()[..] else {
        panic!("the guide has other commands now");
    };
    let world = World::with_stores()
        .await
        .with_mail()
        .await
        .with_stripe()
        .await;
    let world = world.serving(1).await;
    let cli = Cli::of(&world);
    cli.write("drop.toml", file);
    cli.text(&create.replace("- < ", "")).await;

    let shopper = sign_in(&world).await;
    let order = shopper.buy("rehearsal", "print-01:1").await.is(201);
    let address =
        json!({"line1": "Am Markt 1", "city": "Dresden", "postal_code": "01067", "country": "DE"});
    let url = page(&shopper, &order).await;
    world
        .stripe()
        .pay(&url, json!({"address": address}))
        .await
        .is(200);
    world.until_state(&order, "paid").await;
    let mails = world.mailbox().wait_for_count(ADDRESS, 2).await;
    assert!(mails.iter().any(|mail| mail.text.contains("49.90")));

    let to_ship = cli.text(export.split(" > ").next().unwrap()).await;
    assert!(
        to_ship.contains(ADDRESS) && to_ship.contains("Am Markt 1"),
        "{to_ship}"
    );
    cli.text(ship).await;
    assert_eq!(world.order(&order).await["state"], "shipped");
    for line in [copy, delete] {
        cli.text(line).await;
    }
    assert_eq!(world.sale("first-drop").await["test"], false);
    let report = cli.run(doctor).await.stdout;
    assert!(report.contains("Stripe accepts the test key"), "{report}");
}
