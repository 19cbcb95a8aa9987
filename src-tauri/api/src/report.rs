//! Figures about many runs: what ran when, and how each tool fares.

use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;

use super::{Millis, Period, RunId, ServerId, Timestamp};

/// The runs that were live at some moment of a period.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PeriodReport {
    pub lanes: Vec<Lane>,
    pub tools: Vec<ToolStats>,
    /// The sum of their waits for the person.
    pub waited: Millis,
}

/// The runs of one caller on one server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Lane {
    pub server_id: ServerId,
    pub server: String,
    pub caller: Caller,
    /// In the order of their starts.
    pub marks: Vec<Mark>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Caller {
    Person,
    Agent {
        client: String,
        folder: String,
    },
    /// All of a server's callers, where a lane for each would be too many.
    Several {
        count: u32,
    },
}

/// One run, or several that are too close to be drawn apart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    /// Its row within the lane, from 0.
    pub track: u8,
    /// Its runs are each shorter than a cell, and it stands in the cell where they ended.
    pub is_brief: bool,
    pub from: Timestamp,
    /// `None` while one of its runs is live.
    pub to: Option<Timestamp>,
    pub runs: u32,
    pub problems: u32,
    /// The number of its first run.
    pub run: RunNumber,
    /// For a single run, when it needed the person before.
    pub waits: Vec<Period>,
    /// Since when one of its runs needs the person.
    pub waiting_since: Option<Timestamp>,
}

/// A run's place in the history, which is known without reading the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct RunNumber(#[specta(type = Number)] pub i64);

/// Times are working times: a run's length without its waits for the person. They leave out the runs
/// that are live, were never sent or were handed off, and those whose end nobody saw.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ToolStats {
    pub server_id: ServerId,
    pub server: String,
    /// `None` for the tasks that something else started.
    pub tool: Option<String>,
    pub runs: u32,
    pub problems: u32,
    pub median: Option<Millis>,
    pub p95: Option<Millis>,
    /// The median size of its results' JSON.
    pub result_bytes: Option<u32>,
    /// Those that ended last, oldest first.
    pub latest: Vec<LatestRun>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LatestRun {
    pub worked: Option<Millis>,
    pub went_wrong: bool,
}

/// The working time of a tool's latest runs that went well.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct UsualTime {
    pub median: Millis,
    /// A run that works for longer is much slower than usual.
    pub slow_after: Millis,
    pub runs: u32,
}

/// The runs that went wrong and that the person has not looked at.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Unseen {
    pub count: u32,
    /// The newest of them.
    pub runs: Vec<RunId>,
}
