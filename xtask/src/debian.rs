//! Programs that conda-forge lacks, unpacked from the system's own Debian packages into the cache.
//! This needs no root, installs nothing, and starts no service.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{cache, command, on_path, run, step};

/// A folder laid out like `/`, with the packages and whichever of their dependencies the system
/// lacks.
pub fn unpack(packages: &[&str]) -> Result<PathBuf> {
    let folder = cache()?.join(format!("debian-{}", packages[0]));
    // Tests ask side by side, and apt-get fails rather than wait for another.
    let turn = fs::File::create(cache()?.join("debian.lock"))?;
    turn.lock()?;
    if folder.exists() {
        return Ok(folder);
    }
    ensure!(
        on_path("apt-get").is_some(),
        "{} is needed, and there is no apt-get to fetch it with",
        packages.join(", ")
    );
    step(&format!(
        "Unpacking Debian's {} (once)",
        packages.join(", ")
    ));
    run(apt_get()?.args(["update", "-qq"]))?;
    let plan = apt_get()?
        .args([
            "--simulate",
            "--no-install-recommends",
            "--reinstall",
            "install",
        ])
        .args(packages)
        .output()?;
    ensure!(
        plan.status.success(),
        "apt-get cannot find {packages:?}: {}",
        String::from_utf8_lossy(&plan.stderr)
    );
    let plan = String::from_utf8(plan.stdout)?;
    let needed = plan
        .lines()
        .filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());

    let partial = folder.with_extension(std::process::id().to_string());
    let downloads = partial.join("downloads");
    fs::create_dir_all(&downloads)?;
    run(apt_get()?
        .args(["download", "-qq"])
        .args(needed)
        .current_dir(&downloads))?;
    for package in fs::read_dir(&downloads)? {
        run(command("dpkg-deb")
            .arg("--extract")
            .arg(package?.path())
            .arg(&partial))?;
    }
    fs::remove_dir_all(downloads)?;
    fs::rename(&partial, &folder).context("cannot put the packages in the cache")?;
    Ok(folder)
}

/// With lists of packages of its own. The system's may be missing or out of date, and only root can
/// update those.
fn apt_get() -> Result<Command> {
    let lists = cache()?.join("debian-lists");
    fs::create_dir_all(lists.join("partial"))?;
    let mut apt_get = command("apt-get");
    for option in [
        &format!("Dir::State::Lists={}", lists.display()),
        "Dir::Cache::pkgcache=",
        "Dir::Cache::srcpkgcache=",
        // Else root would download as a user who may not write to the cache.
        "APT::Sandbox::User=root",
    ] {
        apt_get.args(["-o", option]);
    }
    Ok(apt_get)
}

/// For `LD_LIBRARY_PATH`.
pub fn libraries(folder: &std::path::Path) -> String {
    let triplet = format!("{}-linux-gnu", std::env::consts::ARCH);
    format!("{0}/usr/lib/{triplet}:{0}/lib/{triplet}", folder.display())
}
