//! Who may buy: Turnstile, invitations and blocked buyers, from the command line.

use harness::{Shopper, World, api::insist, sale, until};
use serde_json::{Value, json};

use super::{Cli, answering, assert_has_row};

#[tokio::test]
async fn a_sale_for_a_group_is_made_edited_and_bought_from_with_a_groups_token() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    cli.write(
        "sale.toml",
        "id = 'club'\ntitle = 'Club'\ncurrency = 'EUR'\nturnstile = true\ninvited_group = 'vip'\n\
         starts_at = 2025-01-01T00:00:00Z\npublic_from = 2090-01-01T01:00:00+01:00\n\
         ends_at = 2091-01-01T00:00:00Z\n\
         items = [{ sku = 'a', name = 'A', price = 100, stock = 5 }]",
    );
    for line in [
        "sale create sale.toml --dry-run",
        "sale create sale.toml",
        "sale show club",
    ] {
        let text = cli.text(line).await;
        for row in [
            "Turnstile yes",
            "Invited group vip",
            "Public from 2090-01-01T00:00:00Z",
        ] {
            assert_has_row(&text, row);
        }
    }
    cli.run("sale edit club --clear invited_group")
        .await
        .failed(1, "public_from: needs an invited_group");
    let edited = cli
        .json("sale edit club --turnstile false --invited-group members --clear public_from")
        .await;
    assert_eq!(
        json!([
            edited["turnstile"],
            edited["invited_group"],
            edited["public_from"]
        ]),
        json!([false, "members", null])
    );

    let with_token = async |line| Shopper {
        token: cli.text(line).await.trim_end().into(),
        ..world.shopper()
    };
    let outsider = with_token("token bob --group vip").await;
    until("the edge has the edit", async || {
        insist(|| outsider.ask("club", "a:1")).await.outcome() == "not_invited"
    })
    .await;
    with_token("token ada --group staff --group members")
        .await
        .win("club")
        .await;
    let many: String = (0..40).map(|n| format!(" --group {n:0100}")).collect();
    cli.run(&format!("token ada{many}"))
        .await
        .failed(2, "the limit is 4000");
}

#[tokio::test]
async fn buyers_are_blocked_from_arguments_a_long_list_and_an_export_of_orders() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let id = world.create(sale(5, json!({"limit_per_buyer": 2}))).await;
    let scalper = Shopper::new(&world, "007");
    let blocked = async || cli.json(&format!("buyer blocked {id}")).await;
    scalper.win(&id).await;
    cli.text(&format!(
        "order export {id} --decimal-comma --output orders.csv"
    ))
    .await;
    let from_export = format!("buyer block {id} ada ada --file orders.csv");
    assert_eq!(
        cli.json(&format!("{from_export} --dry-run")).await,
        json!({"buyers": ["ada", "007"]})
    );
    assert_eq!(blocked().await, json!({"buyers": []}));
    assert_eq!(
        cli.text(&from_export).await,
        format!("2 buyers are blocked. {id} now blocks 2.\n")
    );
    let hears = async |status| insist(|| scalper.ask(&id, "a:1")).await.status == status;
    until("the edge refuses them", async || hears(403).await).await;
    assert_has_row(
        &cli.text(&format!("sale show {id}")).await,
        "Blocked buyers 2",
    );

    let list: String = (0..2_100).map(|n| format!("bot-{n}\r\n")).collect();
    cli.write(
        "bots.txt",
        format!("\u{feff}{list}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(
        cli.json(&format!("buyer block {id} --file bots.txt")).await,
        json!({"count": 2_102, "unknown": 2_100})
    );
    assert_eq!(blocked().await["buyers"].as_array().unwrap().len(), 2_102);
    cli.write("listed.txt", cli.text(&format!("buyer blocked {id}")).await);
    assert_eq!(
        cli.json(&format!("buyer unblock {id} --file listed.txt"))
            .await,
        json!({"count": 0})
    );
    until("the edge lets them in", async || hears(201).await).await;

    cli.write("bad.csv", format!("{list}a,b"));
    cli.run(&format!("buyer block {id} --file bad.csv"))
        .await
        .failed(2, "bad.csv: row 2101 has several cells");
    cli.write(
        "long.txt",
        (0..50_001).map(|n| format!("{n}\n")).collect::<String>(),
    );
    cli.run(&format!("buyer block {id} --file long.txt"))
        .await
        .failed(2, "50000 at most");
    assert_eq!(blocked().await["buyers"], Value::Array(Vec::new()));
    cli.run("buyer block nothing ada")
        .await
        .failed(1, "there is no such sale");

    let full = json!({"code": "wrong_state", "detail": "the list is full"});
    let origin = answering(vec![(200, json!({"count": 1_000})), (409, full)]).await;
    let ran = cli
        .with("ADMIN_URL", &origin.url)
        .run("buyer block drop --file bots.txt")
        .await;
    ran.failed(
        1,
        "only the first 1000 of 2100 are blocked; a repeat is safe: the list is full",
    );
}
