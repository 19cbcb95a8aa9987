//! A run's questions: each is asked once, and is then answered or withdrawn.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::{Effect, MOST_PROBLEMS, Machine};
use crate::model::limits::MOST_OPEN_PER_RUN;
use crate::model::{
    Answer, Answerer, Conversation, Error, EventKind, Input, InputId, InputRequest, InputStatus,
    PeerRequest, Questions, RefusedQuestion, Response, Result, Route, RuleId, RunState, Scope,
    Verdict, respond,
};

/// A rule answers at once, so the limit on open inputs alone does not stop a server that keeps asking.
pub(super) const MOST_INPUTS: usize = 1000;
/// A live run holds all of its questions and answers in memory.
const MOST_INPUT_BYTES: usize = 128 << 20;

#[derive(Debug, Clone, Default)]
pub struct Asking {
    /// How many open questions may be this run's, although no single run owns them.
    shared_questions: u32,
    last_roots_given: Option<Response>,
}

impl Machine {
    pub(super) fn is_asking(&self) -> bool {
        self.inputs.shared_questions > 0 || self.run.open_inputs().next().is_some()
    }

    pub(super) fn ask(
        &mut self,
        route: Route,
        scope: Scope,
        request: impl Into<Arc<InputRequest>>,
    ) {
        let request = request.into();
        let digest = Sha256::digest(format!("{}/{}", self.run.id, self.run.inputs.len()));
        let id = InputId(format!("{digest:x}")[..32].to_owned());
        self.record(EventKind::Asked { input: id.clone(), question: request.question.clone() });
        let (asked_at, status) = (self.now.wall, InputStatus::Open);
        self.run.inputs.push(Input { id, asked_at, scope, route, request, status });
    }

    pub(super) fn asked_by_peer(&mut self, peer: PeerRequest, scope: Scope, request: InputRequest) {
        self.heard();
        self.task.overtake_poll();
        let route = Route::Peer(peer);
        if !self.is_replay(&route, &request) {
            self.ask(route, scope, request);
            self.stop_endless_asking();
        }
        if self.run.open_inputs().count() > MOST_OPEN_PER_RUN {
            self.asked_too_much(MOST_OPEN_PER_RUN, "run");
        }
    }

    /// A task that was let go of keeps its questions for whoever follows it next.
    pub(super) fn asked_late(&mut self, peer: PeerRequest, scope: Scope, request: InputRequest) {
        let route = Route::Peer(peer.clone());
        let kept = self.run.inputs.iter().filter(|input| input.status == InputStatus::LeftOpen);
        let has_left_task = self.run.has_left_task();
        if has_left_task && self.is_replay(&route, &request) {
            return;
        }
        if !has_left_task || kept.count() >= MOST_OPEN_PER_RUN || self.exceeded_limit().is_some() {
            let response = request.question.dismiss();
            return self.step.effects.push(Effect::Respond { peer, response });
        }
        self.ask(route, scope, request);
        self.close("The run is no longer followed.", Input::is_open);
        if let Some(input) = self.run.inputs.last_mut() {
            input.status = InputStatus::LeftOpen;
        }
    }

    /// A resumed stream can bring a request again.
    fn is_replay(&self, route: &Route, request: &InputRequest) -> bool {
        self.run.inputs.iter().any(|input| input.route == *route && *input.request == *request)
    }

    pub(super) fn asked_too_much(&mut self, limit: usize, whose: &str) {
        self.fail_over_limit(&format!("{limit} open inputs for a {whose}"));
    }

    /// Ends the run if it has been asked too much in all. This must follow every new question from
    /// the server, so that the one past the limit is never answered.
    pub(super) fn stop_endless_asking(&mut self) {
        if let Some(limit) = self.exceeded_limit() {
            self.fail_over_limit(&format!("{limit} in all for a run"));
        }
    }

    fn exceeded_limit(&self) -> Option<String> {
        if self.run.inputs.len() > MOST_INPUTS {
            return Some(format!("{MOST_INPUTS} inputs"));
        }
        let bytes: usize = self.run.inputs.iter().map(Input::size).sum();
        (bytes > MOST_INPUT_BYTES).then(|| format!("{} MiB", MOST_INPUT_BYTES >> 20))
    }

    fn fail_over_limit(&mut self, limit: &str) {
        let cause = format!("Its questions are over the limit of {limit}.");
        match self.run.task {
            Some(_) => self.abort(cause),
            None => self.fail(Error::protocol(cause)),
        }
    }

    pub(super) fn shared_question(&mut self, open: bool) {
        let count = &mut self.inputs.shared_questions;
        *count = if open { *count + 1 } else { count.saturating_sub(1) };
        self.rearm_timeout();
    }

    pub(super) fn question_refused(&mut self, question: RefusedQuestion) {
        self.record_problem(question.message.clone());
        if self.problems <= MOST_PROBLEMS {
            self.run.refused_question = Some(question);
        }
    }

    /// Some servers ask at every turn, so an answer that repeats the last is left out.
    pub(super) fn roots_given(&mut self, response: Response) {
        if self.inputs.last_roots_given.as_ref() != Some(&response) {
            self.inputs.last_roots_given = Some(response.clone());
            self.record(EventKind::RootsGiven { response });
        }
    }

    /// Brings the task's inputs in line with the full list of what it asks now.
    pub(super) fn task_asks(&mut self, questions: Questions) {
        self.delivery.listed = true;
        let is_listed = |key: &String| questions.iter().any(|(listed, _)| listed == key);
        self.close(
            "The task no longer asks this.",
            |input| matches!(&input.route, Route::Task { key } if !is_listed(key)),
        );
        if questions.is_empty() {
            self.delivery.failed_deliveries = 0;
        }
        let keys: Vec<String> = questions.iter().map(|(key, _)| key.clone()).collect();
        let asked_before = self.run.inputs.len();
        for (key, request) in questions {
            let route = Route::Task { key: key.clone() };
            match self.run.inputs.iter().rfind(|input| input.route == route) {
                Some(known) if *known.request != request => {
                    return self.abort(format!(
                        "The task used the key \"{key}\" again for a different question, so an \
                         answer could reach the wrong one."
                    ));
                }
                Some(Input {
                    status: InputStatus::Open | InputStatus::Answered { .. }, ..
                }) => {}
                Some(_) => self.ask(route, Scope::Task, request),
                None => {
                    self.delivery.failed_deliveries = 0;
                    self.ask(route, Scope::Task, request);
                }
            }
        }
        if self.run.inputs.len() > asked_before {
            self.stop_endless_asking();
        }
        self.watch_for_stall(&keys);
    }

    pub(super) fn answer(
        &mut self,
        id: &InputId,
        answer: &Answer,
        by: Answerer,
        rule: Option<RuleId>,
    ) -> Result<()> {
        let input = self.run.inputs.iter_mut().find(|input| input.id == *id);
        let input = input.ok_or_else(|| Error::not_found(format!("There is no input {id}.")))?;
        input.require_open()?;
        let response = respond(&input.request.question, answer)?;
        let route = input.route.clone();
        // Only a peer request can be answered with an error. Elsewhere, no means stop.
        let unsendable = response.result().is_none() && !matches!(route, Route::Peer(_));
        let refused = response.verdict() != Verdict::Accepted;
        let delivered = unsendable || matches!(route, Route::Retry { .. } | Route::Approval);
        input.status = InputStatus::Answered { response: response.clone(), delivered };
        self.record(EventKind::Answered {
            input: id.clone(),
            by,
            rule,
            response: response.clone(),
        });
        self.rearm_timeout();

        match (route, &mut self.run.round) {
            (Route::Retry { .. }, Some(round)) if unsendable || (round.gate && refused) => {
                self.settle(RunState::Cancelled, None);
            }
            (Route::Retry { .. }, Some(round)) if by == Answerer::Person => round.unattended = 0,
            (Route::Task { .. }, _) if unsendable => self.request_cancel(),
            (Route::Approval, _) => self.approval_answered(answer, &response),
            _ => {}
        }
        Ok(())
    }

    /// A refusal that could only be expressed by cancelling is void if the task cannot be cancelled.
    pub(super) fn ask_refused_again(&mut self) {
        for input in &mut self.run.inputs {
            if let (Route::Task { .. }, InputStatus::Answered { response, .. }) =
                (&input.route, &input.status)
                && response.result().is_none()
            {
                input.status = InputStatus::Withdrawn;
            }
        }
    }

    pub(super) fn retracted(&mut self, peer: &PeerRequest) {
        self.close(
            "The server took the question back.",
            |input| matches!(&input.route, Route::Peer(asked) if asked.is_same_request(peer)),
        );
    }

    pub(super) fn conversation_ended(&mut self, ended: &Conversation) {
        self.close_conversations(|conversation| conversation == ended);
    }

    pub(super) fn close_conversations(&mut self, ended: impl Fn(&Conversation) -> bool) {
        self.close(
            "The session that asked has ended.",
            |input| matches!(&input.route, Route::Peer(peer) if ended(&peer.conversation)),
        );
        if self.run.hanging_request.take_if(|request| ended(&request.conversation)).is_some() {
            self.changed();
        }
    }

    pub(super) fn withdraw_task_peers(&mut self) {
        self.close("The task no longer waits for this.", |input| {
            input.scope == Scope::Task && matches!(input.route, Route::Peer(_))
        });
    }

    pub(super) fn withdraw_call_questions(&mut self) {
        self.close("The call that asked is over.", |input| matches!(input.route, Route::Peer(_)));
    }

    /// Withdraws the chosen inputs that are open, and stops delivering the answers to the others.
    pub(super) fn close(&mut self, reason: &str, chosen: impl Fn(&Input) -> bool) {
        for index in 0..self.run.inputs.len() {
            let input = &mut self.run.inputs[index];
            if !chosen(input) {
                continue;
            }
            match &mut input.status {
                InputStatus::Open => {
                    input.status = InputStatus::Withdrawn;
                    let input = input.id.clone();
                    self.record(EventKind::Withdrawn { input, reason: reason.to_owned() });
                    self.rearm_timeout();
                }
                InputStatus::Answered { delivered: delivered @ false, .. } => {
                    *delivered = true;
                    self.changed();
                }
                _ => {}
            }
        }
    }
}
