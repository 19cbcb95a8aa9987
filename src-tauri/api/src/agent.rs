//! A coding agent that calls a server's tools through `taskwatch proxy`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Json, Permission, RunId, SessionId};

/// The requests that are passed on as they are. A call is not among them, so that none gets past
/// its approval and its record.
pub const RELAYED_METHODS: [&str; 7] = [
    "tools/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "prompts/list",
    "prompts/get",
    "completion/complete",
];

/// One proxy, as its session saves it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Agent {
    /// The client's own name for itself.
    pub client: String,
    /// Where a server that has no working folder of its own is started.
    pub folder: PathBuf,
    /// The client's roots, for a server that has none saved.
    pub roots: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct AgentCall {
    /// For the run, unless the call joins an earlier one. The same id again gives the same run.
    pub id: RunId,
    pub session: SessionId,
    pub tool: String,
    /// A JSON object, as text.
    pub arguments: String,
    /// The call's `_meta`. What is not the protocol's own goes on to the server.
    pub meta: Option<Json>,
}

/// The agent behind a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub client: String,
    pub folder: String,
    /// From the call's W3C `traceparent`. The whole trace context is the run's context.
    pub trace_id: Option<String>,
    /// `None` once the agent has stopped waiting.
    pub waiter: Option<Waiter>,
    /// The person changed the call's arguments before approving it.
    pub was_edited: bool,
}

/// The agent's call that is to get a run's outcome.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Waiter {
    pub session: SessionId,
    pub call: RunId,
}

/// An agent that has runs in the history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct KnownAgent {
    pub client: String,
    pub folder: String,
}

/// What agents may do with a server. The person's own runs are never held.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AgentSettings {
    /// For the calls that no policy matches.
    pub calls: Permission,
    /// Whether an agent's cancel stops a task too. Agents also cancel when their timer runs out.
    pub cancel_tasks: bool,
    #[serde(default)]
    #[specta(skip)]
    pub tools: Retired,
}

/// A field that says nothing any more. A proxy from before an upgrade still demands it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retired {}

/// The server of an agent's session says that one of its lists has changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ListChange {
    pub session: SessionId,
    pub list: ListKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ListKind {
    Tools,
    Resources,
    Prompts,
}

impl ListKind {
    pub const ALL: [Self; 3] = [Self::Tools, Self::Resources, Self::Prompts];

    /// The name of its capability.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources => "resources",
            Self::Prompts => "prompts",
        }
    }
}

/// What a server says about itself, the same for every protocol revision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Introduction {
    pub capabilities: Json,
    /// Its name and version.
    pub info: Option<Json>,
    pub instructions: Option<String>,
}
