//! The call and its rounds: from saved to sent to answered, and never sent twice.

use super::pace::Retry;
use super::{Effect, Machine};
use crate::model::{
    CallReply, Declared, Error, ErrorCode, EventKind, Fault, FaultKind, Input, InputStatus, Json,
    Millis, Questions, Round, Route, RunState, Scope, Stage, TaskPreference,
};

const MOST_REPEATED_ROUNDS: u32 = 3;
const MOST_UNATTENDED_ROUNDS: u32 = 100;
/// Each round that needs nobody waits this much longer than the one before.
const UNATTENDED_PAUSE: Millis = Millis(20);

#[derive(Debug, Clone, Default)]
pub struct Calling {
    pub retry: Retry,
    /// Nothing has changed since the call went out. Sending the same credentials again after a
    /// refusal would waste the one retry.
    pub awaits_change: bool,
    preparing: bool,
    silent_since: Millis,
}

impl Machine {
    pub(super) fn advance_call(&mut self) {
        if self.is_due(self.timeout_due()) {
            self.time_out();
        } else if self.is_due(self.prepare_due()) {
            self.call.preparing = true;
            self.step.effects.push(Effect::Prepare);
        }
    }

    pub(super) fn prepare_due(&self) -> Option<Millis> {
        let waits = self.call.preparing || self.call.awaits_change || self.is_asking();
        let is_ready = self.run.stage == Stage::Unsent && !self.approval.is_needed;
        (is_ready && !waits).then_some(self.call.retry.at)
    }

    pub(super) fn timeout_due(&self) -> Option<Millis> {
        let timeout = self.run.options.limits.timeout?;
        let runs = self.run.stage == Stage::Sending && !self.is_asking();
        runs.then_some(self.call.silent_since + timeout)
    }

    pub(super) fn rearm_timeout(&mut self) {
        self.call.silent_since = self.now.steady;
    }

    pub(super) fn prepared(&mut self, outcome: Result<Declared, Fault>) {
        if !std::mem::take(&mut self.call.preparing) || self.run.stage != Stage::Unsent {
            return;
        }
        match outcome {
            Ok(declared) => self.send(declared),
            // Answers are worth waiting for the server. A first call is better reported at once.
            Err(fault) if self.run.round.is_some() && fault.kind != FaultKind::Rejected => {
                self.wait_to_send(&fault);
            }
            Err(fault) => self.fail(fault.error),
        }
    }

    fn send(&mut self, declared: Declared) {
        if self.run.deadline_at.is_some_and(|at| at <= self.now.wall) {
            return;
        }
        if let Some(call) = self.run.call.as_mut().filter(|_| self.run.round.is_none()) {
            call.output_schema = declared.output_schema;
            self.run.tool_hints = declared.hints;
        }
        self.release();
        self.run.stage = Stage::Sending;
        if let Some(kept) = &mut self.run.kept {
            kept.call = None;
        }
        self.call.awaits_change = true;
        self.rearm_timeout();
        let round = self.run.round.as_ref();
        let number = round.map_or(0, |round| round.number);
        let request_state =
            round.and_then(|round| round.request_state.as_deref().map(str::to_owned));
        let answers = match round {
            Some(round) if !round.gate => self.round_answers(),
            _ => Vec::new(),
        };
        self.record(EventKind::Sent { round: number });
        self.step.effects.push(Effect::Call { answers, request_state });
    }

    pub(super) fn replied(&mut self, outcome: Result<CallReply, Fault>) {
        if self.run.stage != Stage::Sending {
            return;
        }
        let reply = match outcome {
            Ok(reply) => reply,
            Err(fault) => return self.call_failed(fault),
        };
        self.heard();
        match reply {
            CallReply::Task(report) => self.became_task(report),
            CallReply::Questions { questions, request_state, gate } => {
                self.begin_round(questions, request_state, gate);
            }
            CallReply::Result(result) => {
                if self.run.call.as_ref().is_some_and(|call| call.task == TaskPreference::Require) {
                    let warning = "A task was required, but the server answered at once.";
                    self.run.warnings.push(warning.to_owned());
                }
                self.complete(result);
            }
        }
    }

    fn call_failed(&mut self, fault: Fault) {
        let unsent = matches!(fault.kind, FaultKind::Unsent | FaultKind::AddressChanged);
        match fault.kind {
            FaultKind::Broken => self.interrupt(&fault.error.message),
            FaultKind::Rejected | FaultKind::UnknownTask => self.fail(self.explain(fault.error)),
            _ if unsent && self.run.round.is_some() => self.take_back(&fault),
            _ if self.run.retried => {
                self.run.stage = Stage::Unsent;
                self.fail(fault.error);
            }
            _ => {
                self.run.retried = true;
                self.take_back(&fault);
            }
        }
    }

    /// The call provably did not reach the tool, so it counts as unsent again.
    fn take_back(&mut self, fault: &Fault) {
        self.run.stage = Stage::Unsent;
        self.record(EventKind::Refused { message: fault.error.message.clone() });
        self.withdraw_call_questions();
        self.call.awaits_change &= fault.kind == FaultKind::Unauthorized;
        match fault.kind {
            FaultKind::SessionGone | FaultKind::Outdated => {}
            FaultKind::Unsent if self.run.round.is_none() => {}
            _ => self.wait_to_send(fault),
        }
    }

    fn wait_to_send(&mut self, fault: &Fault) {
        self.hold(fault);
        self.call.retry.back_off(fault, &self.run.id, self.now.steady);
    }

    /// A server that restarted has often lost the key that its `requestState` was sealed with.
    fn explain(&self, error: Error) -> Error {
        let sent_state = self.run.round.as_ref().is_some_and(|round| round.request_state.is_some());
        let is_for_agent = self.run.origin.is_some();
        if is_for_agent || !sent_state || !matches!(error.rpc_code, Some(-32602 | -32600)) {
            return error;
        }
        let message = format!(
            "The server would not go on from where it asked, perhaps because it restarted or the \
             question expired. Run it again. It said: {}",
            error.message
        );
        Error { message, ..error }
    }

    fn begin_round(&mut self, questions: Questions, request_state: Option<String>, gate: bool) {
        self.withdraw_call_questions();
        let request_state = request_state.map(Into::into);
        let mut round = Round { number: 1, request_state, gate, repeats: 0, unattended: 0 };
        if let Some(last) = &self.run.round {
            let asked = self.round_inputs().map(|(key, input)| (key, &*input.request));
            let same = last.request_state == round.request_state
                && !gate
                && !questions.is_empty()
                && asked.eq(questions.iter().map(|(key, request)| (key, request)));
            round.number = last.number + 1;
            round.repeats = if same { last.repeats + 1 } else { 0 };
            round.unattended = last.unattended + 1;
        }
        if round.repeats >= MOST_REPEATED_ROUNDS || round.unattended >= MOST_UNATTENDED_ROUNDS {
            return self.fail(Error::protocol(format!(
                "The server kept asking for the call to be repeated without getting any further, \
                 so Taskwatch stopped after {} rounds.",
                round.number
            )));
        }
        let pause = Millis(UNATTENDED_PAUSE.0 * u64::from(round.unattended));
        self.call.retry = Retry::at(self.now.steady + pause);
        let number = round.number;
        self.run.round = Some(round);
        self.run.stage = Stage::Unsent;
        self.run.retried = false;
        self.call.awaits_change = false;
        self.changed();
        for (key, request) in questions {
            self.ask(Route::Retry { round: number, key }, Scope::Request, request);
        }
        self.stop_endless_asking();
    }

    fn round_inputs(&self) -> impl Iterator<Item = (&String, &Input)> {
        let current = self.run.round.as_ref().map(|round| round.number);
        self.run.inputs.iter().filter_map(move |input| match &input.route {
            Route::Retry { round, key } if Some(*round) == current => Some((key, input)),
            _ => None,
        })
    }

    fn round_answers(&self) -> Vec<(String, Json)> {
        let answer = |(key, input): (&String, &Input)| match &input.status {
            InputStatus::Answered { response, .. } => {
                Some((key.clone(), response.result()?.clone()))
            }
            _ => None,
        };
        self.round_inputs().filter_map(answer).collect()
    }

    pub(super) fn interrupt(&mut self, cause: &str) {
        let message = format!("The call may have taken effect, but no reply came. {cause}");
        self.settle(RunState::Interrupted, Some(Error::new(ErrorCode::Interrupted, message)));
    }
}
