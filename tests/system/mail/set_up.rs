//! Mail's settings, and what the doctor says of them.

use harness::World;
use serde_json::json;

use super::{assert_has, world};
use crate::cli::Cli;

#[track_caller]
fn assert_line(report: &str, start: &str) {
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_there = report.lines().any(|line| words(line).starts_with(start));
    assert!(is_there, "no line starts with {start} in\n{report}");
}

#[tokio::test]
async fn the_doctor_logs_in_sends_nothing_and_never_shows_the_password() {
    let mut world = world(1, &[]).await;
    let with_login = ["--smtp-auth-accept-any", "--smtp-auth-allow-insecure"];
    world
        .add(world.server("mail").clone().arguments(with_login))
        .await;
    let url = world
        .env
        .get("SMTP_URL")
        .replace("//", "//shop:s3cret-word@");
    let cli = Cli::of(&world).with("SMTP_URL", &url);
    let report = async |cli: Cli| {
        let ran = cli.run("doctor").await;
        assert!(!format!("{ran:?}").contains("s3cret"), "{ran:?}");
        ran.stdout
    };
    let healthy = report(cli.clone()).await;
    assert_line(&healthy, "ok smtp");
    assert_line(&healthy, "ok mail_links");
    assert!(!report(cli.with("SMTP_URL", "")).await.contains("smtp"));

    let without_site = Cli::of(&world).with("EDGE_URL", "");
    let line = format!("doctor --edge-url {}", world.env.get("EDGE_URL"));
    assert_line(&without_site.run(&line).await.stdout, "WARN mail_links");

    let refusal = json!({"Authentication": {"ErrorCode": 535, "Probability": 100}});
    world.mailbox().set_faults(refusal).await;
    let without_tls = cli.with("SMTP_URL", &format!("{url}?tls=required"));
    for (cli, words) in [
        (cli.with("SMTP_URL", &url), "535"),
        (without_tls, "STARTTLS"),
    ] {
        let report = report(cli).await;
        assert_line(&report, "FAIL smtp");
        assert_has(&report, &[words, "DOORBUSTER_SMTP_URL"]);
    }
    for (name, value) in [
        ("SMTP_URL", "https://shop:s3cret-word@127.0.0.1"),
        ("MAIL_FROM", ""),
        ("MAIL_FROM", "a@shop.example\r\nBcc: b@shop.example"),
        ("MAIL_OFF", "code"),
        ("MAIL_TIME_ZONE", "Mars/Olympus"),
        ("MAIL_PER_SECOND", "0"),
    ] {
        assert_line(
            &report(cli.with(name, value)).await,
            &format!("FAIL settings DOORBUSTER_{name}"),
        );
    }
    assert_eq!(world.mailbox().count().await, 0);
}

#[tokio::test]
async fn mail_goes_over_tls_and_starttls_to_a_server_that_is_trusted() {
    for (scheme, flag) in [
        ("smtps", "--smtp-require-tls"),
        ("smtp", "--smtp-require-starttls"),
    ] {
        let mut world = World::with_stores().await.with_mail().await;
        let tls = world.certificates();
        let arguments = [
            format!("--smtp-tls-cert={}", tls.certificate.display()),
            format!("--smtp-tls-key={}", tls.key.display()),
            "--smtp-auth-accept-any".into(),
            flag.into(),
        ];
        world
            .add(world.server("mail").clone().arguments(arguments))
            .await;
        let port = world.env.get("SMTP_PORT").to_owned();
        let query = if scheme == "smtp" {
            "?tls=required"
        } else {
            ""
        };
        let url = format!("{scheme}://shop:s3cret%40word@127.0.0.1:{port}{query}");
        let mut world = world.set(&[("SMTP_URL", &url)]).serving(1).await;

        Cli::of(&world).text("mail test ada@example.com").await;
        world.mailbox().wait_for_count("ada@example.com", 1).await;
        assert_line(&Cli::of(&world).run("doctor").await.stdout, "ok smtp");

        // The doctor now trusts a new authority, which has not signed the server's certificate.
        world.certificates();
        assert_line(&Cli::of(&world).run("doctor").await.stdout, "FAIL smtp");
    }
}
