//! Who wants to hear of what, and what each has not been sent yet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use tokio::sync::Notify;

use crate::model::{
    ClosedInput, InputId, InputView, Interest, ListChange, Run, RunId, RunSummary, ServerId,
};

/// A subscriber with more ends of runs and inputs waiting for it gets a new snapshot instead.
pub const MOST_UNSENT_ENDS: usize = 5000;

pub fn interests_in_run(run: &Run) -> Vec<Interest> {
    let mut interests =
        vec![Interest::Everything, Interest::LiveRuns, Interest::Run(run.id.clone())];
    if run.origin.is_some() {
        // A call can join a task that another proxy began.
        let session = run.waiter().map_or(&run.target.session, |waiter| &waiter.session);
        interests.push(Interest::Agent(session.clone()));
    }
    interests
}

pub fn interests_in_input(input: &InputView) -> Vec<Interest> {
    let runs = input.run.iter().chain(&input.candidates).cloned().map(Interest::Run);
    let general = [Interest::Everything, Interest::LiveRuns, Interest::InputsAndLibrary];
    general.into_iter().chain(runs).collect()
}

#[derive(Default)]
pub struct Subscribers {
    by_interest: HashMap<Interest, Vec<Subscriber>>,
}

/// A subscriber is known by its `wake`, which it shares with its subscription.
struct Subscriber {
    wake: Arc<Notify>,
    backlog: Backlog,
}

#[derive(Default)]
pub enum Backlog {
    #[default]
    Nothing,
    Changes(Box<Unsent>),
    /// Only changes to lists are collected meanwhile, since the snapshot will hold all others.
    Snapshot(Vec<ListChange>),
}

/// Changes are merged as they come in. What is still live is only named, and read when it is sent.
#[derive(Default)]
pub struct Unsent {
    pub all_servers: bool,
    pub servers: HashSet<ServerId>,
    pub library: bool,
    pub list_changes: Vec<ListChange>,
    pub live: HashSet<RunId>,
    pub ended: HashMap<RunId, RunSummary>,
    pub opened: IndexSet<InputId>,
    pub closed: Vec<ClosedInput>,
}

impl Subscribers {
    pub fn add(&mut self, interest: Interest, wake: Arc<Notify>) {
        let subscriber = Subscriber { wake, backlog: Backlog::Snapshot(Vec::new()) };
        self.by_interest.entry(interest).or_default().push(subscriber);
    }

    pub fn remove(&mut self, interest: &Interest, wake: &Arc<Notify>) {
        let Some(subscribers) = self.by_interest.get_mut(interest) else { return };
        subscribers.retain(|it| !Arc::ptr_eq(&it.wake, wake));
        if subscribers.is_empty() {
            self.by_interest.remove(interest);
        }
    }

    pub fn backlog(&mut self, interest: &Interest, wake: &Arc<Notify>) -> Option<&mut Backlog> {
        let mut subscribers = self.by_interest.get_mut(interest)?.iter_mut();
        Some(&mut subscribers.find(|it| Arc::ptr_eq(&it.wake, wake))?.backlog)
    }

    pub fn tell(
        &mut self,
        interests: impl IntoIterator<Item = Interest>,
        add: impl Fn(&mut Unsent),
    ) {
        for interest in interests {
            for Subscriber { wake, backlog } in
                self.by_interest.get_mut(&interest).into_iter().flatten()
            {
                let was_empty = matches!(backlog, Backlog::Nothing);
                backlog.add(&add);
                if was_empty || backlog.is_urgent(&interest) {
                    wake.notify_one();
                }
            }
        }
    }

    pub fn wake_all(&self) {
        self.by_interest.values().flatten().for_each(|it| it.wake.notify_one());
    }
}

impl Backlog {
    /// An agent or a command that waits for a run's end does not wait for the next tick too.
    pub fn is_urgent(&self, interest: &Interest) -> bool {
        matches!(interest, Interest::Run(_) | Interest::Agent(_))
            && matches!(self, Self::Changes(unsent) if !unsent.ended.is_empty())
    }

    fn add(&mut self, change: impl Fn(&mut Unsent)) {
        let (mut unsent, awaits_snapshot) = match std::mem::take(self) {
            Self::Nothing => (Box::default(), false),
            Self::Changes(unsent) => (unsent, false),
            Self::Snapshot(list_changes) => {
                (Box::new(Unsent { list_changes, ..Unsent::default() }), true)
            }
        };
        change(&mut unsent);
        *self = if awaits_snapshot || unsent.ended.len() + unsent.closed.len() > MOST_UNSENT_ENDS {
            Self::Snapshot(unsent.list_changes)
        } else {
            Self::Changes(unsent)
        };
    }
}

impl Unsent {
    pub fn run_changed(&mut self, id: &RunId) {
        self.ended.remove(id);
        self.live.insert(id.clone());
    }

    pub fn run_ended(&mut self, run: &RunSummary) {
        self.live.remove(&run.id);
        self.ended.insert(run.id.clone(), run.clone());
    }

    pub fn input_opened(&mut self, id: &InputId) {
        // A question comes back under its id when its task is followed again.
        self.closed.retain(|closed| closed.id != *id);
        self.opened.insert(id.clone());
    }

    pub fn input_closed(&mut self, closed: &ClosedInput) {
        self.opened.shift_remove(&closed.id);
        self.closed.push(closed.clone());
    }

    pub fn server_changed(&mut self, id: &ServerId) {
        self.servers.insert(id.clone());
    }

    pub fn list_changed(&mut self, change: &ListChange) {
        if !self.list_changes.contains(change) {
            self.list_changes.push(change.clone());
        }
    }
}
