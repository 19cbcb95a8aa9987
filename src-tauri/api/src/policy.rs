//! What happens to an agent's call before it is sent.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{AgentKind, DiffLine, PolicyId, ServerId, Timestamp, Tool};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    #[default]
    Allow,
    Ask,
    Deny,
}

impl Permission {
    /// The same word as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// It lasts until it or its server is removed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub id: PolicyId,
    pub server: ServerId,
    pub permission: Permission,
    pub conditions: Conditions,
    pub created_at: Timestamp,
}

/// A policy matches a call when all of these hold.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    /// A glob for the tool's name.
    pub tool: Option<String>,
    pub arguments: Vec<ArgumentCondition>,
    /// The tool's own hint says that it changes nothing.
    pub read_only: bool,
    /// The agent's own name for itself, or the name that `connect` knows it by.
    pub client: Option<String>,
    /// The agent works in this folder, or below it.
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ArgumentCondition {
    /// A JSON Pointer into the arguments.
    pub pointer: String,
    pub test: ArgumentTest,
    /// The glob or the folder.
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentTest {
    Glob,
    Under,
}

/// Reads like `migrate, when /database is staging and the agent is codex`.
impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tool, arguments, read_only, client, folder } = self;
        let argument = |ArgumentCondition { pointer, test, value }: &ArgumentCondition| match test {
            ArgumentTest::Glob if value.is_empty() => format!("{pointer} is empty"),
            ArgumentTest::Glob => format!("{pointer} is {value}"),
            ArgumentTest::Under => format!("{pointer} is under {value}"),
        };
        let clauses: Vec<_> = (read_only.then(|| "it is read-only".to_owned()).into_iter())
            .chain(arguments.iter().map(argument))
            .chain(client.iter().map(|client| format!("the agent is {client}")))
            .chain(folder.iter().map(|folder| format!("the agent works in {}", folder.display())))
            .collect();
        f.write_str(tool.as_deref().unwrap_or("any tool"))?;
        if clauses.is_empty() { Ok(()) } else { write!(f, ", when {}", clauses.join(" and ")) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct PolicyView {
    #[serde(flatten)]
    pub policy: Policy,
    /// Its conditions in words.
    pub text: String,
    pub last_used_at: Option<Timestamp>,
}

/// What the person needs, beside the arguments, to decide on an agent's call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct HeldCall {
    /// `None` for a client that `connect` does not know.
    pub agent: Option<AgentKind>,
    /// `None` if the server does not list it, or cannot be reached.
    pub tool: Option<Tool>,
    /// Why it is held, unless that is the server's setting.
    pub reason: Option<String>,
    /// How the tool differs from the one that was allowed. Approving the call accepts that.
    pub tool_changes: Vec<DiffLine>,
}

/// The conditions under which a policy would allow a call, and others like it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PolicySuggestion {
    pub conditions: Conditions,
    /// The pointers of the arguments that no condition can hold to their values.
    pub unconstrained: Vec<String>,
}

/// What one more policy would have done to a tool's recent calls from agents.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PolicyTrial {
    pub calls: u32,
    pub allowed: u32,
}
