//! Whether a run's agent still waits for it.

use super::Machine;
use crate::model::{EventKind, SessionId, Waiter};

impl Machine {
    /// A task that ended as the cancel came is marked too, since the agent never got its result.
    pub(super) fn agent_cancelled(&mut self, stops_task: bool) {
        if self.run.task.is_some() && !stops_task {
            self.go_on_without_agent();
        } else if self.awaits_approval() {
            self.go_on_without_agent();
            self.abandon_held_call();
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
            self.abandon_held_call();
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
