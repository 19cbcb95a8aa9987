//! The SQLite database, on a thread of its own. The only SQL in Taskwatch is in this module.

mod backup;
mod history;
mod logs;
mod open;
#[cfg(test)]
mod properties;
mod read;
mod searchable;
mod worker;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use tokio::sync::{oneshot, watch};

use crate::model::{Error, ErrorCode, Result};

pub use read::Reader;
use worker::Job;
pub use write::Change;

/// How far the upgrade of a database to the present format has got. The total is its number of runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Migration {
    pub done: u64,
    pub total: u64,
}

#[derive(Clone)]
pub struct Store {
    jobs: mpsc::Sender<Job>,
    problem: watch::Receiver<Option<String>>,
    gone: watch::Receiver<bool>,
    path: Arc<Path>,
}

impl Store {
    /// Locks the data folder and opens its database, creating both if need be. Blocks.
    pub fn open(folder: &Path, _on_migration: &dyn Fn(Migration)) -> Result<Self> {
        let opened = open::open(folder)?;
        let path = opened.path.as_path().into();
        let (report_gone, gone) = watch::channel(false);
        let (jobs, queue) = mpsc::channel();
        let (report, problem) = watch::channel(None);
        std::thread::Builder::new()
            .name("store".to_owned())
            .spawn(move || worker::work(opened, &queue, &report, &report_gone))
            .map_err(|cause| Error::internal(&cause))?;
        Ok(Self { jobs, problem, gone, path })
    }

    /// Returns once the changes, all or none, would survive a power cut.
    pub async fn commit(&self, changes: Vec<Change>) -> Result<()> {
        self.ask(|done| Job::Commit(changes, done)).await?
    }

    /// Writes the change with the next commit, or within a moment.
    pub fn defer(&self, change: Change) {
        self.jobs.send(Job::Defer(change)).ok();
    }

    /// Sees every change made before it, deferred or not.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Reader<'_>) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let job = |done: oneshot::Sender<_>| {
            Job::Read(Box::new(move |reader| drop(done.send(query(reader)))))
        };
        self.ask(job).await?.map_err(unreadable)
    }

    /// Like [`Self::read`], for a query that may take long. No commit waits for it.
    pub async fn browse<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Reader<'_>) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(|_| Ok(())).await?;
        let path = self.path.clone();
        let reading = tokio::task::spawn_blocking(move || query(&Reader(&open::read_only(&path)?)));
        reading.await.map_err(|cause| Error::internal(&cause))?.map_err(unreadable)
    }

    /// Says why nothing can be written, while that is so.
    pub fn problem(&self) -> watch::Receiver<Option<String>> {
        self.problem.clone()
    }

    /// Resolves once the database has been deleted or moved, after which every commit fails. It
    /// never resolves for a store that was closed first.
    pub async fn folder_gone(&self) {
        if self.gone.clone().wait_for(|gone| *gone).await.is_err() {
            std::future::pending().await
        }
    }

    /// Writes a copy of the database that has every change made before it. No commit waits for it.
    pub async fn backup(&self, file: PathBuf) -> Result<()> {
        self.read(|_| Ok(())).await?;
        let database = self.path.clone();
        if *self.gone.borrow() {
            return Err(open::gone(&database));
        }
        let writing = tokio::task::spawn_blocking(move || backup::write(&database, &file));
        writing.await.map_err(|cause| Error::internal(&cause))?
    }

    /// Writes what is deferred and unlocks the folder.
    pub async fn close(&self) {
        self.ask(Job::Close).await.ok();
    }

    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        self.jobs.send(job(done)).ok();
        outcome.await.map_err(|_| Error::quitting())
    }
}

fn unreadable(cause: rusqlite::Error) -> Error {
    storage(format!("Could not read the database: {cause}."))
}

fn storage(message: String) -> Error {
    Error::new(ErrorCode::Storage, message)
}
