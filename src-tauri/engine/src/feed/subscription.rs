//! One subscriber's end of the feed: a snapshot, and then changes at a capped rate.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::State;
use super::subscribers::{Backlog, Unsent, interests_in_input, interests_in_run};
use crate::model::{Interest, Run, Update};

/// The least time between two updates, on average.
const SPACING: Duration = Duration::from_millis(40);
/// After a quiet spell three can follow at once, which is all that a quick call makes.
const CREDIT: Duration = SPACING.saturating_mul(2);

pub struct Subscription {
    state: Arc<Mutex<State>>,
    interest: Interest,
    wake: Arc<Notify>,
    number: u32,
    not_before: Instant,
}

/// An update whose live runs are still to be summarized, which is done outside the feed's lock.
type PartialUpdate = (Update, Vec<Arc<Run>>);

enum Look {
    Ready(Box<PartialUpdate>),
    TooEarly,
    Nothing,
    Closed,
}

impl Subscription {
    pub(super) fn new(state: Arc<Mutex<State>>, interest: Interest) -> Self {
        let wake = Arc::new(Notify::new());
        state.lock().subscribers.add(interest.clone(), wake.clone());
        Self { state, interest, wake, number: 0, not_before: with_credit() }
    }

    /// The snapshot first, then changes. `None` once the engine has shut down. Cancel-safe.
    pub async fn next(&mut self) -> Option<Update> {
        loop {
            match self.look() {
                Look::Ready(partial) => return Some(self.finish(*partial)),
                // Either way it is time to look again.
                Look::TooEarly => drop(timeout_at(self.not_before, self.wake.notified()).await),
                Look::Nothing => self.wake.notified().await,
                Look::Closed => return None,
            }
        }
    }

    fn look(&mut self) -> Look {
        let mut state = self.state.lock();
        let is_closed = state.closed;
        let Some(backlog) = state.subscribers.backlog(&self.interest, &self.wake) else {
            return Look::Closed;
        };
        let is_early = Instant::now() < self.not_before && !backlog.is_urgent(&self.interest);
        if is_early && !matches!(backlog, Backlog::Nothing) {
            return Look::TooEarly;
        }
        let unsent = match std::mem::take(backlog) {
            Backlog::Nothing if is_closed => return Look::Closed,
            Backlog::Nothing => return Look::Nothing,
            Backlog::Changes(unsent) => *unsent,
            Backlog::Snapshot(list_changes) => {
                self.number = 0;
                Unsent { list_changes, ..all_of(&state, &self.interest) }
            }
        };
        Look::Ready(Box::new(partial_update(&state, unsent, self.number)))
    }

    fn finish(&mut self, (mut update, live): PartialUpdate) -> Update {
        update.runs.extend(live.iter().map(|run| run.summary()));
        self.number = self.number.wrapping_add(1);
        self.not_before = self.not_before.clamp(with_credit(), Instant::now()) + SPACING;
        update
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.state.lock().subscribers.remove(&self.interest, &self.wake);
    }
}

fn all_of(state: &State, interest: &Interest) -> Unsent {
    let live = state.live.values().filter(|run| interests_in_run(run).contains(interest));
    let inputs = state.inputs.oldest_first(|input| interests_in_input(input).contains(interest));
    Unsent {
        all_servers: *interest == Interest::Everything,
        library: matches!(interest, Interest::Everything | Interest::InputsAndLibrary),
        live: live.map(|run| run.id.clone()).collect(),
        opened: inputs.into_iter().map(|input| input.id).collect(),
        ..Unsent::default()
    }
}

fn partial_update(state: &State, unsent: Unsent, number: u32) -> PartialUpdate {
    let changed = unsent.servers.iter().filter(|_| !unsent.all_servers);
    let update = Update {
        number,
        servers: unsent.all_servers.then(|| state.servers.values().cloned().collect()),
        changed_servers: changed.filter_map(|id| state.servers.get(id)).cloned().collect(),
        runs: unsent.ended.into_values().collect(),
        opened: unsent.opened.iter().filter_map(|id| state.inputs.get(id)).cloned().collect(),
        closed: unsent.closed,
        library: unsent.library.then(|| state.library.clone()),
        list_changes: unsent.list_changes,
        overview: state.tally.overview(),
    };
    (update, unsent.live.iter().filter_map(|id| state.live.get(id)).cloned().collect())
}

fn with_credit() -> Instant {
    let now = Instant::now();
    now.checked_sub(CREDIT).unwrap_or(now)
}
