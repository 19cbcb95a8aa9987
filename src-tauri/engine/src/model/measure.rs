//! The few figures of a run that pictures and statistics need, which are quick to read for many runs.

use super::{Caller, Millis, Run, RunNumber, RunState, ServerId, Timestamp, Waits};

/// What the runs of one tool by one caller have in common.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Series {
    pub server: ServerId,
    pub server_name: String,
    pub tool: Option<String>,
    pub caller: Caller,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Measure {
    pub run: RunNumber,
    pub from: Timestamp,
    /// `None` while it is live.
    pub to: Option<Timestamp>,
    pub went_wrong: bool,
    pub worked: Option<Millis>,
    pub result_bytes: Option<u32>,
    pub waits: Option<Box<Waits>>,
}

/// A series, with those of its runs that a query found, in the order of their ends.
pub(crate) type Measured = (Series, Vec<Measure>);

impl Run {
    /// `None` if its length says nothing of the tool's speed.
    pub fn working_time(&self) -> Option<Millis> {
        let outcome =
            self.outcome().filter(|it| !it.unwatched && it.state != RunState::HandedOff)?;
        let reached_tool = self.call.is_some() && self.was_sent != Some(false);
        reached_tool.then(|| outcome.at.since(self.created_at).saturating_sub(self.waits.total))
    }
}
