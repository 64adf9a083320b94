//! The command line: what its help offers, and what scripts read from it.

use harness::sale;
use serde_json::{Value, json};
use xtask::env::Env;

use super::{Surface, fields};
use crate::rig::{Rig, Version, text};

/// Spellings that the help leaves out. With `--help` after one, it is parsed and nothing is done.
const UNLISTED: [&str; 7] = [
    "order list --sale drop",
    "rush --sale drop",
    "sale create sale.toml --decimal-mark .",
    "token ada --ttl 1h",
    "webhook redeliver --all",
    "webhook redeliver --all-dead",
    // The control: no version takes it.
    "token ada --no-such-flag",
];

pub async fn add(surface: &mut Surface, rig: &Rig, version: &Version) {
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let output = version
            .run(&rig.folder, &Env::default(), &format!("{command} -h"))
            .await;
        assert!(
            output.status.success(),
            "doorbuster{command} -h: {output:?}"
        );
        let help = String::from_utf8(output.stdout).unwrap();
        surface.add(&format!("command doorbuster{command}"), offered(&help));
        commands.extend(subcommands(&help).map(|name| format!("{command} {name}")));
    }
    for line in UNLISTED {
        let output = version
            .run(&rig.folder, &Env::default(), &format!("{line} --help"))
            .await;
        let verdict = if output.status.success() {
            "taken"
        } else {
            "refused"
        };
        surface.add(&format!("command doorbuster {line}"), [verdict.into()]);
    }
    add_outputs(surface, rig, version).await;
}

fn subcommands(help: &str) -> impl Iterator<Item = &str> {
    let section = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    // A description that was wrapped goes on further in.
    let entries = section.filter(|line| !line.starts_with("   "));
    entries
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
}

/// Flags, the places of arguments, and the values and variables that either takes.
fn offered(help: &str) -> Vec<String> {
    let mut facts = Vec::new();
    let mut arguments = 0;
    // Each entry is a name and its description, which may be wrapped.
    let mut entries: Vec<(String, String)> = Vec::new();
    for line in help.lines().filter(|line| line.starts_with("  ")) {
        let indent = line.len() - line.trim_start().len();
        let (names, _) = line
            .trim_start()
            .split_once("  ")
            .unwrap_or((line.trim_start(), ""));
        if indent <= 6 && names.starts_with('-') {
            let flags: Vec<&str> = names
                .split([' ', ','])
                .filter(|word| word.starts_with('-'))
                .collect();
            facts.extend(flags.iter().map(|flag| flag.to_string()));
            entries.push((flags[flags.len() - 1].into(), String::new()));
        } else if indent == 2 && names.starts_with(['<', '[']) {
            arguments += 1;
            facts.push(format!("argument-{arguments}"));
            entries.push((format!("argument-{arguments}"), String::new()));
        }
        if let Some((_, description)) = entries.last_mut() {
            *description += &format!(" {}", line.trim());
        }
    }
    for (name, description) in entries {
        for (opening, sign) in [("[possible values: ", '='), ("[env: ", '$')] {
            let Some((_, rest)) = description.split_once(opening) else {
                continue;
            };
            let (list, _) = rest.split_once(']').unwrap();
            facts.extend(list.split(", ").map(|value| format!("{name}{sign}{value}")));
        }
    }
    facts
}

/// The exit codes and outputs that are the command line's own, and not just the API's answers.
async fn add_outputs(surface: &mut Surface, rig: &Rig, version: &Version) {
    let sale = rig.create(sale(5, json!({}))).await;
    let order = rig.buyer("scripted").win(&sale).await;
    let run = async |line: &str| {
        let line = line
            .replace("SALE", &sale)
            .replace("ORDER", text(&order["id"]));
        version.run(&rig.folder, &rig.api.env, &line).await
    };
    for line in [
        "order show ORDER",
        "order list SALE",
        "audit SALE",
        "token ada",
        "sale show none",
        "sale show UPPER",
    ] {
        let output = run(&format!("{line} --json")).await;
        let printed = if output.status.success() {
            &output.stdout
        } else {
            &output.stderr
        };
        let mut facts = fields(&serde_json::from_slice(printed).unwrap());
        facts.push(format!("exit={}", output.status.code().unwrap()));
        surface.add(&format!("output of {line} --json"), facts);
    }

    let csv = String::from_utf8(run("order export SALE").await.stdout).unwrap();
    let headings = csv
        .trim_start_matches('\u{feff}')
        .lines()
        .next()
        .unwrap()
        .split(',');
    surface.add("output of order export", headings.map(String::from));

    let report: Value = serde_json::from_slice(&run("doctor --json").await.stdout).unwrap();
    let checks = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| format!("name={}", text(&check["name"])));
    surface.add("output of doctor --json", checks.chain(fields(&report)));
}
