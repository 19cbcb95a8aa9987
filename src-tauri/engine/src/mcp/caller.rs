//! The run behind a request.

use crate::model::{Millis, RunId, random_id};

/// The run on whose behalf a request is made.
#[derive(Clone)]
pub struct Caller {
    pub run: RunId,
    /// These have their secrets filled in.
    pub headers: Vec<(String, String)>,
    pub timeout: Option<Millis>,
}

/// A token names its run, so a task's progress finds the run even after a restart. The random part
/// keeps it unique.
pub fn progress_token(run: &RunId) -> String {
    format!("{run}/{:.8}", random_id::<String>())
}

pub fn run_of_token(token: &str) -> Option<RunId> {
    token.split_once('/').map(|(run, _)| run.into())
}
