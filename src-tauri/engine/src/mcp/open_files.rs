//! The process's limit on open files, and the share of it that HTTP requests may take.

use std::sync::LazyLock;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::model::{Error, ErrorCode};

/// The limit is raised no further than this, which is more than one server has ports for.
const WANTED: u64 = 1 << 16;

/// The limit belongs to the process, so there is one of these however many engines run in it.
static OPEN_FILES: LazyLock<OpenFiles> = LazyLock::new(OpenFiles::raise);

/// Raises the soft limit on open files as far as the hard one allows. Only the first call acts.
pub fn raise_open_file_limit() {
    LazyLock::force(&OPEN_FILES);
}

/// Each HTTP request holds a connection, and so a descriptor. The three shares are separate, so that
/// requests which can last for hours never keep out a poll, an answer or a cancellation. They leave
/// a quarter of the limit to the store, the socket, servers' pipes, and idle and standing connections.
pub struct OpenFiles {
    limit: usize,
    /// The soft and the hard limit from before, if the soft one was raised.
    #[cfg(unix)]
    original: Option<(u64, u64)>,
    calls: Semaphore,
    slow: Semaphore,
    brief: Semaphore,
}

impl OpenFiles {
    pub fn get() -> &'static Self {
        &OPEN_FILES
    }

    #[cfg(unix)]
    fn raise() -> Self {
        let raised = rlimit::Resource::NOFILE.get().map(|(soft, hard)| {
            let raised = rlimit::increase_nofile_limit(WANTED).unwrap_or_else(|cause| {
                tracing::warn!(%cause, "could not raise the limit on open files");
                soft
            });
            (raised, (raised != soft).then_some((soft, hard)))
        });
        let (limit, original) = raised.unwrap_or_else(|cause| {
            tracing::warn!(%cause, "could not read the limit on open files");
            (WANTED, None)
        });
        tracing::info!(limit, "the limit on open files");
        Self { original, ..Self::sharing(limit) }
    }

    /// Windows has no such limit on sockets.
    #[cfg(not(unix))]
    fn raise() -> Self {
        Self::sharing(WANTED)
    }

    fn sharing(limit: u64) -> Self {
        // A soft limit can be higher than we would have asked for, or infinite.
        let limit = limit.min(WANTED) as usize;
        Self {
            limit,
            #[cfg(unix)]
            original: None,
            calls: Semaphore::new(limit / 2),
            slow: Semaphore::new(limit / 8),
            brief: Semaphore::new(limit / 8),
        }
    }

    /// How many idle connections one session may keep for its next requests.
    pub fn most_idle(&self) -> usize {
        self.limit / 32
    }

    /// Leave to hold one connection for a frame with this method, which is empty for a reply.
    ///
    /// A call is refused rather than kept waiting, since its run would read as sent. A subscription
    /// is refused too, and is made again later.
    pub async fn admit(&self, method: &str) -> Result<SemaphorePermit<'_>, Error> {
        let share = match method {
            "tools/call" | "subscriptions/listen" => {
                return self.calls.try_acquire().map_err(|_| self.refusal());
            }
            "tasks/result" | "prompts/get" | "resources/read" => &self.slow,
            _ => &self.brief,
        };
        share.acquire().await.map_err(|cause| Error::internal(&cause))
    }

    fn refusal(&self) -> Error {
        let (limit, calls) = (self.limit, self.limit / 2);
        let message = format!(
            "The call was not sent: the limit of {limit} open files leaves room for {calls} HTTP \
             calls at once. Try again when some have ended."
        );
        Error::new(ErrorCode::NotSent, message)
    }

    /// Gives a child the limit that we were started with. A program that uses `select` cannot take
    /// a descriptor past 1,023.
    #[cfg(unix)]
    pub fn restore_in(&self, command: &mut tokio::process::Command) {
        let Some((soft, hard)) = self.original else { return };
        // SAFETY: between fork and exec, the closure makes one system call, and neither allocates
        // nor locks. Setting the limit after the start would miss what a wrapper has forked by then.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(move || rlimit::Resource::NOFILE.set(soft, hard));
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn requests_that_last_leave_room_for_brief_ones() {
        let files = OpenFiles::sharing(64);
        let admit = |method| files.admit(method).now_or_never();
        let fill = |method| Vec::from_iter(std::iter::from_fn(|| admit(method)?.ok()));
        let (mut calls, fetches) = (fill("tools/call"), fill("tasks/result"));
        assert_eq!((calls.len(), fetches.len(), fill("tasks/get").len()), (32, 8, 8));

        assert!(admit("resources/read").is_none(), "it waits");
        let refusal = admit("tools/call").unwrap().unwrap_err();
        assert!(refusal.message.contains("limit of 64 open files"), "{refusal}");
        calls.pop();
        assert!(admit("tools/call").unwrap().is_ok());
    }
}
