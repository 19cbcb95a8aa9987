//! One tool call, from start to outcome. A run is cloned at every step, so whatever can be large
//! in it is shared between its copies.

use std::sync::Arc;

use super::{
    Call, EndpointId, Error, ErrorCode, HeldCall, Hold, Input, Json, Kept, Origin, Outcome,
    OwnRequest, Progress, Question, RefusedQuestion, Result, Rule, RunId, RunOptions, RunState,
    ServerId, SessionId, Task, TaskReference, Timestamp, Tool, ToolHints, Waiter, Waits,
    arguments_preview,
};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Run {
    pub id: RunId,
    /// Grows with every change that anyone could see.
    pub revision: u32,
    pub target: Target,
    /// `None` for a task that something else started.
    pub call: Option<Call>,
    /// Made once, since the arguments can be large and every update shows it.
    pub arguments_preview: String,
    /// `None` for a run that the person started.
    pub origin: Option<Origin>,
    pub options: RunOptions,
    pub created_at: Timestamp,
    pub deadline_at: Option<Timestamp>,
    pub stage: Stage,
    /// The server's latest demand to repeat the call with answers.
    pub round: Option<Round>,
    /// The call came back unperformed once, and has had its one more try.
    pub retried: bool,
    pub task: Option<Task>,
    pub cancel: Option<CancelStage>,
    /// Our open request for the task's result, to be cancelled if we die with it open.
    pub hanging_request: Option<OwnRequest>,
    /// Every question so far, open or not.
    pub inputs: Vec<Input>,
    /// This is set while its approval is open. It is not saved, since no approval outlives its
    /// host.
    pub held_call: Option<Arc<HeldCall>>,
    pub hold: Option<Hold>,
    pub status_message: Option<String>,
    pub progress: Option<Progress>,
    pub last_heard_at: Option<Timestamp>,
    /// Shown beside the outcome, such as a result that does not fit its schema.
    pub warnings: Vec<String>,
    /// Whether the call may have left, as of the run's end. Older records do not say.
    pub was_sent: Option<bool>,
    pub refused_question: Option<RefusedQuestion>,
    /// Set once it has used a stdio server.
    pub kept: Option<Kept>,
    pub waits: Waits,
    /// The tool's hints as they were declared when the call was sent.
    pub tool_hints: ToolHints,
}

impl Run {
    pub fn new(
        id: RunId,
        target: Target,
        call: Option<Call>,
        options: RunOptions,
        now: Timestamp,
    ) -> Self {
        let preview = call.as_ref().map(|call| arguments_preview(&call.arguments.value()));
        Self {
            id,
            revision: 0,
            target,
            call,
            arguments_preview: preview.unwrap_or_default(),
            origin: None,
            created_at: now,
            deadline_at: options.limits.deadline.map(|span| now + span),
            options,
            stage: Stage::Unsent,
            round: None,
            retried: false,
            task: None,
            cancel: None,
            hanging_request: None,
            inputs: Vec::new(),
            held_call: None,
            hold: None,
            status_message: None,
            progress: None,
            last_heard_at: None,
            warnings: Vec::new(),
            was_sent: None,
            refused_question: None,
            kept: None,
            waits: Waits::default(),
            tool_hints: ToolHints::default(),
        }
    }

    pub fn state(&self) -> RunState {
        match &self.stage {
            Stage::Settled(outcome) => outcome.state,
            _ if self.open_inputs().next().is_some() => RunState::NeedsInput,
            _ if self.is_unsent() => RunState::Starting,
            _ => RunState::Working,
        }
    }

    /// Whether the call has certainly never reached the tool, and is still to be sent.
    pub fn is_unsent(&self) -> bool {
        self.stage == Stage::Unsent && self.round.is_none()
    }

    /// Whether it let go of a task that goes on, and may take it up again.
    pub fn has_left_task(&self) -> bool {
        self.task.is_some() && matches!(self.state(), RunState::HandedOff | RunState::Interrupted)
    }

    /// Whether it has ended here while its task could still be at work.
    pub fn can_follow_again(&self) -> bool {
        self.has_left_task() || (self.task.is_some() && self.state() == RunState::TimedOut)
    }

    pub fn needs_person(&self) -> bool {
        self.state() == RunState::NeedsInput
            || self.hold.as_ref().is_some_and(|hold| hold.reason.needs_person())
    }

    pub fn went_wrong(&self) -> bool {
        self.outcome().is_some_and(Outcome::went_wrong)
    }

    /// Whether it has ended with nobody knowing if the call was carried out.
    pub fn may_have_taken_effect(&self) -> bool {
        let Some(outcome) = self.outcome() else { return false };
        let code = outcome.error.as_ref().map(|error| error.code);
        match outcome.state {
            RunState::Interrupted | RunState::Lost | RunState::HandedOff => true,
            RunState::TimedOut => self.was_sent != Some(false),
            // A server that breaks the protocol has not said how the call went.
            RunState::Failed => self.was_sent == Some(true) && code == Some(ErrorCode::Protocol),
            _ => false,
        }
    }

    /// The whole question must be the same, since a field's title can change what yes means.
    pub fn is_covered_by(&self, rule: &Rule, question: &Question) -> bool {
        (&rule.server, &rule.endpoint) == (&self.target.server, &self.target.endpoint)
            && self.call.as_ref().is_some_and(|call| call.tool == rule.tool)
            && rule.question.is_same_as(question)
    }

    pub fn waiter(&self) -> Option<&Waiter> {
        self.origin.as_ref()?.waiter.as_ref()
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.stage {
            Stage::Settled(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// What another client needs in order to take up this run's task.
    pub fn task_reference(&self) -> Result<TaskReference> {
        let Some(task) = &self.task else {
            return Err(Error::conflict(
                "Only a task can be handed off, and this run has not become one.",
            ));
        };
        let Some(generation) = task.generation else {
            return Err(Error::conflict(
                "The server has not yet confirmed this task. Try again once it has.",
            ));
        };
        Ok(TaskReference {
            endpoint_id: self.target.endpoint.clone(),
            generation,
            task_id: task.id.clone(),
            original_operation: "tools/call".to_owned(),
        })
    }

    pub fn require_live(&self) -> Result<()> {
        match self.stage {
            Stage::Settled(_) => Err(Error::conflict("The run has already ended.")),
            _ => Ok(()),
        }
    }

    pub fn open_inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.is_open())
    }
}

/// What a run keeps of its tool's declaration, since that may change before the run ends.
#[derive(Debug, Clone, Default)]
pub(crate) struct Declared {
    pub output_schema: Option<Json>,
    pub hints: ToolHints,
}

impl Declared {
    pub fn of(tool: &Tool) -> Self {
        let hints = ToolHints { read_only: tool.read_only, destructive: tool.destructive };
        Self { output_schema: tool.output_schema.clone(), hints }
    }
}

/// Where a run's requests go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Target {
    pub server: ServerId,
    /// Kept here so that history still reads well once the server is removed.
    pub server_name: String,
    pub session: SessionId,
    pub endpoint: EndpointId,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The call, or its next round, has certainly not reached the tool.
    Unsent,
    /// The call may have reached the tool. This is committed before the call is written, so that it
    /// is never repeated unasked.
    Sending,
    Following,
    Settled(Outcome),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Round {
    pub number: u32,
    /// Opaque to us, and echoed exactly.
    pub request_state: Option<Arc<str>>,
    /// The answers only decide whether to call again, and are not sent.
    pub gate: bool,
    /// How many rounds in a row were exactly like the one before.
    pub repeats: u32,
    /// How many rounds in a row went by without the person.
    pub unattended: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CancelStage {
    Wanted,
    Acknowledged,
}

#[cfg(test)]
impl Run {
    pub fn settled_as(&self, state: RunState) -> Self {
        let (at, error, preview) = (self.created_at, None, None);
        let outcome = Outcome { state, at, error, tool_error: false, preview, unwatched: false };
        Self { revision: self.revision + 1, stage: Stage::Settled(outcome), ..self.clone() }
    }
}
