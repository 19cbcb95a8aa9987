//! The coding agents that Taskwatch can connect.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum AgentKind {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Gemini,
    Opencode,
    Vscode,
}

impl AgentKind {
    pub const ALL: [Self; 7] = [
        Self::ClaudeCode,
        Self::ClaudeDesktop,
        Self::Codex,
        Self::Cursor,
        Self::Gemini,
        Self::Opencode,
        Self::Vscode,
    ];

    /// The same word as in JSON.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }

    /// The agent that introduces itself to a server as `client`.
    pub fn of_client(client: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| client.starts_with(kind.names().2))
    }

    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::ClaudeCode => ("claude-code", "Claude Code", "claude-code"),
            Self::ClaudeDesktop => ("claude-desktop", "Claude Desktop", "claude-ai"),
            Self::Codex => ("codex", "Codex", "codex-mcp-client"),
            Self::Cursor => ("cursor", "Cursor", "cursor-vscode"),
            Self::Gemini => ("gemini", "Gemini CLI", "gemini-cli"),
            Self::Opencode => ("opencode", "opencode", "opencode"),
            Self::Vscode => ("vscode", "VS Code", "Visual Studio Code"),
        }
    }
}
