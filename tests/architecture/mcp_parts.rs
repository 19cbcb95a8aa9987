//! Keeps the engine's `mcp` module in parts that import one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::{Item, Type};

use crate::{files_in, names};

type Module = Vec<String>;
/// Each file's path below `src`, with its text.
type Sources = Vec<(String, String)>;

fn real_sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src-tauri/engine/src");
    let read = |file: &Path| {
        let name = file.strip_prefix(&root).unwrap().display().to_string();
        (name, fs::read_to_string(file).unwrap())
    };
    let sources: Sources = files_in(&root.join("mcp")).iter().map(|file| read(file)).collect();
    assert!(sources.iter().any(|(file, _)| file.ends_with("session.rs")));
    sources
}

/// Which module imports which. An import that leaves a folder counts as the folder's, so two folders
/// cannot need each other through different files. Tests may import anything.
fn imports(sources: &Sources) -> BTreeMap<Module, BTreeSet<Module>> {
    let module_of = |file: &str| names::module_of(Path::new(file));
    let modules: BTreeSet<Module> = sources.iter().map(|(file, _)| module_of(file)).collect();
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (file, source) in sources {
        let from = module_of(file);
        if from.iter().any(|name| name.ends_with("tests")) {
            continue;
        }
        for path in names::used_in(&from, source) {
            let path = match path.split_first() {
                Some((first, rest)) if first == "crate" => rest.to_vec(),
                // A bare name can be a module that this one declares.
                _ => [from.as_slice(), &path].concat(),
            };
            let prefixes = (1..=path.len()).rev().map(|length| &path[..length]);
            let Some(to) = prefixes.into_iter().find(|it| modules.contains(*it)) else { continue };
            let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
            let [from, to] =
                [from.as_slice(), to].map(|it| it[..it.len().min(shared + 1)].to_vec());
            if from != to {
                imports.entry(from).or_default().insert(to);
            }
        }
    }
    imports
}

fn cycle(sources: &Sources) -> Option<String> {
    let mut imports = imports(sources);
    // A module that imports none of those left is in no cycle.
    while let Some(free) = imports
        .iter()
        .find(|(_, imported)| !imported.iter().any(|it| imports.contains_key(it)))
        .map(|(module, _)| module.clone())
    {
        imports.remove(&free);
    }
    let mut walk = vec![imports.keys().next()?];
    loop {
        let next = imports[*walk.last()?].iter().find(|it| imports.contains_key(*it))?;
        let start = walk.iter().position(|module| *module == next);
        walk.push(next);
        if let Some(start) = start {
            return Some(Vec::from_iter(walk[start..].iter().map(|it| it.join("::"))).join(" → "));
        }
    }
}

/// Files that add methods to another file's type can call each other with no import to show it.
fn scattered_types(sources: &Sources) -> Vec<String> {
    let mut found = Vec::new();
    for (file, source) in sources.iter().filter(|(file, _)| !file.contains("tests")) {
        let items = syn::parse_file(source).expect("the source parses").items;
        let defines = |name: &syn::Ident| {
            items.iter().any(|item| match item {
                Item::Struct(it) => it.ident == *name,
                Item::Enum(it) => it.ident == *name,
                _ => false,
            })
        };
        for item in &items {
            if let Item::Impl(block) = item
                && block.trait_.is_none()
                && let Type::Path(path) = &*block.self_ty
                && let Some(last) = path.path.segments.last().filter(|it| !defines(&it.ident))
            {
                found.push(format!("{file}: impl {}", last.ident));
            }
        }
    }
    found
}

fn sources(files: &[(&str, &str)]) -> Sources {
    files.iter().map(|(file, source)| ((*file).to_owned(), (*source).to_owned())).collect()
}

#[test]
fn the_modules_of_mcp_import_without_a_cycle() {
    assert_eq!(cycle(&real_sources()), None);
}

#[test]
fn a_type_of_mcp_has_its_methods_in_its_own_file() {
    assert_eq!(scattered_types(&real_sources()), [""; 0]);
}

#[test]
fn a_part_that_imports_the_session_is_caught() {
    let mut sources = real_sources();
    let (_, routes) = sources.iter_mut().find(|(file, _)| file.ends_with("routes.rs")).unwrap();
    routes.push_str("use super::session::Session; impl Session {}");
    assert!(cycle(&sources).is_some_and(|cycle| cycle.contains("mcp::routes → mcp::session")));
    assert_eq!(scattered_types(&sources).len(), 1);
}

#[test]
fn a_cycle_is_caught_however_it_runs() {
    let through_a_re_export = [("mcp/mod.rs", "pub use a::A;"), ("mcp/a.rs", "use super::B;")];
    assert_eq!(cycle(&sources(&through_a_re_export)).unwrap(), "mcp → mcp::a → mcp");

    let between_folders = [
        ("mcp/a/one.rs", "fn f() { crate::mcp::b::one::g() }"),
        ("mcp/a/two.rs", ""),
        ("mcp/b/one.rs", ""),
        ("mcp/b/two.rs", "use crate::mcp::a::two::A;"),
    ];
    assert_eq!(cycle(&sources(&between_folders)).unwrap(), "mcp::a → mcp::b → mcp::a");
    assert_eq!(cycle(&sources(&between_folders[..3])), None);
}
