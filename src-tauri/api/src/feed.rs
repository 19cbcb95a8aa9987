//! How front ends hear of changes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{InputId, InputView, Library, ListChange, RunId, RunSummary, ServerView, SessionId};

/// What a subscriber wants to hear of. It costs nothing when anything else changes.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Interest {
    Everything,
    /// Every live run and open input, and each of those runs' ends.
    LiveRuns,
    /// Every open input, and the library.
    InputsAndLibrary,
    /// One run, and the inputs that it owns or could own.
    Run(RunId),
    /// The runs that an agent waits for, and changes to its server's lists. Ends are sent at once.
    Agent(SessionId),
}

/// One message of the change feed. The first, number 0, is a snapshot of the servers, live runs
/// and open inputs that the subscriber asked for. Later ones hold only what changed. A subscriber
/// that has fallen far behind gets a new snapshot. History is read with `ListRuns`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    pub number: u32,
    /// Every server, in an update where one was added or removed.
    pub servers: Option<Vec<ServerView>>,
    pub changed_servers: Vec<ServerView>,
    pub runs: Vec<RunSummary>,
    pub opened: Vec<InputView>,
    pub closed: Vec<ClosedInput>,
    /// The whole library, in an update where any of it changed.
    pub library: Option<Arc<Library>>,
    pub list_changes: Vec<ListChange>,
    pub overview: Overview,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ClosedInput {
    pub id: InputId,
    /// Why it was withdrawn, as a sentence. `None` if it was answered.
    pub withdrawn: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub total_runs: u32,
    /// Grows when runs are deleted, so that a list of them is read again.
    pub deletions: u32,
    /// Grows when a run goes wrong or is marked as seen, so that `ListUnseen` is read again.
    pub unseen_changes: u32,
    pub resumed: Resumed,
    /// Why nothing can be saved, while that is so.
    pub storage_problem: Option<String>,
    /// How many stored rows have been found unreadable. `ListSetAside` names them.
    pub set_aside: u32,
}

/// What became of the runs that were live when Taskwatch last stopped. One that goes on and
/// ends later is no longer counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Resumed {
    pub live: u32,
    pub finished: u32,
    pub lost: u32,
    /// Calls that could not be taken up again.
    pub interrupted: u32,
}
