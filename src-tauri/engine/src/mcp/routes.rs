//! Works out which run a frame belongs to, from evidence alone.

use std::collections::{HashMap, HashSet, VecDeque};

use parking_lot::Mutex;

use super::meta::Meta;
use crate::model::{RunId, Scope, TaskId};

/// How many abandoned requests are remembered, in case a reply still comes.
const REMEMBERED: usize = 2048;

/// What a request of ours is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Call,
    /// A legacy `tasks/result`, during which the task's questions arrive.
    Fetch,
    /// A request for a prompt or a resource. The server can ask questions during it, as in a call.
    Read,
    /// A ping whose reply shows that the server has seen the cancellation of this request.
    AfterCancel(i64),
    /// Reads again a list that has only grown old. It is in no run's frames, since with a short
    /// `ttlMs` it would open those of every run.
    Refresh,
    Housekeeping,
}

/// For whom and for what a request of ours was sent.
#[derive(Debug, Clone)]
pub struct SentFor {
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
    /// Its evidence names no run, and any of these could have caused it.
    AnyOf(Candidates),
}

/// The requests during which the server can be asking something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidates {
    /// Each run once, in the order of their ids.
    pub runs: Vec<(RunId, Scope)>,
    /// A request for a prompt or a resource is among them.
    pub has_read: bool,
}

impl Owner {
    /// Being the only candidate is evidence too.
    pub fn or_sole_candidate(self) -> Self {
        match self {
            Self::AnyOf(Candidates { mut runs, has_read: false }) if runs.len() == 1 => {
                let (run, scope) = runs.remove(0);
                Self::Run(run, scope)
            }
            other => other,
        }
    }
}

impl Candidates {
    pub fn run_ids(&self) -> Vec<RunId> {
        self.runs.iter().map(|(run, _)| run.clone()).collect()
    }
}

/// Our requests and the runs' tasks. No other lock is taken while this one is held.
#[derive(Default)]
pub struct Routes(Mutex<Table>);

#[derive(Default)]
struct Table {
    open: HashMap<i64, SentFor>,
    abandoned: VecDeque<(i64, SentFor)>,
    /// Those of `abandoned` that may have asked something before the server saw their cancellation.
    may_have_asked: HashMap<i64, SentFor>,
    tasks: HashMap<TaskId, RunId>,
    /// Every run that has used the session and is not released, with its entry in `tasks`.
    runs: HashMap<RunId, Option<TaskId>>,
    /// Runs whose tasks name themselves in their requests, so an unmarked one is not theirs.
    marking: HashSet<RunId>,
    last_id: i64,
    /// How many notifications and replies of ours the server may yet answer with an error that has
    /// no id.
    one_way_frames: u32,
    /// The id of our last request before the newest of those.
    last_id_before_one_way: i64,
}

impl Routes {
    /// Notes a request, and returns true, unless it is abandoned already. That is asked under the
    /// lock, so that a request which is abandoned at this moment cannot stay open for ever.
    pub fn open(&self, id: i64, sent: SentFor, is_abandoned: impl FnOnce() -> bool) -> bool {
        let mut table = self.0.lock();
        if is_abandoned() {
            return false;
        }
        if let Some(run) = &sent.run {
            table.runs.entry(run.clone()).or_default();
        }
        table.open.insert(id, sent);
        table.last_id = table.last_id.max(id);
        true
    }

    /// Makes a run known although it has sent nothing here, since an earlier host made its requests.
    pub fn admit(&self, run: &RunId) {
        self.0.lock().runs.entry(run.clone()).or_default();
    }

    pub fn sent_one_way(&self) {
        let mut table = self.0.lock();
        table.one_way_frames = table.one_way_frames.saturating_add(1);
        table.last_id_before_one_way = table.last_id;
    }

    /// A reply shows that the server is past all that was sent before its request.
    pub fn answered(&self, id: i64) -> Option<SentFor> {
        let mut table = self.0.lock();
        if id > table.last_id_before_one_way {
            table.one_way_frames = 0;
        }
        table.finish(id)
    }

    /// The request that an error with no id is for, if nothing else of ours could have caused it.
    pub fn cause_of_nameless_error(&self) -> Option<i64> {
        let mut table = self.0.lock();
        if table.one_way_frames > 0 {
            table.one_way_frames -= 1;
            return None;
        }
        table.open.keys().next().copied().filter(|_| table.open.len() == 1)
    }

    /// Forgets a request to which no reply will come.
    pub fn finish(&self, id: i64) {
        self.0.lock().finish(id);
    }

    /// Nobody waits for the request any more, but a reply or a question may still come of it.
    pub fn abandon(&self, id: i64) {
        let mut table = self.0.lock();
        let Some(sent) = table.open.remove(&id) else { return };
        if matches!(sent.purpose, Purpose::Call | Purpose::Read) {
            table.may_have_asked.insert(id, sent.clone());
        }
        table.abandoned.push_back((id, sent));
        if table.abandoned.len() > REMEMBERED
            && let Some((oldest, _)) = table.abandoned.pop_front()
        {
            table.may_have_asked.remove(&oldest);
        }
    }

    pub fn abandoned(&self, id: i64) -> Option<SentFor> {
        self.0.lock().abandoned(id).cloned()
    }

    /// Whether an abandoned request is still a candidate.
    pub fn may_have_asked(&self, id: i64) -> bool {
        self.0.lock().may_have_asked.contains_key(&id)
    }

    pub fn asks_no_more(&self, id: i64) {
        self.0.lock().may_have_asked.remove(&id);
    }

    /// Notes that the task's frames belong to the run, and returns whether that is news.
    pub fn follow(&self, run: &RunId, task: &TaskId) -> bool {
        let mut table = self.0.lock();
        let is_news = table.tasks.get(task) != Some(run);
        if is_news {
            table.tasks.insert(task.clone(), run.clone());
            table.runs.insert(run.clone(), Some(task.clone()));
        }
        is_news
    }

    pub fn release(&self, run: &RunId) {
        let mut table = self.0.lock();
        table.marking.remove(run);
        if let Some(Some(task)) = table.runs.remove(run) {
            table.tasks.remove(&task);
        }
    }

    pub fn knows(&self, run: &RunId) -> bool {
        self.0.lock().runs.contains_key(run)
    }

    pub fn open_requests(&self) -> usize {
        self.0.lock().open.len()
    }

    pub fn task_owner(&self, task: &TaskId) -> Owner {
        self.0.lock().task_owner(task)
    }

    pub fn owner(&self, meta: &Meta) -> Owner {
        let mut table = self.0.lock();
        if let Some(related) = &meta.related_task {
            let Some(task) = related["taskId"].as_str() else {
                return Owner::Disowned("names its task in a malformed way".to_owned());
            };
            let owner = table.task_owner(&task.into());
            if let Owner::Run(run, _) = &owner {
                table.marking.insert(run.clone());
            }
            return owner;
        }
        match meta.stream.and_then(|id| table.open.get(&id).or_else(|| table.abandoned(id))) {
            Some(SentFor { run: Some(run), purpose: Purpose::Call }) => {
                Owner::Run(run.clone(), Scope::Request)
            }
            Some(SentFor { run: Some(run), .. }) => Owner::Run(run.clone(), Scope::Task),
            Some(SentFor { run: None, purpose: Purpose::Read }) => {
                Owner::AnyOf(Candidates { runs: Vec::new(), has_read: true })
            }
            _ => Owner::AnyOf(table.candidates()),
        }
    }

    pub fn candidates(&self) -> Candidates {
        self.0.lock().candidates()
    }
}

impl Table {
    fn finish(&mut self, id: i64) -> Option<SentFor> {
        self.may_have_asked.remove(&id);
        if let Some(SentFor { purpose: Purpose::AfterCancel(cancelled), .. }) = self.open.get(&id) {
            self.may_have_asked.remove(cancelled);
        }
        self.open.remove(&id).or_else(|| {
            let index = self.abandoned.iter().rposition(|(abandoned, _)| *abandoned == id)?;
            self.abandoned.remove(index).map(|(_, sent)| sent)
        })
    }

    fn abandoned(&self, id: i64) -> Option<&SentFor> {
        self.abandoned.iter().rfind(|(abandoned, _)| *abandoned == id).map(|(_, sent)| sent)
    }

    fn task_owner(&self, task: &TaskId) -> Owner {
        match self.tasks.get(task) {
            Some(run) => Owner::Run(run.clone(), Scope::Task),
            None if self.open.values().any(|sent| sent.purpose == Purpose::Call) => {
                Owner::NotYetKnown
            }
            None => Owner::Disowned(format!("names the task {task}, which no run here follows")),
        }
    }

    fn candidates(&self) -> Candidates {
        let (mut runs, mut has_read) = (Vec::new(), false);
        for sent in self.open.values().chain(self.may_have_asked.values()) {
            match (sent.purpose, &sent.run) {
                (Purpose::Call, Some(run)) => runs.push((run.clone(), Scope::Request)),
                (Purpose::Fetch, Some(run)) if !self.marking.contains(run) => {
                    runs.push((run.clone(), Scope::Task));
                }
                (Purpose::Read, _) => has_read = true,
                _ => {}
            }
        }
        runs.sort_by(|a, b| a.0.cmp(&b.0));
        runs.dedup_by(|a, b| a.0 == b.0);
        Candidates { runs, has_read }
    }
}
