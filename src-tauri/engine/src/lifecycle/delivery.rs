//! Each answer is delivered until it has arrived.

use super::pace::Retry;
use super::{Effect, Machine};
use crate::model::{Fault, FaultKind, Input, InputId, InputStatus, Millis, Result, Route, Stage};

/// A task may go on listing a question for a while after it has acknowledged the answer.
const RESEND_AFTER: Millis = Millis::seconds(30);
const MOST_FAILED_DELIVERIES: u32 = 4;

#[derive(Debug, Clone, Default)]
pub struct Delivering {
    pub retry: Retry,
    /// The inputs whose answers are on their way.
    under_way: Vec<InputId>,
    /// The task has been seen to list its questions since this machine was made. Until then, an
    /// answer that was never acknowledged may well have arrived.
    pub listed: bool,
    /// When the task was first seen to still list questions that are all answered.
    stalled_since: Option<Millis>,
    /// How often the task has refused or ignored its current answers.
    pub failed_deliveries: u32,
}

impl Machine {
    /// Sends the answers again if the task goes on listing questions that are all answered.
    pub(super) fn watch_for_stall(&mut self, listed: &[String]) {
        let is_delivering =
            !self.delivery.under_way.is_empty() || self.undelivered().next().is_some();
        let busy = self.is_asking() || is_delivering;
        if listed.is_empty() || busy || self.run.cancel.is_some() {
            self.delivery.stalled_since = None;
            return;
        }
        let since = *self.delivery.stalled_since.get_or_insert(self.now.steady);
        if self.now.steady < since + RESEND_AFTER {
            return;
        }
        self.count_failed_delivery();
        if self.is_settled() {
            return;
        }
        for input in &mut self.run.inputs {
            if let (Route::Task { key }, InputStatus::Answered { delivered, .. }) =
                (&input.route, &mut input.status)
            {
                *delivered &= !listed.contains(key);
            }
        }
        self.changed();
    }

    fn count_failed_delivery(&mut self) {
        self.delivery.failed_deliveries += 1;
        if self.delivery.failed_deliveries >= MOST_FAILED_DELIVERIES {
            self.abort("The task keeps asking the same question, whatever it is sent.".to_owned());
        }
    }

    fn undelivered(&self) -> impl Iterator<Item = &Input> {
        let waits =
            |input: &&Input| matches!(input.status, InputStatus::Answered { delivered: false, .. });
        self.run.inputs.iter().filter(waits)
    }

    /// A server need not take a part of its answers, so a task gets them all at once.
    fn next_delivery(&self) -> Option<(Vec<InputId>, Effect)> {
        let (mut ids, mut answers) = (Vec::new(), Vec::new());
        for input in self.undelivered() {
            let InputStatus::Answered { response, .. } = &input.status else { continue };
            match &input.route {
                Route::Peer(peer) => {
                    let effect = Effect::Respond { peer: peer.clone(), response: response.clone() };
                    return Some((vec![input.id.clone()], effect));
                }
                Route::Task { key } => {
                    ids.push(input.id.clone());
                    answers.extend(response.result().map(|result| (key.clone(), result.clone())));
                }
                Route::Retry { .. } | Route::Approval => {}
            }
        }
        let ready = self.delivery.listed && self.run.stage == Stage::Following && !self.is_asking();
        (ready && !ids.is_empty()).then_some((ids, Effect::UpdateTask { answers }))
    }

    pub(super) fn delivery_due(&self) -> Option<Millis> {
        let idle = self.delivery.under_way.is_empty() && !self.is_settled();
        (idle && self.next_delivery().is_some()).then_some(self.delivery.retry.at)
    }

    pub(super) fn advance_delivery(&mut self) {
        if self.is_due(self.delivery_due())
            && let Some((ids, effect)) = self.next_delivery()
        {
            self.delivery.under_way = ids;
            self.step.effects.push(effect);
        }
    }

    /// Noted before the server replies, since its reply could go to a host that has died.
    pub(super) fn answers_sent(&mut self) {
        let is_earlier_hosts = self.keeping.is_catching_up();
        for input in &mut self.run.inputs {
            if let (Route::Task { .. }, InputStatus::Answered { delivered, .. }) =
                (&input.route, &mut input.status)
            {
                *delivered |= is_earlier_hosts || self.delivery.under_way.contains(&input.id);
            }
        }
        self.changed();
    }

    pub(super) fn delivered(&mut self, outcome: Result<(), Fault>) {
        let ids = std::mem::take(&mut self.delivery.under_way);
        let mut refused = false;
        match outcome {
            Ok(()) => {}
            Err(fault) if fault.kind == FaultKind::Rejected => {
                refused = true;
                let message = format!("The server did not take the answer: {}", fault.error);
                self.record_problem(message);
            }
            Err(fault) => {
                return self.delivery.retry.back_off(&fault, &self.run.id, self.now.steady);
            }
        }
        self.delivery.retry = Retry::default();
        for input in self.run.inputs.iter_mut().filter(|input| ids.contains(&input.id)) {
            match (&input.route, &mut input.status) {
                // If the task still lists the question, that makes it a new input.
                (Route::Task { .. }, status) if refused => *status = InputStatus::Withdrawn,
                (_, InputStatus::Answered { delivered, .. }) => *delivered = true,
                _ => {}
            }
        }
        self.changed();
        self.task.overtake_poll();
        self.task.poll_soon();
        if refused && self.delivery.listed {
            self.count_failed_delivery();
        }
    }
}
