//! The SQLite database. One thread writes, and a few connections serve the long queries. The only SQL
//! in Taskwatch is in this module.

mod approvals;
mod backup;
mod change;
mod damage;
mod heap;
mod index;
mod logs;
mod measures;
mod migrations;
mod open;
mod pool;
mod read;
mod records;
mod results;
mod runs;
mod search;
mod searchable;
mod sql;
mod tasks;
#[cfg(test)]
mod tests;
mod tool_lists;
mod unseen;
mod upkeep;
mod worker;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use tokio::sync::{oneshot, watch};

use crate::model::{Error, ErrorCode, Result};

pub use approvals::{Trust, TrustedTool};
pub use change::Change;
use change::Write;
use damage::{Damage, SetAside};
pub use migrations::Migration;
use pool::Pool;
pub use read::Reader;
use results::Part;
pub use runs::CallKey;
pub use tool_lists::ToolList;
use worker::{Job, Worker};

/// A handle, of which every clone reaches the same database.
#[derive(Clone)]
pub struct Store {
    /// This is dropped before `jobs`, so that the writer closes last and leaves no log behind.
    pool: Arc<Pool>,
    jobs: mpsc::Sender<Job>,
    damage: Arc<Damage>,
    problem: watch::Receiver<Option<String>>,
    gone: watch::Receiver<bool>,
    path: Arc<Path>,
}

impl Store {
    /// Locks the data folder and opens its database, creating or upgrading it if need be. Blocks.
    pub fn open(folder: &Path, on_migration: &dyn Fn(Migration)) -> Result<Self> {
        heap::map_large_blocks_apart();
        let opened = open::open(folder, on_migration)?;
        let (path, damage): (Arc<Path>, Arc<Damage>) =
            (opened.path.as_path().into(), Arc::default());
        let (jobs, queue) = mpsc::channel();
        let (report_problem, problem) = watch::channel(None);
        let (report_gone, gone) = watch::channel(false);
        let worker = Worker::new(opened, damage.clone(), report_problem, report_gone);
        std::thread::Builder::new()
            .name("store".to_owned())
            .spawn(move || worker.work(&queue))
            .map_err(|cause| Error::internal(&cause))?;
        Ok(Self { pool: Pool::new(path.clone()), jobs, damage, problem, gone, path })
    }

    /// Returns once the changes, all or none, would survive a power cut.
    pub async fn commit(&self, changes: Vec<Change>) -> Result<()> {
        let is_slow = changes.iter().any(Change::is_slow_to_prepare);
        let prepare = move || Ok(changes.into_iter().map(Write::from).collect::<Vec<_>>());
        let mut writes = if is_slow { blocking(prepare).await? } else { prepare()? };

        let (mut first_parts, mut later_parts) = (Vec::new(), Vec::new());
        for result in writes.iter_mut().filter_map(Write::result) {
            later_parts.extend(result.split_off());
            first_parts.push(result.clone());
        }
        let outcome = async {
            for part in later_parts {
                self.ask(|done| Job::Commit(vec![Write::Part(part)], done)).await??;
            }
            self.ask(|done| Job::Commit(writes, done)).await?
        };
        outcome.await.inspect_err(|_| {
            let split = first_parts.into_iter().filter(Part::is_one_of_several);
            split.for_each(|first| self.send(Job::Defer(Write::AbandonParts(first).into())));
        })
    }

    /// Writes the change with the next commit, or within a moment.
    pub fn defer(&self, change: Change) {
        self.send(Job::Defer(Box::new(change.into())));
    }

    /// Sees every change made before it, deferred or not. Commits wait for it, so it must be short.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Reader<'_>) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let job = |done: oneshot::Sender<_>| {
            Job::Read(Box::new(move |reader| drop(done.send(query(reader)))))
        };
        self.ask(job).await?.map_err(damage::explain)
    }

    /// Like [`Self::read`], for a query that may take long. No commit waits for it.
    pub async fn browse<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Reader<'_>) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.catch_up().await?;
        let damage = self.damage.clone();
        self.pool.query(move |connection| query(&Reader { connection, damage: &damage })).await
    }

    /// Writes a copy of the database that has every change made before it. No commit waits for it.
    pub async fn backup(&self, file: PathBuf) -> Result<()> {
        self.catch_up().await?;
        let database = self.path.clone();
        blocking(move || backup::write(&database, &file)).await
    }

    /// Says why nothing can be written, while that is so.
    pub fn problem(&self) -> watch::Receiver<Option<String>> {
        self.problem.clone()
    }

    /// A sentence for each row that a query has found unreadable since the store was opened.
    pub fn set_aside(&self) -> Vec<String> {
        self.damage.rows()
    }

    pub fn watch_set_aside(&self) -> watch::Receiver<SetAside> {
        self.damage.watch_rows()
    }

    /// Resolves once the database has been deleted or moved, after which every commit fails. It
    /// never resolves for a store that was closed first.
    pub async fn folder_gone(&self) {
        if self.gone.clone().wait_for(|gone| *gone).await.is_err() {
            std::future::pending().await
        }
    }

    /// Writes what is deferred and unlocks the folder.
    pub async fn close(&self) {
        self.pool.close();
        // This fails only if the store is closed already.
        self.ask(Job::Close).await.ok();
    }

    /// Makes sure that another connection to the database's path sees every change so far.
    async fn catch_up(&self) -> Result<()> {
        self.read(|_| Ok(())).await?;
        if *self.gone.borrow() { Err(open::gone(&self.path)) } else { Ok(()) }
    }

    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        self.send(job(done));
        outcome.await.map_err(|_| Error::quitting())
    }

    /// A closed store drops the job, which tells whoever waits for it.
    fn send(&self, job: Job) {
        self.jobs.send(job).ok();
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::internal(&cause))?
}

fn storage(message: String) -> Error {
    Error::new(ErrorCode::Storage, message)
}
