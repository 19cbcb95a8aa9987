//! How two runs differ.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{DiffLine, Millis, RunSummary};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Comparison {
    /// The older of the two.
    pub before: ComparedRun,
    pub after: ComparedRun,
    pub arguments: Differences,
    /// How the results differ, and the states and errors too.
    pub result: Differences,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ComparedRun {
    pub run: RunSummary,
    /// Its working time, where that is known.
    pub worked: Option<Millis>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Differences {
    pub places: Vec<Difference>,
    /// What was left out or not compared, and why, as a sentence.
    pub shortfall: Option<String>,
}

impl Differences {
    pub fn is_same(&self) -> bool {
        self.places.is_empty() && self.shortfall.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Difference {
    /// Such as `text`, or `rows[3].price`.
    pub place: String,
    pub lines: Vec<DiffLine>,
}
