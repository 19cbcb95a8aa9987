//! What connecting or disconnecting would do. Making a plan changes nothing, and blocks.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::draft::Draft;
use super::file::FileEdit;
use super::settings::{Entry, Settings};
use crate::model::{
    AgentPlan, EntryStatus, FileChange, Permission, PlannedEntry, Result, ServerId, ServerSettings,
};
use crate::servers::import::entries_of;
use crate::servers::saved_endpoint;

#[derive(Default)]
pub struct Plan {
    pub new_servers: Vec<ServerSettings>,
    /// The saved servers whose setting for calls changes, with the new one.
    pub calls: Vec<(ServerId, Permission)>,
    pub entries: Vec<PlannedEntry>,
    pub notes: Vec<String>,
    /// In the order of writing.
    pub edits: Vec<FileEdit>,
    shown_edits: Vec<FileChange>,
}

impl Plan {
    pub fn to_disconnect(settings: &Settings) -> Result<Self> {
        let mut plan = Self::default();
        let mut edits = Vec::new();
        // The agent asks again before its entries stop going through Taskwatch.
        for file in settings.permissions.iter().chain(&settings.lists) {
            let before =
                file.backed_up.as_ref().map(|it| entries_of(&settings.files, &file.path, it));
            let before = before.transpose()?.unwrap_or_default();
            let is_missing =
                before.iter().any(|it| file.current.value.pointer(&it.pointer).is_none());
            edits.extend(file.edit(&file.original.value)?.map(|it| it.keeping_backup(is_missing)));
        }
        plan.add_edits(settings, edits);
        let planned = |entry: &Entry| {
            let (status, notes) = match entry.was_routed_by_us() {
                true => (EntryStatus::Restored, Vec::new()),
                false => {
                    (EntryStatus::Left, vec!["Taskwatch did not write this entry.".to_owned()])
                }
            };
            let server = Some(entry.server()?.to_owned());
            Some(PlannedEntry { name: entry.name.clone(), server, status, notes })
        };
        plan.entries = settings.entries.iter().filter_map(planned).collect();
        if !plan.edits.is_empty() {
            plan.notes
                .push("Its servers stay in Taskwatch, with their policies and runs.".to_owned());
            plan.note_restart(settings);
        }
        Ok(plan)
    }

    /// Adds what it takes for an agent to ask by itself again about calls to these servers.
    pub fn restore_prompts(&mut self, settings: &Settings, servers: &[&str]) -> Result<()> {
        let mut draft = Draft::of(settings);
        for entry in
            settings.entries.iter().filter(|it| it.server().is_some_and(|it| servers.contains(&it)))
        {
            if draft.restore_prompt(entry) {
                let (agent, name) = (settings.files.agent.title(), &entry.name);
                self.notes.push(format!("{agent} also uses {name}, and gets its own prompt back."));
            }
        }
        self.add_edits(settings, draft.edits()?);
        Ok(())
    }

    pub fn add_edits(&mut self, settings: &Settings, edits: Vec<FileEdit>) {
        // Finding the secrets goes through the whole of each file.
        if edits.is_empty() {
            return;
        }
        let secrets = settings.secrets();
        self.shown_edits.extend(edits.iter().map(|edit| edit.shown(&secrets)));
        self.edits.extend(edits);
    }

    pub fn note_restart(&mut self, settings: &Settings) {
        self.notes.push(format!(
            "Restart {} for the change to take effect.",
            settings.files.agent.title()
        ));
    }

    pub fn edits_file(&self, path: &Path) -> bool {
        self.shown_edits.iter().any(|edit| edit.path == path)
    }

    pub fn shown(&self) -> AgentPlan {
        let new: Vec<_> =
            self.new_servers.iter().map(|it| (&it.name, saved_endpoint(it))).collect();
        let mut digest =
            Sha256::new_with_prefix(json!([new, self.calls, self.entries]).to_string());
        self.edits.iter().for_each(|edit| edit.add_to(&mut digest));
        AgentPlan {
            key: format!("{:x}", digest.finalize()),
            changes_anything: !(new.is_empty() && self.calls.is_empty() && self.edits.is_empty()),
            entries: self.entries.clone(),
            files: self.shown_edits.clone(),
            notes: self.notes.clone(),
        }
    }
}
