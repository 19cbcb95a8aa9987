//! A run that an agent asked for: its approval, and whether the agent still waits for it.

use serde_json::json;

use super::Machine;
use crate::model::{
    Answer, Error, ErrorCode, EventKind, InputRequest, Json, Permission, Question, Route, RunState,
    Scope, SessionId, Waiter,
};

impl Machine {
    pub(super) fn admit(&mut self, permission: Permission) {
        let Some(call) = &self.run.call else { return };
        let (tool, arguments) = (call.tool.clone(), call.arguments.clone());
        match permission {
            Permission::Allow => {}
            Permission::Ask => {
                let params = Json::of(&json!({ "name": tool, "arguments": arguments.value() }));
                let request = InputRequest { question: Question::Call { tool, arguments }, params };
                self.ask(Route::Approval, Scope::Request, request);
            }
            Permission::Deny => {
                let message = format!(
                    "The user's settings in Taskwatch do not let agents call {tool}. Nothing was done."
                );
                self.fail(Error::new(ErrorCode::Refused, message));
            }
        }
    }

    pub(super) fn awaits_approval(&self) -> bool {
        self.run.open_inputs().any(|input| input.route == Route::Approval)
    }

    pub(super) fn refuse_call(&mut self, answer: &Answer) {
        let mut message = "The user declined this call. Nothing was done.".to_owned();
        if let Answer::Refuse { reason } = answer
            && !reason.trim().is_empty()
        {
            message += &format!(" Their reason: {}", reason.trim());
        }
        self.settle(RunState::Cancelled, Some(Error::new(ErrorCode::Refused, message)));
    }

    /// A task that ended as the cancel came is marked too, since the agent never got its result.
    pub(super) fn agent_cancelled(&mut self, stops_task: bool) {
        if self.run.task.is_some() && !stops_task {
            self.go_on_without_agent();
        } else if !self.is_settled() {
            self.cancel();
        }
    }

    pub(super) fn agent_left(&mut self, session: &SessionId) {
        if self.is_settled() || self.run.waiter().is_none_or(|waiter| waiter.session != *session) {
            return;
        }
        self.go_on_without_agent();
        if self.awaits_approval() {
            self.cancel();
        }
    }

    pub(super) fn agent_joined(&mut self, waiter: Waiter) {
        if let Some(origin) = &mut self.run.origin {
            origin.waiter = Some(waiter);
            self.record(EventKind::AgentJoined);
        }
    }

    fn go_on_without_agent(&mut self) {
        if self.run.origin.as_mut().and_then(|origin| origin.waiter.take()).is_some() {
            self.record(EventKind::AgentStoppedWaiting);
        }
    }
}
