//! The store's thread. Commits that arrive together share one transaction, and so one fsync.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::{oneshot, watch};

use super::open::Opened;
use super::{Change, Reader, storage, write};
use crate::model::Result;

const LONGEST_DEFERRAL: Duration = Duration::from_millis(250);
const RETRY_FAILED: Duration = Duration::from_secs(1);
const LARGEST_BATCH: usize = 5000;

type Query = Box<dyn FnOnce(&Reader<'_>) + Send>;

pub enum Job {
    Commit(Vec<Change>, oneshot::Sender<Result<()>>),
    Defer(Change),
    Read(Query),
    Close(oneshot::Sender<()>),
}

#[derive(Default)]
struct Batch {
    /// In order, each with whether it was deferred.
    changes: Vec<(Change, bool)>,
    committers: Vec<oneshot::Sender<Result<()>>>,
    /// When to write even if nobody waits.
    due: Option<Instant>,
}

pub fn work(
    mut database: Opened,
    queue: &Receiver<Job>,
    problem: &watch::Sender<Option<String>>,
    gone: &watch::Sender<bool>,
) {
    let mut batch = Batch::default();
    loop {
        let wait =
            batch.due.map_or(RETRY_FAILED, |due| due.saturating_duration_since(Instant::now()));
        let first = match queue.recv_timeout(wait) {
            Ok(job) => Some(job),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return batch.write(&mut database, problem),
        };
        if database.is_gone() {
            gone.send_replace(true);
        }
        let (mut queries, mut closing) = (Vec::new(), None);
        for job in first.into_iter().chain(queue.try_iter()).take(LARGEST_BATCH) {
            match job {
                Job::Commit(changes, done) => {
                    batch.changes.extend(changes.into_iter().map(|change| (change, false)));
                    batch.committers.push(done);
                }
                Job::Defer(change) => {
                    batch.changes.push((change, true));
                    batch.due.get_or_insert_with(|| Instant::now() + LONGEST_DEFERRAL);
                }
                Job::Read(query) => queries.push(query),
                Job::Close(done) => closing = Some(done),
            }
        }
        let is_due = batch.due.is_some_and(|due| due <= Instant::now());
        let is_wanted = !queries.is_empty() || closing.is_some();
        if is_due || !batch.committers.is_empty() || (is_wanted && !batch.changes.is_empty()) {
            batch.write(&mut database, problem);
        }
        for query in queries {
            query(&Reader(&database.connection));
        }
        if let Some(done) = closing {
            drop(database);
            return done.send(()).unwrap_or_default();
        }
    }
}

impl Batch {
    fn write(&mut self, database: &mut Opened, problem: &watch::Sender<Option<String>>) {
        let changes: Vec<&Change> = self.changes.iter().map(|(change, _)| change).collect();
        let outcome = if database.is_gone() {
            Err(super::open::gone(&database.path))
        } else {
            write::apply(&mut database.connection, &changes).map_err(|cause| {
            storage(format!(
                "Could not write to {}: {cause}. Nothing already saved is lost, and Taskwatch goes \
                 on by itself once it can write again.",
                database.path.display()
            ))
        })
        };
        match &outcome {
            Ok(()) => (self.changes, self.due) = (Vec::new(), None),
            Err(error) => {
                tracing::error!(%error, "write failed");
                // A committer learns of the failure and decides for itself. The rest is ours to retry.
                self.changes.retain(|(_, deferred)| *deferred);
                self.changes.drain(..self.changes.len().saturating_sub(LARGEST_BATCH));
                self.due = Some(Instant::now() + RETRY_FAILED);
                if self.changes.is_empty() {
                    self.changes.push((Change::Probe, true));
                }
            }
        }
        let now = outcome.as_ref().err().map(|error| error.message.clone());
        problem.send_if_modified(|known| std::mem::replace(known, now.clone()) != now);
        for done in self.committers.drain(..) {
            done.send(outcome.clone()).ok();
        }
    }
}
