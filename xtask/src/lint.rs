//! `./dev lint`: the usual formatter, linter and type checker for each language.

use anyhow::Result;
use xtask::{command, step, tools};

const CHECKS: [&str; 9] = [
    "cargo fmt --all --check",
    "cargo clippy --workspace --all-targets --locked -- -D warnings",
    "cargo clippy --package doorbuster-edge --target wasm32-unknown-unknown --locked -- -D warnings",
    "npm run --silent lint",
    "npm run --silent typecheck",
    "shellcheck dev .ci/run",
    "ruff check --no-cache examples",
    "mypy --strict --cache-dir=/dev/null examples/snippets",
    "selene --config .ci/selene.toml origin/src bench",
];

pub fn run() -> Result<()> {
    tools::node_modules()?;
    CHECKS.into_iter().try_for_each(|check| {
        step(check);
        let mut words = check.split(' ');
        xtask::run(command(words.next().unwrap_or_default()).args(words))
    })
}
