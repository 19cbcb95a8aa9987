//! Keeps the crates' dependencies pointing one way.

use std::fs;
use std::path::Path;

/// Each crate in `src-tauri`, with those of ours that it may depend on.
const CRATES: [(&str, &[&str]); 8] = [
    ("api", &[]),
    ("cli", &["api", "demo", "keeper", "shared", "socket"]),
    ("demo", &[]),
    ("engine", &["api", "keeper", "shared"]),
    ("keeper", &["api", "shared", "socket"]),
    ("shared", &["api"]),
    ("socket", &["api", "shared"]),
    ("testkit", &[]),
];

/// What no crate in `taskwatch` may depend on.
const OF_THE_HOST: [&str; 6] = ["gtk", "keyring", "native-tls", "reqwest", "rusqlite", "tauri"];

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src-tauri"))
}

/// On any system, and leaving out those of its tests.
fn dependencies_of(name: &str) -> Vec<String> {
    let manifest = fs::read_to_string(root().join(name).join("Cargo.toml")).unwrap();
    let is_wanted = |header: &str| header == "dependencies]" || header.ends_with(".dependencies]");
    let tables = manifest.split("\n[").filter(|table| table.lines().next().is_some_and(is_wanted));
    let entries = tables.flat_map(|table| table.lines().skip(1));
    let names = entries.filter_map(|entry| Some(entry.split_once(['.', ' '])?.0.to_owned()));
    let names: Vec<_> = names.collect();
    assert!(!names.is_empty(), "no dependency of {name} was found");
    names
}

#[test]
fn every_crate_has_a_rule() {
    let folders = fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path());
    let crates = folders.filter(|folder| folder.join("Cargo.toml").exists());
    let mut names: Vec<_> = crates.map(|folder| folder.file_name().unwrap().to_owned()).collect();
    names.sort();
    assert_eq!(names, CRATES.map(|(name, _)| name));
}

#[test]
fn the_crates_depend_one_way() {
    for (name, allowed) in CRATES {
        for dependency in dependencies_of(name) {
            let ours = dependency.strip_prefix("taskwatch-");
            assert!(ours.is_none_or(|it| allowed.contains(&it)), "{name} depends on {dependency}");
        }
    }
}

#[test]
fn the_command_has_none_of_the_hosts_libraries() {
    let (cli, below) = CRATES.into_iter().find(|(name, _)| *name == "cli").unwrap();
    for name in below.iter().chain([&cli]) {
        for dependency in dependencies_of(name) {
            let is_the_hosts = OF_THE_HOST.iter().any(|family| dependency.starts_with(family));
            assert!(!is_the_hosts, "{name} depends on {dependency}");
        }
    }
    // Its `main` is in the root package, where the host's libraries are within reach.
    let main = fs::read_to_string(root().join("cli/main.rs")).unwrap();
    for path in crate::names::used_in(&[], &main) {
        assert!(["std", "taskwatch_cli"].contains(&path[0].as_str()), "main uses {path:?}");
    }
}
