//! Opens a modern session, which also finds out whether the server speaks that revision.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::versions::supported_versions;
use super::waits::{PROBE_WAIT, STARTUP};
use crate::mcp::caller::Caller;
use crate::mcp::connection::{Connection, silence};
use crate::mcp::greeting::{DISCOVER, Greeting, MODERN_VERSION};
use crate::mcp::requests::{Request, Requests};
use crate::model::{Error, Fault, FaultKind};

/// A process gets longer than [`PROBE_WAIT`], since trying it in another way starts a second one.
const PROCESS_PROBE_WAIT: Duration = Duration::from_secs(10);
const READ_CHECK: Duration = Duration::from_millis(500);

pub async fn probe(requests: &Arc<Requests>, caller: Option<&Caller>) -> Result<(), Fault> {
    let core = requests.core();
    let raw = match discover(requests, caller).await {
        Err(fault) if may_be_transient(&core.connection, &fault) => {
            discover(requests, caller).await
        }
        discovered => discovered,
    }?;
    let versions = &raw["supportedVersions"];
    if !versions.as_array().is_some_and(|versions| versions.contains(&MODERN_VERSION.into())) {
        let message = format!("The server does not offer revision {MODERN_VERSION}.");
        return Err(Fault::rejected(Error::protocol(message)));
    }
    core.facts.set_greeting(Greeting { modern: true, version: MODERN_VERSION.to_owned(), raw });
    Ok(())
}

/// Ends once the server has had the probe for longer than it should need. A process that has not
/// read it is still starting.
pub async fn is_ignored(connection: &Connection) {
    if !connection.link().is_process() {
        return connection.inbound().wait_out(PROBE_WAIT).await;
    }
    loop {
        sleep(READ_CHECK).await;
        if connection.link().has_read_all() {
            return connection.inbound().wait_out(PROCESS_PROBE_WAIT).await;
        }
    }
}

/// Behind a load balancer, one replica may be down, or not yet speak what the others do.
fn may_be_transient(connection: &Connection, fault: &Fault) -> bool {
    let broke_at_once = fault.kind == FaultKind::Broken && fault.error != silence(STARTUP);
    (broke_at_once && !connection.link().is_process())
        || supported_versions(fault).iter().any(|version| version == MODERN_VERSION)
}

async fn discover(requests: &Arc<Requests>, caller: Option<&Caller>) -> Result<Value, Fault> {
    let mut discovery = requests.begin(Request::new(DISCOVER, json!({}), caller)).await?;
    let ignored = || Error::protocol("The server ignores server/discover.");
    let inbound = requests.core().connection.inbound();
    tokio::select! {
        biased;
        reply = discovery.reply() => Ok(reply?.0),
        () = answers_a_later_request(requests) => Err(Fault::rejected(ignored())),
        () = inbound.wait_out(STARTUP) => Err(Fault::broken(silence(STARTUP))),
    }
}

/// Tells a process that ignores the probe from one that is slow to start: only the first answers a
/// later request while the probe stays open.
async fn answers_a_later_request(requests: &Arc<Requests>) {
    let connection = &requests.core().connection;
    if connection.link().is_process() {
        connection.inbound().wait_out(PROBE_WAIT).await;
        if let Ok(mut ping) = requests.begin(Request::new("ping", json!({}), None)).await {
            // An error shows as well as a result that the server is there.
            ping.reply().await.ok();
            return connection.inbound().wait_out(PROBE_WAIT).await;
        }
    }
    pending().await
}
