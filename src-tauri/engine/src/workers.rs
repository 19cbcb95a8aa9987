//! The engine's background work, and the order in which a quit ends it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::channel::oneshot;
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::model::{Error, Quit, Result};

/// How long quitting waits for cancellations that are already on their way.
const FINAL_MESSAGES_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Workers {
    /// Work can begin in a destructor, which may run on any thread.
    runtime: Handle,
    /// Stops drivers and closes sessions at one stroke, so that no cancellation slips out.
    quitting: CancellationToken,
    /// Set just before `quitting` fires.
    quit: Arc<OnceLock<Quit>>,
    awaited: TaskTracker,
    final_messages: TaskTracker,
}

impl Workers {
    pub fn on_current_runtime() -> Self {
        Self {
            runtime: Handle::current(),
            quitting: CancellationToken::new(),
            quit: Arc::default(),
            awaited: TaskTracker::new(),
            final_messages: TaskTracker::new(),
        }
    }

    pub fn is_quitting(&self) -> bool {
        self.quitting.is_cancelled()
    }

    pub fn quitting(&self) -> Option<Quit> {
        self.quit.get().copied()
    }

    /// A token that a quit fires. Firing it by hand affects nothing else.
    pub fn stop_token(&self) -> CancellationToken {
        self.quitting.child_token()
    }

    /// A quit waits for all that is spawned here: drivers and child processes.
    pub fn awaited(&self) -> &TaskTracker {
        &self.awaited
    }

    /// A quit cuts the work off at once.
    pub fn spawn_until_quit(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.awaited.spawn_on(self.quitting.clone().run_until_cancelled_owned(work), &self.runtime);
    }

    /// For a best-effort message about something that has ended. A quit gives it a moment.
    pub fn spawn_final_message(&self, work: impl Future<Output = ()> + Send + 'static) {
        // Boxed for the same reason as in `spawn_boxed`.
        let work = self.quitting.clone().run_until_cancelled_owned(Box::pin(work));
        self.final_messages.spawn_on(work, &self.runtime);
    }

    pub fn has_final_messages(&self) -> bool {
        !self.final_messages.is_empty()
    }

    pub async fn quit(&self, quit: Quit) {
        self.final_messages.close();
        if tokio::time::timeout(FINAL_MESSAGES_WAIT, self.final_messages.wait()).await.is_err() {
            tracing::info!(count = self.final_messages.len(), "final messages were cut off");
        }
        self.quit.get_or_init(|| quit);
        self.quitting.cancel();
        self.awaited.close();
        self.awaited.wait().await;
    }
}

/// For work that starts often and has a large future. Tokio's tasks are over-aligned, and glibc 2.36
/// does not reuse the holes that such blocks leave, so the future gets an ordinary block of its own.
pub fn spawn_boxed<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> JoinHandle<T> {
    tokio::spawn(Box::pin(work))
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| Error::internal(&cause))?
}

/// For a call that may never return, as on a hung mount. It gets a plain thread, because quitting
/// would wait for one of tokio's. The answer is an error if it panics.
pub fn detached<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> oneshot::Receiver<T> {
    let (done, answer) = oneshot::channel();
    // Whoever asked may have given up.
    std::thread::spawn(move || drop(done.send(work())));
    answer
}

/// Runs [`detached`] work, and gives `None` if it passes the limit or panics.
pub async fn detached_within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    tokio::time::timeout(limit, detached(work)).await.ok()?.ok()
}
