//! Opens a session: finds out which era the server speaks, or rejoins a saved session.

use std::future::pending;
use std::sync::Arc;

use taskwatch_keeper::Keepers;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::caller::Caller;
use super::connection::OpenLink;
use super::dialer::{Dial, Dialer};
use super::facts::SessionFacts;
use super::handshake::{STARTUP, offers_no_legacy};
use super::link::{InboundQueue, ProcessOwner, Supervisor};
use super::oauth::Authorizer;
use super::session::{Session, SessionListener};
use crate::model::{
    Address, ErrorCode, Fault, FaultKind, ProtocolChoice, Secrets, ServerStatus, SessionHandle,
    SessionId,
};

/// What a session is opened with.
pub struct Connect<'a> {
    pub id: SessionId,
    pub address: Address,
    pub secrets: Secrets,
    pub protocol: ProtocolChoice,
    /// The server is known to keep its tasks on disk.
    pub keeps_tasks: bool,
    /// A legacy session could not follow such tasks, so only a refusal of the probe leads to one.
    pub has_modern_tasks: bool,
    /// The saved session to rejoin. Its count of rejoinings already includes this one.
    pub handle: Option<SessionHandle>,
    pub authorizer: Arc<Authorizer>,
    /// The run that needs the session. Its headers may be the only credentials there are.
    pub caller: Option<&'a Caller>,
    pub listener: Arc<dyn SessionListener>,
    pub dialer: &'a dyn Dialer,
    pub keepers: &'a Keepers,
    pub owner: &'a Arc<dyn ProcessOwner>,
    /// Closes the session when it fires.
    pub shutdown: &'a CancellationToken,
    /// Waits for the server's process to be gone.
    pub children: &'a TaskTracker,
}

/// Any fault here means that no call was sent.
pub async fn connect(connect: Connect<'_>) -> Result<Arc<Session>, Fault> {
    let (connected, session) = (connect.shake_hands().await, &connect.id);
    match connected.as_ref().map(|it| it.status()) {
        Ok(ServerStatus::Connected { protocol, .. }) => {
            tracing::info!(%session, protocol, rejoined = connect.handle.is_some(), "connected");
        }
        Ok(_) => unreachable!("a handshake that succeeds sets the greeting"),
        // The error's text is left out, since it quotes the server's stderr and address.
        Err(Fault { kind, error, .. }) => {
            tracing::info!(%session, ?kind, code = ?error.code, error.rpc_code, "could not connect");
        }
    }
    connected
}

impl Connect<'_> {
    async fn shake_hands(&self) -> Result<Arc<Session>, Fault> {
        let caller =
            self.caller.map(|caller| Caller { timeout: Some(STARTUP.into()), ..caller.clone() });
        let caller = caller.as_ref();
        let session = self.open().await?;
        let handshake = session.handshake();
        if let Some(handle) = &self.handle
            && handshake.rejoin(handle).await?
        {
            // The roots may have changed while nothing was connected.
            let told = session.clone();
            tokio::spawn(async move { told.roots_changed().await });
            return Ok(session);
        }
        match self.protocol {
            ProtocolChoice::Auto => self.find_era(session, caller).await,
            ProtocolChoice::Modern => handshake.probe(caller).await.map(|()| session),
            ProtocolChoice::Legacy => self.open_legacy(session, caller).await,
            ProtocolChoice::Sse => {
                let address = handshake.open_old_stream(caller).await?;
                handshake.initialize_at(address, caller).await.map(|()| session)
            }
        }
    }

    /// A server that is silent may be modern and slow, or legacy and deaf to the probe. So a legacy
    /// session is tried beside it, and is taken only if the probe stays unanswered even then.
    async fn find_era(
        &self,
        session: Arc<Session>,
        caller: Option<&Caller>,
    ) -> Result<Arc<Session>, Fault> {
        let mut legacy = None;
        let trying_legacy = async {
            session.handshake().has_ignored_probe().await;
            if !self.has_modern_tasks
                && let Ok(second) = self.open().await
            {
                // If this fails too, the probe's own fault is the one to report.
                legacy = self.open_legacy(second, caller).await.ok();
            }
            if legacy.is_some() {
                session.handshake().wait_for_probe().await
            } else {
                pending().await
            }
        };
        let probed = tokio::select! {
            biased;
            probed = session.handshake().probe(caller) => Some(probed),
            () = trying_legacy => None,
        };
        match (probed, legacy) {
            (Some(Err(_)) | None, Some(legacy)) => Ok(legacy),
            (Some(Err(fault)), None) => self.fall_back(session, fault, caller).await,
            (_, unneeded) => {
                unneeded.into_iter().for_each(leave_in_background);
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
                self.open_legacy(self.open().await?, caller).await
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
        let Err(fault) = session.handshake().initialize(caller).await else { return Ok(session) };
        // A URL that refuses a POST may be the stream of the old transport.
        if fault.kind != FaultKind::Rejected
            || fault.error.rpc_code.is_some()
            || session.is_process()
        {
            return Err(fault);
        }
        let session = self.open().await?;
        match session.handshake().open_old_stream(caller).await {
            Ok(address) => {
                session.handshake().initialize_at(address, caller).await.map(|()| session)
            }
            Err(other) if other.kind == FaultKind::Unauthorized => Err(other),
            Err(_) => Err(fault),
        }
    }

    async fn open(&self) -> Result<Arc<Session>, Fault> {
        let closed = self.shutdown.child_token();
        let (queue, inbound) = InboundQueue::new();
        let Self { id: session, address, secrets, authorizer, keepers, owner, children, .. } = self;
        let supervisor = Supervisor {
            session,
            keepers,
            owner,
            inbound: queue.clone(),
            closed: closed.clone(),
            children,
        };
        let link = self.dialer.dial(Dial { address, secrets, authorizer, supervisor }).await;
        let link = link.map_err(Fault::unsent)?;
        let rejoined = self.handle.as_ref().map_or(0, |handle| handle.rejoined);
        let facts = SessionFacts::new(self.id.clone(), link.clone(), self.keeps_tasks, rejoined);
        let link = OpenLink { link, inbound: queue, closed };
        Ok(Session::open(
            facts,
            link,
            inbound,
            self.secrets.clone(),
            self.listener.clone(),
            Vec::new(),
        ))
    }
}

/// Ends a legacy session that is not needed after all.
fn leave_in_background(session: Arc<Session>) {
    tokio::spawn(async move { session.leave().await });
}
