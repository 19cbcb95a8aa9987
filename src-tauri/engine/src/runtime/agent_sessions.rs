//! A session for each proxy, which lasts until its agent has gone and its runs have settled.

use std::sync::Arc;

use super::Hub;
use super::agent_variables::AgentVariables;
use super::line::with_fresh_session;
use super::servers::adapt_session;
use super::slot::{Need, Slot};
use crate::lifecycle::{Happening, Order};
use crate::model::{
    Agent, Environment, Error, Introduction, Json, Limits, ListChange, ListKind, Result, Run,
    RunFilter, RunState, SavedSession, ServerId, SessionId, TaskHome, check_chosen_id, one_line,
};
use crate::store::Change;

const LONGEST_CLIENT_NAME: usize = 100;

pub struct Seat {
    pub slot: Arc<Slot>,
    /// Its proxy is connected to this host.
    present: bool,
}

impl Hub {
    pub async fn agent_arrived(
        &self,
        id: SessionId,
        server: &ServerId,
        mut agent: Agent,
        environment: Environment,
    ) -> Result<()> {
        check_chosen_id(&id.0)?;
        agent.client = one_line(&agent.client, LONGEST_CLIENT_NAME);
        agent.roots.retain(|root| root.is_absolute() && root.is_dir());
        let _editing = self.editing_servers.lock().await;
        let slot = match self.saved_agent_slot(&id).await? {
            Some(slot) if slot.target().server == *server => slot,
            Some(_) => return Err(Error::conflict("This session is with another server.")),
            None => {
                let (shared, agent) = (self.slot(server)?, Some(agent.clone()));
                beside(
                    &shared,
                    SavedSession { id: id.clone(), handle: None, agent, ..shared.saved() },
                    AgentVariables::default(),
                )
            }
        };
        let saved = SavedSession { agent: Some(agent.clone()), ..slot.saved() };
        self.store.commit(vec![Change::Session(saved)]).await?;
        let roots_changed = slot.agent().is_some_and(|before| before.roots != agent.roots);
        slot.set_agent(agent);
        let is_in_time = slot.variables().set(environment);
        self.seats.lock().insert(id, Seat { slot: slot.clone(), present: true });
        if !is_in_time {
            if !slot.readdress().await {
                self.replace_agent_slot(&*self.slot(server)?, &slot);
            }
            self.tell_all(server, &Happening::ServerChanged);
        }
        if roots_changed {
            slot.roots_changed();
        }
        Ok(())
    }

    pub async fn agent_left(self: &Arc<Self>, id: &SessionId) -> Result<()> {
        // An arrival that is still being saved comes first.
        let editing = self.editing_servers.lock().await;
        if let Some(seat) = self.seats.lock().get_mut(id) {
            seat.present = false;
        }
        drop(editing);
        for run in self.feed.live_runs(|run| run.waiter().is_some_and(|it| it.session == *id)) {
            self.order(&run, Order::AgentLeft(id.clone())).await?;
        }
        self.end_session_if_unused(id).await;
        Ok(())
    }

    pub async fn introduce(self: &Arc<Self>, id: &SessionId) -> Result<Introduction> {
        let session = self.agent_slot(id)?.connect(self, None, Need::Now).await;
        Ok(session.map_err(|fault| fault.error)?.introduction())
    }

    pub async fn relay(
        self: &Arc<Self>,
        id: &SessionId,
        method: &str,
        params: &Json,
    ) -> Result<Json> {
        let slot = self.agent_slot(id)?;
        let Limits { timeout, deadline } = slot.server().settings.limits;
        let limit = timeout.into_iter().chain(deadline).min();
        let result = with_fresh_session(|| async {
            slot.connect(self, None, Need::Now).await?.relay(None, method, params, limit).await
        });
        result.await.map_err(|fault| fault.error)
    }

    pub(super) fn agent_slot(&self, id: &SessionId) -> Result<Arc<Slot>> {
        let slot = self.seats.lock().get(id).map(|seat| seat.slot.clone());
        slot.ok_or_else(|| {
            Error::not_found("This proxy has no session. Its server may have been removed.")
        })
    }

    pub(super) fn agent_slots_of(&self, server: &ServerId) -> Vec<Arc<Slot>> {
        let slots: Vec<_> = self.seats.lock().values().map(|seat| seat.slot.clone()).collect();
        slots.into_iter().filter(|slot| slot.target().server == *server).collect()
    }

    pub(super) fn is_present(&self, id: &SessionId) -> bool {
        self.seats.lock().get(id).is_some_and(|seat| seat.present)
    }

    /// A run whose agent's session has ended uses the person's.
    pub(super) async fn slot_of(&self, run: &Run) -> Result<Arc<Slot>> {
        let id = &run.target.session;
        if let Ok(slot) = self.agent_slot(id) {
            return Ok(slot);
        }
        if run.origin.is_some() {
            let _editing = self.editing_servers.lock().await;
            if let Some(slot) = self.saved_agent_slot(id).await? {
                self.seats
                    .lock()
                    .entry(id.clone())
                    .or_insert(Seat { slot: slot.clone(), present: false });
                return Ok(slot);
            }
        }
        self.slot(&run.target.server)
    }

    /// The one in use, or else one for what an earlier host saved.
    async fn saved_agent_slot(&self, id: &SessionId) -> Result<Option<Arc<Slot>>> {
        if let Ok(slot) = self.agent_slot(id) {
            return Ok(Some(slot));
        }
        let id = id.clone();
        let saved = self.store.read(move |store| store.agent_session(&id)).await?;
        saved
            .map(|saved| Ok(beside(&*self.slot(&saved.server)?, saved, AgentVariables::default())))
            .transpose()
    }

    /// Brings the agents' sessions in line with the server's new settings.
    pub(super) async fn renew_agent_sessions(&self, server: &ServerId, reaches_differently: bool) {
        let Ok(shared) = self.slot(server) else { return };
        for slot in self.agent_slots_of(server) {
            if slot.suits(&shared.server().settings) {
                slot.update(shared.server());
                if !reaches_differently || slot.readdress().await {
                    continue;
                }
            }
            self.replace_agent_slot(&shared, &slot);
        }
    }

    /// The agent's next request opens a new session, and its live runs keep the old one.
    fn replace_agent_slot(&self, shared: &Slot, slot: &Slot) {
        slot.retire();
        let session = slot.saved().id;
        if let Some(seat) = self.seats.lock().get_mut(&session) {
            seat.slot = beside(shared, slot.saved(), slot.variables());
        }
        for list in ListKind::ALL {
            self.feed.list_changed(&ListChange { session: session.clone(), list });
        }
    }

    pub(super) fn drop_agent_sessions(&self, server: &ServerId) {
        self.agent_slots_of(server).iter().for_each(|slot| self.forget_session(slot));
    }

    pub(super) async fn end_session_if_unused(&self, id: &SessionId) {
        let is_used = || {
            self.is_present(id) || !self.feed.live_runs(|run| run.target.session == *id).is_empty()
        };
        if self.agent_slot(id).is_err() || is_used() {
            return;
        }
        let editing = self.editing_servers.lock().await;
        let Ok(slot) = self.agent_slot(id) else { return };
        if self.holds_left_task(&slot).await.unwrap_or(true) || is_used() {
            return;
        }
        self.forget_session(&slot);
        drop(editing);
        if let Some(session) = slot.open_session() {
            session.leave().await;
        }
    }

    async fn holds_left_task(&self, slot: &Slot) -> Result<bool> {
        let SavedSession { id, agent, .. } = slot.saved();
        let states = vec![RunState::HandedOff, RunState::Interrupted];
        let filter =
            RunFilter { states, client: agent.map(|it| it.client), ..RunFilter::default() };
        let needs_it = |run: &Run| {
            run.target.session == id
                && run.task.as_ref().is_some_and(|it| it.home != TaskHome::Server)
        };
        Ok(self.store.browse(move |store| store.runs(&filter)).await?.iter().any(needs_it))
    }

    /// Its process ends once no run holds it any more.
    fn forget_session(&self, slot: &Slot) {
        let id = slot.saved().id;
        slot.retire();
        self.seats.lock().remove(&id);
        self.store.defer(Change::DeleteSession(id));
    }
}

/// A slot for `saved`, with the settings and the sign-in of the person's own.
fn beside(shared: &Slot, saved: SavedSession, variables: AgentVariables) -> Arc<Slot> {
    let server = shared.server();
    let saved = adapt_session(saved, &server.settings);
    Slot::with_variables(server, saved, shared.authorizer(), variables)
}
