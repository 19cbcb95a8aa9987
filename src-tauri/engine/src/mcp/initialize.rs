//! Opens a legacy session, in the newest revision and with the most capabilities that it takes.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::greeting::{Greeting, capabilities, client_info};
use super::handshake::STARTUP;
use super::link::Outgoing;
use super::probe::PROBE_WAIT;
use super::request::Request;
use super::session::silence;
use super::{Caller, Session};
use crate::model::{Error, ErrorCode, Fault, FaultKind};

/// Newest first. The last was never published, but the first SDKs spoke it.
const LEGACY_VERSIONS: [&str; 5] =
    ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];
const METHOD_NOT_FOUND: i32 = -32601;
const UNSUPPORTED_VERSION: i32 = -32022;

impl Session {
    /// Returns the address that the stream names for messages.
    pub(super) async fn open_old_stream(&self, caller: Option<&Caller>) -> Result<Url, Fault> {
        let no_url = || Fault::rejected(Error::invalid("The old SSE transport needs a URL."));
        let http = self.link.http().ok_or_else(no_url)?;
        http.open_old_stream(caller.map_or(&[], |caller| &caller.headers)).await
    }

    pub(super) async fn initialize_at(
        self: &Arc<Self>,
        endpoint: Url,
        caller: Option<&Caller>,
    ) -> Result<(), Fault> {
        self.link.http().map_or(Ok(()), |http| http.post_to(endpoint))?;
        self.initialize(caller).await
    }

    pub(super) async fn initialize(self: &Arc<Self>, caller: Option<&Caller>) -> Result<(), Fault> {
        let negotiated = self.queue.within(STARTUP, self.negotiate(caller)).await;
        self.greet_legacy(negotiated.ok_or_else(|| Fault::broken(silence(STARTUP)))??).await?;

        let mut initialized =
            Outgoing::plain(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        initialized.headers = caller.map(|caller| caller.headers.clone()).unwrap_or_default();
        self.send_briefly(initialized).await?;
        if self.capabilities().get("logging").is_some() {
            // A server that will not log is still a server.
            let level =
                self.ask(Request::new("logging/setLevel", json!({ "level": "debug" }), caller));
            timeout(PROBE_WAIT, level).await.ok();
        }
        Ok(())
    }

    /// Each refusal makes the next offer older or plainer, so there are few.
    async fn negotiate(self: &Arc<Self>, caller: Option<&Caller>) -> Result<Value, Fault> {
        let (mut version, mut is_plain) = (LEGACY_VERSIONS[0], false);
        loop {
            let params = json!({
                "protocolVersion": version,
                "capabilities": legacy_capabilities(is_plain),
                "clientInfo": client_info(),
            });
            let mut request = self.begin(Request::new("initialize", params, caller)).await?;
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

    pub(super) async fn greet_legacy(&self, raw: Value) -> Result<(), Fault> {
        let named = &raw["protocolVersion"];
        let Some(version) = LEGACY_VERSIONS.into_iter().find(|known| named == known) else {
            let message =
                format!("The server speaks protocol revision {named}, which Taskwatch does not.");
            return Err(Fault::rejected(Error::protocol(message)));
        };
        self.greeting.get_or_init(|| Greeting { modern: false, version: version.into(), raw });
        if let Some(http) = self.link.http() {
            http.speak_legacy(version.into());
            if !http.is_old_sse() {
                http.listen().await;
            }
        }
        Ok(())
    }
}

/// The plain ones have no key that is newer than June 2025, since older Java SDKs refuse those.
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

/// The revisions that a server named when it refused ours.
pub fn supported_versions(fault: &Fault) -> Vec<Value> {
    let data = fault.error.detail.as_deref().and_then(|data| serde_json::from_str(data).ok());
    let data: Value = data.unwrap_or_default();
    data["supported"].as_array().cloned().unwrap_or_default()
}

fn newest_legacy_version(fault: &Fault) -> Option<&'static str> {
    let supported = supported_versions(fault);
    LEGACY_VERSIONS.into_iter().find(|known| supported.iter().any(|it| it == known))
}

/// Whether a modern server has said that it speaks none of the legacy revisions.
pub fn offers_no_legacy(fault: &Fault) -> bool {
    fault.error.rpc_code == Some(UNSUPPORTED_VERSION)
        && !supported_versions(fault).is_empty()
        && newest_legacy_version(fault).is_none()
}
