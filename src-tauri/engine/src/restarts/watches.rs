//! Restarts a server when its watched files change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use derive_new::new;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Restarts;
use super::changes::{ChangeFinder, Findings, Signal};
use super::files::LONGEST_LOOK;
use crate::mcp::ServerNotice;
use crate::model::{Error, LiveRuns, Millis, Result, ServerId};
use crate::sessions::Renewal;
use crate::workers::{Workers, detached, spawn_boxed};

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

/// Dropping the guard ends the watch.
type Followed = (Arc<Watch>, DropGuard);

impl Watches {
    /// With no paths, the server is no longer watched.
    pub fn set(&self, server: &ServerId, paths: &[PathBuf]) {
        let mut all = self.all.lock();
        if all.get(server).is_some_and(|(watch, _)| watch.paths == paths) {
            return;
        }
        all.remove(server);
        if paths.is_empty() {
            return;
        }
        let (signal, stop) = (Arc::<Signal>::default(), self.workers.stop_token());
        signal.raise();
        let watch = Arc::new(Watch {
            server: server.clone(),
            paths: paths.to_vec(),
            restarts: self.restarts.clone(),
            workers: self.workers.clone(),
            stop: stop.clone(),
            finder: Arc::new(Mutex::new(ChangeFinder::new(paths.to_vec(), signal.clone()))),
            signal,
            is_overdue: watch::Sender::new(false),
            streak: tokio::sync::Mutex::default(),
        });
        all.insert(server.clone(), (watch.clone(), stop.clone().drop_guard()));
        self.workers.spawn_until_quit(async move {
            stop.run_until_cancelled(watch.follow()).await;
        });
    }

    pub fn is_empty(&self) -> bool {
        self.all.lock().is_empty()
    }

    /// Acts on a change that is still waiting for quiet, so that a call made right after a save gets
    /// the new code. It does not wait for files that are overdue.
    pub async fn catch_up(&self, server: &ServerId) {
        let watch = self.all.lock().get(server).map(|(watch, _)| watch.clone());
        let Some(watch) = watch.filter(|watch| !*watch.is_overdue.borrow()) else { return };
        let mut is_overdue = watch.is_overdue.subscribe();
        let overdue = async move { is_overdue.wait_for(|is_overdue| *is_overdue).await.is_ok() };
        // A look that ended with its caller could lose the change that it was looking at.
        let looking =
            spawn_boxed(async move { watch.stop.run_until_cancelled(watch.look()).await });
        tokio::select! {
            _ = looking => {}
            _ = overdue => {}
        }
    }
}

struct Watch {
    server: ServerId,
    paths: Vec<PathBuf>,
    restarts: Restarts,
    workers: Workers,
    /// Fires when the watch is replaced or removed, and at a quit.
    stop: CancellationToken,
    signal: Arc<Signal>,
    /// Only the thread of the look that is under way locks this.
    finder: Arc<Mutex<ChangeFinder>>,
    /// The look that is under way has passed its limit, so calls go ahead without it.
    is_overdue: watch::Sender<bool>,
    /// Held through a look and its restart. So a call waits for both, and a mount that hangs costs
    /// one thread.
    streak: tokio::sync::Mutex<Streak>,
}

impl Watch {
    async fn follow(self: Arc<Self>) {
        loop {
            self.look().await;
            self.signal.next_raise().await;
            let quiet = async { while timeout(QUIET, self.signal.next_raise()).await.is_ok() {} };
            // Files that never rest are looked at all the same.
            timeout(LONGEST_WAIT, quiet).await.ok();
        }
    }

    async fn look(&self) {
        let mut streak = self.streak.lock().await;
        if !self.signal.lower() {
            return;
        }
        let Findings { changed, problem } = self.read_files().await;
        if let Some(problem) = problem {
            self.report(problem.message);
        }
        if let Some(file) = changed
            && let Err(error) = self.restart(&file, streak.makes_a_loop(&file)).await
        {
            self.report(error.message);
        }
    }

    /// A look that passes its limit is still awaited, so that a slow disk loses no change.
    async fn read_files(&self) -> Findings {
        let connected_at = self.restarts.feed.server(&self.server).and_then(|it| it.connected_at);
        let finder = self.finder.clone();
        let mut looking = detached(move || finder.lock().look(connected_at));
        let found = match timeout(LONGEST_LOOK, &mut looking).await {
            Ok(found) => found,
            Err(_) => {
                self.report(format!(
                    "The watched files did not answer within {}, so a call may get the old code. \
                     Their drive may be offline.",
                    Millis::from(LONGEST_LOOK)
                ));
                self.is_overdue.send_replace(true);
                let found = looking.await;
                self.is_overdue.send_replace(false);
                found
            }
        };
        found.unwrap_or_else(|_| Findings {
            changed: None,
            problem: Some(Error::internal(&"the look at the watched files panicked")),
        })
    }

    fn report(&self, problem: String) {
        self.restarts.sessions.report(&self.server, ServerNotice::Problem(problem));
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

/// The file of the latest restart, its time, and how many quick ones in a row that file caused.
#[derive(Default)]
struct Streak(Option<(PathBuf, Instant, u32)>);

impl Streak {
    /// Counts a restart for this file, and returns whether it is one too many.
    fn makes_a_loop(&mut self, file: &Path) -> bool {
        let earlier = self.0.take().filter(|(last, at, _)| last == file && at.elapsed() < SOON);
        let count = earlier.map_or(0, |(.., count)| count) + 1;
        self.0 = (count < RESTARTS_OF_A_LOOP).then(|| (file.to_owned(), Instant::now(), count));
        self.0.is_none()
    }
}
