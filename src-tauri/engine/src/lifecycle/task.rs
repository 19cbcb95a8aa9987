//! Following a task: polling it, fetching its result, cancelling it, and waiting out outages.

use super::pace::{Retry, poll_interval};
use super::{Effect, Machine};
use crate::model::{
    CancelStage, Error, ErrorCode, EventKind, Fault, FaultKind, Json, Millis, RunState, Stage,
    Task, TaskReport, TaskStatus, Timestamp,
};

/// How long a request for the result may stay open once the task has ended. Its connection may
/// have died without a sign. It doubles with each try, since a large result may just be slow.
const FETCH_GRACE: Millis = Millis::seconds(60);

#[derive(Debug, Clone, Default)]
pub struct Following {
    pub poll: Retry,
    pub cancel: Retry,
    /// When the task ended, if that was while no host ran. Its result is fetched later.
    pub ended_unwatched: Option<Timestamp>,
    /// When the poll that is under way was sent.
    polling: Option<Millis>,
    /// Something newer than the poll's reply may have arrived while it was under way.
    overtaken: bool,
    newest_report: Option<Timestamp>,
    cancelling: bool,
    fetching: bool,
    fetch: Retry,
    overdue_fetches: u32,
    /// When the task was first seen to have ended, and whether by failing.
    ended: Option<(Millis, bool)>,
    /// The server has already said once that it does not know the task.
    reported_unknown: bool,
    /// The task said that it waits for a peer request, so it will also say when it no longer does.
    asking_aside: bool,
}

impl Following {
    pub fn overtake_poll(&mut self) {
        self.overtaken = true;
    }

    pub fn poll_soon(&mut self) {
        if self.poll.failures == 0 {
            self.poll = Retry::default();
        }
    }
}

impl Machine {
    pub(super) fn advance_task(&mut self) {
        if self.is_due(self.cancel_due()) {
            self.task.cancelling = true;
            self.step.effects.push(Effect::CancelTask);
        }
        if self.is_due(self.poll_due()) {
            self.task.polling = Some(self.now.steady);
            self.task.overtaken = false;
            self.step.effects.push(Effect::Poll);
        }
    }

    pub(super) fn poll_due(&self) -> Option<Millis> {
        let idle = self.run.stage == Stage::Following && self.task.polling.is_none();
        idle.then_some(self.task.poll.at)
    }

    pub(super) fn cancel_due(&self) -> Option<Millis> {
        let wanted = self.run.cancel == Some(CancelStage::Wanted) && !self.task.cancelling;
        wanted.then_some(self.task.cancel.at)
    }

    pub(super) fn became_task(&mut self, report: TaskReport) {
        self.note_task(&report);
        self.run.stage = Stage::Following;
        self.task.poll = Retry::at(self.now.steady + poll_interval(report.poll_interval));
        self.apply(report);
    }

    pub(super) fn note_task(&mut self, report: &TaskReport) {
        self.run.task = Some(task_of(report));
        self.record(EventKind::TaskCreated { task_id: report.id.clone() });
    }

    /// Restores what is known of a task that was created before this machine was made.
    pub(super) fn rejoin_task(&mut self) {
        self.task.asking_aside = self.run.hanging_request.is_some();
    }

    pub(super) fn pushed(&mut self, report: TaskReport) {
        match self.run.stage {
            Stage::Sending => self.became_task(report),
            Stage::Following if self.run.task.as_ref().is_some_and(|it| it.id == report.id) => {
                // Pushes and polls travel on different streams, so a push can be the older one.
                let outdated =
                    report.updated_at.is_some() && report.updated_at < self.task.newest_report;
                if report.status.is_final() || !outdated {
                    self.task.overtaken = true;
                    self.apply(report);
                }
            }
            _ => {}
        }
    }

    pub(super) fn polled(&mut self, outcome: Result<TaskReport, Fault>) {
        let Some(sent_at) = self.task.polling.take() else { return };
        let report = match outcome {
            Ok(report) => report,
            Err(fault) => return self.poll_failed(fault),
        };
        self.task.reported_unknown = false;
        self.task.poll = Retry::at(sent_at + poll_interval(report.poll_interval));
        if self.task.overtaken && !report.status.is_final() {
            return self.release();
        }
        if report.status == TaskStatus::Working && std::mem::take(&mut self.task.asking_aside) {
            self.withdraw_task_peers();
        }
        self.apply(report);
    }

    fn poll_failed(&mut self, fault: Fault) {
        // A server may drop a task as it hands over the result, which is then still on its way.
        let result_may_come = self.task.fetching && !self.task.reported_unknown;
        match fault.kind {
            FaultKind::UnknownTask if result_may_come => self.task.reported_unknown = true,
            FaultKind::UnknownTask => {
                let message = "The server no longer knows this task. It may have taken effect.";
                let error = Error::new(ErrorCode::Lost, message);
                let error = Error { rpc_code: fault.error.rpc_code, ..error };
                return self.settle(RunState::Lost, Some(error.with_detail(fault.error.message)));
            }
            // The next poll goes to a new session, which usually mends it.
            FaultKind::SessionGone if self.task.poll.failures == 0 => {}
            _ => self.hold(&fault),
        }
        self.task.poll.back_off(&fault, &self.run.id, self.now.steady);
    }

    fn apply(&mut self, report: TaskReport) {
        if report.status.is_final() && self.task.ended_unwatched.is_none() {
            self.task.ended_unwatched = self.ended_unwatched(&report);
        }
        self.heard();
        self.release();
        self.task.newest_report = report.updated_at;
        if self.run.task.as_ref().is_some_and(|task| task.generation.is_none()) {
            self.changed();
        }
        self.run.task = Some(task_of(&report));
        self.unseen &= report.status.is_final();
        if report.message != self.run.status_message {
            self.run.status_message.clone_from(&report.message);
            match report.message {
                Some(message) => self.record(EventKind::Status { message }),
                None => self.changed(),
            }
        }
        match report.status {
            TaskStatus::Working => {
                self.task_asks(Vec::new());
                // The next question would go to a request that an earlier host left open.
                if self.run.hanging_request.is_some() {
                    self.fetch();
                }
            }
            TaskStatus::Asking(questions) => self.task_asks(questions),
            TaskStatus::AskingAside => {
                self.task.asking_aside = true;
                self.fetch();
            }
            TaskStatus::Ended { failed } => self.ended(failed),
            TaskStatus::Completed(result) => self.complete(result),
            TaskStatus::Failed(error) => self.fail(error),
            TaskStatus::Cancelled => self.settle(RunState::Cancelled, None),
        }
    }

    fn ended(&mut self, failed: bool) {
        self.withdraw_task_peers();
        let (since, _) = *self.task.ended.get_or_insert((self.now.steady, failed));
        let grace = Millis(FETCH_GRACE.0 << self.task.overdue_fetches.min(16));
        if self.task.fetching && self.now.steady >= since + grace {
            self.task.overdue_fetches += 1;
            self.task.fetching = false;
            self.task.ended = Some((self.now.steady, failed));
        }
        self.fetch();
    }

    fn fetch(&mut self) {
        if !self.task.fetching && self.is_due(Some(self.task.fetch.at)) {
            self.task.fetching = true;
            self.step.effects.push(Effect::Fetch { replaces: self.run.hanging_request.clone() });
        }
    }

    pub(super) fn fetched_earlier(&mut self, result: Json) {
        self.task.fetching = self.run.stage == Stage::Following;
        self.fetched(Ok(result));
    }

    pub(super) fn fetched(&mut self, outcome: Result<Json, Fault>) {
        if !std::mem::take(&mut self.task.fetching) {
            return;
        }
        let failed = self.task.ended.is_some_and(|(_, failed)| failed);
        match outcome {
            Ok(result) if failed && result.value()["isError"] != true => {
                self.step.result = Some(result);
                self.fail(
                    self.task_failure(Error::new(ErrorCode::ServerError, "The task failed.")),
                );
            }
            Ok(result) => self.complete(result),
            Err(fault) if fault.kind == FaultKind::Rejected && failed => {
                self.fail(self.task_failure(fault.error));
            }
            Err(fault) => {
                let is_news = self.task.ended.is_some() && self.task.fetch.failures == 0;
                if fault.kind == FaultKind::Rejected && is_news {
                    let cause = &fault.error.message;
                    let message =
                        format!("The task is done, but its result could not be fetched: {cause}");
                    self.record_problem(message);
                }
                self.task.fetch.back_off(&fault, &self.run.id, self.now.steady);
            }
        }
    }

    /// Some servers say why only in the status message, and others only in the error. An agent
    /// gets the server's error unchanged.
    fn task_failure(&self, error: Error) -> Error {
        let is_passed_on = self.run.origin.is_some() && error.rpc_code.is_some();
        match &self.run.status_message {
            Some(status) if !is_passed_on && !error.message.contains(status) => {
                Error { message: format!("{status} ({})", error.message), ..error }
            }
            _ => error,
        }
    }

    pub(super) fn request_cancel(&mut self) {
        if self.run.cancel.is_none() {
            self.record(EventKind::CancelRequested);
        }
        self.run.cancel = Some(CancelStage::Wanted);
        self.task.cancel = Retry::default();
        self.changed();
    }

    pub(super) fn cancel_answered(&mut self, outcome: Result<(), Fault>) {
        if !std::mem::take(&mut self.task.cancelling) {
            return;
        }
        match outcome {
            Ok(()) => {
                self.run.cancel = Some(CancelStage::Acknowledged);
                self.changed();
            }
            Err(fault) if fault.kind == FaultKind::Rejected => {
                self.run.cancel = None;
                self.ask_refused_again();
                let message = format!("The server would not cancel the task: {}", fault.error);
                self.record_problem(message);
            }
            Err(fault) => return self.task.cancel.back_off(&fault, &self.run.id, self.now.steady),
        }
        self.task.poll_soon();
    }
}

fn task_of(report: &TaskReport) -> Task {
    Task {
        id: report.id.clone(),
        generation: Some(report.generation),
        expires_at: report.expires_at,
        poll_interval: report.poll_interval,
        home: report.home,
    }
}
