//! Starts baseline 8 from Debian's nginx and its Lua module.

use harness::World;
use xtask::server::{Probe, Server};
use xtask::{debian, ports};

pub async fn start(world: &mut World, stock: u32) {
    let unpacked = debian::unpack(&[
        "nginx",
        "libnginx-mod-http-lua",
        "libnginx-mod-http-ndk",
        "lua-nginx-redis",
    ])
    .unwrap();
    world
        .redis::<()>(&["SET", "stock", &stock.to_string()])
        .await;
    let digest: String = world
        .redis(&["SCRIPT", "LOAD", include_str!("../../baselines/take.lua")])
        .await;
    let port = ports::free().unwrap();
    let folder = world.folder.join("nginx");
    // As root, nginx would run its workers as a user who cannot read the cache.
    let user = if xtask::is_root() { "user root;" } else { "" };
    let fillings = [
        (
            "@MODULES@",
            unpacked.join("usr/lib/nginx/modules").display().to_string(),
        ),
        (
            "@LUA@",
            unpacked.join("usr/share/lua/5.1").display().to_string(),
        ),
        ("@USER@", user.into()),
        ("@PORT@", port.to_string()),
        ("@REDIS_PORT@", world.server("redis").port().to_string()),
        ("@REDIS_PASSWORD@", world.env.get("REDIS_PASSWORD").into()),
        ("@DIGEST@", digest),
    ];
    let mut config = include_str!("../../baselines/nginx.conf").to_owned();
    for (word, value) in &fillings {
        config = config.replace(word, value);
    }
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let server = Server::new(
        "nginx",
        &world.folder,
        unpacked.join("usr/sbin/nginx"),
        port,
        Probe::Accepts,
    );
    let mut server = server
        .arguments(["-e", "stderr", "-c", "nginx.conf", "-p"])
        .arguments([folder]);
    server
        .env
        .0
        .insert("LD_LIBRARY_PATH".into(), debian::libraries(&unpacked));
    world.add(server).await;
}
