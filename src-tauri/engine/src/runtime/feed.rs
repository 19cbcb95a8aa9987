//! What front ends see: the live state, and its changes merged and at a capped rate.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::model::limits::MOST_OPEN_PER_SERVER;
use crate::model::{
    ClosedInput, InputId, InputView, Library, ListChange, Overview, Resumed, Run, RunId, RunState,
    ServerId, ServerView, Update,
};

/// The least time between two updates, on average.
const SPACING: Duration = Duration::from_millis(40);
/// After a quiet spell three can follow at once, which is all that a quick call makes.
const CREDIT: Duration = SPACING.saturating_mul(2);

#[derive(Default)]
pub struct Feed(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    servers: Vec<ServerView>,
    live: HashMap<RunId, Arc<Run>>,
    inputs: HashMap<InputId, InputView>,
    library: Arc<Library>,
    overview: Overview,
    /// Those counted as live in the overview's `resumed`.
    resumed: HashSet<RunId>,
    subscribers: Vec<Weak<Subscriber>>,
    closed: bool,
}

#[derive(Default)]
struct Subscriber {
    unsent: Mutex<Unsent>,
    wake: Notify,
}

/// Merged as it comes in, so a slow reader costs one entry for each run and misses no outcome.
#[derive(Default)]
struct Unsent {
    any: bool,
    servers: bool,
    library: bool,
    list_changes: Vec<ListChange>,
    runs: HashMap<RunId, Arc<Run>>,
    opened: Vec<InputView>,
    closed: Vec<ClosedInput>,
}

impl Feed {
    pub fn subscribe(&self) -> Subscription {
        let mut state = self.0.lock();
        let snapshot = Unsent {
            any: true,
            servers: true,
            library: true,
            runs: state.live.clone(),
            opened: state.open_inputs(),
            ..Unsent::default()
        };
        let subscriber = Arc::new(Subscriber { unsent: Mutex::new(snapshot), wake: Notify::new() });
        state.subscribers.push(Arc::downgrade(&subscriber));
        Subscription { state: self.0.clone(), subscriber, number: 0, not_before: with_credit() }
    }

    pub fn close(&self) {
        let mut state = self.0.lock();
        state.closed = true;
        state.subscribers.iter().filter_map(Weak::upgrade).for_each(|it| it.wake.notify_one());
    }

    /// Starts from what the store held.
    pub fn restore(&self, total_runs: u32, live: &[Run]) {
        let mut state = self.0.lock();
        state.overview.total_runs = total_runs;
        state.overview.resumed.live = live.len().try_into().unwrap_or(u32::MAX);
        state.resumed = live.iter().map(|run| run.id.clone()).collect();
        for run in live {
            state.publish(Arc::new(run.clone()), &HashMap::new());
        }
    }

    pub fn dismiss_resumed(&self) {
        let mut state = self.0.lock();
        state.resumed.clear();
        state.overview.resumed = Resumed::default();
        state.tell(|_| {});
    }

    pub fn count_new_run(&self) {
        let mut state = self.0.lock();
        state.overview.total_runs += 1;
        state.tell(|_| {});
    }

    pub fn count_deleted_runs(&self, count: u32) {
        let mut state = self.0.lock();
        state.overview.total_runs = state.overview.total_runs.saturating_sub(count);
        state.overview.deletions = state.overview.deletions.wrapping_add(1);
        state.tell(|_| {});
    }

    /// `withdrawn` says why, for each input that closed unanswered.
    pub fn publish(&self, run: Arc<Run>, withdrawn: &HashMap<InputId, String>) {
        self.0.lock().publish(run, withdrawn);
    }

    /// For a change that is there when asked for but is no news, such as a poll that found none.
    pub fn refresh(&self, run: Arc<Run>) {
        if let Some(known) = self.0.lock().live.get_mut(&run.id) {
            *known = run;
        }
    }

    pub fn live_run(&self, id: &RunId) -> Option<Arc<Run>> {
        self.0.lock().live.get(id).cloned()
    }

    pub fn live_runs_of(&self, server: &ServerId) -> Vec<RunId> {
        self.live_runs(|run| run.target.server == *server)
    }

    pub fn live_runs(&self, chosen: impl Fn(&Run) -> bool) -> Vec<RunId> {
        self.0.lock().live.values().filter(|run| chosen(run)).map(|run| run.id.clone()).collect()
    }

    pub fn has_live_runs(&self) -> bool {
        !self.0.lock().live.is_empty()
    }

    /// Oldest first.
    pub fn inputs(&self) -> Vec<InputView> {
        self.0.lock().open_inputs()
    }

    pub fn input(&self, id: &InputId) -> Option<InputView> {
        self.0.lock().inputs.get(id).cloned()
    }

    /// Whether its server can take those of the run's open inputs that are new.
    pub fn has_room_for_inputs(&self, run: &Run) -> bool {
        let state = self.0.lock();
        let new = run.open_inputs().filter(|input| !state.inputs.contains_key(&input.id)).count();
        new == 0 || state.has_room(&run.target.server, new)
    }

    pub fn has_room_for_input(&self, server: &ServerId) -> bool {
        self.0.lock().has_room(server, 1)
    }

    pub fn open_input(&self, input: InputView) {
        self.0.lock().open_input(input);
    }

    pub fn close_input(&self, closed: &ClosedInput) {
        self.0.lock().close_input(closed);
    }

    pub fn servers(&self) -> Vec<ServerView> {
        self.0.lock().servers.clone()
    }

    pub fn server(&self, id: &ServerId) -> Option<ServerView> {
        self.0.lock().servers.iter().find(|server| server.id == *id).cloned()
    }

    pub fn change_servers(&self, change: impl FnOnce(&mut Vec<ServerView>)) {
        let mut state = self.0.lock();
        change(&mut state.servers);
        state.tell(|unsent| unsent.servers = true);
    }

    pub fn change_server(&self, id: &ServerId, change: impl FnOnce(&mut ServerView)) {
        self.change_servers(|servers| {
            servers.iter_mut().find(|server| server.id == *id).map_or((), change)
        });
    }

    pub fn library(&self) -> Arc<Library> {
        self.0.lock().library.clone()
    }

    pub fn set_library(&self, library: Arc<Library>) {
        let mut state = self.0.lock();
        state.library = library;
        state.tell(|unsent| unsent.library = true);
    }

    pub fn list_changed(&self, change: &ListChange) {
        self.0.lock().tell(|unsent| {
            if !unsent.list_changes.contains(change) {
                unsent.list_changes.push(change.clone());
            }
        });
    }

    pub fn set_storage_problem(&self, problem: Option<String>) {
        let mut state = self.0.lock();
        state.overview.storage_problem = problem;
        state.tell(|_| {});
    }
}

impl State {
    fn publish(&mut self, run: Arc<Run>, withdrawn: &HashMap<InputId, String>) {
        for input in &run.inputs {
            match (input.is_open(), self.inputs.contains_key(&input.id)) {
                (true, false) => self.open_input(run.input_view(input)),
                (false, true) => {
                    self.close_input(&ClosedInput {
                        id: input.id.clone(),
                        withdrawn: withdrawn.get(&input.id).cloned(),
                    });
                }
                _ => {}
            }
        }
        if run.state().is_live() {
            self.live.insert(run.id.clone(), run.clone());
        } else {
            self.live.remove(&run.id);
            self.tally(&run);
        }
        self.tell(|unsent| drop(unsent.runs.insert(run.id.clone(), run.clone())));
    }

    fn tally(&mut self, run: &Run) {
        if !self.resumed.remove(&run.id) {
            return;
        }
        let resumed = &mut self.overview.resumed;
        resumed.live -= 1;
        if !run.outcome().is_some_and(|outcome| outcome.unwatched) {
            return;
        }
        match run.state() {
            RunState::Lost => resumed.lost += 1,
            RunState::Completed | RunState::Failed | RunState::Cancelled if run.task.is_some() => {
                resumed.finished += 1
            }
            _ => resumed.interrupted += 1,
        }
    }

    fn has_room(&self, server: &ServerId, more: usize) -> bool {
        self.inputs.values().filter(|input| input.server_id == *server).count() + more
            <= MOST_OPEN_PER_SERVER
    }

    fn open_inputs(&self) -> Vec<InputView> {
        let mut inputs: Vec<_> = self.inputs.values().cloned().collect();
        inputs.sort_by(|a, b| (a.asked_at, &a.id).cmp(&(b.asked_at, &b.id)));
        inputs
    }

    fn open_input(&mut self, input: InputView) {
        self.tell(|unsent| unsent.opened.push(input.clone()));
        self.inputs.insert(input.id.clone(), input);
    }

    fn close_input(&mut self, closed: &ClosedInput) {
        self.inputs.remove(&closed.id);
        self.tell(|unsent| {
            unsent.opened.retain(|input| input.id != closed.id);
            unsent.closed.push(closed.clone());
        });
    }

    fn tell(&mut self, add: impl Fn(&mut Unsent)) {
        self.subscribers.retain(|subscriber| {
            let Some(subscriber) = subscriber.upgrade() else { return false };
            let mut unsent = subscriber.unsent.lock();
            add(&mut unsent);
            unsent.any = true;
            subscriber.wake.notify_one();
            true
        });
    }
}

pub struct Subscription {
    state: Arc<Mutex<State>>,
    subscriber: Arc<Subscriber>,
    number: u32,
    not_before: Instant,
}

impl Subscription {
    /// The snapshot first, then changes. `None` once the engine has shut down. Cancel-safe.
    pub async fn next(&mut self) -> Option<Update> {
        tokio::time::sleep_until(self.not_before).await;
        loop {
            let (update, closed) = self.take();
            if update.is_some() || closed {
                return update;
            }
            self.subscriber.wake.notified().await;
        }
    }

    fn take(&mut self) -> (Option<Update>, bool) {
        let state = self.state.lock();
        let unsent = std::mem::take(&mut *self.subscriber.unsent.lock());
        let (overview, closed) = (state.overview.clone(), state.closed);
        let servers = unsent.servers.then(|| state.servers.clone());
        let library = unsent.library.then(|| state.library.clone());
        drop(state);
        if !unsent.any {
            return (None, closed);
        }
        let runs = unsent.runs.values().map(|run| run.summary()).collect();
        let update = Update {
            number: self.number,
            servers,
            runs,
            opened: unsent.opened,
            closed: unsent.closed,
            library,
            list_changes: unsent.list_changes,
            overview,
        };
        self.number = self.number.wrapping_add(1);
        self.not_before = self.not_before.max(with_credit()) + SPACING;
        (Some(update), closed)
    }
}

fn with_credit() -> Instant {
    let now = Instant::now();
    now.checked_sub(CREDIT).unwrap_or(now)
}
