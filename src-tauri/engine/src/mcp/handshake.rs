//! Opens a session: finds out which era the server speaks, or rejoins a saved session.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::initialize::offers_no_legacy;
use super::link::{Dial, InboundQueue};
use super::probe::PROBE_WAIT;
use super::session::Parts;
use super::{Authorizer, Caller, Dialer, Listener, Session};
use crate::model::{
    Address, ErrorCode, Fault, FaultKind, ProtocolChoice, Secrets, SessionHandle, SessionId,
};

/// Generous, since a first `npx` or `uvx` downloads the server before it starts.
pub const STARTUP: Duration = Duration::from_secs(120);

pub struct Connect<'a> {
    pub id: SessionId,
    pub address: Address,
    pub secrets: Secrets,
    pub protocol: ProtocolChoice,
    /// The server is known to keep its tasks on disk.
    pub keeps_tasks: bool,
    /// A legacy session could not follow them, so only a refusal of the probe leads to one.
    pub has_modern_tasks: bool,
    /// Already counted as rejoined once more.
    pub handle: Option<SessionHandle>,
    pub authorizer: Arc<Authorizer>,
    /// The run that needs the session. Its headers may be the only credentials there are.
    pub caller: Option<&'a Caller>,
    pub listener: Arc<dyn Listener>,
    pub dialer: &'a dyn Dialer,
    /// Closes the session when it fires.
    pub shutdown: &'a CancellationToken,
    /// Waits for the server's process to be gone.
    pub children: &'a TaskTracker,
}

/// Any fault here means that no call was sent.
pub async fn connect(connect: Connect<'_>) -> Result<Arc<Session>, Fault> {
    let caller =
        connect.caller.map(|caller| Caller { timeout: Some(STARTUP.into()), ..caller.clone() });
    let caller = caller.as_ref();
    let session = connect.open()?;
    if let (Some(handle), Some(http)) = (&connect.handle, session.link.http()) {
        http.rejoin(handle.id.clone());
        session.greet_legacy(handle.greeting.value()).await?;
        // The roots may have changed while nothing was connected.
        let told = session.clone();
        tokio::spawn(async move { told.roots_changed().await });
        return Ok(session);
    }
    match connect.protocol {
        ProtocolChoice::Auto => connect.find_era(session, caller).await,
        ProtocolChoice::Modern => session.probe(caller).await.map(|()| session),
        ProtocolChoice::Legacy => connect.open_legacy(session, caller).await,
        ProtocolChoice::Sse => {
            let endpoint = session.open_old_stream(caller).await?;
            session.initialize_at(endpoint, caller).await.map(|()| session)
        }
    }
}

impl Connect<'_> {
    /// A server that is silent may be modern and slow, or legacy and deaf to the probe. So a legacy
    /// session is tried beside it, and is taken only if the probe stays unanswered even then.
    async fn find_era(
        &self,
        session: Arc<Session>,
        caller: Option<&Caller>,
    ) -> Result<Arc<Session>, Fault> {
        let mut legacy = None;
        let trying_legacy = async {
            session.has_ignored_probe().await;
            if !self.has_modern_tasks
                && let Ok(second) = self.open()
            {
                legacy = self.open_legacy(second, caller).await.ok();
            }
            if legacy.is_some() {
                session.queue.wait_out(PROBE_WAIT).await
            } else {
                pending().await
            }
        };
        let probed = tokio::select! {
            biased;
            probed = session.probe(caller) => Some(probed),
            () = trying_legacy => None,
        };
        match (probed, legacy) {
            (Some(Err(_)) | None, Some(legacy)) => Ok(legacy),
            (Some(Err(fault)), None) => self.fall_back(session, fault, caller).await,
            (_, unneeded) => {
                unneeded.into_iter().for_each(dismiss);
                Ok(session)
            }
        }
    }

    async fn fall_back(
        &self,
        session: Arc<Session>,
        probe: Fault,
        caller: Option<&Caller>,
    ) -> Result<Arc<Session>, Fault> {
        match probe.kind {
            FaultKind::Rejected if offers_no_legacy(&probe) => Err(probe),
            FaultKind::Rejected => self.open_legacy(session, caller).await,
            _ if self.has_modern_tasks => Err(probe),
            // Some legacy servers exit or hang on a first request that is not `initialize`.
            _ if session.is_process() => {
                session.close();
                self.open_legacy(self.open()?, caller).await
            }
            // A gateway or a guard may fail the probe alone. If `initialize` fails too, the server
            // is down or wants a sign-in, whatever its era.
            FaultKind::Broken | FaultKind::Unauthorized => {
                let says_more = |own: &Fault| {
                    own.kind == FaultKind::Unauthorized || own.error.code == ErrorCode::Protocol
                };
                let opened = self.open_legacy(session, caller).await;
                opened.map_err(|own| if says_more(&own) { own } else { probe })
            }
            _ => Err(probe),
        }
    }

    async fn open_legacy(
        &self,
        session: Arc<Session>,
        caller: Option<&Caller>,
    ) -> Result<Arc<Session>, Fault> {
        let Err(fault) = session.initialize(caller).await else { return Ok(session) };
        // A URL that refuses a POST may be the stream of the old transport.
        if fault.kind != FaultKind::Rejected
            || fault.error.rpc_code.is_some()
            || session.is_process()
        {
            return Err(fault);
        }
        let session = self.open()?;
        match session.open_old_stream(caller).await {
            Ok(endpoint) => session.initialize_at(endpoint, caller).await.map(|()| session),
            Err(other) if other.kind == FaultKind::Unauthorized => Err(other),
            Err(_) => Err(fault),
        }
    }

    fn open(&self) -> Result<Arc<Session>, Fault> {
        let closed = self.shutdown.child_token();
        let (queue, inbound) = InboundQueue::new();
        let link = self.dialer.dial(Dial {
            session: &self.id,
            address: &self.address,
            authorizer: &self.authorizer,
            inbound: queue.clone(),
            closed: closed.clone(),
            children: self.children,
        });
        Ok(Session::open(Parts {
            id: self.id.clone(),
            link: link.map_err(Fault::unsent)?,
            inbound,
            queue,
            keeps_tasks: self.keeps_tasks,
            listener: self.listener.clone(),
            secrets: self.secrets.clone(),
            rejoined: self.handle.as_ref().map_or(0, |handle| handle.rejoined),
            closed,
        }))
    }
}

/// Ends a legacy session that is not needed after all.
fn dismiss(session: Arc<Session>) {
    tokio::spawn(async move { session.leave().await });
}
