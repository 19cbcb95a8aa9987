//! The runs whose latest step could not be saved. Their drivers keep trying.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::model::{Error, Run, RunId};

#[derive(Default)]
pub struct Unsaved(Mutex<BTreeMap<RunId, String>>);

impl Unsaved {
    /// `run` is as it would have been saved.
    pub fn note(&self, run: &Run, cause: &Error) {
        let what = match run.outcome() {
            Some(outcome) => format!("has ended as {}, and its outcome", outcome.state.name()),
            None if run.task.is_some() => "has news of its task, which".to_owned(),
            None => "has news, which".to_owned(),
        };
        let sentence = format!("Run {} {what} could not be saved. {cause}", run.id);
        self.0.lock().insert(run.id.clone(), sentence);
    }

    pub fn clear(&self, run: &RunId) {
        self.0.lock().remove(run);
    }

    pub fn of(&self, run: &RunId) -> Option<String> {
        self.0.lock().get(run).cloned()
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().values().cloned().collect()
    }
}
