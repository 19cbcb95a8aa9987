//! A saved way to reach an MCP server.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{AgentSettings, Limits, OAuthSettings};

/// Any text in the transport may hold `${env:NAME}`, and once saved `${secret:SLOT}` where a
/// secret was moved to the keyring. Both are filled in on connecting.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ServerSettings {
    pub name: String,
    pub transport: Transport,
    /// A dotenv file with more variables for a command, read on each launch.
    pub env_file: Option<String>,
    /// The project's folder for the person's own runs. An agent's session has the agent's folder in
    /// its place, so it is no part of the endpoint id.
    #[serde(default)]
    pub project: Option<String>,
    /// The folders that answer a request for roots without asking.
    pub roots: Vec<PathBuf>,
    /// The files and folders whose changes restart a command.
    #[serde(default)]
    pub watch: Vec<PathBuf>,
    /// Tells apart accounts that share an address.
    pub tenant: Option<String>,
    pub protocol: ProtocolChoice,
    pub on_ambiguous: OnAmbiguous,
    /// For runs that set none of their own.
    pub limits: Limits,
    pub oauth: OAuthSettings,
    pub agents: AgentSettings,
}

impl ServerSettings {
    pub fn new(name: impl Into<String>, transport: Transport) -> Self {
        Self {
            name: name.into(),
            transport,
            env_file: None,
            project: None,
            roots: Vec::new(),
            watch: Vec::new(),
            tenant: None,
            protocol: ProtocolChoice::default(),
            on_ambiguous: OnAmbiguous::default(),
            limits: Limits::default(),
            oauth: OAuthSettings::default(),
            agents: AgentSettings::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Transport {
    Stdio {
        command: String,
        args: Vec<String>,
        env: Vec<Setting>,
        cwd: Option<String>,
    },
    Http {
        url: String,
        headers: Vec<Setting>,
    },
    /// The server built into Taskwatch, wherever the binary now is.
    Sample,
}

/// A header or an environment variable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Setting {
    pub name: String,
    pub value: String,
    /// Keep the value in the keyring even if its name does not look like a secret's.
    pub secret: bool,
}

impl Setting {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into(), secret: false }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ProtocolChoice {
    #[default]
    Auto,
    Modern,
    Legacy,
    /// Legacy, over the HTTP+SSE transport of 2024. `Auto` finds that too.
    Sse,
}

/// What to do with a question that several runs, or none, could own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum OnAmbiguous {
    #[default]
    Refuse,
    Ask,
}

/// What a restart or a stop does about the server's live runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum LiveRuns {
    /// It is refused with a `conflict` that names them.
    Refuse,
    /// Their process stays until they have ended.
    Finish,
    Interrupt,
}
