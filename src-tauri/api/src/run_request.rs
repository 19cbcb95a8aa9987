//! What the commands about runs take and give.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{
    Call, Millis, Period, Result, RunId, RunOptions, RunState, RunSummary, ServerId,
    TaskPreference, TaskReference,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NewRun {
    /// Any unique text of letters, digits and hyphens. The same id again gives the same run.
    pub id: RunId,
    pub server: ServerId,
    pub tool: String,
    /// A JSON object, as text.
    pub arguments: String,
    pub options: RunOptions,
    pub task: TaskPreference,
    pub task_ttl: Option<Millis>,
    /// The run that this one repeats, whose secret headers it may refer to.
    pub again: Option<RunId>,
}

impl NewRun {
    pub fn call(&self) -> Result<Call> {
        let call = Call::new(self.tool.clone(), &self.arguments)?;
        Ok(Call { task: self.task, task_ttl: self.task_ttl, ..call })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunFilter {
    /// Empty for all.
    pub states: Vec<RunState>,
    /// Of the completed runs, only those whose result has `isError`, or only the others.
    pub tool_error: Option<bool>,
    pub went_wrong: bool,
    pub server: Option<ServerId>,
    pub tool: Option<String>,
    /// Only the runs that were live at some moment of this period.
    pub period: Option<Period>,
    pub by_person: bool,
    /// An agent's name and folder, and the id of its trace.
    pub client: Option<String>,
    pub folder: Option<String>,
    pub trace_id: Option<String>,
    /// Words that must all be in its names, arguments, context, result or error.
    pub search: Option<String>,
    /// The last run of the page before.
    pub before: Option<RunId>,
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct HandedOff {
    pub run: RunSummary,
    pub reference: TaskReference,
    /// Why another client may not be able to take the task up.
    pub warning: Option<String>,
}
