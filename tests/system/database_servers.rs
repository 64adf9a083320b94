//! The database servers that the tests start side by side keep out of each other's way.

use std::path::PathBuf;

use harness::world::run_sql;
use harness::{World, blocking};
use sqlx::{Connection, MySqlConnection};
use xtask::{mariadb, mysql, ports};

#[tokio::test]
async fn each_has_a_temporary_folder_of_its_own() {
    let mut world = World::empty();
    let mut temporary_folders = Vec::new();
    for name in ["mysql", "mariadb"] {
        let make = match name {
            "mysql" => mysql::server,
            _ => mariadb::server,
        };
        let folder = world.folder.clone();
        let port = ports::free().unwrap();
        let server = blocking(move || make(&folder, name, port, "password")).await;
        world.add(server).await;

        let url = mysql::url(port, "password", "doorbuster");
        let mut connection = MySqlConnection::connect(&url).await.unwrap();
        let rows = run_sql(&mut connection, "SELECT @@tmpdir").await;
        let temporary = PathBuf::from(&rows[0][0]);
        assert!(
            temporary.starts_with(&world.folder),
            "{name} uses {temporary:?}"
        );
        temporary_folders.push(temporary);
    }
    assert_ne!(temporary_folders[0], temporary_folders[1]);
}
