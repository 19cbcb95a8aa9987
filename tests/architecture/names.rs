//! Lists the paths that a Rust file uses, with `self` and `super` spelled out from `crate`.

use std::path::Path;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{ItemExternCrate, ItemMod, ItemUse, UseTree, Visibility};

type Segments = Vec<String>;

/// The module that a file below `src` holds.
pub fn module_of(file: &Path) -> Segments {
    let stem = file.with_extension("");
    let mut module: Segments = stem.iter().map(|name| name.to_string_lossy().into()).collect();
    module.pop_if(|name| matches!(name.as_str(), "mod" | "lib" | "main"));
    module
}

pub fn used_in(module: &[String], source: &str) -> Vec<Segments> {
    let mut collector = Collector { module: module.to_vec(), paths: Vec::new() };
    collector.visit_file(&syn::parse_file(source).expect("the source parses"));
    collector.paths
}

struct Collector {
    module: Segments,
    paths: Vec<Segments>,
}

impl Collector {
    fn add(&mut self, path: Segments) {
        let mut resolved = Segments::new();
        if matches!(path[0].as_str(), "self" | "super") {
            resolved.push("crate".into());
            resolved.extend(self.module.iter().cloned());
        }
        for segment in path {
            match segment.as_str() {
                "self" => {}
                "super" => drop(resolved.pop()),
                _ => resolved.push(segment),
            }
        }
        self.paths.push(resolved);
    }

    /// Outside a `use`, a name on its own is a local one or was imported.
    fn add_if_qualified(&mut self, path: Segments) {
        if path.len() > 1 {
            self.add(path);
        }
    }

    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &dyn ToString| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.add(with(&name.ident)),
            UseTree::Rename(rename) => self.add(with(&rename.ident)),
            UseTree::Glob(_) => self.add(with(&"*")),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.add_tree(prefix, tree))
            }
        }
    }
}

impl Visit<'_> for Collector {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_item_extern_crate(&mut self, item: &ItemExternCrate) {
        self.add(vec![item.ident.to_string()]);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_if_qualified(path.segments.iter().map(|part| part.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// `pub(in crate::x)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}

    /// The inside of a macro or an attribute, where a path is any run of names joined by `::`.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut path = Segments::new();
        let mut joined = false;
        for token in tokens.clone() {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    joined |= mark.spacing() == Spacing::Joint
                }
                TokenTree::Ident(name) if joined => {
                    path.push(name.to_string());
                    joined = false;
                }
                other => {
                    self.add_if_qualified(std::mem::take(&mut path));
                    joined = false;
                    match other {
                        TokenTree::Ident(name) => path.push(name.to_string()),
                        TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                        _ => {}
                    }
                }
            }
        }
        self.add_if_qualified(path);
    }
}
