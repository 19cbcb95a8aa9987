//! Performs what the rules ask for: a driver for each live run, a session for each server, and
//! the feed that tells front ends of every change once it is saved.

mod agent_calls;
mod agent_sessions;
mod agent_variables;
mod clock;
mod drafts;
mod driver;
mod ear;
mod export;
mod feed;
mod history;
mod import;
mod inbox;
mod library;
mod line;
mod references;
mod rules;
mod runs;
mod saved_calls;
mod servers;
mod sign_in;
mod slot;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::mcp::Session;
use crate::model::{Address, Error, InputId, Result, RunId, ServerId, SessionId};
use crate::store::{Change, Migration, Store};

pub use feed::Subscription;

/// How far off "not watched since" can be after a crash.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// How long quitting waits for cancellations that are already on their way.
const FAREWELL: Duration = Duration::from_secs(2);

/// All that the engine's parts share.
pub struct Hub {
    pub store: Store,
    pub feed: feed::Feed,
    sample: Option<Address>,
    slots: Mutex<HashMap<ServerId, Arc<slot::Slot>>>,
    seats: Mutex<HashMap<SessionId, agent_sessions::Seat>>,
    drafts: Mutex<HashMap<InputId, CancellationToken>>,
    mailboxes: Mutex<HashMap<RunId, driver::Mailbox>>,
    unowned: Mutex<HashMap<InputId, inbox::Unowned>>,
    sign_ins: Mutex<HashMap<ServerId, sign_in::Attempt>>,
    /// Processes that hold a task that was handed off, and would take it with them.
    keepers: Mutex<Vec<Weak<Session>>>,
    /// Held across a look and the write that depends on it.
    editing_servers: tokio::sync::Mutex<()>,
    editing_library: tokio::sync::Mutex<()>,
    attaching: tokio::sync::Mutex<()>,
    deleting: tokio::sync::Mutex<()>,
    /// Stops drivers and closes sessions at one stroke, so that no cancellation slips out.
    quitting: CancellationToken,
    /// Drivers and child processes.
    workers: TaskTracker,
    /// Best-effort messages for runs that have settled.
    farewells: TaskTracker,
}

impl Hub {
    pub async fn start(
        data_dir: PathBuf,
        sample: Option<Address>,
        on_migration: impl Fn(Migration) + Send + 'static,
    ) -> Result<Arc<Self>> {
        let hub = Arc::new(Self {
            store: blocking(move || Store::open(&data_dir, &on_migration)).await?,
            feed: feed::Feed::default(),
            sample,
            slots: Mutex::default(),
            seats: Mutex::default(),
            drafts: Mutex::default(),
            mailboxes: Mutex::default(),
            unowned: Mutex::default(),
            sign_ins: Mutex::default(),
            keepers: Mutex::default(),
            editing_servers: tokio::sync::Mutex::default(),
            editing_library: tokio::sync::Mutex::default(),
            attaching: tokio::sync::Mutex::default(),
            deleting: tokio::sync::Mutex::default(),
            quitting: CancellationToken::new(),
            workers: TaskTracker::new(),
            farewells: TaskTracker::new(),
        });
        hub.feed.set_library(Arc::new(hub.store.read(|store| store.library()).await?));
        hub.load_servers().await?;
        hub.reopen_runs().await?;
        hub.workers.spawn(hub.quitting.clone().run_until_cancelled_owned(hub.clone().keep_watch()));
        hub.workers.spawn(
            hub.quitting.clone().run_until_cancelled_owned(hub.clone().keep_history_short()),
        );
        Ok(hub)
    }

    /// Whether quitting now would stop or endanger any work.
    pub fn holds_work(&self) -> bool {
        let mut keepers = self.keepers.lock();
        keepers.retain(|session| session.upgrade().is_some_and(|session| session.is_open()));
        !keepers.is_empty() || self.feed.has_live_runs() || !self.farewells.is_empty()
    }

    pub async fn shutdown(&self) {
        self.farewells.close();
        tokio::time::timeout(FAREWELL, self.farewells.wait()).await.ok();
        self.quitting.cancel();
        self.workers.close();
        self.workers.wait().await;
        self.store.defer(Change::Alive(clock::wall()));
        self.store.close().await;
        self.feed.close();
    }

    async fn keep_watch(self: Arc<Self>) {
        let mut problem = self.store.problem();
        loop {
            self.drop_lapsed_rules().await;
            match tokio::time::timeout(HEARTBEAT, problem.changed()).await {
                Ok(Ok(())) => self.feed.set_storage_problem(problem.borrow_and_update().clone()),
                Ok(Err(_)) => return,
                Err(_) if self.feed.has_live_runs() => {
                    self.store.defer(Change::Alive(clock::wall()))
                }
                Err(_) => {}
            }
        }
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| Error::internal(&cause))?
}
