//! Restarts a server when its watched files change.
//!
//! The system's events only say when to look. What has changed is found by comparing snapshots, so
//! an event for an ignored file, or a lost one, misleads nobody.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use derive_new::new;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};
use tokio_util::sync::DropGuard;

use super::Restarts;
use super::files::{Reach, Snapshot};
use crate::mcp::ServerNotice;
use crate::model::{Error, LiveRuns, Result, ServerId};
use crate::sessions::Renewal;
use crate::workers::{Workers, blocking, spawn_boxed};

/// A save or a checkout is several writes. A restart waits for this much quiet, but not for ever.
const QUIET: Duration = Duration::from_millis(300);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// So many restarts for one file, each so soon after the last, mean that the server writes it.
const RESTARTS_OF_A_LOOP: u32 = 8;
const SOON: Duration = Duration::from_secs(4);

#[derive(Clone, new)]
pub struct Watches {
    restarts: Restarts,
    workers: Workers,
    #[new(default)]
    all: Arc<Mutex<HashMap<ServerId, Followed>>>,
}

/// With the guard whose dropping ends it.
type Followed = (Arc<Watch>, DropGuard);

impl Watches {
    /// With no paths, the server is no longer watched.
    pub fn set(&self, server: &ServerId, paths: &[PathBuf]) {
        let mut all = self.all.lock();
        if all.get(server).is_some_and(|(watch, _)| *watch.paths == *paths) {
            return;
        }
        all.remove(server);
        if paths.is_empty() {
            return;
        }
        let (restarts, workers) = (self.restarts.clone(), self.workers.clone());
        let watch = Arc::new(Watch::new(server.clone(), paths.into(), restarts, workers));
        watch.signal.raise();
        let (stop, following) = (self.workers.stop_token(), watch.clone().follow());
        all.insert(server.clone(), (watch, stop.clone().drop_guard()));
        self.workers.spawn_until_quit(async move {
            stop.run_until_cancelled(following).await;
        });
    }

    /// Acts on changes that are still waiting for quiet, so that a call made right after a save gets
    /// the new code.
    pub async fn catch_up(&self) {
        let watches = Vec::from_iter(self.all.lock().values().map(|(watch, _)| watch.clone()));
        // A look that ended with its caller could lose the change that it was looking at.
        let look = |watch: Arc<Watch>| spawn_boxed(async move { watch.look().await });
        futures::future::join_all(watches.into_iter().map(look)).await;
    }
}

#[derive(new)]
struct Watch {
    server: ServerId,
    paths: Arc<[PathBuf]>,
    restarts: Restarts,
    workers: Workers,
    #[new(default)]
    signal: Arc<Signal>,
    /// Held through a restart, so that a call waits for that.
    #[new(default)]
    seen: tokio::sync::Mutex<Seen>,
}

/// Something may have changed.
#[derive(Default)]
struct Signal {
    is_raised: AtomicBool,
    waker: Notify,
}

impl Signal {
    fn raise(&self) {
        self.is_raised.store(true, Ordering::SeqCst);
        self.waker.notify_one();
    }
}

#[derive(Default)]
struct Seen {
    snapshot: Option<Snapshot>,
    watcher: Option<RecommendedWatcher>,
    /// The file of the latest restart, its time, and how many quick ones in a row that file caused.
    streak: Option<(PathBuf, Instant, u32)>,
}

impl Watch {
    async fn follow(self: Arc<Self>) {
        loop {
            self.look().await;
            self.signal.waker.notified().await;
            let quiet =
                async { while timeout(QUIET, self.signal.waker.notified()).await.is_ok() {} };
            timeout(LONGEST_WAIT, quiet).await.ok();
        }
    }

    async fn look(&self) {
        let mut seen = self.seen.lock().await;
        if !self.signal.is_raised.swap(false, Ordering::SeqCst) {
            return;
        }
        let looked = match self.find_change(&mut seen).await {
            Ok(Some(file)) => self.restart(&file, seen.is_looping_on(&file)).await,
            other => other.map(drop),
        };
        if let Err(error) = looked {
            self.restarts.sessions.report(&self.server, ServerNotice::Problem(error.message));
        }
    }

    async fn find_change(&self, seen: &mut Seen) -> Result<Option<PathBuf>> {
        let paths = self.paths.clone();
        let snapshot = blocking(move || Snapshot::take(&paths)).await?;
        let changed = match &seen.snapshot {
            Some(earlier) => snapshot.changed_since(earlier),
            // The process may be older than the watching.
            None => {
                let view = self.restarts.feed.server(&self.server);
                view.and_then(|view| snapshot.newer_than(view.connected_at?))
            }
        };
        if changed.is_some() || seen.snapshot.as_ref().is_none_or(|it| it.reach != snapshot.reach) {
            let (reach, signal) = (snapshot.reach.clone(), self.signal.clone());
            seen.watcher = Some(blocking(move || listen(reach, signal)).await?);
            // A file may have come between the snapshot and the watching of its folder.
            self.signal.raise();
        }
        seen.snapshot = Some(snapshot);
        Ok(changed)
    }

    /// A server that nobody uses has no old code to replace.
    async fn restart(&self, file: &Path, is_loop: bool) -> Result<()> {
        let (restarts, server) = (self.restarts.clone(), self.server.clone());
        let in_use = restarts.sessions.in_use(&server);
        if in_use.is_empty() {
            return Ok(());
        }
        let file = file.display();
        if is_loop {
            let note = format!("Stopped, since {file} keeps changing.");
            restarts.renew(&server, Renewal::Stop, LiveRuns::Finish, &note).await?;
            return Err(Error::conflict(format!(
                "{file} changes after every start, so the server probably writes it. Add it to \
                 .gitignore, or watch less."
            )));
        }
        let note = format!("Restarting, since {file} has changed.");
        restarts.renew(&server, Renewal::Restart, LiveRuns::Finish, &note).await?;
        // An agent starts its own when it lists the tools again. A failure shows as the status.
        if in_use.iter().any(|slot| slot.agent().is_none()) {
            self.workers.spawn_until_quit(async move { drop(restarts.start(&server).await) });
        }
        Ok(())
    }
}

impl Seen {
    fn is_looping_on(&mut self, file: &Path) -> bool {
        let earlier =
            self.streak.take().filter(|(last, at, _)| last == file && at.elapsed() < SOON);
        let count = earlier.map_or(0, |(.., count)| count) + 1;
        self.streak =
            (count < RESTARTS_OF_A_LOOP).then(|| (file.to_owned(), Instant::now(), count));
        self.streak.is_none()
    }
}

/// Each folder by itself, so that an ignored one such as `node_modules` costs nothing.
fn listen(reach: Reach, signal: Arc<Signal>) -> Result<RecommendedWatcher> {
    let folders = reach.folders.clone();
    let failure =
        |cause| Error::conflict(format!("The server's files cannot be watched: {cause}."));
    // Taking a snapshot is itself an access.
    let hear = move |event: notify::Result<notify::Event>| {
        let is_noise = |event: notify::Event| {
            let concerns_us = event.need_rescan() || event.paths.iter().any(|it| reach.covers(it));
            event.kind.is_access() || !concerns_us
        };
        if !event.is_ok_and(is_noise) {
            signal.raise();
        }
    };
    let mut watcher = notify::recommended_watcher(hear).map_err(failure)?;
    for folder in folders {
        match watcher.watch(&folder, RecursiveMode::NonRecursive) {
            Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => {
                return Err(failure(cause));
            }
            // A folder may be gone by now, or closed to us. Neither holds the server's code.
            _ => {}
        }
    }
    Ok(watcher)
}
