//! Puts the engine's parts together, giving each what it needs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use taskwatch_keeper::Keepers;

use crate::agents::{AgentCalls, Agents};
use crate::catalog::{Catalog, SignIns};
use crate::clock::Clock;
use crate::connect::Connections;
use crate::feed::Feed;
use crate::history::{Exports, History, Repeats, Reports};
use crate::inbox::{Drafts, Inbox, LastingAnswers};
use crate::library::{Librarian, Policies, SavedCalls};
use crate::mcp::{Dialer, SystemDialer};
use crate::model::{Address, Quit, Result};
use crate::offers::Offers;
use crate::restarts::{Restarts, Watches};
use crate::runs::{Runs, TaskReferences};
use crate::servers::{Folders, Keyring};
use crate::sessions::{self, Sessions};
use crate::store::{Change, Migration, Store};
use crate::workers::{Workers, blocking};

/// How far off "not watched since" can be after a crash.
const HEARTBEAT: Duration = Duration::from_secs(5);

pub struct Config {
    pub data_dir: PathBuf,
    /// The program and arguments that run a keeper.
    pub keeper: (PathBuf, Vec<String>),
    /// The program and arguments that run the sample server.
    pub sample_server: Option<(PathBuf, Vec<String>)>,
    /// Told from time to time, on another thread, how far the upgrade of an older database has got.
    pub on_migration: Option<Arc<dyn Fn(Migration) + Send + Sync>>,
}

/// What the engine takes from the machine that it runs on.
pub struct System {
    pub clock: Clock,
    pub keyring: Keyring,
    pub folders: Folders,
    pub dialer: Arc<dyn Dialer>,
}

impl System {
    pub fn real(keeper: (PathBuf, Vec<String>)) -> Self {
        Self {
            clock: Clock::system(),
            keyring: Keyring::system(),
            folders: Folders::system(),
            dialer: Arc::new(SystemDialer { keeper }),
        }
    }
}

/// Only the engine's entry points see this. No part is given the whole.
pub struct Parts {
    pub store: Store,
    pub feed: Feed,
    pub workers: Workers,
    pub clock: Clock,
    pub sessions: Sessions,
    pub runs: Runs,
    pub references: TaskReferences,
    pub librarian: Librarian,
    pub saved_calls: SavedCalls,
    pub sign_ins: SignIns,
    pub catalog: Catalog,
    pub policies: Policies,
    pub inbox: Inbox,
    pub lasting: LastingAnswers,
    pub drafts: Drafts,
    pub agents: Agents,
    pub agent_calls: AgentCalls,
    pub connections: Connections,
    pub history: History,
    pub exports: Exports,
    pub reports: Reports,
    pub repeats: Repeats,
    pub restarts: Restarts,
    pub watches: Watches,
    pub offers: Offers,
}

/// `Part::new(a, b)`, with a clone of each handle.
macro_rules! part {
    ($part:ident: $($handle:ident),*) => { $part::new($($handle.clone()),*) };
}

impl Parts {
    /// Opens the store, and takes up what it holds.
    pub async fn start(config: Config, system: System) -> Result<Self> {
        let Config { data_dir, sample_server, on_migration, .. } = config;
        let keepers = Keepers::of(&data_dir);
        let sample = sample_server.map(|(program, args)| {
            let home = std::path::absolute(&data_dir).unwrap_or_else(|_| data_dir.clone());
            let env = vec![("TASKWATCH_HOME".to_owned(), home.to_string_lossy().into_owned())];
            Address::Process { program, args, env, cwd: Some(home) }
        });
        let report = move |step| on_migration.iter().for_each(|tell| tell(step));
        let folder = Arc::from(data_dir.as_path());
        let store = blocking(move || Store::open(&data_dir, &report)).await?;
        let parts = Self::assemble(store, keepers, sample, folder, system);
        parts.librarian.load().await?;
        parts.catalog.load().await?;
        parts.runs.reopen().await?;
        // Only now is it known which processes were kept, and so may be older than their files.
        parts.catalog.all().iter().for_each(|it| parts.watches.set(&it.id, &it.settings.watch));
        let Self { workers, history, store, feed, librarian, clock, .. } = &parts;
        workers.spawn_until_quit(history.clone().keep_short());
        workers.spawn_until_quit(show_storage_faults(store.clone(), feed.clone()));
        workers.spawn_until_quit(heartbeat(
            store.clone(),
            feed.clone(),
            librarian.clone(),
            clock.clone(),
        ));
        Ok(parts)
    }

    fn assemble(
        store: Store,
        keepers: Keepers,
        sample: Option<Address>,
        data_dir: Arc<Path>,
        system: System,
    ) -> Self {
        let System { clock, keyring, folders, dialer } = system;
        let (feed, workers) = (Feed::default(), Workers::on_current_runtime());
        let sessions = Sessions::new(sessions::Services {
            store: store.clone(),
            feed: feed.clone(),
            workers: workers.clone(),
            clock: clock.clone(),
            keyring: keyring.clone(),
            folders: folders.clone(),
            dialer,
            keepers,
            sample,
            observer: OnceLock::new(),
        });
        let runs = part!(Runs: store, feed, sessions, workers, clock, keyring, folders);
        let librarian = part!(Librarian: store, feed, clock, keyring);
        let sign_ins = part!(SignIns: store, feed, sessions, runs, workers, keyring);
        let history = part!(History: store, feed, sessions, runs, clock, keyring);
        let restarts = part!(Restarts: feed, sessions, runs, history);
        let watches = part!(Watches: restarts, workers);
        let catalog = part!(
            Catalog: store, feed, sessions, runs, librarian, sign_ins, keyring, folders, watches
        );
        let policies = part!(Policies: store, feed, librarian, runs, clock);
        let inbox = part!(Inbox: store, feed, runs, catalog, policies, folders);
        Self {
            references: part!(TaskReferences: store, feed, sessions, runs, clock, keyring),
            saved_calls: part!(SavedCalls: librarian, sessions, runs, keyring),
            lasting: part!(LastingAnswers: inbox, runs, librarian, policies, clock),
            drafts: part!(Drafts: feed, keyring),
            agents: part!(Agents: feed, sessions, runs, folders),
            agent_calls: part!(AgentCalls: store, sessions, runs, clock),
            connections: part!(Connections: catalog, librarian, keyring, data_dir),
            repeats: part!(Repeats: store, feed, runs),
            offers: part!(Offers: sessions, runs),
            reports: part!(Reports: store, feed, clock),
            exports: part!(Exports: store, sessions, runs, keyring),
            store,
            feed,
            workers,
            clock,
            sessions,
            runs,
            librarian,
            sign_ins,
            catalog,
            policies,
            inbox,
            history,
            restarts,
            watches,
        }
    }

    /// Returns a sentence for each run whose latest step is lost.
    pub async fn stop(&self, quit: Quit) -> Vec<String> {
        self.workers.quit(quit).await;
        self.sessions.end_keepers(quit).await;
        self.store.defer(Change::Alive(self.clock.wall()));
        self.store.close().await;
        self.feed.close();
        let unsaved = self.runs.unsaved();
        unsaved.iter().for_each(|sentence| tracing::error!("{sentence}"));
        unsaved
    }
}

async fn heartbeat(store: Store, feed: Feed, librarian: Librarian, clock: Clock) {
    loop {
        librarian.drop_lapsed_rules().await;
        tokio::time::sleep(HEARTBEAT).await;
        if feed.has_live_runs() {
            store.defer(Change::Alive(clock.wall()));
        }
    }
}

async fn show_storage_faults(store: Store, feed: Feed) {
    let (mut problem, mut set_aside) = (store.problem(), store.watch_set_aside());
    loop {
        let (cause, rows) =
            (problem.borrow_and_update().clone(), set_aside.borrow_and_update().len());
        feed.change_tally(|tally| {
            tally.set_storage_problem(cause);
            tally.count_set_aside(rows);
        });
        let changed = tokio::select! {
            changed = problem.changed() => changed,
            changed = set_aside.changed() => changed,
        };
        if changed.is_err() {
            return;
        }
    }
}
