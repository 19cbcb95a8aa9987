//! Works out which run a frame belongs to, from evidence alone.

use std::collections::{HashMap, HashSet, VecDeque};

use super::context::Meta;
use crate::model::{RunId, Scope, TaskId};

/// How many abandoned requests are remembered, in case a reply still comes.
const REMEMBERED: usize = 2048;

/// What a request of ours is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Call,
    /// A legacy `tasks/result`, during which the task's questions arrive.
    Fetch,
    /// A ping whose reply shows that the server has seen the cancellation of this call.
    Barrier(i64),
    /// Reads again a list that has only grown old. It is in no run's frames, since with a short
    /// `ttlMs` it would open those of every run.
    Refresh,
    Housekeeping,
}

#[derive(Debug, Clone)]
pub struct Sender {
    pub run: Option<RunId>,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    Run(RunId, Scope),
    /// It names a task that a call in flight may be about to reveal.
    NotYetKnown,
    /// Its evidence is malformed or names no known task.
    Disowned(String),
    /// It has no evidence, and any of these could have caused it.
    AnyOf(Vec<(RunId, Scope)>),
}

#[derive(Default)]
pub struct Routes {
    open: HashMap<i64, Sender>,
    abandoned: VecDeque<(i64, Sender)>,
    /// Abandoned calls that may have asked something before the server saw their cancellation.
    lingering: HashMap<i64, RunId>,
    tasks: HashMap<TaskId, RunId>,
    runs: HashMap<RunId, Option<TaskId>>,
    /// Runs whose tasks name themselves in their requests, so an unmarked one is not theirs.
    marking: HashSet<RunId>,
    last_id: i64,
    /// Our notifications and replies that the server may yet answer with an error that has no id,
    /// and the id of our last request before the newest of them.
    one_way: (u32, i64),
}

impl Routes {
    pub fn sent(&mut self, id: i64, sender: Sender) {
        if let Some(run) = &sender.run {
            self.runs.entry(run.clone()).or_default();
        }
        self.open.insert(id, sender);
        self.last_id = self.last_id.max(id);
    }

    pub fn sent_one_way(&mut self) {
        self.one_way = (self.one_way.0.saturating_add(1), self.last_id);
    }

    /// A reply shows that the server is past all that was sent before its request.
    pub fn answered(&mut self, id: i64) -> Option<Sender> {
        if id > self.one_way.1 {
            self.one_way.0 = 0;
        }
        self.finish(id)
    }

    /// The request that an error with no id is for, if nothing else of ours could have caused it.
    pub fn cause_of_nameless_error(&mut self) -> Option<i64> {
        if self.one_way.0 > 0 {
            self.one_way.0 -= 1;
            return None;
        }
        self.open.keys().next().copied().filter(|_| self.open.len() == 1)
    }

    pub fn finish(&mut self, id: i64) -> Option<Sender> {
        self.lingering.remove(&id);
        if let Some(Sender { purpose: Purpose::Barrier(call), .. }) = self.open.get(&id) {
            self.lingering.remove(call);
        }
        self.open.remove(&id).or_else(|| {
            let index = self.abandoned.iter().rposition(|(abandoned, _)| *abandoned == id)?;
            self.abandoned.remove(index).map(|(_, sender)| sender)
        })
    }

    pub fn abandon(&mut self, id: i64) {
        let Some(sender) = self.open.remove(&id) else { return };
        if let (Purpose::Call, Some(run)) = (sender.purpose, &sender.run) {
            self.lingering.insert(id, run.clone());
        }
        self.abandoned.push_back((id, sender));
        if self.abandoned.len() > REMEMBERED
            && let Some((oldest, _)) = self.abandoned.pop_front()
        {
            self.lingering.remove(&oldest);
        }
    }

    pub fn abandoned(&self, id: i64) -> Option<&Sender> {
        self.abandoned.iter().rfind(|(abandoned, _)| *abandoned == id).map(|(_, sender)| sender)
    }

    pub fn is_lingering(&self, id: i64) -> bool {
        self.lingering.contains_key(&id)
    }

    pub fn stop_lingering(&mut self, id: i64) {
        self.lingering.remove(&id);
    }

    pub fn follow(&mut self, run: &RunId, task: &TaskId) {
        if self.tasks.get(task) != Some(run) {
            self.tasks.insert(task.clone(), run.clone());
            self.runs.insert(run.clone(), Some(task.clone()));
        }
    }

    pub fn release(&mut self, run: &RunId) {
        self.marking.remove(run);
        if let Some(Some(task)) = self.runs.remove(run) {
            self.tasks.remove(&task);
        }
    }

    pub fn knows(&self, run: &RunId) -> bool {
        self.runs.contains_key(run)
    }

    pub fn open_requests(&self) -> usize {
        self.open.len()
    }

    pub fn task_owner(&self, task: &TaskId) -> Owner {
        match self.tasks.get(task) {
            Some(run) => Owner::Run(run.clone(), Scope::Task),
            None if self.open.values().any(|sender| sender.purpose == Purpose::Call) => {
                Owner::NotYetKnown
            }
            None => Owner::Disowned(format!("names the task {task}, which no run here follows")),
        }
    }

    pub fn owner(&mut self, meta: &Meta) -> Owner {
        if let Some(related) = &meta.related_task {
            let Some(task) = related["taskId"].as_str() else {
                return Owner::Disowned("names its task in a malformed way".to_owned());
            };
            let owner = self.task_owner(&task.into());
            if let Owner::Run(run, _) = &owner {
                self.marking.insert(run.clone());
            }
            return owner;
        }
        let by_stream = meta.stream.and_then(|id| self.sender(id));
        match by_stream {
            Some(Sender { run: Some(run), purpose: Purpose::Call }) => {
                Owner::Run(run.clone(), Scope::Request)
            }
            Some(Sender { run: Some(run), .. }) => Owner::Run(run.clone(), Scope::Task),
            _ => Owner::AnyOf(self.candidates()),
        }
    }

    fn sender(&self, id: i64) -> Option<&Sender> {
        self.open.get(&id).or_else(|| self.abandoned(id))
    }

    pub fn candidates(&self) -> Vec<(RunId, Scope)> {
        let open =
            self.open.values().filter_map(|sender| match (sender.purpose, sender.run.clone()?) {
                (Purpose::Call, run) => Some((run, Scope::Request)),
                (Purpose::Fetch, run) if !self.marking.contains(&run) => Some((run, Scope::Task)),
                _ => None,
            });
        let lingering = self.lingering.values().map(|run| (run.clone(), Scope::Request));
        let mut candidates: Vec<_> = open.chain(lingering).collect();
        candidates.sort_by(|a, b| a.0.cmp(&b.0));
        candidates.dedup_by(|a, b| a.0 == b.0);
        candidates
    }
}
