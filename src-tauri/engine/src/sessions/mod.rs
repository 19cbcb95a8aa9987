//! The one owner of sessions and of the processes behind them.
//!
//! A session stays while it has a lease: the person, a connected agent, a live run, a task that a
//! run has left, or a request in flight. An edit of the server gives the session a new [`Slot`],
//! and the old one stays for the leases that are on it.
//!
//! Invariants:
//! - Connecting takes a [`Lease`], so a slot has a connection only while it has a lease.
//! - A slot's connection and process end with its last lease, whoever still holds an `Arc`.
//! - A process outlives the host exactly while it has finished its handshake, and a live run or a
//!   handed-off task has a lease on it.
//! - An agent's session is saved for as long as it has a lease, and through a quit.
//!
//! Lock order: the table, then a slot's state or connector, then the feed. None is held across an
//! `await`, and the [`Observer`] is called with none held.

mod agent_variables;
mod connector;
mod keepers;
mod lease;
mod process;
mod renewal;
mod reporter;
mod roots;
mod slot;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock, Weak};

use futures::future::join_all;
use parking_lot::Mutex;
use taskwatch_keeper::Keepers;

use crate::clock::Clock;
use crate::feed::Feed;
use crate::mcp::{Authorizer, Dialer, Session, UnownedQuestion};
use crate::model::{
    Address, Agent, Environment, Error, Notice, Result, Run, RunId, RunState, SavedSession, Server,
    ServerId, SessionId, TaskHome,
};
use crate::servers::{Folders, Keyring};
use crate::store::{Change, Store};
use crate::workers::Workers;
pub use connector::Need;
pub use keepers::Rejoining;
pub use lease::Lease;
pub use renewal::{Renewal, Replaced};
pub use roots::standing_roots;
pub use slot::{Slot, adapt_session};
pub use table::Holder;
use table::Table;

/// Hears what the sessions have to say about runs. Must not block.
pub trait Observer: Send + Sync {
    fn run_notice(&self, run: &RunId, notice: Notice);

    /// The notice may concern any of the server's runs.
    fn server_notice(&self, server: &ServerId, notice: Notice);

    /// A question that no single run owns is for the person to answer.
    fn unowned_question(
        &self,
        server: &ServerId,
        connection: Arc<Session>,
        question: UnownedQuestion,
    );

    /// A connection was closed from our side.
    fn disconnected(&self);
}

/// All that the sessions are given.
pub struct Services {
    pub store: Store,
    pub feed: Feed,
    pub workers: Workers,
    pub clock: Clock,
    pub keyring: Keyring,
    pub folders: Folders,
    pub dialer: Arc<dyn Dialer>,
    pub keepers: Keepers,
    /// How to start the built-in server, where there is one.
    pub sample: Option<Address>,
    pub observer: OnceLock<Weak<dyn Observer>>,
}

impl Services {
    fn observer(&self) -> Option<Arc<dyn Observer>> {
        self.observer.get()?.upgrade()
    }
}

#[derive(Clone)]
pub struct Sessions {
    table: Arc<Mutex<Table>>,
    services: Arc<Services>,
}

impl Sessions {
    pub fn new(services: Services) -> Self {
        Self { table: Arc::default(), services: Arc::new(services) }
    }

    /// The runs are made after the sessions, which they need.
    pub fn report_to(&self, observer: Weak<dyn Observer>) {
        self.services.observer.get_or_init(|| observer);
    }

    /// The slot of the person's own session with the server.
    pub fn of_person(&self, server: &ServerId) -> Result<Arc<Slot>> {
        self.table.lock().of_person(server)
    }

    pub fn of_agent(&self, session: &SessionId) -> Result<Arc<Slot>> {
        self.table.lock().of_agent(session)
    }

    /// The slot in which the run's next request would go out.
    pub fn of_run(&self, run: &Run) -> Result<Arc<Slot>> {
        self.table.lock().of_run(run)
    }

    pub fn lease_for_person(&self, server: &ServerId) -> Result<Lease> {
        self.lease(Holder::Request, |table| table.of_person(server))
    }

    pub fn lease_for_agent(&self, session: &SessionId) -> Result<Lease> {
        self.lease(Holder::Request, |table| table.of_agent(session))
    }

    pub fn lease_for_run(&self, run: &Run, holder: Holder) -> Result<Lease> {
        self.lease(holder, |table| table.of_run(run))
    }

    /// Finding and leasing are one step, so that the slot cannot end between them.
    fn lease(
        &self,
        holder: Holder,
        find: impl FnOnce(&mut Table) -> Result<Arc<Slot>>,
    ) -> Result<Lease> {
        let mut table = self.table.lock();
        let slot = find(&mut table)?;
        if matches!(holder, Holder::Run(_)) {
            table.require_open(&slot.server_id())?;
        }
        let id = table.lease(&slot, holder);
        Ok(Lease::new(self.table.clone(), slot, id))
    }

    /// Keeps the session in which the run has left a task, if the task may need it.
    pub fn keep_left_task(&self, run: &Run, lease: &Lease) {
        let home = run.task.as_ref().map(|task| task.home).filter(|_| run.has_left_task());
        let is_promised = run.state() == RunState::HandedOff && home == Some(TaskHome::Process);
        if home.is_some_and(|home| home != TaskHome::Server) {
            self.table.lock().keep_left_task(&run.id, lease.slot(), is_promised);
        }
    }

    /// Keeps an agent's restored session for a task that was left in it under an earlier host.
    pub fn keep_task_left_earlier(&self, run: &RunId, session: &SessionId) {
        let mut table = self.table.lock();
        if let Ok(slot) = table.of_agent(session) {
            table.keep_left_task(run, &slot, false);
        }
    }

    /// A run that is followed again or deleted no longer needs its session kept for the task.
    pub fn release_left_task(&self, run: &RunId) {
        self.table.lock().release_left_task(run);
    }

    /// The server's runs that are live, or are being saved for the first time.
    pub fn runs_of(&self, server: &ServerId) -> Vec<RunId> {
        self.table.lock().runs_of(server)
    }

    /// Whether a quit would stop or endanger work.
    pub fn holds_work(&self) -> bool {
        self.table.lock().at_work().next().is_some()
    }

    /// The live runs, and those that were handed off and whose process is kept for them.
    pub fn runs_at_work(&self) -> HashSet<RunId> {
        let table = self.table.lock();
        let runs = table.at_work().filter_map(|holder| match holder {
            Holder::Run(run) | Holder::LeftTask { run, .. } => Some(run.clone()),
            Holder::Owner | Holder::Request => None,
        });
        runs.collect()
    }

    pub fn open_requests(&self) -> usize {
        let slots = self.table.lock().all_slots();
        slots.iter().filter_map(|slot| slot.connection()).map(|it| it.open_requests()).sum()
    }

    /// Adds a server, or brings all of its sessions in line with new settings. `saved` is the
    /// person's session at that address. Returns the slots that need [`Self::readdress`].
    pub fn set_server(
        &self,
        server: &Server,
        saved: SavedSession,
        authorizer: &Arc<Authorizer>,
        has_new_credentials: bool,
    ) -> Vec<Arc<Slot>> {
        let mut table = self.table.lock();
        let own = table.of_person(&server.id).ok();
        if own.as_ref().is_none_or(|own| !own.suits(&server.settings)) {
            let slot = Slot::new(self.services.clone(), server.clone(), saved, authorizer.clone());
            table.set_person(slot);
        }
        let mut stale = Vec::new();
        for slot in table.current_slots(&server.id) {
            let is_new = slot.agent().is_none() && own.as_ref().is_none_or(|it| it.is_retired());
            let is_http = slot.connection().is_some_and(|it| !it.is_process());
            if is_new {
                continue;
            } else if !slot.suits(&server.settings) || (has_new_credentials && !is_http) {
                table.replace(&slot, slot.successor(server.clone(), authorizer.clone()));
            } else {
                slot.set_server(server.clone());
                stale.extend(has_new_credentials.then_some(slot));
            }
        }
        stale
    }

    /// Gives open HTTP sessions their new credentials. Any other slot is replaced.
    pub async fn readdress(&self, slots: &[Arc<Slot>]) {
        let readdress = async |slot: &Arc<Slot>| {
            if !slot.readdress().await {
                self.table.lock().replace(slot, slot.successor(slot.server(), slot.authorizer()));
            }
        };
        join_all(slots.iter().map(readdress)).await;
    }

    pub fn roots_changed(&self, server: &ServerId) {
        let slots = self.table.lock().current_slots(server);
        slots.iter().for_each(|slot| slot.roots_changed());
    }

    /// Refuses new runs on the server from now on, and returns those that it has.
    pub fn close_server(&self, server: &ServerId) -> Vec<RunId> {
        let mut table = self.table.lock();
        table.set_closed(server, true);
        table.runs_of(server)
    }

    /// Takes new runs again, after a removal that did not go through.
    pub fn reopen_server(&self, server: &ServerId) {
        self.table.lock().set_closed(server, false);
    }

    /// Ends every lease on its sessions, but for those of requests that are still in flight.
    pub fn remove_server(&self, server: &ServerId) {
        self.table.lock().remove_server(server);
    }

    /// Takes up an agent's session that an earlier host saved, for as long as the lease lasts.
    pub async fn restore(&self, id: &SessionId) -> Result<Option<Lease>> {
        if let Ok(lease) = self.lease_for_agent(id) {
            return Ok(Some(lease));
        }
        let id = id.clone();
        let saved = self.services.store.read(move |store| store.agent_session(&id)).await?;
        saved.map(|saved| self.lease(Holder::Request, |table| table.add_agent(saved))).transpose()
    }

    /// Saves the agent's session and leases it to the agent. Returns whether runs that went on
    /// without the agent's variables can now have them.
    pub async fn admit_agent(
        &self,
        id: &SessionId,
        server: &ServerId,
        agent: Agent,
        environment: Environment,
    ) -> Result<bool> {
        let lease = match self.restore(id).await? {
            Some(lease) if lease.slot().server_id() == *server => lease,
            Some(_) => return Err(Error::conflict("This session is with another server.")),
            None => self.lease(Holder::Request, |table| {
                let (id, agent) = (id.clone(), Some(agent.clone()));
                let shared = table.of_person(server)?.saved();
                table.add_agent(SavedSession { id, handle: None, agent, ..shared })
            })?,
        };
        let saved = SavedSession { agent: Some(agent.clone()), ..lease.slot().saved() };
        self.services.store.commit(vec![Change::Session(saved)]).await?;
        let mut table = self.table.lock();
        let slot = table.set_agent_present(id)?;
        Ok(!slot.set_agent(agent, environment))
    }

    pub fn release_agent(&self, id: &SessionId) {
        self.table.lock().set_agent_absent(id);
    }

    pub fn of_present_agents(&self) -> Vec<Arc<Slot>> {
        self.table.lock().of_present_agents()
    }

    /// Whether the agent's proxy is connected to this host.
    pub fn is_agent_present(&self, id: &SessionId) -> bool {
        self.table.lock().is_agent_present(id)
    }
}
