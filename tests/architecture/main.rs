//! Keeps imports pointing one way, as docs/architecture.md describes.

mod crates;
mod mcp_parts;
mod names;

use std::fs;
use std::path::{Path, PathBuf};

/// The engine's parts, from the bottom up. Each may import only those of the rows before its own.
/// The rest of the engine is its API, which may import them all.
const LAYERS: [&[&str]; 12] = [
    &["model"],
    &["lifecycle", "mcp", "store", "feed", "workers"],
    &["clock", "servers"],
    &["sessions"],
    &["runs"],
    &["library", "agents"],
    &["history"],
    &["restarts"],
    &["catalog", "offers"],
    &["inbox", "connect"],
    &["parts"],
    &["commands"],
];

/// Libraries that one part of the engine keeps to itself.
const OWNERS: [(&str, &str); 4] =
    [("rmcp", "mcp"), ("reqwest", "mcp"), ("rusqlite", "store"), ("keyring", "servers")];

const IO_MODULES: [&str; 6] = ["env", "fs", "io", "net", "process", "thread"];

/// Says why a top-level module may not use a path, if it may not.
type Rule = fn(module: &str, path: &[&str]) -> Option<String>;

fn engine_rule(module: &str, path: &[&str]) -> Option<String> {
    let library = path[0];
    if is_part_of(library, "tauri") || is_part_of(library, "clap") {
        return Some("the engine knows no front end".into());
    }
    if let Some((_, owner)) = OWNERS.iter().find(|(name, _)| is_part_of(library, name)) {
        return (module != *owner).then(|| format!("only {owner} uses {library}"));
    }
    if matches!(module, "model" | "lifecycle") && is_part_of(library, "tokio") {
        return Some(format!("{module} is not async"));
    }
    if module == "lifecycle" && is_clock_or_io(path) {
        return Some("lifecycle has no clock and no I/O".into());
    }

    let allowed = LAYERS[..LAYERS.iter().position(|row| row.contains(&module))?].concat();
    // What the crate's root offers is the API, so that is out of a layer's reach too.
    let target = path.get(1).copied().unwrap_or_default();
    (library == "crate" && target != module && !allowed.contains(&target))
        .then(|| format!("{module} may import only {allowed:?}"))
}

fn binary_rule(module: &str, path: &[&str]) -> Option<String> {
    let is_gui = is_part_of(path[0], "tauri") || path[0] == "gtk";
    (is_gui && module != "desktop").then(|| "only desktop uses Tauri".into())
}

/// Counts `tauri_specta` as a part of `tauri`.
fn is_part_of(library: &str, family: &str) -> bool {
    library.split(['_', '-']).next() == Some(family)
}

fn is_clock_or_io(path: &[&str]) -> bool {
    matches!(path, ["std", module, ..] if IO_MODULES.contains(module))
        || matches!(path, [_, .., "now"])
        || path.iter().any(|name| matches!(*name, "Instant" | "SystemTime"))
}

fn ui_violation(file: &Path, source: &str) -> Option<String> {
    (source.contains("@tauri-apps") && !file.starts_with("backend"))
        .then(|| format!("{}: only backend/ imports Tauri", file.display()))
}

#[test]
fn the_engine_imports_one_way() {
    assert_none("src-tauri/engine/src", &["rs"], |file, source| {
        violations(engine_rule, file, source)
    });
}

#[test]
fn every_part_of_the_engine_has_a_layer() {
    assert_none("src-tauri/engine/src", &["rs"], |file, _| {
        let part = names::module_of(file).into_iter().next().filter(|part| part != "tests");
        Vec::from_iter(part.filter(|part| !LAYERS.concat().contains(&part.as_str())))
    });
}

#[test]
fn only_the_desktop_uses_tauri() {
    assert_none("src-tauri/src", &["rs"], |file, source| violations(binary_rule, file, source));
}

#[test]
fn only_the_uis_backend_imports_tauri() {
    assert_none("ui/src", &["ts", "tsx"], |file, source| {
        Vec::from_iter(ui_violation(file, source))
    });
}

#[test]
fn a_violation_is_caught_however_it_is_written() {
    for (file, source) in [
        ("model/run.rs", "use crate::store::Store;"),
        ("model/run.rs", "use crate::{model::Id, store::{self as disk}};"),
        ("model/run.rs", "use super::super::store::*;"),
        ("model/mod.rs", "use super::*;"),
        ("model.rs", "mod inner { use super::super::mcp; }"),
        ("model/run.rs", "struct Run(tokio::sync::Notify);"),
        ("store/mod.rs", "fn f() { super::runs::start() }"),
        ("store/mod.rs", "fn f() { log!(\"{}\", (crate::mcp::NAME)) }"),
        ("store/mod.rs", "use crate::Engine;"),
        ("store/mod.rs", "use crate as root;"),
        ("runs/driver.rs", "use crate::parts::Parts;"),
        ("sessions/slot.rs", "use crate::runs::Runs;"),
        ("feed/mod.rs", "use crate::store::Store;"),
        ("runs/driver.rs", "fn f(_: ::rmcp::Peer) {}"),
        ("servers/secrets.rs", "use reqwest as http;"),
        ("api/mod.rs", "extern crate keyring;"),
        ("lib.rs", "use rusqlite_migration::M;"),
        ("lib.rs", "#[derive(Clone, clap::Parser)] struct Options;"),
        ("lifecycle/step.rs", "use std::{fmt, fs};"),
        ("lifecycle/step.rs", "fn f() { Timestamp::now(); }"),
    ] {
        let found = violations(engine_rule, Path::new(file), source);
        assert_eq!(found.len(), 1, "{file}: {source} gave {found:?}");
    }
    assert_eq!(
        violations(binary_rule, Path::new("cli/mod.rs"), "#[tauri::command] fn f() {}"),
        ["cli/mod.rs: tauri::command: only desktop uses Tauri"],
    );
    assert!(ui_violation(Path::new("runs/List.tsx"), "import('@tauri-apps/api')").is_some());
}

#[test]
fn what_is_allowed_passes() {
    for (file, source) in [
        ("model/run.rs", "use super::Id; pub(crate) struct Run; // not crate::store"),
        ("model/mod.rs", "pub(super) fn f() {} mod tests { use super::*; }"),
        ("lifecycle/step.rs", "fn f(now: u64, keyring: bool) { g!(now, self.keyring, keyring) }"),
        ("store/mod.rs", "use {crate::model::Run, rusqlite::Row};"),
        ("runs/driver.rs", "use crate::{lifecycle, mcp, runs::Runs, feed::Feed};"),
        ("lib.rs", "use crate::{Engine, parts, store};"),
    ] {
        let found = violations(engine_rule, Path::new(file), source);
        assert!(found.is_empty(), "{found:?}");
    }
}

/// `file` is relative to its crate's `src`.
fn violations(rule: Rule, file: &Path, source: &str) -> Vec<String> {
    let module = names::module_of(file);
    let top = module.first().map_or("", String::as_str);
    let broken = names::used_in(&module, source).into_iter().filter_map(|path| {
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        let reason = rule(top, &path)?;
        Some(format!("{}: {}: {reason}", file.display(), path.join("::")))
    });
    broken.collect()
}

fn assert_none(folder: &str, extensions: &[&str], check: impl Fn(&Path, &str) -> Vec<String>) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut files = files_in(&root);
    files.retain(|file| extensions.iter().any(|wanted| file.extension() == Some(wanted.as_ref())));
    assert!(!files.is_empty(), "no source in {folder}");

    let found: Vec<_> = files
        .iter()
        .flat_map(|file| {
            check(file.strip_prefix(&root).unwrap(), &fs::read_to_string(file).unwrap())
        })
        .collect();
    assert!(found.is_empty(), "in {folder}:\n{}", found.join("\n"));
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
