//! Which folder may import which, in the origin and in the edge.
//!
//! A layer is a folder, or a file, directly under a crate's `src`. Each names only layers that come
//! before it in its table, so no circle can form.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use xtask::root;

use crate::imports::{self, Import};

struct Layout {
    source: &'static str,
    /// From the bottom up: each layer, and the layers that it may import.
    layers: &'static [(&'static str, &'static str)],
    /// Crates that do I/O, and the only layers that may use each.
    confined: &'static [(&'static str, &'static str)],
}

const ORIGIN: Layout = Layout {
    source: "origin/src",
    layers: &[
        ("clock", ""),
        ("skew", "clock"),
        ("model", ""),
        ("rules", "model"),
        ("error", "model"),
        ("spreadsheet", ""),
        ("export", "spreadsheet"),
        ("import", "model spreadsheet export"),
        ("metrics", ""),
        ("ledger", "model rules error clock skew"),
        ("gate", "model clock skew"),
        ("providers", "model clock"),
        ("settings", "model gate providers"),
        (
            "doctor",
            "model ledger gate providers settings error clock skew",
        ),
        (
            "services",
            "model rules ledger gate providers doctor error metrics clock",
        ),
        (
            "http",
            "services model error spreadsheet export import metrics clock",
        ),
        ("jobs", "services model error clock"),
        (
            "serve",
            "settings ledger gate providers doctor services http jobs metrics",
        ),
    ],
    confined: &[
        ("sqlx", "ledger error settings doctor"),
        ("redis", "gate"),
        ("reqwest", "providers doctor services"),
        ("lettre", "providers settings"),
        ("axum", "http"),
        ("tokio", "ledger gate doctor services http jobs serve"),
    ],
};

const EDGE: Layout = Layout {
    source: "edge/src",
    layers: &[
        ("rules", ""),
        ("platform", "rules"),
        ("routes", "rules platform"),
    ],
    confined: &[("worker", "platform routes")],
};

/// Fails, with a line for each, on the imports that point the wrong way.
pub fn check() -> Result<()> {
    let mut faults = Vec::new();
    for layout in [ORIGIN, EDGE] {
        layout.check_folder(&root().join(layout.source), &mut faults)?;
    }
    ensure!(
        faults.is_empty(),
        "these imports go against the layout in xtask/src/layers.rs:\n{}",
        faults.join("\n")
    );
    Ok(())
}

impl Layout {
    fn check_folder(&self, folder: &Path, faults: &mut Vec<String>) -> Result<()> {
        for child in fs::read_dir(folder)? {
            let path = child?.path();
            if path.is_dir() {
                self.check_folder(&path, faults)?;
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let file = path.strip_prefix(root().join(self.source))?;
                let file = file.to_str().context("a file's name is not UTF-8")?;
                faults.extend(self.check_file(file, &fs::read_to_string(&path)?)?);
            }
        }
        Ok(())
    }

    /// `file` is a path under the crate's `src`.
    fn check_file(&self, file: &str, text: &str) -> Result<Vec<String>> {
        // The crate's root declares every layer.
        if file == "lib.rs" {
            return Ok(Vec::new());
        }
        let place = format!("{}/{file}", self.source);
        let module = file.trim_end_matches(".rs").trim_end_matches("/mod");
        let module: Vec<&str> = module.split('/').collect();
        let layer = module[0];
        let Some(allowed) = find(self.layers, layer) else {
            return Ok(vec![format!("{place}: {layer} is no layer")]);
        };

        let found = imports::find(text, module.len());
        let found = found.map_err(|error| anyhow!("{place}: {error}"))?;
        let mut faults = Vec::new();
        for (line, import) in found {
            let (name, is_allowed) = match &import {
                Import::Layer(name) => (name, name == layer || lists(allowed, name)),
                Import::Crate(name) => {
                    let users = find(self.confined, name);
                    (name, users.is_none_or(|users| lists(users, layer)))
                }
            };
            if !is_allowed {
                faults.push(format!("{place}:{line}: {layer} may not import {name}"));
            }
        }
        Ok(faults)
    }
}

fn find(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    let row = table.iter().find(|(key, _)| *key == name);
    row.map(|(_, names)| *names)
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_may_import_only_those_before_it() {
        for layout in [ORIGIN, EDGE] {
            for (index, (layer, allowed)) in layout.layers.iter().enumerate() {
                for name in allowed.split_whitespace() {
                    let before = &layout.layers[..index];
                    assert!(find(before, name).is_some(), "{layer} imports {name}");
                }
            }
        }
    }

    #[test]
    fn a_wrong_import_is_found_however_it_is_written() {
        for (file, text, wrong) in [
            ("rules/order.rs", "use crate::ledger::Ledger;", "ledger"),
            (
                "rules/order.rs",
                "use crate::{model::Change, gate::{Gate, model}};",
                "gate",
            ),
            (
                "rules/order.rs",
                "fn f() { g(crate::clock::now()) }",
                "clock",
            ),
            ("rules/order.rs", "use super::super::ledger;", "ledger"),
            ("rules/mod.rs", "use super::{model, http};", "http"),
            (
                "rules/order.rs",
                "mod m { use super::super::super::jobs; }",
                "jobs",
            ),
            ("rules/order.rs", "use crate::*;", "*"),
            ("rules/order.rs", "use crate as root;", "self"),
            ("rules/order.rs", "fn f() { tokio::spawn(g()); }", "tokio"),
            ("rules/order.rs", "use ::tokio as runtime;", "tokio"),
            ("gate/mod.rs", "use crate::services::Catalog;", "services"),
            (
                "http/admin/sales.rs",
                "use crate::proof::randomness;",
                "proof",
            ),
            ("services/orders.rs", "use sqlx::Row;", "sqlx"),
        ] {
            let layer = file.split('/').next().unwrap();
            let expected = format!("origin/src/{file}:1: {layer} may not import {wrong}");
            assert_eq!(ORIGIN.check_file(file, text).unwrap(), [expected]);
        }
        let faults = EDGE.check_file("utils.rs", "").unwrap();
        assert_eq!(faults, ["edge/src/utils.rs: utils is no layer"]);
    }

    #[test]
    fn what_only_looks_like_an_import_is_none() {
        let text = r#"
            //! See [`crate::ledger`].
            use super::hold;
            use crate::{model, rules::sale};
            pub(crate) const NAME: &str = "crate::http";
            pub(super) fn f(gate: Gate) { gate.redis.query(tokio) }
            mod tests { use super::super::waitlist; }
        "#;
        assert_eq!(ORIGIN.check_file("rules/order.rs", text).unwrap(), [""; 0]);
    }
}
