//! An agent's files as they are to be, and the switching of its own prompts in them.

use serde_json::{Map, Value, json};

use super::dialect;
use super::file::FileEdit;
use super::settings::{Entry, Settings, allowed};
use crate::model::Result;

pub struct Draft<'a> {
    settings: &'a Settings,
    lists: Vec<Value>,
    /// Our items in Claude Code's `permissions.allow`.
    rules: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn of(settings: &'a Settings) -> Self {
        let lists = settings.lists.iter().map(|file| file.current.value.clone()).collect();
        Self { settings, lists, rules: settings.our_rules().into_iter().map(Into::into).collect() }
    }

    pub fn entry(&mut self, entry: &Entry) -> Option<&mut Map<String, Value>> {
        self.lists[entry.list].pointer_mut(&entry.pointer)?.as_object_mut()
    }

    /// Returns whether that changes anything.
    pub fn switch_prompt_off(&mut self, entry: &Entry) -> bool {
        if let Some((key, off)) = dialect::prompt_switch(self.settings.files.agent) {
            return self
                .entry(entry)
                .is_some_and(|it| it.insert(key.into(), off.clone()) != Some(off));
        }
        let Some(file) = &self.settings.permissions else { return false };
        let rule = dialect::claudes_rule(&entry.name);
        let is_new = !allowed(&file.current.value).contains(&rule.as_str());
        if is_new && !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
        is_new
    }

    /// Returns whether it was we who had switched it off. The person's own choice stays.
    pub fn restore_prompt(&mut self, entry: &Entry) -> bool {
        if !self.settings.is_prompt_off(entry) {
            return false;
        }
        self.rules.retain(|rule| *rule != dialect::claudes_rule(&entry.name));
        let switch = dialect::prompt_switch(self.settings.files.agent);
        if let Some(((key, _), drafted)) = switch.zip(self.entry(entry)) {
            match entry.original.get(key) {
                Some(theirs) => drafted.insert(key.into(), theirs.clone()),
                None => drafted.shift_remove(key),
            };
        }
        true
    }

    /// A rule whose entry is gone would cover whatever gets that name next.
    pub fn drop_orphaned_rules(&mut self) {
        let named: Vec<_> =
            self.settings.entries.iter().map(|it| dialect::claudes_rule(&it.name)).collect();
        self.rules.retain(|rule| named.contains(rule));
    }

    /// The edits come in the order of writing, so an entry is routed before a rule lets its calls
    /// pass.
    pub fn edits(self) -> Result<Vec<FileEdit>> {
        let mut edits = Vec::new();
        for (file, wanted) in self.settings.lists.iter().zip(&self.lists) {
            edits.extend(file.edit(wanted)?);
        }
        if let Some(file) = &self.settings.permissions {
            let wanted = match self.rules.is_empty() {
                true => file.original.value.clone(),
                false => self.with_rules(file.current.value.clone()),
            };
            edits.extend(file.edit(&wanted)?);
        }
        Ok(edits)
    }

    fn with_rules(&self, mut document: Value) -> Value {
        let ours = self.settings.our_rules();
        let mut rules = document["permissions"]["allow"].as_array().cloned().unwrap_or_default();
        rules.retain(|rule| {
            !ours.iter().any(|it| rule == it) || self.rules.iter().any(|it| rule == it)
        });
        rules.extend(
            self.rules.iter().filter(|it| !ours.contains(&it.as_str())).map(|it| json!(it)),
        );
        if !document["permissions"].is_object() {
            document["permissions"] = json!({});
        }
        document["permissions"]["allow"] = rules.into();
        document
    }
}
