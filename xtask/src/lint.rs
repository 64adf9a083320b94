//! `./dev lint`: the layout, the usual formatter, linter and type checker for each language, and
//! the deployment's own checks.

use anyhow::Result;
use xtask::{command, step, tools};

use crate::layers;

const CHECKS: [&str; 12] = [
    "cargo fmt --all --check",
    "cargo clippy --workspace --all-targets --locked -- -D warnings",
    "cargo clippy --package doorbuster-edge --target wasm32-unknown-unknown --locked \
     -- -D warnings",
    "npm run --silent lint",
    "npm run --silent typecheck",
    "shellcheck dev .ci/run deploy/make-secrets",
    "ruff check --no-cache examples",
    "mypy --strict --cache-dir=/dev/null examples/snippets",
    "selene --config .ci/selene.toml origin/src bench",
    "wrangler deploy --dry-run --env production",
    "promtool check config --syntax-only deploy/prometheus.yml",
    "promtool test rules deploy/alerts.test.yml",
];

pub fn run() -> Result<()> {
    step("Checking which folder imports which");
    layers::check()?;
    tools::node_modules()?;
    CHECKS.into_iter().try_for_each(|check| {
        step(check);
        let mut words = check.split(' ');
        let mut program = match words.next().unwrap_or_default() {
            "wrangler" => tools::wrangler(),
            "promtool" => command(tools::promtool()?),
            program => command(program),
        };
        xtask::run(program.args(words))
    })
}
