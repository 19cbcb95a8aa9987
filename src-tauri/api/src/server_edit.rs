//! Applies one editor's changes to settings that another may have changed meanwhile.

use serde_json::{Map, Value};

use super::{Error, Result, ServerSettings, Transport};

/// The lists whose items stand alone. Any other, such as a command's arguments, is one value.
const MERGED_LISTS: [&str; 4] = ["roots", "watch", "env", "headers"];

impl ServerSettings {
    /// These settings, with whatever differs between `from` and `to` as it is in `to`.
    pub fn with_edit(&self, from: &Self, to: &Self) -> Result<Self> {
        // A credential that was typed for one address must not go to another.
        let edits_access = from.transport != to.transport || from.oauth != to.oauth;
        let address = bare(&self.transport);
        if edits_access && address != bare(&from.transport) && address != bare(&to.transport) {
            return Err(Error::conflict(
                "The server's command or URL was changed elsewhere meanwhile, so nothing was \
                 saved. Close this and edit the server again.",
            ));
        }
        let merged = || {
            let [saved, from, to] = [self, from, to].map(serde_json::to_value);
            let merged = merge("", Some(&saved?), Some(&from?), Some(&to?));
            serde_json::from_value(merged.unwrap_or_default())
        };
        merged().map_err(|cause| Error::internal(&cause))
    }
}

/// Without its variables or headers.
fn bare(transport: &Transport) -> Transport {
    let mut transport = transport.clone();
    match &mut transport {
        Transport::Stdio { env: list, .. } | Transport::Http { headers: list, .. } => list.clear(),
        Transport::Sample => {}
    }
    transport
}

/// `None` stands for a key that is absent. Where both sides changed one value, the edit wins.
fn merge(
    name: &str,
    saved: Option<&Value>,
    from: Option<&Value>,
    to: Option<&Value>,
) -> Option<Value> {
    match (saved, from, to) {
        _ if from == to => saved.cloned(),
        (Some(Value::Object(saved)), Some(Value::Object(from)), Some(Value::Object(to))) => {
            let field = |key: &String| {
                Some((key.clone(), merge(key, saved.get(key), from.get(key), to.get(key))?))
            };
            Some(saved.keys().chain(to.keys()).filter_map(field).collect::<Map<_, _>>().into())
        }
        (Some(Value::Array(saved)), Some(Value::Array(from)), Some(Value::Array(to)))
            if MERGED_LISTS.contains(&name) =>
        {
            Some(merge_list(saved, from, to))
        }
        _ => to.cloned(),
    }
}

/// The edited list in its own order, and then the items that were added elsewhere.
fn merge_list(saved: &[Value], from: &[Value], to: &[Value]) -> Value {
    let edited = to.iter().filter_map(|item| {
        let is_changed_elsewhere = from.contains(item) && !saved.contains(item);
        if is_changed_elsewhere { namesake(saved, item) } else { Some(item) }
    });
    let is_added = |item: &&Value| namesake(from, item).or(namesake(to, item)).is_none();
    edited.chain(saved.iter().filter(is_added)).cloned().collect()
}

/// A variable or header is known by its name, and a root by its path.
fn namesake<'a>(list: &'a [Value], item: &Value) -> Option<&'a Value> {
    let name = item.get("name").unwrap_or(item);
    list.iter().find(|other| other.get("name").unwrap_or(other) == name)
}
