//! A server's place for its session: connects on demand, once for all who wait, and keeps the
//! saved handle in step with what the server knows.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;

use super::Hub;
use super::agent_variables::AgentVariables;
use super::ear::Ear;
use crate::mcp::{self, Authorizer, Caller, Connect, Session};
use crate::model::{
    Agent, Conversation, Environment, Error, ErrorCode, Fault, FaultKind, Generation, Run,
    SavedSession, Secrets, Server, ServerSettings, ServerStatus, SessionHandle, Target, Transport,
};
use crate::servers;
use crate::store::Change;

/// How long a failure to connect stands for every task, so that a thousand of them do not each
/// start a server that is crashing.
const FAILURE_STANDS: Duration = Duration::from_secs(2);

type Outcome = Result<Arc<Session>, (Fault, Instant)>;

#[derive(Clone)]
struct Attempt {
    headers: Vec<(String, String)>,
    outcome: Shared<BoxFuture<'static, Outcome>>,
}

/// Who wants the session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The person is waiting, so a recent failure is no reason not to try.
    Now,
    Routine,
}

pub struct Slot {
    server: Mutex<Server>,
    saved: Mutex<SavedSession>,
    authorizer: Arc<Authorizer>,
    variables: AgentVariables,
    attempt: Mutex<Option<Attempt>>,
    /// Of the tools as any of its sessions last listed them.
    tools_digest: Mutex<Option<u64>>,
    /// The settings have moved on, so this slot no longer speaks for its server.
    retired: AtomicBool,
}

impl Slot {
    pub fn new(server: Server, saved: SavedSession, authorizer: Arc<Authorizer>) -> Arc<Self> {
        Self::with_variables(server, saved, authorizer, AgentVariables::default())
    }

    pub fn with_variables(
        server: Server,
        saved: SavedSession,
        authorizer: Arc<Authorizer>,
        variables: AgentVariables,
    ) -> Arc<Self> {
        let (server, saved) = (Mutex::new(server), Mutex::new(saved));
        Arc::new(Self {
            server,
            saved,
            authorizer,
            variables,
            attempt: Mutex::default(),
            tools_digest: Mutex::default(),
            retired: AtomicBool::new(false),
        })
    }

    pub fn server(&self) -> Server {
        self.server.lock().clone()
    }

    /// The server as this session reaches it.
    fn server_in_place(&self) -> Server {
        match self.agent() {
            Some(agent) => self.server().for_agent_in(agent.folder.to_string_lossy()),
            None => self.server(),
        }
    }

    pub fn saved(&self) -> SavedSession {
        self.saved.lock().clone()
    }

    pub fn agent(&self) -> Option<Agent> {
        self.saved.lock().agent.clone()
    }

    pub fn set_agent(&self, agent: Agent) {
        self.saved.lock().agent = Some(agent);
    }

    pub fn variables(&self) -> AgentVariables {
        self.variables.clone()
    }

    /// `None` for the person's session, and for the sample, which takes no variables.
    async fn environment(&self) -> Option<Arc<Environment>> {
        let is_wanted =
            self.agent().is_some() && self.server().settings.transport != Transport::Sample;
        if is_wanted { self.variables.get().await } else { None }
    }

    /// A process without its agent's variables could act on the wrong project, so it gets no call.
    pub async fn require_fit_for_calls(&self) -> Result<(), Fault> {
        let is_process = matches!(self.server().settings.transport, Transport::Stdio { .. });
        if is_process && self.agent().is_some() && self.environment().await.is_none() {
            let message = "The server needs its agent's variables, which Taskwatch has not had since \
                           it restarted. The run goes on if that agent reconnects; otherwise cancel it.";
            return Err(Fault::unsent(Error::new(ErrorCode::MissingValue, message)));
        }
        Ok(())
    }

    pub fn authorizer(&self) -> Arc<Authorizer> {
        self.authorizer.clone()
    }

    pub fn target(&self) -> Target {
        let (server, saved) = (self.server(), self.saved());
        Target {
            server: server.id,
            server_name: server.settings.name,
            session: saved.id,
            endpoint: saved.endpoint,
        }
    }

    /// For settings that the session can live with.
    pub fn update(&self, server: Server) {
        *self.server.lock() = server;
    }

    /// Gives an open HTTP session its new credentials. Returns false if a new session is needed.
    pub async fn readdress(&self) -> bool {
        let Some(session) = self.open_session().filter(|session| !session.is_process()) else {
            return false;
        };
        let resolved =
            servers::resolve(&self.server_in_place(), None, self.environment().await.as_deref())
                .await;
        resolved.map(|(address, secrets)| session.readdress(address, &secrets)).is_ok()
    }

    /// Returns whether they differ from those that were listed before.
    pub fn note_tools(&self, digest: u64) -> bool {
        self.tools_digest.lock().replace(digest).is_some_and(|before| before != digest)
    }

    pub fn roots_changed(&self) {
        if let Some(session) = self.open_session() {
            tokio::spawn(async move { session.roots_changed().await });
        }
    }

    /// Whether its session could serve these settings, given the right credentials.
    pub fn suits(&self, settings: &ServerSettings) -> bool {
        self.target().endpoint == servers::endpoint_id(settings)
            && self.server().settings.protocol == settings.protocol
    }

    /// The session goes on for as long as a run still uses it.
    pub fn retire(&self) {
        self.retired.store(true, Ordering::SeqCst);
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Ordering::SeqCst)
    }

    pub fn open_session(&self) -> Option<Arc<Session>> {
        let attempt = self.attempt.lock();
        attempt.as_ref()?.outcome.peek()?.as_ref().ok().filter(|session| session.is_open()).cloned()
    }

    pub async fn connect(
        self: &Arc<Self>,
        hub: &Arc<Hub>,
        caller: Option<(&Caller, &Secrets)>,
        need: Need,
    ) -> Result<Arc<Session>, Fault> {
        let headers = caller.map(|(caller, _)| caller.headers.clone()).unwrap_or_default();
        loop {
            let attempt = {
                let mut current = self.attempt.lock();
                current.take_if(|attempt| match attempt.outcome.peek() {
                    None => false,
                    Some(Ok(session)) => !session.is_open(),
                    Some(Err((_, at))) => {
                        need == Need::Now
                            || attempt.headers != headers
                            || at.elapsed() > FAILURE_STANDS
                    }
                });
                current.get_or_insert_with(|| self.begin(hub, caller, &headers)).clone()
            };
            match attempt.outcome.await {
                // It was another run's credentials that were refused.
                Err((fault, _))
                    if fault.kind == FaultKind::Unauthorized && attempt.headers != headers => {}
                outcome => return outcome.map_err(|(fault, _)| fault),
            }
        }
    }

    /// In a task of its own, so that it goes on when the run that began it is cancelled.
    fn begin(
        self: &Arc<Self>,
        hub: &Arc<Hub>,
        caller: Option<(&Caller, &Secrets)>,
        headers: &[(String, String)],
    ) -> Attempt {
        let (slot, hub) = (self.clone(), hub.clone());
        let caller = caller.map(|(caller, secrets)| (caller.clone(), secrets.clone()));
        let outcome = async move {
            slot.show(&hub, ServerStatus::Connecting);
            let established = hub.quitting.run_until_cancelled(slot.establish(&hub, caller)).await;
            let outcome = established.unwrap_or_else(|| Err(Fault::unsent(Error::quitting())));
            slot.show(
                &hub,
                match &outcome {
                    Ok(session) => session.status(),
                    Err(fault) => ServerStatus::Failed { message: fault.error.message.clone() },
                },
            );
            outcome.map_err(|fault| (without_call(fault), Instant::now()))
        };
        let outcome = outcome.boxed().shared();
        tokio::spawn(outcome.clone().map(drop));
        Attempt { headers: headers.to_vec(), outcome }
    }

    async fn establish(
        self: &Arc<Self>,
        hub: &Arc<Hub>,
        caller: Option<(Caller, Secrets)>,
    ) -> Result<Arc<Session>, Fault> {
        let environment = self.environment().await;
        let (server, mut saved) = (self.server_in_place(), self.saved());
        let (address, mut secrets) =
            servers::resolve(&server, hub.sample.as_ref(), environment.as_deref())
                .await
                .map_err(Fault::unsent)?;
        if let Some((_, own)) = &caller {
            secrets.extend(own);
        }
        if let Some(handle) = &mut saved.handle {
            handle.rejoined += 1;
            self.save_handle(hub, saved.handle.clone()).await?;
        }
        let is_modern_task = |run: &Run| {
            run.target.session == saved.id
                && run.task.as_ref().is_some_and(|task| task.generation == Some(Generation::V2))
        };
        let session = mcp::connect(Connect {
            id: saved.id.clone(),
            address,
            secrets,
            protocol: server.settings.protocol,
            keeps_tasks: server.settings.transport == Transport::Sample,
            has_modern_tasks: !hub.feed.live_runs(is_modern_task).is_empty(),
            handle: saved.handle.clone(),
            authorizer: self.authorizer(),
            caller: caller.as_ref().map(|(caller, _)| caller),
            listener: Arc::new(Ear::new(hub, self)),
            dialer: &mcp::SystemDialer,
            shutdown: &hub.quitting,
            children: &hub.workers,
        })
        .await?;
        // A task may come to live in the session, so it is on disk before any call is made in it.
        if session.handle() != saved.handle {
            self.save_handle(hub, session.handle()).await?;
        }
        Ok(session)
    }

    async fn save_handle(&self, hub: &Hub, handle: Option<SessionHandle>) -> Result<(), Fault> {
        // The row is its successor's, whose session may already hold tasks.
        if self.is_retired() {
            return Ok(());
        }
        let saved = SavedSession { handle: handle.clone(), ..self.saved() };
        hub.store.commit(vec![Change::Session(saved)]).await.map_err(Fault::unsent)?;
        self.saved.lock().handle = handle;
        Ok(())
    }

    /// Drops the handle only if it is still the one that died.
    pub fn session_ended(&self, hub: &Hub, conversation: &Conversation, cause: &Error) {
        let mut saved = self.saved.lock();
        let dropped = saved.handle.take_if(|handle| handle.id == conversation.key).is_some();
        if dropped && !self.is_retired() {
            hub.store.defer(Change::Session(saved.clone()));
        }
        drop(saved);
        if dropped {
            self.show(hub, ServerStatus::Idle);
        } else if !conversation.rejoinable {
            self.show(hub, ServerStatus::Failed { message: cause.message.clone() });
        }
    }

    /// A server's status is that of the person's own session.
    pub fn show(&self, hub: &Hub, status: ServerStatus) {
        if !self.is_retired() && self.agent().is_none() {
            let id = self.server.lock().id.clone();
            hub.feed.change_server(&id, |server| server.status = status);
        }
    }
}

/// Whatever became of the handshake, no call or task was involved in it.
fn without_call(fault: Fault) -> Fault {
    match fault.kind {
        FaultKind::Unauthorized | FaultKind::Busy => fault,
        _ => Fault { kind: FaultKind::Unsent, ..fault },
    }
}
