//! `make-secrets` and the compose file. Compose resolves the file, and its settings then run
//! without containers.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Output;

use harness::{World, sale};
use serde_json::{Value, json};
use xtask::server::{Probe, Server};
use xtask::{command, env::Env, ports, root};

fn make_secrets(folder: &Path) -> Output {
    command(root().join("deploy/make-secrets"))
        .arg(folder)
        .output()
        .unwrap()
}

fn resolve(folder: &Path) -> Output {
    let mut compose = command(xtask::on_path("docker-compose").expect("docker-compose is on PATH"));
    compose
        .arg("--file")
        .arg(root().join("deploy/compose.yaml"))
        .arg("--project-directory")
        .arg(folder);
    // With an environment of its own, it can reach no engine and takes no password from outside.
    compose
        .env_clear()
        .env("HOME", folder)
        .env("DOCKER_HOST", "unix:///dev/null/no-engine");
    compose
        .args(["config", "--format", "json"])
        .output()
        .unwrap()
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap())
        .collect()
}

#[test]
fn secrets_are_private_and_never_overwritten_and_compose_needs_them() {
    let world = World::empty();
    assert!(!resolve(&world.folder).status.success());
    assert!(make_secrets(&world.folder).status.success());
    let files = [".env", "origin.env", "edge.env"].map(|name| world.folder.join(name));
    let read = || files.each_ref().map(|file| std::fs::read(file).unwrap());
    let before = read();
    let again = make_secrets(&world.folder);
    assert!(
        !again.status.success()
            && String::from_utf8_lossy(&again.stderr).contains("Nothing was written")
    );
    assert_eq!(read(), before);
    assert!(
        files
            .iter()
            .all(|file| file.metadata().unwrap().permissions().mode() & 0o777 == 0o600)
    );
}

#[tokio::test]
async fn the_compose_files_settings_make_a_system_that_sells_and_warns_of_nothing() {
    let mut world = World::empty();
    assert!(make_secrets(&world.folder).status.success());
    let resolved = resolve(&world.folder);
    assert!(resolved.status.success(), "{resolved:?}");
    let services = serde_json::from_slice::<Value>(&resolved.stdout).unwrap()["services"].take();
    let [origin, redis, mysql] = ["origin", "redis", "mysql"].map(|name| &services[name]);
    assert!(
        origin["ports"]
            .as_array()
            .unwrap()
            .iter()
            .all(|port| port["host_ip"] == "127.0.0.1")
    );
    assert!(redis["ports"].is_null() && mysql["ports"].is_null());

    let redis_port = ports::free().unwrap();
    let redis_command = words(&redis["command"]);
    let server = Server::new(
        "redis",
        &world.folder,
        redis_command[0],
        redis_port,
        Probe::Redis,
    );
    let place = [
        "--bind",
        "127.0.0.1",
        "--port",
        &redis_port.to_string(),
        "--set-proc-title",
        "no",
        "--dir",
    ];
    world
        .add(
            server
                .arguments(&redis_command[1..])
                .arguments(place)
                .arguments([&world.folder]),
        )
        .await;
    world.env.set(
        "MYSQL_PASSWORD",
        mysql["environment"]["MYSQL_PASSWORD"].as_str().unwrap(),
    );
    // A new redo log of the file's size would be written out in full.
    let arguments = [
        words(&mysql["command"]),
        vec!["--innodb-redo-log-capacity=8M"],
    ]
    .concat();
    let mut world = world.with_mysql(&arguments).await;

    let mysql_port = world.server("mysql").port();
    let on_loopback = |(name, value): (String, String)| {
        let value = value.replace("@mysql:3306/", &format!("@127.0.0.1:{mysql_port}/"));
        (
            name,
            value.replace("@redis:6379", &format!("@127.0.0.1:{redis_port}")),
        )
    };
    let env: std::collections::BTreeMap<_, _> =
        serde_json::from_value(origin["environment"].clone()).unwrap();
    world.env = Env(env.into_iter().map(on_loopback).collect());
    assert!(
        ["DATABASE_URL", "REDIS_URL"]
            .iter()
            .all(|name| world.env.get(name).contains("@127.0.0.1:"))
    );
    let mut for_edge = Env::load(&world.folder.join("edge.env")).unwrap().0;
    assert_eq!(for_edge.remove("DOORBUSTER_ID_SALT").unwrap().len(), 64);
    assert!(
        for_edge.len() == 3
            && for_edge
                .iter()
                .all(|(name, value)| world.env.0[name] == *value)
    );

    let world = world.serving(1).await;
    let log = world.server("origin-0").log();
    assert!(!log.contains("WARN"), "{log}");
    world
        .shopper()
        .win(&world.create(sale(1, json!({}))).await)
        .await;
}
