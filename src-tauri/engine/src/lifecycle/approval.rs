//! An agent's call on its way to being allowed: by the policies, or else by the person.

use std::sync::Arc;

use serde_json::json;

use super::{Effect, Machine};
use crate::model::policy::{Ruling, mention};
use crate::model::{
    Answer, Error, ErrorCode, EventKind, Fault, HeldCall, Input, InputRequest, Json, Permission,
    Policy, Question, Response, Route, RunState, Scope, Verdict, arguments_preview,
};

#[derive(Debug, Clone, Default)]
pub struct Approval {
    /// The call may not be sent yet.
    pub is_needed: bool,
    /// The policies have changed since the last judging began, or none has.
    is_due: bool,
    is_judging: bool,
}

impl Machine {
    pub(super) fn require_approval(&mut self) {
        self.approval = Approval { is_needed: true, is_due: true, is_judging: false };
    }

    pub(super) fn policies_changed(&mut self) {
        self.approval.is_due = true;
    }

    pub(super) fn advance_approval(&mut self) {
        let Approval { is_needed, is_due, is_judging } = &mut self.approval;
        if *is_needed && *is_due && !*is_judging {
            (*is_due, *is_judging) = (false, true);
            self.step.effects.push(Effect::Judge);
        }
    }

    pub(super) fn judged(&mut self, outcome: Result<Ruling, Fault>) {
        self.approval.is_judging = false;
        if !self.approval.is_needed || self.approval.is_due {
            return;
        }
        match outcome {
            Ok(Ruling::Allow(policy)) => {
                self.end_approval(Permission::Allow, "Allowed", policy.as_ref());
            }
            Ok(Ruling::Deny(policy)) => {
                self.end_approval(Permission::Deny, "Denied", policy.as_ref());
                self.deny(policy.as_ref());
            }
            Ok(Ruling::Ask(..)) if self.run.waiter().is_none() => self.abandon_held_call(),
            Ok(Ruling::Ask(policy, held)) => self.hold_call(policy, held),
            // A call that is held stays as it was asked.
            Err(_) if self.awaits_approval() => {}
            Err(fault) => self.fail(fault.error),
        }
    }

    pub(super) fn awaits_approval(&self) -> bool {
        self.run.open_inputs().any(is_approval)
    }

    pub(super) fn approval_answered(&mut self, answer: &Answer, response: &Response) {
        (self.approval.is_needed, self.run.held_call) = (false, None);
        if response.verdict() != Verdict::Accepted {
            return self.decline(answer);
        }
        let result = response.result().map(Json::value).unwrap_or_default();
        if let (Some(edited), Some(call), Some(origin)) =
            (result.get("arguments"), &mut self.run.call, &mut self.run.origin)
        {
            (call.arguments, origin.was_edited) = (Json::of(edited), true);
            self.run.arguments_preview = arguments_preview(edited);
        }
    }

    /// Ends a held call whose agent has cancelled it or gone, since nobody would get its result.
    pub(super) fn abandon_held_call(&mut self) {
        let message = "The agent stopped waiting before you decided. The call was not sent.";
        self.close(message, is_approval);
        self.settle(RunState::Cancelled, Some(Error::new(ErrorCode::NotSent, message)));
    }

    fn end_approval(&mut self, permission: Permission, verb: &str, policy: Option<&Policy>) {
        let decider = policy.map_or_else(|| "the server's setting".to_owned(), mention);
        let message = format!("{verb} by {decider}.");
        if policy.is_some() || self.awaits_approval() {
            let policy = policy.map(|it| it.id.clone());
            self.record(EventKind::Decided { permission, policy, message: message.clone() });
        }
        self.close(&message, is_approval);
        (self.approval.is_needed, self.run.held_call) = (false, None);
    }

    /// A question that is open stays, unless it shows another tool than the call would now reach.
    fn hold_call(&mut self, policy: Option<Policy>, held: Arc<HeldCall>) {
        let Some(call) = &self.run.call else { return };
        let is_shown =
            |it: &Arc<HeldCall>| it.tool == held.tool && it.tool_changes == held.tool_changes;
        if self.run.held_call.as_ref().is_some_and(is_shown) {
            return;
        }
        let (tool, arguments) = (call.tool.clone(), call.arguments.clone());
        self.close("What is known of its tool has changed, so it is asked anew.", is_approval);
        if let Some(message) = held.reason.clone() {
            let (permission, policy) = (Permission::Ask, policy.map(|it| it.id));
            self.record(EventKind::Decided { permission, policy, message });
        }
        self.run.held_call = Some(held);
        let params = Json::of(&json!({ "name": tool, "arguments": arguments.value() }));
        let request = InputRequest { question: Question::Call { tool, arguments }, params };
        self.ask(Route::Approval, Scope::Request, request);
    }

    fn deny(&mut self, policy: Option<&Policy>) {
        let tool = self.run.call.as_ref().map_or("it", |call| &call.tool);
        let denied = policy.map_or_else(|| tool.to_owned(), |it| it.conditions.to_string());
        let message = format!(
            "The user's settings in Taskwatch do not let agents call {denied}. Nothing was done."
        );
        self.fail(Error::new(ErrorCode::Refused, message));
    }

    fn decline(&mut self, answer: &Answer) {
        let mut message = "The user declined this call. Nothing was done.".to_owned();
        if let Answer::Refuse { reason } = answer
            && !reason.trim().is_empty()
        {
            message += &format!(" Their reason: {}", reason.trim());
        }
        self.settle(RunState::Cancelled, Some(Error::new(ErrorCode::Refused, message)));
    }
}

fn is_approval(input: &Input) -> bool {
    input.route == Route::Approval
}
