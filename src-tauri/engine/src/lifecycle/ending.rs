//! Every way in which a run ends, or is taken up again.

use serde_json::Value;

use super::{Effect, Happening, Machine};
use crate::model::{
    CallReply, Error, ErrorCode, EventKind, Formats, InputStatus, Json, KeeperId, Notice, Outcome,
    Result, Route, RunState, Stage, Timestamp, check, gist, require_none,
};

const PREVIEW_LENGTH: usize = 200;

impl Machine {
    pub(super) fn complete(&mut self, result: Json) {
        let value = result.abridged();
        let tool_error = value["isError"] == true;
        let schema = self.run.call.as_ref().and_then(|call| call.output_schema.as_ref());
        if let Some(schema) = schema.filter(|_| !tool_error) {
            self.run.warnings.extend(misfit(schema, &result.value()));
        }
        self.heard();
        self.step.result = Some(result);
        self.settle(RunState::Completed, None);
        if let Stage::Settled(outcome) = &mut self.run.stage {
            outcome.at = self.task.ended_unwatched.unwrap_or(outcome.at);
            outcome.tool_error = tool_error;
            outcome.preview = preview(&value);
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.settle(RunState::Failed, Some(error));
    }

    /// Fails the run for a task that cannot be served, and asks the server to stop it.
    pub(super) fn abort(&mut self, cause: String) {
        self.fail(Error::protocol(format!("{cause} Taskwatch asked the server to cancel it.")));
        self.step.effects.push(Effect::CancelTask);
    }

    pub(super) fn cancel(&mut self) {
        match self.run.stage {
            Stage::Following => self.request_cancel(),
            _ => self.settle(RunState::Cancelled, None),
        }
    }

    pub(super) fn stop_waiting(&mut self) {
        if self.run.stage == Stage::Unsent {
            return self.settle(RunState::Cancelled, None);
        }
        let message = "You stopped waiting. The work may still go on and take effect.";
        self.stop_following(
            RunState::Interrupted,
            Some(Error::new(ErrorCode::Interrupted, message)),
        );
    }

    /// A task is left at work with its questions, so that it can be followed again.
    pub(super) fn crashed(&mut self) {
        let (state, effect) = match &self.run.task {
            Some(_) => (RunState::Interrupted, "Its task may go on, and can be followed again."),
            None if self.run.is_unsent() => (RunState::Failed, "The call was not sent."),
            None => (RunState::Interrupted, "The call may have taken effect."),
        };
        let message = format!(
            "Taskwatch failed while it handled this run, and its log has the cause. {effect}"
        );
        self.stop_following(state, Some(Error::new(ErrorCode::Internal, message)));
    }

    pub(super) fn hand_off(&mut self) -> Result<()> {
        self.run.task_reference()?;
        self.stop_following(RunState::HandedOff, None);
        Ok(())
    }

    /// Ends the run and leaves its task's questions unanswered, for whoever follows it next.
    fn stop_following(&mut self, state: RunState, error: Option<Error>) {
        let open: Vec<_> = self.run.open_inputs().map(|input| input.id.clone()).collect();
        let (is_task, cancel) = (self.run.task.is_some(), self.run.cancel);
        self.settle(state, error);
        if !is_task {
            return;
        }
        self.step.effects.clear();
        for input in self.run.inputs.iter_mut().filter(|input| open.contains(&input.id)) {
            input.status = InputStatus::LeftOpen;
        }
        if cancel.is_some() && state == RunState::Interrupted {
            self.step.effects.push(Effect::CancelTask);
        }
    }

    pub(super) fn time_out(&mut self) {
        let limit = self.run.options.limits.timeout.unwrap_or_default();
        self.expire(format!("The timeout of {limit} passed"));
    }

    pub(super) fn miss_deadline(&mut self) {
        let limit = self.run.options.limits.deadline.unwrap_or_default();
        self.expire(format!("The deadline of {limit} passed"));
    }

    fn expire(&mut self, lead: String) {
        let awaited = match self.run.stage {
            _ if self.awaits_approval() => "the call to be approved",
            _ if self.is_asking() => "an answer to the server's question",
            Stage::Unsent => "a connection to the server",
            Stage::Sending => "the reply to the call",
            _ => "the task to finish",
        };
        let heard = match self.run.last_heard_at {
            Some(at) => {
                format!("The server was last heard from {} before.", self.now.wall.since(at))
            }
            None => "The server had said nothing about this run.".to_owned(),
        };
        let effect = if self.run.is_unsent() {
            "The call was not sent."
        } else {
            "The work may still take effect."
        };
        let message = format!("{lead} while waiting for {awaited}. {heard} {effect}");
        self.settle(RunState::TimedOut, Some(Error::new(ErrorCode::TimedOut, message)));
        if self.run.task.is_some() {
            self.step.effects.push(Effect::CancelTask);
        }
    }

    pub(super) fn settle(&mut self, state: RunState, error: Option<Error>) {
        // Whatever has not begun never will: a call not yet written is never written.
        self.step.effects.clear();
        let dismissals = self.run.open_inputs().filter_map(|input| match &input.route {
            Route::Peer(peer) => Some(Effect::Respond {
                peer: peer.clone(),
                response: input.request.question.dismiss(),
            }),
            _ => None,
        });
        self.step.effects.extend(dismissals);
        let reason = match state {
            RunState::Cancelled => "The run was cancelled.",
            RunState::HandedOff => "The run was handed off.",
            RunState::TimedOut => "The run timed out.",
            _ => "The run has ended.",
        };
        self.close(reason, |input| input.is_open());
        self.run.hold = None;
        self.run.cancel = None;
        self.run.was_sent = Some(!self.run.is_unsent());
        self.run.stage = Stage::Settled(Outcome {
            state,
            at: self.now.wall,
            error,
            tool_error: false,
            preview: None,
            unwatched: self.unseen,
        });
        self.record(EventKind::Settled { state });
    }

    /// Nothing changes a settled run's outcome, but work that nobody watches must be stopped.
    pub(super) fn observe_late(&mut self, happening: Happening) {
        match happening {
            Happening::Replied(Ok(CallReply::Task(report)))
            | Happening::Noticed(Notice::Task(report))
                if self.run.task.is_none() =>
            {
                self.note_task(&report);
                if !report.status.is_final() {
                    self.record(EventKind::CancelRequested);
                    self.step.effects.push(Effect::CancelTask);
                }
            }
            Happening::Noticed(Notice::Asked { peer, scope, request }) => {
                self.asked_late(peer, scope, request);
            }
            _ => {}
        }
    }

    /// `keeper` is the run's, if its server is still running.
    pub(super) fn recover(&mut self, unwatched_since: Timestamp, keeper: Option<&KeeperId>) {
        self.close_conversations(|conversation| {
            !conversation.rejoinable && keeper.is_none_or(|it| it.as_str() != conversation.key)
        });
        if keeper.is_none() {
            self.run.kept = None;
        }
        match self.run.stage {
            Stage::Sending if keeper.is_some() => self.resume_call(unwatched_since),
            Stage::Sending => {
                self.now.wall = unwatched_since;
                self.interrupt("Taskwatch was closed while it waited.");
            }
            Stage::Unsent if self.run.round.is_none() => {
                self.now.wall = unwatched_since;
                let message = "Taskwatch was closed before the call was sent. Nothing was done.";
                self.fail(Error::new(ErrorCode::NotSent, message));
            }
            Stage::Unsent | Stage::Following => {
                self.record(EventKind::Resumed { unwatched_since });
                self.rejoin_task();
            }
            Stage::Settled(_) => {}
        }
    }

    pub(super) fn take_up_task(&mut self) {
        let Some(task_id) = self.run.task.as_ref().map(|task| task.id.clone()) else { return };
        self.run.stage = Stage::Following;
        self.record(EventKind::Attached { task_id });
        self.rejoin_task();
        // A server sends a peer request only once, so it is asked again from our own record.
        for index in 0..self.run.inputs.len() {
            let input = &mut self.run.inputs[index];
            if input.status == InputStatus::LeftOpen && matches!(input.route, Route::Peer(_)) {
                input.status = InputStatus::Withdrawn;
                let (route, scope, request) =
                    (input.route.clone(), input.scope, input.request.clone());
                self.ask(route, scope, request);
            }
        }
    }
}

fn misfit(schema: &Json, result: &Value) -> Option<String> {
    let Some(content) = result.get("structuredContent") else {
        return Some(
            "The tool declares an output schema, but its result has no structured content.".into(),
        );
    };
    let lead = "The result does not fit the tool's output schema";
    check(schema, content, Formats::Ignore)
        .and_then(|problems| require_none(&problems, lead))
        .err()
        .map(|error| error.message)
}

fn preview(result: &Value) -> Option<String> {
    let mut blocks = result["content"].as_array().into_iter().flatten();
    match blocks.find_map(|block| block["text"].as_str()) {
        Some(text) => Some(gist(text, PREVIEW_LENGTH)),
        None => {
            let fields = result.get("structuredContent").filter(|it| it.is_object())?;
            Some(gist(&fields.to_string(), PREVIEW_LENGTH))
        }
    }
}
