//! Opens a legacy session, in the newest revision and with the most capabilities that it takes.

use std::sync::Arc;

use serde_json::{Value, json};

use super::versions::{LEGACY_VERSIONS, newest_legacy_version};
use super::waits::{PROBE_WAIT, STARTUP};
use crate::mcp::caller::Caller;
use crate::mcp::connection::silence;
use crate::mcp::greeting::{Greeting, capabilities, client_info};
use crate::mcp::link::{METHOD_NOT_FOUND, Outgoing};
use crate::mcp::requests::{Request, Requests};
use crate::mcp::session_core::SessionCore;
use crate::model::{Error, ErrorCode, Fault, FaultKind};

pub async fn initialize(requests: &Arc<Requests>, caller: Option<&Caller>) -> Result<(), Fault> {
    let core = requests.core();
    let negotiated = core.connection.inbound().within(STARTUP, negotiate(requests, caller)).await;
    accept_greeting(core, negotiated.ok_or_else(|| Fault::broken(silence(STARTUP)))??).await?;

    let mut initialized =
        Outgoing::plain(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    initialized.headers = caller.map(|caller| caller.headers.clone()).unwrap_or_default();
    core.connection.send_one_way(initialized).await?;
    if core.facts.capabilities().get("logging").is_some() {
        let level = Request::new("logging/setLevel", json!({ "level": "debug" }), caller);
        // A server that will not log is still a server.
        if let Err(fault) = requests.ask_within(Some(PROBE_WAIT), level).await {
            core.connection.log_fault("setting the log level", &fault);
        }
    }
    Ok(())
}

/// Each refusal makes the next offer older or plainer, so there are few.
async fn negotiate(requests: &Arc<Requests>, caller: Option<&Caller>) -> Result<Value, Fault> {
    let (mut version, mut is_plain) = (LEGACY_VERSIONS[0], false);
    loop {
        let params = json!({
            "protocolVersion": version,
            "capabilities": legacy_capabilities(is_plain),
            "clientInfo": client_info(),
        });
        let mut request = requests.begin(Request::new("initialize", params, caller)).await?;
        let fault = match request.reply().await {
            Ok((greeting, _)) => return Ok(greeting),
            Err(fault) => fault,
        };
        match newest_legacy_version(&fault).filter(|named| *named < version) {
            Some(named) => version = named,
            None if !is_plain && may_be_about_capabilities(&fault) => is_plain = true,
            None => return Err(fault),
        }
    }
}

/// Takes the server's reply to `initialize`, which may be a saved one.
pub async fn accept_greeting(core: &SessionCore, raw: Value) -> Result<(), Fault> {
    let named = &raw["protocolVersion"];
    let Some(version) = LEGACY_VERSIONS.into_iter().find(|known| named == known) else {
        let message =
            format!("The server speaks protocol revision {named}, which Taskwatch does not.");
        return Err(Fault::rejected(Error::protocol(message)));
    };
    core.facts.set_greeting(Greeting { modern: false, version: version.into(), raw });
    if let Some(http) = core.connection.link().http() {
        http.speak_legacy(version.into()).await;
    }
    Ok(())
}

/// The plain capabilities have no key that is newer than June 2025, since older Java SDKs refuse those.
fn legacy_capabilities(is_plain: bool) -> Value {
    let mut capabilities = capabilities();
    capabilities["roots"] = json!({ "listChanged": true });
    if is_plain {
        capabilities["elicitation"] = json!({});
    } else {
        capabilities["tasks"] = json!({
            "cancel": {},
            "requests": { "elicitation": { "create": {} }, "sampling": { "createMessage": {} } },
        });
    }
    capabilities
}

/// A server that cannot read a request says so with any error, or with a bare 400 or 500.
fn may_be_about_capabilities(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Rejected | FaultKind::Broken)
        && fault.error.code == ErrorCode::ServerError
        && fault.error.rpc_code != Some(METHOD_NOT_FOUND)
}
