//! All of one agent's files, read at one moment. All of this blocks.

use std::path::Path;

use serde_json::Value;

use super::dialect;
use super::file::AgentFile;
use crate::model::{AgentEntry, AgentFiles, AgentKind, AgentSetup, Result, Secrets};
use crate::servers::import::{AgentsEntry, Candidate, entries_of, proxied_server};
use crate::servers::secrets_in_document;

pub struct Settings {
    pub files: AgentFiles,
    /// The agent's files of servers, without those that do not exist.
    pub lists: Vec<AgentFile>,
    pub permissions: Option<AgentFile>,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// The index of its file in `Settings::lists`.
    pub list: usize,
    pub name: String,
    pub pointer: String,
    pub current: Value,
    /// The entry as it would be without Taskwatch.
    pub original: Value,
    /// The server that `original` describes.
    pub candidate: Candidate,
}

impl Entry {
    pub fn server(&self) -> Option<&str> {
        proxied_server(&self.current)
    }

    pub fn was_routed_by_us(&self) -> bool {
        self.server().is_some() && proxied_server(&self.original).is_none()
    }
}

impl Settings {
    pub fn read(files: AgentFiles, data_dir: &Path) -> Result<Self> {
        let read = |path: &_| AgentFile::read(path, data_dir);
        let mut lists = files.servers.iter().map(|it| read(it)).collect::<Result<Vec<_>>>()?;
        lists.retain(AgentFile::exists);
        let permissions = files.permissions.as_deref().map(read).transpose()?;
        let mut entries = Vec::new();
        for (list, AgentFile { path, current, original, .. }) in lists.iter().enumerate() {
            for AgentsEntry { name, pointer, candidate } in
                entries_of(&files, path, &original.value)?
            {
                let [current, original] = [current, original]
                    .map(|it| it.value.pointer(&pointer).cloned().unwrap_or_default());
                entries.push(Entry { list, name, pointer, current, original, candidate });
            }
        }
        Ok(Self { files, lists, permissions, entries })
    }

    pub fn all_files(&self) -> impl Iterator<Item = &AgentFile> {
        self.lists.iter().chain(&self.permissions)
    }

    /// The items that we have added to Claude Code's `permissions.allow`.
    pub fn our_rules(&self) -> Vec<&str> {
        let Some(AgentFile { current, original, .. }) = &self.permissions else {
            return Vec::new();
        };
        let theirs = allowed(&original.value);
        allowed(&current.value).into_iter().filter(|rule| !theirs.contains(rule)).collect()
    }

    pub fn is_prompt_off(&self, entry: &Entry) -> bool {
        match dialect::prompt_switch(self.files.agent) {
            Some((key, off)) => entry.current[key] == off && entry.original[key] != off,
            None => self.our_rules().contains(&dialect::claudes_rule(&entry.name).as_str()),
        }
    }

    /// All that a preview of these files must not show.
    pub fn secrets(&self) -> Secrets {
        let mut found = Vec::new();
        for file in self.all_files() {
            let named = secrets_in_document(&file.original.value.to_string());
            let is_reference = |it: &&String| it.starts_with(['$', '{']) || it.contains("${");
            found.extend(named.values().filter(|it| !is_reference(it)).cloned());
        }
        found.extend(self.entries.iter().flat_map(|it| it.candidate.secrets()).map(|it| it.1));
        let mut secrets = Secrets::default();
        for secret in found {
            let quoted = Value::from(secret.as_str()).to_string();
            secrets.add(&secret);
            secrets.add(&quoted[1..quoted.len() - 1]);
        }
        secrets
    }
}

pub fn allowed(permissions: &Value) -> Vec<&str> {
    let rules = permissions["permissions"]["allow"].as_array();
    rules.into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Files that cannot be read give a setup with their problem.
pub fn setup(files: AgentFiles, data_dir: &Path) -> AgentSetup {
    let found = files.servers.iter().filter(|path| path.exists()).cloned().collect();
    let title = AgentKind::title(files.agent).to_owned();
    let mut setup = AgentSetup {
        files: files.clone(),
        title,
        found,
        problem: None,
        is_connected: false,
        entries: vec![],
    };
    match Settings::read(files, data_dir) {
        Err(error) => setup.problem = Some(error.message),
        Ok(settings) => {
            let shown = |entry: &Entry| AgentEntry {
                name: entry.name.clone(),
                server: entry.server().map(str::to_owned),
                is_offered: entry.server().is_none()
                    && entry.candidate.settings.is_ok()
                    && !entry.candidate.disabled,
                prompt_is_off: settings.is_prompt_off(entry),
            };
            setup.entries = settings.entries.iter().map(shown).collect();
            setup.is_connected = settings.all_files().any(AgentFile::has_our_changes);
        }
    }
    setup
}
