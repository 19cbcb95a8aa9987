//! Finds out whether a server's watched files have changed.
//!
//! The system's events only say when to look. What has changed is found by comparing snapshots, so
//! an event for an ignored file, or a lost one, misleads nobody.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::files::{Reach, Snapshot};
use crate::model::{Error, Result, Timestamp};

/// Says that something may have changed, and so that a look is due.
#[derive(Default)]
pub struct Signal {
    is_raised: AtomicBool,
    waker: Notify,
}

impl Signal {
    pub fn raise(&self) {
        self.is_raised.store(true, Ordering::SeqCst);
        self.waker.notify_one();
    }

    /// Returns whether it was raised.
    pub fn lower(&self) -> bool {
        self.is_raised.swap(false, Ordering::SeqCst)
    }

    pub async fn next_raise(&self) {
        self.waker.notified().await;
    }
}

/// One look can find both a change and a problem.
pub struct Findings {
    pub changed: Option<PathBuf>,
    pub problem: Option<Error>,
}

pub struct ChangeFinder {
    paths: Vec<PathBuf>,
    signal: Arc<Signal>,
    snapshot: Option<Snapshot>,
    /// It raises the signal for as long as it is kept.
    watcher: Option<RecommendedWatcher>,
    /// The watcher could not be renewed, so the next look tries again.
    is_watcher_stale: bool,
    /// Tests replace this, since the system's limit on watches is shared with other programs.
    listen: fn(Reach, Arc<Signal>) -> Result<RecommendedWatcher>,
}

impl ChangeFinder {
    pub fn new(paths: Vec<PathBuf>, signal: Arc<Signal>) -> Self {
        Self { paths, signal, snapshot: None, watcher: None, is_watcher_stale: false, listen }
    }

    /// Reads the disk, and so may hang. The process may be older than the watching, so the first
    /// look counts a file as changed if it is newer than `connected_at`.
    pub fn look(&mut self, connected_at: Option<Timestamp>) -> Findings {
        let snapshot = match Snapshot::take(&self.paths) {
            Ok(snapshot) => snapshot,
            Err(problem) => return Findings { changed: None, problem: Some(problem) },
        };
        let changed = match &self.snapshot {
            Some(earlier) => snapshot.changed_since(earlier),
            None => connected_at.and_then(|at| snapshot.newer_than(at)),
        };
        let has_new_reach = self.snapshot.as_ref().is_none_or(|it| it.reach != snapshot.reach);
        let mut problem = None;
        if changed.is_some() || has_new_reach || self.is_watcher_stale {
            problem = self.renew_watcher(snapshot.reach.clone()).err();
            self.is_watcher_stale = problem.is_some();
        }
        self.snapshot = Some(snapshot);
        Findings { changed, problem }
    }

    fn renew_watcher(&mut self, reach: Reach) -> Result<()> {
        let watcher = (self.listen)(reach, self.signal.clone())?;
        drop(self.watcher.replace(watcher));
        // A file may have come between the snapshot and the watching of its folder.
        self.signal.raise();
        Ok(())
    }
}

/// Each folder is watched by itself, so that an ignored one such as `node_modules` costs nothing.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_found_once_although_its_folders_cannot_be_watched_again() {
        let folder = tempfile::tempdir().unwrap();
        let file = dunce::canonicalize(folder.path()).unwrap().join("main.py");
        std::fs::write(&file, "1").unwrap();
        let mut finder = ChangeFinder::new(vec![file.clone()], Arc::default());
        assert_eq!(finder.look(None).problem, None);
        finder.listen = |_, _| Err(Error::conflict("No watch is left."));
        std::fs::write(&file, "22").unwrap();

        let (first, second) = (finder.look(None), finder.look(None));

        assert_eq!((first.changed, second.changed), (Some(file), None));
        assert!(first.problem.is_some() && second.problem.is_some(), "each look tries again");
        finder.listen = listen;
        assert_eq!(finder.look(None).problem, None);
    }
}
