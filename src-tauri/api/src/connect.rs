//! Routing an agent's servers through the proxy, and undoing that. Nothing here holds a secret.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{AgentKind, DiffLine, Permission, RunSummary};

/// The variables that say where agents keep their settings.
pub const PLACE_VARIABLES: [&str; 8] = [
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "XDG_CONFIG_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
];

/// Where one agent keeps the user's servers, or a project's. The files need not exist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct AgentFiles {
    pub agent: AgentKind,
    pub project: Option<PathBuf>,
    pub servers: Vec<PathBuf>,
    /// The file that says which tools need no approval, where that is another one.
    pub permissions: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum AgentChange {
    /// With no `calls`, a saved server keeps its setting and a new one allows.
    Connect {
        calls: Option<Permission>,
    },
    Disconnect,
}

/// All that a change would do, or has done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AgentPlan {
    /// Changes with the files and the saved servers, so that only what was shown is done.
    pub key: String,
    pub changes_anything: bool,
    pub entries: Vec<PlannedEntry>,
    pub files: Vec<FileChange>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PlannedEntry {
    /// Its name in the agent's file, which stays.
    pub name: String,
    /// The name of its server in Taskwatch.
    pub server: Option<String>,
    pub status: EntryStatus,
    /// For one that is left, the first is the reason.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum EntryStatus {
    /// This change routes it through the proxy.
    Routed,
    /// It was routed already.
    Connected,
    Restored,
    Left,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct FileChange {
    pub path: PathBuf,
    pub lines: Vec<DiffLine>,
    /// Where the file is kept as it would be without Taskwatch.
    pub backup: Option<PathBuf>,
}

/// An agent's settings as they are now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AgentSetup {
    pub files: AgentFiles,
    pub title: String,
    /// Those of its files of servers that exist.
    pub found: Vec<PathBuf>,
    /// Why they cannot be read.
    pub problem: Option<String>,
    /// `connect` has changed them, and `disconnect` would have something to undo.
    pub is_connected: bool,
    pub entries: Vec<AgentEntry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AgentEntry {
    pub name: String,
    /// The server that it starts the proxy for. That may have been removed since.
    pub server: Option<String>,
    /// It goes around Taskwatch, and `connect` would try to route it.
    pub is_offered: bool,
    /// Taskwatch has switched off the agent's own prompt for it.
    pub prompt_is_off: bool,
}

/// What the agents of one name are doing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AgentActivity {
    pub client: String,
    pub agent: Option<AgentKind>,
    pub folders: Vec<FolderSessions>,
    pub last_call: Option<RunSummary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct FolderSessions {
    pub folder: PathBuf,
    /// The server of each live session.
    pub servers: Vec<String>,
}

/// How an agent starts the proxy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ProxyLaunch {
    pub command: PathBuf,
    /// The data folder, where the proxy would not find it by itself.
    pub home: Option<PathBuf>,
}
