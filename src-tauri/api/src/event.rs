//! What happened, in order. Timelines and logs are derived from these.

use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;

use super::{
    HoldReason, InputId, Permission, PolicyId, Progress, Question, Response, RuleId, RunState,
    TaskId, Timestamp,
};

/// An event's place among all events.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Seq(#[specta(type = Number)] pub i64);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Event {
    pub seq: Seq,
    pub at: Timestamp,
    /// It belongs to the server as a whole rather than to one run, as stderr does.
    pub shared: bool,
    pub kind: EventKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum EventKind {
    /// A policy decided on an agent's call, or the server's setting did on one that was held.
    Decided {
        permission: Permission,
        policy: Option<PolicyId>,
        message: String,
    },
    /// The call went out. Rounds after 0 carry answers.
    Sent {
        round: u32,
    },
    /// The server refused the call unperformed, so it may be sent once more.
    Refused {
        message: String,
    },
    TaskCreated {
        task_id: TaskId,
    },
    /// The person asked to follow this task.
    Attached {
        task_id: TaskId,
    },
    Status {
        message: String,
    },
    /// `merged` counts the updates before this one that were not recorded.
    Progress {
        progress: Progress,
        merged: u32,
    },
    Asked {
        input: InputId,
        question: Question,
    },
    Answered {
        input: InputId,
        by: Answerer,
        rule: Option<RuleId>,
        response: Response,
    },
    Withdrawn {
        input: InputId,
        reason: String,
    },
    /// The server asked for roots on its own behalf during the run, and got the standing ones.
    RootsGiven {
        response: Response,
    },
    Held {
        reason: HoldReason,
        message: String,
    },
    /// The hold is over.
    Released,
    /// Taskwatch took the run up again after not running.
    Resumed {
        unwatched_since: Timestamp,
    },
    CancelRequested,
    /// The agent cancelled or went away, and the run goes on without it.
    AgentStoppedWaiting,
    /// The agent made the same call again, and gets this run's outcome.
    AgentJoined,
    Problem {
        message: String,
    },
    Settled {
        state: RunState,
    },
    Log {
        line: LogLine,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Answerer {
    Person,
    SavedRoots,
    /// The roots of the agent that made the call.
    AgentRoots,
    Rule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct LogLine {
    pub source: LogSource,
    /// A syslog level, such as `info` or `error`, where the server gave one.
    pub level: Option<String>,
    pub logger: Option<String>,
    pub text: String,
}

impl LogLine {
    pub fn plain(source: LogSource, text: impl Into<String>) -> Self {
        Self { source, level: None, logger: None, text: text.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum LogSource {
    /// The protocol's own log messages.
    Server,
    Stderr,
    /// What the server printed between its frames.
    Stdout,
    /// Taskwatch's notes about the session.
    Taskwatch,
}
