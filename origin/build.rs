//! Lists the files that the binary embeds: the migrations for `ledger/migrate.rs`, and the
//! console's files for `http/console.rs`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=console");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let migrations = list_migrations()?;
    fs::write(out.join("migrations.rs"), format!("&[\n{migrations}]"))?;

    let console = list_console_files(Path::new("console"), "/console")?;
    fs::write(out.join("console_files.rs"), format!("&[\n{console}]"))?;
    Ok(())
}

/// `0004_payment_ids.sql` is version 4, "payment ids".
fn list_migrations() -> Result<String> {
    let mut list = String::new();
    for name in names_in(Path::new("migrations"))? {
        let Some(stem) = name.strip_suffix(".sql") else {
            continue;
        };
        let misnamed = || format!("migrations/{name} must be named like 0001_sales.sql");
        let (version, description) = stem.split_once('_').ok_or_else(misnamed)?;
        let version: i64 = version.parse().map_err(|_| misnamed())?;
        let description = description.replace('_', " ");
        let text = embedded(&format!("/migrations/{name}"));
        writeln!(list, "({version}, {description:?}, {text}),")?;
    }
    Ok(list)
}

fn list_console_files(folder: &Path, route: &str) -> Result<String> {
    let mut list = String::new();
    for name in names_in(folder)? {
        let path = folder.join(&name);
        let route = format!("{route}/{name}");
        if path.is_dir() {
            list += &list_console_files(&path, &route)?;
        } else if let Some(kind) = content_type(&path) {
            writeln!(list, "({route:?}, {kind:?}, {}),", embedded(&route))?;
        }
    }
    Ok(list)
}

/// Sorted.
fn names_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(folder)? {
        names.push(file?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}

/// The expression for the text of the file at this path in the package.
fn embedded(path: &str) -> String {
    format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))")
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
