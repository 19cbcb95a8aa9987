//! Finds out whether a URL turns away a client that has no credentials, without opening a session.

use std::time::Duration;

use http::StatusCode;
use http::header::{ACCEPT, CONTENT_TYPE};
use url::Url;

use super::http_client::client_for;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// A server that cannot be reached is not known to want one.
pub async fn wants_sign_in(url: Url, is_sse: bool) -> bool {
    let Ok(client) = client_for(&url) else { return false };
    let request = match is_sse {
        true => client.get(url),
        false => client
            .post(url)
            .header(CONTENT_TYPE, "application/json")
            .body(r#"{"jsonrpc":"2.0","id":0,"method":"ping"}"#),
    };
    let request = request.header(ACCEPT, "application/json, text/event-stream");
    let response = request.timeout(LONGEST_WAIT).send().await;
    response.is_ok_and(|it| it.status() == StatusCode::UNAUTHORIZED)
}
