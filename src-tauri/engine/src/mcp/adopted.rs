//! The requests that an earlier host made of a kept server, and whose replies this one awaits.

use parking_lot::Mutex;

use super::routes::{Purpose, Routes, SentFor};
use crate::model::{Json, KeptRun, RunId};

/// This is empty unless the session was rejoined through its keeper.
#[derive(Default)]
pub struct Adopted(Mutex<State>);

#[derive(Default)]
struct State {
    /// The runs as they were saved. A call is taken from here when the lines reach its receipt.
    runs: Vec<KeptRun>,
    /// The requests that have no reply yet.
    open: Vec<(i64, SentFor)>,
}

impl Adopted {
    /// Must come before the first line is routed.
    pub fn new(runs: Vec<KeptRun>, routes: &Routes) -> Self {
        let mut state = State::default();
        for run in &runs {
            routes.admit(&run.id);
            run.task.as_ref().map(|task| routes.follow(&run.id, task));
            run.fetch.iter().for_each(|id| state.open(*id, &run.id, Purpose::Fetch, routes));
        }
        Self(Mutex::new(State { runs, ..state }))
    }

    /// Opens the saved calls that were sent before this line came. A later call cannot have caused the
    /// line, and must not count among its possible owners.
    pub fn reach_line(&self, number: u64, routes: &Routes) {
        let mut state = self.0.lock();
        let due =
            |run: &mut KeptRun| Some((run.call.take_if(|it| it.line < number)?.id, run.id.clone()));
        for (id, run) in Vec::from_iter(state.runs.iter_mut().filter_map(due)) {
            state.open(id, &run, Purpose::Call, routes);
        }
    }

    /// Opens the call of a receipt that was waiting, unless its run has had that receipt already,
    /// since it may then be for an earlier round.
    pub fn note_receipt(&self, run: &RunId, id: i64, line: u64, routes: &Routes) {
        let mut state = self.0.lock();
        if state.runs.iter().any(|it| it.id == *run && it.heard < line) {
            state.open(id, run, Purpose::Call, routes);
        }
    }

    /// Says whether we answer the server's request as a task. `None` if no run has saved it.
    pub fn known_question(&self, id: &Json) -> Option<bool> {
        let state = self.0.lock();
        let mut questions = state.runs.iter().flat_map(|run| &run.questions);
        questions.find(|peer| peer.id == *id).map(|peer| peer.hosted)
    }

    /// Returns whether the request was an adopted one.
    pub fn finish(&self, id: i64) -> bool {
        self.0.lock().open.extract_if(.., |(open, _)| *open == id).count() > 0
    }

    /// Gives the open calls of the chosen runs, and awaits none of their requests any more.
    pub fn take_calls(&self, chosen: impl Fn(&RunId) -> bool) -> Vec<(i64, RunId)> {
        let mut state = self.0.lock();
        let taken = state.open.extract_if(.., |(_, sent)| sent.run.as_ref().is_some_and(&chosen));
        let calls = taken.filter(|(_, sent)| sent.purpose == Purpose::Call);
        calls.filter_map(|(id, sent)| Some((id, sent.run?))).collect()
    }
}

impl State {
    fn open(&mut self, id: i64, run: &RunId, purpose: Purpose, routes: &Routes) {
        let sent = SentFor { run: Some(run.clone()), purpose };
        routes.open(id, sent.clone(), || false);
        self.open.push((id, sent));
    }
}

/// What a receipt says of a run's request, so that a later host does not send it again.
pub enum Label {
    /// A `tools/call`, with the request's id.
    Call(i64),
    /// A `tasks/update`.
    Answers,
}

impl Label {
    pub fn of(method: &str, id: i64) -> Option<Self> {
        match method {
            "tools/call" => Some(Self::Call(id)),
            "tasks/update" => Some(Self::Answers),
            _ => None,
        }
    }

    pub fn write(&self, run: &RunId) -> String {
        match self {
            Self::Call(id) => format!("{id} {run}"),
            Self::Answers => format!("answers {run}"),
        }
    }

    pub fn read(text: &str) -> Option<(Self, RunId)> {
        let (word, run) = text.split_once(' ')?;
        let label = if word == "answers" { Self::Answers } else { Self::Call(word.parse().ok()?) };
        Some((label, run.into()))
    }
}
