//! `doorbuster verify`, on a real draw's proof and on forgeries of it.

use harness::{World, now, until};
use serde_json::{Value, json};

use super::{Cli, assert_has_row};
use crate::draw::{draw, enter};

type Forgery = (&'static str, fn(&mut Value));

fn entries(proof: &mut Value) -> &mut Vec<Value> {
    proof["entries"].as_array_mut().unwrap()
}

fn recount(proof: &mut Value) {
    proof["entry_count"] = entries(proof).len().into();
}

const FORGERIES: [Forgery; 10] = [
    ("published hash", |proof| {
        entries(proof).remove(2);
        recount(proof);
    }),
    ("published hash", |proof| {
        let twin = harness::merged(
            proof["entries"][0].clone(),
            json!({"pseudonym": "ab".repeat(16)}),
        );
        entries(proof).push(twin);
        recount(proof);
    }),
    ("published hash", |proof| {
        proof["entries"][1]["lines"][0]["quantity"] = 2.into()
    }),
    ("published hash", |proof| {
        proof["entries"][1]["excluded"] = true.into()
    }),
    ("published hash", |proof| {
        proof["items"][0]["stock"] = 3.into()
    }),
    ("published hash", |proof| {
        proof["draw"]["beacon"]["commitment"] = "00".repeat(32).into()
    }),
    ("not the one that was committed to", |proof| {
        proof["draw"]["reveal"] = "00".repeat(32).into()
    }),
    ("not signed by the draw's key", |proof| {
        proof["signature"] = "00".repeat(64).into()
    }),
    ("wrong for 2 of the entries", |proof| {
        let [winner, loser] = [true, false].map(|won| {
            entries(proof)
                .iter()
                .position(|it| it["won"] == won)
                .unwrap()
        });
        for field in ["won", "rank"] {
            let theirs = proof["entries"][winner][field].take();
            proof["entries"][winner][field] =
                std::mem::replace(&mut proof["entries"][loser][field], theirs);
        }
    }),
    ("no item", |proof| {
        proof["entries"][0]["lines"][0]["sku"] = "z".into()
    }),
];

/// `saved` is a true proof of six entries, on one page.
async fn assert_reads_any_layout(cli: &Cli, saved: &str) {
    // A `Value` has its keys sorted, so these pages have their entries before the rest.
    let mut first: Value = saved.parse().unwrap();
    let mut second = first.clone();
    second["entries"] = entries(&mut first).split_off(4).into();
    first["next_cursor"] = "4".into();
    cli.write("pages.json", format!("{first:#}\r\n{second}\r\n"));
    assert_eq!(cli.json("verify pages.json").await["entries"], 6);

    let unmarked: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [unmarked, format!("\u{feff}{saved}").into()] {
        cli.write("encoded.json", bytes);
        assert_eq!(cli.json("verify encoded.json").await["entries"], 6);
    }

    let twice = saved.replace(r#""next_cursor""#, r#""entries":[],"next_cursor""#);
    for (text, words) in [
        (twice.as_str(), "duplicate field `entries`"),
        (&saved[..saved.len() - 40], "is not a draw's proof"),
        (" \n", "is empty"),
    ] {
        cli.write("bad.json", text);
        cli.run("verify bad.json").await.failed(2, words);
    }
}

#[tokio::test]
async fn a_true_proof_verifies_with_no_secret_and_each_forgery_fails() {
    let world = World::start().await;
    let id = world.create(draw(2, json!({}))).await;
    let other = world.create(draw(1, json!({}))).await;
    let buyer = enter(&world, &id, 6).await.remove(0);
    let foreign = enter(&world, &other, 1).await.remove(0);
    let cli = Cli {
        env: Default::default(),
        ..Cli::of(&world)
    };
    let page = format!("{}/sales/{id}", world.env.get("EDGE_URL"));
    cli.run(&format!("verify {page} --save proof.json"))
        .await
        .failed(1, "once the draw has closed");
    world.close_draw_at(&id, now()).await;
    until("it is decided", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.body["draw"]["phase"] == "decided"
    })
    .await;

    let entry = harness::Shopper::new(&world, buyer["buyer"].as_str().unwrap())
        .entry(&id)
        .await;
    let receipt = entry["receipt"].as_str().unwrap();
    let report = cli
        .text(&format!(
            "verify {page} --save proof.json --receipt {receipt}"
        ))
        .await;
    assert_has_row(&report, "Entries 6, of which 0 excluded");
    assert!(
        report.contains(&format!("rank {}, ", entry["rank"]))
            && report.contains("warning: the draw is by a seed")
    );

    let saved = std::fs::read_to_string(world.folder.join("proof.json")).unwrap();
    let utf_16: Vec<u8> = format!("\u{feff}{saved}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    cli.write("powershell.json", utf_16);
    for text in [
        format!("{receipt}\r\n"),
        format!("\u{feff}{}\n{}", &receipt[..70], &receipt[70..]),
        entry.to_string(),
    ] {
        cli.write("receipt", text);
        assert_eq!(
            cli.json("verify powershell.json --receipt receipt").await["own_entry"]["rank"],
            entry["rank"]
        );
    }

    let fails_with = async |arguments: &str, words: &str| {
        let ran = cli
            .run(&format!("verify {arguments}"))
            .await
            .failed(4, "does not verify");
        assert!(ran.stdout.contains(words), "expected {words}: {ran:?}");
    };
    for (words, forge) in FORGERIES {
        let mut proof = saved.parse().unwrap();
        forge(&mut proof);
        cli.write("forged.json", proof.to_string());
        fails_with("forged.json", words).await;
    }
    fails_with(
        &format!("proof.json --list-hash {}", "00".repeat(32)),
        "not the one that you noted",
    )
    .await;
    fails_with(
        &format!(
            "proof.json --receipt {}",
            foreign["receipt"].as_str().unwrap()
        ),
        "another sale",
    )
    .await;
    // This receipt is from before the test moved the close, as a dishonest operator might.
    fails_with(
        &format!(
            "proof.json --receipt {}",
            buyer["receipt"].as_str().unwrap()
        ),
        "the close is not",
    )
    .await;

    cli.write(
        "part.json",
        world
            .edge(&format!("GET /api/sales/{id}/proof?limit=2"))
            .await
            .is(200)
            .to_string(),
    );
    cli.run("verify part.json")
        .await
        .failed(2, "lacks the proof's later pages");
    assert_reads_any_layout(&cli, &saved).await;
    cli.run("verify receipt")
        .await
        .failed(2, "is not a draw's proof");
    cli.run("verify proof.json --receipt proof.json")
        .await
        .failed(2, "holds none");
}

#[tokio::test]
async fn only_its_receipt_shows_that_an_entry_was_dropped_before_the_freeze() {
    let world = World::start().await;
    let id = world.create(draw(1, json!({}))).await;
    enter(&world, &id, 2).await;
    let victim = world.shopper();
    let closes_at = now().plus_ms(-1_000);
    victim.buy_at_origin(&id, "a:1").await;
    // The draw is kept from closing while its times are moved, so that the receipt has the final
    // ones.
    world
        .sql("UPDATE sales SET draw = JSON_SET(draw, '$.phase', 'decided'), settled_at_ms = 9e12")
        .await;
    world.close_draw_at(&id, closes_at).await;
    let receipt = victim.entry(&id).await["receipt"]
        .as_str()
        .unwrap()
        .to_owned();
    world
        .sql(
            "DELETE FROM entries WHERE entry_no = 3; \
             UPDATE sales SET entry_count = 2, settled_at_ms = NULL, \
             draw = JSON_SET(draw, '$.phase', 'open'), version = version + 1",
        )
        .await;
    world.until_phase(&id, "decided").await;

    let cli = Cli::of(&world);
    cli.write(
        "proof.json",
        world
            .admin(&format!("GET /admin/sales/{id}/proof"))
            .await
            .is(200)
            .to_string(),
    );
    assert_eq!(cli.json("verify proof.json").await["entries"], 2);
    let ran = cli
        .run(&format!("verify proof.json --receipt {receipt}"))
        .await
        .failed(4, "does not verify");
    assert_has_row(
        &ran.stdout,
        "✗ the receipt's entry is missing from the list",
    );
}
