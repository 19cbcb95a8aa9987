//! The parts of a tool that a person relies on in allowing it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    Answer, ChangedTool, Library, Permission, Question, ServerId, Timestamp, Tool, ToolChanges,
    diff_lines, policy,
};

const KEYS: [&str; 5] = ["title", "description", "annotations", "inputSchema", "outputSchema"];

/// The text is stored and compared, so a change to its recipe is a new format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ToolTerms(pub String);

impl ToolTerms {
    /// The order of keys makes no difference.
    pub fn of(tool: &Tool) -> Self {
        let mut declaration = tool.declaration.value();
        declaration.sort_all_objects();
        let given = KEYS.into_iter().filter(|key| !declaration[key].is_null());
        Self(given.map(|key| (key, declaration[key].clone())).collect::<Value>().to_string())
    }

    /// Laid out so that a change takes few lines, also within a long description.
    pub fn readable(&self) -> String {
        let terms: Value = serde_json::from_str(&self.0).unwrap_or_default();
        let part = |(key, value): (&String, &Value)| match value {
            Value::String(text) => format!("{key}: {}\n", text.replace('\n', "\n  ")),
            other => format!("{key}: {other:#}\n"),
        };
        terms.as_object().into_iter().flatten().map(part).collect()
    }
}

/// `None` if no tool came or went, and none has other terms.
pub(crate) fn tool_changes(before: &[Tool], after: &[Tool], at: Timestamp) -> Option<ToolChanges> {
    let [before, after] = [before, after].map(|tools| {
        BTreeMap::from_iter(tools.iter().map(|tool| (tool.name.clone(), ToolTerms::of(tool))))
    });
    let missing = |from: &BTreeMap<String, _>, of: &BTreeMap<String, _>| {
        of.keys().filter(|name| !from.contains_key(*name)).cloned().collect()
    };
    let changed = after.iter().filter_map(|(name, terms)| {
        let earlier = before.get(name).filter(|earlier| *earlier != terms)?;
        let lines = diff_lines(&earlier.readable(), &terms.readable());
        Some(ChangedTool { name: name.clone(), lines })
    });
    (before != after).then(|| ToolChanges {
        at,
        added: missing(&before, &after),
        removed: missing(&after, &before),
        changed: changed.collect(),
    })
}

/// Whether a policy or a rule could let a call of the tool through. Only then does a change to the
/// tool need the person.
pub(crate) fn is_allowed_in_advance(library: &Library, server: &ServerId, tool: &str) -> bool {
    let mut policies = library.policies.iter().filter(|it| it.server == *server);
    let mut rules = library.rules.iter().filter(|it| it.server == *server && it.tool == tool);
    policies.any(|it| it.permission == Permission::Allow && policy::names_tool(it, tool))
        || rules.any(|it| {
            matches!((&it.question, &it.answer), (Question::Call { .. }, Answer::Accept { .. }))
        })
}
