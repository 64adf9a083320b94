//! Lists the console's files for `http/console.rs`, which embeds them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // The migrations are embedded too, and cargo does not see a new file by itself.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=console");
    let mut list = String::new();
    add_files(Path::new("console"), "/console", &mut list)?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("console_files.rs"), format!("&[\n{list}]"))
}

fn add_files(folder: &Path, route: &str, list: &mut String) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let route = format!("{route}/{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            add_files(&path, &route, list)?;
        } else if let Some(kind) = content_type(&path) {
            let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {route:?}))");
            list.push_str(&format!("({route:?}, {kind:?}, {text}),\n"));
        }
    }
    Ok(())
}

/// Anything else, such as an editor's backup, is left out.
fn content_type(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "html" => Some("text/html; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}
