//! What front ends see: the live state as it was last saved, and its changes.
//!
//! A change costs only the subscribers who asked for it. The feed's one lock is the innermost of
//! the engine: nothing else is locked while it is held.

mod inputs;
mod overview;
mod subscribers;
mod subscription;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::model::{
    ClosedInput, Error, InputId, InputView, Interest, Library, ListChange, Result, Run, RunId,
    ServerId, ServerView,
};
use inputs::OpenInputs;
use overview::Tally;
use subscribers::Subscribers;
pub use subscription::Subscription;

#[derive(Clone, Default)]
pub struct Feed(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    servers: IndexMap<ServerId, ServerView>,
    live: HashMap<RunId, Arc<Run>>,
    inputs: OpenInputs,
    library: Arc<Library>,
    tally: Tally,
    subscribers: Subscribers,
    closed: bool,
}

impl Feed {
    pub fn subscribe(&self, interest: Interest) -> Subscription {
        Subscription::new(self.0.clone(), interest)
    }

    pub fn close(&self) {
        let mut state = self.0.lock();
        state.closed = true;
        state.subscribers.wake_all();
    }

    /// Starts from what the store held.
    pub fn restore(&self, total_runs: u32, live: &[Run]) {
        self.change_tally(|tally| *tally = Tally::new(total_runs, live));
        for run in live {
            self.publish(Arc::new(run.clone()), &HashMap::new());
        }
    }

    pub fn change_tally(&self, change: impl FnOnce(&mut Tally)) {
        let mut state = self.0.lock();
        change(&mut state.tally);
        state.subscribers.tell([Interest::Everything], |_| {});
    }

    /// `withdrawn` says why, for each input that closed unanswered.
    pub fn publish(&self, run: Arc<Run>, withdrawn: &HashMap<InputId, String>) {
        let mut state = self.0.lock();
        for input in &run.inputs {
            match (input.is_open(), state.inputs.contains(&input.id)) {
                (true, false) => state.open_input(run.input_view(input)),
                (false, true) => state.close_input(&ClosedInput {
                    id: input.id.clone(),
                    withdrawn: withdrawn.get(&input.id).cloned(),
                }),
                _ => {}
            }
        }
        let interests = subscribers::interests_in_run(&run);
        if run.state().is_live() {
            state.subscribers.tell(interests, |unsent| unsent.run_changed(&run.id));
            state.live.insert(run.id.clone(), run);
        } else {
            let summary = run.summary();
            state.live.remove(&run.id);
            state.tally.run_ended(&run);
            state.subscribers.tell(interests, |unsent| unsent.run_ended(&summary));
        }
    }

    /// Tells no subscriber, since the change is no news, such as a poll that found none.
    pub fn refresh(&self, run: Arc<Run>) {
        if let Some(known) = self.0.lock().live.get_mut(&run.id) {
            *known = run;
        }
    }

    pub fn live_run(&self, id: &RunId) -> Option<Arc<Run>> {
        self.0.lock().live.get(id).cloned()
    }

    /// Looks at every live run, so it is not for what happens on each call.
    pub fn live_runs(&self, chosen: impl Fn(&Run) -> bool) -> Vec<RunId> {
        self.0.lock().live.values().filter(|run| chosen(run)).map(|run| run.id.clone()).collect()
    }

    pub fn has_live_runs(&self) -> bool {
        !self.0.lock().live.is_empty()
    }

    /// Oldest first.
    pub fn inputs(&self) -> Vec<InputView> {
        self.0.lock().inputs.oldest_first(|_| true)
    }

    pub fn input(&self, id: &InputId) -> Option<InputView> {
        self.0.lock().inputs.get(id).cloned()
    }

    /// Whether its server can take those of the run's open inputs that are new.
    pub fn has_room_for_inputs(&self, run: &Run) -> bool {
        let inputs = &self.0.lock().inputs;
        let new = run.open_inputs().filter(|input| !inputs.contains(&input.id)).count();
        new == 0 || inputs.has_room(&run.target.server, new)
    }

    pub fn has_room_for_input(&self, server: &ServerId) -> bool {
        self.0.lock().inputs.has_room(server, 1)
    }

    pub fn open_input(&self, input: InputView) {
        self.0.lock().open_input(input);
    }

    pub fn close_input(&self, closed: &ClosedInput) {
        self.0.lock().close_input(closed);
    }

    /// The servers come in the order in which they were added.
    pub fn servers(&self) -> Vec<ServerView> {
        self.0.lock().servers.values().cloned().collect()
    }

    pub fn server(&self, id: &ServerId) -> Option<ServerView> {
        self.0.lock().servers.get(id).cloned()
    }

    pub fn require_server(&self, id: &ServerId) -> Result<ServerView> {
        self.server(id).ok_or_else(|| Error::not_found("The server has been removed."))
    }

    pub fn add_server(&self, server: ServerView) {
        let mut state = self.0.lock();
        state.servers.insert(server.id.clone(), server);
        state.subscribers.tell([Interest::Everything], |unsent| unsent.all_servers = true);
    }

    pub fn remove_server(&self, id: &ServerId) {
        let mut state = self.0.lock();
        state.servers.shift_remove(id);
        state.subscribers.tell([Interest::Everything], |unsent| unsent.all_servers = true);
    }

    pub fn change_server(&self, id: &ServerId, change: impl FnOnce(&mut ServerView)) {
        let mut state = self.0.lock();
        let Some(server) = state.servers.get_mut(id) else { return };
        change(server);
        state.subscribers.tell([Interest::Everything], |unsent| unsent.server_changed(id));
    }

    pub fn library(&self) -> Arc<Library> {
        self.0.lock().library.clone()
    }

    pub fn set_library(&self, library: Arc<Library>) {
        let mut state = self.0.lock();
        state.library = library;
        let interests = [Interest::Everything, Interest::InputsAndLibrary];
        state.subscribers.tell(interests, |unsent| unsent.library = true);
    }

    pub fn list_changed(&self, change: &ListChange) {
        let interests = [Interest::Agent(change.session.clone())];
        self.0.lock().subscribers.tell(interests, |unsent| unsent.list_changed(change));
    }
}

impl State {
    fn open_input(&mut self, input: InputView) {
        let interests = subscribers::interests_in_input(&input);
        self.subscribers.tell(interests, |unsent| unsent.input_opened(&input.id));
        self.inputs.insert(input);
    }

    fn close_input(&mut self, closed: &ClosedInput) {
        if let Some(input) = self.inputs.remove(&closed.id) {
            let interests = subscribers::interests_in_input(&input);
            self.subscribers.tell(interests, |unsent| unsent.input_closed(closed));
        }
    }
}
