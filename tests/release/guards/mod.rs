//! Tests that hold today's system to the record of every release.

mod data;
mod interfaces;
mod shared_items;

use std::path::PathBuf;

use crate::rig::Version;

fn releases() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(crate::records())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty(), "no release is recorded");
    folders
}

fn today() -> Version {
    Version::today(&harness::world::test_stack().origin_binary())
}
