//! The JSON-RPC errors that an agent gets. A model reads them and decides whether to call again,
//! so ours say first whether the call may have taken effect.

use rmcp::ErrorData;
use rmcp::model::ErrorCode as RpcCode;
use serde_json::json;
use taskwatch_api::{Error, ErrorCode, RunId, RunState, RunSummary};
use taskwatch_socket::{CommandError, was_quit};

const NOTHING_DONE: &str = "Nothing was done.";

/// A server's error as it was sent, or one of our own.
pub fn passed_on(error: Error) -> ErrorData {
    match (error.code, error.rpc_code) {
        (ErrorCode::ServerError, Some(code)) => {
            let data = error.detail.map(|text| serde_json::from_str(&text).unwrap_or(text.into()));
            ErrorData::new(RpcCode(code), error.message, data)
        }
        (ErrorCode::InvalidInput, _) => ErrorData::invalid_params(error.message, None),
        _ => ErrorData::internal_error(explain(&error), None),
    }
}

/// Explains a run that ended with no result.
pub fn of_run(run: &RunSummary, error: Option<Error>) -> ErrorData {
    match (run.state, error) {
        (_, error) if run.never_sent => {
            let error = error.unwrap_or_else(|| Error::conflict("It was cancelled in Taskwatch."));
            // A code that the server gave its handshake would read as a verdict on this call.
            not_sent(Error { rpc_code: None, ..error })
        }
        (_, Some(error)) if run.may_have_taken_effect => outcome_unknown(&error, Some(&run.id)),
        (RunState::HandedOff, _) => outcome_unknown(
            &Error::conflict("Its task was handed off to another client."),
            Some(&run.id),
        ),
        (RunState::Failed, Some(error)) => passed_on(error),
        _ => ErrorData::internal_error(
            "The call was cancelled, in Taskwatch or by the server.",
            None,
        ),
    }
}

/// Explains a call that is not known to have become a run.
pub fn not_made(error: CommandError) -> ErrorData {
    match error {
        CommandError::Refused(error) => not_sent(error),
        CommandError::Lost(error) => outcome_unknown(&error, None),
    }
}

pub fn outcome_unknown(cause: &Error, run: Option<&RunId>) -> ErrorData {
    let message = format!("The outcome of this call is unknown. {}", explain(cause));
    ErrorData::internal_error(message, Some(json!({ "outcome": "unknown", "run": run })))
}

pub fn unreadable(code: RpcCode, why: &str) -> ErrorData {
    ErrorData { code, ..not_sent(Error::invalid(format!("The request cannot be read: {why}."))) }
}

/// Ends a request whose agent has cancelled it or gone.
pub fn abandoned() -> ErrorData {
    ErrorData::internal_error("The client stopped waiting.", None)
}

fn not_sent(error: Error) -> ErrorData {
    let refusal = passed_on(error);
    let cause = refusal.message.trim_end_matches(NOTHING_DONE).trim_end();
    let message = format!("{NOTHING_DONE} {cause}");
    ErrorData::new(refusal.code, message, Some(json!({ "outcome": "not_sent" })))
}

fn explain(error: &Error) -> String {
    if *error == was_quit() || *error == Error::quitting() {
        return "Taskwatch was quit. This server works again once the user starts it.".to_owned();
    }
    error.message.clone()
}
