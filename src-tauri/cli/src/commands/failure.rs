//! How a command ends: its exit status, and what is said when it fails.

use std::process::ExitCode;

use taskwatch_api::{Error, ErrorCode, RunId, RunState, RunSummary};
use taskwatch_socket::CommandError;

use super::documents;
use super::terminal::output::{Output, note};

pub type CliResult<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    Invalid = 2,
    Unknown = 3,
    CtrlC = 130,
}

impl Status {
    pub fn of_run(run: &RunSummary) -> Self {
        let Some(outcome) = &run.outcome else { return Self::Unknown };
        let code = outcome.error.as_ref().map(|error| error.code);
        match outcome.state {
            RunState::Completed if !outcome.tool_error => Self::Done,
            RunState::Failed if code == Some(ErrorCode::InvalidInput) => Self::Invalid,
            RunState::Completed | RunState::Failed | RunState::Cancelled => Self::Failed,
            _ => Self::Unknown,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub struct Failure {
    pub error: Error,
    pub status: Status,
    /// The run that may be going on regardless.
    pub run: Option<RunId>,
}

impl Failure {
    /// Adds that `run` may still be under way, so that nobody takes it for failed and repeats it.
    pub fn with_unknown_outcome(mut self, run: &RunId) -> Self {
        self.error.message += &format!(
            " The outcome of the run is not known. `taskwatch wait {run}` takes it up again."
        );
        let status = if self.status == Status::CtrlC { self.status } else { Status::Unknown };
        Self { error: self.error, status, run: Some(run.clone()) }
    }

    pub fn report(self, output: Output) -> Status {
        note(&format!("taskwatch: {}", self.error.message));
        if let Some(detail) = &self.error.detail {
            note(&format!("  {detail}"));
        }
        let document = documents::failure(&self.error, self.run.as_ref());
        output.print(&document, String::new).ok();
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let is_mistake = matches!(error.code, ErrorCode::InvalidInput | ErrorCode::NotFound);
        Self { error, status: if is_mistake { Status::Invalid } else { Status::Failed }, run: None }
    }
}

impl From<CommandError> for Failure {
    fn from(error: CommandError) -> Self {
        match error {
            CommandError::Refused(error) => error.into(),
            CommandError::Lost(error) => Self { error, status: Status::Unknown, run: None },
        }
    }
}
