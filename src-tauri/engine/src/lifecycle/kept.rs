//! A run in a server that has a keeper: taking in each of the server's lines once, at the time at
//! which it came, and going on under a new host.

use super::{Machine, Now, Save};
use crate::model::{
    CallReply, EventKind, Fault, KeeperId, Kept, KeptCall, Line, Notice, Run, Stage, TaskReport,
    Timestamp,
};

#[derive(Debug, Clone, Default)]
pub struct Keeping {
    /// Set while the lines that were waiting come in, with when the last host stopped watching.
    /// Nothing is started and no limit is believed meanwhile, since the reply may be among them.
    catching_up: Option<Timestamp>,
    /// The newest line that the run had taken in under earlier hosts.
    heard_before: u64,
    /// The span for which no host watched, if the run has come through one.
    unwatched: Option<(Timestamp, Timestamp)>,
}

impl Keeping {
    pub fn is_catching_up(&self) -> bool {
        self.catching_up.is_some()
    }
}

impl Machine {
    /// Takes up a live run whose keeper is being rejoined. [`Notice::Rejoined`] must follow.
    pub fn rejoin(run: Run, unwatched_since: Timestamp, now: Now) -> Self {
        let heard_before = run.kept.as_ref().map_or(0, |kept| kept.heard);
        let mut machine = Self::new(run, now);
        machine.keeping =
            Keeping { catching_up: Some(unwatched_since), heard_before, unwatched: None };
        machine.unseen = true;
        machine.rejoin_task();
        machine
    }

    /// Observes a notice that comes of this line.
    pub fn hear(&mut self, notice: Notice, line: &Line, now: Now) {
        let is_own = self.run.keeper() == Some(&line.keeper);
        if is_own && line.number <= self.keeping.heard_before && !self.is_safe_to_repeat(&notice) {
            return;
        }
        let earliest = self.run.last_heard_at.unwrap_or(self.run.created_at);
        let wall = line.waited_since.map_or(now.wall, |at| at.max(earliest).min(now.wall));
        self.now = Now { wall, ..now };
        if self.keeping.is_catching_up() {
            self.miss_deadline_if_passed();
        }
        let awaits_reply = is_own && self.run.stage == Stage::Sending;
        if let Some(kept) = self.run.kept.as_mut().filter(|_| is_own) {
            kept.heard = kept.heard.max(line.number);
            if let (Notice::Sent { id }, true) = (&notice, awaits_reply) {
                kept.call = Some(KeptCall { id: *id, line: line.number });
                self.step.save = self.step.save.max(Save::Soon);
            }
        }
        self.observe(super::Happening::Noticed(notice), self.now);
        self.unseen |= self.keeping.is_catching_up();
    }

    /// These find out for themselves whether they are news. A commit can fall between two notices of
    /// one line, so none that matters may go by the line's number alone.
    fn is_safe_to_repeat(&self, notice: &Notice) -> bool {
        match notice {
            Notice::Task(_) => self.run.task.is_none(),
            Notice::Asked { .. }
            | Notice::Replied { .. }
            | Notice::Fetched(_)
            | Notice::Retracted(_)
            | Notice::ConversationEnded(_) => true,
            _ => false,
        }
    }

    pub(super) fn kept_by(&mut self, keeper: KeeperId) {
        if self.run.keeper() != Some(&keeper) {
            self.run.kept = Some(Kept { keeper, heard: 0, call: None });
            self.keeping.heard_before = 0;
            // The mark that goes before a call saves it in time for that.
            self.step.save = self.step.save.max(Save::Soon);
        }
    }

    pub(super) fn kept_reply(&mut self, id: i64, outcome: Result<CallReply, Fault>) {
        if self.run.kept.as_ref().and_then(|kept| kept.call).is_some_and(|call| call.id == id) {
            self.replied(outcome);
        }
    }

    pub(super) fn rejoined(&mut self, is_running: bool) {
        let Some(unwatched_since) = self.keeping.catching_up.take() else { return };
        let kept = self.run.kept.as_ref().filter(|_| is_running);
        let (keeper, has_receipt) =
            (kept.map(|it| it.keeper.clone()), kept.is_some_and(|it| it.call.is_some()));
        self.keeping.unwatched = Some((unwatched_since, self.now.wall));
        if is_running && self.run.stage == Stage::Sending && !has_receipt {
            self.run.stage = Stage::Unsent;
        }
        if !self.run.is_unsent() && (is_running || self.run.stage != Stage::Sending) {
            self.miss_deadline_if_passed();
        }
        if !self.is_settled() {
            self.recover(unwatched_since, keeper.as_ref());
        }
        self.unseen = self.run.stage == Stage::Following;
    }

    pub(super) fn resume_call(&mut self, unwatched_since: Timestamp) {
        self.record(EventKind::Resumed { unwatched_since });
        self.rearm_timeout();
    }

    /// When a task really ended, if no host was watching then.
    pub(super) fn ended_unwatched(&self, report: &TaskReport) -> Option<Timestamp> {
        if self.keeping.is_catching_up() {
            return Some(self.now.wall);
        }
        let earliest = self.run.last_heard_at?;
        let (since, until) = self.keeping.unwatched?;
        report.updated_at.filter(|at| (since.max(earliest)..until).contains(at))
    }

    fn miss_deadline_if_passed(&mut self) {
        let passed = self.run.deadline_at.filter(|at| *at <= self.now.wall && !self.is_settled());
        if let Some(deadline) = passed {
            let now = std::mem::replace(&mut self.now.wall, deadline);
            self.miss_deadline();
            self.now.wall = now;
        }
    }
}
