//! A run's rules, with no I/O and no clock. A [`Machine`] is told what happened and when, and
//! says what to save and what to do. Its driver must save first.

mod agent;
mod approval;
mod call;
mod delivery;
mod ending;
mod inputs;
mod kept;
mod pace;
mod progress;
mod steps;
mod task;
#[cfg(test)]
mod tests;

use crate::model::limits::MOST_OPEN_PER_SERVER;
use crate::model::{
    EventKind, Fault, FaultKind, Hold, HoldReason, Millis, Notice, Permission, Result, Run, Stage,
    Timestamp,
};
pub use steps::{Effect, Happening, Now, Order, Save, Step};

/// A server can cause a problem with every frame that it sends.
const MOST_PROBLEMS: usize = 1000;

/// A run, and what is known about it only while this process follows it.
#[derive(Debug, Clone)]
pub struct Machine {
    run: Run,
    now: Now,
    step: Step,
    approval: approval::Approval,
    call: call::Calling,
    task: task::Following,
    inputs: inputs::Asking,
    delivery: delivery::Delivering,
    progress: progress::Thinning,
    keeping: kept::Keeping,
    /// Nothing has been seen of the run since it was reopened.
    unseen: bool,
    /// How many problems have come up since the machine was made.
    problems: usize,
}

impl Machine {
    /// Takes the run as it is. A settled run is left alone, but for a task that turns up late.
    pub fn new(run: Run, now: Now) -> Self {
        Self {
            run,
            now,
            step: Step::default(),
            approval: approval::Approval::default(),
            call: call::Calling::default(),
            task: task::Following::default(),
            inputs: inputs::Asking::default(),
            delivery: delivery::Delivering::default(),
            progress: progress::Thinning::default(),
            keeping: kept::Keeping::default(),
            unseen: false,
            problems: 0,
        }
    }

    /// Begins a run that has a call to make.
    pub fn start(run: Run, now: Now) -> Self {
        let mut machine = Self::new(run, now);
        machine.changed();
        machine.advance();
        machine
    }

    /// Begins an agent's call that is not sent until the policies or the person allow it.
    pub fn start_unapproved(run: Run, now: Now) -> Self {
        let mut machine = Self::new(run, now);
        machine.changed();
        machine.require_approval();
        machine.advance();
        machine
    }

    /// Begins to follow the task of a run that is new, or that was let go of.
    pub fn attach(run: Run, now: Now) -> Self {
        let mut machine = Self::new(run, now);
        machine.take_up_task();
        machine.advance();
        machine
    }

    /// Takes up a run that was live when Taskwatch last stopped, and that no keeper holds.
    pub fn reopen(run: Run, unwatched_since: Timestamp, now: Now) -> Self {
        let mut machine = Self::new(run, now);
        machine.unseen = true;
        machine.recover(unwatched_since, None);
        machine.advance();
        machine.unseen = machine.run.stage == Stage::Following;
        machine
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn is_settled(&self) -> bool {
        self.run.outcome().is_some()
    }

    pub fn observe(&mut self, happening: Happening, now: Now) {
        self.now = now;
        if self.is_settled() {
            return self.observe_late(happening);
        }
        match happening {
            Happening::Tick => {}
            Happening::Judged(outcome) => self.judged(outcome),
            Happening::Prepared(outcome) => self.prepared(outcome),
            Happening::Replied(outcome) => self.replied(outcome),
            Happening::Polled(outcome) => self.polled(outcome),
            Happening::Fetched(outcome) => self.fetched(outcome),
            Happening::Delivered(outcome) => self.delivered(outcome),
            Happening::CancelAnswered(outcome) => self.cancel_answered(outcome),
            Happening::Noticed(notice) => self.noticed(notice),
            Happening::ServerChanged => {
                self.policies_changed();
                self.try_again_now();
            }
            Happening::PoliciesChanged => self.policies_changed(),
            Happening::InboxFull => self.asked_too_much(MOST_OPEN_PER_SERVER, "server"),
            Happening::SharedQuestion { open } => self.shared_question(open),
            Happening::Crashed => self.crashed(),
        }
        self.advance();
    }

    /// An order that is refused changes nothing.
    pub fn obey(&mut self, order: Order, now: Now) -> Result<()> {
        self.observe(Happening::Tick, now);
        match order {
            Order::Answer { input, answer, by, rule } => self.answer(&input, &answer, by, rule)?,
            Order::AgentCancel { stops_task } => self.agent_cancelled(stops_task),
            Order::AgentLeft(session) => self.agent_left(&session),
            Order::AgentJoin(waiter) => self.agent_joined(waiter),
            _ if self.is_settled() => self.run.require_live()?,
            Order::Cancel => self.cancel(),
            Order::StopWaiting => self.stop_waiting(),
            Order::HandOff => self.hand_off()?,
            Order::Retarget(target) => {
                self.run.target = target;
                self.changed();
                self.try_again_now();
            }
        }
        self.advance();
        Ok(())
    }

    pub fn take_step(&mut self) -> Step {
        if self.step.save != Save::Nothing {
            self.run.revision = self.run.revision.saturating_add(1);
            let at = self.run.outcome().map_or(self.now.wall, |outcome| outcome.at);
            self.run.waits.note(self.run.needs_person(), at);
        }
        std::mem::take(&mut self.step)
    }

    /// Takes back a step that could not be saved, to go out with whatever follows it.
    pub fn put_back(&mut self, step: Step) {
        self.step = step;
    }

    /// How long until a [`Happening::Tick`] could make a difference.
    pub fn until_next_tick(&self, now: Now) -> Option<Millis> {
        if self.is_settled() || self.keeping.is_catching_up() {
            return None;
        }
        // The wall clock can jump, so a deadline is looked at every second.
        let deadline = self.run.deadline_at.map(|at| at.since(now.wall).min(Millis::seconds(1)));
        let timers = [
            self.prepare_due(),
            self.timeout_due(),
            self.poll_due(),
            self.cancel_due(),
            self.delivery_due(),
        ];
        timers.into_iter().flatten().map(|at| at.saturating_sub(now.steady)).chain(deadline).min()
    }

    /// Starts whatever is due and not under way.
    fn advance(&mut self) {
        if self.is_settled() || self.keeping.is_catching_up() {
            return;
        }
        if self.run.deadline_at.is_some_and(|at| at <= self.now.wall) {
            return self.miss_deadline();
        }
        self.advance_approval();
        self.advance_call();
        self.advance_delivery();
        self.advance_task();
    }

    fn noticed(&mut self, notice: Notice) {
        match notice {
            Notice::Progress(progress) => self.progressed(progress),
            Notice::Merged(count) => self.progress.count_merged(count),
            Notice::Log(line) => self.record(EventKind::Log { line }),
            Notice::Task(report) => self.pushed(report),
            Notice::Asked { peer, scope, request } => self.asked_by_peer(peer, scope, request),
            Notice::Retracted(peer) => self.retracted(&peer),
            Notice::ConversationEnded(conversation) => self.conversation_ended(&conversation),
            Notice::Fetching(request) => {
                self.run.hanging_request = Some(request);
                self.changed();
            }
            Notice::Refused(question) => self.question_refused(question),
            Notice::RootsGiven(response) => self.roots_given(response),
            Notice::Problem(message) => self.record_problem(message),
            Notice::KeptBy(keeper) => self.kept_by(keeper),
            // Only its line's number is news, and `hear` has noted that.
            Notice::Sent { .. } => {}
            Notice::AnswersSent => self.answers_sent(),
            Notice::Replied { id, outcome } => self.kept_reply(id, outcome),
            Notice::Fetched(result) => self.fetched_earlier(result),
            Notice::Rejoined { is_running } => self.rejoined(is_running),
        }
    }

    fn try_again_now(&mut self) {
        self.call.retry = pace::Retry::default();
        self.call.awaits_change = false;
        self.task.poll = pace::Retry::default();
        self.task.cancel = pace::Retry::default();
        self.delivery.retry = pace::Retry::default();
    }

    fn is_due(&self, at: Option<Millis>) -> bool {
        at.is_some_and(|at| at <= self.now.steady)
    }

    fn heard(&mut self) {
        self.run.last_heard_at = Some(self.now.wall);
    }

    fn hold(&mut self, fault: &Fault) {
        let reason = match (fault.kind, fault.error.code) {
            (FaultKind::AddressChanged, _) => HoldReason::AddressChanged,
            (FaultKind::Unauthorized, _) => HoldReason::SignInNeeded,
            (_, code) if code.is_missing_value() => HoldReason::MissingValue,
            (FaultKind::Rejected, _) => HoldReason::ServerError,
            _ => HoldReason::Unreachable,
        };
        if self.run.hold.as_ref().is_some_and(|hold| hold.reason == reason) {
            return;
        }
        let message = fault.error.message.clone();
        self.run.hold = Some(Hold { reason, message: message.clone(), since: self.now.wall });
        self.record(EventKind::Held { reason, message });
    }

    fn release(&mut self) {
        if self.run.hold.take().is_some() {
            self.record(EventKind::Released);
        }
    }

    fn record_problem(&mut self, message: String) {
        self.problems = self.problems.saturating_add(1);
        if self.problems <= MOST_PROBLEMS {
            self.record(EventKind::Problem { message });
        } else if self.problems == MOST_PROBLEMS + 1 {
            let message = format!("Problems past the limit of {MOST_PROBLEMS} are left out.");
            self.record(EventKind::Problem { message });
        }
    }

    fn record(&mut self, event: EventKind) {
        self.record_at(self.now.wall, event);
    }

    fn record_at(&mut self, at: Timestamp, event: EventKind) {
        let save = match event {
            EventKind::Progress { .. } | EventKind::Log { .. } => Save::Soon,
            // The commit that comes before the call takes it along.
            EventKind::Decided { permission: Permission::Allow, .. } => Save::Soon,
            _ => {
                self.record_held_back_progress();
                Save::First
            }
        };
        self.step.save = self.step.save.max(save);
        self.step.events.push((at, event));
    }

    /// Has the run saved first, after a change that no event tells of.
    fn changed(&mut self) {
        self.step.save = Save::First;
    }
}
