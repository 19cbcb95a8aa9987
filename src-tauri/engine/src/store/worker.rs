//! The store's thread. Commits that arrive together share one transaction, and so one fsync.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::{oneshot, watch};

use super::change::Write;
use super::damage::Damage;
use super::open::{self, Opened};
use super::upkeep::Upkeep;
use super::write::Writer;
use super::{Reader, storage};
use crate::model::Result;

const LONGEST_DEFERRAL: Duration = Duration::from_millis(250);
const RETRY_FAILED: Duration = Duration::from_secs(1);
/// An idle store wakes this often to see whether its file is still there.
const LONGEST_SLEEP: Duration = Duration::from_secs(2);
const LARGEST_BATCH: usize = 5000;

type Query = Box<dyn FnOnce(&Reader<'_>) + Send>;

pub enum Job {
    Commit(Vec<Write>, oneshot::Sender<Result<()>>),
    Defer(Box<Write>),
    Read(Query),
    Close(oneshot::Sender<()>),
}

pub struct Worker {
    database: Opened,
    damage: Arc<Damage>,
    problem: watch::Sender<Option<String>>,
    gone: watch::Sender<bool>,
    writer: Writer,
    upkeep: Upkeep,
    /// The writes that are waiting, in order, each with whether it was deferred.
    writes: Vec<(Write, bool)>,
    committers: Vec<oneshot::Sender<Result<()>>>,
    /// When to write even if nobody waits.
    due: Option<Instant>,
}

impl Worker {
    pub fn new(
        database: Opened,
        damage: Arc<Damage>,
        problem: watch::Sender<Option<String>>,
        gone: watch::Sender<bool>,
    ) -> Self {
        let (writer, upkeep) = (Writer::default(), Upkeep::new());
        let (writes, committers) = (Vec::new(), Vec::new());
        Self { database, damage, problem, gone, writer, upkeep, writes, committers, due: None }
    }

    pub fn work(mut self, queue: &Receiver<Job>) {
        loop {
            let is_gone = self.is_gone();
            if !is_gone {
                self.upkeep.work(&self.database.connection, &self.damage);
            }
            let next = self.due.into_iter().chain(self.upkeep.due().filter(|_| !is_gone)).min();
            let wait = next.map(|due| due.saturating_duration_since(Instant::now()));
            let first = match queue.recv_timeout(wait.unwrap_or(LONGEST_SLEEP).min(LONGEST_SLEEP)) {
                Ok(job) => Some(job),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return self.write(),
            };
            let (mut queries, mut closing) = (Vec::new(), None);
            for job in first.into_iter().chain(queue.try_iter()).take(LARGEST_BATCH) {
                match job {
                    Job::Commit(writes, done) => {
                        self.writes.extend(writes.into_iter().map(|write| (write, false)));
                        self.committers.push(done);
                    }
                    Job::Defer(write) => {
                        self.writes.push((*write, true));
                        self.due.get_or_insert_with(|| Instant::now() + LONGEST_DEFERRAL);
                    }
                    Job::Read(query) => queries.push(query),
                    Job::Close(done) => closing = Some(done),
                }
            }
            let is_due = self.due.is_some_and(|due| due <= Instant::now());
            let is_wanted = !queries.is_empty() || closing.is_some();
            if is_due || !self.committers.is_empty() || (is_wanted && !self.writes.is_empty()) {
                self.write();
            }
            for query in queries {
                query(&Reader { connection: &self.database.connection, damage: &self.damage });
            }
            if let Some(done) = closing {
                drop(self);
                // Whoever asked may have stopped waiting.
                return done.send(()).unwrap_or_default();
            }
        }
    }

    /// Once gone, the file stays so, since another host may have taken its place meanwhile.
    fn is_gone(&self) -> bool {
        if !*self.gone.borrow() && self.database.is_gone() {
            let error = open::gone(&self.database.path);
            tracing::error!(%error, "the database is gone");
            self.problem.send_replace(Some(error.message));
            self.gone.send_replace(true);
        }
        *self.gone.borrow()
    }

    fn write(&mut self) {
        let outcome = if self.is_gone() {
            (self.writes, self.due) = (Vec::new(), None);
            Err(open::gone(&self.database.path))
        } else {
            self.write_or_keep()
        };
        let now = outcome.as_ref().err().map(|error| error.message.clone());
        self.problem.send_if_modified(|known| std::mem::replace(known, now.clone()) != now);
        for done in self.committers.drain(..) {
            // A committer may have stopped waiting.
            done.send(outcome.clone()).ok();
        }
    }

    fn write_or_keep(&mut self) -> Result<()> {
        let writes: Vec<&Write> = self.writes.iter().map(|(write, _)| write).collect();
        match self.writer.apply(&mut self.database.connection, &writes) {
            Ok(written) => {
                (self.writes, self.due) = (Vec::new(), None);
                if written.found_index_damaged {
                    self.upkeep.rebuild_now();
                } else if written.freed_much {
                    self.upkeep.tidy_soon();
                }
                Ok(())
            }
            Err(cause) => {
                // A committer learns of the failure and decides for itself. The rest is ours to retry.
                self.writes.retain(|(_, deferred)| *deferred);
                self.writes.drain(..self.writes.len().saturating_sub(LARGEST_BATCH));
                self.due = Some(Instant::now() + RETRY_FAILED);
                if self.writes.is_empty() {
                    self.writes.push((Write::Probe, true));
                }
                tracing::error!(%cause, "write failed");
                Err(storage(format!(
                    "Could not write to {}: {cause}. Nothing already saved is lost, and Taskwatch \
                     goes on by itself once it can write again.",
                    self.database.path.display()
                )))
            }
        }
    }
}
