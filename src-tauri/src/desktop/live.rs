//! The live runs and open inputs, kept up from the change feed for the tray and notifications.

use std::collections::BTreeMap;

use taskwatch_engine::model::{
    HoldReason, InputId, InputView, RunId, RunState, RunSummary, Update, one_line,
};

const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub struct Live {
    pub runs: BTreeMap<RunId, RunSummary>,
    pub inputs: BTreeMap<InputId, InputView>,
}

impl Live {
    /// Returns the runs that have ended.
    pub fn apply(&mut self, update: Update) -> Vec<RunSummary> {
        self.inputs.extend(update.opened.into_iter().map(|input| (input.id.clone(), input)));
        for closed in &update.closed {
            self.inputs.remove(&closed.id);
        }
        let (live, mut ended): (Vec<_>, Vec<_>) =
            update.runs.into_iter().partition(|run| run.state.is_live());
        self.runs.extend(live.into_iter().map(|run| (run.id.clone(), run)));
        ended.retain(|run| self.runs.remove(&run.id).is_some());
        ended
    }
}

pub fn needs_person(run: &RunSummary) -> bool {
    run.state == RunState::NeedsInput || is_held_for_person(run)
}

/// The other holds pass by themselves.
pub fn is_held_for_person(run: &RunSummary) -> bool {
    use HoldReason::{AddressChanged, MissingValue, SignInNeeded};
    let reason = run.hold.as_ref().map(|hold| hold.reason);
    matches!(reason, Some(SignInNeeded | MissingValue | AddressChanged))
}

pub fn name(run: &RunSummary) -> String {
    let tool = run.tool.as_deref().unwrap_or("A task");
    format!("{} on {}", plain(tool, LONGEST_NAME), plain(&run.server, LONGEST_NAME))
}

/// One line without control characters, of which a NUL would break a menu or the bus.
pub fn plain(text: &str, limit: usize) -> String {
    one_line(text, limit).replace(char::is_control, "\u{fffd}")
}
