//! The owner of live runs: a driver for each, and the questions that none of them owns.
//!
//! Invariants:
//! - A run has one driver at most, and changes nowhere else.
//! - A live run holds a lease from before it is first saved until it has settled.
//!
//! Lock order: a run's place, then the sessions' locks. The mailboxes' lock is held alone.

mod driver;
mod drivers;
mod effects;
mod judge;
mod mailboxes;
mod references;
mod standing;
mod unowned;
mod unsaved;

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::join_all;
use tokio::time::timeout;

use crate::clock::Clock;
use crate::feed::Feed;
use crate::lifecycle::{Happening, Order};
use crate::model::limits::LONGEST_KEPT;
use crate::model::{
    Call, Error, ErrorCode, HarmedRun, Json, NewRun, QuitEffect, QuitPreview, Result, Run,
    RunDetail, RunId, RunOptions, RunState, RunSummary, ServerId, check_chosen_id,
};
use crate::servers::{EarlierSecrets, Folders, Keyring, settle_options};
use crate::sessions::{Rejoining, Sessions};
use crate::store::Store;
use crate::workers::Workers;
use drivers::Drivers;
use effects::Effects;
use judge::Judge;
pub use judge::call_facts;
use mailboxes::{Instruction, Mailboxes};
pub use references::TaskReferences;
pub use unowned::{OpenReading, UnownedQuestions, no_longer_open};
use unsaved::Unsaved;

/// The first command should see what keepers held for it. A slow one holds the start up this long.
const KEEPERS_WAIT: Duration = Duration::from_secs(1);

/// What every driver works with.
struct Services {
    store: Store,
    feed: Feed,
    sessions: Sessions,
    workers: Workers,
    clock: Clock,
    keyring: Keyring,
    folders: Folders,
    judge: Judge,
    mailboxes: Mailboxes,
    unowned: UnownedQuestions,
    unsaved: Unsaved,
}

#[derive(Clone)]
pub struct Runs {
    services: Arc<Services>,
    drivers: Arc<Drivers>,
}

/// Whatever the runs themselves hold reaches them through this, so that it does not keep them alive.
pub struct WeakRuns(Weak<Drivers>);

impl WeakRuns {
    pub fn tell_all(&self, server: &ServerId, happening: &Happening) {
        self.0.upgrade().inspect(|drivers| drivers.tell_all(server, happening));
    }
}

impl Runs {
    pub fn new(
        store: Store,
        feed: Feed,
        sessions: Sessions,
        workers: Workers,
        clock: Clock,
        keyring: Keyring,
        folders: Folders,
    ) -> Self {
        let mailboxes = Mailboxes::default();
        let services = Arc::new(Services {
            unowned: UnownedQuestions::new(
                store.clone(),
                feed.clone(),
                workers.clone(),
                clock.clone(),
                mailboxes.clone(),
            ),
            judge: Judge::new(store.clone(), feed.clone()),
            store,
            feed,
            sessions,
            workers,
            clock,
            keyring,
            folders,
            mailboxes,
            unsaved: Unsaved::default(),
        });
        let drivers = Arc::new(Drivers::new(services.clone()));
        services.sessions.report_to(Arc::<Drivers>::downgrade(&drivers));
        Self { services, drivers }
    }

    pub fn downgrade(&self) -> WeakRuns {
        WeakRuns(Arc::downgrade(&self.drivers))
    }

    /// Takes up the runs that were live when Taskwatch last stopped, and the tasks that were left.
    pub async fn reopen(&self) -> Result<()> {
        let Services { store, feed, sessions, .. } = &*self.services;
        let stored = store.read(|store| {
            Ok((store.count_runs()?, store.live_runs()?, store.left_tasks()?, store.last_alive()?))
        });
        let (total, live, left, last_alive) = stored.await?;
        let of_agents = live.iter().filter(|run| run.origin.is_some());
        let wanted = of_agents.map(|run| &run.target.session).chain(left.iter().map(|it| &it.1));
        let mut restored = Vec::new();
        for session in wanted.collect::<BTreeSet<_>>() {
            match sessions.restore(session).await {
                Ok(lease) => restored.extend(lease),
                Err(error) => tracing::warn!(%session, %error, "a saved session is passed over"),
            }
        }
        for (run, session) in &left {
            sessions.keep_task_left_earlier(run, session);
        }
        let left = store.read(move |store| store.runs_in_kept_sessions(&left)).await?;
        let (keepers, leases) =
            sessions.find_keepers(&Vec::from_iter(live.iter().chain(&left))).await?;
        feed.restore(total, &live);
        // A call that no keeper holds ends here, so the first command should not find it working.
        let may_have_ended = |run: &&Run| run.task.is_none() || leases.contains_key(&run.id);
        let awaited = Vec::from_iter(live.iter().filter(may_have_ended).map(|run| run.id.clone()));
        self.drivers.reopen(live, leases, last_alive);
        let rejoined = join_all(keepers.into_iter().map(Rejoining::start));
        let taken_in = async {
            rejoined.await;
            let catch_up = |id| self.drivers.instruct(id, Instruction::CatchUp);
            join_all(awaited.iter().map(catch_up)).await
        };
        // What a slow keeper holds is taken in after the start.
        timeout(KEEPERS_WAIT, taken_in).await.ok();
        Ok(())
    }

    pub async fn start(&self, new: NewRun) -> Result<RunSummary> {
        if let Some(known) = self.submitted_before(&new.id).await? {
            return Ok(known);
        }
        let (call, earlier) = (new.call()?, self.secrets_of(new.again.as_ref()).await?);
        self.start_call(new.id, &new.server, call, new.options, earlier).await
    }

    /// Checks an id that a client chose, and finds the run that already has it.
    pub async fn submitted_before(&self, id: &RunId) -> Result<Option<RunSummary>> {
        check_chosen_id(&id.0)?;
        Ok(self.find(id).await?.map(|run| run.summary()))
    }

    pub async fn start_call(
        &self,
        id: RunId,
        server: &ServerId,
        call: Call,
        options: RunOptions,
        earlier: Option<EarlierSecrets>,
    ) -> Result<RunSummary> {
        let Services { sessions, keyring, clock, .. } = &*self.services;
        let slot = sessions.of_person(server)?;
        let options = settle_options(&keyring.vault(&id), &slot.server(), options, earlier).await?;
        let run = Run::new(id, slot.target(), Some(call), options, clock.wall());
        self.create(run).await
    }

    /// Returns once the run is saved. Does nothing if there already is a run with its id.
    pub async fn create(&self, run: Run) -> Result<RunSummary> {
        let id = run.id.clone();
        Ok(self.drivers.instruct(&id, Instruction::Create(run)).await?.summary())
    }

    pub async fn secrets_of(&self, run: Option<&RunId>) -> Result<Option<EarlierSecrets>> {
        let Some(id) = run else { return Ok(None) };
        let vault = self.services.keyring.vault(id);
        Ok(self.find(id).await?.map(|run| EarlierSecrets::new(vault, &run.options)))
    }

    pub async fn read_resource(&self, id: &RunId, uri: &str) -> Result<Json> {
        let (run, effects) = (self.get(id).await?, Effects::new(&self.services));
        let read = effects.read_resource(&run, uri).await;
        if self.services.feed.live_run(id).is_none() {
            effects.finish(&run);
        }
        read.map_err(|fault| fault.error)
    }

    pub async fn order(&self, run: &RunId, order: Order) -> Result<RunSummary> {
        Ok(self.drivers.instruct(run, Instruction::Order(order)).await?.summary())
    }

    /// Ends the runs here, whatever their server does.
    pub async fn give_up(&self, live: &[RunId]) -> Result<()> {
        // One of them may end by itself meanwhile, or turn out not to be saved at all.
        let is_over = |code| matches!(code, ErrorCode::Conflict | ErrorCode::NotFound);
        let stopped = join_all(live.iter().map(|run| self.order(run, Order::StopWaiting)));
        let mut failures = stopped.await.into_iter().filter_map(Result::err);
        failures.find(|error| !is_over(error.code)).map_or(Ok(()), Err)
    }

    pub async fn accept_new_address(&self, id: &RunId) -> Result<RunSummary> {
        let target = self.services.sessions.of_run(&*self.get(id).await?)?.target();
        self.order(id, Order::Retarget(target)).await
    }

    /// Tells each of the server's live runs.
    pub fn tell_all(&self, server: &ServerId, happening: &Happening) {
        self.drivers.tell_all(server, happening);
    }

    pub async fn get(&self, id: &RunId) -> Result<Arc<Run>> {
        self.find(id).await?.ok_or_else(|| no_such_run(id))
    }

    pub async fn detail(&self, id: &RunId) -> Result<RunDetail> {
        Ok(RunDetail { unsaved: self.services.unsaved.of(id), ..self.get(id).await?.detail() })
    }

    pub async fn by_prefix(&self, prefix: String) -> Result<RunId> {
        let (store, wanted) = (&self.services.store, prefix.clone());
        match store.read(move |store| store.runs_by_prefix(&wanted)).await?.as_slice() {
            [] => Err(no_such_run(&prefix)),
            [only] if !prefix.is_empty() => Ok(only.clone()),
            [exact, ..] if exact.0 == prefix => Ok(exact.clone()),
            _ => Err(Error::invalid(format!(
                "Several runs start with \"{prefix}\". Give more of the id."
            ))),
        }
    }

    pub async fn preview_quit(&self) -> Result<QuitPreview> {
        let mut preview = QuitPreview { kept_for: LONGEST_KEPT.into(), ..QuitPreview::default() };
        for id in self.services.sessions.runs_at_work() {
            // A run has its lease a moment before it is saved.
            let Some(run) = self.find(&id).await? else { continue };
            let is_handed_off = run.state() == RunState::HandedOff;
            let may_need_process = run.can_outlive_host() && run.task.is_none();
            match run.on_quit().or(is_handed_off.then_some(QuitEffect::ProbablyLost)) {
                Some(QuitEffect::Resumes) if !may_need_process => preview.resuming += 1,
                Some(effect) => preview.harmed.push(HarmedRun { run: run.summary(), effect }),
                None => {}
            }
        }
        preview.harmed.sort_by_key(|harmed| harmed.run.created_at);
        Ok(preview)
    }

    pub fn judge(&self) -> &Judge {
        &self.services.judge
    }

    pub fn unowned_questions(&self) -> &UnownedQuestions {
        &self.services.unowned
    }

    /// A sentence for each run whose latest step is not on disk.
    pub fn unsaved(&self) -> Vec<String> {
        self.services.unsaved.all()
    }

    pub fn count_drivers(&self) -> usize {
        self.services.mailboxes.count()
    }

    async fn find(&self, id: &RunId) -> Result<Option<Arc<Run>>> {
        if let Some(run) = self.services.feed.live_run(id) {
            return Ok(Some(run));
        }
        let id = id.clone();
        Ok(self.services.store.read(move |store| store.run(&id)).await?.map(Arc::new))
    }
}

fn no_such_run(id: &impl std::fmt::Display) -> Error {
    Error::not_found(format!("There is no run {id}."))
}
