//! Reads HTTP responses, and says what a failed one means for the request.

use std::time::{Duration, SystemTime};

use reqwest::header::{self, HeaderName};
use reqwest::{Response, StatusCode};
use serde_json::Value;
use taskwatch_shared::frames::{frames, mend};

use super::rpc::{rpc_error, too_large};
use crate::mcp::http_client::{read_body, root_cause};
use crate::mcp::oauth::wants_more_scope;
use crate::model::limits::LARGEST_FRAME;
use crate::model::{Error, ErrorCode, Fault, FaultKind, Millis, one_line};

const LONGEST_ERROR_BODY: usize = 64 << 10;

pub fn is_event_stream(response: &Response) -> bool {
    text_header(response, header::CONTENT_TYPE)
        .is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
}

pub async fn json_frames(response: Response) -> Result<Vec<Value>, Fault> {
    let kind = text_header(&response, header::CONTENT_TYPE).unwrap_or("no content").to_owned();
    let broke_off =
        |cause| Error::unreachable(format!("The reply broke off: {}.", root_cause(&cause)));
    let body = read_body(response, LARGEST_FRAME).await.map_err(broke_off);
    let body = body.and_then(|body| body.ok_or_else(too_large)).map_err(Fault::broken)?;
    frames(&body).ok_or_else(|| {
        let message = format!("The server answered with {kind} that is not MCP. Check the URL.");
        Fault::broken(Error::protocol(message).with_detail(excerpt(&body)))
    })
}

/// The fault for a response that is not a success. `in_session` says whether the request named
/// a session.
pub async fn refusal(response: Response, place: &str, in_session: bool) -> Fault {
    let status = response.status();
    let retry_after = retry_after(&response);
    let lacks_scope = challenge(&response).is_some_and(|it| wants_more_scope(&it));
    let location = text_header(&response, header::LOCATION).map(|it| one_line(it, 200));
    // The status says enough where the body cannot be read.
    let body = read_body(response, LONGEST_ERROR_BODY).await.ok().flatten().unwrap_or_default();
    let json = serde_json::from_str::<Value>(&mend(&body)).unwrap_or_default();
    let rpc = json.get("error").filter(|error| error.is_object()).map(rpc_error);
    let said = rpc.as_ref().map_or_else(|| excerpt(&body), |error| error.message.clone());
    let error = |code, advice: &str| {
        let error = Error::new(code, format!("{place} answered {status}.{advice}"));
        if said.is_empty() { error } else { error.with_detail(&said) }
    };

    let disowns_session = status == StatusCode::NOT_FOUND
        || (status == StatusCode::BAD_REQUEST && rejects_session(&said));
    let (kind, error) = match status {
        _ if in_session && disowns_session => (
            FaultKind::SessionGone,
            error(ErrorCode::Unreachable, " It no longer knows the session."),
        ),
        StatusCode::UNAUTHORIZED => (
            FaultKind::Unauthorized,
            error(ErrorCode::Unauthorized, " Sign in to the server, or check its credentials."),
        ),
        StatusCode::FORBIDDEN if lacks_scope => (
            FaultKind::Unauthorized,
            error(ErrorCode::Unauthorized, " It wants more permissions: sign in again."),
        ),
        StatusCode::TOO_MANY_REQUESTS => (FaultKind::Busy, error(ErrorCode::Unreachable, "")),
        StatusCode::INTERNAL_SERVER_ERROR => (FaultKind::Broken, error(ErrorCode::ServerError, "")),
        _ if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT => {
            (FaultKind::Broken, error(ErrorCode::Unreachable, ""))
        }
        _ => {
            let advice = match (status, location) {
                (_, Some(to)) => {
                    format!(" It points to {to}; if you trust that address, use it instead.")
                }
                (StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED, _) => {
                    " Check the URL: MCP endpoints often end in /mcp.".to_owned()
                }
                _ => String::new(),
            };
            let code = if status == StatusCode::FORBIDDEN {
                ErrorCode::Unauthorized
            } else {
                ErrorCode::ServerError
            };
            (FaultKind::Rejected, rpc.clone().unwrap_or_else(|| error(code, &advice)))
        }
    };
    Fault { kind, error, retry_after }
}

/// How the server wants to be signed in to.
pub fn challenge(response: &Response) -> Option<String> {
    let all = response.headers().get_all(header::WWW_AUTHENTICATE);
    let parts: Vec<_> = all.iter().filter_map(|value| value.to_str().ok()).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// Some servers answer a stale session id with 400 rather than 404. A call is sent again on the
/// strength of this, so a mere mention of a session is not enough.
fn rejects_session(said: &str) -> bool {
    let said = said.to_lowercase();
    let phrases = [
        "valid session",
        "session not found",
        "session id not found",
        "unknown session",
        "session expired",
        "session has expired",
        "server not initialized",
    ];
    phrases.iter().any(|phrase| said.contains(phrase))
}

fn retry_after(response: &Response) -> Option<Millis> {
    let text = text_header(response, header::RETRY_AFTER)?.trim();
    let wait = match text.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok()?,
    };
    Some(wait.into())
}

fn text_header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn excerpt(body: &[u8]) -> String {
    one_line(&String::from_utf8_lossy(body), 500)
}
