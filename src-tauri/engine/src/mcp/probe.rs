//! Opens a modern session, which also finds out whether the server speaks that revision.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::greeting::{Greeting, MODERN_VERSION};
use super::handshake::STARTUP;
use super::initialize::supported_versions;
use super::link::Link;
use super::request::Request;
use super::session::silence;
use super::{Caller, Session};
use crate::model::{Error, Fault, FaultKind};

pub const DISCOVER: &str = "server/discover";
/// How long a server that is up may take over the probe.
pub const PROBE_WAIT: Duration = Duration::from_secs(3);
/// Longer, because trying a process in another way means starting a second one.
const PROCESS_PROBE_WAIT: Duration = Duration::from_secs(10);
const READ_CHECK: Duration = Duration::from_millis(500);

impl Session {
    pub(super) async fn probe(self: &Arc<Self>, caller: Option<&Caller>) -> Result<(), Fault> {
        let raw = match self.discover(caller).await {
            Err(fault) if self.may_pass(&fault) => self.discover(caller).await,
            outcome => outcome,
        }?;
        let versions = &raw["supportedVersions"];
        if !versions.as_array().is_some_and(|versions| versions.contains(&MODERN_VERSION.into())) {
            return Err(Fault::rejected(Error::protocol(format!(
                "The server does not offer revision {MODERN_VERSION}."
            ))));
        }
        self.greeting.get_or_init(|| Greeting {
            modern: true,
            version: MODERN_VERSION.to_owned(),
            raw,
        });
        self.watch_lists();
        Ok(())
    }

    /// Behind a load balancer, one replica may be down, or not yet speak what the others do.
    fn may_pass(&self, fault: &Fault) -> bool {
        let broke_at_once = fault.kind == FaultKind::Broken && fault.error != silence(STARTUP);
        (broke_at_once && !self.is_process())
            || supported_versions(fault).iter().any(|version| version == MODERN_VERSION)
    }

    async fn discover(self: &Arc<Self>, caller: Option<&Caller>) -> Result<Value, Fault> {
        let mut discovery = self.begin(Request::new(DISCOVER, json!({}), caller)).await?;
        let ignored = || Error::protocol("The server ignores server/discover.");
        tokio::select! {
            biased;
            reply = discovery.reply() => Ok(reply?.0),
            () = self.proves_alive() => Err(Fault::rejected(ignored())),
            () = self.queue.wait_out(STARTUP) => Err(Fault::broken(silence(STARTUP))),
        }
    }

    /// Tells a process that ignores the probe from one that is slow to start: only the first
    /// answers a later request while the probe stays open.
    async fn proves_alive(self: &Arc<Self>) {
        if self.is_process() {
            sleep(PROBE_WAIT).await;
            if let Ok(mut ping) = self.begin(Request::new("ping", json!({}), None)).await {
                // An error shows as well as a result that it is there.
                ping.reply().await.ok();
                return self.queue.wait_out(PROBE_WAIT).await;
            }
        }
        pending().await
    }

    /// Ends once the server has had the probe for longer than it should need. A process that has
    /// not read it is still starting.
    pub(super) async fn has_ignored_probe(&self) {
        let Link::Pipe(pipe) = &self.link else { return sleep(PROBE_WAIT).await };
        loop {
            sleep(READ_CHECK).await;
            if pipe.is_all_read() {
                return sleep(PROCESS_PROBE_WAIT).await;
            }
        }
    }
}
