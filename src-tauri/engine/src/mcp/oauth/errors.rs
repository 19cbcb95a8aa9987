//! Reads why a server or an issuer refused, and words it for the person.

use rmcp::transport::auth::AuthError;

use crate::mcp::http_client::root_cause;
use crate::model::{Error, ErrorCode, one_line};

pub fn wants_more_scope(challenge: &str) -> bool {
    challenge.contains("insufficient_scope")
}

pub fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::Unauthorized,
        format!("Could not sign in. {}", one_line(&cause.to_string(), 600)),
    )
}

pub fn explain(cause: AuthError) -> Error {
    failure(explanation(&cause))
}

pub fn explanation(cause: &AuthError) -> String {
    let (said, root) = (cause.to_string(), root_cause(cause));
    match cause {
        AuthError::RegistrationFailed(_) => format!(
            "The server did not let Taskwatch register itself, so it may need a client id in its settings. {said}"
        ),
        _ if said.contains(&root) => said,
        _ => format!("{said}: {root}"),
    }
}
