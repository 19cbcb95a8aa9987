//! What front ends are shown of runs, inputs and servers.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{
    Call, Delivery, EndpointId, HeldCall, Hold, InputId, Json, Millis, Origin, Outcome, Progress,
    Property, Question, RefusedQuestion, RunId, RunOptions, RunState, Scope, ServerId,
    ServerSettings, SignIn, Task, TaskId, Timestamp, ToolHints,
};

/// A run as a list shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: RunId,
    /// Of two copies of a run, the one with the higher revision is newer.
    pub revision: u32,
    pub server_id: ServerId,
    pub server: String,
    /// `None` for a task that something else started.
    pub tool: Option<String>,
    /// Such as `table orders, since 2026-01-01`.
    pub arguments_preview: String,
    /// `None` for a run that the person started.
    pub origin: Option<Origin>,
    pub state: RunState,
    pub created_at: Timestamp,
    pub task_id: Option<TaskId>,
    pub status_message: Option<String>,
    pub progress: Option<Progress>,
    pub hold: Option<Hold>,
    pub cancel_requested: bool,
    /// What a quit that ends all work would do to it. `None` once it has settled.
    pub on_quit: Option<QuitEffect>,
    /// Its work is in a stdio server that goes on through a crash, and through a quit that keeps work.
    pub can_be_kept: bool,
    pub outcome: Option<Outcome>,
    /// It has an open input, or a hold that only the person can end.
    pub needs_person: bool,
    /// For how long it has needed the person, without a wait that is still going on.
    pub waited: Millis,
    pub went_wrong: bool,
    /// It has ended, and nobody knows whether the call was carried out.
    pub may_have_taken_effect: bool,
    /// It has ended, and the call certainly never reached the tool.
    pub never_sent: bool,
    pub refused_question: Option<RefusedQuestion>,
    /// What is happening now, or how it ended, in one line and without the state's name.
    pub activity: Option<String>,
    /// All that a front end may offer to do to it.
    pub actions: Vec<RunAction>,
}

/// Something that the person can do to a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum RunAction {
    Cancel,
    /// End it here, where the server does not move it on.
    StopWaiting,
    HandOff,
    AcceptNewAddress,
    FollowAgain,
    RunAgain,
    /// Keep its call, as a saved call or a command line.
    SaveCall,
    Delete,
}

/// What a quit does to the stdio servers that hold work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Quit {
    #[default]
    EndWork,
    KeepWork,
}

impl Quit {
    pub fn ends_work(&self) -> bool {
        *self == Self::EndWork
    }
}

/// What a quit that ends all work would do to a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum QuitEffect {
    Resumes,
    ProbablyLost,
    Interrupted,
    NotSent,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct QuitPreview {
    /// Oldest first. A task that was handed off is among them while its process runs here. So is a
    /// call between two rounds, which resumes but may need the process that asked.
    pub harmed: Vec<HarmedRun>,
    /// How many live runs would go on at the next start.
    pub resuming: u32,
    /// For how long work that is kept goes on with no host.
    pub kept_for: Millis,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct HarmedRun {
    pub run: RunSummary,
    pub effect: QuitEffect,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunDetail {
    pub summary: RunSummary,
    pub call: Option<Call>,
    /// What the agent asked for, if the person changed that.
    pub original_arguments: Option<Json>,
    pub options: RunOptions,
    pub task: Option<Task>,
    pub deadline_at: Option<Timestamp>,
    pub last_heard_at: Option<Timestamp>,
    pub warnings: Vec<String>,
    /// What has happened to the run and could not be saved yet, and why, as a sentence.
    pub unsaved: Option<String>,
    /// It went wrong in a way that the legacy protocol would mend. This says so, as a sentence.
    pub protocol_advice: Option<String>,
}

/// An open input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct InputView {
    pub id: InputId,
    /// `None` when no single run owns it.
    pub run: Option<RunId>,
    /// The runs that could own it, when `run` is `None`.
    pub candidates: Vec<RunId>,
    /// What the person was reading when that raised the question, such as `the prompt review`.
    pub reading: Option<String>,
    pub server_id: ServerId,
    pub server: String,
    pub asked_at: Timestamp,
    /// `None` for the approval of a call, as is the delivery.
    pub scope: Option<Scope>,
    pub delivery: Option<Delivery>,
    pub question: Question,
    /// The agent behind its run.
    pub origin: Option<Origin>,
    /// This is set only for the approval of a call.
    pub held_call: Option<Arc<HeldCall>>,
    /// The hints of its run's tool, as they were when the call was sent.
    pub tool_hints: ToolHints,
    /// The question on one line.
    pub headline: String,
    /// The fields of its form. Other kinds of question have none.
    pub fields: Vec<Property>,
    /// Its answer can become a rule.
    pub can_be_remembered: bool,
    /// The params as the server sent them.
    pub request: Json,
    pub context: Option<Json>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ServerView {
    pub id: ServerId,
    /// With placeholders, never secrets. Saving them back unchanged keeps the secrets.
    pub settings: ServerSettings,
    pub endpoint: EndpointId,
    pub status: ServerStatus,
    /// Since when its process has run, or its connection has been open.
    pub connected_at: Option<Timestamp>,
    /// It was stopped, and no page may start it just by looking.
    pub is_stopped: bool,
    pub sign_in: SignIn,
    /// It asked for roots and none are saved.
    pub wants_roots: bool,
    /// Saved roots that are no longer folders, and are left out of answers.
    pub missing_roots: Vec<PathBuf>,
    /// The latest few since Taskwatch started, oldest first.
    pub problems: Vec<ServerProblem>,
    /// Grows when the server says that its tools changed.
    pub tools_revision: u32,
    /// Grows when it says so of its resources or prompts.
    pub offers_revision: u32,
    /// Grows with its log.
    pub log_revision: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ServerStatus {
    Idle,
    Connecting,
    Connected { protocol: String, software: Option<String>, capabilities: Vec<String> },
    Failed { message: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ServerProblem {
    pub at: Timestamp,
    pub message: String,
}
