//! Durable work on a server.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{EndpointId, Millis, TaskId, Timestamp};

/// A run's task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub id: TaskId,
    /// Unknown until the server has been asked about a task that was attached by its id.
    pub generation: Option<Generation>,
    /// When the server may forget it.
    pub expires_at: Option<Timestamp>,
    pub poll_interval: Option<Millis>,
    pub home: TaskHome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "lowercase")]
pub enum Generation {
    V1,
    V2,
}

/// What a task probably cannot outlive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskHome {
    /// Only the server's own storage.
    Server,
    /// A session on the server, which Taskwatch can rejoin and other clients cannot.
    Session,
    /// A child process of Taskwatch, or a session that ends with its connection.
    Process,
}

/// All that another client needs to take a task up. The shape is `SerializedTaskReference` of
/// the npm package `@modelcontextprotocol/ext-tasks`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TaskReference {
    pub endpoint_id: EndpointId,
    pub generation: Generation,
    pub task_id: TaskId,
    pub original_operation: String,
}

/// One entry of a server's own list of tasks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ListedTask {
    pub id: TaskId,
    pub status: String,
    pub status_message: Option<String>,
    pub created_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskPreference {
    /// Make a task wherever that is possible.
    #[default]
    Prefer,
    /// Make a task only where the tool needs one.
    Allow,
    Require,
    Forbid,
}
