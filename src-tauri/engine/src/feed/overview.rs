//! Keeps the counts of the overview.

use std::collections::HashSet;

use crate::model::{Overview, Resumed, Run, RunId, RunState};

#[derive(Default)]
pub struct Tally {
    overview: Overview,
    /// Those counted as live in the overview's `resumed`.
    resumed: HashSet<RunId>,
}

impl Tally {
    pub(super) fn new(total_runs: u32, live: &[Run]) -> Self {
        let count = live.len().try_into().unwrap_or(u32::MAX);
        let resumed = Resumed { live: count, ..Resumed::default() };
        Self {
            overview: Overview { total_runs, resumed, ..Overview::default() },
            resumed: live.iter().map(|run| run.id.clone()).collect(),
        }
    }

    pub(super) fn overview(&self) -> Overview {
        self.overview.clone()
    }

    pub fn dismiss_resumed(&mut self) {
        self.resumed.clear();
        self.overview.resumed = Resumed::default();
    }

    pub fn count_new_run(&mut self) {
        self.overview.total_runs += 1;
    }

    pub fn count_deleted_runs(&mut self, count: u32) {
        self.overview.total_runs = self.overview.total_runs.saturating_sub(count);
        self.overview.deletions = self.overview.deletions.wrapping_add(1);
    }

    pub fn note_unseen_changed(&mut self) {
        self.overview.unseen_changes = self.overview.unseen_changes.wrapping_add(1);
    }

    pub fn set_storage_problem(&mut self, problem: Option<String>) {
        self.overview.storage_problem = problem;
    }

    pub fn count_set_aside(&mut self, rows: usize) {
        self.overview.set_aside = rows.try_into().unwrap_or(u32::MAX);
    }

    pub(super) fn run_ended(&mut self, run: &Run) {
        if run.went_wrong() {
            self.note_unseen_changed();
        }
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
            RunState::Completed | RunState::Failed | RunState::Cancelled
                if run.was_sent != Some(false) =>
            {
                resumed.finished += 1
            }
            _ => resumed.interrupted += 1,
        }
    }
}
