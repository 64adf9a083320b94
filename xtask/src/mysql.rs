//! A MySQL server, at its default, full durability.

use std::{fs, path::Path, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::server::{Probe, Server};
use crate::{cache, command, run, step};

pub fn url(port: u16, password: &str, database: &str) -> String {
    format!("mysql://doorbuster:{password}@127.0.0.1:{port}/{database}")
}

/// mysqld refuses to run as root unless told to.
pub fn common_arguments() -> impl Iterator<Item = &'static str> {
    std::iter::once("--no-defaults").chain(crate::is_root().then_some("--user=root"))
}

/// Makes the `TMPDIR` of the server whose data folder is `data`. As it starts, a server deletes
/// every temporary table that it finds there, and MariaDB crashes if one of its own was among them.
pub fn temporary_folder(data: &Path) -> Result<String> {
    let folder = data.with_extension("tmp");
    fs::create_dir_all(&folder)?;
    Ok(folder.display().to_string())
}

/// Writes the statements that make the user and database `doorbuster` at every start.
pub fn init_file(folder: &Path, name: &str, password: &str) -> Result<PathBuf> {
    ensure!(
        password.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        "DOORBUSTER_MYSQL_PASSWORD must be letters and digits"
    );
    let file = folder.join(format!("{name}-init.sql"));
    fs::create_dir_all(folder)?;
    fs::write(
        &file,
        format!(
            "CREATE DATABASE IF NOT EXISTS doorbuster;\n\
             CREATE USER IF NOT EXISTS 'doorbuster'@'%' IDENTIFIED BY '{password}';\n\
             ALTER USER 'doorbuster'@'%' IDENTIFIED BY '{password}';\n\
             GRANT ALL ON *.* TO 'doorbuster'@'%';\n\
             ALTER USER IF EXISTS 'root'@'localhost' ACCOUNT LOCK;\n"
        ),
    )?;
    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(file)
}

pub fn server(folder: &Path, name: &str, port: u16, password: &str) -> Result<Server> {
    let data = folder.join(name);
    let init = init_file(folder, name, password)?;
    if !data.exists() {
        let partial = data.with_extension("partial");
        let _ = fs::remove_dir_all(&partial);
        run(command("cp").arg("-R").arg(template()?).arg(&partial))?;
        fs::rename(partial, &data)?;
    }
    let mut server = Server::new(name, folder, "mysqld", port, Probe::Mysql);
    let temporary = temporary_folder(&data)?;
    server.env.0.insert("TMPDIR".into(), temporary);
    Ok(server
        .arguments(common_arguments())
        .arguments([
            format!("--datadir={}", data.display()),
            format!("--init-file={}", init.display()),
            format!("--port={port}"),
        ])
        // The socket's path is relative to the data folder, because a socket's may be only 107
        // bytes long.
        .arguments([
            "--bind-address=127.0.0.1",
            "--socket=mysql.sock",
            "--mysqlx=OFF",
            "--tls-version=",
            "--skip-name-resolve",
        ])
        .arguments([
            "--performance-schema=OFF",
            "--max-connections=1000",
            "--innodb-buffer-pool-size=1G",
        ])
        // On a small machine, the log's own threads spin on cores that the work needs. Durability
        // is the same.
        .arguments(["--innodb-log-writer-threads=OFF"])
        .arguments(["--log-bin=binlog", "--binlog-expire-logs-seconds=86400"]))
}

/// A server that can be either side of semi-synchronous replication. It starts read-only and
/// following nobody, so that one which comes back from a crash takes no write until it is told to.
pub fn replicating(
    folder: &Path,
    name: &str,
    port: u16,
    password: &str,
    server_id: usize,
) -> Result<Server> {
    let server = server(folder, name, port, password)?;
    // The template's copy would give every server the same UUID.
    fs::remove_file(folder.join(name).join("auto.cnf"))?;

    // Each server makes its own users. In its log, they would be commits that the other lacks.
    let init = init_file(folder, name, password)?;
    let users = fs::read_to_string(&init)?;
    let replica = format!(
        "CREATE USER IF NOT EXISTS 'replica'@'%' IDENTIFIED BY '{}';\n\
         GRANT REPLICATION SLAVE ON *.* TO 'replica'@'%';",
        replica_password(password)
    );
    fs::write(
        &init,
        format!("SET sql_log_bin = OFF;\n{users}{replica}\nSET GLOBAL super_read_only = ON;\n"),
    )?;

    Ok(server
        .arguments([format!("--server-id={server_id}")])
        .arguments([
            "--gtid-mode=ON",
            "--enforce-gtid-consistency=ON",
            "--skip-replica-start",
            "--relay-log=relay",
        ])
        .arguments([
            "--plugin-load-add=semisync_source.so",
            "--plugin-load-add=semisync_replica.so",
        ])
        .arguments([
            "--rpl-semi-sync-replica-enabled=ON",
            "--rpl-semi-sync-source-wait-point=AFTER_SYNC",
        ])
        // The longest that MySQL takes, 49 days. After it, the primary would go on without its
        // replica.
        .arguments([
            "--rpl-semi-sync-source-timeout=4294967295",
            "--rpl-semi-sync-source-wait-no-replica=ON",
        ])
        // These two only keep it small.
        .arguments([
            "--innodb-buffer-pool-size=128M",
            "--replica-parallel-workers=0",
        ]))
}

/// The password of the user `replica`. A replica takes none longer than 32 characters.
pub fn replica_password(password: &str) -> &str {
    password.get(..32).unwrap_or(password)
}

/// An empty data folder for this version of MySQL. Copying it is much quicker than making one.
pub fn template() -> Result<PathBuf> {
    let version = String::from_utf8(
        command("mysqld")
            .arg("--version")
            .output()
            .context("cannot run mysqld")?
            .stdout,
    )?;
    let number = version
        .split_whitespace()
        .skip_while(|word| *word != "Ver")
        .nth(1)
        .context("mysqld names no version")?;
    let template = cache()?.join(format!("mysql-{number}-empty"));
    if !template.exists() {
        step("Making an empty MySQL data folder (once)");
        fs::create_dir_all(cache()?)?;
        let partial = cache()?.join(format!("mysql-partial-{}", std::process::id()));
        let mut initialize = command("mysqld");
        initialize
            .env("TMPDIR", temporary_folder(&cache()?.join("mysql-empty"))?)
            .args(common_arguments())
            .args(["--initialize-insecure", "--innodb-redo-log-capacity=8M"]);
        let output = initialize.arg("--datadir").arg(&partial).output()?;
        ensure!(
            output.status.success(),
            "mysqld --initialize failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        // Another checkout may have got there first.
        fs::rename(&partial, &template).or_else(|_| fs::remove_dir_all(&partial))?;
    }
    Ok(template)
}
