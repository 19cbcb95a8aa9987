//! Starting runs, and getting word to their drivers.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::driver::{Driver, Message, Wish};
use super::line::Line;
use super::{Hub, clock};
use crate::lifecycle::{Happening, Machine, Order};
use crate::model::{
    Call, Error, Json, NewRun, Result, Run, RunId, RunOptions, RunSummary, ServerId,
    check_chosen_id,
};
use crate::servers::{Lender, Vault, settle_options};

impl Hub {
    pub(super) async fn reopen_runs(self: &Arc<Self>) -> Result<()> {
        let stored = self
            .store
            .read(|store| Ok((store.count_runs()?, store.live_runs()?, store.last_alive()?)));
        let (total, live, last_alive) = stored.await?;
        self.feed.restore(total, &live);
        // All are listening before any acts, since what one finds out may concern the others.
        let reopen = |run: Run| {
            let (id, since) = (run.id.clone(), last_alive.max(run.created_at));
            let driver =
                Driver::new(self, id.clone(), Some(Machine::reopen(run, since, clock::now())));
            self.mailboxes.lock().insert(id, driver.mailbox());
            driver
        };
        live.into_iter().map(reopen).collect::<Vec<_>>().into_iter().for_each(Driver::spawn);
        Ok(())
    }

    pub async fn start_run(self: &Arc<Self>, new: NewRun) -> Result<RunSummary> {
        if let Some(known) = self.submitted_before(&new.id).await? {
            return Ok(known);
        }
        let (call, lender) = (new.call()?, self.secrets_of_run(new.again.as_ref()).await?);
        self.create_run(new.id, &new.server, call, new.options, lender).await
    }

    /// Checks an id that a client chose, and finds the run that already has it.
    pub(super) async fn submitted_before(&self, id: &RunId) -> Result<Option<RunSummary>> {
        check_chosen_id(&id.0)?;
        Ok(self.find_run(id).await?.map(|run| run.summary()))
    }

    pub(super) async fn create_run(
        self: &Arc<Self>,
        id: RunId,
        server: &ServerId,
        call: Call,
        options: RunOptions,
        lender: Option<Lender>,
    ) -> Result<RunSummary> {
        let slot = self.slot(server)?;
        let options = settle_options(&Vault::of(&id), &slot.server(), options, lender).await?;
        let run = Run::new(id.clone(), slot.target(), Some(call), options, clock::wall());
        Ok(self.wish(&id, Wish::Create(run)).await?.summary())
    }

    pub(super) async fn secrets_of_run(&self, run: Option<&RunId>) -> Result<Option<Lender>> {
        let Some(id) = run else { return Ok(None) };
        Ok(self.find_run(id).await?.map(|run| Lender::of(id, &run.options)))
    }

    pub async fn read_resource(self: &Arc<Self>, id: &RunId, uri: &str) -> Result<Json> {
        let (run, line) = (self.run(id).await?, Line::new(self.clone()));
        let read = line.read_resource(&run, uri).await;
        if let Some(session) = line.session().filter(|_| self.feed.live_run(id).is_none()) {
            session.release(id, run.has_left_task());
        }
        self.end_session_if_unused(&run.target.session).await;
        read.map_err(|fault| fault.error)
    }

    pub async fn order(self: &Arc<Self>, run: &RunId, order: Order) -> Result<RunSummary> {
        Ok(self.wish(run, Wish::Order(order)).await?.summary())
    }

    pub async fn accept_new_address(self: &Arc<Self>, id: &RunId) -> Result<RunSummary> {
        let target = self.slot_of(&*self.run(id).await?).await?.target();
        self.order(id, Order::Retarget(target)).await
    }

    pub async fn run(&self, id: &RunId) -> Result<Arc<Run>> {
        self.find_run(id).await?.ok_or_else(|| Error::not_found(format!("There is no run {id}.")))
    }

    async fn find_run(&self, id: &RunId) -> Result<Option<Arc<Run>>> {
        if let Some(run) = self.feed.live_run(id) {
            return Ok(Some(run));
        }
        let id = id.clone();
        Ok(self.store.read(move |store| store.run(&id)).await?.map(Arc::new))
    }

    pub async fn run_by_prefix(&self, prefix: String) -> Result<RunId> {
        let wanted = prefix.clone();
        match self.store.read(move |store| store.runs_by_prefix(&wanted)).await?.as_slice() {
            [] => Err(Error::not_found(format!("There is no run {prefix}."))),
            [only] if !prefix.is_empty() => Ok(only.clone()),
            [exact, ..] if exact.0 == prefix => Ok(exact.clone()),
            _ => Err(Error::invalid(format!(
                "Several runs start with \"{prefix}\". Give more of the id."
            ))),
        }
    }

    pub(super) async fn wish(self: &Arc<Self>, run: &RunId, wish: Wish) -> Result<Arc<Run>> {
        let (reply, outcome) = oneshot::channel();
        self.post(run, Message::Wished(Box::new(wish), reply));
        outcome.await.map_err(|_| Error::quitting())?
    }

    /// Tells a run, even one that has settled.
    pub(super) fn wake(self: &Arc<Self>, run: &RunId, happening: Happening) {
        self.post(run, Message::Happened(Box::new(happening)));
    }

    /// Tells a run, if it has anything going on.
    pub(super) fn tell(&self, run: &RunId, happening: Happening) {
        if let Some(mailbox) = self.mailboxes.lock().get(run) {
            mailbox.send(Message::Happened(Box::new(happening))).ok();
        }
    }

    pub(super) fn tell_all(&self, server: &ServerId, happening: &Happening) {
        for run in self.feed.live_runs_of(server) {
            self.tell(&run, happening.clone());
        }
    }

    /// A run has one driver at most, so all that concerns it happens in one order.
    fn post(self: &Arc<Self>, run: &RunId, message: Message) {
        let mut mailboxes = self.mailboxes.lock();
        let mailbox = mailboxes.entry(run.clone()).or_insert_with(|| {
            let driver = Driver::new(self, run.clone(), None);
            let mailbox = driver.mailbox();
            driver.spawn();
            mailbox
        });
        mailbox.send(message).ok();
    }

    /// How many requests await a reply, and how many runs have a driver. Both return to zero when
    /// nothing is going on.
    pub fn pending(&self) -> usize {
        let mut slots: Vec<_> = self.slots.lock().values().cloned().collect();
        slots.extend(self.seats.lock().values().map(|seat| seat.slot.clone()));
        let sessions = slots.iter().filter_map(|slot| slot.open_session());
        sessions.map(|session| session.open_requests()).sum::<usize>() + self.mailboxes.lock().len()
    }
}
