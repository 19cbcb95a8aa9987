//! One schema's keywords, seen through `$ref` and the ways of writing "this one type, or null".

use serde_json::Value;

/// References can form a loop.
const MOST_HOPS: usize = 16;

pub(super) struct Schema<'a> {
    /// Outermost first, and an outer keyword wins. Each has the keyword that led to the next.
    layers: Vec<(&'a Value, Option<&'static str>)>,
    /// How many branches were looked at, which the reader counts as work.
    pub branches_seen: usize,
    has_null_branch: bool,
}

impl<'a> Schema<'a> {
    pub fn resolve(written: &'a Value, root: &'a Value) -> Self {
        let mut schema =
            Self { layers: vec![(written, None)], branches_seen: 0, has_null_branch: false };
        for _ in 0..MOST_HOPS {
            let Some((keyword, inner)) = schema.wrapped(root) else { break };
            if let Some((_, followed)) = schema.layers.last_mut() {
                *followed = Some(keyword);
            }
            schema.layers.push((inner, None));
        }
        schema
    }

    /// The one schema that this stands for, and the keyword that says so.
    fn wrapped(&mut self, root: &'a Value) -> Option<(&'static str, &'a Value)> {
        let (innermost, _) = *self.layers.last()?;
        if let Some(reference) = innermost["$ref"].as_str() {
            return Some(("$ref", look_up(reference, root)?));
        }
        let (keyword, branches) = ["anyOf", "oneOf", "allOf"]
            .into_iter()
            .find_map(|keyword| Some((keyword, innermost[keyword].as_array()?)))?;
        self.branches_seen += branches.len();
        let others: Vec<_> = branches.iter().filter(|branch| !is_null(branch)).collect();
        self.has_null_branch |= others.len() < branches.len();
        match others[..] {
            [only] if only.get("const").is_none() => Some((keyword, only)),
            _ => None,
        }
    }

    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        let mut open = self.layers.iter().filter(|(_, followed)| *followed != Some(keyword));
        open.find_map(|(layer, _)| layer.get(keyword))
    }

    pub fn list(&self, keyword: &str) -> &'a [Value] {
        self.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Those of `oneOf` and `anyOf`, but for the one that allows null.
    pub fn branches(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.list("oneOf").iter().chain(self.list("anyOf")).filter(|branch| !is_null(branch))
    }

    /// The types that it names, but for null.
    pub fn types(&self) -> Vec<&'a str> {
        let mut types: Vec<_> = self.written_types().filter(|name| *name != "null").collect();
        if self.get("type").is_none() && self.get("properties").is_some() {
            types.push("object");
        }
        types
    }

    pub fn is_nullable(&self) -> bool {
        self.has_null_branch || self.written_types().any(|name| name == "null")
    }

    fn written_types(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        // JSON Schema has seven.
        let listed = self.list("type").iter().take(7);
        self.get("type").into_iter().chain(listed).filter_map(Value::as_str)
    }
}

fn is_null(branch: &Value) -> bool {
    branch["type"] == "null"
}

/// Only references within the schema are followed.
fn look_up<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    let pointer = reference.strip_prefix('#')?;
    let decoded = percent_encoding::percent_decode_str(pointer).decode_utf8().ok();
    decoded.and_then(|decoded| root.pointer(&decoded)).or_else(|| root.pointer(pointer))
}
