//! The parts of a run that front ends see as they are.

use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;

use super::{Error, Json, Millis, Result, Setting, TaskPreference, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub tool: String,
    pub arguments: Json,
    pub task: TaskPreference,
    /// How long to ask a legacy server to keep the task.
    pub task_ttl: Option<Millis>,
    /// As declared when the call was sent, since the tool may change before its task ends.
    pub output_schema: Option<Json>,
    /// An agent's own `_meta`, which goes to the server with the call.
    pub meta: Option<Json>,
}

impl Call {
    pub fn new(tool: String, arguments: &str) -> Result<Self> {
        let arguments = Json::parse_object(arguments, "the arguments")?;
        let task = TaskPreference::default();
        Ok(Self { tool, arguments, task, task_ttl: None, output_schema: None, meta: None })
    }
}

/// What stays with a run through every request and restart.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunOptions {
    /// Sent on top of the server's own. HTTP servers only.
    pub headers: Vec<Setting>,
    pub limits: Limits,
    /// The caller's own JSON, such as a trace id.
    pub context: Option<Json>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Limits {
    /// The longest silence on one request.
    pub timeout: Option<Millis>,
    /// The longest that the whole run may take.
    pub deadline: Option<Millis>,
}

impl Limits {
    pub fn require_positive(self) -> Result<()> {
        if [self.timeout, self.deadline].contains(&Some(Millis(0))) {
            return Err(Error::invalid(
                "A timeout or deadline must be longer than zero. Leave it out for no limit.",
            ));
        }
        Ok(())
    }

    pub fn or(self, fallback: Self) -> Self {
        Self {
            timeout: self.timeout.or(fallback.timeout),
            deadline: self.deadline.or(fallback.deadline),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub state: RunState,
    pub at: Timestamp,
    pub error: Option<Error>,
    /// The result has `isError`.
    pub tool_error: bool,
    /// The start of the result's text, or the main fields of its JSON.
    pub preview: Option<String>,
    /// The task was found ended at the first look after a restart.
    pub unwatched: bool,
}

impl Outcome {
    pub fn went_wrong(&self) -> bool {
        self.tool_error || RunState::WRONG.contains(&self.state)
    }

    /// What became of the run, to follow its name in a sentence.
    pub fn verb(&self) -> &'static str {
        match self.state {
            _ if self.tool_error => "ended with an error",
            RunState::Failed => "failed",
            RunState::Cancelled => "was cancelled",
            RunState::TimedOut => "timed out",
            RunState::Interrupted => "was interrupted",
            RunState::Lost => "was lost",
            RunState::HandedOff => "was handed off",
            _ => "completed",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Starting,
    Working,
    NeedsInput,
    Completed,
    Failed,
    Cancelled,
    TimedOut,
    Interrupted,
    Lost,
    HandedOff,
}

impl RunState {
    pub const LIVE: [Self; 3] = [Self::Starting, Self::Working, Self::NeedsInput];
    /// A run in one of these went wrong, as did one that completed with a tool error.
    pub const WRONG: [Self; 4] = [Self::Failed, Self::TimedOut, Self::Interrupted, Self::Lost];

    pub fn is_live(self) -> bool {
        Self::LIVE.contains(&self)
    }

    /// The same word as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Working => "working",
            Self::NeedsInput => "needs_input",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::TimedOut => "timed_out",
            Self::Interrupted => "interrupted",
            Self::Lost => "lost",
            Self::HandedOff => "handed_off",
        }
    }
}

/// Why nothing moves on a live run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    pub reason: HoldReason,
    pub message: String,
    pub since: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum HoldReason {
    Unreachable,
    SignInNeeded,
    MissingValue,
    AddressChanged,
    /// The server answers questions about the task with an error.
    ServerError,
}

impl HoldReason {
    /// The other holds pass by themselves.
    pub fn needs_person(self) -> bool {
        matches!(self, Self::SignInNeeded | Self::MissingValue | Self::AddressChanged)
    }
}

/// The latest question that the run may have asked, and that Taskwatch refused without asking.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct RefusedQuestion {
    pub message: String,
    /// Its owner was in doubt, so a server that is set to ask about those would have it shown.
    pub ambiguous: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Progress {
    #[specta(type = Number)]
    pub value: f64,
    #[specta(type = Option<Number>)]
    pub total: Option<f64>,
    pub message: Option<String>,
}

impl Progress {
    /// The count, and the message if there is one.
    pub fn describe(&self) -> String {
        let count = self.count();
        self.message.as_ref().map_or_else(|| count.clone(), |message| format!("{count}: {message}"))
    }

    /// Such as `62 of 100`, or `62` with no total.
    pub fn count(&self) -> String {
        let value = self.value;
        self.total.map_or_else(|| value.to_string(), |total| format!("{value} of {total}"))
    }
}
