//! Makes a policy's conditions from one call.

use std::path::{Component, Path};

use glob::Pattern;
use serde_json::Value;

use crate::model::{ArgumentCondition, ArgumentTest, Conditions, PolicySuggestion, pointer_below};

/// The person would not read more conditions than this before approving them.
const MOST_CONDITIONS: usize = 12;
const LONGEST_VALUE: usize = 300;

/// Holds each argument to its value, but for paths in the agent's `folder`, which may be any there.
pub(crate) fn suggest(tool: &str, arguments: &Value, folder: &Path) -> PolicySuggestion {
    let conditions = Conditions { tool: Some(Pattern::escape(tool)), ..Conditions::default() };
    let mut suggestion = PolicySuggestion { conditions, unconstrained: Vec::new() };
    add_fields(&mut suggestion, "", arguments, folder);
    suggestion
}

fn add_fields(suggestion: &mut PolicySuggestion, parent: &str, object: &Value, folder: &Path) {
    for (name, value) in object.as_object().into_iter().flatten() {
        let pointer = pointer_below(parent, name);
        let has_room = suggestion.conditions.arguments.len() < MOST_CONDITIONS;
        if has_room && value.as_object().is_some_and(|fields| !fields.is_empty()) {
            add_fields(suggestion, &pointer, value, folder);
        } else if let Some((test, value)) = condition(value, folder).filter(|_| has_room) {
            suggestion.conditions.arguments.push(ArgumentCondition { pointer, test, value });
        } else {
            suggestion.unconstrained.push(pointer);
        }
    }
}

fn condition(value: &Value, folder: &Path) -> Option<(ArgumentTest, String)> {
    match value {
        Value::String(text) if text.len() > LONGEST_VALUE || text.contains(char::is_control) => {
            None
        }
        Value::String(path) if is_in(path.as_ref(), folder) => {
            Some((ArgumentTest::Under, folder.to_str()?.to_owned()))
        }
        Value::String(text) => Some((ArgumentTest::Glob, Pattern::escape(text))),
        Value::Number(_) | Value::Bool(_) => Some((ArgumentTest::Glob, value.to_string())),
        Value::Array(items) => {
            let mut each = items.iter().map(|item| condition(item, folder));
            let first = each.next()?;
            first.clone().filter(|_| each.all(|other| other == first))
        }
        Value::Null | Value::Object(_) => None,
    }
}

/// An agent that was started in the root folder has no project to speak of.
fn is_in(path: &Path, folder: &Path) -> bool {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    folder.parent().is_some() && path.starts_with(folder) && !climbs
}
