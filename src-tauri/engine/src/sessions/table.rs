//! Who holds which slot, and what ends when a lease does.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::slot::Slot;
use crate::model::{Error, Result, Run, RunId, SavedKeeper, SavedSession, ServerId, SessionId};

/// The reason for a lease.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holder {
    /// The person or a connected agent, whose lease moves on to each new slot of the session.
    Owner,
    Run(RunId),
    /// A task that a run let go of, and may take up again.
    LeftTask {
        run: RunId,
        /// The person was told that its process is kept until they quit.
        is_promised: bool,
    },
    Request,
}

impl Holder {
    /// Whether its process is to go on without the host.
    fn is_work(&self) -> bool {
        matches!(self, Self::Run(_) | Self::LeftTask { is_promised: true, .. })
    }
}

#[derive(Clone)]
pub struct LeaseId {
    session: SessionId,
    number: u64,
}

#[derive(Default)]
pub struct Table {
    last_number: u64,
    servers: HashMap<ServerId, ServerEntry>,
    /// Exactly the sessions that have a lease.
    sessions: HashMap<SessionId, SessionEntry>,
    left_tasks: HashMap<RunId, LeaseId>,
}

struct ServerEntry {
    /// The person's session at its present address.
    own: SessionId,
    all: HashSet<SessionId>,
    /// It is being removed, and takes no new runs.
    is_closed: bool,
}

struct SessionEntry {
    /// Where new work goes, unless it is retired.
    current: Arc<Slot>,
    owner: Option<LeaseId>,
    /// Exactly the slots that have a lease.
    leased: Vec<(Arc<Slot>, HashMap<u64, Holder>)>,
}

impl Table {
    pub fn of_person(&self, server: &ServerId) -> Result<Arc<Slot>> {
        let entry = self.servers.get(server).and_then(|server| self.sessions.get(&server.own));
        entry.map(|entry| entry.current.clone()).ok_or_else(removed)
    }

    pub fn of_agent(&self, id: &SessionId) -> Result<Arc<Slot>> {
        let slot = self.sessions.get(id).map(|entry| &entry.current);
        slot.filter(|slot| slot.is_agents() && !slot.is_retired()).cloned().ok_or_else(|| {
            Error::not_found("This proxy has no session. Its server may have been removed.")
        })
    }

    /// The process that holds its left task, or else its agent's session, or else the person's.
    pub fn of_run(&self, run: &Run) -> Result<Arc<Slot>> {
        let left = self.left_tasks.get(&run.id).and_then(|lease| self.slot_of(lease));
        match left.filter(|it| it.has_process() && it.target().endpoint == run.target.endpoint) {
            Some(slot) => Ok(slot.clone()),
            None => {
                self.of_agent(&run.target.session).or_else(|_| self.of_person(&run.target.server))
            }
        }
    }

    /// The slot of the keeper's session if it can serve that, or else a retired one of its own. The
    /// caller must lease it before the table is unlocked.
    pub fn of_keeper(&self, keeper: &SavedKeeper) -> Result<Arc<Slot>> {
        let slot = self.of_agent(&keeper.session).or_else(|_| self.of_person(&keeper.server))?;
        let target = slot.target();
        let is_same = (&target.session, &target.endpoint) == (&keeper.session, &keeper.endpoint);
        let can_serve = is_same && !keeper.is_retired && !slot.is_rejoining();
        Ok(if can_serve { slot } else { slot.predecessor(keeper) })
    }

    pub fn current_slots(&self, server: &ServerId) -> Vec<Arc<Slot>> {
        let slots = self.sessions_of(server).map(|entry| &entry.current);
        slots.filter(|slot| !slot.is_retired()).cloned().collect()
    }

    pub fn all_slots(&self) -> Vec<Arc<Slot>> {
        self.sessions.values().flat_map(|it| &it.leased).map(|(slot, _)| slot.clone()).collect()
    }

    pub fn runs_of(&self, server: &ServerId) -> Vec<RunId> {
        let slots = self.sessions_of(server).flat_map(|entry| &entry.leased);
        let runs = slots.flat_map(|(_, holders)| holders.values()).filter_map(|it| match it {
            Holder::Run(run) => Some(run),
            _ => None,
        });
        // A run that is moving to a new slot has two leases for a moment.
        runs.collect::<HashSet<_>>().into_iter().cloned().collect()
    }

    /// The server's current slots, and its older ones that still have a lease.
    pub fn slots_of(&self, server: &ServerId) -> Vec<Arc<Slot>> {
        self.sessions_of(server).flat_map(|it| &it.leased).map(|(slot, _)| slot.clone()).collect()
    }

    /// The runs that were handed off, and for whose tasks a process of the server is kept.
    pub fn promised_tasks_of(&self, server: &ServerId) -> Vec<RunId> {
        let slots = self.sessions_of(server).flat_map(|entry| &entry.leased);
        let holders = slots.filter(|(slot, _)| slot.has_process()).flat_map(|(_, it)| it.values());
        let promised = holders.filter_map(|holder| match holder {
            Holder::LeftTask { run, is_promised: true } => Some(run.clone()),
            _ => None,
        });
        promised.collect()
    }

    /// Lets go of the processes that stay only for a task that a run has left.
    pub fn release_tasks_left_in(&mut self, slots: &[Arc<Slot>]) {
        let is_among = |slot: &Arc<Slot>| slots.iter().any(|it| Arc::ptr_eq(it, slot));
        let left = self.left_tasks.iter().filter(|(_, lease)| {
            self.slot_of(lease).is_some_and(|slot| slot.has_process() && is_among(slot))
        });
        for run in Vec::from_iter(left.map(|(run, _)| run.clone())) {
            self.release_left_task(&run);
        }
    }

    /// The holders whose work a quit would stop or endanger.
    pub fn at_work(&self) -> impl Iterator<Item = &Holder> {
        self.sessions.values().flat_map(|entry| &entry.leased).flat_map(|(slot, holders)| {
            holders.values().filter(|holder| match holder {
                Holder::Owner => false,
                Holder::Run(_) | Holder::Request => true,
                Holder::LeftTask { is_promised, .. } => *is_promised && slot.connection().is_some(),
            })
        })
    }

    pub fn require_open(&self, server: &ServerId) -> Result<()> {
        self.servers.get(server).filter(|server| !server.is_closed).map(drop).ok_or_else(removed)
    }

    pub fn set_closed(&mut self, server: &ServerId, is_closed: bool) {
        if let Some(server) = self.servers.get_mut(server) {
            server.is_closed = is_closed;
        }
    }

    pub fn lease(&mut self, slot: &Arc<Slot>, holder: Holder) -> LeaseId {
        self.last_number += 1;
        let id = LeaseId { session: slot.session_id(), number: self.last_number };
        if holder.is_work() {
            slot.set_has_work(true);
        }
        let leased = &mut self.entry(slot).leased;
        match leased.iter_mut().find(|(known, _)| Arc::ptr_eq(known, slot)) {
            Some((_, holders)) => drop(holders.insert(id.number, holder)),
            None => leased.push((slot.clone(), HashMap::from([(id.number, holder)]))),
        }
        id
    }

    pub fn release(&mut self, id: &LeaseId) {
        let Some(entry) = self.sessions.get_mut(&id.session) else { return };
        let was_last = |(slot, holders): &mut (Arc<Slot>, HashMap<_, Holder>)| {
            let Some(holder) = holders.remove(&id.number) else { return false };
            if holder.is_work() {
                slot.set_has_work(holders.values().any(Holder::is_work));
            }
            holders.is_empty()
        };
        let Some((unused, _)) = entry.leased.extract_if(.., was_last).next() else { return };
        if !entry.leased.is_empty() {
            return unused.disconnect();
        }
        let current = entry.current.clone();
        self.sessions.remove(&id.session);
        if let Some(server) = self.servers.get_mut(&current.server_id()) {
            server.all.remove(&id.session);
        }
        current.end_session();
        unused.disconnect();
    }

    /// Makes this the person's slot for its server, which is added if it is new.
    pub fn set_person(&mut self, slot: Arc<Slot>) {
        let (server, own) = (slot.server_id(), slot.session_id());
        let old = self.of_person(&server).ok();
        let fresh = || ServerEntry { own: own.clone(), all: HashSet::new(), is_closed: false };
        self.servers.entry(server).or_insert_with(fresh).own = own.clone();
        let owner = old.and_then(|old| self.retire(&old));
        self.entry(&slot).current = slot.clone();
        self.move_owner(owner, &slot, true);
        slot.announce();
    }

    /// New work goes to `new` from now on. Does nothing if `old` was replaced already.
    pub fn replace(&mut self, old: &Arc<Slot>, new: Arc<Slot>) {
        if !old.is_retired() {
            self.replace_quietly(old, &new);
            new.announce();
        }
    }

    /// The session's owner is not told, and so has no reason to connect.
    pub fn replace_quietly(&mut self, old: &Arc<Slot>, new: &Arc<Slot>) {
        let owner = self.retire(old);
        self.entry(new).current = new.clone();
        let has_owner = owner.is_some();
        self.move_owner(owner, new, has_owner);
    }

    /// Returns the session's slot. The caller must lease it before the table is unlocked.
    pub fn add_agent(&mut self, saved: SavedSession) -> Result<Arc<Slot>> {
        self.of_agent(&saved.id).or_else(|_| Ok(self.of_person(&saved.server)?.beside(saved)))
    }

    pub fn set_agent_present(&mut self, id: &SessionId) -> Result<Arc<Slot>> {
        let slot = self.of_agent(id)?;
        if !self.is_agent_present(id) {
            let lease = self.lease(&slot, Holder::Owner);
            self.entry(&slot).owner = Some(lease);
        }
        Ok(slot)
    }

    pub fn set_agent_absent(&mut self, id: &SessionId) {
        let entry = self.sessions.get_mut(id).filter(|entry| entry.current.is_agents());
        if let Some(owner) = entry.and_then(|entry| entry.owner.take()) {
            self.release(&owner);
        }
    }

    pub fn is_agent_present(&self, id: &SessionId) -> bool {
        self.sessions.get(id).is_some_and(|it| it.owner.is_some() && it.current.is_agents())
    }

    pub fn of_present_agents(&self) -> Vec<Arc<Slot>> {
        let present = self.sessions.iter().filter(|(id, _)| self.is_agent_present(id));
        present.map(|(_, entry)| entry.current.clone()).collect()
    }

    pub fn keep_left_task(&mut self, run: &RunId, slot: &Arc<Slot>, is_promised: bool) {
        if self.servers.contains_key(&slot.server_id()) {
            let lease = self.lease(slot, Holder::LeftTask { run: run.clone(), is_promised });
            self.release_left_task(run);
            self.left_tasks.insert(run.clone(), lease);
        }
    }

    pub fn release_left_task(&mut self, run: &RunId) {
        if let Some(lease) = self.left_tasks.remove(run) {
            self.release(&lease);
        }
    }

    pub fn remove_server(&mut self, id: &ServerId) {
        let slots = self.current_slots(id);
        let Some(server) = self.servers.remove(id) else { return };
        let mut leases: Vec<_> = slots.iter().filter_map(|slot| self.retire(slot)).collect();
        let left = self.left_tasks.extract_if(|_, lease| server.all.contains(&lease.session));
        leases.extend(left.map(|(_, lease)| lease));
        leases.iter().for_each(|lease| self.release(lease));
    }

    /// Returns its owner's lease, which the caller must release.
    fn retire(&mut self, slot: &Slot) -> Option<LeaseId> {
        slot.retire();
        self.sessions.get_mut(&slot.session_id())?.owner.take()
    }

    /// The new lease comes first, so that the session is never without one.
    fn move_owner(&mut self, old: Option<LeaseId>, slot: &Arc<Slot>, has_owner: bool) {
        if has_owner {
            let lease = self.lease(slot, Holder::Owner);
            self.entry(slot).owner = Some(lease);
        }
        old.inspect(|old| self.release(old));
    }

    fn entry(&mut self, slot: &Arc<Slot>) -> &mut SessionEntry {
        self.sessions.entry(slot.session_id()).or_insert_with_key(|id| {
            if let Some(server) = self.servers.get_mut(&slot.server_id()) {
                server.all.insert(id.clone());
            }
            let is_agents = slot.is_agents();
            tracing::info!(session = %id, server = %slot.server_id(), is_agents, "session began");
            SessionEntry { current: slot.clone(), owner: None, leased: Vec::new() }
        })
    }

    fn sessions_of(&self, server: &ServerId) -> impl Iterator<Item = &SessionEntry> {
        let ids = self.servers.get(server).into_iter().flat_map(|server| &server.all);
        ids.filter_map(|id| self.sessions.get(id))
    }

    fn slot_of(&self, lease: &LeaseId) -> Option<&Arc<Slot>> {
        let mut leased = self.sessions.get(&lease.session)?.leased.iter();
        leased.find(|(_, holders)| holders.contains_key(&lease.number)).map(|(slot, _)| slot)
    }
}

fn removed() -> Error {
    Error::not_found("The server has been removed.")
}
