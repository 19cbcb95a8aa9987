//! Servers that a client has switched off from outside their entries, often in another file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use taskwatch_shared::files::{read_text_file, require_few_values};

use super::clients::Client::{ClaudeCode, Gemini, Opencode};
use super::clients::{OPENCODE_IN_PROJECT, Places};
use super::document::{Listed, is_override, parse};

const GEMINI_SETTINGS: &str = ".gemini/settings.json";

pub struct Switches<'a> {
    places: &'a Places,
    /// The project that the person is importing from. Its switches also hold for the user's servers.
    here: Option<&'a Path>,
    /// The other files, each read once.
    files: HashMap<PathBuf, Value>,
}

impl<'a> Switches<'a> {
    pub fn new(places: &'a Places, here: Option<&'a Path>) -> Self {
        Self { places, here, files: HashMap::new() }
    }

    /// `document` is the one that lists the server, and `file` is where that came from. Blocks.
    pub fn is_off(&mut self, listed: &Listed<'_>, document: &Value, file: Option<&Path>) -> bool {
        let Some(name) = listed.name.as_deref() else { return false };
        let project = listed.project.as_deref().or(self.here);
        if gemini_excludes(document, name) || claude_disables(document, name, project) {
            return true;
        }
        match (listed.client, file) {
            (Some(Gemini), Some(_)) => self.is_off_in_gemini(name, project),
            (Some(ClaudeCode), Some(file)) if file.ends_with(".mcp.json") => {
                self.is_shared_server_off_in_claude(name, project)
            }
            (Some(Opencode), Some(_)) => self.is_off_in_opencode(name, project),
            _ => false,
        }
    }

    fn is_off_in_gemini(&mut self, name: &str, project: Option<&Path>) -> bool {
        let home = self.places.home.as_deref();
        let toggles = self.file(home, ".gemini/mcp-server-enablement.json");
        toggles[name.to_lowercase()]["enabled"] == false
            || [home, project]
                .into_iter()
                .any(|folder| gemini_excludes(self.file(folder, GEMINI_SETTINGS), name))
    }

    fn is_shared_server_off_in_claude(&mut self, name: &str, project: Option<&Path>) -> bool {
        let home = self.places.home.as_deref();
        let rejects = |settings: &Value| has(&settings["disabledMcpjsonServers"], name);
        let state = claude_project(self.file(home, ".claude.json"), project);
        state.is_some_and(|state| rejects(state) || has(&state["disabledMcpServers"], name))
            || [
                (home, ".claude/settings.json"),
                (project, ".claude/settings.json"),
                (project, ".claude/settings.local.json"),
            ]
            .into_iter()
            .any(|(folder, file)| rejects(self.file(folder, file)))
    }

    fn is_off_in_opencode(&mut self, name: &str, project: Option<&Path>) -> bool {
        OPENCODE_IN_PROJECT.iter().any(|(_, file)| {
            let entry = &self.file(project, file)["mcp"][name];
            is_override(entry) && entry["enabled"] == false
        })
    }

    /// A file that is missing or broken switches nothing off, in its own client either.
    fn file(&mut self, folder: Option<&Path>, name: &str) -> &Value {
        let Some(folder) = folder else { return &Value::Null };
        let read = |path: &Path| {
            let text = read_text_file(Some(path).filter(|path| path.is_file())?).ok()?;
            require_few_values(&text, name).ok()?;
            parse(&text).ok()
        };
        self.files.entry(folder.join(name)).or_insert_with_key(|it| read(it).unwrap_or_default())
    }
}

fn gemini_excludes(settings: &Value, name: &str) -> bool {
    let has = |names: &[Value]| {
        names.iter().filter_map(Value::as_str).any(|it| it.trim().eq_ignore_ascii_case(name))
    };
    let names = |key| settings["mcp"][key].as_array().filter(|names| !names.is_empty());
    names("excluded").is_some_and(|it| has(it)) || names("allowed").is_some_and(|it| !has(it))
}

/// Claude Code keeps a list for each project. Outside them, a server is off if it is off in all.
fn claude_disables(state: &Value, name: &str, project: Option<&Path>) -> bool {
    let disables = |holder: &Value| has(&holder["disabledMcpServers"], name);
    let all = state["projects"].as_object().filter(|all| !all.is_empty());
    disables(state)
        || match claude_project(state, project) {
            Some(own) => disables(own),
            None => all.is_some_and(|all| all.values().all(disables)),
        }
}

/// Compares paths and not texts, since on Windows Claude Code writes them with forward slashes.
pub fn claude_project<'a>(state: &'a Value, project: Option<&Path>) -> Option<&'a Value> {
    let mut projects = state["projects"].as_object()?.iter();
    projects.find(|(folder, _)| Some(Path::new(folder)) == project).map(|(_, state)| state)
}

fn has(names: &Value, name: &str) -> bool {
    names.as_array().is_some_and(|names| names.iter().any(|it| it == name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_project_is_found_however_its_separators_are_written() {
        let state = json!({ "projects": { "/work//shop/": { "mcpServers": {} } } });
        let find = |folder: &str| claude_project(&state, Some(Path::new(folder))).cloned();
        assert_eq!(find("/work/shop"), Some(json!({ "mcpServers": {} })));
        assert_eq!(find("/work"), None);
    }
}
