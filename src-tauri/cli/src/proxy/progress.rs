//! A run's progress as the protocol wants it: always increasing. Between the server's own reports
//! it grows by tiny steps, which keeps an agent's timer from running out.

use std::future::pending;
use std::time::Duration;

use rmcp::model::ProgressNotificationParam;
use taskwatch_api::{Progress, RunState, RunSummary};
use tokio::time::{Instant, sleep_until};

use super::RequestContext;

const HEARTBEAT: Duration = Duration::from_secs(3);
/// This is so small that a day of such steps does not overtake a server that counts from 0 to 1.
const SMALL_STEP: f64 = 1e-6;
const DECIDING: &str = "Waiting for an answer in Taskwatch";

pub struct Reporter<'request> {
    context: &'request RequestContext,
    seen: Snapshot,
    told: Option<Progress>,
    told_at: Instant,
    /// Of the progress and the status, the message that changed last.
    message: Option<String>,
}

/// What the agent may hear of a run.
#[derive(Default, PartialEq)]
struct Snapshot {
    progress: Option<Progress>,
    status: Option<String>,
    /// The reason why the run is not advancing, if it is held or waits for an answer.
    pause: Option<String>,
}

impl<'request> Reporter<'request> {
    pub fn new(context: &'request RequestContext) -> Self {
        Self {
            context,
            seen: Snapshot::default(),
            told: None,
            told_at: Instant::now(),
            message: None,
        }
    }

    /// Tells the agent what is new, or with nothing new that the run is alive, if that is due.
    pub async fn report(&mut self, run: &RunSummary) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        let current = Snapshot::of(run);
        if current == self.seen && self.heartbeat_at(run).is_none_or(|at| Instant::now() < at) {
            return;
        }
        let made = current.progress.as_ref();
        if current.status != self.seen.status {
            self.message = current.status.clone();
        }
        if made != self.seen.progress.as_ref() {
            self.message = made.and_then(|made| made.message.clone()).or(self.message.take());
        }
        let progress = Progress {
            message: current.pause.clone().or(self.message.clone()),
            ..advance(self.told.as_ref(), made)
        };
        let mut params = ProgressNotificationParam::new(token, progress.value);
        (params.total, params.message) = (progress.total, progress.message.clone());
        // This fails only when the agent has gone, which ends the call anyway.
        self.context.peer.notify_progress(params).await.ok();
        (self.seen, self.told, self.told_at) = (current, Some(progress), Instant::now());
    }

    pub async fn heartbeat_due(&self, run: &RunSummary) {
        match self.heartbeat_at(run) {
            Some(at) => sleep_until(at).await,
            None => pending().await,
        }
    }

    /// A plain call gets no heartbeat. If it is silent it may be stuck, and the agent's timer is there
    /// to find that out.
    fn heartbeat_at(&self, run: &RunSummary) -> Option<Instant> {
        let is_known_alive = run.task_id.is_some() || run.state == RunState::NeedsInput;
        let is_wanted = self.context.meta.get_progress_token().is_some();
        (is_known_alive && is_wanted).then(|| self.told_at + HEARTBEAT)
    }
}

impl Snapshot {
    fn of(run: &RunSummary) -> Self {
        let deciding = (run.state == RunState::NeedsInput).then(|| DECIDING.to_owned());
        Self {
            progress: run.progress.clone(),
            status: run.status_message.clone(),
            pause: deciding.or_else(|| run.hold.as_ref().map(|hold| hold.message.clone())),
        }
    }
}

/// The server's own count if it is ahead of what was told, and otherwise a little more than that.
fn advance(told: Option<&Progress>, made: Option<&Progress>) -> Progress {
    let counted = made.map_or(0.0, |made| made.value);
    let value = match told.map(|told| told.value) {
        Some(told) if counted <= told => (told + SMALL_STEP).max(told.next_up()),
        _ => counted,
    };
    let total = made.and_then(|made| made.total).filter(|total| *total >= value);
    Progress { value, total, message: None }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use taskwatch_testkit::seeded;

    use super::*;

    fn told_for(counts: &[f64]) -> Vec<(f64, Option<f64>)> {
        let mut told = None;
        let tell = |&value| {
            let made = Progress { value, total: Some(4.0), message: None };
            let now = told.insert(advance(told.as_ref(), Some(&made)));
            (now.value, now.total)
        };
        counts.iter().map(tell).collect()
    }

    #[test]
    fn a_count_that_stalls_or_starts_over_still_increases() {
        let told = told_for(&[0.0, 0.0, 2.0, 2.0, 1.0, 3.0, 1e17, 1e17]);
        assert!(told.is_sorted_by(|a, b| a.0 < b.0), "{told:?}");
        assert_eq!([told[0].0, told[2].0, told[5].0], [0.0, 2.0, 3.0]);
    }

    #[test]
    fn progress_never_passes_its_total() {
        assert_eq!(told_for(&[4.0, 4.0]), [(4.0, Some(4.0)), (4.0 + SMALL_STEP, None)]);
    }

    fn any_count() -> impl Strategy<Value = f64> {
        prop_oneof![Just(1.0), 0.0..4.0, -1e300..1e300]
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn progress_always_increases_and_never_passes_its_total(
            reports in vec(prop::option::of((any_count(), 0.0..8.0_f64)), 0..12),
        ) {
            let mut told: Option<Progress> = None;
            for report in reports {
                let made = report
                    .map(|(value, total)| Progress { value, total: Some(total), message: None });
                let next = advance(told.as_ref(), made.as_ref());
                prop_assert!(told.is_none_or(|told| told.value < next.value));
                prop_assert!(made.is_none_or(|made| made.value <= next.value));
                prop_assert!(next.total.is_none_or(|total| next.value <= total));
                told = Some(next);
            }
        }
    }
}
