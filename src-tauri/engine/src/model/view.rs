//! What front ends are shown, and how they hear of changes.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::{
    Call, Delivery, EndpointId, Hold, Input, InputId, Json, Library, ListChange, Origin, Outcome,
    Progress, Question, RefusedQuestion, Run, RunId, RunOptions, RunState, Scope, ServerId,
    ServerSettings, SignIn, Stage, Task, TaskHome, TaskId, Timestamp, one_line,
};

/// One message of the change feed. The first, number 0, is a snapshot: every server, live run
/// and open input. Later ones hold only what changed. History is read with `ListRuns`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    pub number: u32,
    /// All of them, when any changed.
    pub servers: Option<Vec<ServerView>>,
    pub runs: Vec<RunSummary>,
    pub opened: Vec<InputView>,
    pub closed: Vec<ClosedInput>,
    /// All of it, when any of it changed.
    pub library: Option<Arc<Library>>,
    pub list_changes: Vec<ListChange>,
    pub overview: Overview,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub total_runs: u32,
    /// Grows when runs are deleted, so that a list of them is read again.
    pub deletions: u32,
    pub resumed: Resumed,
    /// Why nothing can be saved, while that is so.
    pub storage_problem: Option<String>,
}

/// What became of the runs that were live when Taskwatch last stopped. One that goes on and
/// ends later is no longer counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Resumed {
    pub live: u32,
    pub finished: u32,
    pub lost: u32,
    /// Calls that could not be taken up again.
    pub interrupted: u32,
}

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
    /// `None` once it has settled.
    pub on_quit: Option<QuitEffect>,
    pub outcome: Option<Outcome>,
    /// It has an open input, or a hold that only the person can end.
    pub needs_person: bool,
    /// It has ended, and nobody knows whether the call was carried out.
    pub may_have_taken_effect: bool,
    /// It has ended, and the call certainly never reached the tool.
    pub never_sent: bool,
    pub can_follow_again: bool,
    pub refused_question: Option<RefusedQuestion>,
}

/// What quitting now would do to a live run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum QuitEffect {
    Resumes,
    ProbablyLost,
    Interrupted,
    NotSent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunDetail {
    pub summary: RunSummary,
    pub call: Option<Call>,
    pub options: RunOptions,
    pub task: Option<Task>,
    pub deadline_at: Option<Timestamp>,
    pub last_heard_at: Option<Timestamp>,
    pub warnings: Vec<String>,
}

impl Run {
    pub fn summary(&self) -> RunSummary {
        let call = self.call.as_ref();
        RunSummary {
            id: self.id.clone(),
            revision: self.revision,
            server_id: self.target.server.clone(),
            server: self.target.server_name.clone(),
            tool: call.map(|call| call.tool.clone()),
            arguments_preview: call.map(|call| preview(&call.arguments)).unwrap_or_default(),
            origin: self.origin.clone(),
            state: self.state(),
            created_at: self.created_at,
            task_id: self.task.as_ref().map(|task| task.id.clone()),
            status_message: self.status_message.clone(),
            progress: self.progress.clone(),
            hold: self.hold.clone(),
            cancel_requested: self.cancel.is_some(),
            on_quit: self.on_quit(),
            outcome: self.outcome().cloned(),
            needs_person: self.needs_person(),
            may_have_taken_effect: self.may_have_taken_effect(),
            never_sent: self.outcome().is_some() && self.was_sent == Some(false),
            can_follow_again: self.can_follow_again(),
            refused_question: self.refused_question.clone(),
        }
    }

    pub fn detail(&self) -> RunDetail {
        RunDetail {
            summary: self.summary(),
            call: self.call.clone(),
            options: self.options.clone(),
            task: self.task.clone(),
            deadline_at: self.deadline_at,
            last_heard_at: self.last_heard_at,
            warnings: self.warnings.clone(),
        }
    }

    pub fn input_view(&self, input: &Input) -> InputView {
        InputView {
            id: input.id.clone(),
            run: Some(self.id.clone()),
            candidates: Vec::new(),
            server_id: self.target.server.clone(),
            server: self.target.server_name.clone(),
            asked_at: input.asked_at,
            scope: input.route.delivery().map(|_| input.scope),
            delivery: input.route.delivery(),
            question: input.request.question.clone(),
            request: input.request.params.clone(),
            context: self.options.context.clone(),
        }
    }

    fn on_quit(&self) -> Option<QuitEffect> {
        let in_process = self.task.as_ref().is_some_and(|task| task.home == TaskHome::Process);
        Some(match self.stage {
            Stage::Settled(_) => return None,
            Stage::Unsent if self.round.is_none() => QuitEffect::NotSent,
            Stage::Sending => QuitEffect::Interrupted,
            Stage::Following if in_process => QuitEffect::ProbablyLost,
            Stage::Unsent | Stage::Following => QuitEffect::Resumes,
        })
    }
}

fn preview(arguments: &Json) -> String {
    let Value::Object(fields) = arguments.value() else { return String::new() };
    let shown = fields.iter().take(6).map(|(name, value)| match value {
        Value::String(text) => format!("{name} {}", one_line(text, 60)),
        other => format!("{name} {}", one_line(&other.to_string(), 60)),
    });
    one_line(&shown.collect::<Vec<_>>().join(", "), 160)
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
    pub server_id: ServerId,
    pub server: String,
    pub asked_at: Timestamp,
    /// `None` for the approval of a call, as is the delivery.
    pub scope: Option<Scope>,
    pub delivery: Option<Delivery>,
    pub question: Question,
    /// The params as the server sent them.
    pub request: Json,
    pub context: Option<Json>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ClosedInput {
    pub id: InputId,
    /// Why it was withdrawn, as a sentence. `None` if it was answered.
    pub withdrawn: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ServerView {
    pub id: ServerId,
    /// With placeholders, never secrets. Saving them back unchanged keeps the secrets.
    pub settings: ServerSettings,
    pub endpoint: EndpointId,
    pub status: ServerStatus,
    pub sign_in: SignIn,
    /// It asked for roots and none are saved.
    pub wants_roots: bool,
    /// Saved roots that are no longer folders, and are left out of answers.
    pub missing_roots: Vec<PathBuf>,
    /// The latest few since Taskwatch started, oldest first.
    pub problems: Vec<ServerProblem>,
    /// Grows when the server says that its tools changed.
    pub tools_revision: u32,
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
