//! A MariaDB server, for the test that Doorbuster runs on one.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::server::{Probe, Server};
use crate::{command, debian, mysql, on_path};

pub fn server(folder: &Path, name: &str, port: u16, password: &str) -> Result<Server> {
    let (program, libraries) = match on_path("mariadbd") {
        Some(program) => (program, String::new()),
        None => {
            let unpacked = debian::unpack(&["mariadb-server-core", "mariadb-client-core"])
                .context("put MariaDB's mariadbd on PATH")?;
            (
                unpacked.join("usr/sbin/mariadbd"),
                debian::libraries(&unpacked),
            )
        }
    };
    let base = program
        .ancestors()
        .nth(2)
        .context("mariadbd is in a bin folder")?;
    let data = folder.join(name);
    let temporary = mysql::temporary_folder(&data)?;
    let places = [
        format!("--basedir={}", base.display()),
        format!("--datadir={}", data.display()),
    ];
    let mut install = command(base.join("bin/mariadb-install-db"));
    install.args(mysql::common_arguments()).args(&places).args([
        "--force",
        "--skip-test-db",
        "--innodb-log-file-size=8M",
    ]);
    let output = install
        .env("LD_LIBRARY_PATH", &libraries)
        .env("TMPDIR", &temporary)
        .output()
        .context("cannot run mariadb-install-db")?;
    ensure!(
        output.status.success(),
        "mariadb-install-db failed: {output:?}"
    );

    let init = mysql::init_file(folder, name, password)?;
    let mut server = Server::new(name, folder, &program, port, Probe::Mysql)
        .arguments(mysql::common_arguments())
        .arguments(places)
        .arguments([
            format!("--init-file={}", init.display()),
            format!("--port={port}"),
        ])
        .arguments([
            "--bind-address=127.0.0.1",
            "--socket=mariadb.sock",
            "--skip-name-resolve",
        ]);
    server.env.0.insert("LD_LIBRARY_PATH".into(), libraries);
    server.env.0.insert("TMPDIR".into(), temporary);
    Ok(server)
}
