//! A session under one version of its server's settings. It connects on demand, and
//! keeps the saved handle in step with what the server knows.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Services;
use super::agent_variables::AgentVariables;
use super::connector::{Connector, Need};
use super::process::SlotProcess;
use super::renewal::until_gone;
use super::reporter::Reporter;
use crate::mcp::{self, Authorizer, Caller, Connect, ProcessOwner, Rejoin, Session};
use crate::model::{
    Address, Agent, Conversation, Environment, Error, ErrorCode, Fault, Generation, KeeperId,
    KeptRun, ListChange, ListKind, ProtocolChoice, Result, Run, SavedKeeper, SavedSession, Secrets,
    Server, ServerId, ServerSettings, ServerStatus, SessionHandle, SessionId, Target, Transport,
};
use crate::servers::{self, endpoint_id};
use crate::store::Change;

pub struct Slot {
    pub(super) services: Arc<Services>,
    authorizer: Arc<Authorizer>,
    variables: AgentVariables,
    connector: Connector,
    process: Arc<SlotProcess>,
    /// True while a keeper of an earlier host's is being rejoined, and nothing may connect.
    rejoining: watch::Sender<bool>,
    /// The settings have moved on, so this slot no longer speaks for its session.
    retired: AtomicBool,
    state: Mutex<State>,
}

struct State {
    server: Server,
    saved: SavedSession,
    /// The digest of the tools, as any of its connections last listed them.
    tools_digest: Option<u64>,
    /// The keeper of its newest process.
    keeper: Option<SavedKeeper>,
    /// The processes that it replaces. They must end first, since it may need their port or lock.
    replaced: Vec<KeeperId>,
}

/// What anyone may ask of a slot.
impl Slot {
    pub fn server(&self) -> Server {
        self.state.lock().server.clone()
    }

    pub fn saved(&self) -> SavedSession {
        self.state.lock().saved.clone()
    }

    pub fn agent(&self) -> Option<Agent> {
        self.state.lock().saved.agent.clone()
    }

    pub fn authorizer(&self) -> Arc<Authorizer> {
        self.authorizer.clone()
    }

    pub fn target(&self) -> Target {
        let State { server, saved, .. } = &*self.state.lock();
        Target {
            server: server.id.clone(),
            server_name: server.settings.name.clone(),
            session: saved.id.clone(),
            endpoint: saved.endpoint.clone(),
        }
    }

    /// Whether its connection could serve these settings, given the right credentials.
    pub fn suits(&self, settings: &ServerSettings) -> bool {
        let State { server, saved, .. } = &*self.state.lock();
        saved.endpoint == endpoint_id(settings) && server.settings.protocol == settings.protocol
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Ordering::SeqCst)
    }

    /// The connection, if there is one that can take requests.
    pub fn connection(&self) -> Option<Arc<Session>> {
        self.connector.connection()
    }

    /// Returns once an earlier host's keeper has been rejoined, or at once if there is none.
    pub async fn rejoined(&self) {
        // It fails only without a sender, and the slot has that.
        self.rejoining.subscribe().wait_for(|is_rejoining| !is_rejoining).await.ok();
    }

    /// A process without its agent's variables could act on the wrong project, so it gets no call.
    pub async fn require_fit_for_calls(&self) -> Result<(), Fault> {
        let is_process = matches!(self.server().settings.transport, Transport::Stdio { .. });
        // One that was rejoined has had them from its start.
        if is_process
            && self.is_agents()
            && !self.has_rejoined_process()
            && self.environment().await.is_none()
        {
            let message = "The server needs its agent's variables, which Taskwatch has not had since \
                           it restarted. The run goes on if that agent reconnects; otherwise cancel it.";
            return Err(Fault::unsent(Error::new(ErrorCode::MissingValue, message)));
        }
        Ok(())
    }
}

/// What only the sessions' owner does to a slot.
impl Slot {
    pub(super) fn new(
        services: Arc<Services>,
        server: Server,
        saved: SavedSession,
        authorizer: Arc<Authorizer>,
    ) -> Arc<Self> {
        Self::with_variables(services, server, saved, authorizer, AgentVariables::default())
    }

    fn with_variables(
        services: Arc<Services>,
        server: Server,
        saved: SavedSession,
        authorizer: Arc<Authorizer>,
        variables: AgentVariables,
    ) -> Arc<Self> {
        let saved = adapt_session(saved, &server.settings);
        Arc::new(Self {
            connector: Connector::new(services.clock.clone(), services.workers.clone()),
            process: Arc::new(SlotProcess::new(services.clone())),
            rejoining: watch::Sender::new(false),
            services,
            authorizer,
            variables,
            retired: AtomicBool::new(false),
            state: Mutex::new(State {
                server,
                saved,
                tools_digest: None,
                keeper: None,
                replaced: Vec::new(),
            }),
        })
    }

    /// A slot for an agent's session, with the settings and the sign-in of this one.
    pub(super) fn beside(&self, saved: SavedSession) -> Arc<Self> {
        Self::new(self.services.clone(), self.server(), saved, self.authorizer())
    }

    pub(super) fn successor(&self, server: Server, authorizer: Arc<Authorizer>) -> Arc<Self> {
        let (services, variables) = (self.services.clone(), self.variables.clone());
        Self::with_variables(services, server, self.saved(), authorizer, variables)
    }

    /// A retired slot, for a process that was started under settings which have since changed.
    pub(super) fn predecessor(&self, keeper: &SavedKeeper) -> Arc<Self> {
        let slot = self.successor(self.server(), self.authorizer());
        let (id, endpoint) = (keeper.session.clone(), keeper.endpoint.clone());
        slot.state.lock().saved = SavedSession { id, endpoint, handle: None, ..self.saved() };
        slot.retire();
        slot
    }

    pub(super) fn set_has_work(&self, has_work: bool) {
        self.process.set_has_work(has_work);
    }

    pub(super) fn server_id(&self) -> ServerId {
        self.state.lock().server.id.clone()
    }

    pub(super) fn session_id(&self) -> SessionId {
        self.state.lock().saved.id.clone()
    }

    pub(super) fn is_agents(&self) -> bool {
        self.state.lock().saved.agent.is_some()
    }

    pub(super) fn has_process(&self) -> bool {
        self.connection().is_some_and(|connection| connection.is_process())
    }

    /// Takes settings that the connection can live with. Any others need a successor.
    pub(super) fn set_server(&self, server: Server) {
        self.state.lock().server = server;
    }

    /// Returns false if a connection may have been opened without the agent's variables.
    pub(super) fn set_agent(&self, agent: Agent, environment: Environment) -> bool {
        let roots = agent.roots.clone();
        let before = self.state.lock().saved.agent.replace(agent);
        if before.is_some_and(|before| before.roots != roots) {
            self.roots_changed();
        }
        self.variables.set(environment)
    }

    /// Gives an open HTTP connection its new credentials. Returns false if a new one is needed.
    pub(super) async fn readdress(&self) -> bool {
        let Some(connection) = self.connection().filter(|it| !it.is_process()) else {
            return false;
        };
        let resolved = self.resolve().await;
        resolved.map(|(address, secrets)| connection.readdress(address, &secrets)).is_ok()
    }

    /// Returns the digest of the tools that were listed before.
    pub(super) fn note_tools(&self, digest: u64) -> Option<u64> {
        self.state.lock().tools_digest.replace(digest)
    }

    pub(super) fn roots_changed(&self) {
        if let Some(connection) = self.connection() {
            self.services.workers.spawn_until_quit(async move { connection.roots_changed().await });
        }
    }

    pub(super) fn retire(&self) {
        self.retired.store(true, Ordering::SeqCst);
        if self.has_process() {
            self.save_keeper();
        }
    }

    /// Tells the session's owner that what they knew of the server may no longer hold.
    pub(super) fn announce(&self) {
        let (Target { server, session, endpoint, .. }, feed) = (self.target(), &self.services.feed);
        if self.is_agents() {
            for list in ListKind::ALL {
                feed.list_changed(&ListChange { session: session.clone(), list });
            }
            return;
        }
        let sign_in = self.authorizer.state();
        feed.change_server(&server, |view| {
            (view.endpoint, view.sign_in, view.status) = (endpoint, sign_in, ServerStatus::Idle);
            (view.wants_roots, view.problems, view.connected_at) = (false, Vec::new(), None);
            view.tools_revision = view.tools_revision.wrapping_add(1);
            view.offers_revision = view.offers_revision.wrapping_add(1);
        });
    }

    pub(super) fn start_after(&self, replaced: Vec<KeeperId>) {
        self.state.lock().replaced = replaced;
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.connector.was_wanted()
    }

    /// Ends its connection and process. A later lease can connect again.
    pub(super) fn disconnect(&self) {
        if let Some(stop) = self.connector.detach() {
            stop.cancel();
            tracing::info!(session = %self.session_id(), "disconnected, since no lease is left");
            let services = self.services.clone();
            self.services.workers.spawn_until_quit(async move {
                services.observer().inspect(|observer| observer.disconnected());
            });
        }
    }

    /// The session's last lease has ended. Only the person's is kept for another time.
    pub(super) fn end_session(&self) {
        let Services { store, workers, .. } = &*self.services;
        if workers.is_quitting() {
            return;
        }
        tracing::info!(session = %self.session_id(), "session ended");
        if !self.is_agents() {
            return;
        }
        store.defer(Change::DeleteSession(self.session_id()));
        // The server was removed if the slot is retired, and tasks that were given up may go on.
        let remote = self.connection().filter(|it| it.handle().is_some() && !self.is_retired());
        if let Some(connection) = remote
            && let Some(stop) = self.connector.detach()
        {
            let services = self.services.clone();
            workers.spawn_final_message(async move {
                connection.leave().await;
                stop.cancel();
                services.observer().inspect(|observer| observer.disconnected());
            });
        }
        self.retire();
    }

    /// The server or its process has ended the conversation. The handle is dropped only if it is
    /// still the one that died.
    pub(super) fn conversation_ended(&self, conversation: &Conversation, cause: &Error) {
        let mut state = self.state.lock();
        let dropped = state.saved.handle.take_if(|it| it.id == conversation.key).is_some();
        if dropped && !self.is_retired() {
            self.services.store.defer(Change::Session(state.saved.clone()));
        }
        drop(state);
        if dropped {
            self.show(ServerStatus::Idle);
        } else if !conversation.rejoinable {
            self.show(ServerStatus::Failed { message: cause.message.clone() });
        }
    }

    /// A server's status is that of the person's own session.
    pub(super) fn show(&self, status: ServerStatus) {
        if self.is_retired() || self.is_agents() {
            return;
        }
        let process_start = self.state.lock().keeper.as_ref().map(|keeper| keeper.started_at);
        let now = self.services.clock.wall();
        self.services.feed.change_server(&self.server_id(), |server| {
            let since = process_start.unwrap_or(server.connected_at.or(Some(now)));
            let is_connected = matches!(status, ServerStatus::Connected { .. });
            server.connected_at = since.filter(|_| is_connected);
            (server.status, server.is_stopped) = (status, false);
        });
    }
}

/// Connecting.
impl Slot {
    pub(super) async fn connect(
        self: &Arc<Self>,
        caller: Option<(&Caller, &Secrets)>,
        need: Need,
    ) -> Result<Arc<Session>, Fault> {
        self.rejoined().await;
        let headers = caller.map_or(&[][..], |(caller, _)| &caller.headers);
        let open = |stop| {
            let caller = caller.map(|(caller, secrets)| (caller.clone(), secrets.clone()));
            self.clone().open(caller, stop)
        };
        self.connector.connect(headers, need, open).await
    }

    async fn open(
        self: Arc<Self>,
        caller: Option<(Caller, Secrets)>,
        stop: CancellationToken,
    ) -> Result<Arc<Session>, Fault> {
        self.show(ServerStatus::Connecting);
        let outcome = AssertUnwindSafe(self.establish(caller, &stop)).catch_unwind().await;
        let outcome =
            outcome.unwrap_or_else(|_| Err(Fault::unsent(Error::internal(&"connecting panicked"))));
        self.show(match &outcome {
            Ok(connection) => connection.status(),
            Err(fault) => ServerStatus::Failed { message: fault.error.message.clone() },
        });
        outcome
    }

    async fn establish(
        self: &Arc<Self>,
        caller: Option<(Caller, Secrets)>,
        stop: &CancellationToken,
    ) -> Result<Arc<Session>, Fault> {
        let replaced = std::mem::take(&mut self.state.lock().replaced);
        until_gone(&self.services.keepers, &replaced).await;
        let (address, mut secrets) = self.resolve().await.map_err(Fault::unsent)?;
        let (settings, mut saved) = (self.server().settings, self.saved());
        if let Some((_, own)) = &caller {
            secrets.extend(own);
        }
        if let Some(handle) = &mut saved.handle {
            handle.rejoined += 1;
            self.save_handle(saved.handle.clone()).await?;
        }
        let is_modern_task = |run: &Run| {
            run.target.session == saved.id
                && run.task.as_ref().is_some_and(|task| task.generation == Some(Generation::V2))
        };
        self.process.set_starting(true);
        let started_at = Some(self.services.clock.wall());
        let connection = mcp::connect(Connect {
            id: saved.id.clone(),
            address,
            secrets,
            protocol: settings.protocol,
            keeps_tasks: settings.transport == Transport::Sample,
            has_modern_tasks: !self.services.feed.live_runs(is_modern_task).is_empty(),
            handle: saved.handle.clone(),
            authorizer: self.authorizer(),
            caller: caller.as_ref().map(|(caller, _)| caller),
            listener: Arc::new(Reporter::new(self, stop.clone(), 0)),
            dialer: &*self.services.dialer,
            keepers: &self.services.keepers,
            owner: &(self.process.clone() as Arc<dyn ProcessOwner>),
            shutdown: stop,
            children: self.services.workers.awaited(),
        })
        .await?;
        // A task may come to live in the session, so it is on disk before any call is made in it.
        if connection.handle() != saved.handle {
            self.save_handle(connection.handle()).await?;
        }
        let keeper = connection.saved_keeper(self.target());
        self.state.lock().keeper = keeper.map(|keeper| SavedKeeper { started_at, ..keeper });
        self.save_keeper();
        self.process.set_starting(false);
        Ok(connection)
    }

    pub(super) fn mark_rejoining(&self) {
        self.rejoining.send_replace(true);
    }

    pub(super) fn is_rejoining(&self) -> bool {
        *self.rejoining.borrow()
    }

    /// Returns whether the keeper's server is still running, and is now this slot's connection.
    pub(super) async fn rejoin(self: &Arc<Self>, saved: SavedKeeper, runs: Vec<KeptRun>) -> bool {
        let rejoining = self.connector.adopt(async |stop| {
            let rejoin = Rejoin {
                saved: &saved,
                runs,
                keeps_tasks: self.server().settings.transport == Transport::Sample,
                listener: Arc::new(Reporter::new(self, stop.clone(), saved.heard)),
                keepers: &self.services.keepers,
                owner: &(self.process.clone() as Arc<dyn ProcessOwner>),
                shutdown: &stop,
                children: self.services.workers.awaited(),
            };
            mcp::rejoin(rejoin, async { Some(self.resolve().await.ok()?.1) }).await
        });
        let connection = rejoining.await;
        if let Some(connection) = &connection {
            self.state.lock().keeper = Some(saved);
            self.show(connection.status());
            self.save_keeper();
        }
        self.rejoining.send_replace(false);
        connection.is_some()
    }

    fn has_rejoined_process(&self) -> bool {
        self.connection().is_some_and(|connection| connection.was_rejoined())
    }

    /// The keeper goes to the disk ahead of the mark of any call that is made in its process.
    fn save_keeper(&self) {
        if let Some(keeper) = self.state.lock().keeper.clone() {
            let keeper = SavedKeeper { is_retired: self.is_retired(), ..keeper };
            self.services.store.defer(Change::Keeper(keeper.into()));
        }
    }

    async fn resolve(&self) -> Result<(Address, Secrets)> {
        let environment = self.environment().await;
        let server = match self.agent() {
            Some(agent) => self.server().for_agent_in(agent.folder.to_string_lossy()),
            None => self.server(),
        };
        let Services { keyring, sample, .. } = &*self.services;
        servers::resolve(keyring, &server, sample.as_ref(), environment.as_deref()).await
    }

    /// `None` for the person's session, and for the sample, which takes no variables.
    async fn environment(&self) -> Option<Arc<Environment>> {
        let is_wanted = self.is_agents() && self.server().settings.transport != Transport::Sample;
        if is_wanted { self.variables.get().await } else { None }
    }

    async fn save_handle(&self, handle: Option<SessionHandle>) -> Result<(), Fault> {
        // The row is its successor's, whose session may already hold tasks.
        if self.is_retired() {
            return Ok(());
        }
        let saved = SavedSession { handle: handle.clone(), ..self.saved() };
        self.services.store.commit(vec![Change::Session(saved)]).await.map_err(Fault::unsent)?;
        self.state.lock().saved.handle = handle;
        Ok(())
    }
}

/// A handle goes only to the endpoint that issued it, and in its own protocol.
pub fn adapt_session(saved: SavedSession, settings: &ServerSettings) -> SavedSession {
    let endpoint = endpoint_id(settings);
    let rejoins = saved.endpoint == endpoint
        && !matches!(settings.protocol, ProtocolChoice::Modern | ProtocolChoice::Sse);
    SavedSession { endpoint, handle: saved.handle.filter(|_| rejoins), ..saved }
}
