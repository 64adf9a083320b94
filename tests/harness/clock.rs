//! A wrong clock for one process, by libfaketime.

use xtask::{debian, env::Env};

/// Adds the variables that set a process's clock to `time`, in libfaketime's words: an offset such
/// as `-10m`, or a date.
pub fn set_to(env: &mut Env, time: &str) {
    let library = format!(
        "usr/lib/{}-linux-gnu/faketime/libfaketime.so.1",
        std::env::consts::ARCH
    );
    let library = debian::unpack(&["libfaketime"]).unwrap().join(library);
    env.0
        .insert("LD_PRELOAD".into(), library.display().to_string());
    env.0.insert("FAKETIME".into(), time.into());
    env.0
        .insert("FAKETIME_DONT_FAKE_MONOTONIC".into(), "1".into());
    // Its workaround for old versions of glibc ends every timed wait at once, and the servers would
    // spin.
    env.0
        .insert("FAKETIME_FORCE_MONOTONIC_FIX".into(), "0".into());
}
